"""Multistart search: screen many guesses on a subsample, then refine the best on all points."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.errors import FitError
from core.numerics.arrays import Floats, Random
from core.solvers.nonlinear.interleaving import Request, Task
from core.solvers.nonlinear.levenberg_marquardt import SLIGHT_DAMPING, TrialResult, minimise
from core.solvers.nonlinear.projection import Projection
from core.solvers.nonlinear.separation import Separation
from core.solvers.nonlinear.starting_values import draw_guesses
from core.solvers.nonlinear.subsampling import importance_sample, stratified_sample
from core.solvers.nonlinear.symmetries import canonical_form
lazy from core.solvers.nonlinear.like_terms import grown_start

STARTS_ABANDONED = "The starting values led to no minimum, so others were used."
_CLOSER_ELSEWHERE = "There is a closer fit away from the starting values. Clear them to see it."

_SEED = 0
_SCREENING_ROWS, _SCORING_ROWS, _SURVEY_ROWS = 128, 2_000, 16_000
_GUESSES_PER_PARAMETER, _MOST_GUESSES = 600, 2400
_LOCAL_STARTS, _SHORTLIST = 32, 4
_MOST_ROUNDS = 6
_FEWEST_TO_GROW = 3  # terms; a multistart finds fewer by itself
_STEP_GRID = np.array(sorted(np.linspace(-1, 1, 17), key=abs))  # ties go to the shortest move
_STEP_ZOOM = 5
ROUGH, FINE, EXACT = 1e-6, 1e-14, 1e-20  # convergence tolerances, relative to the RSS
POLISH_STEPS = 25
_NEAR_DAMPING = 1e-4  # for a start that was fitted to a subsample
SAME_MINIMUM, _BETTER, _FAR_BETTER = 1e-6, 1e-4, 0.05  # relative differences in RSS


class SearchResult(NamedTuple):
    outcome: TrialResult
    notices: tuple[str, ...] = ()


def polish(problem: Projection, position: Floats) -> TrialResult | None:
    """Levenberg–Marquardt from a nearby position; None if the equation is undefined there."""
    return next(iter(minimise(problem, position[None], POLISH_STEPS, FINE, SLIGHT_DAMPING)), None)


def search(separation: Separation, sample: Sample) -> Task[SearchResult]:
    whole = Projection(separation, sample)
    if not separation.nonlinear:
        return SearchResult(_required(polish(whole, np.empty(0))))
    random = np.random.default_rng(_SEED)
    survey = stratified_sample(sample, _SURVEY_ROWS, random)
    scoring = Projection(separation, importance_sample(survey, _SCORING_ROWS, random))
    multistart = _Multistart(scoring, survey, random)
    found = yield from _choose(scoring, multistart)
    outcome = canonical_form(scoring, found.outcome)
    # The path was found on several subsamples, so recompute its costs on one.
    outcome = replace(outcome, costs=scoring.solve(outcome.path).rss)
    if scoring.sample is not sample:
        position = _place_steps(whole, outcome.position, multistart.ranges / 100)
        final = _required(polish(whole, position))
        ratio = final.costs[0] / outcome.rss if outcome.rss else 1.0
        outcome = final.after(replace(outcome, costs=outcome.costs * ratio))
    return SearchResult(outcome, found.notices)


def guess_count(separation: Separation) -> int:
    return min(_GUESSES_PER_PARAMETER * len(separation.nonlinear), _MOST_GUESSES)


def _required(outcome: TrialResult | None) -> TrialResult:
    if outcome is None:
        raise FitError(
            "No parameters were found that give the equation a value at every point. "
            "Check it, or give starting values."
        )
    return outcome


def _choose(scoring: Projection, multistart: _Multistart) -> Task[SearchResult]:
    """Prefer the minimum that the user's starting values lead to, as they may select one."""
    starts = scoring.separation.limits.start
    unaided = yield from multistart.best(use_starts=False)
    if np.isnan(starts).all():
        return SearchResult(_required(unaided))
    partial = np.isnan(starts).any()
    guided = yield from multistart.best(use_starts=True) if partial else multistart.converge(starts)
    if guided and not (unaided and _clearly_better(scoring, unaided, guided, SAME_MINIMUM)):
        return SearchResult(guided)
    if guided is None or not guided.converged or not scoring.determines(guided.position):
        return SearchResult(_required(unaided), (STARTS_ABANDONED,))
    if _clearly_better(scoring, _required(unaided), guided, _FAR_BETTER):
        return SearchResult(guided, (_CLOSER_ELSEWHERE,))
    return SearchResult(guided)


def _clearly_better(problem: Projection, a: TrialResult, b: TrialResult, fraction: float) -> bool:
    return a.rss < b.rss * (1 - fraction) - problem.rss_rounding


class _Multistart:
    def __init__(self, scoring: Projection, survey: Sample, random: Random) -> None:
        self._scoring, self._random = scoring, random
        self._separation = separation = scoring.separation
        rows = max(_SCREENING_ROWS, 12 * len(separation.bound.parameters))
        self._screen = Projection(separation, importance_sample(scoring.sample, rows, random))
        self._count = guess_count(separation)
        self._pool = draw_guesses(separation, survey, 3 * self._count, random)
        lower, upper = np.sort(self._pool, axis=0)[[self._count, 2 * self._count]]
        self.ranges: Floats = upper - lower  # the interquantile range of each parameter's guesses

    def best(self, use_starts: bool) -> Task[TrialResult | None]:
        """One multistart, then more from crossovers of the best result with fresh guesses."""
        starts, pool = self._separation.limits.start, self._pool
        if use_starts:
            pool = np.where(np.isnan(starts), pool, starts)
        best = yield from self._multistart(pool[: self._count])
        best = best or (yield from self._multistart(pool[self._count :]))
        if best is None:
            return None
        if not use_starts and len(self._separation.groups) >= _FEWEST_TO_GROW:
            grown = grown_start(self._scoring, best.position, pool)
            rival = None if grown is None else (yield from self.converge(grown))
            if rival and rival.rss < best.rss:
                best = rival
        # With more terms, it is likelier that only some of them are right.
        patience = misses = 0 if use_starts else min(len(self._separation.groups), 2)
        for _ in range(_MOST_ROUNDS):
            if not misses:
                break
            challenger = yield from self._multistart(self._crossover(best.position, pool))
            if challenger and _clearly_better(self._scoring, challenger, best, _BETTER):
                best, misses = challenger, patience
            else:
                misses -= 1
        return _required((yield from self.converge(best.position))).after(best)

    def converge(self, start: Floats) -> Task[TrialResult | None]:
        start = _place_steps(self._scoring, start, self.ranges / 2)
        return next(iter((yield Request(self._scoring, start[None], 200, EXACT))), None)

    def _multistart(self, guesses: Floats) -> Task[TrialResult | None]:
        weights, _, rss = self._screen.solve(guesses)
        order = np.argsort(rss, kind="stable")
        # The best guesses share one basin, so half of the starts come from lower ranks.
        ranks = np.geomspace(_LOCAL_STARTS // 2, len(order) // 3, _LOCAL_STARTS // 2).astype(int)
        starts = guesses[order[np.union1d(np.arange(_LOCAL_STARTS // 2), ranks)]]
        if (exact := rss <= self._screen.rss_rounding).any():
            # With so few points every guess interpolates them: prefer weights of the size of y.
            sizes = np.abs(weights[exact]) / np.abs(self._screen.sample.y).max()
            log_distance = np.nansum(np.abs(np.log(np.where(sizes, sizes, np.nan))), axis=1)
            starts = guesses[exact][[log_distance.argmin()]]
        shortlist: list[TrialResult] = []
        for outcome in (yield Request(self._screen, starts, 30, ROUGH)):
            if len(shortlist) == _SHORTLIST:
                break
            if not shortlist or _clearly_better(self._screen, shortlist[-1], outcome, _BETTER):
                shortlist.append(outcome)
            elif outcome.costs[0] < shortlist[-1].costs[0]:
                shortlist[-1] = outcome  # a trial that started farther off may be on an alias
        if not shortlist:
            return None
        positions = np.array([outcome.position for outcome in shortlist])
        for result in (yield Request(self._scoring, positions, 15, ROUGH, _NEAR_DAMPING)):
            return result.after(shortlist[(positions == result.path[0]).all(axis=1).argmax()])
        return None

    def _crossover(self, best: Floats, pool: Floats) -> Floats:
        """Copies of `best` with one term's parameters, or a random few, redrawn from `pool`."""
        count, groups = self._count // 2, self._separation.groups
        fresh = self._random.random((count, len(best))) < 0.4
        fresh[np.arange(count), self._random.integers(len(best), size=count)] = True
        for row in range(count * 2 // 3 if groups else 0):
            fresh[row] = False
            fresh[row, groups[row % len(groups)]] = True
        return np.where(fresh, self._random.choice(pool, count, replace=False), best)


def _place_steps(problem: Projection, position: Floats, radius: Floats) -> Floats:
    """Grid search within ±`radius` for step positions, whose derivative is zero."""
    separation = problem.separation
    rounds = 1 + int(np.log(len(problem.sample.y)) / np.log(_STEP_ZOOM))
    for zoom in range(rounds):
        for index in separation.in_steps:
            trials = np.tile(position, (len(_STEP_GRID), 1))
            trials[:, index] += _STEP_GRID * radius[index] / _STEP_ZOOM**zoom
            trials = separation.limits.clip(trials)
            position = trials[problem.solve(trials).rss.argmin()]
    return position
