"""Gaussians and sigmoids: one shape, repeated at evenly spaced centres."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from core.arrays import Floats
from core.bases.basis import Basis, Setting, Written, count_setting, number, setting, shifted
from core.span import Span, symbols
from core.summary import Smoothness

_FLAT = 70.0  # e⁻⁷⁰ is nothing beside 1, and stopping there avoids slow subnormal numbers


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

    def centres(self, span: Span, axis: int = 0) -> Floats:
        low, high = span.low[axis], span.high[axis]
        return (
            np.array([(low + high) / 2]) if self.count == 1 else np.linspace(low, high, self.count)
        )

    def scale(self, span: Span, axis: int = 0) -> float:
        """s, in the units of that input."""
        return self.width * float(span.high[axis] - span.low[axis]) / max(self.count - 1, 1)

    def offsets(self, x: Floats, span: Span, axis: int = 0) -> Floats:
        """(x − μ) / s for each centre μ."""
        offsets: Floats = x[axis] - self.centres(span, axis)[:, None]
        offsets *= 1 / self.scale(span, axis)
        return offsets

    def smoothness(self, span: Span) -> Smoothness:
        return Smoothness(self.scale(span) / 3)

    def note(self, name: str, span: Span) -> str:
        scales = (f"{self.scale(span, i):.3g} in {x}" for i, x in enumerate(symbols(span.inputs)))
        return "s = " + ", ".join(scales) if name == "width" else ""

    def _written_offsets(self, span: Span, axis: int) -> list[str]:
        x, s = symbols(span.inputs)[axis], number(self.scale(span, axis))
        return [f"{shifted(x, centre)}/{s}" for centre in self.centres(span, axis)]


@dataclass(frozen=True)
class Gaussian(_Local):
    name = "gaussian"
    label = "Gaussian"
    formula = "Σ wⱼ exp(−(x−μⱼ)²/2s²)"
    most_inputs = 2

    def values(self, x: Floats, span: Span) -> Floats:
        bumps = self._bumps(x, span, 0)
        if span.inputs == 1:
            return bumps
        return (self._bumps(x, span, 1)[:, None] * bumps).reshape(self.count**2, x.shape[1])

    def _bumps(self, x: Floats, span: Span, axis: int) -> Floats:
        bumps = self.offsets(x, span, axis)
        np.clip(bumps, -((2 * _FLAT) ** 0.5), (2 * _FLAT) ** 0.5, out=bumps)
        bumps *= bumps
        bumps *= -0.5
        return np.exp(bumps, out=bumps)

    def written(self, weights: Floats, span: Span) -> Written:
        axes = [self._written_offsets(span, axis) for axis in reversed(range(span.inputs))]
        squares = (" + ".join(f"({u})^2" for u in reversed(cell)) for cell in product(*axes))
        terms = [f"exp(-0.5*({square}))" for square in squares]
        return Written([], list(zip(weights.tolist(), terms, strict=True)))


@dataclass(frozen=True)
class Sigmoid(_Local):
    name = "sigmoid"
    label = "Sigmoid"
    formula = "Σ wⱼ σ((x−μⱼ)/s)"

    width: float = _width_setting(0.5)

    def values(self, x: Floats, span: Span) -> Floats:
        steps = self.offsets(x, span)
        np.negative(np.clip(steps, -_FLAT, _FLAT, out=steps), out=steps)
        np.exp(steps, out=steps)
        steps += 1
        return np.reciprocal(steps, out=steps)

    def written(self, weights: Floats, span: Span) -> Written:
        # tanh, unlike exp, cannot overflow far from the centre.
        terms = [f"(1 + tanh({u}/2))/2" for u in self._written_offsets(span, 0)]
        return Written([], list(zip(weights.tolist(), terms, strict=True)))
