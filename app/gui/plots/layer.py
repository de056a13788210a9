"""A group of long-lived pyqtgraph items, which shows the marks of one drawing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from inspect import isfunction
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QGraphicsItem

from app.gui.plots.frame import Frame
from app.gui.plots.marks import Mark
from app.gui.state.jobs import Worker, debounce

_REST = 0.03  # seconds without a change before a slow drawing begins


class Layer(pg.ItemGroup):  # type: ignore[misc]
    """Its items are in the pixels of the frame that they were made for.

    Its transform takes those to the view box's units, so they stay with the data in a pan.
    A `cached` layer keeps its pixels, which pays while others move over it. An `anchored` one
    stays where it is in a pan, and is told only the size of the frame.
    """

    def __init__(
        self, cached: bool, anchored: bool, make_worker: Callable[[], Worker] | None
    ) -> None:
        super().__init__()
        self._cached, self._anchored, self._make_worker = cached, anchored, make_worker
        self._draw: Callable[..., Sequence[Mark]] = _fixed
        self._inputs: tuple[object, ...] = ((),)
        self._slow = False
        self._shown: tuple[Any, ...] = ()
        self._prepared: dict[Frame, Sequence[Mark]] = {}
        self._placed_for: Frame | None = None
        self._worker: Worker | None = None
        self._items: dict[type, list[Any]] = defaultdict(list)

    def set(self, draw: Callable[..., Sequence[Mark]], *inputs: object, slow: bool = False) -> None:
        """Show `draw(*inputs, frame)`, which is called again only if an argument changes.

        `draw` must be a plain function, so that it has no input but these. A `slow` one runs off
        the GUI thread, and the marks before it stay until it is ready.
        """
        assert isfunction(draw) and not draw.__closure__
        self._draw, self._inputs, self._slow = draw, inputs, slow

    def put(self, *marks: Mark) -> None:
        self.set(_fixed, marks)

    def clear(self) -> None:
        """At once, so that the old marks do not linger while slow ones are made."""
        self.put()
        self.refresh(Frame())

    def prepare(self, frame: Frame) -> None:
        """For a plot that is not on screen: do a slow drawing beforehand, on any thread."""
        if self._slow:
            self._prepared = {frame: self._draw(*self._inputs, frame)}

    def refresh(self, frame: Frame) -> None:
        if self._anchored:
            frame = replace(frame, left=0, right=1, bottom=0, top=1)
        wanted = () if self._inputs == ((),) else (self._draw, *self._inputs, frame)
        if wanted == self._shown:
            return
        self._shown, draw = wanted, partial(self._draw, *self._inputs, frame)
        if self._slow and self._make_worker:
            self._worker = self._worker or self._make_worker()
            self._worker.run(partial(_debounced, draw), partial(self._show, frame))
            return
        if self._worker:
            self._worker.drop()
        self._show(frame, self._prepared.pop(frame, ()) or draw())

    def _show(self, frame: Frame, marks: Sequence[Mark]) -> None:
        if marks and frame != self._placed_for and not self._anchored:
            self._placed_for = frame
            across = (frame.right - frame.left) / frame.width
            down = (frame.bottom - frame.top) / frame.height
            self.setTransform(QTransform(across, 0, 0, down, frame.left, frame.top))
        spare = {kind: items[::-1] for kind, items in self._items.items()}
        bounds = QRectF(0, 0, frame.width, frame.height)
        for depth, mark in enumerate(marks):
            waiting = spare.get(mark.item_type)
            item = waiting.pop() if waiting else self._new_item(mark.item_type)
            if getattr(item, "bounds_in_pixels", bounds) != bounds:
                item.prepareGeometryChange()
                item.bounds_in_pixels = bounds
            if item.zValue() != depth:
                item.setZValue(depth)
            item.show()
            mark.show(item, frame)
        for items in spare.values():
            for item in items:
                item.hide()

    def _new_item(self, kind: type) -> Any:
        item = kind()
        item.setParentItem(self)
        if self._cached:
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._items[kind].append(item)
        return item


def _fixed(marks: Sequence[Mark], frame: Frame) -> Sequence[Mark]:
    return marks


def _debounced(draw: Callable[[], Sequence[Mark]]) -> Sequence[Mark]:
    debounce(_REST)
    return draw()
