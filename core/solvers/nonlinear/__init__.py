"""Nonlinear least squares by variable projection, with automatic starting values."""
