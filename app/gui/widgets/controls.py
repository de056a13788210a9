"""Small widgets, made the same way everywhere: plain text, a name, a tip, and no stray wheel."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from app.gui.theme import with_minus
lazy from app.gui.widgets.typing_keys import is_for_window

STRETCH = None
_MOST_DIGITS = 14


def as_tip(text: str) -> str:
    """Qt reads tooltips as HTML when they look like it, so make them HTML that says the text."""
    return f"<qt>{html.escape(with_minus(text))}</qt>".replace("\n", "<br>") if text else ""


def as_menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def describe(widget: QWidget, name: str, tip: str) -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tip(tip))


def set_flag(widget: QWidget, raised: bool) -> None:
    """Make a control stand out, as the style sheet says."""
    if bool(widget.property("flag")) != raised:
        widget.setProperty("flag", raised)
        widget.style().polish(widget)


class Label(QLabel):
    def __init__(self, text: str = "", role: str = "", wraps: bool = False) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setWordWrap(wraps)
        if wraps:
            self.setMinimumWidth(40)

    def setText(self, text: str) -> None:
        super().setText(with_minus(text))

    def say(self, text: str) -> None:
        """Set the text, and hide the label if it is empty."""
        self.setText(text)
        if self.isHidden() == bool(text) and self.parentWidget():
            self.setVisible(bool(text))


class ElidedLabel(Label):
    """One line that is cut short to fit, and whose changes never move the layout."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, role)
        self._line = text
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._line

    def setText(self, text: str) -> None:
        if (text := with_minus(text)) != self._line:
            self._line = text  # the label's own text would have the whole window laid out again
            self.setToolTip(as_tip(text))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.contentsRect().width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment().value, text)


class Picker(QComboBox):
    """Items are (label, value) pairs."""

    def __init__(self, name: str, tip: str, picked: Callable[..., object]) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(18)
        self._items: list[tuple[str, object]] = []
        self.currentIndexChanged.connect(lambda index: picked(self._items[index][1]))

    def offer(self, items: Iterable[tuple[str, object]], current: object) -> None:
        items = list(items)
        if items != self._items:
            self._items = items
            with QSignalBlocker(self):
                self.clear()
                self.addItems([label for label, _ in items])
        self.select(current)

    def select(self, current: object) -> None:
        """Without counting as a pick."""
        places = (index for index, item in enumerate(self._items) if item[1] == current)
        with QSignalBlocker(self):
            self.setCurrentIndex(next(places, -1))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class LineEdit(QLineEdit):
    left = Signal()  # it has lost the focus
    _holds_number = False

    def __init__(self, name: str, tip: str, placeholder: str = "") -> None:
        super().__init__()
        describe(self, name, tip)
        self.setPlaceholderText(placeholder)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return super().event(event)
        if not is_for_window(event, self.isModified(), self._holds_number):
            return super().event(event)
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.editingFinished.emit()  # so that Save has what was typed
        return False

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()

    def display(self, text: str) -> None:
        """Set the text, unless the user is typing in it."""
        if text != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(text)
            self.setCursorPosition(0)


class NumberEdit(LineEdit):
    """It widens to show all of a number, and leaves Space and letters to the window."""

    _holds_number = True

    def __init__(self, name: str, tip: str, usual: str) -> None:
        """It is always wide enough for `usual`, so that it seldom moves its neighbours."""
        super().__init__(name, tip)
        self._usual, self._width = usual, 0
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def display(self, text: str) -> None:
        super().display(with_minus(text))
        if (width := self._wanted_width()) != self._width:
            self._width = width
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(self._wanted_width(), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.editingFinished.emit()
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _wanted_width(self) -> int:
        advance = self.fontMetrics().horizontalAdvance
        return max(advance(self._usual), advance(self.text()[:_MOST_DIGITS])) + advance("000")


def _set_up_button(
    button: QAbstractButton, text: str, tip: str, act: Callable[..., object]
) -> None:
    button.setText(text)
    describe(button, text, tip)
    # A click leaves the focus alone, so that Space still runs descent afterwards.
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: act(button.isChecked()) if button.isCheckable() else act())


def button(text: str, tip: str, act: Callable[[], object]) -> QPushButton:
    made = QPushButton()
    _set_up_button(made, text, tip, act)
    return made


def link(text: str, tip: str, act: Callable[..., object], toggles: bool = False) -> QToolButton:
    made = QToolButton()
    made.setProperty("role", "link")
    made.setCheckable(toggles)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    _set_up_button(made, text, tip, act)
    return made


def menu_link(text: str, tip: str, fill: Callable[[QMenu], None]) -> QToolButton:
    """Its menu is filled afresh each time that it opens."""
    made = link(text, tip, lambda: None)
    made.setProperty("drops", text != "+")
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(live_menu(QMenu(made), fill))
    return made


def live_menu(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def add_choice(menu: QMenu, text: str, chosen: bool, act: Callable[[], object]) -> None:
    action = menu.addAction(as_menu_text(text), lambda: act())
    action.setCheckable(True)
    action.setChecked(chosen)


def check(text: str, tip: str, act: Callable[[bool], object]) -> QCheckBox:
    made = QCheckBox()
    _set_up_button(made, text, tip, act)
    return made


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(
                part, int(isinstance(part, ElidedLabel) and isinstance(layout, QHBoxLayout))
            )


def row(*parts: QWidget | QLayout | None, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _filled(layout, parts, spacing)
    return layout


def column(*parts: QWidget | QLayout | None, spacing: int = 4) -> QVBoxLayout:
    layout = QVBoxLayout()
    _filled(layout, parts, spacing)
    return layout


def boxed(layout: QLayout) -> QWidget:
    """A widget that holds this layout, so that the group can be hidden as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def labelled(text: str, *controls: QWidget, width: int = 48) -> QWidget:
    name = Label(text)
    name.setFixedWidth(width)
    name.setBuddy(controls[0])
    return boxed(row(name, *controls, spacing=4))


class TableView(QTableView):
    """A table with no grid lines or row numbers, which selects whole rows."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setIconSize(QSize(9, 9))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(16)
        self.verticalHeader().setDefaultSectionSize(21)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(20)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
