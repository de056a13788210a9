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
_SAME_COST = 1e-9  # relative; equivalent parameters differ in RSS only by rounding


def canonical_form(problem: Projection, outcome: TrialResult) -> TrialResult:
    """The equivalent parameters nearest the user's starts, or else positive and sorted."""
    phases = _phases(problem, outcome.position)
    for _ in range(_MOST_CHANGES):
        equivalents = _equivalents(problem, outcome.position, phases)
        solved = problem.solve(equivalents)
        inside = (problem.separation.limits.clip(equivalents) == equivalents).all(axis=1)
        same = np.flatnonzero(inside & _same_cost(problem, solved.rss))
        keys = [_sort_key(problem, equivalents[i], solved.weights[i], phases) for i in same]
        if not keys or not (best := same[keys.index(min(keys))]):
            break
        path = np.vstack([outcome.path[:-1], equivalents[best]])
        outcome = replace(outcome, path=path, weights=solved.weights[best])
    return outcome


def _same_cost(problem: Projection, rss: Floats) -> Mask:
    return np.asarray(np.abs(rss - rss[0]) <= _SAME_COST * rss[0] + problem.rss_rounding)


def _phases(problem: Projection, position: Floats) -> Mask:
    """Which parameters leave the cost unchanged when moved by 2π, but not when moved by 1."""
    unit = np.eye(len(position))
    moved = position + np.vstack([0 * position, 2 * np.pi * unit, unit])
    turned, nudged = np.split(_same_cost(problem, problem.solve(moved).rss)[1:], 2)
    return np.asarray(turned & ~nudged)


def _equivalents(problem: Projection, position: Floats, phases: Mask) -> Floats:
    """The position, then its sign flips, phase wraps and swaps of like terms; one a row."""
    groups, equivalents = problem.separation.groups, [position]

    def add(indices: list[int], values: Floats | float) -> None:
        equivalents.append(position.copy())
        equivalents[-1][indices] = values

    for group in groups:
        for count in range(1, min(len(group), _MOST_FLIPS if len(group) < 10 else 1) + 1):
            for indices in map(list, combinations(group, count)):
                add(indices, -position[indices])
    for index in np.flatnonzero(phases).tolist():
        wrapped = (position[index] + np.pi) % (2 * np.pi) - np.pi
        add([index], wrapped)
        add([index], wrapped - np.copysign(np.pi, wrapped))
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
