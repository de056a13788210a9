"""The plot that every view builds on: pyqtgraph's axes and view box, with layers of marks."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsView

from app.gui.jobs import Lane
from app.gui.plots.axes import Axis, Grid
from app.gui.plots.frame import BRIEF, Extent, Frame, Scale, ticks_for
from app.gui.plots.layer import Layer
from app.gui.reactive import Observable
from app.gui.shield import shielded
from app.gui.theme import LIGHT, Theme, font
from core.arrays import EPSILON, Floats

_LEAST_MARGIN = 60


@shielded
class Plot(pg.GraphicsView):  # type: ignore[misc]
    """Not a PlotWidget, which builds menus and a form that are slow and would never show."""

    frame = Observable[Frame]()
    margin = Observable(_LEAST_MARGIN)

    def __init__(
        self, name: str, make_lane: Callable[[], Lane] | None = None, for_print: bool = False
    ) -> None:
        super().__init__()
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.axes = {side: Axis(side, cached=not for_print) for side in ("bottom", "left")}
        self.whole = _arranged(self.box, **self.axes)
        self.setCentralItem(self.whole)
        self.make_lane, self.for_print = make_lane, for_print
        self.theme = LIGHT
        self.frame = Frame(0, 1, 0, 1, 100, 100, for_print=for_print)
        self.movable = (False, False)  # whether the hand may zoom and pan x, and y
        self.fixed_margin: int | None = None  # to line up with the plot above
        self.layers: list[Layer] = []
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
        self.box.disableAutoRange()
        self.axes["left"].setWidth(self.margin)
        self._grid = self.layer()
        self.box.sigResized.connect(self._resized)

    def layer(self, cached: bool = False) -> Layer:
        """A new one, above the rest."""
        layer = Layer(self, cached)
        layer.setZValue(len(self.layers) + 1)
        self.layers.append(layer)
        return layer

    def dress(self, theme: Theme, x_title: str, y_title: str, bare: bool = False) -> None:
        """A `bare` plot has no axes or grid. One with no x title has no x labels either."""
        if (theme, x_title, y_title, bare) == self._titles:
            return
        self.theme, self._titles = theme, (theme, x_title, y_title, bare)
        self.setBackground(theme.paper)
        for axis, title in zip(self.axes.values(), (x_title, y_title), strict=True):
            axis.setTextPen(theme.muted)
            axis.set_title(title, theme.muted)
            axis.setVisible(not bare)
        self.axes["bottom"].setStyle(showValues=bool(x_title))
        self.axes["bottom"].setHeight(0 if bare else 38 if x_title else 4)
        self._reframe(self.frame, force=True)

    def look_at(
        self, x: Extent, y: Extent, x_scale: Scale | None = None, y_scale: Scale | None = None
    ) -> None:
        """The extents are in view units."""
        (left, right), (bottom, top) = _drawable(x), _drawable(y)
        x_scale, y_scale = x_scale or self.frame.x_scale, y_scale or self.frame.y_scale
        frame = replace(self.frame, left=left, right=right, bottom=bottom, top=top)
        self._reframe(replace(frame, x_scale=x_scale, y_scale=y_scale))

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
        self.axes["bottom"].show_ticks(x)
        self.axes["left"].show_ticks(y)
        self._grid.put(*([Grid(self.theme, x, y, frame)] if self.axes["left"].isVisible() else []))
        for layer in self.layers:
            layer.reframe()
        self.fit_margin()

    def fit_margin(self) -> None:
        """Widen the left margin for long labels."""
        axis, metrics = self.axes["left"], QFontMetricsF(font(11))
        widest = max((metrics.horizontalAdvance(label) for _, label in axis.ticks), default=0)
        wanted = self.fixed_margin or max(_LEAST_MARGIN, 12 * math.ceil((widest + 24) / 12))
        margin = wanted * axis.isVisible()
        if margin != self.margin:
            self.margin = margin
            axis.setWidth(margin)


def _arranged(box: pg.ViewBox, left: Axis, bottom: Axis) -> pg.GraphicsWidget:
    whole = pg.GraphicsWidget()
    grid = QGraphicsGridLayout(whole)
    grid.setContentsMargins(4, 6, 12, 2)
    grid.setSpacing(0)
    for item, row, column in ((left, 0, 0), (box, 0, 1), (bottom, 1, 1)):
        grid.addItem(item, row, column)
    for axis in (left, bottom):
        axis.linkToView(box)
    return whole


def _drawable(extent: Extent) -> Extent:
    low, high = (min(max(float(end), -1e150), 1e150) for end in extent)
    if not (math.isfinite(low) and math.isfinite(high)):
        return 0.0, 1.0
    least = max(400 * EPSILON * max(abs(low), abs(high)), 1e-280)
    return (low, high) if high - low >= least else (low - least, low + least)


def padded(values: Floats, below: float = 0.06, above: float = 0.06) -> Extent:
    """An extent that holds the finite values, with room to spare as a share of their range."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return 0.0, 1.0
    low, high = float(finite.min()), float(finite.max())
    if high - low <= 8 * EPSILON * abs(high):
        return low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    return low - below * (high - low), high + above * (high - low)


def rounded_out(wanted: Extent) -> Extent:
    """A wider extent on a coarse grid, so that axes hold still under small changes."""
    low, high = _drawable(wanted)
    step, spare = 2.0 ** math.floor(math.log2((high - low) / 6)), 0.03 * (high - low)
    return math.floor((low - spare) / step) * step, math.ceil((high + spare) / step) * step
