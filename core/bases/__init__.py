"""The basis families. A new one is a subclass of Basis and an entry in FAMILIES."""

from core.bases.basis import Basis
from core.bases.custom import Custom
from core.bases.fourier import Fourier
from core.bases.local import Gaussian, Sigmoid
from core.bases.polynomial import Polynomial
from core.bases.spline import Spline

FAMILIES: dict[str, type[Basis]] = {
    family.name: family for family in (Polynomial, Gaussian, Sigmoid, Spline, Fourier, Custom)
}

__all__ = ["FAMILIES", "Basis", "Custom", "Fourier", "Gaussian", "Polynomial", "Sigmoid", "Spline"]
