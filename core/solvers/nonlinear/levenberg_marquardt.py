"""Levenberg–Marquardt on the nonlinear parameters, vectorised over many starting points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Protocol

import numpy as np

from core.numerics.arrays import Floats, Indices, Mask
from core.numerics.progress import checkpoint
from core.numerics.qr import COLLINEAR
from core.solvers.nonlinear.projection import Linearisation, Projection, column_norms
from core.solvers.nonlinear.separation import Limits

_MOST_DAMPING = 1e8  # damping at which no step is left to try
_CONVERGED = 1e-7  # converged if a Gauss–Newton step would gain less than this fraction
_PRUNE_EVERY = 5  # steps between prunings of the trials
DAMPING = 1e-2  # the initial damping, relative to the Jacobian's scaled columns
_LEAST_DAMPING = 1e-30  # above zero, so that it can grow again
SLIGHT_DAMPING = 1e-12  # for a start that is known to be close

# From the steps taken, some trials' RSS and which they are: the gain that each may leave ungained.
Slack = Callable[[int, Floats, Indices], Floats]


class Problem(Protocol):
    @property
    def limits(self) -> Limits: ...

    def linearise(self, trials: Floats, which: Indices) -> Linearisation:
        """`which` says which of the starts each trial began as."""


@dataclass(frozen=True, eq=False)
class TrialResult:
    """Where one trial ended."""

    path: Floats  # (steps, nonlinear parameters)
    costs: Floats  # the residual sum of squares at each
    weights: Floats
    converged: bool

    @property
    def position(self) -> Floats:
        return np.asarray(self.path[-1])

    @property
    def rss(self) -> float:
        return float(self.costs[-1])

    def after(self, earlier: TrialResult) -> TrialResult:
        """This result, with the path that led to its start prepended."""
        path, costs = np.vstack([earlier.path[:-1], self.path]), [earlier.costs[:-1], self.costs]
        return TrialResult(path, np.concatenate(costs), self.weights, self.converged)


def minimise(
    problem: Projection, starts: Floats, steps: int, tolerance: float, damping: float = DAMPING
) -> list[TrialResult]:
    """Results with a finite RSS, best first, for `starts` of shape (trials, parameters).

    A trial stops when a full Gauss–Newton step would gain less than `tolerance` of its cost.
    """
    has_kinks = problem.separation.has_kinks
    return minimise_sets(problem, [starts], steps, tolerance, damping, has_kinks)[0]


def minimise_sets(
    problem: Problem,
    sets: Sequence[Floats],
    steps: int,
    tolerance: float,
    damping: float,
    has_kinks: bool,
) -> list[list[TrialResult]]:
    """As `minimise` for each set of starts. A trial competes only with those of its own set."""
    search, sizes = _Search(problem, np.concatenate(sets), damping), [len(each) for each in sets]
    active: Indices = np.flatnonzero(np.isfinite(search.state.rss))
    for step in range(steps):
        if step % _PRUNE_EVERY == 0 and step:
            active = search.promising(active, np.array(sizes))
        if not len(active):
            break
        active = search.step(active, tolerance)
    outcomes = iter(search.outcomes(has_kinks))
    return [
        sorted(filter(None, islice(outcomes, size)), key=lambda each: each.rss) for size in sizes
    ]


def minimise_each(
    problem: Problem, starts: Floats, steps: int, tolerance: float, hopeless: float = np.inf
) -> Floats:
    """Where each trial ends. One is left early if its RSS stays `hopeless` times the least."""
    search = _Search(problem, starts, DAMPING)
    active: Indices = np.flatnonzero(np.isfinite(search.state.rss))
    for step in range(steps):
        if step >= _PRUNE_EVERY - 2:
            rss = search.state.rss
            active = active[rss[active] - search.gap[active] <= hopeless * rss.min()]
        if not len(active):
            break
        checkpoint()
        active = search.step(active, tolerance)
    return search.positions


class Ends(NamedTuple):
    """Where every trial ended."""

    positions: Floats
    weights: Floats
    rss: Floats
    converged: Mask


def minimise_all(
    problem: Problem,
    starts: Floats,
    steps: int,
    tolerance: float,
    damping: float = DAMPING,
    slack: Slack | None = None,
) -> Ends:
    """For trials that are separate problems, so that none is dropped for being behind."""
    search = _Search(problem, starts, damping)
    active: Indices = np.flatnonzero(np.isfinite(search.state.rss))
    for step in range(steps if starts.shape[1] else 0):
        if not len(active):
            break
        allowed = slack(step, search.state.rss[active], active) if slack else 0.0
        active = search.step(active, tolerance, allowed)
    converged = search.converged() | (not starts.shape[1])
    return Ends(search.positions, search.state.weights, search.state.rss, converged)


class _Search:
    def __init__(self, problem: Problem, starts: Floats, damping: float) -> None:
        self.problem, self.limits = problem, problem.limits
        self.positions, self.state = (
            starts.copy(),
            problem.linearise(starts, np.arange(len(starts))),
        )
        self.damping = np.full(len(starts), damping)
        self.scales = np.zeros(starts.shape)
        self.gap = np.full(len(starts), np.inf)  # what a full step would gain
        self.history = [(starts, self.state.rss.copy(), np.ones(len(starts), bool))]

    def step(self, active: Indices, tolerance: float, slack: Floats | float = 0.0) -> Indices:
        """Try one step for each active trial, and return those that have further to go."""
        now = Linearisation(*(values[active] for values in self.state))
        singular, projected, directions = self._scaled_svd(active, now)
        gap = self.gap[active] = np.square(projected).sum(axis=1)
        stuck = self.damping[active] >= _MOST_DAMPING
        unfinished: Mask = (gap > tolerance * now.rss + now.rounding**2 + slack) & ~stuck
        if not unfinished.any():
            return active[unfinished]
        squares, damping = np.square(singular), self.damping[active, None]
        shrinkage = squares / (squares + damping)
        moves = ((shrinkage * projected / singular)[:, None] @ directions)[:, 0]
        expected = (np.square(projected) * shrinkage * (2 - shrinkage)).sum(axis=1)
        if not unfinished.all():
            active, now = active[unfinished], Linearisation(*(values[unfinished] for values in now))
            moves, expected, gap, squares = (a[unfinished] for a in (moves, expected, gap, squares))

        trials = self.limits.clip(self.positions[active] + moves)
        new = self.problem.linearise(trials, active)
        gain, noise = now.rss - new.rss, now.rounding * np.sqrt(now.rss)
        # Near the minimum the gain is lost in rounding, so a smaller gradient counts as progress.
        nearer = (expected < noise) & (gain > -noise) & (np.square(new.target).sum(axis=1) < gap)
        better = (gain > 0) | nearer
        self._adjust_damping(active, np.where(nearer, 1.0, gain / expected), squares.min(axis=1))
        self._accept(active, better, trials, new)
        return np.compress(better | (gap > noise), active)

    def promising(self, active: Indices, sizes: Indices) -> Indices:
        """Drop the trials that improve too slowly to catch up with the best of their set."""
        rss = self.state.rss
        best = np.minimum.reduceat(rss, sizes.cumsum() - sizes).repeat(sizes)[active]
        pace = self.history[max(len(self.history) - 1 - _PRUNE_EVERY, 0)][1][active] / rss[active]
        is_alone = (sizes == 1).repeat(sizes)[active]
        return np.compress(is_alone | (rss[active] <= best * pace**4), active)

    def converged(self) -> Mask:
        return self.gap <= _CONVERGED * self.state.rss + (8 * self.state.rounding) ** 2

    def outcomes(self, has_kinks: bool) -> list[TrialResult | None]:
        """None for a trial with no finite RSS."""
        paths, costs, moved = (np.stack(each, axis=1) for each in zip(*self.history, strict=True))
        converged = self.converged() | (has_kinks & (self.damping > 1))
        ends = zip(paths, costs, moved, self.state.weights, converged.tolist(), strict=True)
        return [
            TrialResult(path[steps], cost[steps], weights, done) if np.isfinite(cost[-1]) else None
            for path, cost, steps, weights, done in ends
        ]

    def _scaled_svd(self, active: Indices, now: Linearisation) -> tuple[Floats, Floats, Floats]:
        """Singular values, projected residuals and step directions of the scaled Jacobian."""
        jacobian = now.jacobian
        if self.limits.any:
            downhill = (now.target[:, None] @ jacobian)[:, 0]
            jacobian = jacobian * ~self.limits.blocked(self.positions[active], downhill)[:, None]
        # A scale shrinks slowly, so that a parameter which has lost its effect does not run off.
        scales = self.scales[active] = np.maximum(column_norms(jacobian), self.scales[active] / 2)
        scales = np.where(scales > 0, scales, np.inf)[:, None]
        left, singular, right = np.linalg.svd(jacobian / scales)
        seen = singular > COLLINEAR * singular[:, :1]
        projected = (now.target[:, None] @ left)[:, 0] * seen
        return np.where(seen, singular, 1.0), projected, right / scales

    def _adjust_damping(self, active: Indices, gain_ratio: Floats, least_curvature: Floats) -> None:
        """`gain_ratio` is each step's actual reduction in RSS over its predicted reduction."""
        damping = self.damping[active]
        lowered = np.where(gain_ratio > 0.75, damping / np.where(gain_ratio > 0.97, 30, 5), damping)
        # Damping far below the weakest direction's curvature changes nothing.
        raised = np.maximum(damping * np.where(gain_ratio > 0, 2, 6), least_curvature / 2)
        lowered = np.maximum(lowered, _LEAST_DAMPING)
        self.damping[active] = np.where(gain_ratio > 0.25, lowered, raised)

    def _accept(self, active: Indices, better: Mask, trials: Floats, new: Linearisation) -> None:
        moved = np.zeros(len(self.positions), bool)
        moved[active] = better
        self.positions[moved] = trials[better]
        for held, values in zip(self.state, new, strict=True):
            held[moved] = values[better]
        self.history.append((self.positions.copy(), self.state.rss.copy(), moved))
