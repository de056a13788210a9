"""The view of the table of weights or parameters: its size, its columns and its lit row."""

from PySide6.QtCore import QEvent, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy

from app.gui.theme import with_minus
from app.gui.widgets.readout import GAP, Readout
from app.gui.widgets.side import ElasticTable

_SURE_WEIGHTS, _SURE_PARAMETERS = 2, 6  # rows that other panels never squeeze out
_MEASURED_ROWS = 60
_LEAST_NAME_WIDTH = 44


class WeightsView(Readout, ElasticTable):
    """Parameters take the height of their rows. Weights take whatever is spare."""

    pointed = Signal(int)  # at a row; or, with −1, at none
    copy_wanted = Signal()

    def __init__(self) -> None:
        super().__init__("Weights")
        self._leads, self._has_intervals = False, False
        self._limits = 0, 0
        self.setMouseTracking(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)  # ours are short
        self.setProperty("role", "flat")
        self.entered.connect(lambda index: self.pointed.emit(index.row()))

    def arrange(self, leads: bool, lists_groups: bool, has_intervals: bool) -> None:
        """After the cells are filled. It `leads` if it is the answer, at the top of the panel."""
        self._leads, self._has_intervals, rows = leads, has_intervals, self.cells.rowCount()
        sure = min(rows, _SURE_PARAMETERS) if leads or lists_groups else _SURE_WEIGHTS
        limits = sure, rows if leads else sure
        policy = QSizePolicy.Policy
        self.setSizePolicy(policy.Expanding, policy.Fixed if leads else policy.Expanding)
        if limits != self._limits:
            self._limits = limits
            self.updateGeometry()
        self._share_width()

    def row_limits(self) -> tuple[int, int]:
        return self._limits

    def sizeHint(self) -> QSize:
        return self.rows_size()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        if self.hasFocus():
            self.pointed.emit(current.row())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointed.emit(-1)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        else:
            super().keyPressEvent(event)

    def _share_width(self) -> None:
        """The names have what the numbers leave."""
        if not (self.cells.fields and self.cells.rowCount()):
            return
        width = self.viewport().width()
        numbers = self._fitted_widths(width) if self._leads else self._steady_widths(width)
        for index, each in enumerate([width - sum(numbers), *numbers]):
            self.setColumnWidth(index, each)

    def _fitted_widths(self, width: int) -> list[int]:
        """Each as wide as its numbers and its title."""
        header, wanted = self.horizontalHeader(), []
        for index, field in enumerate(self.cells.fields[1:], 1):
            metrics = QFontMetrics(self.strong_font() if field.strong else self.font())
            wanted.append(
                max(self._widest(index, metrics) + GAP + 2, header.sectionSizeHint(index))
            )
        squeeze = min((width - _LEAST_NAME_WIDTH) / sum(wanted), 1.0)
        return [int(each * squeeze) for each in wanted]

    def _steady_widths(self, width: int) -> list[int]:
        """In fixed shares, so that the columns stay still while a slider moves."""
        count = len(self.cells.fields) - 1
        names = min(self._widest(0, self.fontMetrics()) + 24, width - 48 * count)
        shares = [1.05, 2.0 if self._has_intervals else 0.9, 1.1][:count]
        return [int((width - names) * share / sum(shares)) for share in shares]

    def _widest(self, column: int, metrics: QFontMetrics) -> int:
        text, count = self.cells.fields[column].text, self.cells.rowCount()
        rows = {*range(min(count, _MEASURED_ROWS)), count - 1}
        return max(metrics.horizontalAdvance(with_minus(text(row))) for row in rows) if text else 0
