"""The equation and its fitted values, as a figure states them."""

from typing import NamedTuple

from app.pipeline import Analysis
from app.report.numbers import near_one
from app.report.typeset import equation_lines, parameter_lines

_MOST_GROUPS = 8  # the values of more belong in a table


class Caption(NamedTuple):
    """Each list holds phrases, between which a line may break."""

    model: list[str]
    values: list[str]  # that hold for all the points
    of_groups: dict[str, list[str]]


def caption_of(analysis: Analysis, is_in_front: bool) -> Caption:
    """Of many groups it has the values only of one that `is_in_front`.

    It may take an equation's profile intervals, which are slow.
    """
    if analysis.groups is None:
        return Caption(equation_lines(analysis), parameter_lines(analysis) + _fit(analysis), {})
    basis, fitted = analysis.project.spec.basis, analysis.of_each_group
    model = [basis.describe()] if basis else equation_lines(analysis)
    shared = analysis.groups.shared
    common = [f"{line} (shared)" for term, line in _values(analysis) if term in shared]
    of_groups = {}
    if len(fitted) > _MOST_GROUPS:
        fitted = [analysis] if is_in_front else []
    for each in fitted:
        own = [line for term, line in _values(each) if term not in shared]
        title = analysis.project.group_title(each.group)
        of_groups[title] = equation_lines(each) + _fit(each) if basis else own
    return Caption(model, common, of_groups)


def _values(analysis: Analysis) -> list[tuple[str, str]]:
    return list(zip(analysis.terms, parameter_lines(analysis), strict=False))


def _fit(analysis: Analysis) -> list[str]:
    r_squared = analysis.metrics.r_squared if analysis.metrics else None
    weighted = "weighted " if analysis.model.likelihood.is_weighted else ""
    return [] if r_squared is None else [f"{weighted}R² = {near_one(r_squared)}"]
