"""The fitting in BasisFit. It needs only numpy, and touches no file.

from core import Gaussian, fit

result = fit(x, y, Gaussian(count=9), lam="auto")
result.predict(new_x), result.weights
"""

from core.errors import FitError
from core.functions.bases import Custom, Fourier, Gaussian, LogSpline, Polynomial, Sigmoid, Spline
from core.groups import GroupsResult
from core.result import FitResult
lazy from core.api import fit

__all__ = [
    "Custom", "FitError", "FitResult", "Fourier", "Gaussian", "GroupsResult", "LogSpline",
    "Polynomial", "Sigmoid", "Spline", "fit",
]  # fmt: skip
