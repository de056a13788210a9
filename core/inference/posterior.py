"""Curves drawn from the posterior of a fit."""

import math
from functools import lru_cache

import numpy as np

from core.functions.predictor import Fit
from core.inference.uncertainty import Uncertainty, has_errors
from core.numerics.arrays import Floats


def posterior_scores(fit: Fit, uncertainty: Uncertainty, x: Floats, count: int) -> Floats:
    """As (count, points), with the spread of the confidence band; NaN where that has none.

    The random numbers are always the same, so that the curves move smoothly with the data.
    """
    factor = uncertainty.scale * uncertainty.factor(fit)
    steps = _normals(count, factor.shape[1]) @ factor.T
    if math.isfinite(dof := uncertainty.dof):  # the noise is uncertain too: Student's t
        steps *= np.sqrt(dof / _chi_squared(count, dof))[:, None]
    with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
        scores = fit.predict(x) + steps @ fit.predictor.design(x, fit.coefficients)
    return np.asarray(np.where(has_errors(fit.predictor, x), scores, np.nan))


@lru_cache(maxsize=4)
def _normals(count: int, size: int) -> Floats:
    return np.random.default_rng(0).normal(size=(size, count)).T


def _chi_squared(count: int, dof: float) -> Floats:
    """Evenly spaced quantiles, which unlike fresh draws change little with `dof`."""
    draws = np.sort(np.random.default_rng(1).chisquare(dof, 100 * count))
    return draws[50::100]
