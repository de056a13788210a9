"""Read values off a curve of one input: its slope, its area, and where it reaches a level."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.arrays import EPSILON, Floats
from core.bases import Spline
from core.logistic import ClassFit, sigmoid
from core.model import Fit, LinearModel

_CELLS = 4096


class Reading(NamedTuple):
    value: float
    spread: float  # its standard error, for a covariance of A⁻¹


def height(fit: Fit, x: Floats) -> Floats:
    """The curve at these x; for classes, the probability."""
    scores = fit.predict(x[None])
    return sigmoid(scores) if isinstance(fit, ClassFit) else scores


def slope(fit: Fit, x: float) -> Reading:
    step = max(1e-6 * fit.model.span.length, 4 * EPSILON * abs(x))
    ends = np.array([x - step, x + step])
    return _weighted_sum(fit, ends, np.array([-1.0, 1.0]) / (ends[1] - ends[0]))


def area(fit: Fit, start: float, end: float) -> Reading:
    """By Gauss's rule on cells that end at any knots; negative if `end` comes first."""
    low, high, span = min(start, end), max(start, end), fit.model.span
    cuts = [np.linspace(low, high, 257), np.linspace(span.low[0], span.high[0], 1025)]
    if isinstance(fit.model, LinearModel) and isinstance(fit.model.basis, Spline):
        cuts.append(fit.model.basis.knots(span))
    edges = np.unique(np.clip(np.concatenate(cuts), low, high))
    nodes, weights = np.polynomial.legendre.leggauss(6)
    halves = np.diff(edges)[:, None] / 2
    x = edges[:-1, None] + halves * (nodes + 1)
    return _weighted_sum(fit, x.ravel(), np.sign(end - start) * (halves * weights).ravel())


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


def _weighted_sum(fit: Fit, x: Floats, factors: Floats) -> Reading:
    with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
        y = height(fit, x)
        pull = factors * y * (1 - y) if isinstance(fit, ClassFit) else factors
        spread = fit.model.design(x[None], fit.coefficients) @ pull @ fit.spread
        return Reading(float(y @ factors), float(np.linalg.norm(spread)))
