"""The search for a curve: laws and bases, each under several accounts of the noise."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from core.data.binning import searched_rows
from core.data.dataset import whole_sample
from core.data.points import Sample
from core.data.sampling import logarithmic_axes
from core.data.survey import Survey
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.bases import Basis, Fourier, Polynomial
from core.functions.laws.ranges import Extent
from core.models import Auto, Correlated, Huber, Normal, noises_for
from core.models.candidate import Candidate
from core.numerics.arrays import TINY, Floats
from core.selection import bases
from core.selection.law_fits import LawFit
from core.selection.laws import finalists, find_laws, fits_of, refit, scored, strongest_period
from core.selection.noises import (
    Noise,
    equal_noise,
    first_noises,
    noises_about,
    outliers_from,
    with_correlations,
)
from core.selection.placing import Placement
from core.selection.ranking import Curve, Entry, leader, lost_evidence, ranked, shortlist
from core.selection.scoring import Scorer

_PLAUSIBLE = 6.0  # in log evidence; a noise that is further behind gets no fits of its own
_EVEN = 0.3  # gaps that vary by less, relative to their mean, are even
# In log evidence, what a model loses in one group of several where it is unsound, and at most.
_UNSOUND, _MOST_LOST = 3.0, 8.0


class Score(NamedTuple):
    """Of a model on one group."""

    entry: Entry
    is_sound: bool


class CurveSearch:
    def __init__(
        self, problem: FitProblem, family: str | None, laws: bool, common: Placement | None = None
    ) -> None:
        """`common` is the placement of all the groups, if this is one of them."""
        self._data, self._family, self._rows = problem.data, family, searched_rows(problem.data)
        self._sample = sample = self._rows.sample
        self._domain = domain = problem.quick_sample(problem.data)[1]
        self._is_binned = domain.inputs == 1 and problem.data.count > sample.count
        likelihood = problem.model.likelihood
        assert isinstance(likelihood, Normal)
        self._absolute = likelihood.error_bars and likelihood.absolute_sigma
        self._is_auto = isinstance(likelihood, Auto)
        bars = len(problem.data.edited.error_bars)
        self._kinds = set(noises_for(bars)) if self._is_auto else {likelihood.name}
        self._distinct = 1 + int(np.diff(sample.x[:, np.lexsort(sample.x)]).any(axis=0).sum())
        placement = period = None
        if domain.inputs == 1 and self._distinct > 2 and not domain.is_a_point and np.ptp(sample.y):
            placement = common or Placement(
                Extent.of(sample.x[0]), problem.names[0], logarithmic_axes(sample.x[0], sample.y)[0]
            )
            period = strongest_period(sample, placement) if family == Fourier.name else None
        self._placement = placement if laws and sample.count >= bases.FEWEST_FOR_SMOOTH else None
        self._families = bases.families(sample.x, domain, self._distinct, family, period)

    def run(self) -> list[tuple[Candidate, float]]:
        """Each candidate with its log evidence, best first."""
        if best := self.shortlist():
            best[0] = self._on_every_point(best[0])
            return self.candidates(best, best[0])
        scorer = self._scorer([equal_noise(self._sample)])
        basis = bases.defaults(self._family or Polynomial.name, scorer, self._domain)
        return [(Candidate(basis, basis.default_lambda), 0.0)]

    def candidates(self, entries: list[Entry], own: Entry | None) -> list[tuple[Candidate, float]]:
        """`own` is the best fit of these points."""
        noise = self._noise_of_points(own) if own else None
        return [(self._candidate(each, noise or each.noise), each.evidence) for each in entries]

    @property
    def signal(self) -> float:
        """The spread of y, over that of the steps between neighbours."""
        y = self._sample.y
        return float(np.var(y) / (np.square(np.diff(y)).sum() / len(y) + TINY))

    def scores(self, nominees: list[Curve], kinds: set[str]) -> dict[str, dict[Hashable, Score]]:
        """Of other groups' models, under equal noise and those of these kinds that suit."""
        sample, equal = self._sample, equal_noise(self._sample)
        found = {Normal.name: self._scores(nominees, [equal])}
        entries = [score.entry for score in found[Normal.name].values()]
        if not entries or kinds <= {Normal.name}:
            return found
        fitted = leader(entries, sample).curve.predict(sample.x)
        for noise in noises_about(sample, fitted, self._kinds | {Normal.name}):
            if noise.kind in kinds - {Normal.name}:  # outliers may be in only some groups
                noises = [noise] if noise.is_unequal else [noise, equal]
                found[noise.kind] = self._scores(nominees, noises)
        return found

    def _scores(self, nominees: list[Curve], noises: list[Noise]) -> dict[Hashable, Score]:
        sample, scorer, domain = self._sample, self._scorer(noises), self._domain
        wanted = dict.fromkeys(map(_identity, nominees))
        entries = bases.polynomials(scorer, domain, self._distinct)
        for basis in dict.fromkeys(each.function for each in nominees if each.lam):
            if isinstance(basis, Basis) and self._distinct >= bases.FEWEST_FOR_SMOOTH:
                with suppress(FitError, np.linalg.LinAlgError):  # it has no value at some x
                    entries.append(bases.smooth(basis, scorer, domain))
        if self._placement:
            laws = [each for each in nominees if isinstance(each, LawFit)]
            entries += scored(fits_of(laws, noises[0].weigh(sample), self._placement), scorer)
        found: dict[Hashable, Score] = {}
        for entry in sorted(entries, key=lambda each: -each.evidence):
            curve, model = entry.curve, _identity(entry.curve)
            best = found[model].entry.evidence if model in found else -np.inf
            if model not in wanted or not entry.evidence > best:
                continue
            lost = min(lost_evidence(entry, sample), _MOST_LOST)
            is_sound = lost < _MOST_LOST and (not isinstance(curve, LawFit) or curve.is_sound)
            evidence = entry.evidence - max(lost, 0.0 if is_sound else _UNSOUND)
            if evidence > best:
                found[model] = Score(entry._replace(evidence=evidence), is_sound)
        return found

    def shortlist(self) -> list[Entry]:
        """Best first; empty if there is nothing to search."""
        sample, placement = self._sample, self._placement
        scorer = self._scorer(first_noises(sample, self._kinds))
        entries, laws = self._bases(scorer), list[LawFit]()
        if not entries:
            return []
        for noise in self._plausible(entries, scorer):
            if placement:
                weighed = noise.weigh(sample)
                laws += find_laws(weighed, placement, self._domain, self._kinds, self._absolute)

        entries += scored(laws, scorer)

        # The leader's residuals tell more of the noise than the data alone did.
        fitted = leader(entries, sample).curve.predict(sample.x)
        noises = [
            n for n in self._likely_noises(sample, fitted, _PLAUSIBLE) if n.kind != Normal.name
        ]
        line = np.vstack([np.ones(len(fitted)), Polynomial(1).values(sample.x, self._domain)])
        noises = [n for n in noises if not n.correlation] + outliers_from(sample, line, self._kinds)
        if noises:
            scorer = self._scorer(noises)
            entries += self._bases(scorer) + scored(laws, scorer)
            if placement and (noise := leader(entries, sample).noise) in scorer.noises:
                refitted = refit(finalists(laws, scorer), noise.weigh(sample), placement)
                entries += scored(refitted, scorer)
        return shortlist(entries, sample)

    def _scorer(self, noises: list[Noise]) -> Scorer:
        noises = with_correlations(noises, self._sample, self._kinds)
        return Scorer(self._sample, noises, self._absolute, self._rows.resolution)

    def _bases(self, scorer: Scorer) -> list[Entry]:
        entries, edf = [], min(self._distinct / 2, 12.0)
        if self._family in (None, Polynomial.name):
            entries = bases.polynomials(scorer, self._domain, self._distinct)
        plain = [n for n, noise in enumerate(scorer.noises) if noise.is_plain]
        for family in self._families:
            entries.append(family.climb(scorer, self._domain, edf, range(len(scorer.noises))))
            edf = entries[-1].curve.size
            if plain and not entries[-1].noise.is_plain:  # in case that proves not to suit
                entries.append(replace(family).climb(scorer, self._domain, edf, plain))
        return entries

    def _plausible(self, entries: list[Entry], scorer: Scorer) -> list[Noise]:
        """The weights under which laws are fitted. What bases take for outliers may be a peak."""
        floor = leader(entries, self._sample).evidence - _PLAUSIBLE
        near = takewhile(lambda entry: entry.evidence > floor, ranked(entries, self._sample))
        kinds = {entry.noise.kind for entry in near}
        if kinds <= {Huber.name}:
            kinds.add(scorer.noises[0].kind)
        return [noise for noise in scorer.noises if noise.kind in kinds and not noise.correlation]

    def _on_every_point(self, winner: Entry) -> Entry:
        """Bins place a jump only to within a bin, and the final fit cannot move it."""
        fit, placement = winner.curve, self._placement
        if placement and isinstance(fit, LawFit) and fit.has_jumps and self._is_binned:
            placed = refit([fit], whole_sample(self._data).in_order(), placement)
            return winner._replace(curve=placed[0]) if placed else winner
        return winner

    def _noise_of_points(self, winner: Entry) -> Noise | None:
        """Where the rows are bins, whose means hide it."""
        if not self._is_binned:
            return None
        points = Survey(self._data).runs.sample(1.0)
        if self._rows.has_outliers:
            return replace(equal_noise(points), kind=Huber.name)
        return self._likely_noises(points, winner.curve.predict(points.x), 0.0)[0]

    def _likely_noises(self, sample: Sample, fitted: Floats, margin: float) -> list[Noise]:
        """Those whose log evidence, about this curve, is within `margin` of the best."""
        noises = with_correlations(noises_about(sample, fitted, self._kinds), sample, self._kinds)
        scores = Scorer(sample, noises).parametric(fitted[None], sample.x[:0], sample.y - fitted)
        return [
            n for n, score in zip(noises, scores, strict=True) if not score < scores.max() - margin
        ]

    def _candidate(self, entry: Entry, noise: Noise) -> Candidate:
        """A correlation beside a penalty, or of many or uneven x, is left to Auto's intervals."""
        curve, kind = entry.curve, noise.kind if self._is_auto else None
        if kind == Normal.name and noise.correlation:
            gaps = np.diff(self._sample.x[0])
            is_plain = noise is entry.noise and not curve.lam and gaps.std() < _EVEN * gaps.mean()
            kind = Correlated.name if is_plain else None
        # An automatic λ would take correlated noise for a part of the curve.
        is_correlated = noise.correlation or entry.noise.correlation
        lam = float(f"{curve.lam:.2g}") if is_correlated or not curve.lam else None
        return Candidate(curve.function, lam, kind)


def _identity(curve: Curve) -> Hashable:
    """What is the same in one model's fits of different groups."""
    return curve.function.for_other_data(), bool(curve.lam)
