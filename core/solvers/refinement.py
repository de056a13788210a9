"""Iterative refinement of a polynomial fit, with residuals in double-double arithmetic.

Monomial weights are sums of large terms that cancel, so their coefficients need the extra digits.
"""

from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np

from core.data.points import Sample
from core.functions.bases import Polynomial
from core.functions.predictor import Fit, LinearPredictor
from core.numerics.arrays import Floats
from core.numerics.progress import blocks
lazy from core.numerics.double_double import DoubleDouble

MOST_CELLS = 8_000_000  # points × weights
_MOST_WEIGHTS = 120
_MOST_ROUNDS = 4
_WORST_CONDITION = 1e11  # beyond this the refinement may not converge
_TOLERANCE = 1e-14  # relative; a smaller correction ends the iteration
_ZERO_WEIGHT = Decimal("1e-29")  # relative; a smaller weight is the rounding error of an exact 0


def can_refine(fit: Fit, count: int) -> bool:
    predictor, size = fit.predictor, len(fit.weights)
    return (
        isinstance(predictor, LinearPredictor)
        and isinstance(predictor.basis, Polynomial)
        and fit.lam == 0
        and fit.edf == size
        and 0 < size <= min(_MOST_WEIGHTS, MOST_CELLS // count)
        and bool(np.linalg.cond(fit.covariance_factor) < _WORST_CONDITION)
    )


def refine(fit: Fit, sample: Sample) -> Fit:
    """Requires `can_refine`, and a `sample` that is not compressed."""
    predictor = fit.predictor
    assert isinstance(predictor, LinearPredictor) and isinstance(predictor.basis, Polynomial)
    coefficients = DoubleDouble.of(fit.coefficients)
    for _ in range(_MOST_ROUNDS):
        gradient, rss = _gradient_and_rss(predictor, predictor.basis, coefficients, sample)
        whitened = gradient @ fit.covariance_factor
        correction = fit.covariance_factor @ whitened
        coefficients += correction
        rss = max(rss - float(whitened @ whitened), 0.0)
        if np.abs(correction).max() <= _TOLERANCE * np.abs(fit.coefficients).max():
            break
    weights = _plain_weights(predictor, predictor.basis, coefficients)
    return replace(
        fit, coefficients=coefficients.high, weights=weights, loss=rss, cost=rss / sample.count
    )


def _gradient_and_rss(
    predictor: LinearPredictor, basis: Polynomial, coefficients: DoubleDouble, sample: Sample
) -> tuple[Floats, float]:
    """Φᵀr and the RSS."""
    gradient, rss = DoubleDouble.of(0.0), 0.0
    for rows in blocks(len(sample.y), 16 * predictor.size):
        y, weight = sample.y[rows], sample.weight[rows]
        ones = [DoubleDouble.of(np.ones(len(y)))] if predictor.bias else []
        features = basis.precise_values(sample.x[:, rows], predictor.domain)
        design = DoubleDouble.stack(ones + features)
        residuals = DoubleDouble.of(y) - (design * coefficients[:, None]).sum(axis=0)
        gradient += (design * (residuals * weight)).sum(axis=1)
        rss += float(weight @ residuals.high**2)
    return gradient.high, rss


def _plain_weights(
    predictor: LinearPredictor, basis: Polynomial, coefficients: DoubleDouble
) -> Floats:
    start = 0 if predictor.bias else 1
    with localcontext(prec=50):
        halves = zip(coefficients.high.tolist(), coefficients.low.tolist(), strict=True)
        precise = np.array([Decimal(high) + Decimal(low) for high, low in halves])
        change = basis.precise_change("solve", "plain", predictor.domain)[start:, start:]
        weights = change @ precise
        noise = np.abs(change).sum(axis=1) * np.abs(precise).max() * _ZERO_WEIGHT
        return np.asarray(np.where(np.abs(weights) <= noise, 0.0, weights.astype(float)))
