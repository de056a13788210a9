"""Read values off a curve of one input: its slope, its area, and where it reaches a level."""

from collections.abc import Callable

import numpy as np

from core.data.domain import Domain
from core.functions.predictor import Predictor
from core.numerics.arrays import EPSILON, Floats
from core.numerics.integration import integration_rule

_CELLS = 4096
_SLOPE_STEP, _TURN_STEP = 1e-6, 1e-7  # of the range of x, for central differences

Curve = Callable[[Floats], Floats]


def slope_rule(domain: Domain, x: float) -> tuple[Floats, Floats]:
    """Nodes and weights of a central difference."""
    step = max(_SLOPE_STEP * domain.length, 4 * EPSILON * abs(x))
    ends = np.array([x - step, x + step])
    return ends, np.array([-1.0, 1.0]) / (ends[1] - ends[0])


def area_rule(
    curve: Curve, predictor: Predictor, start: float, end: float
) -> tuple[Floats, Floats]:
    """Nodes and weights of the integral from `start` to `end`."""
    domain = predictor.domain
    even = np.linspace(domain.low[0], domain.high[0], 257)
    cuts = np.concatenate([even, domain.probe[0], *predictor.detail_edges()])
    x, weights = integration_rule(curve, min(start, end), max(start, end), cuts)
    return x, weights if start < end else -weights


def crossings(curve: Curve, level: float, start: float, end: float) -> Floats | None:
    """Every x from `start` to `end` at which the curve reaches `level`; None if that is all."""
    x = np.linspace(start, end, _CELLS + 1)
    y = curve(x)
    rounding = 64 * EPSILON * max(abs(level), float(np.abs(y[np.isfinite(y)]).max(initial=0.0)))
    if (np.abs(y - level) <= rounding).all():
        return None

    def rise(at: Floats) -> Floats:
        step = max((end - start) * _TURN_STEP, 4 * EPSILON * max(abs(start), abs(end)))
        return curve(at + step) - curve(at - step)

    # Turning points join the grid, so that a touch or a close pair of crossings is not missed.
    rises = np.sign(np.diff(y))
    turns = np.flatnonzero(rises[:-1] * rises[1:] < 0)
    x = np.unique(np.concatenate([x, _bisect(rise, x[turns], x[turns + 2])]))
    misses = curve(x) - level
    sides = np.where(np.abs(misses) <= rounding, 0.0, np.sign(misses))
    cells = np.flatnonzero(sides[:-1] * sides[1:] < 0)
    found = _bisect(lambda at: curve(at) - level, x[cells], x[cells + 1])
    # Across a pole the sign changes too, but the miss grows.
    real = np.abs(curve(found) - level) <= np.abs(misses[cells]) + np.abs(misses[cells + 1])
    touches = (sides == 0) & np.append(True, sides[:-1] != 0)
    return np.sort(np.concatenate([found[real], x[touches]]))


def _bisect(function: Curve, low: Floats, high: Floats) -> Floats:
    if not len(low):
        return low
    side = np.sign(function(low))
    for _ in range(44):
        middle = (low + high) / 2
        same = np.sign(function(middle)) == side
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return (low + high) / 2
