"""Tables whose cells are asked for only when they are on screen."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QHeaderView

from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.theme import with_minus
from app.gui.widgets.controls import TableView, as_tip

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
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
    about: str = ""  # the tooltip of its title
    # Only a Readout draws these.
    icon: Callable[[int], QIcon | None] | None = None
    strong: Callable[[int], bool] | None = None
    aside: Callable[[int], str] | None = None  # in small type after the text, if there is room


def _colour(name: str | None) -> QColor | None:
    return QColor(name) if name else None


_READERS: dict[int, tuple[str, Callable[[Any], Any]]] = {
    _Role.DisplayRole.value: ("text", with_minus),
    _Role.EditRole.value: ("typed", str),
    _Role.ToolTipRole.value: ("tip", as_tip),
    _Role.ForegroundRole.value: ("colour", _colour),
    _Role.DecorationRole.value: ("swatch", _colour),
    _Role.CheckStateRole.value: ("ticked", lambda on: Qt.CheckState(2 * bool(on))),
}
_ALIGNMENT = _Role.TextAlignmentRole.value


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
        if role == _Role.ToolTipRole.value:
            return as_tip(field.about) or None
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
