"""A box for one formula, which wraps and grows to show all of it."""

import math

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextLayout,
)
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from app.gui.widgets.controls import describe
from app.gui.widgets.side import Elastic
lazy from app.gui.widgets.typing_keys import is_for_window

_SURE_LINES, _MOST_LINES = 2, 12  # it has the first however little room there is
_CLOSING_DELAY = 150  # ms


class FormulaEdit(QPlainTextEdit, Elastic):
    edited = Signal()  # by the user
    finished = Signal()  # by Enter, or by leaving the box

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setProperty("role", "formula")
        self.setTabChangesFocus(True)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(2)
        self._lines, self._is_setting, self._is_open = 1, False, False
        self._closing = QTimer(self, singleShot=True, interval=_CLOSING_DELAY)
        self._closing.timeout.connect(self._close)
        self.textChanged.connect(self._changed)

    def text(self) -> str:
        return self.toPlainText()

    def setText(self, text: str) -> None:
        self._is_setting = True
        self.setPlainText(text)
        self._is_setting = False

    def mark(self, start: int, end: int, background: str, ink: str) -> None:
        """Colour `text[start:end]`; past the end of the text, its last character."""
        text = self.text()
        start = min(start, max(len(text) - 1, 0))
        cursor, style = QTextCursor(self.document()), QTextCharFormat()
        cursor.setPosition(_utf16_length(text[:start]))
        cursor.setPosition(_utf16_length(text[: max(end, start + 1)]), cursor.MoveMode.KeepAnchor)
        style.setBackground(QColor(background))
        style.setForeground(QColor(ink))
        marked = QTextEdit.ExtraSelection()
        marked.cursor, marked.format = cursor, style
        self.setExtraSelections([marked])

    def unmark(self) -> None:
        if self.extraSelections():
            self.setExtraSelections([])

    def row_limits(self) -> tuple[int, int]:
        """While it is being edited it is whole, even if the panel must scroll."""
        most = min(self._lines, _MOST_LINES)
        return most if self._is_open else min(most, _SURE_LINES), most

    def row_height(self) -> int:
        block = self.document().firstBlock().layout()
        if block is None or not block.lineCount():
            return self.fontMetrics().lineSpacing()
        return math.ceil(block.lineAt(0).height())

    def sizeHint(self) -> QSize:
        margins = self.contentsMargins()
        # With no pixel to spare, Qt counts the last line as out of view.
        edges = margins.top() + margins.bottom() + 2 * int(self.document().documentMargin()) + 1
        return QSize(0, self.shown_rows() * self.row_height() + edges)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return super().event(event)
        if not is_for_window(event, is_typing := self.document().isModified()):
            return super().event(event)
        if is_typing:
            self.finished.emit()  # so that Save has what was typed
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._count_lines()
        if not self.hasFocus():
            self.verticalScrollBar().setValue(0)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._is_open = True
        self.updateGeometry()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._closing.start()
            self.finished.emit()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().splitlines()))

    def _close(self) -> None:
        """Not during a click, whose target would move from under the pointer."""
        if QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._closing.start()
        else:
            self._is_open = self.hasFocus()
            self.updateGeometry()

    def _changed(self) -> None:
        self._count_lines()
        if not self._is_setting:
            self.edited.emit()

    def _count_lines(self) -> None:
        """As they are with no scroll bar, which would otherwise keep itself needed."""
        width = self.contentsRect().width() - 2 * self.document().documentMargin()
        layout, lines = QTextLayout(self.text(), self.font()), 0
        layout.setTextOption(self.document().defaultTextOption())
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(max(width, 1))
            lines += 1
        layout.endLayout()
        if max(lines, 1) != self._lines:
            self._lines = max(lines, 1)
            self.updateGeometry()
        bars = Qt.ScrollBarPolicy
        is_cut = self.shown_rows() < self._lines
        self.setVerticalScrollBarPolicy(
            bars.ScrollBarAsNeeded if is_cut else bars.ScrollBarAlwaysOff
        )


def _utf16_length(text: str) -> int:
    """Qt counts positions in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
