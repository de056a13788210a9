"""Profile intervals: how far a parameter can move, with the others refitted, for a rise in RSS."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.data.points import Sample
from core.functions.equation.binding import BoundEquation
from core.numerics.arrays import Floats
from core.solvers.nonlinear.projection import Projection
from core.solvers.nonlinear.search import polish
from core.solvers.nonlinear.separation import Separation

_MOST_STEPS = 90
_TOLERANCE = 1e-8  # in the signed root of the rise, which is 1 at an end
_FARTHEST = 1e7  # times the value and its linear reach; an end beyond this is never reached
_GROWTH = 4.0
_NEAR_ZERO = 1e-6  # of the value
_JUMP = 1e-3  # a bracket this narrow, with no root, holds a jump

# From a value and a starting position, the signed root of the rise and the position reached.
Profile = Callable[[float, Floats], tuple[float, Floats]]


def profile_interval(
    bound: BoundEquation, sample: Sample, values: Floats, index: int, reach: float, rise: float
) -> tuple[float, float]:
    """Where the RSS is `rise` above its minimum; ±inf, or a bound, if that is never reached.

    `reach` is the half-width of the linear interval, from which the search starts.
    """
    name, value = bound.parameters[index], float(values[index])
    # The parameter becomes one more input, so that the equation is compiled only once.
    others = tuple(each for each in bound.parameters if each != name)
    held = Separation(
        replace(bound, inputs=bound.inputs | {name: len(sample.x)}, parameters=others)
    )
    start = values[[bound.parameters.index(each) for each in held.nonlinear]]

    def refit(at: float, position: Floats) -> tuple[float, Floats]:
        x = np.vstack([sample.x, np.full(len(sample.y), at)])
        found = polish(Projection(held, replace(sample, x=x)), position)
        return (found.rss, found.position) if found else (math.inf, position)

    def profile(at: float, position: Floats) -> tuple[float, Floats]:
        rss, position = refit(at, position)
        return math.sqrt(max(rss - least, 0.0) / rise), position

    limits = bound.equation.parameter(name)
    with np.errstate(all="ignore"):  # far trials overflow, and count as outside
        least = refit(value, start)[0]
        low = _end(profile, value, -reach, limits.low, start)
        return low, _end(profile, value, reach, limits.high, start)


def _end(profile: Profile, value: float, reach: float, limit: float, position: Floats) -> float:
    """Walk outwards until the root passes 1, then close in by secants. Distances are in `reach`."""
    farthest = min((limit - value) / reach, _FARTHEST * (1 + abs(value / reach)))
    zero = -value / reach
    inside, outside, last, trial = 0.0, math.inf, (0.0, 0.0), 1.0
    for _ in range(_MOST_STEPS):
        # Many equations have a pole where a parameter is zero, so that is not leapt at once.
        if inside < zero * (1 - _NEAR_ZERO) and trial >= zero:
            trial = zero - (zero - inside) / 8
        trial = min(trial, farthest)
        root, reached = profile(value + trial * reach, position)
        if abs(root - 1) < _TOLERANCE:
            break
        if root < 1:
            inside, position = trial, reached
            if trial >= farthest:
                return limit
            outside = outside if outside > trial else math.inf
        elif trial == outside:  # it is outside even from close by, so the jump is real
            if outside - inside < _TOLERANCE * outside:
                break
        else:
            outside = trial
        slope = (root - last[1]) / (trial - last[0]) if trial != last[0] else math.nan
        secant = trial + (1 - root) / slope if 0 < slope < math.inf else math.inf
        last = trial, root
        if outside == math.inf:
            trial = min(secant, _GROWTH * inside)
        elif root < 1 - _JUMP and outside - inside < _JUMP * outside:
            trial = outside  # again, as a distant start may have missed the minimum
        else:
            trial = secant if inside < secant < outside else (inside + outside) / 2
    end = value + trial * reach
    return 0.0 if abs(end) < 10 * _NEAR_ZERO * abs(value) else end
