"""The rows that a search works on: the points in order of x, or the means of their bins."""

from typing import NamedTuple

import numpy as np

from core.data.compression import sorted_rows
from core.data.dataset import Dataset, whole_points, whole_sample
from core.data.points import Sample
from core.data.sampling import preview_sample
from core.numerics.arrays import TINY, Floats, Indices, stable_order
from core.numerics.caching import cached_on_data

MOST_ROWS = 1200
MOST_ROWS_OF_SURFACE = 4000
_BLOCK = 13  # points from which local quartiles are taken
_FENCE = 6.0  # interquartile ranges beyond a quartile, past which a point is wild
_DISTORTING = 0.2  # wild points matter if their squares are this share of the others'
_BIN_COUNTS = (64, 128, 256, 512)
_LONE_FREQUENCY = 5.0  # minus the log of the chance that noise has so strong a one
_UNRESOLVED = 2e-4  # the share of y's variance that bins may lose


class Rows(NamedTuple):
    sample: Sample  # each row counts as one point
    resolution: float = 0.0  # a smaller RSS is an effect of binning
    has_outliers: bool = False  # that were pulled in before binning


@cached_on_data(1)
def searched_rows(data: Dataset) -> Rows:
    if data.inputs > 1:
        sample = preview_sample(data, MOST_ROWS_OF_SURFACE)
        return Rows(Sample(sample.x, sample.y, sample.weight, len(sample.y), 0, sample.unit_sigma))
    if data.count <= MOST_ROWS:
        return Rows(whole_sample(data).in_order())
    points = whole_points(data)
    is_base = points is data.base.points
    sample = points[sorted_rows(data.base) if is_base else stable_order(points.x[0])].sample()
    y = pulled_in(sample.y, MOST_ROWS)
    x, means, weights, starts = _bins(sample.x[0], y, sample.weight, MOST_ROWS)
    sizes = np.diff(starts, append=len(y))
    rows = sample.with_rows(x[None], means, weights)
    wild, within = sample.y - y, y - np.repeat(means, sizes)
    # A bin's mean misses the curve by half its curvature times the variance of x in the bin.
    widths = sample.x[0][starts + sizes - 1] - sample.x[0][starts]
    missed = _bends(x, means) * (widths[1:-1] / np.maximum(x[2:] - x[:-2], TINY)) ** 2
    resolution = float(rows.weight[1:-1] @ missed**2)
    return Rows(rows, resolution, bool(wild @ wild > _DISTORTING * (within @ within)))


def pulled_in(y: Floats, most_blocks: int = MOST_ROWS) -> Floats:
    """y, clipped to wide fences about the quartiles of each block of neighbours."""
    blocks = min(max(len(y) // _BLOCK, 1), most_blocks)
    edges = np.linspace(0, len(y), blocks + 1).astype(int)
    picks = np.linspace(edges[:-1], edges[1:] - 1, min(_BLOCK, len(y)), axis=1).round().astype(int)
    low, high = np.quantile(y[picks], [0.25, 0.75], axis=1)
    reach = _FENCE * np.maximum(high - low, np.median(high - low))
    reach[reach == 0] = np.inf
    floor, ceiling = np.repeat([low - reach, high + reach], np.diff(edges), axis=1)
    return np.asarray(np.clip(y, floor, ceiling))


def binned(sample: Sample, count: int) -> Sample:
    if len(sample.y) < 1.5 * count:
        return sample
    x, y, weights, _ = _bins(sample.x[0], sample.y, sample.weight, count)
    return sample.with_rows(x[None], y, weights)


def coarsest(sample: Sample) -> Sample:
    """In the fewest bins that show all but the noise."""
    x, y, weight = sample.x[0], sample.y, sample.weight
    # Of equal noise, a point misses the line through its neighbours by 1.5 variances or more.
    noise = float(weight[1:-1] @ _bends(x, y) ** 2) / 1.5
    for count in _BIN_COUNTS:
        rows = binned(sample, count)
        left = (y - np.interp(x, rows.x[0], rows.y)) * np.sqrt(weight)
        power = np.abs(np.fft.rfft(left)) ** 2 / len(x)  # a quick wave looks like noise to `_bends`
        is_noise = left @ left < noise * (1 + len(x) ** -0.5)
        is_noise &= power.max() < (np.log(len(x)) + _LONE_FREQUENCY) * power.mean()
        if rows is sample or is_noise or left @ left < _UNRESOLVED * sample.centred_squares:
            return rows
    return sample


def _bends(x: Floats, y: Floats) -> Floats:
    """How far each inner point is from the line through its neighbours."""
    spans = x[2:] - x[:-2]
    shares = np.divide(x[1:-1] - x[:-2], spans, out=np.full(len(spans), 0.5), where=spans > 0)
    return np.asarray(y[1:-1] - y[:-2] - shares * (y[2:] - y[:-2]))


def _bins(
    x: Floats, y: Floats, weight: Floats, count: int
) -> tuple[Floats, Floats, Floats, Indices]:
    """Means of x and y, weights, and first rows. Bins are cut evenly in rank plus place."""
    by_rank, by_place = np.linspace(0, 0.7, len(x)), (x - x[0]) * (0.3 / (x[-1] - x[0] or 1))
    starts = np.unique(np.searchsorted(by_rank + by_place, np.arange(count) / count))
    starts = starts[starts < len(x)]
    weights = np.add.reduceat(weight, starts)
    firsts = np.repeat(x[starts], np.diff(starts, append=len(x)))  # keeps tied x exact
    shifts, means = (np.add.reduceat(weight * each, starts) / weights for each in (x - firsts, y))
    return x[starts] + shifts, means, weights, starts
