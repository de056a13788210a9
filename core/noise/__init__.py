"""Estimate from a fit's residuals how the points scatter about it."""
