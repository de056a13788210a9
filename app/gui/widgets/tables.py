"""Tables whose cells are asked for only when they are on screen."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    Qt,
)
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView

from app.gui.shield import shielded
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import TableView, as_tip
from app.report.numbers import short

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ELIDE = Qt.TextElideMode.ElideRight
_ROOT = QModelIndex()


class Field(NamedTuple):
    """A column. Each function takes a row number."""

    title: str
    text: Callable[[int], str] | None = None
    tip: Callable[[int], str] | None = None
    colour: Callable[[int], str | None] | None = None
    swatch: Callable[[int], str | None] | None = None
    ticked: Callable[[int], bool] | None = None
    typed: Callable[[int], str] | None = None  # what editing starts from
    change: Callable[[int, Any], None] | None = None  # gets the typed text, or the tick
    left: bool = False


def _colour(name: str | None) -> QColor | None:
    return QColor(name) if name else None


_READERS: dict[int, tuple[str, Callable[[Any], Any]]] = {
    _Role.DisplayRole.value: ("text", str),
    _Role.EditRole.value: ("typed", str),
    _Role.ToolTipRole.value: ("tip", as_tip),
    _Role.ForegroundRole.value: ("colour", _colour),
    _Role.DecorationRole.value: ("swatch", _colour),
    _Role.CheckStateRole.value: ("ticked", lambda on: Qt.CheckState(2 * bool(on))),
}
_ALIGNMENT = _Role.TextAlignmentRole.value


@shielded
class TableModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.fields: Sequence[Field] = ()
        self._rows = 0

    def fill(self, rows: int, fields: Sequence[Field]) -> None:
        """Keeps the scroll position and the selection while the columns stay the same."""
        if [field.title for field in fields] != [field.title for field in self.fields]:
            self.beginResetModel()
            self.fields, self._rows = fields, rows
            self.endResetModel()
            return
        if rows < self._rows:
            self.beginRemoveRows(_ROOT, rows, self._rows - 1)
            self._rows = rows
            self.endRemoveRows()
        self.fields = fields
        if rows > self._rows:
            self.beginInsertRows(_ROOT, self._rows, rows - 1)
            self._rows = rows
            self.endInsertRows()
        if rows and fields:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(fields) - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._rows

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.fields)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == _ALIGNMENT:
            return _LEFT if self.fields[index.column()].left else _RIGHT
        if role not in _READERS:
            return None
        name, convert = _READERS[role]
        read = getattr(self.fields[index.column()], name)
        return convert(read(index.row())) if read else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.fields):
            return None
        field = self.fields[section]
        return {0: field.title, _ALIGNMENT: _LEFT if field.left else _RIGHT}.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        field = self.fields[index.column()] if index.isValid() else Field("")
        if field.change:
            flags |= Qt.ItemFlag.ItemIsUserCheckable if field.ticked else Qt.ItemFlag.ItemIsEditable
        return flags

    def setData(self, index: Index, value: Any, role: int = 2) -> bool:
        field, row = self.fields[index.column()], index.row()
        if field.change and field.ticked:
            field.change(row, Qt.CheckState(value) == Qt.CheckState.Checked)
        elif field.change and field.typed and value != field.typed(row):
            field.change(row, value)
        return True


class StoreTable(TableView):
    """Filled afresh when the store changes, but only while it is on show."""

    def __init__(self, name: str, store: Store) -> None:
        super().__init__(name)
        self.store, self.cells = store, TableModel(self)
        self.setModel(self.cells)
        self.itemDelegate().closeEditor.connect(Redraw(self, self._draw, lazy=True).request)

    def _draw(self) -> None:
        if self.state() != TableView.State.EditingState:  # filling would wipe what is being typed
            self.fill()

    def fill(self) -> None:
        raise NotImplementedError

    def widen_first_column(self) -> None:
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)


@shielded
class Readout(TableView):
    """A read-only table painted directly, since Qt's delegate queries seven roles for each cell."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.cells = TableModel(self)
        self.setModel(self.cells)
        self.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lit_row: int | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        first, height = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        rows = range(
            first, min(first + self.viewport().height() // height + 1, self.cells.rowCount())
        )
        tops = [self.rowViewportPosition(first) + height * k for k in range(len(rows))]
        metrics, ink = self.fontMetrics(), self.palette().text().color()
        baseline = (height + metrics.capHeight()) // 2
        with QPainter(self.viewport()) as painter:
            if self.lit_row is not None and self.lit_row in rows:
                lit = QRect(0, tops[rows.index(self.lit_row)], self.width(), height)
                painter.fillRect(lit, self.palette().highlight())
            for place, field in enumerate(self.cells.fields):
                left, width = self.columnViewportPosition(place) + 3, self.columnWidth(place) - 7
                painter.setPen(ink)
                for row, top in zip(rows, tops, strict=True):
                    if field.colour:
                        painter.setPen(_colour(field.colour(row)) or ink)
                    swatch = field.swatch(row) if field.swatch else None
                    indent = 15 if swatch else 0
                    if swatch:
                        painter.fillRect(left, top + height // 2 - 4, 9, 9, QColor(swatch))
                    text = field.text(row) if field.text else ""
                    spare = width - indent - metrics.horizontalAdvance(text)
                    if spare < -3:
                        text = _shortened(text, metrics, width - indent + 3)
                        spare = width - indent - metrics.horizontalAdvance(text)
                    painter.drawText(left + (indent if field.left else spare), top + baseline, text)


def _shortened(text: str, metrics: QFontMetrics, width: int) -> str:
    """Shorten text to this width. A number loses digits, never its exponent."""
    try:
        forms = [
            " to ".join(short(float(end), digits) for end in text.split(" to "))
            for digits in (4, 3, 2)
        ]
    except ValueError:
        return metrics.elidedText(text, _ELIDE, width)
    return next((form for form in forms if metrics.horizontalAdvance(form) <= width), forms[-1])
