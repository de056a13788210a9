"""Huber's loss, by iteratively reweighted least squares."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.inference.metrics import NO_FREEDOM
from core.inference.uncertainty import Uncertainty
from core.models.likelihood import Refit, Solution
from core.models.normal import Normal
from core.numerics.arrays import Floats

THRESHOLD = 1.345  # in units of s, the robust estimate of the noise
_WINSORISING_LIMIT = 3.0  # likewise
_MEDIAN_DEVIATION = NormalDist().inv_cdf(0.75)  # 0.6745
_MOST_ROUNDS = 200
_LAMBDA_ROUNDS = (3, 30)  # the fewest and most in which an automatic λ is chosen again
_LAMBDA_TOLERANCE = 0.02
# Of s. Each is far below the standard errors, which shrink only as the root of the count.
_TOLERANCE, _LARGE_TOLERANCE, _LARGE_COUNT = 1e-10, 1e-7, 50_000


@dataclass(frozen=True)
class Huber(Normal):
    reweights = True

    def reweight(
        self, sample: Sample, plain: Solution, lam: float | None, refit: Refit
    ) -> Solution:
        rounding = math.sqrt(sample.rounding_squares / sample.count)
        tolerance = _TOLERANCE if sample.count < _LARGE_COUNT else _LARGE_TOLERANCE
        sizes, scale = _deviations(sample, plain.fit)
        if scale <= rounding:  # the plain fit already passes through most points
            return plain
        last, choosing, lam = plain, lam is None, plain.fit.lam
        for count in range(_MOST_ROUNDS):
            factors = THRESHOLD * scale / np.maximum(sizes, THRESHOLD * scale)
            if choosing:
                earlier, lam = lam, refit(winsorised(sample, last.fit), None, last).fit.lam
                settled = abs(lam / earlier - 1) < _LAMBDA_TOLERANCE and count > _LAMBDA_ROUNDS[0]
                choosing = not settled and count + 1 < _LAMBDA_ROUNDS[1]
            last = refit(sample.reweighted(factors), lam, last)
            previous, (sizes, scale) = sizes, _deviations(sample, last.fit)
            if scale <= rounding or np.abs(sizes - previous).mean() <= tolerance * scale:
                break
        # With the distant points pulled in, plain least squares has the same solution, and its A
        # is the one that Huber's errors need.
        fitted = last.fit.predict(sample.x)
        same = refit(replace(sample, y=fitted + factors * (sample.y - fitted)), lam, last).fit
        exact = scale <= rounding
        uncertainty = Uncertainty(0.0, 0.0) if exact else _uncertainty(sizes, scale, plain.fit.edf)
        fit = replace(
            last.fit,
            covariance_factor=same.covariance_factor,
            unscaled_errors=same.unscaled_errors,
            edf=same.edf,
            history=plain.fit.history,  # the later rounds only polish
        )
        return Solution(fit, last.objective, last.fit, factors, uncertainty)


def _deviations(sample: Sample, fit: Fit) -> tuple[Floats, float]:
    """The sizes of the weighted residuals, and s from their median."""
    sizes = np.abs(sample.y - fit.predict(sample.x)) * np.sqrt(sample.weight)
    return sizes, float(np.median(sizes)) / _MEDIAN_DEVIATION


def _uncertainty(sizes: Floats, scale: float, edf: float) -> Uncertainty:
    """Huber's first covariance estimate, which multiplies A⁻¹ of the plain fit."""
    count, sizes = len(sizes), sizes / scale
    if count - edf < NO_FREEDOM:
        return Uncertainty()
    inside = float((sizes <= THRESHOLD).mean())
    correction = 1 + edf / count * (1 - inside) / inside
    influence = math.sqrt(float((np.minimum(sizes, THRESHOLD) ** 2).sum()) / (count - edf))
    return Uncertainty(correction * influence * scale / inside, scale, count - edf)


def winsorised(sample: Sample, fit: Fit) -> Sample:
    """With gross outliers pulled in towards a robust fit, so that evidence can be taken on it."""
    fitted, root_weight = fit.predict(sample.x), np.sqrt(sample.weight)
    residuals = (sample.y - fitted) * root_weight
    limit = _WINSORISING_LIMIT * float(np.median(np.abs(residuals))) / _MEDIAN_DEVIATION
    return replace(sample, y=fitted + np.clip(residuals, -limit, limit) / root_weight)
