"""A picker of a table's columns, with a small picture of each, and a box for a formula of them."""

from collections.abc import Callable, Iterable

import numpy as np
from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from app.document.columns import find_column
from app.document.formula_columns import ColumnError, ColumnKey, column_of, spelling
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import Label, LineEdit, Picker, column, labelled
from core.numerics.arrays import Floats

_FORMULA = object()
_PICTURE = QSize(64, 26)
_MOST_DOTS = 150
_WIDEST_LIST = 420

Index = QModelIndex | QPersistentModelIndex


class ColumnPicker(QWidget):
    """`picked` gets a column's key, or the value of one of the `others` that are offered."""

    is_typing = Observable(False)

    def __init__(
        self, store: Store, name: str, tip: str, picked: Callable[..., object], *beside: QWidget
    ) -> None:
        super().__init__()
        self._store, self._picked = store, picked
        self._current: object = None
        self.picker = Picker(name, tip, self._pick)
        self._pictures = _Pictures(self.picker, store, is_against_x=name != "x")
        self.picker.setItemDelegate(self._pictures)
        tip = "A formula of the columns and row, such as 1/T or log(k). Enter applies it."
        self.formula, self._fault = (
            LineEdit(f"{name} formula", tip),
            Label(role="error", wraps=True),
        )
        self.formula.returnPressed.connect(self._apply)
        self._formula = labelled("=", self.formula)
        self.setLayout(column(labelled(name, self.picker, *beside), self._formula, self._fault))
        store.data_replaced.connect(self._stop_typing)
        Redraw(self, self._show_box).run()

    def offer(
        self, current: object, others: Iterable[tuple[str, object]] = (), text: bool = False
    ) -> None:
        """With `text`, columns of text are listed too."""
        table, self._current = self._store.project.source.table, current
        keys: list[ColumnKey] = [
            index
            for index, each in enumerate(table.columns)
            if each.has_numbers or index == current or (text and each.kind == "text")
        ]
        if isinstance(current, str):
            keys.append(current)
        items = [*others, *((column_of(table, key).title, key) for key in keys)]
        self._pictures.keys = [value for _, value in items]
        self.picker.offer([*items, ("Formula…", _FORMULA)], current)
        longest = max((label for label, _ in items), key=len, default="")
        width = self.fontMetrics().horizontalAdvance(longest) + _PICTURE.width() + 44
        self.picker.view().setMinimumWidth(min(width, _WIDEST_LIST))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.is_typing:
            self._stop_typing()
        else:
            event.ignore()

    def _pick(self, value: object) -> None:
        if value is _FORMULA:
            self.ask_for_formula()
        else:
            self._stop_typing()
            self._picked(value)

    def ask_for_formula(self) -> None:
        current, table = self._current, self._store.project.source.table
        self.picker.select(current)
        text = spelling(table, current) if isinstance(current, int) else current
        self.formula.setText(text if isinstance(text, str) else "")
        self.is_typing = True
        self._show_box()
        self.formula.setFocus()
        self.formula.selectAll()

    def _apply(self) -> None:
        try:
            key = find_column(self._store.project.source.table, self.formula.text())
        except ColumnError as error:
            self._fault.say(str(error))
            return
        self._stop_typing()
        self._picked(key)

    def _stop_typing(self) -> None:
        if self.formula.hasFocus():
            self.picker.setFocus()
        self.is_typing = False

    def _show_box(self) -> None:
        self._formula.setVisible(self.is_typing)
        if not self.is_typing:
            self._fault.say("")


class _Pictures(QStyledItemDelegate):
    """Draws each column beside its name: against x, or for x itself against the row."""

    def __init__(self, parent: QWidget, store: Store, is_against_x: bool) -> None:
        super().__init__(parent)
        self._store, self._is_against_x = store, is_against_x
        self.keys: list[object] = []

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return super().sizeHint(option, index).expandedTo(_PICTURE)

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        room = option.rect.width() - _PICTURE.width() - 16
        option.text = option.fontMetrics.elidedText(option.text, Qt.TextElideMode.ElideRight, room)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        key = self.keys[index.row()] if index.row() < len(self.keys) else None
        if not isinstance(key, int | str):
            return
        project = self._store.project
        y = column_of(project.source.table, key).values
        rows = np.unique(np.linspace(0, len(y) - 1, min(len(y), _MOST_DOTS)).astype(int))
        x = project.x_columns[0].values[rows] if self._is_against_x else rows * 1.0
        box = QRectF(option.rect).adjusted(option.rect.width() - _PICTURE.width(), 4, -8, -4)
        known = np.isfinite(x) & np.isfinite(y[rows])
        across = box.left() + box.width() * _shares(x[known])
        down = box.bottom() - box.height() * _shares(y[rows][known])
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(option.palette.link(), 1.8, c=Qt.PenCapStyle.RoundCap))
        painter.drawPoints(list(map(QPointF, across.tolist(), down.tolist(), strict=True)))
        painter.restore()


def _shares(values: Floats) -> Floats:
    """From 0 at the least to 1 at the greatest."""
    halves = values / 2  # whose range cannot overflow
    span = np.ptp(halves) if len(halves) else 0.0
    return (halves - halves.min()) / span if span else np.full(len(values), 0.5)
