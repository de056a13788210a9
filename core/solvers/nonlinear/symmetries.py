"""Choose among parameters that draw the same curve.

A width may have either sign, a phase any number of turns, and two like terms either order.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np

from core.numerics.arrays import Floats, Indices, Mask
from core.solvers.nonlinear.levenberg_marquardt import TrialResult
from core.solvers.nonlinear.projection import LinearSolution, Projection
from core.solvers.nonlinear.separation import Separation

_MOST_CHANGES = 8
_MOST_FLIPS = 3  # signs changed together
_MANY = 10  # parameters of one term; among more, no combinations are tried
_SAME_COST = 1e-9  # relative; equivalent parameters differ in RSS only by rounding


def canonical_form(problem: Projection, outcome: TrialResult) -> TrialResult:
    """The equivalent parameters nearest the user's starts, or else positive and sorted."""
    positions, weights = canonical_forms(
        problem.separation,
        lambda trials, _: problem.solve(trials),
        outcome.position[None],
        outcome.weights[None],
        np.array([problem.rss_rounding]),
    )
    return replace(outcome, path=np.vstack([outcome.path[:-1], positions]), weights=weights[0])


def canonical_forms(
    separation: Separation,
    solve: Callable[[Floats, Indices], LinearSolution],
    positions: Floats,
    weights: Floats,
    rounding: Floats,
) -> tuple[Floats, Floats]:
    """Of several fits. `solve` takes trials and the fit that each is of; `rounding` is in RSS."""

    def compare(trials: Floats, fits: Indices) -> tuple[Mask, Floats]:
        """For (fits, trials, nonlinear): which cost the same as the first, and their weights."""
        count, each, size = trials.shape
        solved = solve(trials.reshape(count * each, size), fits.repeat(each))
        rss = solved.rss.reshape(count, each)
        same = np.abs(rss - rss[:, :1]) <= _SAME_COST * rss[:, :1] + rounding[fits, None]
        return same, solved.weights.reshape(count, each, weights.shape[1])

    positions, weights, unit = positions.copy(), weights.copy(), np.eye(positions.shape[1])
    fits: Indices = np.arange(len(positions))
    # A phase leaves the cost unchanged when moved by 2π, but not when moved by 1.
    moves = np.vstack([np.zeros(len(unit)), 2 * np.pi * unit, unit])
    turned, nudged = np.hsplit(compare(positions[:, None] + moves, fits)[0][:, 1:], 2)
    phases = turned & ~nudged
    for _ in range(_MOST_CHANGES):
        equivalents = _equivalents(separation, positions[fits], phases[fits])
        same, solved = compare(equivalents, fits)
        same &= (separation.limits.clip(equivalents) == equivalents).all(axis=2)
        keys = [~same, *_sort_keys(separation, equivalents, solved, phases[fits, None])]
        best = np.lexsort(keys[::-1])[:, 0]
        changed = np.flatnonzero((best > 0) & same.any(axis=1))
        if not len(changed):
            break
        fits, chosen = fits[changed], (changed, best[changed])
        positions[fits], weights[fits] = equivalents[chosen], solved[chosen]
    return positions, weights


def _equivalents(separation: Separation, positions: Floats, phases: Mask) -> Floats:
    """Each position, then its sign flips, phase wraps and swaps of like terms."""
    groups, equivalents = separation.groups, [positions]

    def add(indices: list[int], values: Floats) -> None:
        equivalents.append(positions.copy())
        equivalents[-1][:, indices] = values

    for group in groups:
        for count in range(1, min(len(group), _MOST_FLIPS if len(group) < _MANY else 1) + 1):
            for indices in map(list, combinations(group, count)):
                add(indices, -positions[:, indices])
    for index in np.flatnonzero(phases.any(axis=0)).tolist():
        wrapped = (positions[:, [index]] + np.pi) % (2 * np.pi) - np.pi
        add([index], wrapped)
        add([index], wrapped - np.copysign(np.pi, wrapped))
    for group in groups:  # as the two rates of a*(exp(-k1*x) - exp(-k2*x))
        for pair in map(list, combinations(group, 2) if len(group) < _MANY else ()):
            add(pair, positions[:, pair[::-1]])
    for first, second in combinations(groups, 2):
        if len(first) == len(second):
            add(first + second, positions[:, second + first])
    return np.stack(equivalents, axis=1)


def _sort_keys(
    separation: Separation, positions: Floats, weights: Floats, phases: Mask
) -> list[Floats | Indices]:
    """The weightiest first. Like terms ascend, so that peaks keep their order across zero."""
    values = np.concatenate([positions, weights], axis=2)
    starts = np.concatenate([separation.limits.start, separation.linear_limits.start])
    distance = np.nansum(np.square((values - starts) / (np.abs(values) + np.abs(starts))), axis=2)
    return [
        distance.round(6),
        ((positions < 0) & ~phases).sum(axis=2),
        (weights < 0).sum(axis=2),
        ((np.abs(positions) > np.pi) & phases).sum(axis=2),
        *np.moveaxis(np.where(phases, 0.0, positions), 2, 0),
    ]
