"""Find the best parameters: screen many guesses on a few rows, then polish the best on all."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.errors import FitError
from core.numerics.arrays import Floats
from core.solvers.nonlinear.levenberg_marquardt import TrialResult, minimise
from core.solvers.nonlinear.projection import Projection
from core.solvers.nonlinear.separation import Separation
from core.solvers.nonlinear.starting_values import draw_guesses
from core.solvers.nonlinear.steps import place_steps
from core.solvers.nonlinear.subsampling import importance_sample, stratified_sample
from core.solvers.nonlinear.symmetries import canonical_form

STARTS_ABANDONED = "The starting values led to no minimum, so others were used."
_CLOSER_ELSEWHERE = "There is a closer fit away from the starting values. Clear them to see it."

_SEED = 0
_SCREENING_ROWS, _SCORING_ROWS, _SURVEY_ROWS = 128, 2_000, 16_000
_GUESSES_A_PARAMETER, _MOST_GUESSES = 600, 2400
_RUNNERS, _FINALISTS = 32, 4
_MOST_ROUNDS = 6
_ROUGH, _FINE, _EXACT = 1e-6, 1e-14, 1e-20  # shares of the cost that may be left to gain
_SLIGHT_DAMPING = 1e-12  # for a start that is known to be close


class Found(NamedTuple):
    outcome: TrialResult
    notices: tuple[str, ...] = ()


def polish(problem: Projection, position: Floats) -> TrialResult | None:
    """From a position that is already close; None if the equation has no value there."""
    return next(iter(minimise(problem, position[None], 25, _FINE, _SLIGHT_DAMPING)), None)


def search(separation: Separation, sample: Sample) -> Found:
    whole = Projection(separation, sample)
    if not separation.searched:
        return Found(_required(polish(whole, np.empty(0))))
    random = np.random.default_rng(_SEED)
    survey = stratified_sample(sample, _SURVEY_ROWS, random)
    scoring = Projection(separation, importance_sample(survey, _SCORING_ROWS, random))
    explorer = _Explorer(scoring, survey, random)
    found = _choose(scoring, explorer)
    outcome = canonical_form(scoring, found.outcome)
    # The path was walked on fewer rows, so its costs are taken again on one footing.
    outcome = replace(outcome, costs=scoring.solve(outcome.path).rss)
    if scoring.sample is not sample:
        position = place_steps(whole, outcome.position, explorer.reach / 100)
        final = _required(polish(whole, position))
        ratio = final.costs[0] / outcome.rss if outcome.rss else 1.0
        outcome = final.after(replace(outcome, costs=outcome.costs * ratio))
    return Found(outcome, found.notices)


def _required(outcome: TrialResult | None) -> TrialResult:
    if outcome is None:
        raise FitError(
            "No parameters were found that give the equation a value at every point. "
            "Check it, or give starting values."
        )
    return outcome


def _choose(scoring: Projection, explorer: "_Explorer") -> Found:
    """Starts are honoured where they lead to a minimum, since they may be meant to pick one."""
    starts, unaided = scoring.separation.limits.start, explorer.best(use_starts=False)
    if np.isnan(starts).all():
        return Found(_required(unaided))
    guided = explorer.best(use_starts=True) if np.isnan(starts).any() else explorer.settle(starts)
    if guided and not (unaided and _clearly_better(scoring, unaided, guided, 1e-6)):
        return Found(guided)
    if guided is None or not guided.converged or not scoring.determines(guided.position):
        return Found(_required(unaided), (STARTS_ABANDONED,))
    far_better = _clearly_better(scoring, _required(unaided), guided, 0.05)
    return Found(guided, (_CLOSER_ELSEWHERE,) * far_better)


def _clearly_better(
    problem: Projection, one: TrialResult, other: TrialResult, share: float
) -> bool:
    return one.rss < other.rss * (1 - share) - 1e3 * problem.sample.rounding_squares


class _Explorer:
    def __init__(self, scoring: Projection, survey: Sample, random: np.random.Generator) -> None:
        self._scoring, self._random = scoring, random
        self._separation = separation = scoring.separation
        rows = max(_SCREENING_ROWS, 12 * len(separation.bound.parameters))
        self._screen = Projection(separation, importance_sample(scoring.sample, rows, random))
        self._count = min(_GUESSES_A_PARAMETER * len(separation.searched), _MOST_GUESSES)
        self._pool = draw_guesses(separation, survey, 3 * self._count, random)
        lower, upper = np.sort(self._pool, axis=0)[[self._count, 2 * self._count]]
        self.reach: Floats = upper - lower  # how widely each parameter's guesses range

    def best(self, use_starts: bool) -> TrialResult | None:
        """After the first round, guesses keep a part of the leader, which may be half right."""
        starts, pool = self._separation.limits.start, self._pool
        if use_starts:
            pool = np.where(np.isnan(starts), pool, starts)
        leader = self._race(pool[: self._count]) or self._race(pool[self._count :])
        if leader is None:
            return None
        # Each further term is a further chance that the leader is only half right.
        patience = misses = 0 if use_starts else min(len(self._separation.groups), 2)
        for _ in range(_MOST_ROUNDS):
            if not misses:
                break
            rival = self._race(self._crossed(leader.position, pool))
            improved = rival is not None and _clearly_better(self._scoring, rival, leader, 1e-4)
            leader, misses = (rival, patience) if rival and improved else (leader, misses - 1)
        return _required(self.settle(leader.position)).after(leader)

    def settle(self, start: Floats) -> TrialResult | None:
        start = place_steps(self._scoring, start, self.reach / 2)
        return next(iter(minimise(self._scoring, start[None], 200, _EXACT)), None)

    def _race(self, guesses: Floats) -> TrialResult | None:
        weights, _, rss = self._screen.solve(guesses)
        order = np.argsort(rss, kind="stable")
        # The best guesses crowd into one valley, so half of the runners come from further down.
        places = np.geomspace(_RUNNERS // 2, len(order) // 3, _RUNNERS // 2).astype(int)
        runners = guesses[order[np.union1d(np.arange(_RUNNERS // 2), places)]]
        if (exact := rss <= 1e3 * self._screen.sample.rounding_squares).any():
            # So few points that any guess passes through them: take weights of the size of y.
            sizes = np.abs(weights[exact]) / np.abs(self._screen.sample.y).max()
            wildness = np.nansum(np.abs(np.log(np.where(sizes, sizes, np.nan))), axis=1)
            runners = guesses[exact][[wildness.argmin()]]
        finalists: list[TrialResult] = []
        for outcome in minimise(self._screen, runners, 30, _ROUGH):
            if len(finalists) == _FINALISTS:
                break
            if not finalists or _clearly_better(self._screen, finalists[-1], outcome, 1e-4):
                finalists.append(outcome)
            elif outcome.costs[0] < finalists[-1].costs[0]:  # one that leapt may be on an alias
                finalists[-1] = outcome
        if not finalists:
            return None
        positions = np.array([outcome.position for outcome in finalists])
        for winner in minimise(self._scoring, positions, 15, _ROUGH, 1e-4):
            return winner.after(finalists[(positions == winner.path[0]).all(axis=1).argmax()])
        return None

    def _crossed(self, leader: Floats, pool: Floats) -> Floats:
        """The leader with one term's parameters, or a random few, drawn afresh."""
        count, groups = self._count // 2, self._separation.groups
        fresh = self._random.random((count, len(leader))) < 0.4
        fresh[np.arange(count), self._random.integers(len(leader), size=count)] = True
        for row in range(count * 2 // 3 if groups else 0):
            fresh[row] = False
            fresh[row, groups[row % len(groups)]] = True
        return np.where(fresh, self._random.choice(pool, count, replace=False), leader)
