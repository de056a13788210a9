"""Equations with named parameters."""

from core.functions.equation.binding import bind_equation
from core.functions.equation.ready import READY_EQUATIONS
from core.functions.equation.settings import Equation, Parameter

__all__ = ["READY_EQUATIONS", "Equation", "Parameter", "bind_equation"]
