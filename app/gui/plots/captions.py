"""Marks that are mostly words. They are placed in pixels, and always drawn as plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from app.gui.plots.frame import Frame
from app.gui.plots.marks import Symbol, as_image, packed, pen
from app.gui.theme import Theme, faded, font, viridis
from app.numbers import short

Align = Qt.AlignmentFlag
TOP_LEFT, TOP_RIGHT = Align.AlignTop | Align.AlignLeft, Align.AlignTop | Align.AlignRight
BOTTOM_LEFT = Align.AlignBottom | Align.AlignLeft
_ROW = 17


@dataclass(frozen=True)
class Note:
    """Text in a corner or the middle of the plot."""

    text: str
    colour: str
    where: Qt.AlignmentFlag = Align.AlignCenter
    size: int = 11
    backing: str | None = None

    def paint(self, painter: QPainter, frame: Frame) -> None:
        room = QRectF(8, 4, frame.width - 16, frame.height - 8)
        flags = self.where.value | Qt.TextFlag.TextWordWrap.value
        painter.setFont(font(self.size))
        if self.backing:
            _back(painter, painter.boundingRect(room, flags, self.text), self.backing)
        painter.setPen(pen(self.colour))
        painter.drawText(room, flags, self.text)


@dataclass(frozen=True)
class Tag:
    """Text just above a place in the data, kept inside the plot."""

    x: float
    y: float
    text: str
    colour: str
    backing: str

    def paint(self, painter: QPainter, frame: Frame) -> None:
        across, down = float(frame.across(self.x)), float(frame.down(self.y))
        if np.isfinite(across + down):
            width = QFontMetricsF(font(11)).horizontalAdvance(self.text)
            place = QPointF(
                max(min(across + 9, frame.width - width - 4), 2),
                min(max(down - 9, 12), frame.height - 4),
            )
            _back(painter, QRectF(place.x(), place.y() - 10, width, 12), self.backing)
            painter.setFont(font(11))
            painter.setPen(pen(self.colour))
            painter.drawText(place, self.text)


@dataclass(frozen=True)
class Key:
    text: str
    sample: Symbol | str  # a colour stands for a line
    dashed: bool = False


@dataclass(frozen=True)
class Legend:
    keys: Sequence[Key]
    theme: Theme
    size: int = 12
    stacked: bool = False  # down the right-hand side, not along the top

    def paint(self, painter: QPainter, frame: Frame) -> None:
        metrics = QFontMetricsF(font(self.size))
        texts = [
            metrics.elidedText(key.text, Qt.TextElideMode.ElideRight, frame.width - 60)
            for key in self.keys
        ]
        widths = [metrics.horizontalAdvance(text) + 24 for text in texts]
        left, top = 10.0, 4.0
        painter.setFont(font(self.size))
        for index, (key, text, width) in enumerate(zip(self.keys, texts, widths, strict=True)):
            if self.stacked:
                left, top = frame.width - max(widths) - 6, 2.0 + (_ROW - 2) * index
            elif left + width > frame.width:
                left, top = 10.0, top + _ROW + 1
            _back(painter, QRectF(left, top + 2, width, _ROW - 4), self.theme.panel)
            middle = top + _ROW / 2
            if isinstance(key.sample, Symbol):
                key.sample.draw(painter, [QPointF(left + 10, middle)])
            else:
                painter.setPen(pen(key.sample, 1.2 if key.dashed else 2.2, key.dashed))
                painter.drawLine(QPointF(left, middle), QPointF(left + 18, middle))
            painter.setPen(pen(self.theme.muted))
            painter.drawText(QPointF(left + 23, middle + 0.36 * self.size), text)
            left += width + 12


@dataclass(frozen=True)
class ColourBar:
    title: str
    low: float
    high: float
    theme: Theme

    def paint(self, painter: QPainter, frame: Frame) -> None:
        metrics = QFontMetricsF(font(11))
        title = metrics.elidedText(self.title, Qt.TextElideMode.ElideRight, frame.width / 3)
        before, after = f"{title}   {short(self.low)}", short(self.high)
        start = 16 + metrics.horizontalAdvance(before)
        _back(
            painter,
            QRectF(10, 6, start + 86 + metrics.horizontalAdvance(after), 14),
            self.theme.paper,
        )
        painter.drawImage(QRectF(start, 9, 90, 8), as_image(packed(viridis()[None])))
        painter.setFont(font(11))
        painter.setPen(pen(self.theme.text))
        painter.drawText(QPointF(10, 17), before)
        painter.drawText(QPointF(start + 95, 17), after)


def _back(painter: QPainter, box: QRectF, colour: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(faded(colour, 0.9)))
    painter.drawRoundedRect(box.adjusted(-4, -2, 4, 2), 4, 4)
