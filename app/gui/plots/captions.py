"""Notes, labels and legends. They are placed in pixels, and always shown as plain text."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QTextOption

from app.gui.plots.frame import Extent, Frame
from app.gui.plots.items import FixedLegendItem
from app.gui.plots.marks import Area, Image, Mark, Symbol, brush, pen, rgba
from app.gui.theme import Theme, faded, font, viridis, with_minus
from app.report.numbers import short

Anchor = tuple[float, float]  # shares of the width and the height, from the top left
TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, CENTRE = (0, 0), (1, 0), (0, 1), (0.5, 0.5)
_INSET = 4.0  # pixels
_OFF_GRID = 1 / 128  # pixels; so that rounding in the transform cannot tip a glyph either way
_KEY_SPARE = 38.0  # pixels that a legend's entry needs besides its text


@dataclass(frozen=True)
class Note:
    """Text in a corner or the middle of the plot; or with that anchor `at` a pixel, kept inside."""

    text: str
    colour: str
    anchor: Anchor = CENTRE
    size: int = 11
    backing: str | None = None
    at: tuple[float, float] | None = None
    item_type = pg.TextItem

    def show(self, item: pg.TextItem, frame: Frame) -> None:
        room = np.array([frame.width - 2 * _INSET, frame.height - 2])
        if getattr(item, "shown", None) == (self, *room):
            return
        if not hasattr(item, "shown") and not frame.for_print:
            scrap = QImage(1, 1, QImage.Format.Format_RGB32)
            with QPainter(scrap) as painter:  # its first paint ignores the view's magnification
                item.paint(painter)
        item.shown = (self, *room)
        document = item.textItem.document()
        document.setDocumentMargin(3)
        alignment = Qt.AlignmentFlag.AlignHCenter if self.anchor == CENTRE else Qt.AlignmentFlag(1)
        document.setDefaultTextOption(QTextOption(alignment))
        # A TextItem misplaces its backing when it is first painted at another scale.
        backed = self.backing and not frame.for_print
        item.fill = brush(faded(self.backing, 0.9) if self.backing and backed else None)
        item.setFont(font(self.size))
        item.setText(with_minus(self.text), self.colour)
        item.setTextWidth(-1)
        item.setTextWidth(min(document.idealWidth(), room[0]))
        size = np.array(document.size().toTuple())
        corner = (room - size) * self.anchor
        if self.at:
            corner = np.clip(self.at - size * self.anchor - [_INSET, 0], 0, room - size)
        item.setPos(round(corner[0] + _INSET) + _OFF_GRID, round(corner[1]))


@dataclass(frozen=True)
class Key:
    text: str
    sample: Symbol | str  # a colour stands for a line
    dashed: bool = False


def legend(keys: Sequence[Key], theme: Theme, size: int, width: float) -> list[Mark]:
    """A mark for each of as many rows as it takes."""
    metrics, elide = QFontMetricsF(font(size)), Qt.TextElideMode.ElideRight
    keys = [replace(k, text=metrics.elidedText(k.text, elide, width - 60)) for k in keys]
    rows: list[list[Key]] = []
    used = math.inf
    for key in keys:
        needed = metrics.horizontalAdvance(key.text) + _KEY_SPARE
        if used + needed > width:
            rows, used = [*rows, []], 0.0
        rows[-1].append(key)
        used += needed
    return [_LegendRow(row, theme, size, line_height(size) * k) for k, row in enumerate(rows)]


def line_height(size: int) -> int:
    return size + 6


@dataclass(frozen=True)
class _LegendRow:
    keys: Sequence[Key]
    theme: Theme
    size: int
    top: float
    item_type = FixedLegendItem

    def show(self, item: FixedLegendItem, frame: Frame) -> None:
        symbols = [(key.sample, key.dashed) for key in self.keys]
        samples = symbols, self.theme, self.size, frame.pixel_ratio
        if samples != item.samples:
            item.samples = samples
            item.clear()
            for column in range(1, item.layout.columnCount(), 2):
                item.layout.setColumnFixedWidth(column, 0)
            item.setColumnCount(len(self.keys))
            for key in self.keys:
                item.addItem(_sample(key, frame), "")
            item.cache_entries()
        for index, ((_, label), key) in enumerate(zip(item.items, self.keys, strict=True)):
            if label.text != (text := html.escape(with_minus(key.text))):
                label.item.setFont(font(self.size))
                label.item.document().setDocumentMargin(2)
                label.setText(text, color=self.theme.muted, size=f"{self.size}px")
                width = math.ceil(label.itemRect().width()) + 6  # whole pixels keep text sharp
                item.layout.setColumnFixedWidth(2 * index + 1, width)
        item.layout.activate()
        item.resize(0, 0)  # to the least that holds the entries
        item.setPos(_OFF_GRID, self.top)


def _sample(key: Key, frame: Frame) -> pg.GraphicsObject:
    if isinstance(key.sample, Symbol):
        return pg.ScatterPlotItem(**key.sample.options(replace(frame, magnification=1)))
    line = pen(key.sample, 1.2 if key.dashed else 2.2, key.dashed)
    return pg.PlotCurveItem(pen=line, antialias=True)


def colour_bar(title: str, extent: Extent, theme: Theme, frame: Frame) -> list[Mark]:
    metrics = QFontMetricsF(font(11))
    title = metrics.elidedText(title, Qt.TextElideMode.ElideRight, frame.width / 3)
    before, after = f"{title}   {short(extent[0])}", short(extent[1])
    start = 16 + metrics.horizontalAdvance(before)
    end = start + 99 + metrics.horizontalAdvance(after)
    return [
        Area.box(QPointF(6, 1), QPointF(end, 19), faded(theme.paper, 0.9)),
        Image(rgba(viridis()[None]), box=QRectF(start, 6, 90, 8)),
        Note(before, theme.text, (0, 0.5), at=(7, 10)),
        Note(after, theme.text, (0, 0.5), at=(start + 92, 10)),
    ]
