"""Nonlinear least squares by variable projection, with no need of starting values."""
