"""Read off: y at a typed x, every x at a typed y, and the area over a range."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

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
from app.io.typed_values import parse_limit, parse_number, parse_value
from app.pipeline import Analysis
from app.report.numbers import coordinate, percent, to_error, with_error
from core.errors import BasisFitError

_MOST_LISTED = 12


class _Answers(NamedTuple):
    height: str
    details: str
    places: str
    area: str
    guides: dict[str, object]


class ReadOffPanel(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._worker = store, Worker(store.jobs)
        self.at = LineEdit(
            "Read at x", "Type an x, or one value for each input with ; between.", 84
        )
        self.level = LineEdit(
            "Read at y", "Type a y to find every x, within the data, that gives it.", 84
        )
        self.ends = [
            LineEdit(f"Area {end}", "The range of x to integrate over; a limit may be inf.", 0, end)
            for end in ("from", "to")
        ]
        self.value = ElidedLabel(role="strong")
        self.details, self.places, self.area = (Label(role="caption", wraps=True) for _ in range(3))
        self.details.setMinimumHeight(42)  # so that an answer does not move the box
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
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
        heading = row(Label("READ OFF", "heading"), STRETCH, self.more)
        self.setLayout(
            column(
                heading,
                row(labelled("x =", self.at, width=30), self.value, spacing=10),
                self.details,
                self._further,
            )
        )
        self._entries = [self.at, self.level, *self.ends]
        for entry in self._entries:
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
        texts = [entry.text().strip() * (entry is self.at or further) for entry in self._entries]
        if analysis is None or not any(texts):
            self._worker.drop()
            self._receive(_Answers("", "", "", "", {}))
        else:
            self._worker.run(partial(_answer, analysis, *texts), self._receive, wait=0.003)

    def _receive(self, answers: _Answers) -> None:
        self.value.setText(answers.height)
        self.details.setText(answers.details or "Type an x to read the curve there.")
        self.places.say(answers.places)
        self.area.say(answers.area)
        self._store.set_view(
            **dict.fromkeys(("read_at", "read_level", "read_range")) | answers.guides
        )


def _answer(analysis: Analysis, at: str, level: str, start: str, end: str) -> _Answers:
    guides: dict[str, object] = {}
    questions = (
        (at, partial(_height, analysis, at, guides)),
        (level, partial(_places, analysis, level, guides)),
        (start and end, partial(_area, analysis, start, end, guides)),
    )
    answers = []
    for asked, answer in questions:
        try:
            answers.append(answer() if asked else "")
        except BasisFitError as error:
            answers.append(f"\n{error}")
    height, _, details = answers[0].partition("\n")
    return _Answers(height, details, answers[1].strip(), answers[2].strip(), guides)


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
        lines.append(f"Slope: {with_error(*analysis.slope(float(x[0, 0])))}")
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
    area = with_error(*analysis.area(low, high))
    return f"Area = {area}" + ("" if inside else ", partly extrapolated")
