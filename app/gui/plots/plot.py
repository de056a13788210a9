"""The plot that every view builds on: pyqtgraph's axes and view box, with layers of items."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem, QGraphicsView

from app.gui.plots.axes import Axis, grid
from app.gui.plots.captions import Key, legend, line_height
from app.gui.plots.frame import (
    COMPACT,
    Extent,
    Frame,
    Scale,
    Ticks,
    drawable,
    printed_ticks,
    ticks_for,
)
from app.gui.plots.items import SceneWithoutHover
from app.gui.plots.layer import Layer
from app.gui.plots.marks import Mark
from app.gui.state.jobs import Worker
from app.gui.state.reactive import Observable, Redraw
from app.gui.theme import LIGHT, Theme, font

_LEAST_MARGIN = 60
_LEAST_DRAG = 4  # pixels
_WHEEL_FACTOR = math.log(0.85, 1.02) / 120  # in a ViewBox's terms: 0.85 times the range a notch
_ARROWS = {Qt.Key.Key_Left: (40, 0), Qt.Key.Key_Right: (-40, 0)}
_ARROWS |= {Qt.Key.Key_Up: (0, 40), Qt.Key.Key_Down: (0, -40)}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}

pg.setConfigOption("mouseRateLimit", 0)  # or the last move of a drag may be dropped


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """Not a PlotWidget, which builds menus and a form that are slow and would never show."""

    frame = Observable[Frame]()
    margin = Observable(_LEAST_MARGIN)
    edge_double_clicked = Signal()
    magnification = 1.0
    _edge_press: QPointF | None = None  # of a click that the plot itself is not to see

    def __init__(
        self, name: str, make_worker: Callable[[], Worker] | None = None, for_print: bool = False
    ) -> None:
        super().__init__()
        self.autoPixelRange = False
        self.setCentralItem(None)
        self.sceneObj = SceneWithoutHover(parent=self)
        self.setScene(self.sceneObj)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.state["wheelScaleFactor"] = _WHEEL_FACTOR
        self.axes = {side: Axis(side, cached=not for_print) for side in ("bottom", "left")}
        self.whole = _arranged(self.box, **self.axes)
        self.setCentralItem(self.whole)
        self.make_worker, self.for_print = make_worker, for_print
        self.theme = LIGHT
        self.frame = Frame(for_print=for_print)
        self.follows_data = True  # until the user pans or zooms
        self.fixed_margin: int | None = None  # to line up with the plot above
        self.layers: list[Layer] = []
        self._titles: tuple[object, ...] = ()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        # Qt shifts the dashes of a line that is repainted in part.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.viewport().setAutoFillBackground(False)  # the scene fills its own
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setOptimizationFlag(QGraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        self.setMinimumSize(160, 70)
        self.box.disableAutoRange()
        self.axes["left"].setWidth(self.margin)
        self._grid = self.layer()
        self._header, self._header_height = self.layer(anchored=True), 0
        self._header.setParentItem(self.whole)
        self.box.sigResized.connect(self._resized)
        self.box.sigRangeChangedManually.connect(self._moved_by_user)

    def layer(self, cached: bool = False, anchored: bool = False) -> Layer:
        """A new one, above the others; anchored ones are above all."""
        layer = Layer(cached and not self.for_print, anchored, self.make_worker)
        layer.setZValue(len(self.layers) + 1)
        if anchored:
            layer.setParentItem(self.box)
        else:
            self.box.addItem(layer, ignoreBounds=True)
        self.layers.append(layer)
        return layer

    def set_header(
        self, keys: Sequence[Key], *marks: Mark, size: int = 11, keeps_room: bool = False
    ) -> None:
        """A legend and other marks in a strip above the plot, where they cover nothing."""
        rows = legend(keys, self.theme, size, self.frame.width)
        self._header.put(*rows, *marks)
        height = line_height(size) * max(len(rows), bool(marks), keeps_room)
        if height != self._header_height:
            self._header_height = height
            self.whole.layout().setContentsMargins(4, height + 2 if height else 6, 12, 2)

    def redraw_with(self, draw: Callable[[], None], lazy: bool = False) -> Redraw:
        """`draw` sets the layers; it runs again when the frame, or anything it read, changes."""

        def draw_and_refresh() -> None:
            draw()
            frame = self.frame
            self.fit_margin()
            if self.frame != frame:  # the axes have changed their size
                draw()
            self.refresh_layers()

        return Redraw(self, draw_and_refresh, lazy)

    def refresh_layers(self) -> None:
        self.box.prepareForPaint()  # done while painting, it would call for a second paint
        self._header.setPos(self.box.x(), 0)
        for layer in self.layers:
            layer.refresh(self.frame)

    def set_axes(self, theme: Theme, x_title: str, y_title: str, bare: bool = False) -> None:
        """A `bare` plot has no axes or grid. One with no x title has no x labels either."""
        if (theme, x_title, y_title, bare) == self._titles:
            return
        self.theme, self._titles = theme, (theme, x_title, y_title, bare)
        self.setBackground(theme.paper)
        for axis, title in zip(self.axes.values(), (x_title, y_title), strict=True):
            axis.setTextPen(theme.muted)
            axis.set_title(title, theme.muted)
            axis.setVisible(not bare)
        self.axes["bottom"].setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents, not x_title)
        self.axes["bottom"].setHeight(0 if bare else 38 if x_title else 4)
        self._reframe(self.frame, force=True)

    def set_range(
        self, x: Extent, y: Extent, x_scale: Scale | None = None, y_scale: Scale | None = None
    ) -> None:
        """The extents are in view units."""
        (left, right), (bottom, top) = drawable(x), drawable(y)
        x_scale, y_scale = x_scale or self.frame.x_scale, y_scale or self.frame.y_scale
        frame = replace(self.frame, left=left, right=right, bottom=bottom, top=top)
        self._reframe(replace(frame, x_scale=x_scale, y_scale=y_scale))

    def follow_x(self, leader: Plot, y: Extent) -> None:
        frame = leader.frame.of_one_panel()
        self.set_range((frame.left, frame.right), y, frame.x_scale, COMPACT)

    def set_pixel_ratio(self, pixel_ratio: float) -> None:
        self._reframe(replace(self.frame, pixel_ratio=pixel_ratio))

    def magnify(self, factor: float) -> None:
        """Draw text, lines and symbols this many times larger, by the view's transform."""
        if factor != self.magnification:
            self.magnification = factor
            self.resizeEvent(None)
            self._resized()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        width, height = (side // self.magnification for side in (self.width(), self.height()))
        if not self.closed:
            self.setRange(QRectF(0, 0, width, height), padding=0)

    def updateMatrix(self, propagate: bool = True) -> None:
        self.setSceneRect(self.range)
        self.setTransform(QTransform.fromScale(self.magnification, self.magnification))
        self.sigDeviceRangeChanged.emit(self, self.range)
        self.sigDeviceTransformChanged.emit(self)

    def place(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        """In the frame's pixels."""
        return QPointF(event.position() / self.magnification - self.box.scenePos())

    def key_at(self, place: QPointF) -> int | None:
        """The position among the legend's entries of the one at this place in the frame."""
        rows = [row for row in self._header.childItems() if isinstance(row, pg.LegendItem)]
        entries = (
            e for row in sorted(rows, key=QGraphicsItem.y) if row.isVisible() for e in row.items
        )
        boxes = (sample.sceneBoundingRect() | text.sceneBoundingRect() for sample, text in entries)
        at = place + self.box.scenePos()
        return next((index for index, box in enumerate(boxes) if box.contains(at)), None)

    def holds(self, place: QPointF) -> bool:
        return 0 <= place.x() <= self.frame.width and 0 <= place.y() <= self.frame.height

    def pan(self, pixels: QPointF) -> None:
        width, height = self.box.viewPixelSize()
        self.box.translateBy(x=-pixels.x() * width, y=pixels.y() * height)
        self._moved_by_user()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """`about` is in the widget's pixels; by default it is the middle."""
        self.box.scaleBy(
            (factor, factor), about and self.box.mapSceneToView(about / self.magnification)
        )
        self._moved_by_user()

    def move_to(self, x: Extent, y: Extent) -> None:
        """To a range of the user's own, which is then kept."""
        self.follows_data = False
        self.set_range(x, y)

    def _moved_by_user(self, *_: object) -> None:
        self.move_to(*self.box.viewRange())

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Two fingers on a trackpad pan. A wheel zooms, as they do with Ctrl."""
        zooms = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if zooms or event.phase() == Qt.ScrollPhase.NoScrollPhase:
            super().wheelEvent(event)
        elif all(self.box.mouseEnabled()):
            self.pan(QPointF(event.pixelDelta() or event.angleDelta() / 4))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and self._takes_edge_click(event):
            return True
        if not (isinstance(event, QNativeGestureEvent) and all(self.box.mouseEnabled())):
            return bool(super().viewportEvent(event))
        if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:  # a pinch
            self.zoom(math.exp(-event.value()), event.position())
        return True

    def _takes_edge_click(self, event: QMouseEvent) -> bool:
        """Keep a double-click on the margin from also acting as clicks; a drag there still acts."""
        kind, pressed = event.type(), self._edge_press
        if kind == QEvent.Type.MouseMove:
            moved = event.position() - pressed if pressed is not None else None
            return moved is not None and moved.manhattanLength() <= _LEAST_DRAG
        self._edge_press = None
        if kind == QEvent.Type.MouseButtonRelease:
            return pressed is not None
        on_edge = not (self.holds(self.place(event)) and self.axes["left"].isVisible())
        if not on_edge or event.button() != Qt.MouseButton.LeftButton:
            return False
        if kind == QEvent.Type.MouseButtonDblClick:
            self.edge_double_clicked.emit()
        elif any(self.box.mouseEnabled()):  # the press may begin a pan, and does nothing else
            return False
        self._edge_press = event.position()
        return True

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _ARROWS:
            self.pan(QPointF(*_ARROWS[key]))
        elif key in _ZOOM_KEYS:
            self.zoom(_ZOOM_KEYS[key])
        else:
            event.ignore()

    def _resized(self) -> None:
        width, height = max(self.box.width(), 10), max(self.box.height(), 10)
        on_screen = self.devicePixelRatioF() * self.magnification
        frame = replace(self.frame, width=width, height=height, magnification=self.magnification)
        self._reframe(frame if self.for_print else replace(frame, pixel_ratio=on_screen))

    def _reframe(self, frame: Frame, force: bool = False) -> None:
        ranges = [[frame.left, frame.right], [frame.bottom, frame.top]]
        if ranges != self.box.viewRange():
            self.box.setRange(xRange=ranges[0], yRange=ranges[1])
        for axis, ends in zip(self.axes.values(), ranges, strict=True):
            if axis.range != ends:  # a ViewBox passes on no tiny change, which can lose an end tick
                axis.setRange(*ends)
        if frame == self.frame and not force:
            return
        self.frame = frame
        ticks = printed_ticks if self.for_print else ticks_for
        x = ticks(frame.x_scale, frame.left, frame.right, frame.width, False)
        y = ticks(frame.y_scale, frame.bottom, frame.top, frame.height, True)
        self.axes["bottom"].show_ticks(x)
        self.axes["left"].show_ticks(y)
        if self.axes["left"].isVisible():
            self._grid.set(grid, self.theme, x, y)
        else:
            self._grid.put()

    def fit_margin(self) -> None:
        """Widen the left margin for long labels."""
        axis = self.axes["left"]
        wanted = self.fixed_margin or _margin_for(axis.ticks)
        margin = wanted * axis.isVisible()
        if margin != self.margin:
            self.margin = margin
            axis.setWidth(margin)
        self.whole.layout().activate()


@lru_cache(maxsize=16)
def _margin_for(ticks: Ticks) -> int:
    advance = QFontMetricsF(font(11)).horizontalAdvance
    widest = max((advance(label) for _, label in ticks), default=0)
    return max(_LEAST_MARGIN, 12 * math.ceil((widest + 24) / 12))


def _arranged(box: pg.ViewBox, left: Axis, bottom: Axis) -> pg.GraphicsWidget:
    whole = pg.GraphicsWidget()
    layout = QGraphicsGridLayout(whole)
    layout.setContentsMargins(4, 6, 12, 2)
    layout.setSpacing(0)
    for item, row, column in ((left, 0, 0), (box, 0, 1), (bottom, 1, 1)):
        layout.addItem(item, row, column)
    for axis in (left, bottom):
        axis.linkToView(box)
    return whole
