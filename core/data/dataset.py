"""An immutable base of points, plus a small overlay of edits.

Row numbers never change: the base's rows count from 0, and added points follow them.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.data.overlay import Overlay
from core.data.points import Points, Sample
from core.numerics.arrays import Floats, Indices, Mask
from core.numerics.caching import cached_on_data
from core.numerics.progress import blocks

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

    def plus(self, rows: Indices) -> RowSet:
        new = rows[~self.holds(rows)]
        return RowSet(np.sort(np.concatenate([self.rows, new]))) if len(new) else self

    def minus(self, rows: Indices) -> RowSet:
        old = rows[self.holds(rows)]
        return RowSet(np.delete(self.rows, np.searchsorted(self.rows, old))) if len(old) else self


@dataclass(frozen=True, eq=False)
class BasePoints:
    """Every row of a table, as the file has it; some may be unusable."""

    points: Points

    @cached_property
    def usable(self) -> Mask:
        return self.points.usable()

    def whole_rows(self, rows: Indices) -> Indices:
        """What these rows are numbered among those of all groups."""
        return rows

    @cached_property
    def typical_bars(self) -> list[float]:
        """The median of each kind of error bar, which is given to added points."""
        step = len(self.points) // 10_000 + 1
        known = [bars[self.usable][::step] for bars in self.points.error_bars]
        return [float(np.median(bars)) if len(bars) else 1.0 for bars in known]


@dataclass(frozen=True)
class BaseRows:
    """Which base rows are shown and used: a cache key that stays equal while a point drags."""

    base: BasePoints
    removed: RowSet = field(default_factory=RowSet)  # moved or removed
    excluded: RowSet = field(default_factory=RowSet)
    fit_range: Range | None = None

    @property
    def cache_owner(self) -> BasePoints:
        return self.base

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


@cached_on_data(4)
def _masks(base_rows: BaseRows) -> tuple[Mask, Mask, int]:
    shown = base_rows.base.usable.copy()
    shown[base_rows.removed.rows] = False
    used = shown & base_rows.in_range(base_rows.base.points.x[0])
    excluded = base_rows.excluded.rows
    used[excluded[excluded < len(used)]] = False
    return shown, used, int(np.count_nonzero(used))


@dataclass(frozen=True, eq=False)
class Dataset:
    base_rows: BaseRows
    overlay: Overlay

    @staticmethod
    def of(points: Points) -> Dataset:
        return Dataset.unedited(BaseRows(BasePoints(points)))

    @staticmethod
    def unedited(base_rows: BaseRows) -> Dataset:
        return Dataset(base_rows, Overlay.of(base_rows.base.points[:0], RowSet().rows))

    @property
    def base(self) -> BasePoints:
        return self.base_rows.base

    cache_owner = base

    @property
    def edited(self) -> Points:
        """The points that were added, or moved from the base."""
        return self.overlay.whole.points

    @property
    def edited_rows(self) -> Indices:
        return self.overlay.whole.rows

    @property
    def inputs(self) -> int:
        return len(self.base.points.x)

    @property
    def edited_used(self) -> Mask:
        included = ~self.base_rows.excluded.holds(self.edited_rows)
        return included & self.base_rows.in_range(self.edited.x[0]) & self.edited.usable()

    @property
    def count(self) -> int:
        """How many points the fit uses."""
        return self.base_rows.count + int(self.edited_used.sum())

    @property
    def next_row(self) -> int:
        return max(len(self.base.points), int(self.edited_rows.max(initial=-1)) + 1)

    def changes(self) -> dict[str, int]:
        """How many points differ from the base, by kind; kinds with none are left out."""
        moved = int((self.edited_rows < len(self.base.points)).sum())
        counts = {
            "added": len(self.edited) - moved,
            "moved": moved,
            "removed": len(self.base_rows.removed) - moved,
            "excluded": len(self.base_rows.excluded),
        }
        return {kind: count for kind, count in counts.items() if count}

    def shows(self, rows: Indices) -> Mask:
        """Which of these rows are points of the data, excluded or not."""
        shown, in_base = np.isin(rows, self.edited_rows), rows < len(self.base.points)
        shown[in_base] |= self.base_rows.shown[rows[in_base]]
        return shown

    def point(self, row: int) -> Points:
        edited = self.edited_rows == row
        return self.edited[edited] if edited.any() else self.base.points[row : row + 1]

    def points(self, rows: Indices) -> Points:
        """Those of these rows that are points of the data, in no set order."""
        in_base = rows[rows < len(self.base.points)]
        edited = self.edited[np.isin(self.edited_rows, rows)]
        return self.base.points[in_base[self.base_rows.shown[in_base]]].joined(edited)

    def added(self, x: Floats, y: Floats, group: int = 0) -> Dataset:
        bars = (np.full(len(y), typical) for typical in self.base.typical_bars)
        rows = self.next_row + np.arange(len(y))
        points = Points(x, y, *bars, group=np.full(len(y), float(group)))
        return Dataset(self.base_rows, self.overlay.plus(points, rows))

    def moved(self, row: int, point: Points, group: int = 0) -> Dataset:
        """A point stays in its group; a new one joins `group`."""
        rows, own = np.array([row]), self.point(row).group
        point = replace(
            point, group=own if own is not None and len(own) else np.full(1, group * 1.0)
        )
        return Dataset(self._without(rows), self.overlay.minus(rows).plus(point, rows))

    def removed(self, rows: Indices) -> Dataset:
        base_rows = replace(self._without(rows), excluded=self.base_rows.excluded.minus(rows))
        return Dataset(base_rows, self.overlay.minus(rows))

    def excluding(self, rows: Indices) -> Dataset:
        return self._with(replace(self.base_rows, excluded=self.base_rows.excluded.plus(rows)))

    def including(self, rows: Indices) -> Dataset:
        return self._with(replace(self.base_rows, excluded=self.base_rows.excluded.minus(rows)))

    def limited_to(self, fit_range: Range | None) -> Dataset:
        return self._with(replace(self.base_rows, fit_range=fit_range))

    def reverted(self) -> Dataset:
        """The base as the file has it."""
        return Dataset.unedited(BaseRows(self.base))

    def _with(self, base_rows: BaseRows) -> Dataset:
        return replace(self, base_rows=base_rows)

    def _without(self, rows: Indices) -> BaseRows:
        removed = self.base_rows.removed.plus(rows[rows < len(self.base.points)])
        return replace(self.base_rows, removed=removed)


@cached_on_data(1)
def used_rows(data: Dataset) -> Indices:
    """The row numbers of `whole_sample`'s points, among those of all groups."""
    own = np.concatenate([np.flatnonzero(data.base_rows.used), data.edited_rows[data.edited_used]])
    return data.base.whole_rows(own)


@cached_on_data(1)
def whole_sample(data: Dataset) -> Sample:
    return whole_points(data).sample()


def whole_points(data: Dataset) -> Points:
    """The points that the fit uses."""
    base, base_rows, edited = data.base.points, data.base_rows, data.edited[data.edited_used]
    if base_rows.count == len(base):
        return base.joined(edited)

    def gathered(old: Floats, new: Floats) -> Floats:
        """A block at a time, so that no second copy of large data is made."""
        values, done = np.empty((*old.shape[:-1], data.count)), 0
        for rows in blocks(len(base), 1):
            part = old[..., rows].compress(base_rows.used[rows], axis=-1)
            values[..., done : done + part.shape[-1]] = part
            done += part.shape[-1]
        values[..., done:] = new
        return values

    bars = map(gathered, base.error_bars, edited.error_bars, strict=True)
    return Points(gathered(base.x, edited.x), gathered(base.y, edited.y), *bars)


def thinned_sample(data: Dataset, most: int) -> Sample:
    """A reproducible random subsample of about `most` used points, for previews."""
    thinned = _thinned(data.base_rows, most)
    sample = thinned.joined(data.edited[data.edited_used]).sample()
    if len(thinned) == data.base_rows.count:
        return sample
    # Edited points are all kept, so their weights are scaled by the sampling fraction.
    weight = sample.weight.copy()
    weight[len(thinned) :] *= len(thinned) / data.base_rows.count
    return Sample.of(sample.x, sample.y, weight, len(thinned))


@cached_on_data(4)
def _thinned(base_rows: BaseRows, most: int) -> Points:
    rows = np.flatnonzero(base_rows.used)
    if len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    return base_rows.base.points[rows]
