"""A fit as the JSON record of `basisfit fit`."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from app.pipeline import Analysis
from app.report.descent import outcome
from core.inference.metrics import finite
from core.inference.uncertainty import Estimate
from core.numerics.arrays import Floats

Record = dict[str, Any]
_RENAMED = {"count": "rows_used", "edf": "effective_parameters"}


class Readings(NamedTuple):
    """What to read off the fit."""

    at: Floats
    levels: list[float]
    area: tuple[float, float] | None


def as_record(file: str, analysis: Analysis, readings: Readings) -> Record:
    project, fit, descent = analysis.project, analysis.fit, analysis.run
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
        **(asdict(basis) if basis else {"equation": project.spec.function.describe()}),
        "lambda": fit.lam,
        **{_RENAMED.get(name, name): value for name, value in asdict(analysis.metrics).items()},
        "level": project.options.level,
        "coefficients": _coefficients(analysis),
        "predictions": _predictions(analysis, readings.at),
        "notices": notices(analysis),
    }
    if project.labels:
        record["classes"] = list(project.labels)
    if not basis:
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
        record["area"] = _estimate(analysis.area(*readings.area))
    return record


def _skipped(analysis: Analysis) -> int:
    unusable = int(np.count_nonzero(~analysis.data.base.usable))
    return unusable + analysis.project.data.count - analysis.data.count


def notices(analysis: Analysis) -> list[str]:
    run = analysis.run
    return [*analysis.notices, *([outcome(run)] if run and run.stop != "converged" else [])]


def _coefficients(analysis: Analysis) -> list[Record]:
    rows = zip(
        analysis.terms, *(part.tolist() for part in analysis.estimates("plain")), strict=True
    )
    return [
        {"term": term, **_estimate(Estimate(value, error)), "interval": _pair(ends)}
        for term, value, error, ends in rows
    ]


def _predictions(analysis: Analysis, at: Floats) -> list[Record]:
    predicted, inside = analysis.predict_intervals(at.T), analysis.fit.predictor.domain.covers(at)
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
            record["slope"] = _estimate(analysis.slope(x[0]))
        records.append(record)
    return records


def _reaches(analysis: Analysis, level: float) -> list[float] | None:
    found = analysis.reaches(level)
    return None if found is None else found.tolist()


def _estimate(estimate: Estimate) -> Record:
    return {name: finite(value) for name, value in estimate._asdict().items()}


def _pair(ends: list[float]) -> list[float] | None:
    return ends if np.isfinite(ends).all() else None
