"""A model that Find best fit lists."""

from dataclasses import dataclass

from core.functions.function import Function


@dataclass(frozen=True)
class Candidate:
    function: Function
    lam: float | None  # None is automatic
    noise: str | None = None  # what weights the fit, where the noise was left to Auto
    probability: float = 1.0  # among those that are listed

    @property
    def name(self) -> str:
        return self.function.title()
