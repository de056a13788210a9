"""General numerical methods, independent of fitting."""
