"""Profile intervals: how far a parameter can move, with the others refitted, for a rise in RSS."""

import math
from collections.abc import Callable, Generator

import numpy as np

from core.functions.equation import Parameter
from core.numerics.arrays import Floats, Indices
from core.numerics.progress import checkpoint
from core.solvers.nonlinear.levenberg_marquardt import Slack
from core.solvers.nonlinear.refitting import Refitter

_MOST_STEPS = 90
_TOLERANCE = 1e-8  # in the signed root of the rise, which is 1 at an end
_FARTHEST = 1e7  # times the value and its linear reach; an end beyond this is never reached
_GROWTH = 4.0
_NEAR_ZERO = 1e-6  # of the value
_JUMP = 1e-3  # a bracket this narrow, with no root, holds a jump
_JUMP_TOLERANCE = 1e-5  # to which it is placed
_CLOSE = 1.2  # a root below this is near enough to the end to start the next refit from
_INEXACT = 1e-3  # times the squared miss of the end: the share of the rise that a refit may leave
_WELL_INSIDE, _STEPS_INSIDE = 0.5, 4  # of the rise; a refit below it takes no more steps than so

# From some trials' held values, starting states to overwrite, fits and slack: RSS and states.
Refit = Callable[[Floats, Floats, Indices, Slack | None], tuple[Floats, Floats]]
# It yields a value and a starting state, and is sent the root of the rise and the state reached.
_Walk = Generator[tuple[float, Floats], tuple[float, Floats], float]


def separate_refit(refitter: Refitter, index: int) -> Refit:
    """For a fit of each sample of `refitter`, which holds the parameter at `index`."""

    def refit(
        at: Floats, values: Floats, fits: Indices, slack: Slack | None
    ) -> tuple[Floats, Floats]:
        values[:, index] = at
        found = refitter.refit(values, fits, slack=slack)
        return found.rss, found.values

    return refit


@np.errstate(all="ignore")  # far trials overflow, and count as outside
def profile_intervals(
    refit: Refit, states: Floats, values: Floats, widths: Floats, setting: Parameter
) -> Floats:
    """Where each fit's RSS has risen enough, as (fits, 2); ±inf, or a bound, if it never does.

    `widths` has for each fit the half-width of the linear interval, from which the search starts,
    and the rise. The walks to all the ends share each refit.
    """
    (reach, rise), limits = widths.T, (setting.low, setting.high)
    least = refit(values, states.copy(), np.arange(len(values)), None)[0]
    walks = [
        _end(value, side * width, limit, state)
        for value, width, state in zip(values.tolist(), reach.tolist(), states, strict=True)
        for side, limit in zip((-1, 1), limits, strict=True)
    ]
    asked, ends = dict(enumerate(map(next, walks))), np.empty(len(walks))
    while asked:
        checkpoint(1 - len(asked) / len(walks))
        fits, (at, starts) = np.array([*asked]) // 2, zip(*asked.values(), strict=True)
        rss, reached = refit(np.array(at), np.array(starts), fits, _slack(least[fits], rise[fits]))
        roots = np.sqrt(np.maximum(rss - least[fits], 0.0) / rise[fits])
        for walk, root, state in zip([*asked], roots.tolist(), reached, strict=True):
            try:
                asked[walk] = walks[walk].send((root, state))
            except StopIteration as stop:
                ends[walk] = stop.value
                del asked[walk]
    return ends.reshape(-1, 2)


def _slack(least: Floats, rise: Floats) -> Slack:
    """A refit need be exact only near an end."""

    def slack(step: int, rss: Floats, which: Indices) -> Floats:
        risen = (rss - least[which]) / rise[which]
        share = _INEXACT * np.minimum((risen - 1) ** 2, 1.0) + _TOLERANCE / 10
        is_done = (risen < _WELL_INSIDE) & (step >= _STEPS_INSIDE)
        return np.where(is_done, np.inf, share * rise[which])

    return slack


def _end(value: float, reach: float, limit: float, position: Floats) -> _Walk:
    """Walk outwards until the root passes 1, then close in by secants. Distances are in `reach`."""
    farthest = min((limit - value) / reach, _FARTHEST * (1 + abs(value / reach)))
    zero = -value / reach
    inside, outside, last, trial = 0.0, math.inf, (0.0, 0.0), 1.0
    start = position
    for _ in range(_MOST_STEPS):
        # Many equations have a pole where a parameter is zero, so that is not leapt at once.
        if inside < zero * (1 - _NEAR_ZERO) and trial >= zero:
            trial = zero - (zero - inside) / 8
        trial = min(trial, farthest)
        root, reached = yield value + trial * reach, start
        if abs(root - 1) < _TOLERANCE:
            break
        if root < 1:
            inside, position = trial, reached
            if trial >= farthest:
                return limit
            outside = outside if outside > trial else math.inf
        elif trial == outside:  # it is outside even from close by, so the jump is real
            if outside - inside < _JUMP_TOLERANCE * outside:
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
        start = reached if root < _CLOSE and trial != outside else position
    else:  # out of steps, so the last trial is no end: only a place that is surely outside is
        if outside == math.inf:
            return limit
        trial = outside
    end = value + trial * reach
    return 0.0 if abs(end) < 10 * _NEAR_ZERO * abs(value) else end
