"""The side panel of Present: the main errors, and controls borrowed from the other panels.

A borrowed row is still drawn, shown and hidden by its own panel.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QTableView, QWidget
from shiboken6 import isValid

from app.document.project import Project
from app.gui.panels.results import ResultsPanel
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import STRETCH, ElidedLabel, Label, boxed, column, link, row
from app.gui.widgets.side import Side, focus_chain
from core.functions.bases import FAMILIES

WIDTH = 262
_ALWAYS = ("Sample",)
_FIGURES = ("RMS error", "Accuracy", "Log loss", "Test error")


def controls_for(project: Project) -> tuple[str, ...]:
    """The accessible names of the controls that Present keeps."""
    sliders = (s.label for family in FAMILIES.values() for s in family.settings().values())
    usual: tuple[str, ...] = "Basis", "Formula", *sliders, "Penalty λ", "Run"
    if not project.spec.basis:  # the parameters are the answer
        usual += ("Group of the parameters", "Weights")
    return *_ALWAYS, *(project.source.controls or usual)


class LessonPanel(QWidget):
    def __init__(self, store: Store, results: ResultsPanel, panels: Sequence[QWidget]) -> None:
        super().__init__()
        self._store, self._results, self._panels = store, results, panels
        self.group = ElidedLabel(role="lesson")
        self._names: tuple[str, ...] = ()
        self._borrowed: list[tuple[QWidget, QWidget]] = []  # each with what keeps its place
        self._tab_order: list[QWidget] = []
        self.figures = {name: Label(role="figure") for name in _FIGURES}
        self._figure_rows = {}
        for name, value in self.figures.items():
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            value.setAccessibleDescription(name)
            self._figure_rows[name] = boxed(row(Label(name, "lesson"), value))
        self._controls = column(STRETCH, spacing=10)
        self._controls.setContentsMargins(12, 8, 12, 0)
        scroll = Side(self._controls)
        leave = link(
            "Leave Present",
            "Go back to the whole window (Esc).",
            partial(store.set_view, presenting=False),
        )
        top, foot = (
            column(
                Label("EXACT FIT", "heading"), self.group, *self._figure_rows.values(), spacing=0
            ),
            row(leave, STRETCH),
        )
        for part in (top, foot):
            part.setContentsMargins(12, 6, 12, 6)
        self.setLayout(column(top, scroll, foot, spacing=0))
        self.setFixedWidth(WIDTH)
        self.hide()
        Redraw(self, self._draw, lazy=True)

    def keep(self, names: tuple[str, ...]) -> None:
        """Borrow the rows that hold the controls with these names, and give back the others."""
        if names == self._names:
            return
        self._names = names
        self._give_back()
        if names:
            self._tab_order = list(focus_chain(self.window()))
        for panel in self._panels:
            for each in list(_rows(panel.layout())):
                if _holds(each, names):
                    self._borrow(each, panel)

    def _borrow(self, widget: QWidget, panel: QWidget) -> None:
        stand_in, hidden = QWidget(panel), widget.isHidden()
        stand_in.hide()
        stand_in.stackUnder(widget)
        _replace(widget, stand_in)
        # A table takes the spare height, which otherwise goes to the stretch at the end.
        self._controls.insertWidget(
            len(self._borrowed), widget, int(isinstance(widget, QTableView))
        )
        widget.setHidden(hidden)
        self._borrowed.append((widget, stand_in))

    def _give_back(self) -> None:
        for widget, stand_in in self._borrowed:
            hidden = widget.isHidden()
            self._controls.removeWidget(widget)
            _replace(stand_in, widget)
            widget.stackUnder(stand_in)
            widget.setHidden(hidden)
            stand_in.deleteLater()
        for first, second in pairwise(
            filter(isValid, self._tab_order)
        ):  # a new parent puts a widget last
            self.setTabOrder(first, second)
        self._borrowed, self._tab_order = [], []

    def _draw(self) -> None:
        figures = self._results.figures
        self.group.setText(self._store.front_name)
        self.group.setVisible(bool(self.group.text()))
        for name, value in self.figures.items():
            self._figure_rows[name].setVisible(name in figures)
            value.setText(figures.get(name, ""))


def _rows(layout: QLayout | None) -> Iterator[QWidget]:
    """The widgets of a layout and of the layouts within it, in order."""
    for index in range(layout.count() if layout else 0):
        if layout and (item := layout.itemAt(index)):
            widget = item.widget()
            yield from [widget] if widget else _rows(item.layout())


def _holds(widget: QWidget, names: tuple[str, ...]) -> bool:
    """A slider has no name until it is first shown, but the box beside it has."""
    return any(
        each.accessibleName().removesuffix(" value") in names or each.objectName() in names
        for each in (widget, *widget.findChildren(QWidget))
    )


def _replace(old: QWidget, new: QWidget) -> None:
    panel = old.parentWidget()
    layout = panel.layout() if panel else None
    assert layout is not None
    layout.replaceWidget(old, new)
