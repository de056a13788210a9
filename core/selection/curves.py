"""The search for a curve: laws, sums and bases, each under several accounts of the noise."""

import math
from bisect import insort
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.data.survey import Survey
from core.fitting import FitProblem
from core.functions.bases import Polynomial
from core.functions.laws import LAWS
from core.functions.laws.ranges import Extent
from core.functions.predictor import Fit
from core.models import Auto, Correlated, Huber, Model, Normal, Ridge, noises_for
from core.models.candidate import Candidate
from core.numerics.arrays import Floats
from core.selection import bases
from core.selection.bases import BasisFit
from core.selection.laws import FINE, LawFit, LawFitter, LawTrial
from core.selection.noises import (
    Noise,
    first_noises,
    noises_about,
    outliers_from,
    with_correlations,
)
from core.selection.placing import Placement
from core.selection.rows import binned, coarsest, searched_rows
from core.selection.scoring import Scorer
from core.selection.sums import Leader, grow_sums
from core.solvers.nonlinear.growth import with_jumps_placed

MOST_CANDIDATES = 6
_TABLE_ROWS = 72  # bins on which the whole table is fitted
_FINALISTS = 10
_PLAUSIBLE = 8.0  # in log evidence; a noise that is further behind gets no fits of its own
_OUT_OF_REACH = 60.0  # a model that is further behind is not refined
_SWING = 0.35  # of the range of y: how far beyond it a curve may go between points
_FEWEST_FOR_AUTOMATIC = 30  # with fewer points, the search's own λ is kept
_LOST = -1e300
_EVEN = 0.3  # gaps that vary by less, relative to their mean, are even


class _Entry(NamedTuple):
    evidence: float
    noise: Noise
    fit: LawFit | BasisFit
    is_checked: bool = False

    @property
    def kind(self) -> object:
        """Entries of one kind are not worth listing twice."""
        if isinstance(self.fit, LawFit):
            return self.fit.law.name
        degree = min(self.fit.basis.size(1), 2) if not self.fit.lam else None
        return self.fit.basis.name, degree


class CurveSearch:
    def __init__(self, problem: FitProblem, family: str | None, laws: bool) -> None:
        self._problem, self._family = problem, family
        self._solved = cache(self._solve)
        self._rows = searched_rows(problem.data)
        self._sample = sample = self._rows.sample
        self._domain = problem.quick_sample(problem.data)[1]
        likelihood = problem.model.likelihood
        assert isinstance(likelihood, Normal)
        self._absolute = likelihood.error_bars and likelihood.absolute_sigma
        self._is_auto = isinstance(likelihood, Auto)
        bars = len(problem.data.edited.error_bars)
        self._kinds = set(noises_for(bars)) if self._is_auto else {likelihood.name}
        if likelihood.resists_outliers or likelihood.name == Correlated.name:
            self._kinds.add(Normal.name)
        self._distinct = 1 + int(np.diff(sample.x[:, np.lexsort(sample.x)]).any(axis=0).sum())
        self._families = bases.families(sample.x, self._domain, self._distinct, family)
        is_curve = self._domain.inputs == 1 and self._distinct > 2 and np.ptp(sample.y) > 0
        self._placement = (
            Placement(Extent.of(sample.x[0]), problem.names[0]) if laws and is_curve else None
        )

    def run(self) -> list[tuple[Candidate, float]]:
        """Each candidate with its log evidence, best first."""
        noises = first_noises(self._sample, self._kinds)
        scorer = self._scorer(self._sample, noises)
        entries = self._bases(scorer)
        if not entries:
            basis = bases.defaults(self._family or Polynomial.name, scorer, self._domain)
            return [(Candidate(basis, basis.default_lambda), 0.0)]
        laws: list[LawFit] = []
        if self._placement:
            for noise in self._plausible(scorer, _best(entries)):
                laws += self._laws(noise.weigh(self._sample))
        leader = next(self._ranked(entries + _scored(laws, scorer)))

        # The leader's residuals tell more of the noise than the data alone did.
        fitted = self._fitted(leader)
        noises = noises_about(self._sample, fitted, self._kinds)
        line = np.vstack([np.ones(len(fitted)), Polynomial(1).values(self._sample.x, self._domain)])
        noises += outliers_from(self._sample, line, self._kinds)
        scorer = self._scorer(self._sample, noises)
        entries = self._bases(scorer)
        scored = _scored(laws, scorer)
        leader = next(self._ranked(entries + scored))
        if leader.noise.kind != Normal.name:
            finalists = [e.fit for e in _finalists(scored, len(laws)) if isinstance(e.fit, LawFit)]
            scored += _scored(self._refit(finalists, leader.noise.weigh(self._sample)), scorer)
        return self._listed(entries + scored)

    def _scorer(self, sample: Sample, noises: list[Noise]) -> Scorer:
        resolution = self._rows.resolution if sample is self._sample else 0.0
        noises = with_correlations(noises, sample, self._kinds)
        return Scorer(sample, noises, self._absolute, resolution)

    def _bases(self, scorer: Scorer) -> list[_Entry]:
        fits, edf = [], min(self._distinct / 2, 12.0)
        if self._family in (None, Polynomial.name):
            fits = bases.polynomials(scorer, self._domain, self._distinct)
        smooth: list[BasisFit] = []
        everything = range(len(scorer.noises))
        equal = [n for n in everything if not scorer.noises[n].is_unequal]
        for family in self._families:
            smooth.append(family.climb(scorer, self._domain, edf, everything))
            if equal and smooth[-1].noise not in equal:
                smooth.append(replace(family).climb(scorer, self._domain, edf, equal))
            edf = max(smooth, key=lambda fit: fit.evidence).edf
        return [_Entry(fit.evidence, scorer.noises[fit.noise], fit) for fit in fits + smooth]

    def _plausible(self, scorer: Scorer, leader: _Entry) -> list[Noise]:
        """The uncorrelated noises that suit the best basis."""
        white = [noise for noise in scorer.noises if not noise.correlation]
        if len(white) == 1 or not self._families:
            return white
        family = self._families[0]
        basis = leader.fit.basis if leader.fit.lam else family.make(family.sizes[family.index or 0])
        scores = [scorer.penalised(basis, self._domain, n).evidence for n in range(len(white))]
        return [
            n for n, score in zip(white, scores, strict=True) if score > max(scores) - _PLAUSIBLE
        ]

    def _laws(self, sample: Sample) -> list[LawFit]:
        """The finalists, found on bins of this weighted sample and then fitted to all of it."""
        assert self._placement
        coarse = coarsest(sample)
        few = binned(coarse, _TABLE_ROWS)
        waves = [
            law for law in LAWS.values() if any(r.role == "frequency" for r in law.ranges.values())
        ]
        fitter, scorer = LawFitter(coarse, self._placement), self._equal_scorer(coarse)
        if few is coarse:
            fits = fitter.fit_table(LAWS.values())
        else:
            fits = LawFitter(few, self._placement).fit_table(set(LAWS.values()) - set(waves))
            best = _finalists(_scored(fits, self._equal_scorer(few)), _FINALISTS)
            fits = self._refit([e.fit for e in best], coarse) + fitter.fit_table(waves)
        entries = _scored(fits, scorer)
        rivals = [*bases.polynomials(scorer, self._domain, fitter.distinct)]
        for family in self._families[:1]:
            rivals.append(replace(family).climb(scorer, self._domain, 1, range(len(scorer.noises))))
        leaders = [(fit.evidence, fit.edf) for fit in rivals]
        leader = Leader(*max(leaders + [(e.evidence, e.fit.trial.size) for e in entries]))
        entries += _scored(grow_sums(fitter, scorer, leader), scorer)
        entries = [entry for entry in entries if entry.evidence > leader.evidence - _OUT_OF_REACH]
        finalists: list[LawTrial] = [e.fit for e in _finalists(entries, _FINALISTS)]
        finalists += [  # a sum was grown on a constant, which it may not need
            LawTrial(fit.law, fit.trial._replace(baseline=0))
            for fit in finalists
            if fit.degree == 0 and fit.law.name not in LAWS
        ]
        return self._refit(finalists, sample)

    def _equal_scorer(self, sample: Sample) -> Scorer:
        return self._scorer(sample, [Noise(Normal.name, np.ones(len(sample.y)))])

    def _refit(self, trials: list[LawTrial], sample: Sample) -> list[LawFit]:
        assert self._placement
        fitter = LawFitter(sample, self._placement)
        starts = [
            LawTrial(t.law, with_jumps_placed(fitter.target, t.trial)) if t.has_jumps else t
            for t in trials
        ]
        return [fit for fit in fitter.fit(starts, 25, FINE) if fit.is_sound]

    def _fitted(self, entry: _Entry) -> Floats:
        if isinstance(entry.fit, LawFit):
            return self._sample.y - entry.fit.residuals
        return self._solved(entry.fit, entry.noise).predict(self._sample.x)

    def _solve(self, fit: BasisFit, noise: Noise) -> Fit:
        sample = noise.weigh(self._sample)
        if noise.correlation:
            sample = sample.with_correlation(noise.correlation * (np.arange(sample.count) > 0))
        model = Model(fit.basis, penalty=Ridge(fit.lam), bias=self._domain.bias)
        return model.solve(sample, self._domain).fit

    def _listed(self, entries: list[_Entry]) -> list[tuple[Candidate, float]]:
        """The best of each kind that stays near the data, with a smooth basis always among them."""
        listed: list[_Entry] = []

        def is_wanted(entry: _Entry) -> bool:
            is_basis = isinstance(entry.fit, BasisFit)
            is_first = is_basis and not any(
                isinstance(e.fit, BasisFit) and (e.fit.lam or not entry.fit.lam) for e in listed
            )
            has_room = is_first or len(listed) < MOST_CANDIDATES - 1
            return has_room and all(entry.kind != e.kind for e in listed)

        for entry in self._ranked(entries, is_wanted):
            listed.append(entry)  # noqa: PERF402  # `is_wanted` reads it
        return [(self._candidate(entry), entry.evidence) for entry in listed]

    def _ranked(
        self, entries: list[_Entry], is_wanted: Callable[[_Entry], bool] = lambda _: True
    ) -> Iterator[_Entry]:
        """Best first. The checks need a curve, so each is checked only when its turn comes."""
        pending = sorted(entries, key=lambda entry: entry.evidence)
        while pending:
            entry = pending.pop()
            if not is_wanted(entry):
                continue
            if entry.is_checked:
                yield entry
                continue
            lost = 0.0 if self._stays_near(entry) else math.inf
            if entry.noise.is_unequal and self._is_auto and not lost:
                lost = entry.noise.unsuitability(self._sample, self._fitted(entry))
            checked = entry._replace(evidence=max(entry.evidence - lost, _LOST), is_checked=True)
            insort(pending, checked, key=lambda entry: entry.evidence)

    def _stays_near(self, entry: _Entry) -> bool:
        """Whether, between the points, the curve keeps near the range of their y."""
        x, fit = self._sample.x, entry.fit
        if len(x) > 1 or (isinstance(fit, BasisFit) and fit.edf <= 2):
            return True
        between = (x[0, :-1] + np.diff(x[0]) * np.c_[[0.2, 0.5, 0.8]]).ravel()
        if isinstance(fit, LawFit):
            curve = fit.predict(between)
        else:
            curve = self._solved(entry.fit, entry.noise).predict(between[None])
        y = (
            self._sample.y[entry.noise.sd == 1]
            if entry.noise.kind == Huber.name
            else self._sample.y
        )
        reach = _SWING * np.ptp(y)
        return bool(y.min() - reach <= curve.min() and curve.max() <= y.max() + reach)

    def _candidate(self, entry: _Entry) -> Candidate:
        noise, is_correlated = self._noise_of_points(entry)
        if isinstance(entry.fit, LawFit):
            return Candidate(entry.fit.equation, 0.0, noise)
        is_own = not entry.fit.lam or is_correlated or self._sample.count < _FEWEST_FOR_AUTOMATIC
        return Candidate(entry.fit.basis, float(f"{entry.fit.lam:.2g}") if is_own else None, noise)

    def _noise_of_points(self, entry: _Entry) -> tuple[str | None, bool]:
        """What is to weight the fit, and whether neighbours correlate.

        None leaves it to Auto, whose intervals allow for a correlation between uneven x.
        """
        noise, data = entry.noise, self._problem.data
        is_correlated = noise.correlation > 0
        if data.count > self._sample.count and data.inputs == 1:  # bins hide the points' own noise
            points = Survey(data).runs.sample(1.0)
            fitted = np.interp(points.x[0], self._sample.x[0], self._fitted(entry))
            scorer = self._scorer(points, noises_about(points, fitted, self._kinds))
            scores = scorer.parametric(fitted[None], points.x[:0], points.y - fitted)
            noise = scorer.noises[int(scores.argmax())]
            is_correlated |= noise.correlation > 0
        kind = Huber.name if self._rows.has_outliers else noise.kind
        if kind == Normal.name and noise.correlation and data.count <= FEW_POINTS:
            gaps = np.diff(self._sample.x[0])
            kind = Correlated.name if gaps.std() < _EVEN * gaps.mean() else kind
        return (kind if self._is_auto and kind != Normal.name else None), is_correlated


def _scored(fits: list[LawFit], scorer: Scorer) -> list[_Entry]:
    scores = [np.nan_to_num(fit.evidence(scorer), nan=-np.inf) for fit in fits]
    return [
        _Entry(float(each[noise]), scorer.noises[noise], fit)
        for fit, each in zip(fits, scores, strict=True)
        for noise in scorer.best_noises(each)
    ]


def _best(entries: list[_Entry]) -> _Entry:
    return max(entries, key=lambda entry: entry.evidence)


def _finalists(entries: list[_Entry], most: int) -> list[_Entry]:
    """The best fit of each law and baseline, for the best of those."""
    best: dict[object, _Entry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.evidence):
        best.setdefault((entry.fit.law, entry.fit.degree), entry)
    return list(best.values())[:most]
