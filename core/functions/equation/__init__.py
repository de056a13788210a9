"""Equations with named parameters, fitted with no need of starting values."""

from core.functions.equation.binding import BoundEquation, bind_equation
from core.functions.equation.ready import READY_EQUATIONS
from core.functions.equation.settings import Equation, Parameter
from core.solvers.nonlinear.fitting import EquationFit, fit_equation

__all__ = [
    "READY_EQUATIONS",
    "BoundEquation",
    "Equation",
    "EquationFit",
    "Parameter",
    "bind_equation",
    "fit_equation",
]
