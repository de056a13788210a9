"""A few rows that stand for a large sample during the search."""

from dataclasses import replace

import numpy as np

from core.data.points import Sample
from core.numerics.arrays import Floats, Indices


def importance(sample: Sample) -> Floats:
    """Chances that are half even, and half for the rows that stand out, such as a narrow peak."""
    standing_out = np.abs(sample.y - np.median(sample.y)) * np.sqrt(sample.weight)
    even = np.full(len(sample.y), 1 / len(sample.y))
    if not standing_out.max() > 0:
        return even
    squares = np.square(standing_out / standing_out.max())
    return np.asarray((even + squares / squares.sum()) / 2)


def stratified_sample(sample: Sample, most: int, random: np.random.Generator) -> Sample:
    count = len(sample.y)
    if count <= most:
        return sample
    rows = _with_ends(sample, (_strata(most, random) * count).astype(int))
    return _rows(sample, rows, sample.weight[rows])


def importance_sample(sample: Sample, most: int, random: np.random.Generator) -> Sample:
    """Salient rows are likelier to be kept and weigh less for it, so the cost is not biased."""
    if len(sample.y) <= most:
        return sample
    chances, order = importance(sample), np.argsort(sample.x[0], kind="stable")
    picked = order[np.searchsorted(np.cumsum(chances[order])[:-1], _strata(most, random))]
    rows = _with_ends(sample, picked)
    stands_for = np.bincount(picked, minlength=len(order))[rows] / (most * chances[rows])
    return _rows(sample, rows, sample.weight[rows] * np.where(stands_for > 0, stands_for, 1.0))


def _strata(count: int, random: np.random.Generator) -> Floats:
    """One random place in each of `count` equal parts of 0…1; a fixed stride would alias waves."""
    return (np.arange(count) + random.random(count)) / count


def _with_ends(sample: Sample, rows: Indices) -> Indices:
    """The ends are where an equation is likeliest to have no value."""
    return np.unique(np.concatenate([rows, sample.x.argmin(axis=1), sample.x.argmax(axis=1)]))


def _rows(sample: Sample, rows: Indices, weight: Floats) -> Sample:
    weight = weight * (sample.weight.sum() / weight.sum())
    return replace(sample, x=sample.x[:, rows], y=sample.y[rows], weight=weight)
