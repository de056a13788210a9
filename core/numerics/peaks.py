"""The prominent local maxima of a sampled curve."""

import numpy as np

from core.numerics.arrays import Floats


def prominent_peaks(x: Floats, y: Floats, least: float) -> Floats:
    """Of those with at least this prominence: the place, and the half-width at half of it."""
    found = []
    for top in (np.flatnonzero((y[1:-1] > y[:-2]) & (y[1:-1] >= y[2:])) + 1).tolist():
        sides = [(x[top::-1], y[top::-1]), (x[top:], y[top:])]
        lows = [np.where(np.maximum.accumulate(v) > y[top], np.inf, v).min() for _, v in sides]
        if (prominence := y[top] - max(lows)) >= least:
            ends = [at[(values <= y[top] - prominence / 2).argmax()] for at, values in sides]
            found.append((x[top], (ends[1] - ends[0]) / 2))
    return np.array(found).reshape(-1, 2)
