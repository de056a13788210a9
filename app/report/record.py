"""What `basisfit fit` prints: a record for programs, or a report for people."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from app.pipeline import Analysis
from app.report.descent import outcome
from app.report.metrics import metrics_for
from app.report.numbers import DASH, coordinate, error_text, justified, percent, short, to_place
from app.report.typeset import equation_lines
from core.descent.run import Run
from core.functions.equation import EquationFit
from core.inference import readoff
from core.inference.metrics import finite
from core.numerics.arrays import Floats

Record = dict[str, Any]
_RENAMED = {"count": "rows_used", "edf": "effective_parameters"}


class Readings(NamedTuple):
    """What to read off the fit."""

    at: Floats
    levels: list[float]
    area: tuple[float, float] | None


def as_record(file: str, analysis: Analysis, descent: Run | None, readings: Readings) -> Record:
    project, fit = analysis.project, analysis.fit
    assert analysis.metrics is not None
    columns, sigma = project.source.table.columns, project.roles.sigma
    basis = project.spec.basis
    record = {
        "file": file,
        "x": list(project.names),
        "y": project.y_column.title,
        "sigma": None if sigma is None else columns[sigma].title,
        "rows_skipped": _skipped(analysis),
        "basis": project.spec.family,
        "count": None,
        "width": None,
        **(asdict(basis) if basis else {"equation": project.spec.describe()}),
        "lambda": fit.lam,
        **{_RENAMED.get(name, name): value for name, value in asdict(analysis.metrics).items()},
        "level": project.options.level,
        "coefficients": _coefficients(analysis),
        "predictions": _predictions(analysis, readings.at),
        "notices": notices(analysis, descent),
    }
    if project.roles.classes:
        record["classes"] = list(project.labels)
    if isinstance(fit, EquationFit):
        record["converged"] = fit.converged
    if descent:
        record["descent"] = {
            "steps": descent.steps[-1],
            "learning_rate": descent.problem.rate,
            "stop": descent.stop,
            "gap": descent.gap,
        }
    if readings.levels:
        record["reaches"] = [{"y": y, "x": _reaches(analysis, y)} for y in readings.levels]
    if readings.area:
        record["area"] = _reading(analysis, readoff.area(fit, *readings.area))
    return record


def as_text(file: str, analysis: Analysis, descent: Run | None, readings: Readings) -> str:
    project, fit = analysis.project, analysis.fit
    record = as_record(file, analysis, descent, readings)
    assert analysis.metrics is not None
    roles = [f"x = {', '.join(project.names)}", f"y = {record['y']}"]
    roles += [f"σ = {record['sigma']}"] if record["sigma"] else []
    used = len(project.names) + len(roles) - 1
    total = len(project.source.table.columns)
    lines = [
        f"{file}: {analysis.metrics.count:,} points" + f" ({project.edits})" * bool(project.edits),
        "; ".join(roles) + f" ({used} of {total} columns)" * (total > used),
    ]
    if project.source.table.notes:
        lines.append("Read with: " + "; ".join(project.source.table.notes))
    if project.roles.classes:
        lines.append("Class 0 is “{}” and class 1 is “{}”".format(*project.labels))
    lines.append("")
    if project.spec.basis:
        automatic = " (automatic)" * (project.spec.lam is None)
        lines.append(f"{project.spec.describe()}; λ = {short(fit.lam)}{automatic}")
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
            "extrapolated" * row["extrapolated"],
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


def _skipped(analysis: Analysis) -> int:
    unusable = int(np.count_nonzero(~analysis.data.base.usable))
    return unusable + analysis.project.data.count - analysis.data.count


def notices(analysis: Analysis, descent: Run | None) -> list[str]:
    unfinished = descent is not None and descent.stop != "converged"
    return [*analysis.notices, *([outcome(descent)] if descent and unfinished else [])]


def _coefficients(analysis: Analysis) -> list[Record]:
    fit, quantile = analysis.fit, analysis.quantile
    rows = zip(fit.predictor.terms, fit.weights.tolist(), analysis.errors.tolist(), strict=True)
    return [
        {
            "term": term,
            "value": finite(value),
            "std_error": finite(error),
            "interval": _pair([value - quantile * error, value + quantile * error]),
        }
        for term, value, error in rows
    ]


def _predictions(analysis: Analysis, at: Floats) -> list[Record]:
    predicted, inside = analysis.predict(at), analysis.fit.predictor.domain.covers(at)
    records = []
    for index, x in enumerate(at.T.tolist()):
        record = {
            "x": x if len(x) > 1 else x[0],
            "y": finite(predicted.y[index]),
            "confidence": _pair(predicted.confidence[:, index].tolist()),
            "prediction": _pair(predicted.prediction[:, index].tolist()),
            "extrapolated": not inside[index],
        }
        if len(x) == 1:
            record["slope"] = _reading(analysis, readoff.slope(analysis.fit, x[0]))
        records.append(record)
    return records


def _reaches(analysis: Analysis, level: float) -> list[float] | None:
    domain = analysis.fit.predictor.domain
    found = readoff.crossings(analysis.fit, level, domain.low[0], domain.high[0])
    return None if found is None else found.tolist()


def _reading(analysis: Analysis, reading: readoff.Reading) -> Record:
    error = reading.spread * analysis.uncertainty.scale
    return {"value": finite(reading.value), "std_error": finite(error)}


def _pair(ends: list[float]) -> list[float] | None:
    return ends if np.isfinite(ends).all() else None


def _estimate(value: float | None, std_error: float | None) -> list[str]:
    error = np.nan if std_error is None else std_error
    return [DASH if value is None else justified(value, error), error_text(error)]


def _height(y: float | None, ends: list[float] | None) -> str:
    """A digit more than its interval has."""
    if y is None or ends is None or ends[0] == ends[1]:
        return short(y, 12)
    return justified(y, (ends[1] - ends[0]) / 40)


def _interval(ends: list[float] | None) -> str:
    if ends is None:
        return DASH
    return " to ".join(justified(end, (ends[1] - ends[0]) / 4) for end in ends)


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return ["", *("   ".join(row).rstrip() for row in cells)]
