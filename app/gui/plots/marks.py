"""What plots draw. A mark holds data values, and paints itself into any frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Protocol

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPixmap, QPolygonF

from app.gui.plots.frame import Frame
from core.arrays import Floats, Mask

Shape = Literal["circle", "triangle", "down", "cross"]
_BEYOND = 40.0  # pixels past the edge at which a wild curve is cut off
_FAR = 30_000.0  # Qt's rasteriser is unreliable past ±2¹⁵ pixels
_ARROW_SPACING = 110.0  # pixels
_MOST_JOINED = 160  # Qt strokes a longer thick path far more slowly than its separate segments


class Mark(Protocol):
    def paint(self, painter: QPainter, frame: Frame) -> None: ...


@lru_cache(maxsize=1024)
def pen(colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
    """Width 0 is one device pixel, which Qt draws many times faster than anything wider."""
    made = QPen(QBrush(QColor(colour)), width)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    made.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
    if dashed:
        made.setDashPattern([4 / max(width, 1) + 1, 3 / max(width, 1) + 1])
    return made


def polygon(across: Floats, down: Floats) -> QPolygonF:
    made: QPolygonF = pg.functions.create_qpolygonf(len(across))
    corners = pg.functions.ndarray_from_qpolygonf(made)
    corners[:, 0], corners[:, 1] = across, down
    return made


def _segments(painter: QPainter, *ends: Floats) -> None:
    """`ends` are across and down of the starts, then of the ends."""
    if len(ends[0]):
        lines = pg.Qt.internals.PrimitiveArray(pg.QtCore.QLineF, 4)
        lines.resize(len(ends[0]))
        lines.ndarray()[:] = np.column_stack(ends)
        painter.drawLines(*lines.drawargs())


def _stretches(good: Mask) -> list[slice]:
    if good.all():
        return [slice(None)]
    edges = np.flatnonzero(np.diff(good, prepend=False, append=False)).tolist()
    return [slice(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]


def _bends(down: Floats) -> Mask:
    """The evenly spaced samples (along the last axis) that keep a curve true to 0.1 pixel."""
    keep = np.ones(down.shape, dtype=bool)
    bend = np.sqrt(np.abs(np.diff(down, 2)))
    spent = np.floor(np.cumsum(np.fmin(bend, 1.0), axis=-1) / 0.8)
    keep[..., 2:-1] = spent[..., 1:] != spent[..., :-1]
    return keep


def _stroke(painter: QPainter, frame: Frame, across: Floats, down: Floats) -> None:
    style = painter.pen()
    thick = style.widthF() * frame.sharpness > 1 and style.style() == Qt.PenStyle.SolidLine
    if thick and len(across) > _MOST_JOINED and not frame.for_print:
        _segments(painter, across[:-1], down[:-1], across[1:], down[1:])
    else:
        painter.drawPolyline(polygon(across, down))


@dataclass(frozen=True, eq=False)
class Curves:
    """Functions sampled evenly across the view, one a row of `y`."""

    x: Floats
    y: Floats
    colours: Sequence[str]
    width: float = 2.2
    dashed: bool = False

    def paint(self, painter: QPainter, frame: Frame) -> None:
        across = frame.across(self.x)
        downs = np.clip(frame.down(np.atleast_2d(self.y)), -_BEYOND, frame.height + _BEYOND)
        width = max(self.width, 0.8) if frame.for_print else self.width
        for down, keep, colour in zip(downs, _bends(downs), self.colours, strict=True):
            painter.setPen(pen(colour, width, self.dashed))
            kept_across, kept_down = across[keep], down[keep]
            for part in _stretches(~np.isnan(kept_down)):
                _stroke(painter, frame, kept_across[part], kept_down[part])


@dataclass(frozen=True, eq=False)
class Path:
    """Points joined in order; NaN breaks the line."""

    x: Floats
    y: Floats
    colour: str
    width: float = 2.0
    dashed: bool = False

    def paint(self, painter: QPainter, frame: Frame) -> None:
        across, down = (np.clip(p, -_FAR, _FAR) for p in (frame.across(self.x), frame.down(self.y)))
        width = max(self.width, 0.6) if frame.for_print else self.width
        painter.setPen(pen(self.colour, width, self.dashed))
        for part in _stretches(~np.isnan(across + down)):
            a, d = across[part], down[part]
            if len(a) > 2:  # points within a few pixels of the last add nothing
                travelled = np.cumsum(np.hypot(np.diff(a), np.diff(d))) // 4
                keep = np.r_[True, np.diff(travelled, prepend=0)[:-1] > 0, True]
                a, d = a[keep], d[keep]
            _stroke(painter, frame, a, d)


def level_line(frame: Frame, y: float, colour: str, dashed: bool = True) -> Path:
    return Path(frame.x_at(np.array([0, frame.width])), np.full(2, y), colour, 1.0, dashed)


def upright_line(frame: Frame, x: float, colour: str, dashed: bool = True) -> Path:
    return Path(np.full(2, x), frame.y_at(np.array([0, frame.height])), colour, 1.0, dashed)


@dataclass(frozen=True, eq=False)
class Band:
    x: Floats
    ends: Floats  # two rows: low and high
    colour: str

    def paint(self, painter: QPainter, frame: Frame) -> None:
        across, floor = frame.across(self.x), frame.height + _BEYOND
        # On a logarithmic axis an end below zero is off the bottom, not absent.
        downs = np.clip(np.nan_to_num(frame.down(self.ends), nan=floor), -_BEYOND, floor)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.colour))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, frame.for_print)
        for part in _stretches(~(np.isnan(self.ends[0]) | np.isnan(self.ends[1]))):
            (low, high), (a, b) = downs[:, part], _bends(downs[:, part])
            outline = np.r_[across[part][a], across[part][b][::-1]], np.r_[low[a], high[b][::-1]]
            painter.drawPolygon(polygon(*outline))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)


@dataclass(frozen=True, eq=False)
class Sticks:
    x: Floats
    start: Floats
    end: Floats
    colour: str

    def paint(self, painter: QPainter, frame: Frame) -> None:
        across, floor = frame.across(self.x), frame.height + _BEYOND
        start, end = (
            np.clip(np.nan_to_num(frame.down(y), nan=floor), -_BEYOND, floor)
            for y in (self.start, self.end)
        )
        seen = (across > 0) & (across < frame.width)
        painter.setPen(pen(self.colour))
        _segments(painter, across[seen], start[seen], across[seen], end[seen])


@dataclass(frozen=True)
class Symbol:
    fill: str | None
    edge: str | None = None
    size: float = 6.0
    shape: Shape = "circle"
    edge_width: float = 1.2

    def draw(self, painter: QPainter, centres: Sequence[QPointF]) -> None:
        painter.setPen(pen(self.edge, self.edge_width) if self.edge else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QBrush(QColor(self.fill)) if self.fill else QBrush())
        r = self.size / 2
        corners = [QPointF(0, -1.3 * r), QPointF(1.2 * r, 0.8 * r), QPointF(-1.2 * r, 0.8 * r)]
        for centre in centres:
            if self.shape == "circle":
                painter.drawEllipse(centre, r, r)
            elif self.shape in ("triangle", "down"):
                sign = 1 if self.shape == "triangle" else -1
                painter.drawPolygon(QPolygonF([centre + corner * sign for corner in corners]))
            else:
                for arm in (QPointF(r, r), QPointF(r, -r)):
                    painter.drawLine(centre - arm, centre + arm)


@lru_cache(maxsize=256)
def _sprite(symbol: Symbol, sharpness: float) -> QPixmap:
    side = 2 * int((0.65 * symbol.size + 2) * sharpness)
    sprite = QPixmap(side, side)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(sharpness, sharpness)
        symbol.draw(painter, [QPointF()])
    return sprite


@dataclass(frozen=True, eq=False)
class Dots:
    x: Floats | float
    y: Floats | float
    symbol: Symbol

    def paint(self, painter: QPainter, frame: Frame) -> None:
        across, down = np.atleast_1d(frame.across(self.x), frame.down(self.y))
        seen = (across > -8) & (across < frame.width + 8) & (down > -8) & (down < frame.height + 8)
        across, down = across[seen], down[seen]
        if frame.for_print or len(across) < 4:
            self.symbol.draw(painter, list(map(QPointF, across.tolist(), down.tolist())))
            return
        sprite, shrink = _sprite(self.symbol, frame.sharpness), 1 / frame.sharpness
        fragments = pg.Qt.internals.PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(across))
        fields = fragments.ndarray()
        fields[:, 0], fields[:, 1] = across, down
        fields[:, 2:] = 0, 0, sprite.width(), sprite.height(), shrink, shrink, 0, 1
        arguments: list[Any] = [*fragments.drawargs(), sprite]
        painter.drawPixmapFragments(*arguments)


def edge_arrows(frame: Frame, x: Floats, y: Floats, colour: str) -> list[Mark]:
    """Arrowheads along the top and bottom, wherever an evenly sampled curve is out of view."""
    across, down, marks = frame.across(x), frame.down(y), list[Mark]()
    below = (down > frame.height) | (np.isnan(down) & ~np.isnan(y))  # negative, on a log axis
    sides: tuple[tuple[Mask, float, Shape], ...] = (down < 0, 7, "triangle"), (below, -7, "down")
    for outside, inset, shape in sides:
        if outside.any():
            places = []
            for part in _stretches(outside):
                first, last = across[part][[0, -1]]
                count = math.ceil((last - first) / _ARROW_SPACING)
                places += np.linspace(first, last, 2 * count + 1)[1::2].tolist()
            symbol = Symbol(colour, size=8, shape=shape)
            marks.append(Pinned(np.array(places), inset % frame.height, symbol))
    return marks


@dataclass(frozen=True, eq=False)
class Pinned:
    """Symbols at one height, placed in pixels."""

    across: Floats
    down: float
    symbol: Symbol

    def paint(self, painter: QPainter, frame: Frame) -> None:
        self.symbol.draw(painter, [QPointF(a, self.down) for a in self.across.tolist()])


def as_image(pixels: NDArray[np.uint32]) -> QImage:
    """From rows of premultiplied ARGB."""
    height, width = pixels.shape
    kind = QImage.Format.Format_ARGB32_Premultiplied
    return QImage(np.ascontiguousarray(pixels).data, width, height, 4 * width, kind).copy()


def packed(rgb: NDArray[Any], opacity: Floats | float = 1.0) -> NDArray[np.uint32]:
    """Premultiplied ARGB, from red, green and blue along the last axis."""
    alpha = np.broadcast_to(opacity, np.broadcast_shapes(np.shape(opacity), rgb.shape[:-1]))
    red, green, blue = np.moveaxis(rgb * alpha[..., None], -1, 0).astype(np.uint32)
    return np.asarray((255 * alpha).astype(np.uint32) << 24 | red << 16 | green << 8 | blue)


def rgb_of(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[-6:])), dtype=float)


@dataclass(frozen=True, eq=False)
class Picture:
    """An image made for one frame. In another it stretches to stay with the data."""

    image: QImage
    made_for: Frame
    sampled: bool = False  # its pixels are samples at the grid's points, edges included

    def paint(self, painter: QPainter, frame: Frame) -> None:
        own = self.made_for
        if (own.x_scale, own.y_scale) != (frame.x_scale, frame.y_scale):
            return
        x = frame.across(own.x_at(np.array([0, own.width]))).tolist()
        y = frame.down(own.y_at(np.array([0, own.height]))).tolist()
        target = QRectF(QPointF(x[0], y[0]), QPointF(x[1], y[1]))
        if self.sampled:
            dx = target.width() / (self.image.width() - 1) / 2
            dy = target.height() / (self.image.height() - 1) / 2
            target.adjust(-dx, -dy, dx, dy)
        if max(map(abs, x + y)) < _FAR:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.sampled)
            painter.drawImage(target, self.image)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


@dataclass(frozen=True, eq=False)
class Shade:
    """A filled outline, given in pixels."""

    across: Floats
    down: Floats
    fill: str
    edge: str | None = None

    @staticmethod
    def box(corner: QPointF, opposite: QPointF, fill: str, edge: str | None = None) -> "Shade":
        across = np.array([corner.x(), opposite.x(), opposite.x(), corner.x()])
        return Shade(across, np.repeat([corner.y(), opposite.y()], 2), fill, edge)

    def paint(self, painter: QPainter, frame: Frame) -> None:
        if np.isfinite(self.across + self.down).all():
            painter.setPen(pen(self.edge) if self.edge else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(self.fill))
            painter.drawPolygon(polygon(*np.clip([self.across, self.down], -_FAR, _FAR)))


def contour_lines(
    x: Floats, y: Floats, heights: Floats, levels: Sequence[float]
) -> tuple[Floats, Floats]:
    """The x and y of every line, with NaN between lines."""
    from contourpy import contour_generator

    generator = contour_generator(x, y, heights, line_type="ChunkCombinedNan")
    found: list[Any] = [generator.lines(level)[0][0] for level in levels]
    gap = np.full((1, 2), np.nan)
    joined = np.vstack(
        [gap, *(part for lines in found if lines is not None for part in (lines, gap))]
    )
    return joined[:, 0], joined[:, 1]
