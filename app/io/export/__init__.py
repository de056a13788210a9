"""Code, tables and animations of a fit."""

# The menu and the command line list these. The writers are large, and load on first use.
LANGUAGES = {"python": "Python", "c": "C", "excel": "an Excel formula", "latex": "LaTeX"}
SHEETS = {"curve": "Curve and bands", "points": "Points and residuals", "weights": "Weights"}
