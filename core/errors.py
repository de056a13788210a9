"""Trouble that a person can act on. Every message is a plain sentence that names the cause."""


class BasisFitError(Exception):
    """Shown to the user as it is, never as a traceback."""


class FitError(BasisFitError):
    """These data cannot be fitted with these settings."""
