"""Levenberg–Marquardt on the searched parameters, from many starts at once."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Floats, Indices, Mask
from core.solvers.nonlinear.projection import DEPENDENT, Linearisation, Projection, lengths

_STUCK = 1e8  # damping at which no step is left to try
_CLOSE_ENOUGH = 1e-7  # a search that stops with this share of the cost to gain has converged
_PATIENCE = 5  # steps between looks at which trials are worth going on with


@dataclass(frozen=True, eq=False)
class TrialResult:
    """Where one trial ended."""

    path: Floats  # the searched parameters, one row a step
    costs: Floats  # the residual sum of squares at each
    weights: Floats
    converged: bool

    @property
    def position(self) -> Floats:
        return np.asarray(self.path[-1])

    @property
    def rss(self) -> float:
        return float(self.costs[-1])

    def after(self, earlier: "TrialResult") -> "TrialResult":
        """This outcome, with the path that led to its start."""
        path, costs = np.vstack([earlier.path[:-1], self.path]), [earlier.costs[:-1], self.costs]
        return TrialResult(path, np.concatenate(costs), self.weights, self.converged)


def minimise(
    problem: Projection, starts: Floats, steps: int, tolerance: float, damping: float = 1e-2
) -> list[TrialResult]:
    """The outcomes that have a value, best first.

    A trial stops when a full Gauss–Newton step would gain less than `tolerance` of its cost.
    """
    search = _Search(problem, starts, damping)
    active: Indices = np.flatnonzero(np.isfinite(search.state.rss))
    for step in range(steps):
        if step % _PATIENCE == 0 and step and len(starts) > 1:
            active = search.promising(active)
        if len(active):
            active = search.step(active, tolerance)
    order = np.argsort(search.state.rss, kind="stable")
    return [search.outcome(trial) for trial in order if np.isfinite(search.state.rss[trial])]


class _Search:
    def __init__(self, problem: Projection, starts: Floats, damping: float) -> None:
        self.problem, self.limits = problem, problem.separation.limits
        self.positions, self.state = starts.copy(), problem.measure(starts)
        self.damping = np.full(len(starts), damping)
        self.scales = np.zeros(starts.shape)
        self.gap = np.full(len(starts), np.inf)  # what a full step would gain
        self.trail = [(starts, self.state.rss.copy(), np.ones(len(starts), bool))]

    def step(self, active: Indices, tolerance: float) -> Indices:
        """Try one step for each active trial, and return those that have further to go."""
        now = Linearisation(*(values[active] for values in self.state))
        singular, along, directions = self._decomposed(active, now)
        gap = self.gap[active] = np.square(along).sum(axis=1)
        going: Mask = (gap > tolerance * now.rss + now.rounding**2) & (
            self.damping[active] < _STUCK
        )
        if not going.any():
            return active[going]
        squares, damping = np.square(singular), self.damping[active, None]
        share = squares / (squares + damping)
        moves = ((share * along / singular)[:, None] @ directions)[:, 0]
        expected = (np.square(along) * share * (2 - share)).sum(axis=1)
        if not going.all():
            active, now = active[going], Linearisation(*(values[going] for values in now))
            moves, expected, gap, squares = (a[going] for a in (moves, expected, gap, squares))

        trials = self.limits.clip(self.positions[active] + moves)
        new = self.problem.measure(trials)
        gain, blur = now.rss - new.rss, now.rounding * np.sqrt(now.rss)
        # Near the minimum a gain is lost in rounding, but the slopes still show the way.
        nearer = (expected < blur) & (gain > -blur) & (np.square(new.target).sum(axis=1) < gap)
        better = (gain > 0) | nearer
        self._adjust_damping(active, np.where(nearer, 1.0, gain / expected), squares.min(axis=1))
        self._accept(active, better, trials, new)
        return np.compress(better | (gap > blur), active)

    def promising(self, active: Indices) -> Indices:
        """Give up trials that trail the leader and gain too slowly to catch it."""
        rss = self.state.rss
        pace = self.trail[max(len(self.trail) - 1 - _PATIENCE, 0)][1][active] / rss[active]
        return np.compress(rss[active] <= rss.min() * pace**4, active)

    def outcome(self, trial: int) -> TrialResult:
        visited = [(at[trial], rss[trial]) for at, rss, moved in self.trail if moved[trial]]
        path, costs = map(np.array, zip(*visited, strict=True))
        slack = _CLOSE_ENOUGH * costs[-1] + (8 * self.state.rounding[trial]) ** 2
        cornered = self.problem.separation.has_corners and self.damping[trial] > 1
        converged = bool(self.gap[trial] <= slack or cornered)
        return TrialResult(path, costs, self.state.weights[trial], converged)

    def _decomposed(self, active: Indices, now: Linearisation) -> tuple[Floats, Floats, Floats]:
        """The scaled slopes' singular values, the residual along each, and the steps they mean."""
        slopes = now.slopes
        if self.limits.any:
            pull = (now.target[:, None] @ slopes)[:, 0]
            slopes = slopes * ~self.limits.blocked(self.positions[active], pull)[:, None]
        # A scale shrinks slowly, so that a parameter which has lost its effect does not run off.
        scales = self.scales[active] = np.maximum(lengths(slopes), self.scales[active] / 2)
        scales = np.where(scales > 0, scales, np.inf)[:, None]
        left, singular, right = np.linalg.svd(slopes / scales)
        seen = singular > DEPENDENT * singular[:, :1]
        along = (now.target[:, None] @ left)[:, 0] * seen
        return np.where(seen, singular, 1.0), along, right / scales

    def _adjust_damping(self, active: Indices, delivered: Floats, weakest: Floats) -> None:
        """`delivered` is the share of its expected gain that each step made."""
        damping = self.damping[active]
        eased = np.where(delivered > 0.75, damping / np.where(delivered > 0.97, 30, 5), damping)
        # Damping far below the weakest direction's curvature changes nothing.
        raised = np.maximum(damping * np.where(delivered > 0, 2, 6), weakest / 2)
        self.damping[active] = np.where(delivered > 0.25, np.maximum(eased, 1e-30), raised)

    def _accept(self, active: Indices, better: Mask, trials: Floats, new: Linearisation) -> None:
        moved = np.zeros(len(self.positions), bool)
        moved[active] = better
        self.positions[moved] = trials[better]
        for held, values in zip(self.state, new, strict=True):
            held[moved] = values[better]
        self.trail.append((self.positions.copy(), self.state.rss.copy(), moved))
