"""pyqtgraph's items, subclassed only where a measurement calls for it.
`python3 run.py benchmark items` times each beside the class that it replaces.
"""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from core.numerics.arrays import Floats

_UNIT_VECTORS = pg.Point(1, 0), pg.Point(0, 1)


class _FillsThePlot(pg.GraphicsObject):  # type: ignore[misc]
    """Knows that it is in pixels and spans the plot, so no bounds are worked out from its data."""

    bounds_in_pixels = QRectF()

    def boundingRect(self) -> QRectF:
        return self.bounds_in_pixels

    def viewRect(self) -> QRectF:
        return self.bounds_in_pixels

    def pixelVectors(self, direction: object = None) -> tuple[pg.Point, pg.Point]:
        return _UNIT_VECTORS

    def viewTransformChanged(self) -> None:
        pass


class CurveItem(_FillsThePlot, pg.PlotCurveItem):  # type: ignore[misc]
    pass


class ScatterItem(_FillsThePlot, pg.ScatterPlotItem):  # type: ignore[misc]
    """Moves like dots without `setData`, which looks up the style of each one in turn."""

    _style_of_all: object = None

    def set_dots(self, x: Floats, y: Floats, **style: Any) -> None:
        uniform = style["pxMode"] and not isinstance(style["brush"], list)
        if uniform and len(self.data) and style == self._style_of_all:
            self.data: Any = self.data[:1].repeat(len(x))
            self.data["x"], self.data["y"] = x, y
            self.update()
        else:
            self._style_of_all = style
            self.setData(x, y, **style)

    def paint(self, painter: QPainter, *rest: Any) -> None:
        """Paths are drawn directly: a QPicture of them would be scaled by the device's dpi."""
        if self.opts["pxMode"]:
            super().paint(painter, *rest)
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for spot in self.points():
            painter.save()
            painter.translate(spot.pos())
            drawSymbol(painter, spot.symbol(), spot.size(), spot.pen(), spot.brush())
            painter.restore()


class PaintedItem(_FillsThePlot):
    """Many curves, or many labelled tiles, in one item: an item for each is far slower."""

    _paint: Callable[[QPainter], None] | None = None

    def set_painter(self, paint: Callable[[QPainter], None]) -> None:
        self._paint = paint
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._paint:
            self._paint(painter)


class SmoothImageItem(pg.ImageItem):  # type: ignore[misc]
    """Interpolates between pixels, so that a map needs only a sample every 6 pixels or more."""

    def paint(self, painter: QPainter, *rest: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *rest)


class FixedLegendItem(pg.LegendItem):  # type: ignore[misc]
    """Leaves the mouse to the plot beneath it, and scales with the view."""

    def __init__(self) -> None:
        super().__init__(horSpacing=3)
        self.samples: object = None
        self.layout.setContentsMargins(2, 0, 0, 0)
        self.setFlag(self.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self.setEnabled(False)

    def cache_entries(self) -> None:
        for sample, label in self.items:
            for part in (sample, label.item):
                part.setCacheMode(self.CacheMode.DeviceCoordinateCache)


class SceneWithoutHover(pg.GraphicsScene):  # type: ignore[misc]
    """No item here answers hovering, and looking for one costs a millisecond at each move."""

    def sendHoverEvents(self, event: object, exitOnly: bool = False) -> None:
        pass
