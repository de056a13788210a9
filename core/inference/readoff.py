"""Read values off a curve of one input: its slope, its area, and where it reaches a level."""

from collections.abc import Callable

import numpy as np

from core.data.domain import Domain
from core.functions.predictor import Predictor
from core.inference.uncertainty import SIDES
from core.numerics.arrays import EPSILON, Floats
from core.numerics.integration import integration_rule

_CELLS = 4096
_BEYOND = np.geomspace(1e-3, 1e4, 200)  # in ranges of x, where a band is followed past the data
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


def crossings(curve: Curve, levels: Floats, start: float, end: float) -> list[Floats | None]:
    """For each level, every x from `start` to `end` at which the curve reaches it; None for all."""
    x = np.linspace(start, end, _CELLS + 1)

    def rise(at: Floats) -> Floats:
        step = max((end - start) * _TURN_STEP, 4 * EPSILON * max(abs(start), abs(end)))
        return curve(at + step) - curve(at - step)

    # Turning points join the grid, so that a touch or a close pair of crossings is not missed.
    rises = np.sign(np.diff(curve(x)))
    turns = np.flatnonzero(rises[:-1] * rises[1:] < 0)
    x = np.unique(np.concatenate([x, _bisect(rise, x[turns], x[turns + 2])]))
    y = curve(x)
    size = float(np.abs(y[np.isfinite(y)]).max(initial=0.0))
    crossed, touches = [], list[Floats | None]()
    for level in levels.tolist():
        sides = np.where(
            np.abs(y - level) <= 64 * EPSILON * max(abs(level), size), 0, np.sign(y - level)
        )
        crossed.append(np.flatnonzero(sides[:-1] * sides[1:] < 0))
        touches.append(x[(sides == 0) & np.append(True, sides[:-1] != 0)] if sides.any() else None)
    cells, counts = np.concatenate([np.empty(0, int), *crossed]), [len(each) for each in crossed]
    wanted = np.repeat(levels, counts)
    found = _bisect(lambda at: curve(at) - wanted, x[cells], x[cells + 1])
    # Across a pole the sign changes too, but the miss grows.
    real = np.abs(curve(found) - wanted) <= np.abs(y[cells] - wanted) + np.abs(
        y[cells + 1] - wanted
    )
    parts = np.split(np.where(real, found, np.nan), np.cumsum(counts)[:-1])
    return [
        None if touched is None else np.sort(np.append(part[~np.isnan(part)], touched))
        for part, touched in zip(parts, touches, strict=False)
    ]


def held_ranges(band: Curve, domain: Domain, x: Floats, levels: Floats) -> Floats:
    """About each x, the range over which a band holds that level, as (2, points).

    `band` gives its low and high edges. The range may pass the data; an end is ±inf if the band
    never leaves the level, or stops being known first.
    """
    beyond = domain.length * _BEYOND
    inside = np.linspace(domain.low[0], domain.high[0], _CELLS // 4 + 1)
    grid = np.unique(
        np.concatenate([inside[0] - beyond, inside, domain.probe[0], inside[-1] + beyond])
    )
    low, high = band(grid)
    ends = np.full((2, len(x)), np.inf) * SIDES
    near = np.array([x, x])
    for index, (at, level) in enumerate(zip(x.tolist(), levels.tolist(), strict=True)):
        left_out, place = ~((low <= level) & (level <= high)), int(np.searchsorted(grid, at))
        before, after = np.flatnonzero(left_out[:place]), place + np.flatnonzero(left_out[place:])
        if len(before) and not np.isnan(low[before[-1]]):
            ends[0, index], near[0, index] = grid[before[-1]], min(grid[before[-1] + 1], at)
        if len(after) and not np.isnan(low[after[0]]):
            ends[1, index], near[1, index] = grid[after[0]], max(grid[after[0] - 1], at)
    known = np.isfinite(ends)
    wanted = np.array([levels, levels])[known]

    def is_outside(at: Floats) -> Floats:
        edges = band(at)
        return np.asarray((wanted < edges[0]) | (wanted > edges[1]), dtype=float)

    ends[known] = _bisect(is_outside, ends[known], near[known])
    return np.asarray(np.where(np.isnan(band(x)[0]), np.nan, ends))


def _bisect(function: Curve, low: Floats, high: Floats) -> Floats:
    if not len(low):
        return low
    side = np.sign(function(low))
    for _ in range(44):
        middle = (low + high) / 2
        same = np.sign(function(middle)) == side
        low, high = np.where(same, middle, low), np.where(same, high, middle)
    return (low + high) / 2
