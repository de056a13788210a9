"""The Read off panel's table: a row for each pasted value, or for each group."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy

from app.gui.panels.front_group import group_icon
from app.gui.theme import Theme
from app.gui.widgets.readout import GAP, Readout
from app.gui.widgets.side import ElasticTable
from app.gui.widgets.tables import Field
from app.report.numbers import percent
from app.report.readings import ReadingTable

_SURE_ROWS, _MOST_ROWS = 4, 20
_MEASURED_ROWS = 40


class ReadingsTable(Readout, ElasticTable):
    def __init__(self) -> None:
        super().__init__("Readings")
        self.readings: ReadingTable | None = None
        self.setProperty("role", "flat")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def row_limits(self) -> tuple[int, int]:
        return min(self.cells.rowCount(), _SURE_ROWS), min(self.cells.rowCount(), _MOST_ROWS)

    def sizeHint(self) -> QSize:
        return self.rows_size()

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def display(self, table: ReadingTable | None, theme: Theme) -> None:
        self.readings = table
        self.setVisible(table is not None)
        if table is None:
            self.cells.fill(0, [])
            return
        rows = table.rows

        def tip(row: int) -> str:
            found = f"{table.interval(row, False)}\nA new point: {table.interval(row, True)}"
            lines = rows[row].given, rows[row].flag, found if table.value(row) else ""
            return "\n".join(filter(None, lines))

        def third(row: int) -> str:
            return rows[row].flag or (table.interval(row, table.finds_x) if rows[row].given else "")

        given = Field(table.given, lambda row: rows[row].given, tip, left=True)
        if table.groups:
            given = given._replace(icon=lambda row: group_icon(theme, table.groups[row]))
        found = Field(table.found.title, table.value, tip), Field(percent(table.level), third, tip)
        self.cells.fill(len(rows), [given, *found])
        self._share_width()
        self.updateGeometry()

    def _share_width(self) -> None:
        """The numbers have the width that they need, up to three quarters of it."""
        width, rows = self.viewport().width(), range(min(self.cells.rowCount(), _MEASURED_ROWS))
        advance, texts = self.fontMetrics().horizontalAdvance, (f.text for f in self.cells.fields)
        needed = [max(advance(text(row)) for row in rows) + GAP for text in texts if text and rows]
        if needed:
            value = min(max(needed[1], self.horizontalHeader().sectionSizeHint(1)), width // 3)
            interval = min(max(needed[2], width // 4), 3 * width // 4 - value)
            for index, each in enumerate((width - value - interval, value, interval)):
                self.setColumnWidth(index, each)
