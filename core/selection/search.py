"""Climb each ladder of models, and rank the best of each."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np

from core.bases import FAMILIES, Basis, Polynomial
from core.errors import FitError
from core.evidence import FEWEST_POINTS
from core.points import Sample
from core.progress import checkpoint
from core.selection.clues import Clues
from core.selection.judges import ClassJudge, CurveJudge, Verdict
from core.selection.ladders import (
    Ladder,
    curve_ladders,
    general_ladders,
    plain_degrees,
    plain_prior,
)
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


def rank_models(
    sample: Sample, span: Span, classes: bool = False, families: Collection[str] | None = None
) -> list[Candidate]:
    """The most evident model, then runners-up of other kinds.

    `families` restricts the search; one of them with nothing to search gives its defaults.
    """
    names = _usable(families, span)
    places = _places(sample)
    judge = ClassJudge(sample, span) if classes else CurveJudge(sample, span)
    found: list[Candidate] = []
    if isinstance(judge, CurveJudge) and Polynomial.name in names:
        found += _plain_polynomials(judge, places)

    edf = None
    for ladder in _ladders(sample, span, places, classes):
        if ladder.family.name in names and ladder.rungs:
            lead = max((candidate.evidence for candidate in found), default=-math.inf)
            basis, verdict = _climb(ladder, judge, edf, lead)
            found.append(Candidate(basis, None, verdict.evidence))
            edf = verdict.edf if edf is None else edf

    searched = {candidate.basis.name for candidate in found}
    if families is not None:
        found += [_defaults(FAMILIES[name](), judge) for name in names if name not in searched]
    if isinstance(judge, ClassJudge):
        found = [_unshrunk(candidate, judge) for candidate in found]
    return _best(found, MOST_CANDIDATES)


def _usable(families: Collection[str] | None, span: Span) -> list[str]:
    """The families that can take these inputs, in the table's order."""
    for name in families or ():
        if name not in FAMILIES:
            raise FitError(f"There is no basis called {name}.")
    asked = [name for name in FAMILIES if families is None or name in families]
    if not asked:
        raise FitError("There is no basis to search.")
    usable = [name for name in asked if span.inputs <= FAMILIES[name].most_inputs]
    if not usable:
        FAMILIES[asked[0]]().check_names(span.names)
    return usable


def _places(sample: Sample) -> int:
    """How many different inputs there are."""
    ordered = sample.x[:, np.lexsort(sample.x)]
    return 1 + int(np.diff(ordered).any(axis=0).sum())


def _plain_polynomials(judge: CurveJudge, places: int) -> list[Candidate]:
    checkpoint()
    count = judge.sample.count
    degrees = plain_degrees(judge.span, count, places)
    evidence = judge.polynomials(degrees[-1]).tolist()
    found = [Candidate(Polynomial(k), 0.0, evidence[k] + plain_prior(k, count)) for k in degrees]
    return _best(found, _MOST_PLAIN)


def _ladders(sample: Sample, span: Span, places: int, classes: bool) -> Iterable[Ladder]:
    if classes:
        return general_ladders(span, places, classes)
    if places < FEWEST_POINTS or span.is_a_point:
        return ()
    if span.inputs > 1:
        return general_ladders(span, places, classes)
    return curve_ladders(Clues(sample, span), span, places)


def _climb(ladder: Ladder, judge: Judge, edf: float | None, lead: float) -> tuple[Basis, Verdict]:
    """The best model on a ladder. `edf` says how flexible the curve needs to be, if it is known."""
    tried: dict[int, tuple[Basis, Verdict]] = {}

    def evidence(index: int) -> float:
        if index not in tried:
            checkpoint()
            rung = ladder.rungs[index]
            basis = ladder.make(rung)
            verdict = judge(basis, None)
            prior = ladder.prior - ladder.thrift * math.log(rung)
            tried[index] = basis, Verdict(verdict.evidence + prior, verdict.edf)
        return tried[index][1].evidence

    indices = range(len(ladder.rungs))
    if ladder.start is None or (ladder.start and edf is None):
        return tried[max(indices, key=evidence)]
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
    return tried[best]


def _defaults(basis: Basis, judge: Judge) -> Candidate:
    checkpoint()
    basis.check_names(judge.span.names)
    lam = basis.default_lambda
    return Candidate(basis, lam, judge(basis, lam).evidence + _DEFAULTS_PRIOR)


def _unshrunk(candidate: Candidate, judge: ClassJudge) -> Candidate:
    """A straight boundary is ordinary logistic regression, where that has a solution."""
    if candidate.basis == Polynomial(1) and judge.overlap(candidate.basis):
        return replace(candidate, lam=0.0)
    return candidate


def _best(candidates: list[Candidate], most: int) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.evidence)[:most]
