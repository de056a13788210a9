"""Weighted subsamples that approximate the cost of a large sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.data.points import Sample
from core.numerics.arrays import Floats, Indices, Random


def importance(sample: Sample) -> Floats:
    """Sampling probabilities: half uniform, half by squared deviation from the median y."""
    deviation = np.abs(sample.y - np.median(sample.y)) * np.sqrt(sample.weight)
    even = np.full(len(sample.y), 1 / len(sample.y))
    if not deviation.max() > 0:
        return even
    squares = np.square(deviation / deviation.max())
    return np.asarray((even + squares / squares.sum()) / 2)


def stratified_sample(sample: Sample, most: int, random: Random) -> Sample:
    count = len(sample.y)
    if count <= most:
        return sample
    rows = _with_ends(sample, (_strata(most, random) * count).astype(int))
    return _rows(sample, rows, sample.weight[rows])


def pooled_sample(samples: Sequence[Sample], most: int) -> Sample:
    """About `most` of the points of them all, as one sample."""
    x = np.hstack([each.x for each in samples])
    y, weight = np.hstack([[each.y, each.weight] for each in samples])
    return stratified_sample(Sample.of(x, y, weight, len(y)), most, np.random.default_rng(0))


def importance_sample(sample: Sample, most: int, random: Random) -> Sample:
    """Stratified importance sampling; inverse-probability weights keep the cost unbiased."""
    if len(sample.y) <= most:
        return sample
    probabilities, order = importance(sample), np.argsort(sample.x[0], kind="stable")
    picked = order[np.searchsorted(np.cumsum(probabilities[order])[:-1], _strata(most, random))]
    rows = _with_ends(sample, picked)
    multiplicity = np.bincount(picked, minlength=len(order))[rows] / (most * probabilities[rows])
    return _rows(sample, rows, sample.weight[rows] * np.where(multiplicity > 0, multiplicity, 1.0))


def _strata(count: int, random: Random) -> Floats:
    """One random place in each of `count` equal parts of 0…1; a fixed stride would alias waves."""
    return (np.arange(count) + random.random(count)) / count


def _with_ends(sample: Sample, rows: Indices) -> Indices:
    """Add the rows with extreme x, where an equation is likeliest to be undefined."""
    return np.unique(np.concatenate([rows, sample.x.argmin(axis=1), sample.x.argmax(axis=1)]))


def _rows(sample: Sample, rows: Indices, weight: Floats) -> Sample:
    weight = weight * (sample.weight.sum() / weight.sum())
    return replace(sample, x=sample.x[:, rows], y=sample.y[rows], weight=weight, correlation=None)
