"""The short report of `basisfit fit`."""

import numpy as np

from app.document.formula_columns import column_of
from app.document.project import Project
from app.document.table import ordered_notes
from app.pipeline import Analysis
from app.report.laws import candidate_name, chance, shown_candidates, verdict
from app.report.metrics import metrics_for
from app.report.noise import chi_squared_line, found_noise
from app.report.numbers import (
    DASH,
    coordinate,
    error_text,
    interval_text,
    percent,
    short,
    to_error,
    to_place,
)
from app.report.record import Readings, Record, as_record
from app.report.typeset import equation_lines
from core.models import Normal
lazy from app.report.descent import outcome


def has_spare_columns(project: Project) -> bool:
    roles = project.roles
    return len(project.source.table.columns) > len(roles.keys) - len(roles.error_bars)


def columns_line(project: Project) -> str:
    roles, table = project.roles, project.source.table
    named = {"x": roles.x, "y": roles.every_y}
    named |= {symbol: (key,) for symbol, key in zip(("σ", "σx"), roles.error_bars, strict=False)}
    parts = (
        f"{symbol} = {', '.join(column_of(table, key).title for key in keys)}"
        for symbol, keys in (named | {"group": roles.groups}).items()
        if keys
    )
    used, total = len(roles.keys), len(table.columns)
    return "; ".join(parts) + (f" ({used} of {total} columns)" if total > used else "")


def as_text(file: str, analysis: Analysis, readings: Readings) -> str:
    project, descent = analysis.project, analysis.run
    record = as_record(file, analysis, readings)
    assert analysis.metrics is not None
    lines = [*data_lines(file, project, analysis.metrics.count), ""]
    if project.spec.basis:
        automatic = " (automatic)" if project.spec.lam is None else ""
        penalty = f"{record['penalty']} " if analysis.lam else ""
        lines.append(
            f"{project.spec.function.describe()}; {penalty}λ = {short(analysis.lam)}{automatic}"
        )
    lines += [analysis.law] if analysis.law else []
    lines += [line.replace("\u00a0", " ") for line in equation_lines(analysis)]
    lines += [f"Removed: {', '.join(analysis.removed)}"] if analysis.removed else []
    if analysis.noise not in (None, Normal.name):
        length = record["correlation_length"]
        lines.append(
            f"Noise: {analysis.noise}" + (f", over a length of {short(length)}" if length else "")
        )
    lines += rival_lines(project)
    if descent and descent.stop == "converged":
        lines.append(f"Descent at rate {short(descent.problem.rate)}. {outcome(descent)}")

    interval = f"{percent(project.options.level)} interval"
    weights = [
        [_label(row), *_estimate(row), _interval(row["interval"], row["value"])]
        for row in record["coefficients"] + record["derived"]
    ]
    lines += aligned([["term", "value", "± error", interval], *weights])
    lines += aligned([[f.label, f.text(analysis.metrics)] for f in metrics_for(project)])
    if test := chi_squared_line(analysis.metrics):
        lines += ["", test]
    return with_notes(lines + readings_lines(analysis, record), record["notices"])


def data_lines(file: str, project: Project, count: int) -> list[str]:
    edits = f" ({project.edits})" if project.edits else ""
    lines = [f"{file}: {count:,} points{edits}", columns_line(project)]
    if project.source.table.notes:
        lines.append("Read with: " + "; ".join(ordered_notes(project.source.table)))
    if project.labels:
        lines.append("Class 0 is “{}” and class 1 is “{}”".format(*project.labels))
    return lines


def rival_lines(project: Project) -> list[str]:
    if len(project.candidates) < 2 or not project.has_winner:
        return []
    shown = shown_candidates(project.candidates)
    rivals = (f"{candidate_name(each, project)} ({chance(each)})" for each in shown)
    return [f"Best fit: {'; '.join(rivals)}. {verdict(project.candidates)}".strip()]


def with_notes(lines: list[str], notices: list[str]) -> str:
    lines = [*lines, "", *(f"Note: {notice}" for notice in notices)]
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    return "\n".join(printable).rstrip()


def readings_lines(analysis: Analysis, record: Record) -> list[str]:
    interval = f"{percent(analysis.level)} interval"
    columns, domain = analysis.project.x_columns, analysis.fit.predictor.domain

    def place(x: float | list[float]) -> str:
        values = zip(np.atleast_1d(x).tolist(), columns, strict=True)
        step = domain.length * 1e-5
        return ", ".join(
            coordinate(v, c, step)
            if c.kind == "date"
            else short(float(to_place(v, step / 1000)), 15)
            for v, c in values
        )

    def span(ends: list[float | None] | None, x: float) -> str:
        if ends and columns[0].kind == "date":
            return " to ".join("no limit" if end is None else place(end) for end in ends)
        return _interval(ends, x)

    rows = [
        [
            place(row["x"]),
            _height(row["y"], row["confidence"]),
            _interval(row["confidence"], row["y"]),
            _interval(row["prediction"], row["y"]),
            ("extrapolated" if row["extrapolated"] else ""),
        ]
        for row in record["predictions"]
    ]
    lines = aligned([["x", "y", interval, "for a new point", ""], *rows]) if rows else []
    for reach in record.get("reaches", []):
        found = "every x" if reach["x"] is None else "; ".join(map(place, reach["x"])) or "no x"
        lines += ["", f"Within the data, the curve reaches {reach['y']:g} at: {found}"]
        ranges = zip(
            reach["x"] or [], reach["confidence"] or [], reach["prediction"] or [], strict=True
        )
        if rows := [[place(x), span(a, x), span(b, x)] for x, a, b in ranges if a]:
            lines += aligned([["x", interval, "for a new point"], *rows])
    if "area" in record:
        area = record["area"]
        allowed = f"; {interval} {_interval(area['interval'], area['value'])}"
        lines += [
            "",
            "Area: " + " ± ".join(_estimate(area)) + (allowed if found_noise(analysis) else ""),
        ]
    return lines


def _label(row: Record) -> str:
    name = row.get("term") or row["name"]
    return f"{name} ({row['unit']})" if "unit" in row else str(name)


def _estimate(row: Record) -> list[str]:
    value, error = row["value"], np.nan if row["std_error"] is None else row["std_error"]
    return [DASH if value is None else to_error(value, error), error_text(error)]


def _height(y: float | None, ends: list[float] | None) -> str:
    """A digit more than its interval has."""
    if y is None or ends is None or None in ends or ends[0] == ends[1]:
        return short(y, 12)
    return to_error(y, (ends[1] - ends[0]) / 40)


def _interval(ends: list[float | None] | None, value: float | None) -> str:
    if ends is None or value is None:
        return DASH
    low, high = ends
    return interval_text(-np.inf if low is None else low, np.inf if high is None else high, value)


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = (
        [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)] for row in rows
    )
    return ["", *("   ".join(row).rstrip() for row in cells)]
