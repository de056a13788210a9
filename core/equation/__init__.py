"""Equations with named parameters, fitted with no need of starting values."""

from core.equation.fitting import EquationFit, fit_equation
from core.equation.reading import Reading, read_equation
from core.equation.ready import READY_EQUATIONS
from core.equation.settings import Equation, Parameter

__all__ = [
    "READY_EQUATIONS",
    "Equation",
    "EquationFit",
    "Parameter",
    "Reading",
    "fit_equation",
    "read_equation",
]
