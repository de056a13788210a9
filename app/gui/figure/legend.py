"""A figure's legend, and the search for a place where it covers nothing."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from app.gui.figure import components
from app.gui.figure.lettering import LINE, TextBlock
from app.gui.plots.captions import Key
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Symbol, pen
from core.numerics.arrays import Mask

_SAMPLE, _INDENT, _GAP = 16.0, 21.0, 12.0  # a sample's length; to its text; to the next entry
_CLEARANCE = 5.0  # from the plot's edge, and from anything that is drawn
_ANCHORS = {"top right": (1, 0), "top left": (0, 0), "bottom right": (1, 1), "bottom left": (0, 1)}
_MIDDLES = (1, 0.5), (0, 0.5), (0.5, 0), (0.5, 1)


class _Entry(NamedTuple):
    key: Key
    text: TextBlock
    corner: QPointF


class Legend:
    """In rows no wider than `room`; or `stacked`, in as few columns as `tallest` allows."""

    def __init__(
        self, keys: Sequence[Key], room: float, stacked: bool, tallest: float = math.inf
    ) -> None:
        self._entries: list[_Entry] = []
        x = y = width = height = 0.0
        for key in keys:
            text = TextBlock([[key.text]], max(room - _INDENT, LINE))
            if stacked and y and y + text.height > tallest:
                x, y = width + _GAP, 0.0
            elif not stacked and x and x + _INDENT + text.width > room:
                x, y = 0.0, height
            self._entries.append(_Entry(key, text, QPointF(x, y)))
            width, height = max(width, x + _INDENT + text.width), max(height, y + text.height)
            if stacked:
                y += text.height
            else:
                x += _INDENT + text.width + _GAP
        self.size = QSizeF(width, height)

    def paint(self, painter: QPainter, corner: QPointF) -> None:
        for key, text, offset in self._entries:
            place = corner + offset
            text.paint(painter, place.x() + _INDENT, place.y())
            painter.save()
            painter.translate(place + QPointF(_SAMPLE / 2, LINE / 2))
            if isinstance(key.sample, Symbol):
                style = key.sample.options(Frame(for_print=True))
                drawSymbol(painter, *(style[name] for name in ("symbol", "size", "pen", "brush")))
            else:
                width = components.WIDTH if key.sample == components.COLOUR else 2.2
                painter.setPen(pen(key.sample, 1.2 if key.dashed else width, key.dashed))
                painter.drawLine(QLineF(-_SAMPLE / 2, 0, _SAMPLE / 2, 0))
            painter.restore()


def in_corner(size: QSizeF, plot: QRectF, corner: str) -> QRectF:
    return _anchored(size, plot, _ANCHORS[corner])


def clear_places(size: QSizeF, plot: QRectF, ink: Mask) -> Iterator[QRectF]:
    """Boxes along the plot's edge, corners first. `ink` is a picture of the plot, at any scale."""
    if (
        size.width() > plot.width() - 2 * _CLEARANCE
        or size.height() > plot.height() - 2 * _CLEARANCE
    ):
        return
    scale = np.divide(ink.shape, [plot.height(), plot.width()])
    for anchor in (*_ANCHORS.values(), *_MIDDLES):
        box = _anchored(size, plot, anchor)
        near = box.translated(-plot.topLeft()).adjusted(*[-_CLEARANCE] * 2, *[_CLEARANCE] * 2)
        top, left = np.maximum(scale * [near.top(), near.left()], 0).astype(int)
        bottom, right = np.ceil(scale * [near.bottom(), near.right()]).astype(int)
        if not ink[top:bottom, left:right].any():
            yield box


def _anchored(size: QSizeF, plot: QRectF, anchor: tuple[float, float]) -> QRectF:
    inner = plot.adjusted(_CLEARANCE, _CLEARANCE, -_CLEARANCE, -_CLEARANCE)
    spare = inner.size() - size
    return QRectF(
        inner.topLeft() + QPointF(anchor[0] * spare.width(), anchor[1] * spare.height()), size
    )
