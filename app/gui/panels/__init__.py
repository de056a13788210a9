"""The side panels and tabs."""
