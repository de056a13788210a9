"""Noise in which neighbours correlate as exp(−distance / ℓ)."""

import math
from typing import NamedTuple

import numpy as np

from core.noise.linearised import LinearProblem
from core.numerics.arrays import Floats

_MOST_TRIALS = 40
_LONGEST = 2.0  # ℓ, in ranges of x; a longer one cannot be told from the curve's own level
_SHORTEST = 0.05  # ℓ, in the least usual distances
_LEAST_INNOVATION = 1e-12  # distance / ℓ; nearer points would have none


class CorrelationFit(NamedTuple):
    length: float  # ℓ
    variance: float
    evidence: float


def neighbour_correlations(gaps: Floats, length: float) -> Floats:
    """Of each row with the one before it, given the distances between them."""
    return np.append(0.0, np.exp(-np.maximum(gaps / length, _LEAST_INNOVATION)))


def gaps_between(x: Floats, spacing: float) -> Floats:
    """The distances between sorted x. Replicates count as `spacing` apart."""
    gaps = np.diff(x)
    return np.where(gaps > 0, gaps, spacing)


def fit_length(
    problem: LinearProblem, gaps: Floats, tolerance: float, sd: Floats | None = None
) -> CorrelationFit:
    """ℓ by REML: a coarse grid, then parabolic interpolation until ln ℓ is within `tolerance`."""

    def trial(log_length: float) -> CorrelationFit:
        refit = problem.refit(sd, neighbour_correlations(gaps, math.exp(log_length)))
        return CorrelationFit(math.exp(log_length), refit.variance, refit.evidence)

    within = gaps[np.isfinite(gaps)]  # an infinite gap parts two groups
    near = float(np.partition(within, len(within) // 10)[len(within) // 10])
    ends = math.log(_SHORTEST * near), math.log(_LONGEST * within.sum())
    tried = {at: trial(at) for at in np.linspace(*ends, 6).tolist()}
    for _ in range(_MOST_TRIALS):
        best, second, third = sorted(tried, key=lambda at: -tried[at].evidence)[:3]
        low = max((at for at in tried if at < best), default=best)
        high = min((at for at in tried if at > best), default=best)
        slope, other = (
            (tried[at].evidence - tried[best].evidence) / (at - best) for at in (second, third)
        )
        bend = (slope - other) / (second - third)
        at = (best + second - slope / bend) / 2 if bend < 0 else math.nan
        if not low < at < high:
            at = (best + (low if best - low > high - best else high)) / 2
        if abs(at - best) < tolerance:
            break
        tried[at] = trial(at)
    return max(tried.values(), key=lambda each: each.evidence)
