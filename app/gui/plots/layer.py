"""A long-lived item of a plot, which paints marks."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import isfunction
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsObject

from app.gui.jobs import Lane, linger
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Mark
from app.gui.shield import shielded

if TYPE_CHECKING:
    from app.gui.plots.plot import Plot

Drawing = Callable[[Frame], Sequence[Mark]]


@shielded
class Layer(QGraphicsObject):
    """Marks that are made when first painted, and again only if the frame or drawing changes."""

    def __init__(self, plot: "Plot", cached: bool) -> None:
        super().__init__(plot.box)
        self._plot = plot
        self._key: tuple[object, ...] = ()
        self._drawing: Drawing | None = None
        self._marks: Sequence[Mark] = ()
        self._made_for: Frame | None = None
        self._lane: Lane | None = None
        self._slow = False
        self._bounds = QRectF()
        self.keep_picture(cached)
        self.setVisible(False)

    def keep_picture(self, kept: bool) -> None:
        """It pays while the marks stay still under others that move."""
        modes = QGraphicsItem.CacheMode
        mode = modes.DeviceCoordinateCache if kept and not self._plot.for_print else modes.NoCache
        if mode != self.cacheMode():
            self.setCacheMode(mode)

    def set(self, draw: Callable[..., Sequence[Mark]], *inputs: object, slow: bool = False) -> None:
        """Show `draw(*inputs, frame)`; nothing happens if that is already on show.

        `draw` must be a plain function, so that it has no input but these. A `slow` one runs off
        the GUI thread, and the marks before it stay until it is ready.
        """
        assert isfunction(draw) and not draw.__closure__
        if (draw, *inputs) != self._key:
            self._key, self._slow = (draw, *inputs), slow
            self._replace(partial(draw, *inputs))

    def put(self, *marks: Mark) -> None:
        """Marks that hold for any frame."""
        if marks:
            self.set(_fixed, marks)
        elif self._key:
            self._key, self._marks = (), ()
            self._replace(None)

    def _replace(self, drawing: Drawing | None) -> None:
        self._drawing, self._made_for = drawing, None
        if self._lane:
            self._lane.drop()
        self.setVisible(drawing is not None)
        self.reframe()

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

    def prepare(self) -> None:
        """For a plot that is not on screen: make slow marks on the calling thread."""
        if self._slow:
            self._make_marks()

    def _make_marks(self) -> None:
        frame = self._plot.frame
        if self._drawing and frame != self._made_for:
            self._marks, self._made_for = self._drawing(frame), frame

    def _receive(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not (self._slow and self._plot.make_lane):
            self._make_marks()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self._marks:
            mark.paint(painter, self._plot.frame)


def _after_a_rest(drawing: Drawing, frame: Frame) -> Sequence[Mark]:
    linger(0.03)
    return drawing(frame)


def _fixed(marks: Sequence[Mark], frame: Frame) -> Sequence[Mark]:
    return marks
