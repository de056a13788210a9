"""Huber's loss, by refitting with weights that shrink for distant points."""

import math
from collections.abc import Callable
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.inference.metrics import Uncertainty
from core.numerics.arrays import Floats

THRESHOLD = 1.345
_MEDIAN_DEVIATION = NormalDist().inv_cdf(0.75)  # 0.6745
_MOST_ROUNDS = 200
_GROSS = 3.0  # times s


class Robust(NamedTuple):
    factors: Floats  # what each point's weight was multiplied by
    uncertainty: Uncertainty | None  # None if the plain fit already passes through most points


def reweight(sample: Sample, fit: Fit, refit: Callable[[Floats], Fit]) -> Robust:
    """Iterate from the plain `fit`. The last call of `refit` gives the robust one."""
    root_weight = np.sqrt(sample.weight)
    factors: Floats = np.ones(len(sample.y))
    rounding = math.sqrt(sample.rounding_squares / sample.count)
    # Far below the standard errors, which shrink only as the root of the count.
    tolerance = 1e-10 if sample.count < 50_000 else 1e-7
    sizes = np.abs(sample.y - fit.predict(sample.x)) * root_weight
    scale = float(np.median(sizes)) / _MEDIAN_DEVIATION
    if scale <= rounding:
        return Robust(factors, None)
    for _ in range(_MOST_ROUNDS):
        factors = THRESHOLD * scale / np.maximum(sizes, THRESHOLD * scale)
        previous, sizes = sizes, np.abs(sample.y - refit(factors).predict(sample.x)) * root_weight
        scale = float(np.median(sizes)) / _MEDIAN_DEVIATION
        if scale <= rounding:
            return Robust(factors, Uncertainty(0.0, 0.0))
        if np.abs(sizes - previous).mean() <= tolerance * scale:
            break
    return Robust(factors, _uncertainty(sizes / scale, scale, fit.edf))


def _uncertainty(sizes: Floats, scale: float, edf: float) -> Uncertainty:
    """Huber's first covariance estimate, which multiplies A⁻¹ of the plain fit."""
    count = len(sizes)
    if count - edf < 1e-9:
        return Uncertainty()
    inside = float((sizes <= THRESHOLD).mean())
    correction = 1 + edf / count * (1 - inside) / inside
    pull = math.sqrt(float((np.minimum(sizes, THRESHOLD) ** 2).sum()) / (count - edf))
    return Uncertainty(correction * pull * scale / inside, scale, count - edf)


def winsorised(sample: Sample, fit: Fit) -> Sample:
    """With gross outliers pulled in towards a robust fit, so that evidence can be taken on it."""
    fitted, root_weight = fit.predict(sample.x), np.sqrt(sample.weight)
    misses = (sample.y - fitted) * root_weight
    reach = _GROSS * float(np.median(np.abs(misses))) / _MEDIAN_DEVIATION
    return replace(sample, y=fitted + np.clip(misses, -reach, reach) / root_weight)
