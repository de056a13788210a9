"""The functions that can be fitted: bases, and equations with named parameters."""
