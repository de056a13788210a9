"""Huber's loss, by iteratively reweighted least squares."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.inference.metrics import NO_FREEDOM
from core.inference.uncertainty import Uncertainty
from core.models.likelihood import Reweighting, Solution
from core.models.normal import Normal
from core.noise.outliers import MEDIAN_DEVIATION
from core.numerics.arrays import TINY, Floats, Indices, median

THRESHOLD = 1.345  # in units of s, the robust estimate of the noise
_WINSORISING_LIMIT = 3.0  # likewise
_WILD = 6.0  # likewise
MOST_ROUNDS = 200
_LAMBDA_ROUNDS, _LAMBDA_TOLERANCE = 12, 0.02
_MOST_CELLS = 4_000_000  # points × weights, for rounds on a design that is kept in memory
_GUARD = 1e-14  # keeps a normal matrix invertible
_EXACT, _PENALISED = 1e-10, 1e-6  # the mean change in a residual, over s
_ROUGH = 0.1  # of a standard error, for a preview or more cells; a next round moves far less


@dataclass(frozen=True)
class Huber(Normal):
    name = "outliers"
    reweights = resists_outliers = True

    def reweight(self, start: Reweighting) -> Solution:
        sample, plain, lam, refit = start.sample, start.plain, start.lam, start.refit
        rounding = math.sqrt(sample.rounding_squares / sample.count)
        fitted = plain.fit.predict(sample.x)
        sizes, scale = _deviations(sample, fitted)
        if scale <= rounding:  # the plain fit already passes through most points
            return plain
        is_small = sample.count * len(plain.fit.coefficients) <= _MOST_CELLS
        tolerance = _EXACT if lam == 0 else _PENALISED
        if start.is_preview or not is_small:
            tolerance = _ROUGH * math.sqrt(plain.fit.edf / sample.count)
        # `base` is the unweighted fit of `pulled`, at the present λ.
        last, base, pulled, choosing = plain, plain, start.solved, lam is None
        for count in range(MOST_ROUNDS):
            if is_small and last is plain:
                fitted = _converged(sample, base.fit, pulled.y, fitted, tolerance / 4, rounding)
                sizes, scale = _deviations(sample, fitted)
            if choosing and (is_small or count):
                earlier, pulled = base.fit.lam, winsorised(sample, fitted)
                base = refit(pulled, None, last)
                changed = abs(base.fit.lam / earlier - 1) > _LAMBDA_TOLERANCE
                choosing = changed and count < _LAMBDA_ROUNDS
                if is_small:
                    continue
            factors = weight_factors(sizes, scale)
            last = refit(sample.reweighted(factors), base.fit.lam, last)
            fitted = last.fit.predict(sample.x)
            previous, (sizes, scale) = sizes, _deviations(sample, fitted)
            settled = np.abs(sizes - previous).mean() <= tolerance * scale
            if scale <= rounding or (settled and (count or not choosing)):
                break
        if not (start.is_linear or start.is_preview):
            # With the distant points pulled in, plain least squares has the same solution, and
            # an equation's A there is the one that Huber's errors need.
            base = refit(replace(sample, y=fitted + factors * (sample.y - fitted)), lam, last)
        exact = scale <= rounding
        uncertainty = (
            Uncertainty(0.0, 0.0) if exact else huber_uncertainty(sizes, scale, plain.fit.edf)
        )
        fit = replace(
            last.fit,
            covariance_factor=base.fit.covariance_factor,
            unscaled_errors=base.fit.unscaled_errors,
            edf=base.fit.edf,
        )
        return replace(last, fit=fit, factors=factors, uncertainty=uncertainty)

    def outliers(self, fit: Fit, sample: Sample, residuals: Floats) -> Indices:
        """Those that chance cannot explain, which the fit all but ignores."""
        sizes = np.abs(residuals) * np.sqrt(sample.weight)
        limit = max(robust_scale(sizes), math.sqrt(sample.rounding_squares)) * _WILD
        return np.flatnonzero(sizes > limit)


def _converged(
    sample: Sample, base: Fit, y: Floats, fitted: Floats, tolerance: float, rounding: float
) -> Floats:
    """The fitted values after the same rounds on the problem linearised about `base`, y's fit.

    In the coordinates that whiten A, a round needs only the points beyond the threshold.
    """
    root, features = np.sqrt(sample.weight), base.predictor.design(sample.x, base.coefficients)
    start = base.predictor.predict_from(features, sample.x, base.coefficients)
    design = base.covariance_factor.T @ features * root
    residuals, now = (sample.y - start) * root, (sample.y - fitted) * root
    pull = design @ ((sample.y - y) * root)
    for _ in range(MOST_ROUNDS // 4):
        sizes = np.abs(now)
        scale = robust_scale(sizes)
        if scale <= rounding:
            break
        far = np.flatnonzero(sizes > THRESHOLD * scale)
        columns = design[:, far]
        lost = columns * (1 - weight_factors(sizes[far], scale))
        normal = (1 + _GUARD) * np.eye(len(design)) - lost @ columns.T
        previous = now
        now = residuals - np.linalg.solve(normal, pull - lost @ residuals[far]) @ design
        if np.abs(now - previous).mean() <= tolerance * scale:
            break
    return np.asarray(sample.y - now / root)


def weight_factors(sizes: Floats, scale: float) -> Floats:
    limit = max(THRESHOLD * scale, TINY)
    return np.asarray(limit / np.maximum(sizes, limit))


def robust_scale(sizes: Floats) -> float:
    return median(sizes) / MEDIAN_DEVIATION


def _deviations(sample: Sample, fitted: Floats) -> tuple[Floats, float]:
    """The sizes of the weighted residuals, and s from their median."""
    sizes = np.abs(sample.y - fitted) * np.sqrt(sample.weight)
    return sizes, robust_scale(sizes)


def huber_uncertainty(sizes: Floats, scale: float, edf: float) -> Uncertainty:
    """Huber's first covariance estimate, which multiplies A⁻¹ of the plain fit."""
    count, sizes = len(sizes), sizes / scale
    if count - edf < NO_FREEDOM:
        return Uncertainty()
    inside = float((sizes <= THRESHOLD).mean())
    correction = 1 + edf / count * (1 - inside) / inside
    influence = math.sqrt(float((np.minimum(sizes, THRESHOLD) ** 2).sum()) / (count - edf))
    return Uncertainty(correction * influence * scale / inside, scale, count - edf)


def winsorised(sample: Sample, fitted: Floats) -> Sample:
    """With gross outliers pulled in towards a robust fit, so that evidence can be taken on it."""
    root_weight = np.sqrt(sample.weight)
    residuals = (sample.y - fitted) * root_weight
    limit = _WINSORISING_LIMIT * robust_scale(np.abs(residuals))
    return replace(sample, y=fitted + np.clip(residuals, -limit, limit) / root_weight)
