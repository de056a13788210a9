"""Noise whose size changes: with a power of ŷ, or smoothly along x."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.inference.scatter import PowerScatter, Scatter, TabulatedScatter, place_of
from core.noise.linearised import LinearProblem
from core.numerics.arrays import TINY, Floats

POWERS = {"proportional": 1.0, "counts": 0.5}  # of |ŷ|, in the sd
_MOST_ROUNDS = 30
_SMOOTH_ROUNDS, _SMOOTH_TOLERANCE = 12, 0.03  # the second is in ln variance
_MOST_TERMS = 16
_PRIOR_SDS = 2.0 ** np.arange(-2, 3.1, 0.5)  # of the first term of ln variance
_LONGEST_STEP = 3.0  # in ln variance
_WIDEST = 12.0  # the range of ln variance to each side of its mean


class VarianceFit(NamedTuple):
    scatter: Scatter
    variance: float  # where the scatter is 1
    evidence: float
    parameters: float  # how many the scatter has, in effect
    residuals: Floats  # over their sds


def power_scatter(power: float, y: Floats, fitted: Floats) -> PowerScatter:
    """A floor keeps the weights finite where the curve comes to zero.

    It is far below the least |y| while the curve keeps one sign. Otherwise it is half of that, or
    the typical size of the values on the wrong side of zero.
    """
    sizes = np.abs(y)
    unit = float(sizes.max()) or 1.0
    least = float(sizes.min(where=sizes > 0, initial=unit))
    if fitted.min() > 0 or fitted.max() < 0:
        return PowerScatter(power, unit, max(least, 1e-12 * unit) / 1000)
    strays = min(y[y < 0], y[y > 0], key=lambda side: float(np.abs(side).sum()))
    typical = min(float(np.abs(strays).mean()), unit / 10) if len(strays) else 0.0
    return PowerScatter(power, unit, max(least / 2, typical, 1e-12 * unit))


def first_sds(power: float, x: Floats, y: Floats, fitted: Floats) -> Floats:
    """An unweighted fit may be far out where y is small, so these lean on y itself."""
    start = np.asarray(np.maximum(np.abs(y), np.abs(fitted) / 30), dtype=float)
    return power_scatter(power, y, np.zeros(1)).at(x, start)


def fit_power(problem: LinearProblem, power: float, tolerance: float) -> VarianceFit:
    """By iteratively reweighted least squares, until the sds change by less than `tolerance`."""
    x, y = problem.sample.x, problem.sample.y
    sd = first_sds(power, x, y, problem.fitted)
    for _ in range(_MOST_ROUNDS if tolerance < 1e-3 else 5):
        problem = problem.moved(problem.refit(sd).step)
        scatter = power_scatter(power, y, problem.fitted)
        old, sd = sd, scatter.at(x, problem.fitted)
        if np.abs(sd / old - 1).max() < tolerance:
            break
    refit = problem.refit(sd)
    return VarianceFit(
        replace(scatter, mean=problem.curve), refit.variance, refit.evidence, 0.0, refit.residuals
    )


def fit_smooth(problem: LinearProblem) -> VarianceFit:
    """ln variance is a cosine series in the rank of x, as smooth as the evidence prefers.

    Each round is one step of Fisher scoring on the restricted likelihood.
    """
    along = place_of(problem.sample.x, problem.fitted)
    places, group, counts = np.unique(along, return_inverse=True, return_counts=True)
    terms = _terms((np.cumsum(counts) - counts / 2) / len(along), problem.dof)
    basis = terms[:, group]
    weights, refit, occam, parameters = np.zeros(len(basis)), problem.refit(), 0.0, 0.0
    for _ in range(_SMOOTH_ROUNDS):
        freedom = np.maximum(1 - refit.leverages(), TINY)
        centred = basis - (basis @ freedom / freedom.sum())[:, None]
        information, axes = np.linalg.eigh(centred * (freedom / 2) @ centred.T)
        information = np.maximum(information, 0.0)
        score = centred @ (refit.residuals**2 / refit.variance - freedom) / 2
        pull = score @ axes + information * (weights @ axes)
        posterior = 1 / (information + _PRIOR_SDS[:, None] ** -2.0)
        costs = np.log1p(information * _PRIOR_SDS[:, None] ** 2).sum(axis=1)
        best = int((posterior @ pull**2 - costs).argmax())
        step = axes @ (posterior[best] * pull) - weights
        longest = float(np.abs(step @ centred).max())
        weights = weights + step * min(1.0, _LONGEST_STEP / max(longest, TINY))
        sds = np.exp(np.clip(weights @ terms, -_WIDEST, _WIDEST) / 2)
        refit = problem.refit(sds[group])
        occam = (costs[best] + weights @ weights / _PRIOR_SDS[best] ** 2) / 2
        parameters = float(posterior[best] @ information)
        if longest < _SMOOTH_TOLERANCE:
            break
    scatter = TabulatedScatter(places, sds)
    return VarianceFit(
        scatter, refit.variance, refit.evidence - float(occam), parameters, refit.residuals
    )


def _terms(ranks: Floats, dof: int) -> Floats:
    """A slope, then the j-th cosine over j, so that one prior suits all. Ranks are in 0…1."""
    orders = np.arange(2, np.clip(dof // 4, 2, _MOST_TERMS) + 1)[:, None]
    return np.vstack([2 * ranks - 1, np.cos(np.pi * orders * ranks) / orders])
