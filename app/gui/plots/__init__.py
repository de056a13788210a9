"""The plots, and the marks that they draw."""
