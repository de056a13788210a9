"""A column of typed x or y values, read off the fit as a table."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from app.document.table import Column
from app.pipeline import Analysis
from app.report.numbers import coordinate, exact, interval_text, percent, to_error
from core.errors import BasisFitError, FitError
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint

MOST_VALUES = 10_000
UNREAD = "not a number"
Parser = Callable[[str, Column], float]


class Reading(NamedTuple):
    given: str  # as it was typed
    flag: str = ""
    found: float = math.nan
    ends: tuple[float, ...] = (math.nan,) * 4  # of the confidence and the prediction intervals


class ReadingTable(NamedTuple):
    given: str  # the title of what was typed
    found: Column
    level: float
    step: float  # to which dates are shown
    rows: list[Reading]
    finds_x: bool = False
    groups: tuple[int, ...] = ()  # that of each row, if the rows are groups at one value

    def value(self, row: int) -> str:
        _, _, found, ends = self.rows[row]
        if math.isnan(found):
            return ""
        if self.found.kind == "date":
            return coordinate(found, self.found, self.step)
        return to_error(found, (ends[1] - ends[0]) / 4)

    def interval(self, row: int, of_a_point: bool) -> str:
        _, _, found, ends = self.rows[row]
        low, high = ends[2:] if of_a_point and not math.isnan(ends[2]) else ends[:2]
        if self.found.kind == "date" and math.isfinite(high - low):
            return " to ".join(coordinate(end, self.found, self.step) for end in (low, high))
        return interval_text(low, high, found)

    def cells(self) -> list[list[str]]:
        """With a row of titles, at full precision."""
        level, bands = percent(self.level), ("confidence", "prediction")
        titles = [f"{level} {band} {end}" for band in bands for end in ("low", "high")]
        return [
            [self.given, self.found.title, *titles, "note"],
            *(
                [r.given, *(exact(v, self.found) for v in (r.found, *r.ends)), r.flag]
                for r in self.rows
            ),
        ]


Reader = Callable[[Analysis, list[str], Parser], ReadingTable]


def read_at(analysis: Analysis, typed: list[str], parse: Parser) -> ReadingTable:
    """y for each x."""
    project = analysis.project
    x = _parsed(typed, project.x_columns[0], parse)
    known = ~np.isnan(x)
    rows = [_unread(text) for text in typed]
    bands = analysis.predict_intervals(x[known])
    inside = analysis.fit.predictor.domain.covers(x[None, known])
    ends = np.vstack([bands.confidence, bands.prediction]).T.tolist()
    for index, row in enumerate(np.flatnonzero(known).tolist()):
        flag = "" if inside[index] else "out of range"
        rows[row] = Reading(typed[row], flag, float(bands.y[index]), tuple(ends[index]))
    found = Column(project.mean_title, np.empty(0))
    return ReadingTable(project.names[0], found, analysis.level, 0.0, rows)


def read_levels(analysis: Analysis, typed: list[str], parse: Parser) -> ReadingTable:
    """x for each y: a row for every x within the data that gives it."""
    project = analysis.project
    y = _parsed(typed, Column("y", np.empty(0)), parse)
    unknowns, rows = iter(analysis.unknowns(y[~np.isnan(y)])), []
    for text, level in zip(typed, y.tolist(), strict=True):
        if math.isnan(level):
            rows.append(_unread(text))
            continue
        x, confidence, prediction = next(unknowns)
        if x is None or not len(x):
            rows.append(Reading(text, "at every x" if x is None else "out of range"))
            continue
        ends = np.hstack([confidence, prediction]).tolist()
        for index, at in enumerate(x.tolist()):
            flag = f"{index + 1} of {len(x)}" if len(x) > 1 else ""
            flag = flag or ("open interval" if np.isinf(ends[index]).any() else "")
            rows.append(Reading(text, flag, at, tuple(ends[index])))
    step = analysis.fit.predictor.domain.length * 1e-5
    return ReadingTable(project.mean_title, project.x_columns[0], analysis.level, step, rows, True)


def read_groups(analysis: Analysis, typed: str, read: Reader, parse: Parser) -> ReadingTable:
    """One value, read off every group."""
    assert analysis.groups is not None
    rows, groups, front = list[Reading](), list[int](), read(analysis, [typed], parse)
    for group in range(len(analysis.groups.names)):
        checkpoint()
        fit, name = analysis.of_group(group), analysis.project.group_title(group)
        own = read(fit, [typed], parse).rows if fit else [Reading(typed, "no fit")]
        rows += [reading._replace(given=name) for reading in own]
        groups += [group] * len(own)
    return front._replace(given="group", rows=rows, groups=tuple(groups))


def _unread(text: str) -> Reading:
    """It keeps its row, so that the table lines up with the column that was pasted."""
    return Reading(text, UNREAD if text else "")


def _parsed(typed: list[str], column: Column, parse: Parser) -> Floats:
    if len(typed) > MOST_VALUES:
        raise FitError(f"These are {len(typed):,} values, and the limit is {MOST_VALUES:,}.")

    def value(text: str) -> float:
        try:
            return parse(text, column)
        except BasisFitError:
            return math.nan

    return np.fromiter(map(value, typed), float)
