"""Quantiles of a mixture of models, each of which gives an interval of its own."""

import math

import numpy as np

from core.numerics.arrays import TINY, Floats

_HALVINGS = 16


def mixture_interval(weights: Floats, intervals: Floats, level: float) -> Floats:
    """From (models, 2, points) to (2, points). The first model's interval is always inside.

    Each model is a logistic distribution with that interval, whose tails are near Student's.
    One with no interval at a point has no say there.
    """
    known = np.isfinite(intervals[:, 1] - intervals[:, 0])
    intervals = np.where(known[:, None], intervals, intervals[0])
    shares = weights[:, None] * known
    shares /= shares.sum(axis=0) + TINY
    centres = intervals.mean(axis=1, keepdims=True)
    scales = (intervals[:, 1:] - centres) / math.log((1 + level) / (1 - level)) + TINY
    wanted, own = np.array([[1 - level], [1 + level]]) / 2, intervals[0]
    # The search is in asinh of the distance beyond the first model's ends, as a rival may be wild.
    unit = np.array([[-1.0], [1.0]]) * (scales[0] + np.ptp(centres, axis=0) * 1e-6)
    near, far = np.zeros(own.shape), np.arcsinh(((intervals - own) / unit).max(axis=0))
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        below = (1 + np.tanh((own + unit * np.sinh(middle) - centres) / (2 * scales))) / 2
        is_inside = ((shares[:, None] * below).sum(axis=0) - wanted) * unit < 0
        near, far = np.where(is_inside, middle, near), np.where(is_inside, far, middle)
    return np.asarray(own + unit * np.sinh(near))
