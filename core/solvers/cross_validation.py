"""Choose a lasso's λ by cross-validation along its path."""

import math
from collections.abc import Callable

import numpy as np

from core.numerics.arrays import Indices, Mask
from core.numerics.progress import checkpoint

_FOLDS = 5
_STEPS_A_DECADE = 5
_PATIENCE = 3 * _STEPS_A_DECADE  # a polynomial's error can stay level for a decade or two
_LEAST_GAIN = 1e-6  # relative; for less, the sparser fit is kept


def folds(order: Indices) -> list[Mask]:
    """The held-out rows of each fold. They are dealt in this order, so each fold spans the data."""
    ranks = np.argsort(order)
    return [ranks % _FOLDS == fold for fold in range(min(_FOLDS, len(order)))]


def best_lambda(error: Callable[[float], float], largest: float, decades: int) -> float:
    """The λ of least error, from `largest` down.

    The values tried are the same for all data, so that a small edit seldom changes the choice.
    """
    top = math.ceil(_STEPS_A_DECADE * math.log10(largest))
    best, least, since = largest, math.inf, 0
    for step in range(top, top - _STEPS_A_DECADE * decades - 1, -1):
        checkpoint()
        lam = 10.0 ** (step / _STEPS_A_DECADE)
        found, since = error(lam), since + 1
        if found < least * (1 - _LEAST_GAIN):
            best, least, since = lam, found, 0
        elif since >= _PATIENCE:
            break
    return best
