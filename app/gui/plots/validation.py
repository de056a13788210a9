"""Errors, or weights, along one setting. A click moves the setting there."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from app.document.project import Project
from app.gui.plots.captions import Key, Note
from app.gui.plots.frame import LINEAR, LOG, padded
from app.gui.plots.marks import Dots, Mark, Path, Symbol, level_line, upright_line
from app.gui.plots.plot import Plot
from app.gui.state.jobs import Worker, debounce
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import Theme, series_colours
from app.gui.widgets.controls import add_choice
from app.pipeline import problem_of
from core.data.population import NoisyCurve
from core.models.model import LAMBDA
from core.numerics.arrays import Floats
from core.selection.paths import weight_paths
from core.selection.validation import (
    POINTS,
    Validation,
    bias_and_variance,
    validate,
    varied_settings,
)

PATHS = "paths"
_TITLES = {"count": "count", "width": "width", LAMBDA: "penalty λ", POINTS: "number of points"}
_CHOICES = _TITLES | {PATHS: "weights against λ"}


class _Question(NamedTuple):
    project: Project
    choice: str
    decomposes: bool
    group: int


class ValidationPlot(Plot):
    setting = Observable("count")
    _answer = Observable[tuple[_Question, Validation] | None]()

    def __init__(self, store: Store) -> None:
        super().__init__("Validation")
        self._store, self._worker = store, Worker(store.jobs)
        self._asked: _Question | None = None
        self._lines = self.layer()
        self.setToolTip("Overfitting is where the lines part. Click to move the setting there.")
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.redraw_with(self._draw, lazy=True)
        store.data_replaced.connect(self._forget)

    def list_options(self, menu: QMenu) -> None:
        for name in _choices(self._store.project):
            choose = partial(setattr, self, "setting", name)
            add_choice(menu, _CHOICES[name], name == self.setting, choose)

    def _draw(self) -> None:
        analysis, view = self._store.analysis, self._store.view
        if analysis and (choices := _choices(analysis.project)):
            project = analysis.project
            choice = self.setting if self.setting in choices else choices[0]
            is_known = isinstance(project.source.population, NoisyCurve)
            decomposes = is_known and view.uncertainty == "refits"
            asked = _Question(project, choice, decomposes, analysis.group)
            if not (self._asked and _has_same_answer(asked, self._asked)):
                self._asked, receive = asked, partial(setattr, self, "_answer")
                self._worker.run(partial(_answered, asked), receive, "Validating")
            text = "Working…"
        else:
            self._forget()
            text = "An equation has no count, width or λ to vary" if analysis else ""
        if self._answer:
            self._show(*self._answer, view.theme)
        else:
            self.set_axes(view.theme, "", "", bare=True)
            self.set_header([])
            self._lines.put(Note(text or "There is no fit to validate", view.theme.faint))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        store, result = self._store, self._answer[1] if self._answer else None
        if not (result and result.setting in _choices(store.project)):
            return
        nearest = np.abs(self.frame.across(result.values) - self.place(event).x()).argmin()
        value, name = float(result.values[nearest]), f"Change {_TITLES[result.setting]}"
        if result.setting != POINTS:
            store.edit(store.project.with_setting(result.setting, value), name)
        elif population := store.project.source.population:
            store.draw_from(replace(population, count=int(value)), name)

    def _forget(self) -> None:
        self._worker.drop()
        self._answer = self._asked = None

    def _present(self, setting: str) -> float:
        project, analysis = self._store.project, self._store.analysis
        if setting == LAMBDA:
            return analysis.fit.lam if analysis else 0.0
        if setting == POINTS:
            return project.data.count
        return float(getattr(project.spec.function, setting, np.nan))

    def _show(self, question: _Question, result: Validation, theme: Theme) -> None:
        x_scale, values = LINEAR if result.setting == "count" else LOG, result.values
        x_extent, title = padded(x_scale.to_view(values), 0.03, 0.03), _TITLES[result.setting]
        marks: list[Mark] = []
        keys: list[Key] = []
        if question.choice == PATHS:
            self.set_axes(theme, title, "scaled weight")
            weights = np.array(list(result.errors.values())).reshape(-1, len(values))
            self.set_range(x_extent, _usual_extent(weights), x_scale, LINEAR)
            marks.append(level_line(self.frame, 0, theme.faint, dashed=False))
            colours = series_colours(theme, len(weights))
            marks += [Path(values, *each, 1.5) for each in zip(weights, colours, strict=True)]
        else:
            error = question.project.model.likelihood.error_name
            self.set_axes(theme, title, "squared error" if question.decomposes else error)
            self.set_range(x_extent, _telling_extent(result, question.decomposes), x_scale, LOG)
            keys = [Key(name.capitalize(), _colour(name, theme)) for name in result.errors]
            for name, errors in result.errors.items():
                marks.append(Path(values, np.maximum(errors, 1e-300), _colour(name, theme), 1.8))
                marks.append(Dots(values, errors, Symbol(_colour(name, theme), size=4)))
        self.set_header(keys)
        present = max(self._present(result.setting), values[0])
        self._lines.put(upright_line(self.frame, present, theme.text), *marks)


def _choices(project: Project) -> list[str]:
    settings = varied_settings(project.spec.function, project.source.population)
    return [*settings, PATHS] if settings else []


def _has_same_answer(one: _Question, other: _Question) -> bool:
    """A move along λ changes no curve against λ, and refits make one slow."""
    project = one.project
    if one.choice in (LAMBDA, PATHS):
        project = project.with_lambda(other.project.spec.lam)
    return one[1:] == other[1:] and project.has_same_fit_as(other.project)


def _answered(question: _Question) -> tuple[_Question, Validation]:
    debounce(0.08)
    problem = problem_of(question.project, question.group)
    if question.choice == PATHS:
        values, weights = weight_paths(problem)
        return question, Validation(
            LAMBDA, values, dict(zip(map(str, range(len(weights))), weights, strict=True))
        )
    return question, (bias_and_variance if question.decomposes else validate)(
        problem, question.choice
    )


def _colour(name: str, theme: Theme) -> str:
    colours = {"training": theme.muted, "test": theme.truth, "sum": theme.text}
    return (colours | {"variance": theme.pins[0]}).get(name, theme.exact)


def _telling_extent(result: Validation, is_squared: bool) -> tuple[float, float]:
    """That of the errors worth comparing, and not of those of a wild or an exact fit."""
    errors = np.concatenate(list(result.errors.values()))
    best = np.nanmin(
        np.append(result.errors.get("test", result.errors.get("left out", [])), np.inf)
    )
    below, above = (100, 30) if is_squared else (8, 8 if "test" in result.errors else 30)
    errors = np.clip(errors, best / below, best * above) if 0 < best < np.inf else errors
    return padded(LOG.to_view(errors), 0.08, 0.08)


def _usual_extent(weights: Floats) -> tuple[float, float]:
    """Weights at the least λ may be vast, and would flatten the rest."""
    largest = np.abs(np.nan_to_num(weights)).max(axis=0, initial=0.0)
    limit = 3 * np.median(largest[largest > 0.01 * np.median(largest)]) if largest.any() else 1.0
    return padded(np.append(np.clip(weights, -limit, limit), 0.0), 0.08, 0.08)
