"""An immutable base of points, plus a small overlay of edits.

A row keeps its number for life: the base's rows count from 0, and added points follow them.
Derived arrays sit in small caches, not on the datasets, so that undo history stays light.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.points import Points, Sample
from core.progress import blocks

Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class RowSet:
    """Sorted row numbers. It hashes by identity, so a large one is a cheap cache key."""

    rows: Indices = field(default_factory=lambda: np.empty(0, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.rows)

    def holds(self, rows: Indices) -> Mask:
        if not len(self):
            return np.zeros(len(rows), dtype=bool)
        found: Mask = self.rows.take(np.searchsorted(self.rows, rows), mode="clip") == rows
        return found

    def plus(self, rows: Indices) -> "RowSet":
        new = rows[~self.holds(rows)]
        return RowSet(np.sort(np.concatenate([self.rows, new]))) if len(new) else self

    def minus(self, rows: Indices) -> "RowSet":
        old = rows[self.holds(rows)]
        return RowSet(np.delete(self.rows, np.searchsorted(self.rows, old))) if len(old) else self


@dataclass(frozen=True, eq=False)
class Base:
    """Every row of a table, as the file has it; some may be unusable."""

    points: Points

    @cached_property
    def usable(self) -> Mask:
        return self.points.usable()

    @cached_property
    def typical_sigma(self) -> float:
        """The error bar that a point added by hand gets."""
        sigma = self.points.sigma
        if sigma is None or not self.usable.any():
            return 1.0
        return float(np.median(sigma[self.usable][:: len(sigma) // 10_000 + 1]))


@dataclass(frozen=True)
class Standing:
    """The base's rows that stand where the file put them. A drag does not change it."""

    base: Base
    lifted: RowSet = field(default_factory=RowSet)  # moved or removed
    excluded: RowSet = field(default_factory=RowSet)
    fit_range: Range | None = None

    def in_range(self, x: Floats) -> Mask:
        if self.fit_range is None:
            return np.ones(len(x), dtype=bool)
        return (x >= self.fit_range[0]) & (x <= self.fit_range[1])

    @property
    def shown(self) -> Mask:
        return _masks(self)[0]

    @property
    def used(self) -> Mask:
        return _masks(self)[1]

    @property
    def count(self) -> int:
        return _masks(self)[2]


@lru_cache(maxsize=4)
def _masks(standing: Standing) -> tuple[Mask, Mask, int]:
    shown = standing.base.usable.copy()
    shown[standing.lifted.rows] = False
    used = shown & standing.in_range(standing.base.points.x[0])
    excluded = standing.excluded.rows
    used[excluded[excluded < len(used)]] = False
    return shown, used, int(np.count_nonzero(used))


@dataclass(frozen=True, eq=False)
class Dataset:
    standing: Standing
    placed: Points  # added, or moved from the base
    placed_rows: Indices

    @staticmethod
    def of(points: Points) -> "Dataset":
        return Dataset.unedited(Standing(Base(points)))

    @staticmethod
    def unedited(standing: Standing) -> "Dataset":
        return Dataset(standing, standing.base.points[:0], np.empty(0, dtype=np.int64))

    @property
    def base(self) -> Base:
        return self.standing.base

    @property
    def inputs(self) -> int:
        return len(self.placed.x)

    @property
    def placed_used(self) -> Mask:
        included = ~self.standing.excluded.holds(self.placed_rows)
        return included & self.standing.in_range(self.placed.x[0]) & self.placed.usable()

    @property
    def count(self) -> int:
        """How many points the fit uses."""
        return self.standing.count + int(self.placed_used.sum())

    @property
    def next_row(self) -> int:
        return max(len(self.base.points), int(self.placed_rows.max(initial=-1)) + 1)

    def changes(self) -> dict[str, int]:
        """How many points differ from the base, by kind; kinds with none are left out."""
        moved = int((self.placed_rows < len(self.base.points)).sum())
        counts = {
            "added": len(self.placed) - moved,
            "moved": moved,
            "removed": len(self.standing.lifted) - moved,
            "excluded": len(self.standing.excluded),
        }
        return {kind: count for kind, count in counts.items() if count}

    def shows(self, rows: Indices) -> Mask:
        """Which of these rows are points of the data, excluded or not."""
        shown, in_base = np.isin(rows, self.placed_rows), rows < len(self.base.points)
        shown[in_base] |= self.standing.shown[rows[in_base]]
        return shown

    def point(self, row: int) -> Points:
        placed = self.placed_rows == row
        return self.placed[placed] if placed.any() else self.base.points[row : row + 1]

    def points(self, rows: Indices) -> Points:
        """Those of these rows that are points of the data, in no set order."""
        standing = rows[rows < len(self.base.points)]
        placed = self.placed[np.isin(self.placed_rows, rows)]
        return self.base.points[standing[self.standing.shown[standing]]].joined(placed)

    def added(self, x: Floats, y: Floats) -> "Dataset":
        sigma = None if self.placed.sigma is None else np.full(len(y), self.base.typical_sigma)
        rows = np.concatenate([self.placed_rows, self.next_row + np.arange(len(y))])
        return Dataset(self.standing, self.placed.joined(Points(x, y, sigma)), rows)

    def moved(self, row: int, point: Points) -> "Dataset":
        rows = np.array([row])
        others = self.placed_rows != row
        placed = self.placed[others].joined(point)
        return Dataset(self._lifting(rows), placed, np.append(self.placed_rows[others], row))

    def removed(self, rows: Indices) -> "Dataset":
        others = ~np.isin(self.placed_rows, rows)
        standing = replace(self._lifting(rows), excluded=self.standing.excluded.minus(rows))
        return Dataset(standing, self.placed[others], self.placed_rows[others])

    def excluding(self, rows: Indices) -> "Dataset":
        return self._with(replace(self.standing, excluded=self.standing.excluded.plus(rows)))

    def including(self, rows: Indices) -> "Dataset":
        return self._with(replace(self.standing, excluded=self.standing.excluded.minus(rows)))

    def limited_to(self, fit_range: Range | None) -> "Dataset":
        return self._with(replace(self.standing, fit_range=fit_range))

    def reverted(self) -> "Dataset":
        """The base as the file has it."""
        return Dataset.unedited(Standing(self.base))

    def _with(self, standing: Standing) -> "Dataset":
        return replace(self, standing=standing)

    def _lifting(self, rows: Indices) -> Standing:
        lifted = self.standing.lifted.plus(rows[rows < len(self.base.points)])
        return replace(self.standing, lifted=lifted)


@lru_cache(maxsize=1)
def used_rows(data: Dataset) -> Indices:
    """The row numbers of `whole_sample`'s points."""
    return np.concatenate([np.flatnonzero(data.standing.used), data.placed_rows[data.placed_used]])


@lru_cache(maxsize=1)
def whole_sample(data: Dataset) -> Sample:
    base, standing, placed = data.base.points, data.standing, data.placed[data.placed_used]
    if standing.count == len(base):
        return base.joined(placed).sample()

    def gathered(old: Floats, new: Floats) -> Floats:
        """A block at a time, so that no second copy of large data is made."""
        values, done = np.empty((*old.shape[:-1], data.count)), 0
        for rows in blocks(len(base), 1):
            part = old[..., rows].compress(standing.used[rows], axis=-1)
            values[..., done : done + part.shape[-1]] = part
            done += part.shape[-1]
        values[..., done:] = new
        return values

    sigma = (
        None if base.sigma is None or placed.sigma is None else gathered(base.sigma, placed.sigma)
    )
    return Points(gathered(base.x, placed.x), gathered(base.y, placed.y), sigma).sample()


def thinned_sample(data: Dataset, most: int) -> Sample:
    """About `most` of the used points, at random but always the same: enough for a preview."""
    standing = _thinned(data.standing, most)
    placed = data.placed[data.placed_used]
    sample = standing.joined(placed).sample()
    if len(standing) == data.standing.count:
        return sample
    # Points placed by hand all stay, so each counts for as little as it does among all.
    weight = sample.weight.copy()
    weight[len(standing) :] *= len(standing) / data.standing.count
    return Sample.of(sample.x, sample.y, weight, len(standing))


@lru_cache(maxsize=4)
def _thinned(standing: Standing, most: int) -> Points:
    rows = np.flatnonzero(standing.used)
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    return standing.base.points[rows]
