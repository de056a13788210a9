"""Climb each ladder of models, and rank the best of each."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.errors import BasisFitError, FitError
from core.functions.bases import FAMILIES, Basis, Polynomial
from core.numerics.progress import checkpoint
from core.selection.heuristics import Heuristics
from core.selection.scoring import ClassScorer, CurveScorer
from core.selection.search_space import (
    ModelSequence,
    curve_sequences,
    general_sequences,
    plain_priors,
)
from core.solvers.evidence import FEWEST_POINTS

MOST_CANDIDATES = 8
_MOST_PLAIN = 3  # unpenalised polynomials in the list
_DEFAULTS_PRIOR = -5.0
_HOPE = 8  # a climb ends once this many more gains like its last could not take the lead

Scorer = CurveScorer | ClassScorer


@dataclass(frozen=True)
class Candidate:
    basis: Basis
    lam: float | None  # None is automatic
    evidence: float  # its natural logarithm, with the prior; only differences mean anything


class _Step(NamedTuple):
    candidate: Candidate
    edf: float


def rank_models(
    sample: Sample, domain: Domain, classes: bool = False, families: Collection[str] | None = None
) -> list[Candidate]:
    """The most evident model, then runners-up of other kinds.

    `families` restricts the search; one of them with nothing to search gives its defaults.
    """
    names = set(FAMILIES if families is None else families)
    if not names or not names <= set(FAMILIES):
        raise FitError(f"The search needs some of these bases: {', '.join(FAMILIES)}.")
    Polynomial(1).check_names(domain.names)  # past this limit no model can use every input

    scorer = ClassScorer(sample, domain) if classes else CurveScorer(sample, domain)
    found = _searched(scorer, names)
    if families is not None:
        searched = {candidate.basis.name for candidate in found}
        refusals = []
        for name in sorted(names - searched):
            try:
                found.append(_defaults(FAMILIES[name](), scorer))
            except BasisFitError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[0]
    if isinstance(scorer, ClassScorer):
        found = [_unshrunk(candidate, scorer) for candidate in found]
    return _best(found, MOST_CANDIDATES)


def _searched(scorer: Scorer, names: Collection[str]) -> list[Candidate]:
    places = _places(scorer.sample)
    found: list[Candidate] = []
    if isinstance(scorer, CurveScorer) and Polynomial.name in names:
        found += _plain_polynomials(scorer, places)
    edf = None
    for sequence in _sequences(scorer, places):
        if (
            sequence.family.name in names
            and sequence.sizes
            and (edf is None or not sequence.reserve)
        ):
            lead = max((candidate.evidence for candidate in found), default=-math.inf)
            tried = _hill_climb(sequence, scorer, edf, lead)
            found += _best([step.candidate for step in tried], sequence.listed)
            if edf is None:
                edf = max(tried, key=lambda step: step.candidate.evidence).edf
    return found


def _places(sample: Sample) -> int:
    """How many different inputs there are."""
    ordered = sample.x[:, np.lexsort(sample.x)]
    return 1 + int(np.diff(ordered).any(axis=0).sum())


def _plain_polynomials(scorer: CurveScorer, places: int) -> list[Candidate]:
    checkpoint()
    priors = plain_priors(scorer.domain, scorer.sample.count, places)
    evidence = scorer.polynomials(max(priors)).tolist()
    found = [Candidate(Polynomial(k), 0.0, evidence[k] + prior) for k, prior in priors.items()]
    return _best(found, _MOST_PLAIN)


def _sequences(scorer: Scorer, places: int) -> Iterable[ModelSequence]:
    domain = scorer.domain
    if isinstance(scorer, ClassScorer):
        return general_sequences(domain, places, classes=True)
    if places < FEWEST_POINTS or domain.is_a_point:
        return ()
    if domain.inputs > 1:
        return general_sequences(domain, places, classes=False)
    return curve_sequences(Heuristics(scorer.sample, domain), domain, places)


def _hill_climb(
    sequence: ModelSequence, scorer: Scorer, edf: float | None, lead: float
) -> list[_Step]:
    """The rungs tried on the way to a ladder's best.

    `edf` is how flexible the curve needs to be, if that is known; `lead` is the evidence to beat.
    """
    tried: dict[int, _Step] = {}

    def evidence(index: int) -> float:
        if index not in tried:
            checkpoint()
            size = sequence.sizes[index]
            basis = sequence.make(size)
            score = scorer(basis, None)
            prior = sequence.prior - sequence.complexity_penalty * math.log(size)
            tried[index] = _Step(Candidate(basis, None, score.evidence + prior), score.edf)
        return tried[index].candidate.evidence

    indices = range(len(sequence.sizes))
    if sequence.start is None or (sequence.start and edf is None):
        for index in indices:
            evidence(index)
        return list(tried.values())
    wanted = sequence.start * (edf or 0)
    best = min(indices, key=lambda index: abs(sequence.sizes[index] - wanted))
    evidence(best)
    for step in (1, -1):
        index = best + step
        while index in indices and abs(index - best) <= sequence.patience:
            gain = evidence(index) - evidence(best)
            if gain > 0:
                best = index
                if sequence.patience == 1 and evidence(best) + _HOPE * gain < lead:
                    break
            index += step
    return list(tried.values())


def _defaults(basis: Basis, scorer: Scorer) -> Candidate:
    checkpoint()
    basis.check_names(scorer.domain.names)
    defined = basis.defined(scorer.sample.x, scorer.domain.names)
    if defined is not None and not defined.all():
        raise FitError(f"The {basis.name} basis has no value at some of these points.")
    lam = basis.default_lambda if isinstance(scorer, CurveScorer) else None
    return Candidate(basis, lam, scorer(basis, lam).evidence + _DEFAULTS_PRIOR)


def _unshrunk(candidate: Candidate, scorer: ClassScorer) -> Candidate:
    """A straight boundary is ordinary logistic regression, where that has a solution."""
    if candidate.basis == Polynomial(1) and scorer.overlap(candidate.basis):
        return replace(candidate, lam=0.0)
    return candidate


def _best(candidates: list[Candidate], most: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.evidence)[:most]
