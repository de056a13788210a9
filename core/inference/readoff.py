"""Read values off a curve of one input: its slope, its area, and where it reaches a level."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from core.functions.bases import Gaussian, Sigmoid, Spline
from core.functions.predictor import Fit, LinearPredictor
from core.inference.metrics import has_errors
from core.numerics.arrays import EPSILON, Floats
from core.numerics.integration import integration_rule
from core.numerics.progress import blocks
from core.solvers.logistic import ClassFit, sigmoid

_CELLS = 4096
_FLANKS = np.array([-32, -8, 0, 8, 32])  # about a centre, in widths of its function


class Reading(NamedTuple):
    value: float
    spread: float  # its standard error, for a covariance of A⁻¹; NaN where there is none


def height(fit: Fit, x: Floats) -> Floats:
    """The curve at these x; for classes, the probability."""
    scores = fit.predict(x[None])
    return sigmoid(scores) if isinstance(fit, ClassFit) else scores


def slope(fit: Fit, x: float) -> Reading:
    step = max(1e-6 * fit.predictor.domain.length, 4 * EPSILON * abs(x))
    ends = np.array([x - step, x + step])
    return _weighted_sum(fit, ends, np.array([-1.0, 1.0]) / (ends[1] - ends[0]), [x])


def area(fit: Fit, start: float, end: float) -> Reading:
    """Negative if `end` comes first. Either limit may be infinite.

    Raises FitError if the integral diverges, or the curve has a pole or no value in the range.
    """
    if start == end:
        return Reading(0.0, 0.0)
    domain = fit.predictor.domain
    cuts = [np.linspace(domain.low[0], domain.high[0], 257), domain.probe[0]]
    basis = fit.predictor.basis if isinstance(fit.predictor, LinearPredictor) else None
    if isinstance(basis, Spline):
        cuts.append(basis.knots(domain))
    if isinstance(basis, Gaussian | Sigmoid):  # they may be far narrower than a cell
        cuts.append(np.add.outer(basis.centres(domain), basis.scale(domain) * _FLANKS).ravel())
    low, high = sorted((start, end))
    x, weights = integration_rule(partial(height, fit), low, high, np.concatenate(cuts))
    return _weighted_sum(fit, x, weights if start < end else -weights, [start, end])


def crossings(fit: Fit, level: float, start: float, end: float) -> Floats | None:
    """Every x from `start` to `end` at which the curve reaches `level`; None if that is all."""
    x = np.linspace(start, end, _CELLS + 1)
    y = height(fit, x)
    rounding = 64 * EPSILON * max(abs(level), float(np.abs(y[np.isfinite(y)]).max(initial=0.0)))
    if (np.abs(y - level) <= rounding).all():
        return None

    def rise(at: Floats) -> Floats:
        step = max((end - start) * 1e-7, 4 * EPSILON * max(abs(start), abs(end)))
        return height(fit, at + step) - height(fit, at - step)

    # Turning points join the grid, so that a touch or a close pair of crossings is not missed.
    rises = np.sign(np.diff(y))
    turns = np.flatnonzero(rises[:-1] * rises[1:] < 0)
    x = np.unique(np.concatenate([x, _bisect(rise, x[turns], x[turns + 2])]))
    misses = height(fit, x) - level
    sides = np.where(np.abs(misses) <= rounding, 0.0, np.sign(misses))
    cells = np.flatnonzero(sides[:-1] * sides[1:] < 0)
    found = _bisect(lambda at: height(fit, at) - level, x[cells], x[cells + 1])
    # Across a pole the sign changes too, but the miss grows.
    real = np.abs(height(fit, found) - level) <= np.abs(misses[cells]) + np.abs(misses[cells + 1])
    touches = (sides == 0) & np.append(True, sides[:-1] != 0)
    return np.sort(np.concatenate([found[real], x[touches]]))


def _bisect(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    if not len(low):
        return low
    side = np.sign(function(low))
    for _ in range(44):
        middle = (low + high) / 2
        same = np.sign(function(middle)) == side
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return (low + high) / 2


def _weighted_sum(fit: Fit, x: Floats, factors: Floats, asked: list[float]) -> Reading:
    """It has an error only if the curve has one at each x that was `asked` about."""
    with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
        y = height(fit, x)
        if not has_errors(fit.predictor, np.array([asked])).all():
            return Reading(float(y @ factors), np.nan)
        pull = factors * y * (1 - y) if isinstance(fit, ClassFit) else factors
        gradient = sum(
            fit.predictor.design(x[None, rows], fit.coefficients) @ pull[rows]
            for rows in blocks(len(x), len(fit.coefficients))
        )
        return Reading(float(y @ factors), math.hypot(*(gradient @ fit.covariance_factor)))
