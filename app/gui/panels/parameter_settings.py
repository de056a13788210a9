"""The table of an equation's starts, bounds, locks and shared parameters."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy

from app.gui.state.store import Store
from app.gui.widgets.controls import TableView, describe
from app.gui.widgets.side import ElasticTable
from app.gui.widgets.tables import Field, TableModel
from app.report.numbers import short
from app.report.typeset import readable
from core.errors import BasisFitError
from core.functions.equation import Equation, Parameter
lazy from app.io.typed_values import parse_number

_SURE_ROWS = 2  # more could push Find best fit out of a small window
_UNSET = {"start": None, "low": -math.inf, "high": math.inf}
_TIPS = {
    "start": "Where the fit starts from. With auto, it searches for a start.",
    "least": "The lower bound.",
    "most": "The upper bound.",
    "lock": "Hold it at its start, or else at its fitted value.",
    "share": "Fit one value for all the groups.",
}


def is_bounded(parameter: Parameter) -> bool:
    return math.isfinite(parameter.low) or math.isfinite(parameter.high)


class ParameterSettings(TableView, ElasticTable):
    def __init__(self, store: Store) -> None:
        super().__init__("Parameters")
        describe(self, "Parameters", "Type in a cell to set it; Space ticks a box.")
        self._store, self._cells = store, TableModel(self)
        self._listed: tuple[object, ...] = ()
        self.setModel(self._cells)
        self.setProperty("role", "flat")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setEditTriggers(TableView.EditTrigger.AllEditTriggers)
        self.setSelectionMode(TableView.SelectionMode.NoSelection)

    def row_limits(self) -> tuple[int, int]:
        return min(self._cells.rowCount(), _SURE_ROWS), self._cells.rowCount()

    def sizeHint(self) -> QSize:
        return self.rows_size()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The whole cell ticks its box."""
        index = self.indexAt(event.position().toPoint())
        field = self._cells.fields[index.column()] if index.isValid() else Field("")
        if field.ticked and field.change and event.button() == Qt.MouseButton.LeftButton:
            field.change(index.row(), not field.ticked(index.row()))
        else:
            super().mousePressEvent(event)

    def show_rows(self, rows: list[Parameter], with_bounds: bool) -> None:
        faint, has_groups = self._store.view.theme.faint, self._store.project.roles.has_groups
        if (rows, with_bounds, faint, has_groups) == self._listed:
            return  # repainting the table at each frame would slow a drag
        self._listed = rows, with_bounds, faint, has_groups

        def number(title: str, name: str, unset: str) -> Field:
            def typed(index: int) -> str:
                value = getattr(rows[index], name)
                return "" if value == _UNSET[name] else short(value, 15)

            return Field(
                title,
                text=lambda i: short(getattr(rows[i], name), 4) if typed(i) else unset,
                tip=lambda i: typed(i) or _TIPS[title],
                colour=lambda i: None if typed(i) else faint,
                typed=typed,
                change=lambda i, text: self._type(rows[i], name, text),
                left=True,
                about=_TIPS[title],
            )

        def tick(title: str, name: str) -> Field:
            return Field(
                title,
                tip=lambda _: _TIPS[title],
                ticked=lambda i: getattr(rows[i], name),
                change=lambda i, on: self._tick(rows[i], name, on),
                left=True,
                about=_TIPS[title],
            )

        def name(index: int) -> str:
            return readable(rows[index].name)

        fields = [Field("", name, name, left=True), number("start", "start", "auto")]
        if with_bounds:
            fields += [number("least", "low", "−∞"), number("most", "high", "∞")]
        fields += [tick("lock", "locked"), *([tick("share", "shared")] if has_groups else [])]
        self._cells.fill(len(rows), fields)
        modes = QHeaderView.ResizeMode
        for place, field in enumerate(fields):
            mode = modes.ResizeToContents if field.ticked else modes.Stretch
            self.horizontalHeader().setSectionResizeMode(place, mode)
        self.updateGeometry()

    def _type(self, parameter: Parameter, name: str, text: str) -> None:
        try:
            unset = text.strip().lstrip("-−").lower() in ("", "auto", "inf", "∞")
            changes: dict[str, Any] = {name: _UNSET[name] if unset else parse_number(text)}
            unlocks = name == "start" and unset
            changed = replace(parameter, **changes, locked=parameter.locked and not unlocks)
            changed.check()
            self._set(changed)
        except BasisFitError as error:
            self._store.post(str(error))

    def _tick(self, parameter: Parameter, name: str, on: bool) -> None:
        """A parameter is locked at its start, or else at its fitted value."""
        if name == "shared":
            self._set(replace(parameter, shared=on))
            return
        analysis, start = self._store.analysis, parameter.start
        if start is None and analysis and parameter.name in analysis.terms:
            start = float(analysis.weights[analysis.terms.index(parameter.name)])
        self._set(replace(parameter, start=1.0 if start is None else start, locked=on))

    def _set(self, parameter: Parameter) -> None:
        project = self._store.project
        if isinstance(equation := project.spec.function, Equation):
            others = [kept for kept in equation.parameters if kept.name != parameter.name]
            changed = replace(equation, parameters=(*others, parameter))
            self._store.edit(project.with_function(changed), f"Change {parameter.name}")
