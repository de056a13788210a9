"""A model is a function, a likelihood and a penalty."""
