"""The Read off panel's answers, as text."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from app.pipeline import Analysis
from app.report.groups import whose
from app.report.noise import found_noise
from app.report.numbers import coordinate, interval_text, percent, to_error, with_error
from app.report.parameters import MOST_LISTED_GROUPS
from app.report.readings import Reader, ReadingTable, read_at, read_groups, read_levels
from core.errors import BasisFitError
from core.inference.uncertainty import Estimate
lazy from app.io.typed_values import parse_limit, parse_number, parse_value

_MOST_LISTED, _MOST_WITH_INTERVALS = 12, 3
_RANGE = re.compile(r"([^\t\r\n]+?) +to +([^\t\r\n]+)", re.I)
_BETWEEN_CELLS = re.compile(r"\r\n|[\r\n\t;]")
_SPACES = re.compile(r"(?<=\d),? +(?=[-−+.\d])")
_SLOPE = "Slope"
_MOST_READ_GROUPS = 48  # more would keep the answer waiting


class Answers(NamedTuple):
    height: str
    details: str
    places: str
    guides: dict[str, object]
    heights: ReadingTable | None = None
    crossings: ReadingTable | None = None
    of_front: bool = False  # some of it is of the group in front alone, and does not name it


def answer_all(analysis: Analysis, at: str, level: str) -> Answers:
    """One value is read off every group, and a column off the group in front."""
    guides: dict[str, object] = {}
    tables: dict[Reader, ReadingTable] = {}
    count = len(analysis.groups.names) if analysis.groups else 0

    def column_of(typed: str, read: Reader, one: Callable[..., str]) -> str:
        may_have_spaces = read is read_at and analysis.project.x_columns[0].kind == "date"
        between = _BETWEEN_CELLS if may_have_spaces or _BETWEEN_CELLS.search(typed) else _SPACES
        cells = [cell.strip() for cell in between.split(typed.rstrip())]
        if len(cells) > 1 and analysis.data.inputs == 1:
            tables[read] = read(analysis, cells, parse_value)
            return ""
        answer = one(analysis, typed.strip(), guides)
        if not 0 < count <= _MOST_READ_GROUPS or analysis.data.inputs > 1:
            return answer
        tables[read] = read_groups(analysis, cells[0], read, parse_value)
        slopes = (line for line in answer.splitlines() if line.startswith(_SLOPE))
        return "".join(f"\n{whose(analysis, line.replace(':', '').lower())}" for line in slopes)

    def areas(ends: tuple[str, str]) -> str:
        fits = analysis.of_each_group if count <= MOST_LISTED_GROUPS else [analysis]
        found = "\n".join(whose(fit, _area(fit, *ends, guides)) for fit in fits)
        return f"\n{found}" if count else found

    limits = _RANGE.fullmatch(at.strip()) if analysis.data.inputs == 1 else None
    at_x = (
        partial(areas, (limits[1], limits[2]))
        if limits
        else partial(column_of, at, read_at, _height)
    )
    questions = (at, at_x), (level, partial(column_of, level, read_levels, _places))
    answers = []
    for asked, answer in questions:
        try:
            answers.append(answer() if asked else "")
        except BasisFitError as error:
            answers.append(f"\n{error}")
    height, _, details = answers[0].partition("\n")
    is_of_one = count > _MOST_READ_GROUPS or analysis.data.inputs > 1
    return Answers(
        height,
        details,
        answers[1].strip(),
        guides,
        tables.get(read_at),
        tables.get(read_levels),
        count > 0 and (is_of_one or any(not table.groups for table in tables.values())),
    )


def _height(analysis: Analysis, typed: str, guides: dict[str, object]) -> str:
    project, columns = analysis.project, analysis.project.x_columns
    parts = [typed] if len(columns) == 1 else typed.split(";" if ";" in typed else ",")
    if len(parts) != len(columns):
        return f"\nType {len(columns)} values, with ; between them."
    x = np.array([[parse_value(*pair)] for pair in zip(parts, columns, strict=True)])
    predicted, level = analysis.predict_intervals(x.T), percent(project.options.level)
    inside = bool(analysis.fit.predictor.domain.covers(x)[0])
    error = float(np.ptp(predicted.confidence)) / 2 / analysis.uncertainty.quantile(analysis.level)
    lines = [f"{analysis.model.likelihood.symbol} = {to_error(float(predicted.y[0]), error)}"]
    for name, ends in ((level, predicted.confidence), ("A new point", predicted.prediction)):
        if np.isfinite(ends).all():
            lines.append(
                f"{name}: " + " to ".join(to_error(end, error) for end in ends[:, 0].tolist())
            )
    if len(columns) == 1:
        guides["read_at"] = float(x[0, 0])
        lines.append(f"{_SLOPE}: {_estimate_text(analysis, analysis.slope(float(x[0, 0])))}")
    if not inside:
        levels_off = analysis.fit.predictor.levels_off
        lines.append(
            "Extrapolated"
            + (": out here this basis levels off, whatever the data do." if levels_off else "")
        )
    return "\n".join(lines)


def _places(analysis: Analysis, typed: str, guides: dict[str, object]) -> str:
    domain, x = analysis.fit.predictor.domain, analysis.project.x_columns[0]
    guides["read_level"] = level = parse_number(typed)
    found = analysis.reaches(level)
    if found is None or not len(found):
        return "At every x." if found is None else "The curve does not reach it within the data."
    if len(found) <= _MOST_WITH_INTERVALS and analysis.uncertainty.scale > 0:
        table, lines = read_levels(analysis, [typed], parse_value), []
        for index, reading in enumerate(table.rows):
            lines.append(f"x = {coordinate(reading.found, x, table.step)}")
            for name, of_a_point in ((percent(table.level), False), ("A new point", True)):
                if not math.isnan(reading.ends[2 * of_a_point]):
                    lines.append(f"{name}: {table.interval(index, of_a_point)}")
        return "\n".join(lines)
    listed = [coordinate(place, x, domain.length * 1e-5) for place in found[:_MOST_LISTED].tolist()]
    return (
        "x = "
        + ";  ".join(listed)
        + (f";  … {len(found)} in all" if len(found) > _MOST_LISTED else "")
    )


def _area(analysis: Analysis, start: str, end: str, guides: dict[str, object]) -> str:
    low, high = (parse_limit(typed, analysis.project.x_columns[0]) for typed in (start, end))
    guides["read_range"] = low, high
    inside = analysis.fit.predictor.domain.covers(np.array([[low, high]])).all()
    area = _estimate_text(analysis, analysis.area(low, high))
    return f"Area = {area}" + ("" if inside else "\nPartly extrapolated")


def _estimate_text(analysis: Analysis, estimate: Estimate) -> str:
    """With its interval, where the standard error would mislead."""
    value, error, ends = estimate
    if found_noise(analysis) and not math.isnan(error):
        return f"{to_error(value, error)} ({interval_text(*ends, value)})"
    return with_error(value, error)
