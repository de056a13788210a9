"""Sines and cosines of a period and its harmonics."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import EPSILON, Floats
from core.bases.basis import Basis, Setting, Written, count_setting, number, setting
from core.span import Span
from core.summary import Smoothness

_PERIOD_TIP = "The length of one cycle, in the units of x; automatically, twice the data's range."


@dataclass(frozen=True)
class Fourier(Basis):
    name = "fourier"
    label = "Fourier"
    formula = "Σ (aⱼ sin jθ + bⱼ cos jθ), θ\u00a0=\u00a02πx/T"

    count: int = count_setting(5, "How many harmonics there are; each has a sine and a cosine.")
    period: float | None = setting(
        None, Setting("Period", _PERIOD_TIP, (0.005, 4), (1e-140, 1e140), in_x=True)
    )

    def size(self, inputs: int) -> int:
        return 2 * self.count

    def cycle(self, span: Span) -> float:
        return 2 * span.length if self.period is None else self.period

    def automatic(self, name: str, span: Span) -> float:
        return self.cycle(span)

    def term_names(self, span: Span) -> list[str]:
        return [f"{wave} {j + 1}" for j in range(self.count) for wave in ("sin", "cos")]

    def values(self, x: Floats, span: Span) -> Floats:
        period = self.cycle(span)
        # fmod is exact, so the phase stays accurate far from zero.
        turn = np.exp(2j * np.pi / period * np.fmod(x[0], period))
        values = np.empty((2 * self.count, x.shape[1]))
        wave = np.ones_like(turn)
        for j in range(self.count):
            wave *= turn
            values[2 * j], values[2 * j + 1] = wave.imag, wave.real
        return values

    def rounding(self, span: Span) -> Floats:
        reach = max(abs(float(span.low[0])), abs(float(span.high[0])))
        harmonics = np.repeat(np.arange(1.0, self.count + 1), 2)
        return np.asarray(EPSILON * 2 * math.pi * harmonics * (1 + reach / self.cycle(span)))

    def smoothness(self, span: Span) -> Smoothness:
        return Smoothness(self.cycle(span) / (12 * max(self.count, 1)))

    def written(self, weights: Floats, span: Span) -> Written:
        period = self.cycle(span)
        start = float(span.low[0]) - math.fmod(span.low[0], period)
        lost = math.fmod(start, period)  # what rounding took from that whole number of periods
        phase = f"2*pi*(x - {number(start)} + {number(lost)})/{number(period)}"
        terms = [f"{wave}({j + 1}*t)" for j in range(self.count) for wave in ("sin", "cos")]
        phase = phase if start else f"2*pi*x/{number(period)}"
        # Excel's MOD is not known to be exact, so there only the start is taken off.
        exact = f"2*pi/{number(period)}*fmod(x, {number(period)})"
        weighted = list(zip(weights.tolist(), terms, strict=True))
        return Written([("t", exact)], weighted, (("t", phase),))
