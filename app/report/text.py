"""The short report of `basisfit fit`."""

import numpy as np

from app.pipeline import Analysis
from app.report.descent import outcome
from app.report.metrics import metrics_for
from app.report.numbers import DASH, coordinate, error_text, percent, short, to_error, to_place
from app.report.record import Readings, Record, as_record
from app.report.typeset import equation_lines


def as_text(file: str, analysis: Analysis, readings: Readings) -> str:
    project, fit, descent = analysis.project, analysis.fit, analysis.run
    record = as_record(file, analysis, readings)
    assert analysis.metrics is not None
    roles = [f"x = {', '.join(project.names)}", f"y = {record['y']}"]
    roles += [f"σ = {record['sigma']}"] if record["sigma"] else []
    used = len(project.names) + len(roles) - 1
    total = len(project.source.table.columns)
    lines = [
        f"{file}: {analysis.metrics.count:,} points"
        + (f" ({project.edits})" if project.edits else ""),
        "; ".join(roles) + (f" ({used} of {total} columns)" if total > used else ""),
    ]
    if project.source.table.notes:
        lines.append("Read with: " + "; ".join(project.source.table.notes))
    if project.labels:
        lines.append("Class 0 is “{}” and class 1 is “{}”".format(*project.labels))
    lines.append("")
    if project.spec.basis:
        automatic = " (automatic)" if project.spec.lam is None else ""
        lines.append(f"{project.spec.function.describe()}; λ = {short(fit.lam)}{automatic}")
    lines += [line.replace("\u00a0", " ") for line in equation_lines(analysis)]
    if descent and descent.stop == "converged":
        lines.append(f"Descent at rate {short(descent.problem.rate)}. {outcome(descent)}")

    interval = f"{percent(project.options.level)} interval"
    weights = [
        [row["term"], *_estimate(row["value"], row["std_error"]), _interval(row["interval"])]
        for row in record["coefficients"]
    ]
    lines += _table([["term", "value", "± error", interval], *weights])
    lines += _table([[f.label, f.text(analysis.metrics)] for f in metrics_for(project)])
    lines += _readings_text(analysis, record, interval)
    lines += ["", *(f"Note: {notice}" for notice in record["notices"])]
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    return "\n".join(printable).rstrip()


def _readings_text(analysis: Analysis, record: Record, interval: str) -> list[str]:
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

    rows = [
        [
            place(row["x"]),
            _height(row["y"], row["confidence"]),
            _interval(row["confidence"]),
            _interval(row["prediction"]),
            ("extrapolated" if row["extrapolated"] else ""),
        ]
        for row in record["predictions"]
    ]
    lines = _table([["x", "y", interval, "for a new point", ""], *rows]) if rows else []
    for reach in record.get("reaches", []):
        found = "every x" if reach["x"] is None else "; ".join(map(place, reach["x"])) or "no x"
        lines += ["", f"Within the data, the curve reaches {reach['y']:g} at: {found}"]
    if "area" in record:
        lines += ["", "Area: " + " ± ".join(_estimate(**record["area"]))]
    return lines


def _estimate(value: float | None, std_error: float | None) -> list[str]:
    error = np.nan if std_error is None else std_error
    return [DASH if value is None else to_error(value, error), error_text(error)]


def _height(y: float | None, ends: list[float] | None) -> str:
    """A digit more than its interval has."""
    if y is None or ends is None or ends[0] == ends[1]:
        return short(y, 12)
    return to_error(y, (ends[1] - ends[0]) / 40)


def _interval(ends: list[float] | None) -> str:
    if ends is None:
        return DASH
    return " to ".join(to_error(end, (ends[1] - ends[0]) / 4) for end in ends)


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return ["", *("   ".join(row).rstrip() for row in cells)]
