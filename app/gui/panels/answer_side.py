"""The right-hand side of the window. An equation's parameters come first; a basis's figures do."""

from itertools import pairwise

from PySide6.QtWidgets import QWidget

from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.side import Side, focus_chain


def keep_in_order(side: Side, store: Store, results: QWidget, weights: QWidget) -> None:
    """`side` holds those two panels, then any others, and last a stretch."""
    column = side.column

    def arrange() -> None:
        leads = not store.project.spec.basis
        column.setStretchFactor(weights, int(not leads))
        column.setStretch(column.count() - 1, int(leads))
        first, second = (weights, results) if leads else (results, weights)
        if column.indexOf(first):
            column.removeWidget(second)
            column.insertWidget(1, second, int(not leads))
            stops = list(focus_chain(side.window()))
            ordered = [s for panel in (first, second) for s in stops if panel.isAncestorOf(s)]
            for earlier, later in pairwise(ordered):
                QWidget.setTabOrder(earlier, later)

    # Lazy, since Present restores the order of Tab that it found.
    Redraw(side, arrange, lazy=True)
