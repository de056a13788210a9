"""Groups side by side: a row of results for each, and a sentence on how they differ."""

import math
from typing import NamedTuple

from app.pipeline import Analysis
from app.report.numbers import p_text
from app.report.record import derived
from app.report.typeset import readable
from core.errors import FitError
from core.groups import Difference
from core.inference.metrics import Metrics
from core.inference.uncertainty import Estimate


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


def differences_sentence(differences: list[Difference], level: float) -> str:
    """Such as “Vmax differs (p < 0.001); Km may be the same (p = 0.21).”"""
    tested = [each for each in differences if not math.isnan(each.p_value)]
    clauses = (
        f"{readable(term)} {'differs' if p < 1 - level else 'may be the same'} ({p_text(p)})"
        for term, _, p in sorted(tested, key=lambda each: each.p_value >= 1 - level)
    )
    return "; ".join(clauses) + "." if tested else ""


def failures(analysis: Analysis) -> list[str]:
    """A sentence for each group that has no fit."""
    groups = analysis.groups
    pairs = zip(groups.names, groups.results, strict=True) if groups else ()
    return [f"“{name}” has no fit. {each}" for name, each in pairs if isinstance(each, FitError)]


def _row(analysis: Analysis, with_intervals: bool) -> GroupRow:
    parts = [analysis.weights.tolist(), analysis.std_errors.tolist()]
    parts += [map(tuple, analysis.intervals.tolist())] if with_intervals else []
    estimates = dict(zip(analysis.terms, map(Estimate, *parts), strict=True))
    estimates |= derived(analysis, with_intervals)
    note = " ".join(analysis.fit.notices)
    return GroupRow(analysis.group_name, analysis.data.count, estimates, analysis.metrics, note)
