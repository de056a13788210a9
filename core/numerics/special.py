"""The error function, which numpy lacks."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from core.numerics.arrays import Floats

_STEP = 2.0**-10  # over half of this, the three-point Gauss rule is exact to rounding
_GAUSS_RULE = ((0.5 - 0.15**0.5, 5 / 18), (0.5, 8 / 18), (0.5 + 0.15**0.5, 5 / 18))
_ERF_REACH, _ERFC_REACH = 6, 28  # beyond these, each is constant in double precision


def erf(x: Floats) -> Floats:
    return _from_table(math.erf, 2 / math.sqrt(math.pi), _ERF_REACH, x)


def erfc(x: Floats) -> Floats:
    return _from_table(math.erfc, -2 / math.sqrt(math.pi), _ERFC_REACH, x)


def _from_table(function: Callable[[float], float], gain: float, reach: int, x: Floats) -> Floats:
    """The nearest tabulated value, plus the integral of gain·exp(−t²) from there to x."""
    x = np.clip(x, -reach, reach)
    steps = np.rint(x / _STEP)
    start = steps * _STEP
    rest = x - start
    slope = sum(gain * share * np.exp(-np.square(start + at * rest)) for at, share in _GAUSS_RULE)
    positions = (steps + reach / _STEP).astype(np.intp)  # any will do for NaN, which `rest` keeps
    return np.asarray(_table(function, reach).take(positions, mode="clip") + slope * rest)


@cache
def _table(function: Callable[[float], float], reach: int) -> Floats:
    return np.fromiter(map(function, np.arange(-reach, reach + _STEP, _STEP).tolist()), float)
