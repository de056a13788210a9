"""The box for typed terms or an equation, with the equation's parameters."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QWidget

from app.gui.panels.parameter_settings import ParameterSettings, is_bounded
from app.gui.state.preferences import recent, remember
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    Label,
    Picker,
    as_menu_text,
    column,
    labelled,
    link,
    menu_link,
    row,
    set_flag,
)
from app.gui.widgets.formula_edit import FormulaEdit
from core.errors import FitError
from core.formula import FormulaError
from core.functions.bases import Custom
from core.functions.equation import Equation, bind_equation
from core.functions.function import Function

_READY_TERMS = {
    "Line and a cycle of 1": "x, sin(2*pi*x), cos(2*pi*x)",
    "Parabola and two harmonics": "x, x^2, sin(2*pi*x), cos(2*pi*x), sin(4*pi*x), cos(4*pi*x)",
    "Logarithm": "log(x)",
    "Reciprocal": "1/x",
    "Square root": "sqrt(x)",
}


class FormulaBox(QWidget):
    wants_bounds = Observable(False)

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.entry, self.error = (
            FormulaEdit("Formula", "Type it as you would write it: 2x, x^2, ln(x), π."),
            Label(role="error", wraps=True),
        )
        self._caption = Label("Terms, between commas", "caption")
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
        self.parameters = ParameterSettings(store)
        self.bounds = link("Bounds", "Set limits for the parameters.", self._switch_bounds)
        links = row(self._caption, self.bounds, STRETCH, self.add_peak, self.ready)
        self.setLayout(
            column(self.entry, self.error, self._variable_row, self.parameters, links, spacing=3)
        )
        self._pause = QTimer(self, singleShot=True, interval=350)
        self._pause.timeout.connect(self._apply)
        self.entry.edited.connect(lambda: self._pause.start())
        self.entry.finished.connect(self._finish)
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
        is_equation, is_armed = isinstance(function, Equation), self._store.view.tool == "peak"
        self._caption.setVisible(not is_equation)
        self.ready.setText("Recent" if is_equation else "Ready-made")
        self.ready.setAccessibleName(self.ready.text())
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
            for part in (self._variable_row, self.parameters, self.bounds):
                part.hide()

    def _list_parameters(self, equation: Equation) -> None:
        bound = bind_equation(equation, self._store.project.names)
        single = len(bound.variables) == 1
        self._variable_row.setVisible(single and bound.variables[0] != "x")
        self.variable.offer([(name, name) for name in bound.candidates], bound.variables[0])
        rows = [*map(equation.parameter, bound.parameters)]
        has_bounds = any(map(is_bounded, rows))
        self.parameters.show_rows(rows, has_bounds or self.wants_bounds)
        self.parameters.show()
        self.bounds.setVisible(not has_bounds)
        self.bounds.setText("Hide bounds" if self.wants_bounds else "Bounds")

    def _switch_bounds(self) -> None:
        self.wants_bounds = not self.wants_bounds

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
        if self.isVisible() and self.entry.document().isModified() and self._apply():
            self.entry.document().setModified(False)
            remember(self._store.project.spec.family, self.entry.text())

    def _mark(self, error: FitError | None) -> None:
        self.error.say(str(error or ""))
        set_flag(self.entry, error is not None)
        if isinstance(error, FormulaError):
            theme = self._store.view.theme
            self.entry.mark(error.start, error.end, theme.danger, theme.paper)
        else:
            self.entry.unmark()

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
