"""Read off: y at a typed x, every x at a typed y, and the area over a range."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QWidget

from app.gui.state.jobs import Worker
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Label,
    LineEdit,
    boxed,
    column,
    labelled,
    link,
    row,
)
from app.gui.widgets.tables import Field, Readout
from app.io.typed_values import parse_limit, parse_number, parse_value
from app.pipeline import Analysis
from app.report.noise import found_noise
from app.report.numbers import coordinate, interval_text, percent, to_error, with_error
from app.report.readings import UNREAD, ReadingTable, read_at, read_levels
from core.errors import BasisFitError
from core.inference.uncertainty import Estimate

_MOST_LISTED, _MOST_WITH_INTERVALS = 12, 3
_MOST_CHARACTERS = 10_000_000  # Qt would cut a pasted column short at 32,767


class _Answers(NamedTuple):
    height: str
    details: str
    places: str
    area: str
    guides: dict[str, object]
    table: ReadingTable | None = None


class ReadOffPanel(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._worker = store, Worker(store.jobs)
        self.at = LineEdit(
            "Read at x",
            "Type an x, or one value for each input with ; between; or paste a column.",
            84,
        )
        self.level = LineEdit(
            "Read at y",
            "Type a y to find every x, within the data, that gives it; or paste a column.",
            84,
        )
        self.ends = [
            LineEdit(f"Area {end}", "The range of x to integrate over; a limit may be inf.", 0, end)
            for end in ("from", "to")
        ]
        self.value = ElidedLabel(role="strong")
        self.details, self.places, self.area = (Label(role="caption", wraps=True) for _ in range(3))
        self.details.setMinimumHeight(42)  # so that an answer does not move the box
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = Readout("Readings")
        self._readings: ReadingTable | None = None
        self.table.setFixedHeight(132)
        self.table.setProperty("role", "flat")
        self.copy = link(
            "Copy table", "Copy it, with both intervals, at full precision.", self._copy
        )
        self._redraw = Redraw(self, self._ask)
        self.more = link("More", "Find x for a given y, or an area.", self._redraw.request, True)
        self._further = boxed(
            column(
                row(labelled("y =", self.level, width=30), STRETCH),
                self.places,
                labelled("Area", *self.ends, width=30),
                self.area,
            )
        )
        heading = row(Label("READ OFF", "heading"), STRETCH, self.copy, self.more)
        self.setLayout(
            column(
                heading,
                row(labelled("x =", self.at, width=30), self.value, spacing=10),
                self.details,
                self._further,
                self.table,
            )
        )
        self._entries = [self.at, self.level, *self.ends]
        for entry in self._entries:
            entry.setMaxLength(_MOST_CHARACTERS)
            entry.textChanged.connect(self._redraw.request)
        store.data_replaced.connect(self._clear)

    def _clear(self) -> None:
        for entry in self._entries:
            entry.clear()

    def _ask(self) -> None:
        analysis, one_input = self._store.analysis, self._store.project.data.inputs == 1
        further = one_input and self.more.isChecked()
        self.more.setVisible(one_input)
        self.more.setText("Less" if further else "More")
        self._further.setVisible(further)
        self.at.setPlaceholderText("" if one_input else "x₁; x₂; …")
        texts = [
            entry.text().strip(" ") if entry is self.at or further else ""
            for entry in self._entries
        ]
        if analysis is None or not any(texts):
            self._worker.drop()
            self._receive(_Answers("", "", "", "", {}))
        else:
            self._worker.run(partial(_answer, analysis, *texts), self._receive, wait=0.003)

    def _receive(self, answers: _Answers) -> None:
        self.value.setText(answers.height)
        self.details.setText(answers.details or "Type an x to read the curve there.")
        self.details.setVisible(bool(answers.details or not answers.table))
        self._show_table(answers.table)
        self.places.say(answers.places)
        self.area.say(answers.area)
        self._store.set_view(
            **dict.fromkeys(("read_at", "read_level", "read_range")) | answers.guides
        )

    def _show_table(self, table: ReadingTable | None) -> None:
        for widget in (self.table, self.copy):
            widget.setVisible(table is not None)
        self._readings = table
        if table is None:
            self.table.cells.fill(0, [])
            return
        rows, of_a_point = table.rows, table.found.title == self._store.project.names[0]

        def tip(row: int) -> str:
            return f"{table.interval(row, False)}\nA new point: {table.interval(row, True)}"

        def third(row: int) -> str:
            return rows[row].flag or (table.interval(row, of_a_point) if rows[row].given else "")

        fields = [
            Field(table.given, lambda row: rows[row].given, left=True),
            Field(table.found.title, table.value),
            Field(percent(table.level), third, tip),
        ]
        self.table.cells.fill(len(rows), fields)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.horizontalHeader().setStretchLastSection(True)
        for index in (0, 1):
            self.table.setColumnWidth(index, self.width() // 4)

    def _copy(self) -> None:
        from app.io.export.tables import as_plain_cell

        if self._readings:
            titles, *rows = self._readings.cells()
            for cells in rows:  # text that is no number must not run as a formula
                cells[0] = as_plain_cell(cells[0]) if cells[-1] == UNREAD else cells[0]
            lines = ("\t".join(cells) for cells in ([*map(as_plain_cell, titles)], *rows))
            QGuiApplication.clipboard().setText("\n".join(lines) + "\n")
            self._store.status_posted.emit("Copied the table at full precision")


def _answer(analysis: Analysis, at: str, level: str, start: str, end: str) -> _Answers:
    guides: dict[str, object] = {}
    tables: list[ReadingTable] = []

    def column_of(typed: str, read: Callable[..., ReadingTable], one: Callable[..., str]) -> str:
        cells = [cell.strip() for cell in re.split(r"\r\n|[\r\n\t]", typed.rstrip())]
        if len(cells) == 1 or analysis.data.inputs > 1:
            return one(analysis, typed.strip(), guides)
        tables.append(read(analysis, cells, parse_value))
        return ""

    questions = (
        (at, partial(column_of, at, read_at, _height)),
        (level, partial(column_of, level, read_levels, _places)),
        (start and end, partial(_area, analysis, start, end, guides)),
    )
    answers = []
    for asked, answer in questions:
        try:
            answers.append(answer() if asked else "")
        except BasisFitError as error:
            answers.append(f"\n{error}")
    height, _, details = answers[0].partition("\n")
    return _Answers(
        height,
        details,
        answers[1].strip(),
        answers[2].strip(),
        guides,
        tables[-1] if tables else None,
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
        lines.append(f"Slope: {_estimate_text(analysis, analysis.slope(float(x[0, 0])))}")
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
    return f"Area = {area}" + ("" if inside else ", partly extrapolated")


def _estimate_text(analysis: Analysis, estimate: Estimate) -> str:
    """With its interval, where the standard error would mislead."""
    value, error, ends = estimate
    if found_noise(analysis) and not math.isnan(error):
        return f"{to_error(value, error)} ({interval_text(*ends, value)})"
    return with_error(value, error)
