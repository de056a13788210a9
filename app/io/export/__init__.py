"""Code, tables and animations of a fit."""
