"""Compress large data with one input once, so that a refit does not depend on their size.

Sorted points are cut into panels, and each becomes an 8-row Gauss rule. After an edit, or for a
knot or a narrow basis function, only the panels affected are cut and compressed again.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.data.dataset import BasePoints, BaseRows, Dataset
from core.data.points import Points, Sample
from core.numerics.arrays import Floats, Indices, Mask, distinct, stable_order
from core.numerics.caching import cached_on_data
from core.numerics.gauss_rules import NODES, gauss_rules
from core.numerics.progress import checkpoint

_GROUP_ROWS = 24_000  # rows compressed at once; they stay in the processor's cache
_FINEST_LEVEL = 20
_MOST_CACHED = 64
_PANEL = np.dtype(
    [
        ("start", np.int64),
        ("stop", np.int64),
        ("low", float),
        ("high", float),
        ("unexplained", float),
        ("nodes", float, (3, NODES)),
    ]
)
_Panels = np.ndarray[tuple[int, ...], np.dtype[np.void]]


@dataclass(frozen=True)
class PanelLimits:
    """A basis's requirements: no panel wider than `width`, and none across a knot."""

    width: float = math.inf
    knots: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Compression:
    points: Points  # the base's usable points, sorted by x
    kept: Mask | None  # which of them the fit uses; None for all
    panels: _Panels
    _finer: dict[PanelLimits, Compression] = field(default_factory=dict, init=False)

    @cached_property
    def extent(self) -> Floats:
        """The least and greatest x; empty if no point is kept."""
        return np.concatenate([self.panels["low"][:1], self.panels["high"][-1:]])

    def is_refined_for(self, panel_limits: PanelLimits) -> bool:
        limits = self._rounded(panel_limits)
        return limits == PanelLimits() or limits in self._finer

    def refined_for(self, panel_limits: PanelLimits) -> Compression:
        limits = self._rounded(panel_limits)
        if limits == PanelLimits():
            return self
        finer = self._finer.get(limits)
        if finer is None:
            at_knots = np.searchsorted(self.points.x[0], limits.knots)
            finer = self._cut(np.concatenate([at_knots, self._even_cuts(limits.width)]))
            if len(self._finer) >= _MOST_CACHED:
                self._finer.clear()
            self._finer[limits] = finer
        return finer

    def sample(self, data: Dataset) -> Sample:
        """The compressed rows, followed by the added and moved points of `data`."""
        x, y, precision = self._rows
        edited = data.edited[data.edited_used]
        return Sample.of(
            np.concatenate([x, edited.x[0]])[None],
            np.concatenate([y, edited.y]),
            np.concatenate([precision, edited.precision()]),
            data.count,
            float(self.panels["unexplained"].sum()),
            _log_precision(data.base_rows) + float(np.log(edited.precision()).sum()),
        )

    @cached_property
    def _rows(self) -> Floats:
        rows = self.panels["nodes"].transpose(1, 0, 2).reshape(3, -1)
        return np.ascontiguousarray(rows[:, rows[2] > 0])

    def _rounded(self, panel_limits: PanelLimits) -> PanelLimits:
        """Round the width down to the widest panel's over a power of 2, for more cache hits."""
        widest = float((self.panels["high"] - self.panels["low"]).max(initial=0.0))
        if widest <= panel_limits.width:
            return replace(panel_limits, width=math.inf)
        level = min(math.ceil(math.log2(widest / panel_limits.width)), _FINEST_LEVEL)
        return replace(panel_limits, width=widest / 2**level)

    def _even_cuts(self, width: float) -> Indices:
        cuts = [np.empty(0, dtype=np.int64)]
        for start, stop, low, high in self.panels[["start", "stop", "low", "high"]].tolist():
            pieces = math.ceil((high - low) / width)
            if pieces > 1 and pieces * NODES >= stop - start:  # its own rows are fewer
                cuts.append(np.arange(start, stop, NODES))
            elif pieces > 1:
                edges = low + (high - low) / pieces * np.arange(1, pieces)
                cuts.append(np.searchsorted(self.points.x[0], edges))
        return np.concatenate(cuts)

    def _cut(self, positions: Indices, stale: Mask | None = None) -> Compression:
        """Cut before these indices of `points`, and recompress the cut and `stale` panels."""
        starts: Indices = self.panels["start"]
        stops: Indices = self.panels["stop"]
        if not len(starts):
            return self
        owners = np.maximum(np.searchsorted(starts, positions, side="right") - 1, 0)
        inside = (positions > starts[owners]) & (positions < stops[owners])
        stale = np.zeros(len(starts), dtype=bool) if stale is None else stale.copy()
        stale[owners[inside]] = True
        cuts = distinct(positions[inside])
        fresh = self._compress_ranges(
            np.sort(np.concatenate([starts[stale], cuts])),
            np.sort(np.concatenate([stops[stale], cuts])),
        )
        panels = np.concatenate([self.panels[~stale], *fresh])
        return Compression(self.points, self.kept, panels[np.argsort(panels["start"])])

    def _compress_ranges(self, starts: Indices, stops: Indices) -> list[_Panels]:
        """Compress these ranges, bisecting each until its Gauss rule is well conditioned."""
        done = []
        while len(starts):
            ends = np.cumsum(stops - starts)
            breaks = np.flatnonzero(np.diff(ends // _GROUP_ROWS)) + 1
            clustered = []
            for group in np.split(np.arange(len(starts)), breaks):
                checkpoint(float(ends[group[0]] / ends[-1]))
                panels, well_conditioned = self._compress_group(starts[group], stops[group])
                done.append(panels[well_conditioned])
                clustered.append(panels[~well_conditioned])
            again = np.concatenate(clustered)
            below_high = np.nextafter(again["high"], -np.inf)
            middle = np.minimum((again["low"] + again["high"]) / 2, below_high)
            halves = np.searchsorted(self.points.x[0], middle, side="right")
            starts = np.concatenate([again["start"], halves])
            stops = np.concatenate([halves, again["stop"]])
        return done

    def _compress_group(self, starts: Indices, stops: Indices) -> tuple[_Panels, Mask]:
        sizes = stops - starts
        offsets = np.cumsum(sizes) - sizes
        rows: slice | Indices
        if self.kept is None and np.array_equal(starts[1:], stops[:-1]):
            rows = slice(starts[0], stops[-1])
        else:
            rows = np.arange(sizes.sum()) + np.repeat(starts - offsets, sizes)
            if self.kept is not None:
                sizes = np.add.reduceat(self.kept[rows], offsets, dtype=np.int64)
                rows = rows[self.kept[rows]]
        panels = np.zeros(np.count_nonzero(sizes), dtype=_PANEL)
        if not len(panels):
            return panels, np.zeros(0, dtype=bool)
        panels["start"], panels["stop"] = starts[sizes > 0], stops[sizes > 0]
        sizes = sizes[sizes > 0]
        points = self.points[rows]
        x, ends = points.x[0], np.cumsum(sizes)
        panels["low"], panels["high"] = x[ends - sizes], x[ends - 1]
        panels["nodes"], panels["unexplained"], well_conditioned = gauss_rules(
            x, points.y, points.precision(), sizes
        )
        return panels, well_conditioned


@cached_on_data(4)
def compress(base_rows: BaseRows) -> Compression:
    order, whole = _compress_base(base_rows.base)
    if base_rows.count == len(whole.points):
        return whole
    kept = np.ones(len(whole.points), dtype=bool)
    dropped = np.flatnonzero(base_rows.base.usable & ~base_rows.used)
    kept[order.positions[dropped]] = False
    stale = ~np.logical_and.reduceat(kept, whole.panels["start"])
    return Compression(whole.points, kept, whole.panels)._cut(np.empty(0, dtype=np.int64), stale)


def compress_sample(sample: Sample, limits: PanelLimits, order: Indices) -> Sample:
    """For rows that are not a dataset's own, such as reweighted ones. `order` nearly sorts x."""
    x, y, weight = (values.take(order) for values in (sample.x[0], sample.y, sample.weight))
    points = Points(x[None], y, 1 / np.sqrt(weight))
    if not (usable := points.usable()).all() or (x[1:] < x[:-1]).any():
        points = points[np.flatnonzero(usable)[stable_order(x[usable])]]
    compression = _compress_sorted(points).refined_for(limits)
    (x, y, weight), unexplained = compression._rows, compression.panels["unexplained"].sum()
    return replace(sample, x=x[None], y=y, weight=weight, unexplained=float(unexplained))


@dataclass(frozen=True, eq=False)
class _Order:
    rows: Indices  # the base's usable rows, by x
    size: int

    @cached_property
    def positions(self) -> Indices:
        """The inverse of `rows`: each base row's index in sorted order."""
        positions = np.empty(self.size, dtype=np.int32)
        positions[self.rows] = np.arange(len(self.rows), dtype=np.int32)
        return positions


@cached_on_data(1)
def sorted_rows(base: BasePoints) -> Indices:
    """The usable rows, by the first input."""
    rows, x = np.flatnonzero(base.usable).astype(np.int32), base.points.x[0]
    return rows[stable_order(x if len(rows) == len(x) else x[rows])]


@cached_on_data(1)
def _compress_base(base: BasePoints) -> tuple[_Order, Compression]:
    rows = sorted_rows(base)
    in_order = len(rows) == len(base.points) and (rows[1:] > rows[:-1]).all()
    points = base.points if in_order else base.points[rows]
    return _Order(rows, len(base.points)), _compress_sorted(points)


def _compress_sorted(points: Points) -> Compression:
    x = points.x[0]
    whole = np.zeros(min(len(x), 1), dtype=_PANEL)
    whole["stop"] = len(x)
    compression = Compression(points, None, whole)
    if len(x):
        count = int(np.clip(len(x) // 512, 32, 192))
        even = np.searchsorted(x, np.linspace(x[0], x[-1], count + 1))
        compression = compression._cut(_limit_sizes(even, len(x), count), np.ones(1, dtype=bool))
    return compression


def _limit_sizes(cuts: Indices, size: int, count: int) -> Indices:
    """Add cuts in panels of over twice the mean size, so that recompressing one is quick."""
    cuts = np.append(cuts[:-1], size)
    regular = np.arange(0, size, max(2 * size // count, 1))
    crowded = np.diff(cuts)[np.searchsorted(cuts, regular, side="right") - 1] > 2 * size // count
    return np.concatenate([cuts, regular[crowded]])


@cached_on_data(4)
def _log_precision(base_rows: BaseRows) -> float:
    sigma = base_rows.base.points.sigma
    return 0.0 if sigma is None else -2 * float(np.log(sigma[base_rows.used]).sum())
