"""The plot that every view builds on: pyqtgraph's axes and view box, with layers of marks."""

import html
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsObject, QGraphicsView

from app.gui.jobs import Lane, linger
from app.gui.plots.frame import BRIEF, LINEAR, Extent, Frame, Scale, Ticks, ticks_for
from app.gui.plots.marks import Mark
from app.gui.shield import shielded
from app.gui.theme import LIGHT, Theme, font
from core.arrays import EPSILON, Floats

Drawing = Callable[[Frame], Sequence[Mark]]
_LEAST_MARGIN = 60


@shielded
class Layer(QGraphicsObject):
    """Marks that are made when first painted, and again only if the frame or drawing changes."""

    def __init__(self, plot: "Plot", cached: bool) -> None:
        super().__init__(plot.box)
        self._plot, self._key = plot, object()
        self._drawing: Drawing | None = None
        self._marks: Sequence[Mark] = ()
        self._made_for: Frame | None = None
        self._lane: Lane | None = None
        self._slow = False
        self._bounds = QRectF()
        if cached and not plot.for_print:
            self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setVisible(False)

    def set(self, drawing: Drawing | None, key: object = None, slow: bool = False) -> None:
        """Nothing happens if `key` is given and has not changed.

        A `slow` drawing is made off the GUI thread, so it may only read what cannot change. The
        marks before it stay until it is ready.
        """
        if key is not None and key == self._key:
            return
        self._key, self._drawing, self._made_for = key, drawing, None
        self._slow = slow and self._plot.make_lane is not None
        if self._lane:
            self._lane.drop()
        if drawing is None:
            self._marks = ()
        self.setVisible(drawing is not None)
        self.reframe()

    def put(self, *marks: Mark) -> None:
        """Marks that hold for any frame."""
        self.set((lambda frame: marks) if marks else None, marks)

    def reframe(self) -> None:
        frame = self._plot.frame
        bounds = QRectF(0, 0, frame.width, frame.height)
        if bounds != self._bounds:
            self.prepareGeometryChange()
            self._bounds = bounds
        if self._slow and self._drawing and self._plot.make_lane:
            self._lane = self._lane or self._plot.make_lane()
            self._lane.run(partial(_after_a_rest, self._drawing, frame), self._receive)
        self.update()

    def _receive(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        frame = self._plot.frame
        if self._drawing and not self._slow and frame != self._made_for:
            self._marks, self._made_for = self._drawing(frame), frame
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self._marks:
            mark.paint(painter, frame)


def _after_a_rest(drawing: Drawing, frame: Frame) -> Sequence[Mark]:
    linger(0.03)
    return drawing(frame)


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Shows the ticks that it is given, so that the grid and the labels cannot disagree."""

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font(11), tickTextOffset=5, hideOverlappingLabels=False)
        self.setStyle(textFillLimits=[], autoExpandTextSpace=False)
        self.label.setFont(font(12))
        self.ticks: Ticks = ()
        self._title = self._colour = ""
        self.geometryChanged.connect(self.fit_title)

    def set_title(self, title: str, colour: str) -> None:
        self._title, self._colour = title, colour
        self.fit_title()

    def fit_title(self) -> None:
        room = 30 + (self.height() if self.orientation == "left" else self.width())
        text = QFontMetricsF(font(12)).elidedText(self._title, Qt.TextElideMode.ElideRight, room)
        if (html.escape(text), self._colour) != (self.labelText, self.labelStyle.get("color")):
            self.setLabel(html.escape(text), color=self._colour)

    def show_ticks(self, ticks: Ticks) -> None:
        if ticks != self.ticks:
            self.ticks = ticks
            self.setTicks([[(place, _with_minus(label)) for place, label in ticks]])


class _Grid:
    def __init__(self, theme: Theme, x: Ticks, y: Ticks, frame: Frame) -> None:
        linear = replace(frame, x_scale=LINEAR, y_scale=LINEAR)
        across = linear.across(np.array([place for place, _ in x])).round().tolist()
        down = linear.down(np.array([place for place, _ in y])).round().tolist()
        self._lines = [QRectF(a, 0, 1, frame.height) for a in across]
        self._lines += [QRectF(0, d, frame.width, 1) for d in down]
        self._edges = [QRectF(0, 0, 1, frame.height), QRectF(0, frame.height - 1, frame.width, 1)]
        self._colours = QColor(theme.grid), QColor(theme.faint)

    def paint(self, painter: QPainter, frame: Frame) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for lines, colour in zip((self._lines, self._edges), self._colours, strict=True):
            for line in lines:
                painter.fillRect(line, colour)


@shielded
class Plot(pg.PlotWidget):  # type: ignore[misc]
    reframed = Signal()

    def __init__(
        self, name: str, make_lane: Callable[[], Lane] | None = None, for_print: bool = False
    ) -> None:
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self._axes = {side: _Axis(side) for side in ("bottom", "left")}
        super().__init__(viewBox=self.box, axisItems=self._axes, enableMenu=False)
        self.make_lane, self.for_print = make_lane, for_print
        self.theme = LIGHT
        self.frame = Frame(0, 1, 0, 1, 100, 100, for_print=for_print)
        self.movable = (False, False)  # whether the hand may zoom and pan x, and y
        self.margin = _LEAST_MARGIN
        self.fixed_margin: int | None = None  # to line up with the plot above
        self._layers: list[Layer] = []
        self._titles: tuple[object, ...] = ()
        self._grabbed: QPointF | None = None
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.viewport().setAutoFillBackground(False)  # the scene fills its own
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        self.setMinimumSize(160, 70)
        self.plotItem.hideButtons()
        self.plotItem.layout.setContentsMargins(4, 6, 12, 2)
        self.box.disableAutoRange()
        self._axes["left"].setWidth(self.margin)
        self._grid = self.layer()
        self.box.sigResized.connect(self._resized)

    def layer(self, cached: bool = False) -> Layer:
        """A new one, above the rest."""
        layer = Layer(self, cached)
        layer.setZValue(len(self._layers) + 1)
        self._layers.append(layer)
        return layer

    def dress(self, theme: Theme, x_title: str, y_title: str, bare: bool = False) -> None:
        """A `bare` plot has no axes and no grid."""
        if (theme, x_title, y_title, bare) == self._titles:
            return
        self.theme, self._titles = theme, (theme, x_title, y_title, bare)
        self.setBackground(theme.paper)
        for axis, title in zip(self._axes.values(), (x_title, y_title), strict=True):
            axis.setPen(
                pg.mkPen(None)
            )  # the grid draws the line, in a way that SVG viewers agree on
            axis.setTextPen(theme.muted)
            axis.set_title(title, theme.muted)
            axis.setVisible(not bare)
        self._axes["bottom"].setHeight(0 if bare else 38 if x_title else 21)
        self._reframe(self.frame, force=True)

    def look_at(
        self, x: Extent, y: Extent, x_scale: Scale | None = None, y_scale: Scale | None = None
    ) -> None:
        """The extents are in view units."""
        (left, right), (bottom, top) = _drawable(x), _drawable(y)
        x_scale, y_scale = x_scale or self.frame.x_scale, y_scale or self.frame.y_scale
        size = self.frame.width, self.frame.height
        self._reframe(
            Frame(
                left,
                right,
                bottom,
                top,
                *size,
                x_scale,
                y_scale,
                self.frame.sharpness,
                self.for_print,
            )
        )

    def follow_x(self, leader: "Plot", y: Extent) -> None:
        self.look_at((leader.frame.left, leader.frame.right), y, leader.frame.x_scale, BRIEF)

    def set_sharpness(self, sharpness: float) -> None:
        self._reframe(replace(self.frame, sharpness=sharpness))

    def place(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        """In the frame's pixels."""
        return QPointF(event.position() - self.box.scenePos())

    def holds(self, place: QPointF) -> bool:
        return 0 <= place.x() <= self.frame.width and 0 <= place.y() <= self.frame.height

    def zoom(self, factor: float, about: QPointF, axes: tuple[bool, bool] = (True, True)) -> None:
        f = self.frame
        x = f.left + about.x() / f.width * (f.right - f.left)
        y = f.top - about.y() / f.height * (f.top - f.bottom)
        fx, fy = (factor if a and b else 1.0 for a, b in zip(axes, self.movable, strict=True))
        self.move_to(
            (x + (f.left - x) * fx, x + (f.right - x) * fx),
            (y + (f.bottom - y) * fy, y + (f.top - y) * fy),
        )

    def pan(self, pixels: QPointF) -> None:
        f = self.frame
        dx = -pixels.x() / f.width * (f.right - f.left) * self.movable[0]
        dy = pixels.y() / f.height * (f.top - f.bottom) * self.movable[1]
        self.move_to((f.left + dx, f.right + dx), (f.bottom + dy, f.top + dy))

    def move_to(self, x: Extent, y: Extent) -> None:
        """Where the hand has zoomed or panned to."""
        self.look_at(x, y)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Over an axis, only that axis zooms."""
        if any(self.movable):
            place = self.place(event)
            axes = place.x() >= 0, place.y() <= self.frame.height
            self.zoom(0.85 ** (event.angleDelta().y() / 120), place, axes)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position() if any(self.movable) else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            self.pan(event.position() - self._grabbed)
            self._grabbed = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, middle = Qt.Key, QPointF(self.frame.width / 2, self.frame.height / 2)
        arrows = {
            key.Key_Left: (40, 0),
            key.Key_Right: (-40, 0),
            key.Key_Up: (0, 40),
            key.Key_Down: (0, -40),
        }
        zooms = {key.Key_Plus: 0.8, key.Key_Equal: 0.8, key.Key_Minus: 1.25}
        if event.key() in arrows:
            self.pan(QPointF(*arrows[key(event.key())]))
        elif event.key() in zooms:
            self.zoom(zooms[key(event.key())], middle)
        else:
            event.ignore()

    def _resized(self) -> None:
        width, height = max(self.box.width(), 10), max(self.box.height(), 10)
        sharpness = self.frame.sharpness if self.for_print else self.devicePixelRatioF()
        self._reframe(replace(self.frame, width=width, height=height, sharpness=sharpness))

    def _reframe(self, frame: Frame, force: bool = False) -> None:
        if frame == self.frame and not force:
            return
        self.frame = frame
        self.box.setRange(xRange=(frame.left, frame.right), yRange=(frame.bottom, frame.top))
        x = ticks_for(frame.x_scale, frame.left, frame.right, frame.width, False)
        y = ticks_for(frame.y_scale, frame.bottom, frame.top, frame.height, True)
        self._axes["bottom"].show_ticks(x)
        self._axes["left"].show_ticks(y)
        self._grid.put(
            *([_Grid(self.theme, x, y, frame)] if self._axes["left"].isVisible() else [])
        )
        for layer in self._layers:
            layer.reframe()
        self.reframed.emit()
        self.fit_margin()

    def fit_margin(self) -> None:
        """Widen the left margin for long labels."""
        axis, metrics = self._axes["left"], QFontMetricsF(font(11))
        widest = max((metrics.horizontalAdvance(label) for _, label in axis.ticks), default=0)
        wanted = self.fixed_margin or max(_LEAST_MARGIN, 12 * math.ceil((widest + 24) / 12))
        margin = wanted * axis.isVisible()
        if margin != self.margin:
            self.margin = margin
            axis.setWidth(margin)


def _with_minus(label: str) -> str:
    return "−" + label[1:] if label.startswith("-") else label


def _drawable(extent: Extent) -> Extent:
    low, high = (min(max(float(end), -1e150), 1e150) for end in extent)
    if not (math.isfinite(low) and math.isfinite(high)):
        return 0.0, 1.0
    least = max(400 * EPSILON * max(abs(low), abs(high)), 1e-280)
    return (low, high) if high - low >= least else (low - least / 2, low + least / 2)


def padded(values: Floats, below: float = 0.06, above: float = 0.06) -> Extent:
    """An extent that holds the finite values, with room to spare as a share of their range."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return 0.0, 1.0
    low, high = float(finite.min()), float(finite.max())
    if high - low <= 8 * EPSILON * abs(high):
        return low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    return low - below * (high - low), high + above * (high - low)


def steady(wanted: Extent, present: Extent) -> Extent:
    """Keep the present extent while it holds the wanted one well, so that axes do not flicker."""
    spare = 0.1 * (wanted[1] - wanted[0])
    holds = present[0] <= wanted[0] and wanted[1] <= present[1]
    if holds and present[1] - present[0] < 18 * spare:
        return present
    return wanted[0] - spare, wanted[1] + spare
