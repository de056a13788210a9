"""A report with its figure, on one A4 page."""

import html
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QBuffer, QSizeF
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QPalette, QTextDocument

from app.document.figure_settings import MM_AN_INCH, FigureSettings
from app.gui.figure.content import Content
from app.gui.figure.devices import VECTOR_DPI, paint_at, pdf_page
from app.gui.figure.drawing import Figure
from app.gui.figure.lettering import printed_font
from app.gui.theme import PRINT
from app.io.export.report import on_one_line, printed_html
from app.report.summary import Report, ReportTable

_PAGE, _MARGIN = QSizeF(210, 297), 15.0  # mm
_WIDTH, _HEIGHT = _PAGE.width() - 2 * _MARGIN, _PAGE.height() - 2 * _MARGIN
_FIGURE_HEIGHTS = 70.0, 115.0  # mm: the figure gives way to the tables, down to the first
_FONT_SIZE = 8.0  # points
_UNITS_AN_INCH = 99  # so that text of 11 units has that size
_UNITS_A_MM = _UNITS_AN_INCH / MM_AN_INCH
_MOST_ROWS = 50  # more cannot fit
_LONGEST_FACT, _LONGEST_CELL = 700, 48  # characters


class ReportPage:
    """What does not fit is cut, and the page says so."""

    def __init__(self, report: Report, content: Content) -> None:
        title = html.escape(_clipped(on_one_line(report.title), 2 * _LONGEST_CELL))
        self._heading = _document(f'<b style="font-size: 16px">{title}</b>')
        room = _HEIGHT - _height(self._heading)
        for shortened in _ever_shorter(report):
            self._body = _document(printed_html(shortened))
            if _height(self._body) <= room - _FIGURE_HEIGHTS[0]:
                break
        height = min(max(room - _height(self._body), _FIGURE_HEIGHTS[0]), _FIGURE_HEIGHTS[1])
        content = replace(content, view=replace(content.view, group=None))  # as the tables are
        self.figure = Figure(content, _for_the_page(content.analysis.project.figure, height))
        self.figure.set_resolution(VECTOR_DPI)

    def as_pdf(self) -> bytes:
        """The figure is then closed."""
        buffer = QBuffer()
        device = pdf_page(buffer, _PAGE, _UNITS_AN_INCH)
        with QPainter(device) as painter:
            painter.translate(_MARGIN * _UNITS_A_MM, _MARGIN * _UNITS_A_MM)
            _paint(self._heading, painter)
            painter.translate(0, self._heading.size().height())
            paint_at(painter, self.figure, _UNITS_A_MM)
            painter.translate(0, self.figure.millimetres.height() * _UNITS_A_MM)
            _paint(self._body, painter)
        self.figure.close()
        return bytes(buffer.data().data())


def _for_the_page(settings: FigureSettings, height: float) -> FigureSettings:
    """The page itself states the title and the equation."""
    return replace(
        settings, title="", equation=False, width=_WIDTH, height=height, font_size=_FONT_SIZE
    )


def _ever_shorter(report: Report) -> Iterator[Report]:
    longest = min(max(len(table.rows) for table in report.tables), _MOST_ROWS)
    for rows in range(longest, 0, -1):
        yield _cut(report, rows, _LONGEST_FACT)
    yield _cut(report, 1, _LONGEST_FACT // 3)


def _cut(report: Report, rows: int, characters: int) -> Report:
    """No table has more than `rows`. Notes are cut too, but only once the tables are."""
    tables = [_cut_table(table, rows) for table in report.tables]
    is_whole = all(len(table.rows) <= rows for table in report.tables)
    most_notes = 12 if is_whole else 4
    notes = [_clipped(note, characters // 2) for note in report.notes[:most_notes]]
    facts = [(label, _clipped(text, characters)) for label, text in report.facts]
    remarks = [
        (label, text if label == "Method" else _clipped(text, characters))
        for label, text in report.remarks
    ]
    cut = Report(report.title, facts, tables, remarks, notes)
    if cut == report:
        return report
    if hidden := len(report.notes) - len(notes):
        notes = [*notes, f"… {hidden:,} more"]
    said = "This report is cut (…) to fit one page. Copy report, in the window, has all of it."
    return cut._replace(notes=[*notes, said])


def _cut_table(table: ReportTable, most: int) -> ReportTable:
    header, *rows = (
        [_clipped(cell, _LONGEST_CELL) for cell in row]
        for row in (table.header, *table.rows[:most])
    )
    if hidden := len(table.rows) - len(rows):
        rows.append([f"… {hidden:,} more", *[""] * (len(header) - 1)])
    return ReportTable(header, rows)


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _document(markup: str) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(printed_font())
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(markup)
    document.setTextWidth(_WIDTH * _UNITS_A_MM)
    return document


def _shrinkage(document: QTextDocument) -> float:
    """Under 1 where a table is wider than the page even when its cells wrap."""
    return min(1.0, _WIDTH * _UNITS_A_MM / document.size().width())


def _height(document: QTextDocument) -> float:
    return document.size().height() * _shrinkage(document) / _UNITS_A_MM


def _paint(document: QTextDocument, painter: QPainter) -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Text, QColor(PRINT.muted))  # not the window's own
    context.palette = palette
    painter.save()
    painter.scale(_shrinkage(document), _shrinkage(document))
    document.documentLayout().draw(painter, context)
    painter.restore()
