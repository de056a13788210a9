"""An equation as the user set it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from core.errors import FitError
from core.formula import FormulaError
from core.formula.tree import names_in, summands
from core.functions.bases.basis import MOST_FEATURES
from core.functions.function import Function
from core.numerics.arrays import Floats, Mask
lazy from core.functions.equation.binding import bind_equation
lazy from core.functions.laws import NamedLaw, law_of


@dataclass(frozen=True)
class Parameter:
    """A locked parameter stays at `start`. A shared one has one value in every group."""

    name: str
    start: float | None = None
    low: float = -math.inf
    high: float = math.inf
    locked: bool = False
    shared: bool = False

    def check(self) -> None:
        if not self.low < self.high:
            raise FitError(f"The lower bound of {self.name} must be less than its upper bound.")
        if self.start is None:
            if self.locked:
                raise FitError(f"{self.name} is locked, so it needs a value.")
        elif not math.isfinite(self.start):
            raise FitError(f"The value of {self.name} must be a finite number.")
        elif not self.low <= self.start <= self.high:
            raise FitError(
                f"The value of {self.name}, {self.start:g}, is outside its bounds, "
                f"{self.low:g} to {self.high:g}."
            )


@dataclass(frozen=True)
class Equation(Function):
    """`parameters` holds only what the user set. `variable` chooses the name of a lone input.

    `found` has every parameter's value at a minimum that is known, from which a fit starts.
    """

    name = "equation"
    label = "Equation"
    is_linear = False
    default_lambda = 0.0
    most_inputs = MOST_FEATURES

    text: str = "a*exp(-x/tau) + c"
    parameters: tuple[Parameter, ...] = ()
    variable: str | None = None
    found: tuple[tuple[str, float], ...] = ()

    @property
    def law(self) -> NamedLaw | None:
        return law_of(self.text)

    def has_parts(self, names: tuple[str, ...]) -> bool:
        try:
            bound = bind_equation(self, names)
        except FitError:
            return False
        terms = (
            names_in(term).keys() & bound.inputs.keys() for _, term in summands(bound.expression)
        )
        return sum(map(bool, terms)) > 1

    def for_other_data(self) -> Self:
        return replace(self, found=())

    def unshared(self) -> Self:
        settings = (replace(each, shared=False) for each in self.parameters)
        return replace(self, parameters=tuple(p for p in settings if p != Parameter(p.name)))

    def locking(self, values: dict[str, float]) -> Self:
        kept = (each for each in self.parameters if each.name not in values)
        locked = (Parameter(name, value, locked=True) for name, value in values.items())
        return replace(self, parameters=(*kept, *locked))

    def title(self) -> str:
        return self.law.title if self.law else self.label

    def parameter(self, name: str) -> Parameter:
        return next((p for p in self.parameters if p.name == name), Parameter(name))

    def describe(self) -> str:
        return self.text

    def check_names(self, names: tuple[str, ...]) -> None:
        bind_equation(self, names)

    def check_settings(self, names: tuple[str, ...]) -> None:
        """Raise FormulaError if a setting is for a name that the equation does not have."""
        bound = bind_equation(self, names)
        if self.variable not in (None, *bound.variables):
            known = ", ".join(bound.candidates)
            raise FormulaError(f"“{self.variable}” is not in the equation. Its names are: {known}.")
        for name in (p.name for p in self.parameters if p.name not in bound.parameters):
            known = ", ".join(bound.parameters)
            raise FormulaError(f"“{name}” is not a parameter. They are: {known}.")

    def defined(self, x: Floats, names: tuple[str, ...]) -> Mask:
        return bind_equation(self, names).defined(x)
