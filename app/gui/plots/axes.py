"""The axes of a plot, and its grid."""

import html
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem

from app.gui.plots.frame import LINEAR, Frame, LogWithZero, Panels, Ticks
from app.gui.plots.marks import Mark, Rules
from app.gui.theme import Theme, font, with_minus


class Axis(pg.AxisItem):  # type: ignore[misc]
    """Shows the ticks that it is given, so that the grid and the labels cannot disagree."""

    def __init__(self, side: str, cached: bool) -> None:
        super().__init__(side, maxTickLength=0)
        if cached:  # it overlaps the marks, so it would be drawn again with each of them
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setPen(pg.mkPen(None))  # the grid draws the line, in a way that SVG viewers agree on
        self.setTickPen(pg.mkPen(None))
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(11), tickTextOffset=5, hideOverlappingLabels=False)
        self.setStyle(textFillLimits=[], autoExpandTextSpace=False)
        self.label.setFont(font(12))
        self.ticks: Ticks = ()
        self._title = self._colour = ""
        self.geometryChanged.connect(self.fit_title)
        self.geometryChanged.connect(self._drop_cache)

    def _drop_cache(self) -> None:
        """Qt keeps the old pixels of a resized item that overhangs the view, even if updated."""
        mode = self.cacheMode()
        self.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        self.setCacheMode(mode)

    def paint(self, painter: QPainter, *_: object) -> None:
        """Directly: recording a QPicture first takes half as long again, and Qt caches this."""
        painter.setFont(font(11))
        if specs := self.generateDrawSpecs(painter):
            self.drawPicture(painter, *specs)

    def set_title(self, title: str, colour: str) -> None:
        self._title, self._colour = title, colour
        self.fit_title()

    def fit_title(self) -> None:
        room = 30 + (self.height() if self.orientation == "left" else self.width())
        text = QFontMetricsF(font(12)).elidedText(self._title, Qt.TextElideMode.ElideRight, room)
        if (html.escape(text), self._colour) != (self.labelText, self.labelStyle.get("color")):
            self.setLabel(html.escape(text), color=self._colour)
            self.resizeEvent()  # centres the new title

    def show_ticks(self, ticks: Ticks) -> None:
        if ticks != self.ticks:
            self.ticks = ticks
            self.setTicks([[(place, with_minus(label)) for place, label in ticks]])


def grid(theme: Theme, x: Ticks, y: Ticks, frame: Frame) -> list[Mark]:
    """An AxisItem's own grid would make the axis, and its labels, repaint with every mark."""
    if isinstance(frame.x_scale, Panels):  # each has its own outline
        return []
    linear = replace(frame, x_scale=LINEAR, y_scale=LINEAR)
    shift = 0.5 if frame.for_print else 0.0  # paper has no pixels for a rule to be centred on
    across = (linear.across(np.array([place for place, _ in x])) - shift).tolist()
    down = (linear.down(np.array([place for place, _ in y])) - shift).tolist()
    marks: list[Mark] = [Rules(across, down, theme.grid)]
    # A pale strip shows where an axis skips from 0 to its least decade.
    if isinstance(scale := frame.x_scale, LogWithZero):
        marks.append(Rules([float(linear.across(scale.zero + scale.gap / 2))], (), theme.line, 3))
    if isinstance(scale := frame.y_scale, LogWithZero):
        marks.append(Rules((), [float(linear.down(scale.zero + scale.gap / 2))], theme.line, 3))
    return [*marks, Rules([0], [frame.height - 1], theme.faint)]
