"""The groups' results as columns to read and to sort."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from app.document.formula_columns import column_of
from app.pipeline import Analysis
from app.report.groups import group_rows
from app.report.metrics import metrics_for
from app.report.noise import outlier_notice
from app.report.numbers import with_error
from app.report.parameters import entries_of, line_terms
from app.report.typeset import readable

_MOST_ESTIMATES = 60  # columns; a copy has them all
_FIGURES = ("r_squared", "accuracy")


class SheetColumn(NamedTuple):
    title: str
    about: str
    texts: list[str]
    keys: Sequence[Any]  # to sort by; None where there is nothing
    is_text: bool = False

    def order(self, descending: bool) -> list[int]:
        """Rows with nothing come last either way."""
        rows = range(len(self.keys))
        known = [row for row in rows if self.keys[row] is not None]
        known.sort(key=self.keys.__getitem__, reverse=descending)
        return known + [row for row in rows if self.keys[row] is None]


def group_sheet(analysis: Analysis) -> list[SheetColumn]:
    rows = group_rows(analysis, with_intervals=False)
    names, points = [row.name for row in rows], [row.points or None for row in rows]
    counts = [f"{count:,}" if count else "" for count in points]
    project, by = analysis.project, analysis.project.roles.groups
    is_of_one_column = len(by) == 1 and not project.roles.more_y
    title = column_of(project.source.table, by[0]).name if is_of_one_column else "group"
    columns = [
        SheetColumn(title, "The group's name.", names, [*map(_natural, names)], True),
        SheetColumn("points", "How many points were fitted.", counts, points),
    ]
    headings = _headings(analysis)
    terms = dict.fromkeys([*headings, *(term for row in rows for term in row.estimates)])
    for term in list(terms)[:_MOST_ESTIMATES]:
        found = [row.estimates.get(term) for row in rows]
        title, meaning = headings.get(term, (readable(term), ""))
        texts = [with_error(each[0], each[1]) if each else "" for each in found]
        keys = [_finite(each[0]) if each else None for each in found]
        about = f"{meaning}\nThe value ± its standard error.".strip()
        columns.append(SheetColumn(title, about, texts, keys))
    for metric in metrics_for(analysis.project):
        if metric.field in _FIGURES:
            texts = [metric.text(row.metrics) if row.metrics else "" for row in rows]
            keys = [_finite(getattr(row.metrics, metric.field, None)) for row in rows]
            columns.append(SheetColumn(metric.label, metric.tip, texts, keys))
    notes = [row.note for row in rows]
    for each in analysis.of_each_group:
        notes[each.group] = f"{notes[each.group]} {outlier_notice(each)}".strip()
    about = "Why a group has no fit, or what to beware of."
    return [*columns, SheetColumn("notes", about, notes, [note or None for note in notes], True)]


def _headings(analysis: Analysis) -> dict[str, tuple[str, str]]:
    """The title and meaning of each term that has better than its own name."""
    if analysis.model.function.is_linear:
        return {term: (each.word, each.sentence) for term, each in line_terms(analysis).items()}
    return {
        each.term: (f"{each.label}, {each.tie}" if each.tie else each.label, each.meaning.sentence)
        for each in entries_of(analysis)
    }


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _natural(name: str) -> tuple[float, list[tuple[str, int]]]:
    """Numbers come first, by value; and “run 2” comes before “run 10”."""
    try:
        value = float(name)
    except ValueError:
        value = math.inf
    parts = re.findall(r"(\D*)(\d{0,18})", name.casefold())
    return math.inf if math.isnan(value) else value, [(a, int(b or -1)) for a, b in parts]
