"""A fit as the JSON record of `basisfit fit`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from app.document.table import omissions
from app.pipeline import Analysis
from app.report.laws import candidate_name, unit_of
from app.report.noise import found_noise, noise_notice, outlier_lines, outlier_notice
from core.errors import BasisFitError
from core.inference.derived import quantity_name
from core.inference.metrics import finite
from core.inference.uncertainty import Estimate, Unknown
from core.numerics.arrays import Floats
lazy from app.report.descent import outcome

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
    bars = [column.title for column in project.error_bar_columns]
    basis = project.spec.basis
    record = {
        "file": file,
        "x": list(project.names),
        "y": project.mean_title if project.roles.more_y else project.y_column.title,
        **dict(zip(("sigma", "sigma_x"), [*bars, None, None], strict=False)),
        "rows_skipped": _skipped(analysis),
        "basis": project.spec.family,
        "count": None,
        "width": None,
        **(asdict(basis) if basis else {"equation": project.spec.function.describe()}),
        "law": analysis.law,
        "candidates": [
            {"model": candidate_name(each, project), "probability": each.probability}
            for each in project.candidates
        ],
        "lambda": fit.lam,
        "penalty": analysis.model.penalty.name if basis else None,
        "removed": analysis.removed,
        **{_RENAMED.get(name, name): value for name, value in asdict(analysis.metrics).items()},
        "noise": analysis.noise,
        "correlation_length": analysis.solution.correlation_length,
        "outliers": outlier_lines(analysis),
        "level": project.options.level,
        "coefficients": _coefficients(analysis),
        "derived": [
            {"name": name, **_estimate(found), **_unit(name, analysis)}
            for name, found in derived(analysis)
        ],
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
        record["reaches"] = list(
            map(_reach, readings.levels, analysis.unknowns(readings.levels), strict=True)
        )
    if readings.area:
        record["area"] = _estimate(analysis.area(*readings.area))
    return record


def _skipped(analysis: Analysis) -> int:
    unusable = int(np.count_nonzero(~analysis.data.base.usable))
    return unusable + analysis.project.data_of(analysis.group).count - analysis.data.count


def notices(analysis: Analysis, has_intervals: bool = True) -> list[str]:
    run, found = analysis.run, [f"{note}." for note in omissions(analysis.project.source.table)]
    found += analysis.notices
    if has_intervals and (kind := found_noise(analysis)):
        found.append(f"{noise_notice(analysis)} --noise {kind} weights the fit too.")
    if notice := outlier_notice(analysis):
        robust = "" if analysis.model.likelihood.resists_outliers else ", or use --noise outliers"
        found.append(f"{notice} Leave a line out with --exclude{robust}.")
    for text in analysis.project.options.quantities:
        try:
            analysis.derive(text, with_interval=False)
        except BasisFitError as error:
            found.append(f"There is no value for {text}. {error}")
    return [*found, *([outcome(run)] if run and run.stop != "converged" else [])]


def derived(
    analysis: Analysis, with_intervals: bool = True, with_own: bool = False
) -> Iterator[tuple[str, Estimate]]:
    """The project's quantities, but for any that was written for another model.

    A law's own follow `with_own`, or if the search named it.
    """
    names = set()
    for text in analysis.project.options.quantities:
        with suppress(BasisFitError):  # it may also have been left half typed
            names.add(name := quantity_name(text))
            yield name, analysis.derive(text, with_intervals)
    for text in analysis.quantities if with_own or analysis.project.candidates else ():
        with suppress(BasisFitError):
            if (name := quantity_name(text)) not in names:
                yield name, analysis.derive(text, with_intervals)


def _coefficients(analysis: Analysis) -> list[Record]:
    parts = (part.tolist() for part in (analysis.weights, analysis.std_errors, analysis.intervals))
    rows = zip(analysis.terms, map(Estimate, *parts, strict=True), strict=True)
    return [
        {"term": term, **_estimate(estimate), **_unit(term, analysis)} for term, estimate in rows
    ]


def _unit(name: str, analysis: Analysis) -> Record:
    return {"unit": unit} if (unit := unit_of(name, analysis.project)) else {}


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


def _reach(level: float, found: Unknown) -> Record:
    bands = {"confidence": found.confidence, "prediction": found.prediction}
    if found.x is None:
        return {"y": level, "x": None, **dict.fromkeys(bands)}
    ranges = {name: list(map(_pair, ends.tolist())) for name, ends in bands.items()}
    return {"y": level, "x": found.x.tolist(), **ranges}


def _estimate(estimate: Estimate) -> Record:
    value, error, ends = estimate
    return {"value": finite(value), "std_error": finite(error), "interval": _pair(ends)}


def _pair(ends: Sequence[float]) -> list[float | None] | None:
    """An end that is never reached is null."""
    return None if np.isnan(ends).any() else list(map(finite, ends))
