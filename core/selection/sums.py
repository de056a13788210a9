"""Grow sums of like terms, and trends with seasons, for as long as the evidence rises."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from core.functions.laws.law import MOST_DEGREE, NO_BASELINE
from core.functions.laws.sums import JUMPS, MOST_HARMONICS, SMOOTH_SUMS, Terms, seasons
from core.numerics.arrays import Floats
from core.selection.law_fits import ROUGH, LawFit, LawFitter, LawTrial
from core.selection.scoring import Scorer
from core.solvers.nonlinear.growth import longer, with_jumps_placed
from core.solvers.nonlinear.separable import Trial

_STEPS = 12
_POINTS_EACH = 2.5  # for each parameter; with fewer, a term may stand for a single point
_PATIENCE = 1  # rounds without a gain in evidence that are allowed
_BEHIND, _UNSOUND = 6.0, 3.0  # in log evidence
_LARGER = 1.3


@dataclass
class Leader:
    """The best model so far, which tells when a sum can no longer win."""

    evidence: float
    size: float


@dataclass(eq=False)
class _Growth(ABC):
    fitter: LawFitter
    last: LawFit | None = None
    best: LawFit | None = None
    evidence: float = -np.inf
    misses: int = 0
    _best_evidence: float = -np.inf

    @abstractmethod
    def moves(self) -> list[LawTrial]:
        """Starts that are a little more flexible than `last`."""

    def advance(self, fits: list[LawFit], scorer: Scorer, leader: Leader) -> None:
        """Go on from the best of these. It may pass through a fit that is not sound."""
        scores = [
            float(fit.evidence(scorer).max()) - (0 if fit.is_sound else _UNSOUND) for fit in fits
        ]
        self.last, evidence = (
            fits[int(np.argmax(scores))] if fits else None,
            max(scores, default=-np.inf),
        )
        self.misses = self.misses + 1 if evidence <= self.evidence else 0
        self.evidence = max(self.evidence, evidence)
        if self.last and self.last.is_sound and evidence > self._best_evidence:
            self.best, self._best_evidence = self.last, evidence
            if evidence > leader.evidence:
                leader.evidence, leader.size = evidence, self.last.size

    def may_win(self, leader: Leader) -> bool:
        """One that is larger than the leader, and still well behind it, will not catch up."""
        is_behind = self.evidence < leader.evidence - _BEHIND
        if self.last is None or self.misses > (0 if is_behind else _PATIENCE):
            return False
        return not (is_behind and self.last.size >= _LARGER * leader.size)

    def _unexplained(self, baseline: int) -> Floats:
        target = self.fitter.target
        if self.last:
            return self.last.residuals / np.abs(self.fitter.sample.y).max()
        columns = target.baseline[: max(baseline, 1)]
        weights = np.linalg.lstsq((columns * target.root).T, target.y * target.root)[0]
        return np.asarray(target.y - weights @ columns)


@dataclass(eq=False, kw_only=True)
class _LikeTerms(_Growth):
    terms: Terms

    def moves(self) -> list[LawTrial]:
        terms, placement, target = self.terms, self.fitter.placement, self.fitter.target
        empty = Trial(placement.empty_sum(terms), np.empty(0), terms.degrees[0] + 1)
        trial, trials = self.last.trial if self.last else empty, []
        if not trial.model.cube.exists:
            return []
        if trial.model.sizes[0] < terms.most and terms is JUMPS:
            trials = [with_jumps_placed(target, trial, added=1)]
        elif trial.model.sizes[0] < terms.most:
            pool = placement.starts(terms.single, target, self._unexplained(trial.baseline))
            trials = longer(target, trial, pool)
        if self.last and self.last.degree < terms.degrees[1]:
            raised = trial._replace(baseline=trial.baseline + 1)
            trials.append(with_jumps_placed(target, raised) if terms is JUMPS else raised)
        return [LawTrial(terms.law(each.model.sizes[0]), each) for each in trials]


@dataclass(eq=False, kw_only=True)
class _Seasons(_Growth):
    growth: bool

    def moves(self) -> list[LawTrial]:
        placement, target = self.fitter.placement, self.fitter.target
        if not self.last:
            law = seasons(2, int(self.growth))
            model, baseline = placement.formula(law), 0 if self.growth else MOST_DEGREE
            if not model.cube.exists:
                return []
            starts = placement.starts(law, target, self._unexplained(MOST_DEGREE + 1))
            best = starts[target.screen(model.columns(starts, target.x), baseline)[1].argmin()]
            return [self._move(2, best, baseline)]
        trial = self.last.trial
        harmonics, position = trial.model.sizes[0] // 2, trial.position
        moves = [self._move(harmonics + n, position, trial.baseline) for n in (1, 2, -1)]
        if not self.growth:
            moves += [self._move(harmonics, position, trial.baseline + n) for n in (1, -1)]
        elif len(position) == 2:
            moves.append(self._move(harmonics, np.append(position, 0.5), 0))
        return [move for move in moves if self._allows(move)]

    def _move(self, harmonics: int, position: Floats, baseline: int) -> LawTrial:
        law = seasons(min(max(harmonics, 1), MOST_HARMONICS), len(position) - 1)
        return LawTrial(law, Trial(self.fitter.placement.formula(law), position, baseline))

    def _allows(self, move: LawTrial) -> bool:
        """No harmonic may reach the Nyquist limit, and something must change."""
        assert self.last
        shortest = float(self.last.values["period"]) / (move.trial.model.sizes[0] // 2)
        is_new = (move.law, move.degree) != (self.last.law, self.last.degree)
        in_range = self.growth or NO_BASELINE < move.degree <= MOST_DEGREE
        return is_new and in_range and shortest > 2.05 * self.fitter.placement.extent.gap


def grow_sums(fitter: LawFitter, scorer: Scorer, leader: Leader) -> list[LawFit]:
    """The best of each kind. All the kinds take each step together."""
    growths: list[_Growth] = [_LikeTerms(fitter, terms=each) for each in (*SMOOTH_SUMS, JUMPS)]
    growths += [_Seasons(fitter, growth=each) for each in (False, True)]
    active, most = growths, min(fitter.most_parameters, len(fitter.sample.y) / _POINTS_EACH)
    while active:
        moves = [
            (move, each) for each in active for move in each.moves() if move.trial.size <= most
        ]
        fits = fitter.fit([move for move, _ in moves], _STEPS, ROUGH)
        owners = {move.law: growth for move, growth in moves}
        for growth in active:
            growth.advance([fit for fit in fits if owners[fit.law] is growth], scorer, leader)
        active = [growth for growth in active if growth.may_win(leader)]
    return [growth.best for growth in growths if growth.best]
