"""The panel of a basis's weights, or of an equation's parameters under the equation itself."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from app.gui.panels.copying import ResultsCopier
from app.gui.panels.differences import Differences
from app.gui.panels.front_group import FrontGroupPicker
from app.gui.panels.quantities import QuantitiesPanel
from app.gui.panels.weight_rows import Row, WeightRows
from app.gui.panels.weights_view import WeightsView
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import STRETCH, Label, as_tip, column, link, row
from app.pipeline import Analysis
from app.report.noise import found_noise
from app.report.parameters import listed_groups
from app.report.typeset import shown_form
from core.numerics.arrays import Floats
lazy from app.report.headline import short_equation, whole_equation

_COPY_EQUATION_TIP = "Copy the equation with its fitted values; Export has it as code."


class WeightsPanel(QWidget):
    wants_intervals = Observable[bool | None]()  # None until the user says
    _profiles = Observable[dict[int, Floats]]({})  # an equation's intervals, by group

    def __init__(self, store: Store, player: Player, copy_equation: Callable[[], None]) -> None:
        super().__init__()
        self._store, self._player = store, player
        self._worker, self.shows_intervals = Worker(store.jobs), False
        self._profiling: Analysis | None = None
        self._rows: list[Row] = []
        self._heading, self._copier = Label("WEIGHTS", "heading"), ResultsCopier(store)
        Redraw(self, self._draw, throttled=True)
        self.intervals = link(
            "Intervals", "Switch between standard errors and intervals.", self._switch
        )
        self.copy = link(
            "Copy", "Copy the values and their errors at full precision.", self._copier.copy
        )
        self.equation = Label(role="equation", wraps=True)
        self.equation.setAccessibleName("Equation")
        self.equation.setContentsMargins(0, 2, 0, 0)
        self.group = FrontGroupPicker(store, "Group of the parameters")
        self.table = WeightsView()
        self.table.pointed.connect(self._light)
        self.table.copy_wanted.connect(self.copy.click)
        self.table.clicked.connect(self._bring_forward)
        self.table.activated.connect(self._bring_forward)
        self._copy_equation = link("Copy equation", _COPY_EQUATION_TIP, copy_equation)
        self.quantities = QuantitiesPanel(store, beside=self._copy_equation)
        self.differences = Differences(store)
        heading = row(self._heading, STRETCH, self.intervals, self.copy)
        parts = heading, self.equation, self.group, self.table, self.quantities, self.differences
        layout = column(*parts, spacing=0)
        layout.setStretchFactor(self.table, 1)
        self.setLayout(layout)
        store.data_replaced.connect(partial(setattr, self, "wants_intervals", None))

    def _light(self, index: int) -> None:
        """A row has its function's colour, and lights that function up."""
        pointed = self._rows[index] if 0 <= index < len(self._rows) else None
        self.table.lit_row = index if pointed else None
        self.table.viewport().update()
        self._store.set_view(lit_term=pointed.entry.position if pointed else None)

    def _bring_forward(self, index: QModelIndex) -> None:
        _, fit, of_group = self._rows[index.row()]
        if fit and of_group:
            self._store.set_view(group=fit.group)

    def _switch(self) -> None:
        self.wants_intervals = not self.shows_intervals

    def _draw(self) -> None:
        project, analysis = self._store.project, self._store.analysis
        leads, listed = not project.spec.basis, listed_groups(analysis) if analysis else []
        current = analysis and analysis.metrics and analysis.project.has_same_fit_as(project)
        title = "PARAMETERS" if leads else "WEIGHTS"
        self._heading.setText(title + (" …" if analysis and not current else ""))
        self._show_equation(analysis, leads)
        self.group.setVisible(bool(analysis and analysis.groups) and not listed)
        fits = listed or ([analysis] if analysis else [])
        # Intervals come first where the standard errors would mislead.
        wanted = any(map(found_noise, fits))
        wanted = wanted if self.wants_intervals is None else self.wants_intervals
        has_errors = analysis is None or analysis.fit.has_errors
        self.shows_intervals = wanted and has_errors
        self.intervals.setText("Errors" if self.shows_intervals else "Intervals")
        self.intervals.setVisible(has_errors)
        self.copy.setEnabled(analysis is not None)
        self.copy.setVisible(project.source.population is None)
        if self._profiling and self._profiling is not analysis:
            self._worker.drop()
            self._profiling, self._profiles = None, {}
        if analysis is None:
            self._rows = []
            self.table.cells.fill(0, [])
        else:
            self._fill(analysis, listed)
        self.table.arrange(leads, bool(listed), self.shows_intervals)

    def _show_equation(self, analysis: Analysis | None, leads: bool) -> None:
        shown = analysis if analysis and leads and not analysis.model.function.is_linear else None
        self.equation.say(short_equation(shown) if shown else "No fit yet" if leads else "")
        self.equation.setToolTip(as_tip(whole_equation(shown)) if shown else "")
        self._copy_equation.setVisible(leads)
        self._copy_equation.setEnabled(shown is not None)

    def _fill(self, analysis: Analysis, listed: list[Analysis]) -> None:
        theme, record = self._store.view.theme, self._player.shown
        table = WeightRows(analysis, listed, theme)
        fields = table.fields(self._intervals(analysis, listed or [analysis]), self.shows_intervals)
        if record and len(record.coefficients) == len(analysis.weights):
            removed = analysis.solution.objective.removed(record.state.weights)
            fields.append(table.descent_field(record.coefficients, removed))
        self._rows, self.table.muted = table.rows, theme.muted
        self.table.cells.fill(len(table.rows), fields)

    def _intervals(self, analysis: Analysis, fits: list[Analysis]) -> dict[int, Floats]:
        """An equation's take many refits, so they follow the curve."""

        def receive(found: dict[int, Floats]) -> None:
            self._profiles = self._profiles | found

        if analysis.model.function.is_linear:
            return {each.group: each.intervals_in(shown_form(each)) for each in fits}
        if analysis.final and self._profiling is None:
            self._profiling = analysis
            self._worker.stream(partial(_all_intervals, fits), receive, "Finding the intervals")
        return self._profiles


def _all_intervals(fits: Sequence[Analysis]) -> Iterator[dict[int, Floats]]:
    """Of the parameters, and then of the law's derived quantities; a group at a time."""
    for fit in fits:
        derived = [fit.derive(text).interval for text in fit.quantities]
        yield {fit.group: np.vstack([fit.intervals, *derived])}
