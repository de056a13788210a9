"""The list of named laws, by group, with a search box."""

import unicodedata
from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QTreeWidget, QTreeWidgetItem, QWidget

from app.gui.widgets.controls import Label, LineEdit, column
from app.report.typeset import readable
from core.functions.laws import NamedLaw, offered_laws

_SIZE = (540, 420)
_NAME_WIDTH = 240
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class LawMenu(QFrame):
    def __init__(self, parent: QWidget, chosen: Callable[[NamedLaw], None]) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setProperty("role", "popup")
        self._chosen, self._laws = chosen, dict[QTreeWidgetItem, NamedLaw]()
        self._groups: dict[QTreeWidgetItem, list[QTreeWidgetItem]] = {}
        self.search = LineEdit("Search the laws", "Type a part of a name, a group or a parameter.")
        self.search.setPlaceholderText("Search, such as decay or EC50")
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setAccessibleName("Laws")
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tree.setIndentation(10)
        self.tree.setColumnWidth(0, _NAME_WIDTH)
        bold = self.font()
        bold.setBold(True)
        for title, laws in offered_laws().items():
            group = QTreeWidgetItem(self.tree, [title])
            group.setFont(0, bold)
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            group.setExpanded(True)
            for named in laws:
                formula = readable(named.law.text(named.degree))
                item = QTreeWidgetItem(group, [named.title, formula])
                self._groups.setdefault(group, []).append(item)
                self._laws[item] = named
        self.tree.setItemsExpandable(False)
        self._nothing = Label(
            "No law matches. For a line, choose Polynomial; or type an Equation.", "muted"
        )
        layout = column(self.search, self._nothing, self.tree)
        layout.setContentsMargins(6, 6, 6, 6)
        self.setLayout(layout)
        self.resize(*_SIZE)
        self.search.textChanged.connect(self._filter)
        self.tree.itemClicked.connect(self._choose)

    def pop_up(self, below: QWidget) -> None:
        place, room = (
            below.mapToGlobal(QPoint(0, below.height())),
            self.screen().availableGeometry(),
        )
        self.move(place.x(), min(place.y(), room.bottom() - self.height()))
        self.search.clear()
        self._filter("")
        self.show()
        self.search.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.tree.currentItem())
        elif event.key() in _MOVES:
            event.accept()
            self.tree.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        words, shown = _plain(text).split(), []
        for group, items in self._groups.items():
            for item in items:
                law = self._laws[item].law
                about = _plain(
                    " ".join(
                        [group.text(0), item.text(0), law.formula, law.also_called, *law.derived]
                    )
                )
                item.setHidden(not all(word in about for word in words))
            group.setHidden(all(item.isHidden() for item in items))
            shown += [item for item in items if not item.isHidden()]
        by_name = [item for item in shown if all(word in _plain(item.text(0)) for word in words)]
        self._nothing.setVisible(not shown)
        if shown:
            self.tree.setCurrentItem((by_name or shown)[0])

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item in self._laws and not item.isHidden():
            self.hide()
            self._chosen(self._laws[item])


def _plain(text: str) -> str:
    """So that a hyphen or a space finds a dash."""
    return "".join(" " if unicodedata.category(c) == "Pd" else c for c in text.casefold())
