"""The table of weights. A row has its function's colour, and lights it up when pointed at."""

import io
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QSize
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from app.gui.panels.quantities import QuantitiesPanel
from app.gui.shield import shielded
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.theme import faded, series_colours
from app.gui.widgets.controls import STRETCH, Label, column, link, row
from app.gui.widgets.tables import Field, Readout
from app.pipeline import Analysis
from app.report.laws import with_unit
from app.report.noise import found_noise
from app.report.numbers import error_text, interval_text, percent, short, to_error
from app.report.typeset import readable, shown_form
from core.inference.derived import quantity_name
from core.numerics.arrays import Floats

_REMOVED_OPACITY = 0.25


@shielded
class _WeightsView(Readout):
    def __init__(self, panel: "WeightsPanel") -> None:
        super().__init__("Weights")
        self._panel = panel
        self.setMouseTracking(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setProperty("role", "flat")
        self.entered.connect(panel.light)

    def sizeHint(self) -> QSize:
        """It takes only the room that is spare."""
        return QSize(0, self.minimumHeight())

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if self.hasFocus():
            self._panel.light(current)

    def share_width(self) -> None:
        """Size the first column to its names, and divide the rest among the numbers."""
        fields, rows, width = self.cells.fields, self.cells.rowCount(), self.viewport().width()
        if not (fields and rows and fields[0].text):
            return
        texts = map(fields[0].text, {*range(min(rows, 36)), rows - 1})
        widest = max(map(self.fontMetrics().horizontalAdvance, texts))
        names = min(widest + 24, width - 48 * (len(fields) - 1))
        shares = [1.05, 2.0 if self._panel.shows_intervals else 0.9, 1.1][: len(fields) - 1]
        self.setColumnWidth(0, names)
        for index, share in enumerate(shares, 1):
            self.setColumnWidth(index, int((width - names) * share / sum(shares)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_width()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._panel.light(QModelIndex())

    def leaveEvent(self, event: QEvent) -> None:
        self._panel.light(QModelIndex())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._panel.copy.click()
        else:
            super().keyPressEvent(event)


class WeightsPanel(QWidget):
    wants_intervals = Observable[bool | None]()  # None until the user says
    _profile = Observable[Floats | None]()  # an equation's, once they are known

    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        self._worker, self.shows_intervals = Worker(store.jobs), False
        self._profiling: Analysis | None = None
        self._heading = Label("WEIGHTS", "heading")
        Redraw(self, self._draw, throttled=True)
        self.intervals = link(
            "Intervals", "Switch between standard errors and intervals.", self._switch
        )
        self.copy = link("Copy", "Copy the weights and their errors at full precision.", self._copy)
        self.table = _WeightsView(self)
        heading = row(self._heading, STRETCH, self.intervals, self.copy)
        self.quantities = QuantitiesPanel(store)
        layout = column(heading, self.table, self.quantities, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        store.data_replaced.connect(partial(setattr, self, "wants_intervals", None))

    def light(self, index: QModelIndex) -> None:
        self.table.lit_row = index.row() if index.isValid() else None
        self.table.viewport().update()
        self._store.set_view(lit_term=self.table.lit_row)

    def _switch(self) -> None:
        self.wants_intervals = not self.shows_intervals

    def _draw(self) -> None:
        analysis = self._store.analysis
        title = "WEIGHTS" if self._store.project.spec.basis else "PARAMETERS"
        current = (
            analysis and analysis.metrics and analysis.project.has_same_fit_as(self._store.project)
        )
        self._heading.setText(title + (" …" if analysis and not current else ""))
        # Intervals lead where the standard errors would mislead.
        leads = bool(analysis and found_noise(analysis))
        wanted = leads if self.wants_intervals is None else self.wants_intervals
        has_errors = analysis is None or analysis.fit.has_errors
        self.shows_intervals = wanted and has_errors
        self.intervals.setText("Errors" if self.shows_intervals else "Intervals")
        self.intervals.setVisible(has_errors)
        self.copy.setEnabled(analysis is not None)
        if self._profiling and self._profiling is not analysis:
            self._worker.drop()
            self._profiling = self._profile = None
        if analysis is None:
            self.table.cells.fill(0, [])
            return
        count = len(analysis.weights) + len(analysis.quantities)
        self.table.cells.fill(count, self._fields(analysis))
        self.table.share_width()
        # An equation's few parameters are its answer, so other panels do not squeeze them out.
        rows = 2 if analysis.model.function.is_linear else min(count, 6)
        self.table.setMinimumHeight(24 + 21 * rows)

    def _intervals(self, analysis: Analysis) -> Floats | None:
        """An equation's take many refits, so they follow the curve."""
        if analysis.model.function.is_linear:
            return analysis.intervals_in(shown_form(analysis))
        if analysis.final and self._profiling is None:
            self._profiling, receive = analysis, partial(setattr, self, "_profile")
            self._worker.run(partial(_all_intervals, analysis), receive, "Finding the intervals")
        return self._profile

    def _fields(self, analysis: Analysis) -> list[Field]:
        predictor, theme = analysis.fit.predictor, self._store.view.theme
        form = shown_form(analysis)
        weights, errors = (values.tolist() for values in analysis.estimates(form))
        ends = self._intervals(analysis)
        derived = [quantity_name(text) for text in analysis.quantities]
        names, terms = predictor.weight_names + derived, predictor.terms_in(form) + derived
        for text in analysis.quantities:
            value, error, _ = analysis.derive(text, with_interval=False)
            weights, errors = [*weights, value], [*errors, error]
        level = percent(analysis.project.options.level)
        lit, _ = predictor.parts(predictor.domain.low[:, None], analysis.fit.coefficients, False)
        colours = dict(zip(lit, series_colours(theme, len(lit)), strict=True))
        removed = {i for i in analysis.fit.removed if not weights[i]}
        colours |= {i: faded(colours[i], _REMOVED_OPACITY) for i in removed}
        ink = dict.fromkeys(removed, theme.faint).get if removed else None

        def name(i: int) -> str:
            return (
                with_unit(readable(names[i]).replace("_", " "), names[i], analysis.project)
                if analysis.law
                else readable(names[i])
                if terms[i] in (names[i], f"φ{i + 1 - predictor.domain.bias}")
                else f"{names[i]}  {readable(terms[i])}"
            )

        def interval(i: int) -> str:
            return "…" if ends is None else interval_text(ends[i, 0], ends[i, 1], weights[i])

        def tip(i: int) -> str:
            value = f"{name(i)} = {short(weights[i], 17)}"
            return f"{value}\n{level} interval: {interval(i)}" if analysis.fit.has_errors else value

        fields = [
            Field("term", name, tip, ink, swatch=colours.get, left=True),
            Field("value", lambda i: to_error(weights[i], errors[i]), tip, ink),
            Field(level, interval, tip)
            if self.shows_intervals
            else Field("± error", lambda i: error_text(errors[i]), tip),
        ]
        if not analysis.fit.has_errors:
            fields.pop()
        record = self._player.shown
        if record and len(record.coefficients) == len(analysis.weights):
            moving = predictor.weights(record.coefficients, form).tolist()
            for i in analysis.solution.objective.removed(record.state.weights):
                moving[i] = 0.0  # the change of form leaves rounding there
            fields.append(
                Field(
                    "descent",
                    lambda i: short(moving[i]) if moving[i:] else "",
                    colour=lambda _: theme.descent,
                )
            )
        return fields

    def _copy(self) -> None:
        def put(analysis: Analysis) -> None:
            from app.io.export.tables import write_sheet

            cells = io.BytesIO()
            write_sheet(analysis, "weights", cells, separator="\t")
            QGuiApplication.clipboard().setText(cells.getvalue().decode())
            plain = "" if shown_form(analysis) == "plain" else " of the powers of x, not of z,"
            self._store.status_posted.emit(f"Copied the weights{plain} at full precision")

        self._store.fitter.when_final(put)


def _all_intervals(analysis: Analysis) -> Floats:
    """Of the parameters, and then of the law's derived quantities."""
    derived = [analysis.derive(text).interval for text in analysis.quantities]
    return np.vstack([analysis.intervals, *derived])
