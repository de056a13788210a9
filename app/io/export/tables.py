"""CSV of the curve, the points or the weights, at full precision."""

import codecs
from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from app.document.table import Column
from app.io.export.arrow import number_array, text_array
from app.io.export.listing import ExportError
from app.pipeline import Analysis
from app.report.groups import group_rows
from app.report.numbers import percent
from app.report.record import derived
from core.inference.uncertainty import Estimate
from core.numerics.arrays import Floats
from core.numerics.progress import blocks

_CURVE_ROWS = 501
Columns = list[tuple[str, Any]]


def write_sheet(analysis: Analysis, kind: str, stream: BinaryIO, separator: str = ",") -> None:
    columns = _grouped(analysis, kind) if analysis.groups else _WRITERS[kind](analysis)
    rows = len(columns[0][1])
    if analysis.project.edits:
        note = text_array([f"data {analysis.project.edits}"][:rows])
        columns.append(("note", pa.concat_arrays([note, pa.nulls(rows - len(note), pa.string())])))
    table = pa.table(
        [cells for _, cells in columns], names=[as_plain_cell(name) for name, _ in columns]
    )
    if separator == ",":  # without this Excel reads a file in the system's code page
        stream.write(codecs.BOM_UTF8)
    with csv.CSVWriter(
        stream, table.schema, write_options=csv.WriteOptions(delimiter=separator)
    ) as writer:
        for part in blocks(rows, len(columns)):
            writer.write(table[part])


def as_plain_cell(text: str) -> str:
    """Prefix a quote to text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _curve(analysis: Analysis) -> Columns:
    if analysis.data.inputs > 1:
        raise ExportError("There is no single curve for several inputs. Export the points.")
    project, domain = analysis.project, analysis.fit.predictor.domain
    x = np.linspace(domain.low[0], domain.high[0], _CURVE_ROWS)
    predicted, level = analysis.predict_intervals(x), percent(project.options.level)
    bands = {"confidence": predicted.confidence, "prediction": predicted.prediction}
    return [
        _named(project.x_columns[0], x),
        (_fitted_title(analysis), number_array(predicted.y)),
        *(
            (f"{level} {band} {end}", number_array(values))
            for band in list(bands)[: 1 if project.labels else 2]
            for end, values in zip(("low", "high"), bands[band], strict=True)
        ),
    ]


def _points(analysis: Analysis) -> Columns:
    project, data = analysis.project, analysis.data
    base_rows, in_table = np.flatnonzero(data.base_rows.shown), len(data.base.points)
    rows = np.concatenate([base_rows, data.edited_rows])
    order = np.argsort(rows, kind="stable")
    points = data.base.points[base_rows].joined(data.edited)[order]
    used = np.concatenate([data.base_rows.used[base_rows], data.edited_used])[order]
    edit = np.where(rows >= in_table, 2, np.arange(len(rows)) >= len(base_rows))[order]
    fitted, labels = analysis.predict(points.x.T), [*map(as_plain_cell, project.labels)]
    y = _words(labels, points.y) if labels else number_array(points.y)
    return [
        *map(_named, project.x_columns, points.x, strict=True),
        (project.mean_title if project.roles.more_y else project.y_column.title, y),
        *zip(("sigma", "sigma x"), map(number_array, points.error_bars), strict=False),
        (_fitted_title(analysis), number_array(fitted)),
        ("residual", number_array(points.y - fitted)),
        ("used", _words(["no", "yes"], used)),
        ("edit", _words(["", "moved", "added"], edit)),
    ]


def _weights(analysis: Analysis) -> Columns:
    names, level = analysis.terms.copy(), percent(analysis.level)
    rows = np.column_stack([analysis.weights, analysis.std_errors, analysis.intervals])
    for name, (value, error, ends) in derived(analysis):
        names.append(name)
        rows = np.vstack([rows, [value, error, *ends]])
    values, errors, low, high = rows.T
    return [
        ("term", _texts(names)),
        ("value", number_array(values)),
        ("standard error", number_array(errors)),
        (f"{level} low", number_array(low)),
        (f"{level} high", number_array(high)),
    ]


_WRITERS: dict[str, Callable[[Analysis], Columns]] = {
    "curve": _curve,
    "points": _points,
    "weights": _weights,
}


def _grouped(analysis: Analysis, kind: str) -> Columns:
    """The weights have a row for each group; other sheets are set one below another."""
    if kind == "weights":
        return _results(analysis)
    groups = analysis.of_each_group
    sheets = [_WRITERS[kind](each) for each in groups]
    names = _texts([each.group_name for each in groups])
    owners = np.repeat(np.arange(len(sheets)), [len(sheet[0][1]) for sheet in sheets])
    stacked = (
        (parts[0][0], pa.concat_arrays([cells for _, cells in parts]))
        for parts in zip(*sheets, strict=True)
    )
    return [("group", names.take(number_array(owners))), *stacked]


def _results(analysis: Analysis) -> Columns:
    rows, level = group_rows(analysis), percent(analysis.level)
    columns = [("group", _texts([row.name for row in rows]))]
    columns.append(("points", number_array(np.array([row.points for row in rows]))))
    missing = Estimate(np.nan, np.nan)
    for term in dict.fromkeys(term for row in rows for term in row.estimates):
        found = (row.estimates.get(term, missing) for row in rows)
        parts = np.array([[value, error, *ends] for value, error, ends in found]).T
        titles = (
            term,
            *(f"{term} {end}" for end in ("standard error", f"{level} low", f"{level} high")),
        )
        columns += zip(titles, map(number_array, parts), strict=True)
    weighted = "weighted " if analysis.model.likelihood.is_weighted else ""
    for title, name in ((f"{weighted}R squared", "r_squared"), ("RMS error", "plain_rmse")):
        figures = [getattr(row.metrics, name, None) for row in rows]
        columns.append((title, number_array(np.array(figures, float))))
    return [*columns, ("notices", _texts([row.note for row in rows]))]


def _texts(texts: list[str]) -> Any:
    return text_array([*map(as_plain_cell, texts)])


def _fitted_title(analysis: Analysis) -> str:
    project = analysis.project
    return f"probability of {project.labels[1]}" if project.labels else "fit"


def _named(column: Column, values: Floats) -> tuple[str, Any]:
    if column.kind != "date":
        return column.title, number_array(values)
    return column.title, number_array(np.rint(values * 86_400_000).astype("datetime64[ms]"))


def _words(words: list[str], positions: np.typing.NDArray[Any]) -> Any:
    return text_array(words).take(number_array(positions.astype(np.int8)))
