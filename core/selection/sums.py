"""Grow sums of like terms, and trends with seasons, for as long as the evidence rises."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from core.functions.laws.law import MOST_DEGREE, NO_BASELINE
from core.functions.laws.sums import JUMPS, MOST_HARMONICS, PEAKS, SUMS, Terms, seasons
from core.numerics.arrays import Floats
from core.numerics.peaks import prominent_peaks
from core.selection.law_fits import ROUGH, LawFit, LawFitter, LawTrial
from core.selection.scoring import Scorer
from core.solvers.nonlinear.growth import longer, shorter, with_jumps_placed
from core.solvers.nonlinear.separable import Sum, Trial

_STEPS = 8
_POINTS_EACH = 2.5  # for each parameter; with fewer, a term may stand for a single point
_BEHIND, _UNSOUND = 6.0, 3.0  # in log evidence
_LARGER, _QUICKER = 1.4, 1.5
_DIPS = 1.3  # peaks point down if y reaches so much further below its median than above
_PLAIN, _FAINT = 4.0, 0.05  # least prominences: in sds of the noise, and of the range of y
_MANY_ROWS = 200  # on which every true term raises the evidence
_MOST_UNSOUND = 2
_MOST_MIXED = 3  # peaks of both signs


@dataclass
class Leader:
    """The best model so far, which tells when a sum can no longer win."""

    evidence: float
    size: float
    rss: float


@dataclass(eq=False)
class _Growth(ABC):
    fitter: LawFitter
    last: LawFit | None = None
    best: LawFit | None = None
    evidence: float = -np.inf
    _highest: float = -np.inf  # under any noise
    _stale: int = 0  # rounds since that rose
    _unsound: int = 0  # rounds in a row
    _is_close: bool = False  # to the leader
    _improved: bool = True
    _pace: float = 0.0  # the last fall in RSS, for each parameter that was added
    _best_evidence: float = -np.inf

    @abstractmethod
    def moves(self) -> list[LawTrial]:
        """Starts that are a little more flexible than `last`."""

    def advance(self, fits: list[LawFit], scorer: Scorer, leader: Leader) -> None:
        """Go on from the best of these, sound or not.

        Progress is judged under independent noise: a correlation would hide the missing terms.
        """
        before, self.last, evidence = self.last, None, -np.inf
        self._stale += 1
        for fit in fits:
            scores = fit.evidence(scorer)
            if scores.max() > self._highest:
                self._highest, self._stale = float(scores.max()), 0
            if fit.is_sound and scores.max() > self._best_evidence:
                self.best, self._best_evidence = fit, float(scores.max())
            if fit.is_sound and scores[0] > leader.evidence:
                leader.evidence, leader.size, leader.rss = (
                    scores[0],
                    fit.size,
                    self.fitter.rss(fit.residuals),
                )
            if (score := float(scores[0]) - (0 if fit.is_sound else _UNSOUND)) > evidence:
                self.last, evidence = fit, score
        self._improved, self.evidence = evidence > self.evidence, max(self.evidence, evidence)
        if self.last:
            self._unsound = 0 if self.last.is_sound else self._unsound + 1
            earlier = (self.fitter.rss(before.residuals), before.size) if before else (np.inf, 1)
            self._pace = (earlier[0] - self.fitter.rss(self.last.residuals)) / max(
                self.last.size - earlier[1], 1
            )

    def may_win(self, leader: Leader) -> bool:
        """One that is behind must be able to close the gap at its pace, and not be far larger."""
        is_noise_correlated = self._highest > leader.evidence + _BEHIND
        if is_noise_correlated and self._stale and len(self.fitter.sample.y) > _MANY_ROWS:
            return False
        self._is_close = self.evidence > leader.evidence - _BEHIND
        if self.last is None or self._is_close:
            return self.last is not None and self._improved
        if self._unsound >= _MOST_UNSOUND:
            return False
        room = min(_LARGER * leader.size, self._most_size) - self.last.size
        gap = self.fitter.rss(self.last.residuals) - leader.rss
        return room > 0 and (
            _QUICKER * self._pace * room > gap > 0 or (gap <= 0 and self._improved)
        )

    @property
    def _most_size(self) -> float:
        return 2 * MOST_HARMONICS + MOST_DEGREE + 2

    def _unexplained(self, baseline: int) -> Floats:
        target = self.fitter.target
        if self.last:
            return self.last.residuals / self.fitter.unit
        columns = target.baseline[: max(baseline, 1)]
        weights = np.linalg.lstsq((columns * target.root).T, target.y * target.root)[0]
        return np.asarray(target.y - weights @ columns)


@dataclass(eq=False, kw_only=True)
class _LikeTerms(_Growth):
    terms: Terms
    sign: float = 0.0  # of every weight; 0 allows both
    seen: Floats | None = None  # the places and widths of the peaks that a smooth curve shows

    @property
    def _most_terms(self) -> int:
        return _MOST_MIXED if self.terms in PEAKS and not self.sign else self.terms.most

    @property
    def _most_size(self) -> float:
        return self._most_terms * (len(self.terms.single.ranges) + 1) + self.terms.degrees[1] + 1

    def moves(self) -> list[LawTrial]:
        terms, placement, target = self.terms, self.fitter.placement, self.fitter.target
        empty = Trial(placement.empty_sum(terms), np.empty(0), terms.degrees[0] + 1)
        trial, trials = self.last.trial if self.last else empty, []
        if not trial.model.cube.exists:
            return []
        is_full = trial.model.sizes[0] >= self._most_terms
        if not is_full and terms is JUMPS:
            trials = [with_jumps_placed(target, trial, added=1)]
        elif not is_full:
            left = self._unexplained(trial.baseline)
            left = np.maximum(self.sign * left, 0.0) if self.sign else left
            pool = placement.starts(terms.single, target, left)
            trials = longer(target, trial, pool, self.sign)
        if not self.last and self.seen is not None and 1 < len(self.seen) <= terms.most:
            trials += [self._head_start(empty, self.seen)._replace(baseline=n) for n in (1, 2)]
        if self._is_close and trial.model.sizes[0] > 2 and terms is not JUMPS:
            trials.append(shorter(target, trial))
        for degree in (self.last.degree + 1, self.last.degree - 1) if self.last else ():
            if terms.degrees[0] <= degree <= terms.degrees[1]:
                moved = trial._replace(baseline=degree + 1)
                trials.append(with_jumps_placed(target, moved) if terms is JUMPS else moved)
        return [LawTrial.of_sum(terms, each) for each in trials]

    def _head_start(self, empty: Trial, peaks: Floats) -> Trial:
        """Among close peaks the first few explain little, so all that are plain start together."""
        assert isinstance(empty.model, Sum)
        terms = np.full((len(peaks), len(empty.model.names)), 0.5)
        for axis, values in enumerate(peaks.T):
            terms[:, axis] = empty.model.cube.position(values, axis)
        return Trial(replace(empty.model, count=len(peaks)), terms.ravel(), empty.baseline)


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
        return LawTrial(law, Trial(self.fitter.placement.formula(law), position, baseline), None)

    def _allows(self, move: LawTrial) -> bool:
        """No harmonic may reach the Nyquist limit, and something must change."""
        assert self.last
        shortest = float(self.last.values["period"]) / (move.trial.model.sizes[0] // 2)
        is_new = (move.law, move.degree) != (self.last.law, self.last.degree)
        in_range = self.growth or NO_BASELINE < move.degree <= MOST_DEGREE
        return is_new and in_range and shortest > 2.05 * self.fitter.placement.extent.gap


def grow_sums(fitter: LawFitter, scorer: Scorer, smooth: Floats, leader: Leader) -> list[LawFit]:
    """The best of each kind. `smooth` is a curve through the rows that leaves only noise.

    The scorer's first noise must be independent.
    """
    gaussian, lorentzian, voigt = PEAKS
    deviations = smooth - np.median(smooth)
    sign = -1.0 if -deviations.min() > _DIPS * deviations.max() else 1.0
    noise = float(np.std(fitter.sample.y - smooth))
    seen = prominent_peaks(
        fitter.target.x, sign * smooth, max(_PLAIN * noise, _FAINT * float(np.ptp(smooth)))
    )
    peaks = [
        _LikeTerms(fitter, terms=each, sign=sign, seen=seen) for each in (gaussian, lorentzian)
    ]
    growths: list[_Growth] = [_LikeTerms(fitter, terms=each) for each in (*SUMS, gaussian, JUMPS)]
    growths += [*peaks, *(_Seasons(fitter, growth=each) for each in (False, True))]
    _grow(growths, fitter, scorer, leader)
    if max(each.evidence for each in peaks) > leader.evidence - _BEHIND:
        growths.append(_LikeTerms(fitter, terms=voigt, sign=sign, seen=seen))
        _grow(growths[-1:], fitter, scorer, leader)
    return [growth.best for growth in growths if growth.best]


def _grow(growths: list[_Growth], fitter: LawFitter, scorer: Scorer, leader: Leader) -> None:
    """All take each step together."""
    most = min(fitter.most_parameters, len(fitter.sample.y) / _POINTS_EACH)
    while growths:
        moves = [
            (move, each) for each in growths for move in each.moves() if move.trial.size <= most
        ]
        fits = fitter.fit([move for move, _ in moves], _STEPS, ROUGH)
        owners = {move.trial.model: growth for move, growth in moves}
        for growth in growths:
            growth.advance(
                [fit for fit in fits if owners[fit.trial.model] is growth], scorer, leader
            )
        growths = [growth for growth in growths if growth.may_win(leader)]
