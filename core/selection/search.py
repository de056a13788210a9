"""Climb each ladder of models, and rank the best of each."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.bases import FAMILIES, Basis, Polynomial
from core.errors import BasisFitError, FitError
from core.evidence import FEWEST_POINTS
from core.points import Sample
from core.progress import checkpoint
from core.selection.clues import Clues
from core.selection.judges import ClassJudge, CurveJudge
from core.selection.ladders import Ladder, curve_ladders, general_ladders, plain_priors
from core.span import Span

MOST_CANDIDATES = 8
_MOST_PLAIN = 3  # unpenalised polynomials in the list
_DEFAULTS_PRIOR = -5.0
_HOPE = 8  # a climb ends once this many more gains like its last could not take the lead

Judge = CurveJudge | ClassJudge


@dataclass(frozen=True)
class Candidate:
    basis: Basis
    lam: float | None  # None is automatic
    evidence: float  # its natural logarithm, with the prior; only differences mean anything


class _Step(NamedTuple):
    candidate: Candidate
    edf: float


def rank_models(
    sample: Sample, span: Span, classes: bool = False, families: Collection[str] | None = None
) -> list[Candidate]:
    """The most evident model, then runners-up of other kinds.

    `families` restricts the search; one of them with nothing to search gives its defaults.
    """
    names = set(FAMILIES if families is None else families)
    if not names or not names <= set(FAMILIES):
        raise FitError(f"The search needs some of these bases: {', '.join(FAMILIES)}.")
    Polynomial(1).check_names(span.names)  # past this limit no model can use every input

    judge = ClassJudge(sample, span) if classes else CurveJudge(sample, span)
    found = _searched(judge, names)
    if families is not None:
        searched = {candidate.basis.name for candidate in found}
        refusals = []
        for name in sorted(names - searched):
            try:
                found.append(_defaults(FAMILIES[name](), judge))
            except BasisFitError as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[0]
    if isinstance(judge, ClassJudge):
        found = [_unshrunk(candidate, judge) for candidate in found]
    return _best(found, MOST_CANDIDATES)


def _searched(judge: Judge, names: Collection[str]) -> list[Candidate]:
    places = _places(judge.sample)
    found: list[Candidate] = []
    if isinstance(judge, CurveJudge) and Polynomial.name in names:
        found += _plain_polynomials(judge, places)
    edf = None
    for ladder in _ladders(judge, places):
        if ladder.family.name in names and ladder.rungs and (edf is None or not ladder.reserve):
            lead = max((candidate.evidence for candidate in found), default=-math.inf)
            tried = _climb(ladder, judge, edf, lead)
            found += _best([step.candidate for step in tried], ladder.listed)
            if edf is None:
                edf = max(tried, key=lambda step: step.candidate.evidence).edf
    return found


def _places(sample: Sample) -> int:
    """How many different inputs there are."""
    ordered = sample.x[:, np.lexsort(sample.x)]
    return 1 + int(np.diff(ordered).any(axis=0).sum())


def _plain_polynomials(judge: CurveJudge, places: int) -> list[Candidate]:
    checkpoint()
    priors = plain_priors(judge.span, judge.sample.count, places)
    evidence = judge.polynomials(max(priors)).tolist()
    found = [Candidate(Polynomial(k), 0.0, evidence[k] + prior) for k, prior in priors.items()]
    return _best(found, _MOST_PLAIN)


def _ladders(judge: Judge, places: int) -> Iterable[Ladder]:
    span = judge.span
    if isinstance(judge, ClassJudge):
        return general_ladders(span, places, classes=True)
    if places < FEWEST_POINTS or span.is_a_point:
        return ()
    if span.inputs > 1:
        return general_ladders(span, places, classes=False)
    return curve_ladders(Clues(judge.sample, span), span, places)


def _climb(ladder: Ladder, judge: Judge, edf: float | None, lead: float) -> list[_Step]:
    """The rungs tried on the way to a ladder's best.

    `edf` is how flexible the curve needs to be, if that is known; `lead` is the evidence to beat.
    """
    tried: dict[int, _Step] = {}

    def evidence(index: int) -> float:
        if index not in tried:
            checkpoint()
            rung = ladder.rungs[index]
            basis = ladder.make(rung)
            verdict = judge(basis, None)
            prior = ladder.prior - ladder.thrift * math.log(rung)
            tried[index] = _Step(Candidate(basis, None, verdict.evidence + prior), verdict.edf)
        return tried[index].candidate.evidence

    indices = range(len(ladder.rungs))
    if ladder.start is None or (ladder.start and edf is None):
        for index in indices:
            evidence(index)
        return list(tried.values())
    wanted = ladder.start * (edf or 0)
    best = min(indices, key=lambda index: abs(ladder.rungs[index] - wanted))
    evidence(best)
    for step in (1, -1):
        index = best + step
        while index in indices and abs(index - best) <= ladder.patience:
            gain = evidence(index) - evidence(best)
            if gain > 0:
                best = index
                if ladder.patience == 1 and evidence(best) + _HOPE * gain < lead:
                    break
            index += step
    return list(tried.values())


def _defaults(basis: Basis, judge: Judge) -> Candidate:
    checkpoint()
    basis.check_names(judge.span.names)
    defined = basis.defined(judge.sample.x, judge.span.names)
    if defined is not None and not defined.all():
        raise FitError(f"The {basis.name} basis has no value at some of these points.")
    lam = basis.default_lambda if isinstance(judge, CurveJudge) else None
    return Candidate(basis, lam, judge(basis, lam).evidence + _DEFAULTS_PRIOR)


def _unshrunk(candidate: Candidate, judge: ClassJudge) -> Candidate:
    """A straight boundary is ordinary logistic regression, where that has a solution."""
    if candidate.basis == Polynomial(1) and judge.overlap(candidate.basis):
        return replace(candidate, lam=0.0)
    return candidate


def _best(candidates: list[Candidate], most: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.evidence)[:most]
