"""Groups side by side: a row of results for each, and a sentence on how they differ."""

import math
from typing import NamedTuple

from app.pipeline import Analysis
from app.report.numbers import p_text
from app.report.parameters import line_terms
from app.report.typeset import readable
from core.errors import FitError
from core.inference.metrics import Metrics
from core.inference.uncertainty import Estimate
from core.numerics.progress import checkpoint
lazy from app.report.record import derived

_MOST_FAILURES = 2


class GroupRow(NamedTuple):
    name: str
    points: int  # that were fitted
    estimates: dict[str, Estimate]  # the weights and then derived quantities; none if it failed
    metrics: Metrics | None
    note: str  # why it failed, or what the data cannot determine


def group_rows(analysis: Analysis, with_intervals: bool = True) -> list[GroupRow]:
    """An equation's intervals take many refits."""
    assert analysis.groups is not None
    if with_intervals:
        analysis.groups.find_intervals()
    fitted = {each.group: each for each in analysis.of_each_group}
    return [
        GroupRow(name, 0, {}, None, str(result))
        if isinstance(result, FitError)
        else _row(fitted[index], with_intervals)
        for index, (name, result) in enumerate(
            zip(analysis.groups.names, analysis.groups.results, strict=True)
        )
    ]


def differences_sentence(analysis: Analysis) -> str:
    """Such as “Vmax differs (p < 0.001); Km may be the same (p = 0.21).”"""
    differences, level = analysis.groups.differences if analysis.groups else [], analysis.level
    words = {term: meaning.word for term, meaning in line_terms(analysis).items()}
    tested = [each for each in differences if not math.isnan(each.p_value)]
    clauses = []
    for term, _, p in sorted(tested, key=lambda each: each.p_value >= 1 - level):
        finding = "differs" if p < 1 - level else "may be the same"
        clauses.append(f"{words.get(term) or readable(term)} {finding} ({p_text(p)})")
    return "; ".join(clauses) + "." if tested else ""


def failures(analysis: Analysis) -> list[str]:
    """A sentence for each group that has no fit."""
    results = analysis.groups.results if analysis.groups else ()
    return [
        f"“{analysis.project.group_title(group)}” has no fit. {each}"
        for group, each in enumerate(results)
        if isinstance(each, FitError)
    ]


def whose(analysis: Analysis, sentence: str) -> str:
    """With groups, the sentence follows the name of the one that it is about."""
    is_named = sentence and analysis.groups
    return f"{analysis.project.group_title(analysis.group)}: {sentence}" if is_named else sentence


def notices_of(front: Analysis, others: list[Analysis], chosen: int | None) -> list[str]:
    """The first few failures, led by that of the group `chosen`; then these fits' notices."""
    if front.groups is None:
        return list(front.notices)
    failed = [k for k, each in enumerate(front.groups.results) if isinstance(each, FitError)]
    pairs = sorted(zip(failed, failures(front), strict=True), key=lambda pair: pair[0] != chosen)
    lines = [sentence for _, sentence in pairs[:_MOST_FAILURES]]
    if len(failed) > _MOST_FAILURES:
        lines.append(f"In all, {len(failed):,} groups have no fit; the Groups tab says why.")
    fits = others or [front]
    common = [n for n in front.fit.notices if others and all(n in e.fit.notices for e in others)]
    lines += [n for n in front.data_notices if not any(n in line for line in lines)] + common
    return lines + [whose(e, n) for e in fits for n in e.fit.notices if n not in common]


def _row(analysis: Analysis, with_intervals: bool) -> GroupRow:
    checkpoint()
    parts = [analysis.weights.tolist(), analysis.std_errors.tolist()]
    parts += [map(tuple, analysis.intervals.tolist())] if with_intervals else []
    estimates = dict(zip(analysis.terms, map(Estimate, *parts, strict=True), strict=True))
    estimates |= derived(analysis, with_intervals, with_own=True)
    note = " ".join(analysis.fit.notices)
    return GroupRow(analysis.group_name, analysis.data.count, estimates, analysis.metrics, note)
