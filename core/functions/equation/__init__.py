"""Equations with named parameters."""

from core.functions.equation.binding import bind_equation
from core.functions.equation.settings import Equation, Parameter

__all__ = ["Equation", "Parameter", "bind_equation"]
