"""The Fit panel: the metrics and the notices, under the equation of a basis."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QWidget

from app.gui.panels.front_group import FrontGroupPicker
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    Label,
    Picker,
    as_tip,
    button,
    column,
    labelled,
    link,
    row,
)
from app.pipeline import Analysis
from app.report.groups import notices_of, whose
from app.report.metrics import Metric, metrics_for
from app.report.noise import chi_squared_line, found_noise, noise_notice, outlier_notice
from app.report.numbers import DASH, percent
from app.report.parameters import listed_groups
from app.report.typeset import equation_lines

_PENDING = "…"
_LEVELS = (0.5, 0.6827, 0.8, 0.9, 0.95, 0.99, 0.999)
_MOST_METRICS = 15
_MOST_NAMED_GROUPS = 3
_FIRST_AID_LAMBDA = 1e-3


class ResultsPanel(QWidget):
    figures = Observable[dict[str, str]]({})  # the text of each row, by its label

    def __init__(self, store: Store, copy_report: Callable[[], None]) -> None:
        super().__init__()
        self._store = store
        self._metrics: list[Metric] = []
        self._redraw = Redraw(self, self._draw, throttled=True)
        self.equation, self.notices = (
            Label(role="equation", wraps=True),
            Label(role="notice", wraps=True),
        )
        self.equation.setAccessibleName("Equation")
        self._group = FrontGroupPicker(store, "Group of the figures")
        self.more = link(
            "More",
            "Show the other figures, such as AICc and BIC, and the level of the intervals.",
            self._redraw.request,
            toggles=True,
        )
        self.penalise = button(
            "Use λ = 0.001", "A small penalty keeps the weights finite.", self._penalise
        )
        self.noise_notice, self.outlier_notice = (
            Label(role="notice", wraps=True) for _ in range(2)
        )
        self.chi_squared = Label(wraps=True)
        self.weight = button(
            "Weight the fit too", "Fit with the noise that was found.", self._weight
        )
        self.exclude = button("Exclude", "Leave the ringed points out of the fit.", self._exclude)
        self.copy = button(
            "Copy report",
            "Copy the data's source, the model, its values and the method, as text and as a table.",
            copy_report,
        )
        self.pin = button("Pin", "Keep this fit on the canvas, to compare with.", self._pin)
        self.level = Picker("Level", "The level of the bands and intervals.", self._set_level)
        self._level_row = labelled("Level of intervals", self.level, width=140)
        self.confusion = _Confusion()
        grid = QGridLayout()
        grid.setSpacing(0)
        self._rows = [(Label(), Label(role="strong")) for _ in range(_MOST_METRICS)]
        for index, (name, value) in enumerate(self._rows):
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            value.setFixedSize(78, 20)  # so that a new figure does not lay the panel out again
            grid.addWidget(name, index, 0)
            grid.addWidget(value, index, 1)
        heading = row(Label("FIT", "heading"), self._group, STRETCH, self.more)
        heading.setStretchFactor(self._group, 1)
        self.setLayout(
            column(
                heading,
                self.equation,
                self.notices,
                self.penalise,
                self.outlier_notice,
                self.exclude,
                self.noise_notice,
                self.weight,
                grid,
                self.chi_squared,
                self._level_row,
                self.confusion,
                row(self.copy, self.pin),
                spacing=5,
            )
        )
        self._late = QTimer(self, singleShot=True, interval=100)
        self._late.timeout.connect(lambda: self._draw(late=True))

    def shown(self, field: str) -> str:
        """The displayed text of this metric."""
        index = [metric.field for metric in self._metrics].index(field)
        return self._rows[index][1].text()

    def _draw(self, late: bool = False) -> None:
        project, analysis, failure = (
            self._store.project,
            self._store.analysis,
            self._store.fitter.failure,
        )
        self._name_rows([f for f in metrics_for(project) if f.main or self.more.isChecked()])
        self.more.setText("Less" if self.more.isChecked() else "More")
        self._level_row.setVisible(self.more.isChecked())
        levels = sorted({*_LEVELS, project.options.level})
        self.level.offer([(percent(level), level) for level in levels], project.options.level)
        # Figures of an earlier fit stay for a moment, so that a drag does not flicker; no longer.
        outdated = analysis is not None and not analysis.project.has_same_fit_as(project)
        if outdated and not late and not failure:
            self._late.start()
            return
        current = None if outdated else analysis
        for metric, (_, value) in zip(self._metrics, self._rows, strict=False):
            value.setText(_text(metric, current) if current else DASH if failure else _PENDING)
        self.figures = {n.text(): value.text() for n, value in self._rows if not n.isHidden()}
        is_basis = project.spec.basis is not None
        lines = equation_lines(analysis) if analysis else ["No fit yet"]
        self.equation.say("\n".join(lines) if is_basis else "")
        self._group.setVisible(bool(analysis and analysis.groups))
        has_points = len(project.data.base.points) or len(project.data.edited)
        notices = [str(failure.error)] if failure and has_points else []
        if analysis and not notices:
            notices = notices_of(analysis, listed_groups(analysis), self._store.view.group)
        self.notices.say("\n".join(notices))
        fit = analysis.fit if analysis else None
        self.penalise.setVisible(fit is not None and fit.separated and not fit.lam)
        self._show_noise(current)
        self.confusion.setVisible(bool(project.labels))
        if project.labels:
            self.confusion.fill(project.labels, current)
        for each in (self.copy, self.pin):
            each.setEnabled(analysis is not None and failure is None)

    def _show_noise(self, analysis: Analysis | None) -> None:
        self.noise_notice.say(whose(analysis, noise_notice(analysis)) if analysis else "")
        has_groups = analysis and analysis.groups
        self.weight.setText("Weight every group's fit" if has_groups else "Weight the fit too")
        self.weight.setVisible(bool(self.noise_notice.text()))
        ringed = self._with_outliers(analysis)
        lines = [whose(each, outlier_notice(each)) for each in ringed[:_MOST_NAMED_GROUPS]]
        if len(ringed) > len(lines):
            lines = [f"{len(ringed):,} groups have outliers; the Groups tab names them."]
        self.outlier_notice.say("\n".join(lines))
        is_one = sum(len(each.outliers) for each in ringed) == 1
        self.exclude.setText("Exclude it" if is_one else "Exclude them")
        self.exclude.setVisible(bool(self.outlier_notice.text()))
        self.chi_squared.say(chi_squared_line(analysis.metrics) if analysis else "")

    def _with_outliers(self, analysis: Analysis | None) -> list[Analysis]:
        """The fits that have points ringed on the canvas."""
        fits = self._store.view.shown_fits(analysis) if analysis else []
        return [each for each in fits if len(each.outliers)]

    def _weight(self) -> None:
        if (analysis := self._store.fitter.current) and (kind := found_noise(analysis)):
            self._store.edit(self._store.project.with_options(noise=kind), "Change noise")

    def _exclude(self) -> None:
        if ringed := self._with_outliers(self._store.fitter.current):
            project = self._store.project
            data = project.data.excluding(np.concatenate([each.outliers for each in ringed]))
            self._store.edit(project.with_data(data), "Exclude outliers")

    def _name_rows(self, metrics: list[Metric]) -> None:
        if metrics != self._metrics:
            self._metrics = metrics
            for index, (name, value) in enumerate(self._rows):
                for label in (name, value):
                    label.setVisible(index < len(metrics))
                if index < len(metrics):
                    name.setText(metrics[index].label)
                    name.setToolTip(as_tip(metrics[index].tip))
                    value.setAccessibleDescription(metrics[index].label)

    def _pin(self) -> None:
        self._store.edit(self._store.project.pinned(), "Pin")

    def _penalise(self) -> None:
        self._store.edit(self._store.project.with_lambda(_FIRST_AID_LAMBDA), "Change λ")

    def _set_level(self, level: float) -> None:
        self._store.edit(self._store.project.with_options(level=level), "Change level")


def _text(metric: Metric, analysis: Analysis) -> str:
    metrics = analysis.metrics
    if metrics is None or (getattr(metrics, metric.field) is None and analysis.residuals is None):
        return _PENDING
    return metric.text(metrics)


class _Confusion(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion table")
        grid = QGridLayout(self)
        grid.setSpacing(1)
        grid.setContentsMargins(0, 0, 0, 0)
        self.cells = [
            [Label(role="strong" if r and c else "caption") for c in range(3)] for r in range(3)
        ]
        for r, cells in enumerate(self.cells):
            for c, cell in enumerate(cells):
                cell.setFixedSize(74, 16)
                if c:
                    cell.setAlignment(Qt.AlignmentFlag.AlignRight)
                grid.addWidget(cell, r, c)

    def fill(self, labels: tuple[str, ...], analysis: Analysis | None) -> None:
        counts = analysis.metrics.confusion if analysis and analysis.metrics else None
        for k, name in enumerate(labels):
            label = name.removeprefix("the ")  # of “the rest”, for which there is no room
            self.cells[0][k + 1].setText(f"called {label[:6]}")
            self.cells[k + 1][0].setText(f"truly {label[:7]}")
            for called in (0, 1):
                self.cells[k + 1][called + 1].setText(f"{counts[k][called]:,}" if counts else DASH)
