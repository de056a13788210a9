"""A bounded number of points, in order of x, from which the noise is estimated."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.dataset import BaseRows, Dataset, whole_points
from core.data.points import Points, Sample
from core.data.sampling import FEW_POINTS
from core.numerics.arrays import Indices, distinct, stable_order
from core.numerics.caching import cached_on_data
lazy from core.data.compression import sorted_rows

_RUNS, _RUN_LENGTH = 500, 4
_SPREAD_ROWS = 500  # evenly in rank, and as many evenly in x


class Ranked(NamedTuple):
    points: Points
    ranks: Indices  # of each point among them all, by x

    def sample(self, unit_sigma: float) -> Sample:
        """With weight 1 for an error bar of `unit_sigma`."""
        sample = self.points.sample()
        return replace(sample, weight=sample.weight * (unit_sigma / sample.unit_sigma) ** 2)


@dataclass(frozen=True, eq=False)
class Survey:
    """Up to FEW_POINTS, `runs` and `spread` are both every point."""

    data: Dataset

    @property
    def runs(self) -> Ranked:
        """Short runs of neighbours, which show a correlation over any distance."""
        return self._parts[0]

    @property
    def spread(self) -> Ranked:
        """Points that cover both the crowded and the sparse x."""
        return self._parts[1]

    @cached_property
    def _parts(self) -> tuple[Ranked, Ranked]:
        if self.data.base_rows.count > FEW_POINTS:  # the few edited points change little
            return _of_base(self.data.base_rows)
        points = whole_points(self.data)
        return _choose(points, stable_order(points.x[0]))


@cached_on_data(2)
def _of_base(base_rows: BaseRows) -> tuple[Ranked, Ranked]:
    order = sorted_rows(base_rows.base)
    used = order if base_rows.count == len(order) else order[base_rows.used[order]]
    return _choose(base_rows.base.points, used)


def _choose(points: Points, order: Indices) -> tuple[Ranked, Ranked]:
    count = len(order)
    if count <= FEW_POINTS:
        whole = Ranked(points[order], np.arange(count))
        return whole, whole
    starts = np.linspace(0, count - _RUN_LENGTH, _RUNS).astype(int)
    runs = np.add.outer(starts, np.arange(_RUN_LENGTH)).ravel()
    x = points.x[0][order]
    even = np.searchsorted(x, np.linspace(x[0], x[-1], _SPREAD_ROWS))
    spread = distinct(even.clip(max=count - 1), np.linspace(0, count - 1, _SPREAD_ROWS).astype(int))
    return Ranked(points[order[runs]], runs), Ranked(points[order[spread]], spread)
