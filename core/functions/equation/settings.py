"""An equation as the user set it."""

import math
from dataclasses import dataclass

from core.errors import FitError


@dataclass(frozen=True)
class Parameter:
    """A locked parameter stays at `start`."""

    name: str
    start: float | None = None
    low: float = -math.inf
    high: float = math.inf
    locked: bool = False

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
class Equation:
    """`parameters` holds only what the user set. `variable` chooses the name of a lone input."""

    text: str
    parameters: tuple[Parameter, ...] = ()
    variable: str | None = None

    def parameter(self, name: str) -> Parameter:
        return next((p for p in self.parameters if p.name == name), Parameter(name))
