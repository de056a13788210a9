"""Equations with named parameters."""

from core.functions.equation.settings import Equation, Parameter
lazy from core.functions.equation.binding import bind_equation

__all__ = ["Equation", "Parameter", "bind_equation"]
