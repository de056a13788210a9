"""The error function, which numpy lacks."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from core.numerics.arrays import Floats

_STEP = 2.0**-10  # over half of this, the three-point Gauss rule is exact to rounding
_GAUSS_RULE = ((0.5 - 0.15**0.5, 5 / 18), (0.5, 8 / 18), (0.5 + 0.15**0.5, 5 / 18))
_ERF_LIMIT, _ERFC_LIMIT = 6, 28  # beyond these, each is constant in double precision


def erf(x: Floats) -> Floats:
    return _from_table(math.erf, 2 / math.sqrt(math.pi), _ERF_LIMIT, x)


def erfc(x: Floats) -> Floats:
    return _from_table(math.erfc, -2 / math.sqrt(math.pi), _ERFC_LIMIT, x)


def _from_table(function: Callable[[float], float], factor: float, limit: int, x: Floats) -> Floats:
    """The nearest tabulated value, plus the integral of factor·exp(−t²) from there to x."""
    x = np.clip(x, -limit, limit)
    steps = np.rint(x / _STEP)
    start = steps * _STEP
    rest = x - start
    slope = sum(factor * share * np.exp(-np.square(start + at * rest)) for at, share in _GAUSS_RULE)
    positions = (steps + limit / _STEP).astype(np.intp)  # any will do for NaN, which `rest` keeps
    return np.asarray(_table(function, limit).take(positions, mode="clip") + slope * rest)


@cache
def _table(function: Callable[[float], float], limit: int) -> Floats:
    return np.fromiter(map(function, np.arange(-limit, limit + _STEP, _STEP).tolist()), float)
