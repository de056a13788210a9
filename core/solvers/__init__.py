"""Exact minimisers of the cost."""
