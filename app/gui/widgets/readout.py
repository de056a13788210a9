"""A read-only table painted directly, since Qt's delegate queries seven roles for each cell."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent

from app.gui.theme import with_minus
from app.gui.widgets.controls import TableView
from app.gui.widgets.tables import Field, TableModel
from app.report.numbers import short

MARK_ROOM = 15  # pixels before a text, for its swatch or icon
GAP = 8  # the least between the texts of two cells
_ELIDE = Qt.TextElideMode.ElideRight
_MARGIN = 3


class Readout(TableView):
    """A left-aligned text may run on into the room that the next cell leaves empty."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.cells = TableModel(self)
        self.setModel(self.cells)
        self.setSelectionMode(TableView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lit_row: int | None = None
        self.muted = "#808080"  # the colour of asides

    def strong_font(self) -> QFont:
        strong = QFont(self.font())
        strong.setWeight(QFont.Weight.DemiBold)
        return strong

    def paintEvent(self, event: QPaintEvent) -> None:
        first, height = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        last = min(first + self.viewport().height() // height + 2, self.cells.rowCount())
        spans = [
            (field, left + _MARGIN, left + width - _MARGIN - 1)
            for place, field in enumerate(self.cells.fields)
            for left, width in [(self.columnViewportPosition(place), self.columnWidth(place))]
            if -width < left < self.viewport().width()
        ]
        with QPainter(self.viewport()) as painter:
            cells = _CellPainter(painter, self, height)
            for row in range(first, last):
                top = self.rowViewportPosition(row)
                if row == self.lit_row:
                    painter.fillRect(0, top, self.width(), height, self.palette().highlight())
                free_to = spans[-1][2] if spans else 0
                for field, left, right in reversed(spans):
                    end = free_to if field.left else right
                    free_to = min(free_to, cells.paint(field, row, top, left, end))


class _CellPainter:
    def __init__(self, painter: QPainter, table: Readout, height: int) -> None:
        self._painter, self._height = painter, height
        small = QFont(table.font())
        small.setPixelSize(max(round(0.92 * table.fontInfo().pixelSize()), 1))
        fonts = table.font(), table.strong_font(), small
        self._plain, self._strong, self._small = ((font, QFontMetrics(font)) for font in fonts)
        self._ink, self._muted = table.palette().text().color(), QColor(table.muted)
        self._baseline = (height + self._plain[1].capHeight()) // 2

    def paint(self, field: Field, row: int, top: int, left: int, right: int) -> int:
        """Returns how far the cell to its left may reach."""
        painter, start = self._painter, left
        if icon := field.icon(row) if field.icon else None:
            side = round(0.55 * self._height)
            icon.paint(painter, QRect(left + 4, top + (self._height - side) // 2, side, side))
            left += side + GAP
        elif swatch := field.swatch(row) if field.swatch else None:
            painter.fillRect(left, top + self._height // 2 - 4, 9, 9, QColor(swatch))
            left += MARK_ROOM
        text = field.text(row) if field.text else ""
        if not text:
            return right
        font, metrics = self._strong if field.strong and field.strong(row) else self._plain
        text = _fitted(text, metrics, right - left + _MARGIN, is_number=not field.left)
        width = metrics.horizontalAdvance(text)
        colour = field.colour(row) if field.colour else None
        painter.setFont(font)
        painter.setPen(QColor(colour) if colour else self._ink)
        painter.drawText(left if field.left else right - width, top + self._baseline, text)
        aside, after = field.aside(row) if field.aside else "", left + width + 6
        if aside and after + self._small[1].horizontalAdvance(aside) <= right:
            painter.setFont(self._small[0])
            painter.setPen(self._muted)
            painter.drawText(after, top + self._baseline, aside)
        return (start if field.left else right - width) - GAP


def _fitted(text: str, metrics: QFontMetrics, room: int, is_number: bool) -> str:
    """The text as it is drawn in this width. A number loses digits, never its exponent."""
    if metrics.horizontalAdvance(whole := with_minus(text)) <= room:
        return whole
    try:
        ends = [float(end) for end in text.split(" to ")] if is_number else []
    except ValueError:
        ends = []
    if not ends:
        return metrics.elidedText(whole, _ELIDE, room)
    forms = [with_minus(" to ".join(short(end, digits) for end in ends)) for digits in (4, 3, 2)]
    return next((form for form in forms if metrics.horizontalAdvance(form) <= room), forms[-1])
