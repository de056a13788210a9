"""A scrolling column of panels, whose spare height goes to the boxes that have rows to show."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QTableView, QVBoxLayout, QWidget

from app.gui.widgets.controls import boxed


class Elastic:
    """For a widget whose size hint is of `shown_rows` whole rows."""

    extra_rows = 0  # beyond the fewest

    def row_limits(self) -> tuple[int, int]:
        """The fewest rows that are of use, and all that it has."""
        raise NotImplementedError

    def row_height(self) -> int:
        raise NotImplementedError

    def shown_rows(self) -> int:
        fewest, most = self.row_limits()
        return min(fewest + self.extra_rows, most)


class ElasticTable(Elastic):
    """For a QTableView."""

    def row_height(self) -> int:
        assert isinstance(self, QTableView)
        return self.verticalHeader().defaultSectionSize()

    def rows_size(self) -> QSize:
        assert isinstance(self, QTableView)
        titles = self.horizontalHeader().sizeHint().height()
        return QSize(0, titles + self.shown_rows() * self.row_height())


class Side(QScrollArea):
    def __init__(self, layout: QVBoxLayout) -> None:
        super().__init__(widgetResizable=True)
        self.column = layout
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._content = boxed(layout)
        self.setWidget(self._content)  # which also makes this its event filter
        self.verticalScrollBar().rangeChanged.connect(self._reveal_focused_panel)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and watched is self._content:
            self._share_height()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_height()

    def _reveal_focused_panel(self) -> None:
        """So that the answer to what is being typed does not appear out of sight."""
        panel: QWidget | None = self.window().focusWidget()
        while panel is not None and panel.parentWidget() is not self._content:
            panel = panel.parentWidget()
        if panel is not None and panel.height() <= self.viewport().height():
            self.ensureWidgetVisible(panel, 0, 0)

    def _share_height(self) -> None:
        """The uppermost box is served first."""
        boxes = [box for box in _elastic(self._content) if isinstance(box, QWidget)]
        for box in boxes:
            self._update_hints_above(box)
        needed = self.column.totalHeightForWidth(self.width())
        if not self.column.hasHeightForWidth():
            needed = self.column.totalSizeHint().height()
        spare = self.height() - needed
        spare += sum((box.shown_rows() - box.row_limits()[0]) * box.row_height() for box in boxes)
        for box in boxes:
            (fewest, most), shown = box.row_limits(), box.shown_rows()
            box.extra_rows = max(min(spare // box.row_height(), most - fewest), 0)
            spare -= box.extra_rows * box.row_height()
            if box.shown_rows() != shown:
                box.updateGeometry()

    def _update_hints_above(self, box: QWidget) -> None:
        """A layout learns of a change only when the one within it has been activated."""
        parent = box.parentWidget()
        while parent is not None and parent is not self._content:
            if layout := parent.layout():
                layout.activate()
            parent = parent.parentWidget()


def _elastic(parent: QWidget) -> Iterator[Elastic]:
    for child in parent.children():
        if isinstance(child, QWidget) and not child.isHidden():
            if isinstance(child, Elastic):
                yield child
            elif child.layout():
                yield from _elastic(child)


def focus_chain(window: QWidget) -> Iterator[QWidget]:
    """The widgets that Tab goes through, in order."""
    widget = window.nextInFocusChain()
    while widget is not None and widget is not window:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        widget = widget.nextInFocusChain()
