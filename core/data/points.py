"""Points as measured, and the weighted sample that solvers see."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.numerics.arrays import EPSILON, Floats, Indices, Mask
from core.numerics.progress import blocks

LARGEST_VALUE = 1e140  # beyond this a sum of squares overflows
SMALLEST_VALUE = 1e-140  # and below this it underflows


@dataclass(frozen=True, eq=False)
class Points:
    """`x` is (inputs, points); `y` and the optional error bars `sigma` are (points,)."""

    x: Floats
    y: Floats
    sigma: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Indices | Mask | slice) -> "Points":
        sigma = None if self.sigma is None else self.sigma[rows]
        return Points(np.stack([column[rows] for column in self.x]), self.y[rows], sigma)

    def joined(self, other: "Points") -> "Points":
        if not len(other):
            return self
        sigma = None
        if self.sigma is not None and other.sigma is not None:
            sigma = np.concatenate([self.sigma, other.sigma])
        return Points(np.hstack([self.x, other.x]), np.concatenate([self.y, other.y]), sigma)

    def usable(self) -> Mask:
        """Which points have every value, and a positive error bar, within the limits."""
        usable: Mask = np.abs(self.y) < LARGEST_VALUE
        for column in self.x:
            usable &= np.abs(column) < LARGEST_VALUE
        if self.sigma is not None:
            usable &= (self.sigma >= SMALLEST_VALUE) & (self.sigma < LARGEST_VALUE)
        return usable

    def precision(self) -> Floats:
        """1/σ², or ones."""
        return np.ones(len(self)) if self.sigma is None else self.sigma**-2.0

    def sample(self) -> "Sample":
        if self.sigma is None:
            return Sample(self.x, self.y, np.broadcast_to(1.0, len(self)), len(self))
        precision = self.precision()
        log_precision = float(np.log(precision).sum())
        return Sample.of(self.x, self.y, precision, len(self), log_precision=log_precision)


@dataclass(frozen=True, eq=False)
class Sample:
    """Weighted rows that represent `count` points; compressed data have far fewer rows.

    A curve's RSS over the points is its weighted RSS over these rows, plus `unexplained`.
    """

    x: Floats
    y: Floats
    weight: Floats
    count: int
    unexplained: float = 0.0
    unit_sigma: float = 1.0  # the error bar of a point of weight 1
    log_weight: float = 0.0  # Σ ln(weight) over the points

    @staticmethod
    def of(
        x: Floats,
        y: Floats,
        precision: Floats,
        count: int,
        unexplained: float = 0.0,
        log_precision: float = 0.0,
    ) -> "Sample":
        """Scale `precision` so that the points' mean weight is 1."""
        mean = float(precision.sum()) / count
        log_weight = log_precision - count * float(np.log(mean))
        return Sample(x, y, precision / mean, count, unexplained / mean, mean**-0.5, log_weight)

    def reweighted(self, factors: Floats) -> "Sample":
        return replace(self, weight=self.weight * factors)

    def mean(self, values: Floats) -> Floats:
        """The weighted mean along the last axis; exact for constant values."""
        first = values[..., :1]
        parts = ((values[..., rows] - first) @ self.weight[rows] for rows in blocks(len(self.y), 1))
        return np.asarray(first[..., 0] + sum(parts) / self.weight.sum())

    @cached_property
    def centred_squares(self) -> float:
        """Σ (y − ȳ)²."""
        return self.weighted_squares(self.y, float(self.mean(self.y))) + self.unexplained

    @cached_property
    def squares(self) -> float:
        """Σ y²."""
        return self.weighted_squares(self.y) + self.unexplained

    def weighted_squares(self, values: Floats, about: float = 0.0) -> float:
        parts = (self.weight[rows] @ (values[rows] - about) ** 2 for rows in blocks(len(values), 1))
        return float(sum(parts))

    @property
    def rounding_squares(self) -> float:
        """A sum of squares no greater than this is rounding, not signal."""
        return (2 * EPSILON) ** 2 * self.squares + (64 * EPSILON) ** 2 * self.centred_squares
