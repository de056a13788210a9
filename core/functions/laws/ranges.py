"""The values that a law's nonlinear parameter may take on given data.

A range is the parameter's prior, uniform or log-uniform, and is also where starts are drawn.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from core.numerics.arrays import Floats


class Extent(NamedTuple):
    """Of the different values of x. They are numpy's floats, which overflow without raising."""

    least: float
    greatest: float
    gap: float  # the median distance between neighbours
    first_gap: float
    least_positive: float  # NaN unless x is an amount: never negative

    @staticmethod
    def of(x: Floats) -> Extent:
        """There must be two different values."""
        x = np.unique(x)
        gaps, positive = np.diff(x), x[x > 0][0] if x[0] >= 0 else x[0] * math.nan
        return Extent(*map(float, (x[0], x[-1], np.median(gaps), gaps[:3].mean(), positive)))

    def measured_from(self, zero: float) -> Extent:
        least = self.least - zero
        return self._replace(least=least, greatest=self.greatest - zero, least_positive=least)

    @property
    def length(self) -> float:
        return self.greatest - self.least

    @property
    def origin(self) -> float:
        """Zero; or, where that is far from the data, a round number at their start."""
        if -self.length <= self.least <= self.length / 4:
            return 0.0
        return round(float(self.least), 1 - math.floor(math.log10(self.length)))


class Span(NamedTuple):
    """The parameter is shift + sign × v, for v from `low` to `high`."""

    low: float
    high: float
    is_log: bool = True
    shift: float = 0.0
    sign: float = 1.0


@dataclass(frozen=True)
class Range:
    span: Callable[[Extent], Span]
    x_power: float = 1  # its unit is that of x, to this power
    role: Literal["place", "frequency", "phase", ""] = ""  # these take their starts from the data

    def reciprocal(self) -> Range:
        def span(extent: Extent) -> Span:
            return Span(1 / self.span(extent).high, 1 / self.span(extent).low)

        return Range(span, -self.x_power)


def number(low: float, high: float) -> Range:
    return Range(lambda _: Span(low, high, low > 0), 0)


def activation(factor: float = 1.0) -> Range:
    """B of exp(−B / (factor·x)), which changes the exponent by 0.2 to 40 across the data."""

    def span(x: Extent) -> Span:
        unit = factor / (1 / x.least_positive - 1 / x.greatest)
        return Span(0.2 * unit, 40 * unit)

    return Range(span, math.nan if factor != 1 else 1)


PLACE = Range(lambda x: Span(x.least - x.length / 4, x.greatest + x.length / 4, False), 1, "place")
INSIDE = Range(lambda x: Span(x.least, x.greatest, False), 1, "place")
BELOW = Range(lambda x: Span(x.first_gap / 20, 10 * x.length, True, x.least, -1))
ABOVE = Range(lambda x: Span(x.gap / 50, 3 * x.length, True, x.greatest))
WIDTH = Range(lambda x: Span(x.gap / 2, x.length))
EDGE = Range(lambda x: Span(x.gap / 5, x.length / 2))  # the width of a rise
CUSP = Range(lambda x: Span(x.gap / 1e6, x.length / 4))  # the width of the steepest part
TIME = Range(lambda x: Span(min(x.first_gap, x.length / 10) / 3, 5 * x.length))
AMOUNT = Range(lambda x: Span(x.least_positive / 5, 8 * x.greatest))  # measured from zero
CENTRE = Range(lambda x: Span(x.least_positive, 1.2 * x.greatest), 1, "place")  # likewise
DISTANCE = Range(lambda x: Span(x.length / 10, 300 * x.length))
GROWTH = Range(lambda x: Span(0.2 / x.length, 40 / x.length), -1)
BEND = Range(lambda x: Span(-3 / x.length / x.length, 3 / x.length / x.length, False), -2)
FREQUENCY = Range(lambda x: Span(0.6 / x.length, 0.55 / x.gap), -1, "frequency")
PERIOD = Range(lambda x: Span(x.gap / 0.55, x.length / 2), 1, "frequency")
PHASE = Range(lambda _: Span(-2 * math.pi, 2 * math.pi, False), 0, "phase")
RATE, STEEPNESS = TIME.reciprocal(), EDGE.reciprocal()
EXPONENT = number(-5, 5)
SHAPE = number(0.25, 10)
