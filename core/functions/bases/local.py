"""Gaussians and sigmoids: one shape, repeated at evenly spaced centres."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from core.data.domain import Domain
from core.formula.inputs import symbols
from core.functions.bases.basis import Basis, SymbolicForm, count_setting, number, setting, shifted
from core.functions.function import Setting
from core.numerics.arrays import Floats
lazy from core.data.compression import PanelLimits

_LARGEST_EXPONENT = 70.0  # e⁻⁷⁰ is negligible, and clipping avoids slow subnormal numbers
_GAUSSIAN_REACH = (2 * _LARGEST_EXPONENT) ** 0.5  # in widths
# The clipped values are taken off again, so that a tail is exactly 0 and has a finite area.
_GAUSSIAN_FLOOR = np.exp(-0.5 * np.square(_GAUSSIAN_REACH))
_SIGMOID_FLOOR = 1 / (1 + np.exp(_LARGEST_EXPONENT))


def _width_setting(default: float) -> Any:
    tip = "How wide each function is, as a multiple of the spacing of their centres."
    return setting(default, Setting("Width", tip, (0.05, 10), (0.001, 1000)))


@dataclass(frozen=True)
class _Local(Basis):
    levels_off = True

    count: int = count_setting(9)
    width: float = _width_setting(1.0)

    def size(self, inputs: int) -> int:
        return int(self.count**inputs)

    def centres(self, domain: Domain, axis: int = 0) -> Floats:
        low, high = domain.low[axis], domain.high[axis]
        if self.count == 1:
            return np.array([(low + high) / 2])
        return np.linspace(low, high, self.count)

    def scale(self, domain: Domain, axis: int = 0) -> float:
        """The width s, in the units of that input."""
        return self.width * float(domain.high[axis] - domain.low[axis]) / max(self.count - 1, 1)

    def offsets(
        self, x: Floats, domain: Domain, axis: int = 0, functions: slice = slice(None)
    ) -> Floats:
        """(x − μ) / s for each centre μ, of shape (count, points)."""
        offsets: Floats = x[axis] - self.centres(domain, axis)[functions, None]
        offsets *= 1 / self.scale(domain, axis)
        return offsets

    def panel_limits(self, domain: Domain) -> PanelLimits:
        return PanelLimits(self.scale(domain) / 3)

    def note(self, name: str, domain: Domain) -> str:
        names = enumerate(symbols(domain.inputs))
        scales = (f"{self.scale(domain, i):.3g} in {x}" for i, x in names)
        return "s = " + ", ".join(scales) if name == "width" else ""

    def _offset_formulas(self, domain: Domain, axis: int) -> list[str]:
        x, s = symbols(domain.inputs)[axis], number(self.scale(domain, axis))
        return [f"{shifted(x, centre)}/{s}" for centre in self.centres(domain, axis)]


@dataclass(frozen=True)
class Gaussian(_Local):
    name = "gaussian"
    label = "Gaussian"
    formula = "Σ wⱼ exp(−(x−μⱼ)²/2s²)"
    most_inputs = 2

    def values(self, x: Floats, domain: Domain) -> Floats:
        return self.some_values(x, domain, slice(None))

    def some_values(self, x: Floats, domain: Domain, functions: slice) -> Floats:
        if domain.inputs == 1:
            return self._bumps(self.offsets(x, domain, 0, functions))
        across, up = (self._bumps(self.offsets(x, domain, axis)) for axis in (0, 1))
        return (up[:, None] * across).reshape(self.count**2, x.shape[1])[functions]

    def overlap(self, domain: Domain) -> int:
        if domain.inputs > 1:
            return super().overlap(domain)
        return min(math.ceil(2 * _GAUSSIAN_REACH * self.width), self.count)

    def first_reaching(self, x: Floats, domain: Domain) -> Floats:
        along = (x - domain.low[0]) / domain.length * (self.count - 1)
        return np.asarray(along + (1 - _GAUSSIAN_REACH * self.width))

    @staticmethod
    def _bumps(bumps: Floats) -> Floats:
        """From the offsets, which it overwrites."""
        np.clip(bumps, -_GAUSSIAN_REACH, _GAUSSIAN_REACH, out=bumps)
        bumps *= bumps
        bumps *= -0.5
        np.exp(bumps, out=bumps)
        bumps -= _GAUSSIAN_FLOOR
        return bumps

    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        axes = [self._offset_formulas(domain, axis) for axis in reversed(range(domain.inputs))]
        squares = (" + ".join(f"({u})^2" for u in reversed(cell)) for cell in product(*axes))
        terms = [f"exp(-0.5*({square}))" for square in squares]
        return SymbolicForm([], list(zip(weights.tolist(), terms, strict=True)))


@dataclass(frozen=True)
class Sigmoid(_Local):
    name = "sigmoid"
    label = "Sigmoid"
    formula = "Σ wⱼ σ((x−μⱼ)/s)"

    width: float = _width_setting(0.5)

    def values(self, x: Floats, domain: Domain) -> Floats:
        steps = self.offsets(x, domain)
        np.negative(np.clip(steps, -_LARGEST_EXPONENT, _LARGEST_EXPONENT, out=steps), out=steps)
        np.exp(steps, out=steps)
        steps += 1
        np.reciprocal(steps, out=steps)
        steps -= _SIGMOID_FLOOR
        return steps

    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        # tanh, unlike exp, cannot overflow far from the centre.
        terms = [f"(1 + tanh({u}/2))/2" for u in self._offset_formulas(domain, 0)]
        return SymbolicForm([], list(zip(weights.tolist(), terms, strict=True)))
