"""Sines and cosines of a period and its harmonics."""

import math
from dataclasses import dataclass

import numpy as np

from core.data.domain import Domain
from core.data.points import LARGEST_VALUE, SMALLEST_VALUE
from core.functions.bases.basis import Basis, SymbolicForm, count_setting, number, setting
from core.functions.function import Setting
from core.numerics.arrays import EPSILON, Floats
lazy from core.data.compression import PanelLimits

_PERIOD_TIP = "The length of one cycle, in the units of x; automatically, twice the data's range."


@dataclass(frozen=True)
class Fourier(Basis):
    name = "fourier"
    label = "Fourier"
    formula = "Σ (aⱼ sin jθ + bⱼ cos jθ), θ\u00a0=\u00a02πx/T"

    count: int = count_setting(5, "How many harmonics there are; each has a sine and a cosine.")
    period: float | None = setting(
        None, Setting("Period", _PERIOD_TIP, (0.005, 4), (SMALLEST_VALUE, LARGEST_VALUE), in_x=True)
    )

    def size(self, inputs: int) -> int:
        return 2 * self.count

    def cycle(self, domain: Domain) -> float:
        return 2 * domain.length if self.period is None else self.period

    def automatic(self, name: str, domain: Domain) -> float:
        return self.cycle(domain)

    def term_names(self, domain: Domain) -> list[str]:
        return [f"{wave} {j + 1}" for j in range(self.count) for wave in ("sin", "cos")]

    def values(self, x: Floats, domain: Domain) -> Floats:
        period = self.cycle(domain)
        # fmod is exact, so the phase stays accurate far from zero.
        turn = np.exp(2j * np.pi / period * np.fmod(x[0], period))
        values = np.empty((2 * self.count, x.shape[1]))
        wave = np.ones_like(turn)
        for j in range(self.count):
            wave *= turn
            values[2 * j], values[2 * j + 1] = wave.imag, wave.real
        return values

    def rounding(self, domain: Domain) -> Floats:
        largest_x = max(abs(float(domain.low[0])), abs(float(domain.high[0])))
        harmonics = np.repeat(np.arange(1.0, self.count + 1), 2)
        return np.asarray(EPSILON * 2 * math.pi * harmonics * (1 + largest_x / self.cycle(domain)))

    def panel_limits(self, domain: Domain) -> PanelLimits:
        return PanelLimits(self.cycle(domain) / (12 * max(self.count, 1)))

    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        period = self.cycle(domain)
        start = float(domain.low[0]) - math.fmod(domain.low[0], period)
        lost = math.fmod(start, period)  # the rounding error in that whole number of periods
        phase = f"2*pi*(x - {number(start)} + {number(lost)})/{number(period)}"
        terms = [f"{wave}({j + 1}*t)" for j in range(self.count) for wave in ("sin", "cos")]
        phase = phase if start else f"2*pi*x/{number(period)}"
        # Excel's MOD is not known to be exact, so there only the start is taken off.
        exact = f"2*pi/{number(period)}*fmod(x, {number(period)})"
        weighted = list(zip(weights.tolist(), terms, strict=True))
        return SymbolicForm([("t", exact)], weighted, (("t", phase),))
