"""B-splines on evenly spaced knots, extrapolated linearly beyond the data."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from core.data.domain import Domain
from core.errors import FitError
from core.functions.bases.basis import Basis, SymbolicForm, count_setting, number, setting, shifted
from core.functions.function import Setting
from core.numerics.arrays import Floats
lazy from core.data.compression import PanelLimits

_DEGREE_TIP = "The degree of each piece: 0 gives steps, 1 straight segments, 3 a smooth curve."


@dataclass(frozen=True)
class Spline(Basis):
    name = "spline"
    label = "Spline"
    formula = "Σ wⱼ Bⱼ(x)"
    penalised_difference = 2

    count: int = count_setting(12)
    degree: int = setting(3, Setting("Degree", _DEGREE_TIP, (0, 5), (0, 5), whole=True))

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.count <= self.degree:
            raise FitError(f"Splines of degree {self.degree} need a count above {self.degree}.")

    def adjusted(self, name: str, value: Any) -> Self:
        count, degree = (value, self.degree) if name == "count" else (self.count, value)
        return type(self)(max(count, degree + 1), degree)

    def title(self) -> str:
        return f"Smooth {self.label.lower()}" if self.degree > 1 else self.label

    def size(self, inputs: int) -> int:
        return self.count

    def knots(self, domain: Domain) -> Floats:
        """The knots within the data, ends included."""
        return self._warped_knots(domain)

    def warped(self, x: Floats, domain: Domain) -> Floats:
        """The variable in which the knots are even."""
        return x

    def warped_formula(self, domain: Domain) -> str:
        return "x"

    def _warped_knots(self, domain: Domain, pieces: int = 1) -> Floats:
        low, high = self.warped(np.append(domain.low[0], domain.high[0]), domain)
        return np.linspace(low, high, pieces * max(self.count - self.degree, 1) + 1)

    def values(self, x: Floats, domain: Domain) -> Floats:
        return self.some_values(x, domain, slice(0, self.count))

    def some_values(self, x: Floats, domain: Domain, functions: slice) -> Floats:
        points, start = x.shape[1], functions.start
        values = np.zeros((functions.stop - start, points))
        if not self.count:
            return values
        knots, u = self._warped_knots(domain), self.warped(x[0], domain)
        inner = knots[start + 1 : functions.stop - self.degree]
        interval = start + np.searchsorted(inner, u, side="right")
        step = (knots[-1] - knots[0]) / (len(knots) - 1)
        along = (u - knots[0]) / step - interval
        within = np.clip(along, 0, 1)
        pieces, slopes = _pieces(self.degree)
        powers = np.ones((self.degree + 1, points))
        for k in range(self.degree):
            powers[k + 1] = powers[k] * within
        local = pieces @ powers + (slopes @ powers) * (along - within)
        cells = (interval - start) * points + np.arange(points)
        for index, row in enumerate(local):
            values.ravel()[index * points :][cells] = row
        return values

    def overlap(self, domain: Domain) -> int:
        return min(self.degree + 1, self.count)

    def first_reaching(self, x: Floats, domain: Domain) -> Floats:
        knots = self._warped_knots(domain)
        along = (self.warped(x, domain) - knots[0]) / (knots[-1] - knots[0])
        return np.asarray(along * (len(knots) - 1))

    def panel_limits(self, domain: Domain) -> PanelLimits:
        return PanelLimits(knots=tuple(self.knots(domain).tolist()))

    def note(self, name: str, domain: Domain) -> str:
        step = domain.length / (len(self.knots(domain)) - 1)
        return f"knots {step:.3g} apart" if name == "count" else ""

    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        if not self.count:
            return SymbolicForm([], [])
        knots, variable = self._warped_knots(domain), self.warped_formula(domain)
        if self.degree == 0:
            steps = [f"step({shifted(variable, knot)})" for knot in knots[1:-1]]
            rises = np.diff(weights, prepend=0).tolist()
            return SymbolicForm([], list(zip(rises, ["1", *steps], strict=True)))
        intervals = self.count - self.degree
        along = f"{shifted(variable, knots[0])}/{number((knots[-1] - knots[0]) / intervals)}"
        centres = np.arange(self.count) - (self.degree - 1) / 2
        terms = list(zip(weights.tolist(), map(self._bspline_formula, centres), strict=True))
        slopes = _pieces(self.degree)[1]
        left_slope = float(weights[: self.degree + 1] @ slopes[:, 0])
        right_slope = float(weights[-self.degree - 1 :] @ slopes.sum(axis=1))
        terms += [(left_slope, "min(t, 0)"), (right_slope, f"max(t - {intervals}, 0)")]
        return SymbolicForm([("t", along), ("u", f"min(max(t, 0), {intervals})")], terms)

    def _bspline_formula(self, centre: float) -> str:
        """One B-spline as truncated powers of |u − centre|, which cannot cancel far from it."""
        text = ""
        for k in range(self.degree // 2 + 1):
            factor = math.comb(self.degree + 1, k)
            sign = "" if k == 0 else f" {'-' if k % 2 else '+'} {factor}*"
            radius = (self.degree + 1) / 2 - k
            text += f"{sign}max({radius:g} - abs({shifted('u', centre)}), 0)^{self.degree}"
        return f"({text})/{math.factorial(self.degree)}"


@cache
def _pieces(degree: int) -> tuple[Floats, Floats]:
    """Monomial coefficients, (spline, power), of one interval's B-splines and their derivatives."""
    pieces = np.zeros((degree + 1, degree + 1))
    for index in range(degree + 1):
        start = degree - index  # how far into its own support the interval begins
        for k in range(start + 1):
            for power in range(degree + 1):
                term = math.comb(degree, power) * (start - k) ** (degree - power)
                pieces[index, power] += (-1) ** k * math.comb(degree + 1, k) * term
    pieces /= math.factorial(degree)
    return pieces, np.roll(pieces * np.arange(degree + 1), -1, axis=1)
