"""The dataset of each group. An edit gives a new one only to the groups that it touches."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from core.data.dataset import BasePoints, BaseRows, Dataset, Range, RowSet
from core.data.overlay import Overlay
from core.data.points import Points
from core.numerics.arrays import Floats, Indices, stable_order
from core.numerics.caching import cached_on_data


@dataclass(frozen=True, eq=False)
class GroupPoints(BasePoints):
    """One group's part of a base."""

    rows: Indices
    whole_count: int

    def whole_rows(self, rows: Indices) -> Indices:
        in_base = rows < len(self.rows)
        found = rows - len(self.rows) + self.whole_count
        found[in_base] = self.rows[rows[in_base]]
        return found

    def own_rows(self, rows: Indices) -> Indices:
        """The inverse of `whole_rows`, for rows of this group."""
        added = rows - self.whole_count + len(self.rows)
        return np.where(rows < self.whole_count, np.searchsorted(self.rows, rows), added)


@cached_on_data(2)
def split(data: Dataset, count: int) -> tuple[Dataset, ...]:
    """One for each of the groups 0 … count − 1."""
    base_rows = data.base_rows
    removed, excluded, edited = (
        _members(groups_of_rows(data, rows), count)
        for rows in (base_rows.removed.rows, base_rows.excluded.rows, data.edited_rows)
    )
    parts = []
    for index, base in enumerate(_bases(data.base, count)):
        own = _base_rows(
            base,
            _as_key(base, base_rows.removed.rows[removed[index]]),
            _as_key(base, base_rows.excluded.rows[excluded[index]]),
            base_rows.fit_range,
        )
        rows = edited[index]
        points = replace(data.edited[rows], group=None) if len(rows) else None
        values = b"" if points is None else np.vstack([points.x, points.y, *points.error_bars])
        parts.append(_dataset(own, _as_key(base, data.edited_rows[rows]), bytes(values)))
    return tuple(parts)


def groups_of_rows(data: Dataset, rows: Indices) -> Floats:
    """NaN for a row that has none."""
    base, edited = data.base.points.group, data.edited.group
    assert base is not None and edited is not None
    found, in_base = np.full(len(rows), np.nan), rows < len(base)
    found[in_base] = base[rows[in_base]]
    _, places, among_edited = np.intersect1d(rows, data.edited_rows, return_indices=True)
    found[places] = edited[among_edited]
    return found


@cached_on_data(1)
def _bases(base: BasePoints, count: int) -> list[GroupPoints]:
    assert base.points.group is not None
    ungrouped = replace(base.points, group=None)
    members = _members(base.points.group, count)
    return [GroupPoints(ungrouped[rows], rows, len(ungrouped)) for rows in members]


def _members(groups: Floats, count: int) -> list[Indices]:
    order = stable_order(groups)
    edges = np.searchsorted(groups[order], np.arange(count + 1)).tolist()
    return [order[start:end] for start, end in pairwise(edges)]


# Arrays pass as bytes, so that equal edits find the same cached object.
def _as_key(base: GroupPoints, rows: Indices) -> bytes:
    return base.own_rows(rows).astype(np.int64).tobytes() if len(rows) else b""


@cached_on_data(2)
def _base_rows(
    base: GroupPoints, removed: bytes, excluded: bytes, limits: Range | None
) -> BaseRows:
    gone, left_out = (RowSet(np.frombuffer(rows, np.int64)) for rows in (removed, excluded))
    return BaseRows(base, gone, left_out, limits)


@cached_on_data(2)
def _dataset(base_rows: BaseRows, rows: bytes, values: bytes) -> Dataset:
    if not rows:
        return Dataset.unedited(base_rows)
    edited_rows, inputs = np.frombuffer(rows, np.int64), len(base_rows.base.points.x)
    columns = np.frombuffer(values).reshape(-1, len(edited_rows))
    return Dataset(base_rows, Overlay.of(Points(columns[:inputs], *columns[inputs:]), edited_rows))
