"""Choose among parameters that draw the same curve.

A width may have either sign, a phase any number of turns, and two like terms either order.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from core.numerics.arrays import Floats, Mask
from core.solvers.nonlinear.levenberg_marquardt import TrialResult
from core.solvers.nonlinear.projection import Projection

_MOST_CHANGES = 8
_MOST_FLIPS = 3  # signs changed together


def canonical_form(problem: Projection, outcome: TrialResult) -> TrialResult:
    """The twin nearest the user's starts; failing those, the one that is positive and in order."""
    phases = _phases(problem, outcome.position)
    for _ in range(_MOST_CHANGES):
        equivalents = _equivalents(problem, outcome.position, phases)
        solved = problem.solve(equivalents)
        inside = (problem.separation.limits.clip(equivalents) == equivalents).all(axis=1)
        same = np.flatnonzero(inside & _same_cost(problem, solved.rss))
        marks = [_sort_key(problem, equivalents[i], solved.weights[i], phases) for i in same]
        if not marks or not (best := same[marks.index(min(marks))]):
            break
        path = np.vstack([outcome.path[:-1], equivalents[best]])
        outcome = replace(outcome, path=path, weights=solved.weights[best])
    return outcome


def _same_cost(problem: Projection, rss: Floats) -> Mask:
    return np.asarray(np.abs(rss - rss[0]) <= 1e-9 * rss[0] + 1e3 * problem.sample.rounding_squares)


def _phases(problem: Projection, position: Floats) -> Mask:
    """The parameters that a whole turn leaves as they were, though a radian does not."""
    unit = np.eye(len(position))
    moved = position + np.vstack([0 * position, 2 * np.pi * unit, unit])
    turned, nudged = np.split(_same_cost(problem, problem.solve(moved).rss)[1:], 2)
    return np.asarray(turned & ~nudged)


def _equivalents(problem: Projection, position: Floats, phases: Mask) -> Floats:
    """The position itself, then changes that might leave the curve alone."""
    groups, equivalents = problem.separation.groups, [position]

    def add(places: list[int], values: Floats | float) -> None:
        equivalents.append(position.copy())
        equivalents[-1][places] = values

    for group in groups:
        for count in range(1, min(len(group), _MOST_FLIPS if len(group) < 10 else 1) + 1):
            for places in map(list, combinations(group, count)):
                add(places, -position[places])
    for place in np.flatnonzero(phases).tolist():
        wrapped = (position[place] + np.pi) % (2 * np.pi) - np.pi
        add([place], wrapped)
        add([place], wrapped - np.copysign(np.pi, wrapped))
    for first, second in combinations(groups, 2):
        if len(first) == len(second):
            add(first + second, position[second + first])
    return np.array(equivalents)


def _sort_key(
    problem: Projection, position: Floats, weights: Floats, phases: Mask
) -> tuple[float, ...]:
    separation = problem.separation
    values = np.concatenate([position, weights])
    starts = np.concatenate([separation.limits.start, separation.linear_limits.start])
    distance = np.nansum(np.square((values - starts) / (np.abs(values) + np.abs(starts))))
    return (
        round(float(distance), 6),
        int((position[~phases] < 0).sum()),
        int((weights < 0).sum()),
        int((np.abs(position[phases]) > np.pi).sum()),
        *np.abs(position[~phases]).tolist(),
    )
