"""Model search: hill-climb each sequence of models by evidence, and rank the best of each."""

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
_LOOKAHEAD = 8  # a climb ends if this many more gains like its last would not reach the best

Scorer = CurveScorer | ClassScorer


@dataclass(frozen=True)
class Candidate:
    basis: Basis
    lam: float | None  # None is automatic
    evidence: float  # its natural logarithm, with the prior; only differences mean anything


class _Trial(NamedTuple):
    candidate: Candidate
    edf: float


def rank_models(
    sample: Sample, domain: Domain, classes: bool = False, families: Collection[str] | None = None
) -> list[Candidate]:
    """Candidates by falling evidence; each of `families` with no sequence gives its defaults."""
    names = set(FAMILIES if families is None else families)
    if not names or not names <= set(FAMILIES):
        raise FitError(f"The search needs some of these bases: {', '.join(FAMILIES)}.")
    Polynomial(1).check_names(domain.names)  # past this limit no model can use every input

    scorer = ClassScorer(sample, domain) if classes else CurveScorer(sample, domain)
    found = _search(scorer, names)
    if families is not None:
        searched = {candidate.basis.name for candidate in found}
        errors = []
        for name in sorted(names - searched):
            try:
                found.append(_defaults(FAMILIES[name](), scorer))
            except BasisFitError as error:
                errors.append(error)
        if not found:
            raise errors[0]
    if isinstance(scorer, ClassScorer):
        found = [_without_penalty(candidate, scorer) for candidate in found]
    return _best(found, MOST_CANDIDATES)


def _search(scorer: Scorer, names: Collection[str]) -> list[Candidate]:
    distinct = _distinct_inputs(scorer.sample)
    found: list[Candidate] = []
    if isinstance(scorer, CurveScorer) and Polynomial.name in names:
        found += _plain_polynomials(scorer, distinct)
    edf = None
    for sequence in _sequences(scorer, distinct):
        if sequence.family.name not in names or not sequence.sizes:
            continue
        if edf is None or not sequence.fallback:
            to_beat = max((candidate.evidence for candidate in found), default=-math.inf)
            tried = _hill_climb(sequence, scorer, edf, to_beat)
            found += _best([trial.candidate for trial in tried], sequence.listed)
            if edf is None:
                edf = max(tried, key=lambda trial: trial.candidate.evidence).edf
    return found


def _distinct_inputs(sample: Sample) -> int:
    """How many different inputs there are."""
    ordered = sample.x[:, np.lexsort(sample.x)]
    return 1 + int(np.diff(ordered).any(axis=0).sum())


def _plain_polynomials(scorer: CurveScorer, distinct: int) -> list[Candidate]:
    checkpoint()
    priors = plain_priors(scorer.domain, scorer.sample.count, distinct)
    evidence = scorer.polynomials(max(priors)).tolist()
    found = [Candidate(Polynomial(k), 0.0, evidence[k] + prior) for k, prior in priors.items()]
    return _best(found, _MOST_PLAIN)


def _sequences(scorer: Scorer, distinct: int) -> Iterable[ModelSequence]:
    domain = scorer.domain
    if isinstance(scorer, ClassScorer):
        return general_sequences(domain, distinct, classes=True)
    if distinct < FEWEST_POINTS or domain.is_a_point:
        return ()
    if domain.inputs > 1:
        return general_sequences(domain, distinct, classes=False)
    return curve_sequences(Heuristics(scorer.sample, domain), domain, distinct)


def _hill_climb(
    sequence: ModelSequence, scorer: Scorer, edf: float | None, to_beat: float
) -> list[_Trial]:
    """Every model tried, starting near `edf` effective parameters if that is known."""
    tried: dict[int, _Trial] = {}

    def evidence(index: int) -> float:
        if index not in tried:
            checkpoint()
            size = sequence.sizes[index]
            basis = sequence.make(size)
            score = scorer(basis, None)
            prior = sequence.prior - sequence.complexity_penalty * math.log(size)
            tried[index] = _Trial(Candidate(basis, None, score.evidence + prior), score.edf)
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
                if sequence.patience == 1 and evidence(best) + _LOOKAHEAD * gain < to_beat:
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


def _without_penalty(candidate: Candidate, scorer: ClassScorer) -> Candidate:
    """A straight boundary is ordinary logistic regression, where that has a solution."""
    if candidate.basis == Polynomial(1) and scorer.overlap(candidate.basis):
        return replace(candidate, lam=0.0)
    return candidate


def _best(candidates: list[Candidate], most: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.evidence)[:most]
