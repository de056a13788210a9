"""Arrays with about 32 digits, each number held as the sum of two floats."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Floats

_SPLITTER = 2.0**27 + 1


@dataclass(frozen=True, eq=False)
class DoubleDouble:
    high: Floats
    low: Floats

    @staticmethod
    def of(values: DoubleDouble | Floats | float) -> DoubleDouble:
        if isinstance(values, DoubleDouble):
            return values
        high = np.asarray(values, dtype=float)
        return DoubleDouble(high, np.zeros_like(high))

    @staticmethod
    def stack(rows: list[DoubleDouble]) -> DoubleDouble:
        return DoubleDouble(
            np.stack([row.high for row in rows]), np.stack([row.low for row in rows])
        )

    def __getitem__(self, index: int | slice | tuple[slice, None]) -> DoubleDouble:
        return DoubleDouble(self.high[index], self.low[index])

    def __add__(self, other: DoubleDouble | Floats | float) -> DoubleDouble:
        other = DoubleDouble.of(other)
        total = self.high + other.high
        rounded = total - self.high
        error = (self.high - (total - rounded)) + (other.high - rounded)
        return _normalised(total, error + self.low + other.low)

    def __sub__(self, other: DoubleDouble | Floats | float) -> DoubleDouble:
        other = DoubleDouble.of(other)
        return self + DoubleDouble(-other.high, -other.low)

    def __mul__(self, other: DoubleDouble | Floats | float) -> DoubleDouble:
        other = DoubleDouble.of(other)
        product = self.high * other.high
        (a, b), (c, d) = _split(self.high), _split(other.high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return _normalised(product, error + (self.high * other.low + self.low * other.high))

    def sum(self, axis: int) -> DoubleDouble:
        # Rounding every term to one coarse grid makes their sum exact; the rest is small enough
        # to need the same only once more.
        total, rest = DoubleDouble.of(0.0), self.high
        for _ in range(2):
            bound = np.abs(rest).max(axis=axis, keepdims=True) * 2 * rest.shape[axis]
            grid = np.ldexp(1.0, np.frexp(bound)[1])
            coarse = (rest + grid) - grid
            total, rest = total + coarse.sum(axis=axis), rest - coarse
        return total + DoubleDouble.of((rest + self.low).sum(axis=axis))


def _split(values: Floats) -> tuple[Floats, Floats]:
    """Veltkamp's split into two parts of 26 bits each, whose products are exact."""
    scaled = values * _SPLITTER
    upper = scaled - (scaled - values)
    return upper, values - upper


def _normalised(large: Floats, small: Floats) -> DoubleDouble:
    high = large + small
    return DoubleDouble(high, small - (high - large))
