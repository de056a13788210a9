"""The box for typed terms or an equation, with the equation's parameters."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QCoreApplication, QSize, QTimer
from PySide6.QtGui import QColor, QInputMethodEvent, QTextCharFormat
from PySide6.QtWidgets import QHeaderView, QMenu, QSizePolicy, QWidget

from app.gui.shield import shielded
from app.gui.state.preferences import recent, remember
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    Label,
    LineEdit,
    Picker,
    TableView,
    as_menu_text,
    column,
    labelled,
    link,
    menu_link,
    row,
    set_flag,
)
from app.gui.widgets.tables import Field, TableModel
from app.io.typed_values import parse_number
from app.report.numbers import short
from app.report.typeset import readable
from core.errors import BasisFitError, FitError
from core.formula import FormulaError
from core.functions.bases import Custom
from core.functions.equation import Equation, Parameter, bind_equation
from core.functions.function import Function

_READY_TERMS = {
    "Line and a cycle of 1": "x, sin(2*pi*x), cos(2*pi*x)",
    "Parabola and two harmonics": "x, x^2, sin(2*pi*x), cos(2*pi*x), sin(4*pi*x), cos(4*pi*x)",
    "Logarithm": "log(x)",
    "Reciprocal": "1/x",
    "Square root": "sqrt(x)",
}
_MOST_ROWS = 4  # more would push Find best fit out of a small window
_UNSET = {"start": None, "low": -math.inf, "high": math.inf}


@shielded
class _ParameterTable(TableView):
    """As tall as its rows, whose height Present changes."""

    def sizeHint(self) -> QSize:
        rows = min(self.model().rowCount(), _MOST_ROWS) * self.verticalHeader().defaultSectionSize()
        return QSize(0, self.horizontalHeader().sizeHint().height() + rows + 4)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class FormulaBox(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.entry, self.error = (
            LineEdit("Formula", "Type it as you would write it: 2x, x^2, ln(x), π."),
            Label(role="error", wraps=True),
        )
        self._caption = Label(role="caption")
        self.ready = menu_link(
            "Ready-made", "Start from a common formula, or a recent one.", self._list_formulas
        )
        self.add_peak = link(
            "+ Peak", "Then click the canvas where a peak is missing.", self._arm, True
        )
        self.variable = Picker(
            "Input", "The name in the equation that stands for x.", self._pick_variable
        )
        self._variable_row = labelled("Input", self.variable)
        self.parameters, self._cells = _ParameterTable("Parameters"), TableModel(self)
        self._listed: tuple[list[Parameter], str] | None = None
        self.parameters.setModel(self._cells)
        self.parameters.setProperty("role", "flat")
        self.parameters.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.parameters.setEditTriggers(TableView.EditTrigger.AllEditTriggers)
        self.parameters.setSelectionMode(TableView.SelectionMode.NoSelection)
        heading = row(self._caption, STRETCH, self.add_peak, self.ready)
        self.setLayout(column(heading, self.entry, self.error, self._variable_row, self.parameters))
        self._pause = QTimer(self, singleShot=True, interval=350)
        self._pause.timeout.connect(self._apply)
        self.entry.textEdited.connect(lambda: self._pause.start())
        self.entry.editingFinished.connect(self._finish)
        Redraw(self, self._draw)

    def use(self, text: str) -> None:
        self.entry.setText(text)
        self._apply()

    def _draw(self) -> None:
        project = self._store.project
        function = project.spec.function
        self.setVisible(isinstance(function, Equation | Custom))
        if not isinstance(function, Equation | Custom):
            return
        text = function.text if isinstance(function, Equation) else function.terms
        if text != self.entry.text() and not self._pause.isActive():
            self.entry.setText(text)
            self.entry.setCursorPosition(0)
        self._caption.setText("y =" if isinstance(function, Equation) else "Terms, between commas")
        is_equation, is_armed = isinstance(function, Equation), self._store.view.tool == "peak"
        self.ready.setText("Recent" if is_equation else "Ready-made")
        self.add_peak.setVisible(is_equation and project.data.inputs == 1)
        self.add_peak.setChecked(is_armed)
        self.add_peak.setText("Done" if is_armed else "+ Peak")
        fault = None
        try:
            if isinstance(function, Equation):
                self._list_parameters(function)
            else:
                function.check_names(project.names)
        except FitError as error:
            fault = error
        self._mark(fault)
        if fault or isinstance(function, Custom):
            self._variable_row.hide()
            self.parameters.hide()

    def _list_parameters(self, equation: Equation) -> None:
        bound = bind_equation(equation, self._store.project.names)
        single = len(bound.variables) == 1
        self._variable_row.setVisible(single and bound.variables[0] != "x")
        self.variable.offer([(name, name) for name in bound.candidates], bound.variables[0])
        given = {parameter.name: parameter for parameter in equation.parameters}
        rows = [given.get(name, Parameter(name)) for name in bound.parameters]
        self.parameters.setVisible(bool(rows))
        listed = rows, self._store.view.theme.faint
        if listed != self._listed:  # repainting the table at each frame would slow a drag
            self._listed = listed
            self._fill_table(*listed)

    def _fill_table(self, rows: list[Parameter], faint: str) -> None:
        def field(title: str, name: str, unset: str) -> Field:
            def typed(index: int) -> str:
                value = getattr(rows[index], name)
                return "" if value == _UNSET[name] else short(value, 15)

            return Field(
                title,
                text=lambda i: short(getattr(rows[i], name), 4) if typed(i) else unset,
                colour=lambda i: None if typed(i) else faint,
                typed=typed,
                change=lambda i, text: self._type_parameter(rows[i], name, text),
            )

        self._cells.fill(
            len(rows),
            [
                Field("", lambda i: readable(rows[i].name), left=True),
                field("start", "start", "auto"),
                field("least", "low", "−∞"),
                field("most", "high", "∞"),
                Field(
                    "lock",
                    ticked=lambda i: rows[i].locked,
                    change=lambda i, on: self._lock(rows[i], on),
                ),
            ],
        )
        header = self.parameters.horizontalHeader()
        header.setSectionResizeMode(4, QHeaderView.ResizeMode.ResizeToContents)
        self.parameters.updateGeometry()

    def _apply(self) -> bool:
        """Put the typed formula into the project; or, if it is invalid, mark the error."""
        self._pause.stop()
        project, text = self._store.project, self.entry.text()
        old = project.spec.function
        try:
            function = _retyped(old, text, project.names)
        except FitError as error:
            self._mark(error)
            return False
        self._mark(None)
        if function != old.for_other_data():
            self._store.edit(project.with_function(function), "Change formula")
        return True

    def _arm(self, on: bool) -> None:
        self._store.set_view(tool="peak" if on else "pan")

    def _finish(self) -> None:
        if self.isVisible() and self.entry.isModified() and self._apply():
            self.entry.setModified(False)
            remember(self._store.project.spec.family, self.entry.text())

    def _mark(self, error: FitError | None) -> None:
        self.error.say(str(error or ""))
        set_flag(self.entry, error is not None)
        marks = []
        if isinstance(error, FormulaError):
            start = min(error.start, max(len(self.entry.text()) - 1, 0))
            style = QTextCharFormat()
            style.setBackground(QColor(self._store.view.theme.danger))
            style.setForeground(QColor(self._store.view.theme.paper))
            # A line edit colours part of its text only for an input method, from the cursor on.
            kind, offset = (
                QInputMethodEvent.AttributeType.TextFormat,
                start - self.entry.cursorPosition(),
            )
            marks = [QInputMethodEvent.Attribute(kind, offset, max(error.end - start, 1), style)]
        QCoreApplication.sendEvent(self.entry, QInputMethodEvent("", marks))

    def _type_parameter(self, parameter: Parameter, name: str, text: str) -> None:
        try:
            unset = text.strip().lstrip("-−").lower() in ("", "auto", "inf", "∞")
            changes: dict[str, Any] = {name: _UNSET[name] if unset else parse_number(text)}
            unlocks = name == "start" and unset
            self._set(replace(parameter, **changes, locked=parameter.locked and not unlocks))
        except BasisFitError as error:
            self._store.post(str(error))

    def _lock(self, parameter: Parameter, on: bool) -> None:
        """Lock the parameter at its start, or else at its fitted value."""
        analysis, start = self._store.analysis, parameter.start
        if start is None and analysis and parameter.name in analysis.fit.predictor.terms:
            start = float(analysis.fit.weights[analysis.fit.predictor.terms.index(parameter.name)])
        self._set(replace(parameter, start=1.0 if start is None else start, locked=on))

    def _set(self, parameter: Parameter) -> None:
        project = self._store.project
        if isinstance(equation := project.spec.function, Equation):
            others = [kept for kept in equation.parameters if kept.name != parameter.name]
            changed = replace(equation, parameters=(*others, parameter))
            self._store.edit(project.with_function(changed), f"Change {parameter.name}")

    def _pick_variable(self, name: str) -> None:
        project = self._store.project
        if isinstance(equation := project.spec.function, Equation):
            kept = tuple(parameter for parameter in equation.parameters if parameter.name != name)
            self._store.edit(
                project.with_function(Equation(equation.text, kept, name)), "Change input"
            )

    def _list_formulas(self, menu: QMenu) -> None:
        is_equation = self._store.project.spec.basis is None
        for label, text in ({} if is_equation else _READY_TERMS).items():
            menu.addAction(f"{label}\t{text}", partial(self.use, text))
        menu.addSeparator()
        for text in recent(self._store.project.spec.family):
            menu.addAction(as_menu_text(text[:80]), partial(self.use, text))
        if all(action.isSeparator() for action in menu.actions()):
            menu.addAction("Equations that you type appear here").setEnabled(False)


def _retyped(old: Function, text: str, names: tuple[str, ...]) -> Function:
    """The function for this text, keeping the settings of parameters that it still has."""
    if not isinstance(old, Equation):
        terms = Custom(text)
        terms.check_names(names)
        return terms
    candidates = bind_equation(Equation(text), names).candidates
    variable = old.variable if old.variable in candidates else None
    kept = bind_equation(Equation(text, (), variable), names).parameters
    return Equation(text, tuple(p for p in old.parameters if p.name in kept), variable)
