"""The basis families. A new one is a subclass of Basis and an entry in FAMILIES."""

from core.functions.bases.basis import Basis
from core.functions.bases.custom import Custom
from core.functions.bases.fourier import Fourier
from core.functions.bases.local import Gaussian, Sigmoid
from core.functions.bases.log_spline import LogSpline
from core.functions.bases.polynomial import Polynomial
from core.functions.bases.spline import Spline

FAMILIES: dict[str, type[Basis]] = {
    family.name: family
    for family in (Polynomial, Gaussian, Sigmoid, Spline, LogSpline, Fourier, Custom)
}

__all__ = [
    "FAMILIES",
    "Basis",
    "Custom",
    "Fourier",
    "Gaussian",
    "LogSpline",
    "Polynomial",
    "Sigmoid",
    "Spline",
]
