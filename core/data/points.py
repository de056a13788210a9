"""Points as measured, and the weighted sample that solvers see."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.numerics.arrays import EPSILON, Floats, Indices, Mask, stable_order
from core.numerics.progress import blocks
lazy from core.numerics.autoregression import whiten

LARGEST_VALUE = 1e140  # beyond this a sum of squares overflows
SMALLEST_VALUE = 1e-140  # and below this it underflows


@dataclass(frozen=True, eq=False)
class Points:
    """`x` is (inputs, points); `y` and the optional error bars in y and in x are (points,)."""

    x: Floats
    y: Floats
    sigma: Floats | None = None
    sigma_x: Floats | None = None  # only with `sigma`
    group: Floats | None = field(default=None, kw_only=True)  # counted from 0

    def __len__(self) -> int:
        return len(self.y)

    @property
    def error_bars(self) -> list[Floats]:
        """Those that it has, in the order of the fields."""
        return [bars for bars in (self.sigma, self.sigma_x) if bars is not None]

    def __getitem__(self, rows: Indices | Mask | slice) -> Points:
        x = np.stack([column[rows] for column in self.x])
        group = None if self.group is None else self.group[rows]
        return Points(x, self.y[rows], *(bars[rows] for bars in self.error_bars), group=group)

    def joined(self, other: Points) -> Points:
        if not len(other):
            return self
        bars = map(np.concatenate, zip(self.error_bars, other.error_bars, strict=False))
        x, y = np.hstack([self.x, other.x]), np.concatenate([self.y, other.y])
        if self.group is None or other.group is None:
            return Points(x, y, *bars)
        return Points(x, y, *bars, group=np.concatenate([self.group, other.group]))

    def usable(self) -> Mask:
        """Which points have every value, and a positive error bar, within the limits."""
        usable: Mask = np.abs(self.y) < LARGEST_VALUE
        for column in self.x:
            usable &= np.abs(column) < LARGEST_VALUE
        if self.sigma is not None:
            usable &= (self.sigma >= SMALLEST_VALUE) & (self.sigma < LARGEST_VALUE)
        if self.sigma_x is not None:
            usable &= (self.sigma_x >= 0) & (self.sigma_x < LARGEST_VALUE)
        return usable if self.group is None else usable & (self.group >= 0)

    def precision(self) -> Floats:
        """1/σ², or ones."""
        return np.ones(len(self)) if self.sigma is None else 1 / np.square(self.sigma)

    def sample(self) -> Sample:
        if self.sigma is None:
            return Sample(self.x, self.y, np.broadcast_to(1.0, len(self)), len(self))
        precision = self.precision()
        log_precision = float(np.log(precision).sum())
        sample = Sample.of(self.x, self.y, precision, len(self), log_precision=log_precision)
        return replace(sample, sigma_x=self.sigma_x)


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
    log_weight: float = 0.0  # ln of the determinant of the points' weight matrix
    sigma_x: Floats | None = None
    correlation: Floats | None = None  # of each row's noise with that of the row before

    @staticmethod
    def of(
        x: Floats,
        y: Floats,
        precision: Floats,
        count: int,
        unexplained: float = 0.0,
        log_precision: float = 0.0,
    ) -> Sample:
        """Scale `precision` so that the points' mean weight is 1."""
        mean = float(precision.sum()) / count
        log_weight = log_precision - count * float(np.log(mean))
        return Sample(x, y, precision / mean, count, unexplained / mean, mean**-0.5, log_weight)

    def with_rows(self, x: Floats, y: Floats, weight: Floats) -> Sample:
        """Other points, whose weights are on the scale of these."""
        rows = Sample.of(x, y, weight, len(y))
        return replace(rows, unit_sigma=rows.unit_sigma * self.unit_sigma)

    def in_units_of(self, unit_sigma: float) -> Sample:
        """With weight 1 for this error bar."""
        if unit_sigma == self.unit_sigma:
            return self
        factor = (unit_sigma / self.unit_sigma) ** 2
        return replace(self, weight=self.weight * factor, unit_sigma=unit_sigma)

    def reweighted(self, factors: Floats) -> Sample:
        return replace(self, weight=self.weight * factors)

    def with_sd(self, sd: Floats) -> Sample:
        """The same points, with these error bars in place of their own."""
        return Points(self.x, self.y, sd).sample()

    def with_correlation(self, rho: Floats) -> Sample:
        log_weight = self.log_weight - float(np.log1p(-rho * rho).sum())
        return replace(self, correlation=rho, log_weight=log_weight)

    def in_order(self) -> Sample:
        """Sorted by the first input, with replicates in the order of their rows."""
        order = stable_order(self.x[0])
        return replace(self, x=self.x[:, order], y=self.y[order], weight=self.weight[order])

    def mean(self, values: Floats) -> Floats:
        """The weighted mean along the last axis; exact for constant values."""
        first = values[..., :1]
        parts = ((values[..., rows] - first) @ self.weight[rows] for rows in blocks(len(self.y), 1))
        return np.asarray(first[..., 0] + sum(parts) / self.weight.sum())

    @cached_property
    def centred_squares(self) -> float:
        """Σ (y − ȳ)²."""
        mean = float(self.mean(self.y))
        if self.correlation is not None:
            ones, rest = self._whitened(np.ones(1)), self._whitened(self.y - mean)
            mean += float(ones @ rest / (ones @ ones))
        return self.weighted_squares(self.y, mean) + self.unexplained

    @cached_property
    def squares(self) -> float:
        """Σ y²."""
        return self.weighted_squares(self.y) + self.unexplained

    def weighted_squares(self, values: Floats, about: float = 0.0) -> float:
        if self.correlation is not None:
            return float(np.square(self._whitened(values - about)).sum())
        parts = (self.weight[rows] @ (values[rows] - about) ** 2 for rows in blocks(len(values), 1))
        return float(sum(parts))

    def _whitened(self, values: Floats) -> Floats:
        assert self.correlation is not None
        return whiten(values * np.sqrt(self.weight), self.correlation)

    @property
    def rounding_squares(self) -> float:
        """A sum of squares no greater than this is rounding, not signal."""
        return (2 * EPSILON) ** 2 * self.squares + (64 * EPSILON) ** 2 * self.centred_squares
