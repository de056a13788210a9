"""What plots draw. A mark is a value, in data units, that sets up one pyqtgraph item.

Items are given the pixels of a frame, not data: SVG keeps only six digits, which cannot hold
2e7 + 0…20, and pens that are measured in pixels scale with an exported figure.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any, Literal, Protocol

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem
lazy from contourpy import contour_generator

from app.gui.plots.frame import Frame
from app.gui.plots.items import CurveItem, PaintedItem, ScatterItem, SmoothImageItem
from app.gui.theme import Theme
from core.numerics.arrays import Floats, Mask

# pyqtgraph's circle, square, triangles up, down and right, diamond, pentagon, star and cross
Shape = Literal["o", "s", "t1", "t", "t2", "d", "p", "star", "x"]
Bytes = NDArray[np.uint8]

_CORNER, _LONGEST_CHORD = 0.1, 16  # a second difference in pixels, and a count of samples
_BEYOND = 40.0  # pixels past the edge at which a wild curve is cut off
_FAR = 30_000.0  # Qt's rasteriser is unreliable past ±2¹⁵ pixels
_OFF_A_TIE = 1e-3  # pixels; or rounding would decide which pixel a clicked point snaps to
_OFF_A_MAGNIFIED_TIE = 0.02  # pixels; the same, for the edge of a magnified rule
_ARROW_SPACING = 110.0  # pixels
_MOST_JOINED = 160  # Qt strokes a longer thick path far more slowly than its separate segments
_LIKE_A_CIRCLE = {"o": 1.0, "s": 0.9, "d": 1.3, "star": 1.4}  # sizes that look alike
_THINNEST_PRINTED = 0.7
_MOST_WITH_TAILS = 20  # curves; more would spend most of a frame in redrawing the zero line
_UNSEEN = 0.05  # pixels


class Mark(Protocol):
    @property
    def item_type(self) -> type: ...

    def show(self, item: Any, frame: Frame) -> None: ...


@lru_cache(maxsize=1024)
def pen(colour: str | None, width: float = 1.0, dashed: bool = False) -> QPen:
    """Width 0 is one device pixel, which Qt draws many times faster than anything wider."""
    if colour is None:
        return QPen(Qt.PenStyle.NoPen)
    made = QPen(brush(colour), width)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    made.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
    if dashed:
        made.setDashPattern([4 / max(width, 1) + 1, 3 / max(width, 1) + 1])
    return made


@lru_cache(maxsize=1024)
def brush(colour: str | None) -> QBrush:
    return QBrush(QColor(colour)) if colour else QBrush()


def _printable(width: float, frame: Frame) -> float:
    """One device pixel is too thin for paper, and for a projector."""
    return max(width, _THINNEST_PRINTED) if frame.for_print or frame.magnification > 1 else width


def _clipped(frame: Frame, y: Floats, missing: float = math.nan) -> Floats:
    down = frame.down(y)
    return np.clip(np.where(np.isnan(down), missing, down), -_BEYOND, frame.height + _BEYOND)


def _runs(good: Mask) -> list[slice]:
    edges = np.flatnonzero(np.diff(good, prepend=False, append=False)).tolist()
    return [slice(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]


def _simplified(down: Floats) -> Mask:
    """The evenly spaced samples (along the last axis) that keep a curve true to 0.1 pixel."""
    keep = np.ones(down.shape, dtype=bool)
    bend = np.sqrt(np.abs(np.diff(down, 2)))
    spent = np.floor(np.cumsum(np.fmin(bend, 1.0), axis=-1) / 0.8)
    keep[..., 2:-1] = spent[..., 1:] != spent[..., :-1]
    # That rule is for steady curvature. A slight corner between straight parts needs more.
    keep[..., 1:-1] |= bend > _CORNER**0.5
    keep[..., ::_LONGEST_CHORD] = True
    return keep


@dataclass(frozen=True, eq=False)
class Path:
    """Points joined in order; NaN breaks the line."""

    x: Floats
    y: Floats
    colour: str
    width: float = 2.0
    dashed: bool = False
    item_type = CurveItem

    def pixels(self, frame: Frame) -> tuple[Floats, Floats]:
        across, down = (np.clip(p, -_FAR, _FAR) for p in (frame.across(self.x), frame.down(self.y)))
        if len(across) <= 2:
            return across, down
        # A point within a few pixels of the last adds nothing, unless it is beside a break.
        steps = np.nan_to_num(np.hypot(np.diff(across), np.diff(down)), nan=math.inf)
        advances = np.diff(np.cumsum(np.minimum(steps, 4.0)) // 4, prepend=0) > 0
        keep = np.r_[True, advances[:-1] | np.isinf(steps[1:]), True]
        return across[keep], down[keep]

    def show(self, item: CurveItem, frame: Frame) -> None:
        across, down = self.pixels(frame)
        slow = self.width * frame.pixel_ratio > 1 and len(across) > _MOST_JOINED
        item.setSegmentedLineMode("on" if slow and not (self.dashed or frame.for_print) else "off")
        line = pen(self.colour, _printable(self.width, frame), self.dashed)
        item.setData(across, down, pen=line, connect="finite", antialias=True, fillLevel=None)


@dataclass(frozen=True, eq=False)
class Curve(Path):
    """A function, sampled evenly across the view."""

    width: float = 2.2

    def pixels(self, frame: Frame) -> tuple[Floats, Floats]:
        down = _clipped(frame, self.y)
        gap = np.isnan(down)
        keep = _simplified(down)
        keep[1:-1] &= ~(gap[:-2] & gap[1:-1])  # one NaN is enough to break the line
        return frame.across(self.x[keep]), down[keep]


@dataclass(frozen=True, eq=False)
class Curves:
    """Functions sampled evenly across the view; `y` is (functions, samples)."""

    x: Floats
    y: Floats
    colours: Sequence[str]
    width: float
    item_type = PaintedItem

    def show(self, item: PaintedItem, frame: Frame) -> None:
        across, downs = frame.across(self.x), _clipped(frame, self.y)
        gaps = bool(np.isnan(downs).any())
        if len(downs) > _MOST_WITH_TAILS:
            across, downs = _without_tails(across, downs, float(frame.down(0)))
        paths = [
            pg.arrayToQPath(x[keep], down[keep], "finite" if gaps else "all", gaps)
            for x, down, keep in zip(
                np.broadcast_to(across, downs.shape), downs, _simplified(downs), strict=True
            )
        ]

        def paint(painter: QPainter) -> None:
            for path, colour in zip(paths, self.colours, strict=True):
                painter.strokePath(path, pen(colour, _printable(self.width, frame)))

        item.set_painter(paint)


def _without_tails(across: Floats, downs: Floats, zero: float) -> tuple[Floats, Floats]:
    """Equally many samples of each curve, which hold all that is visibly off the zero line."""
    is_off = ~(np.abs(downs - zero) < _UNSEEN)
    first, after_last = is_off.argmax(axis=1), len(across) - is_off[:, ::-1].argmax(axis=1)
    widest = int((after_last - first)[is_off.any(axis=1)].max(initial=0))
    count = min(widest + 4, len(across))
    samples = np.clip(first - 2, 0, len(across) - count)[:, None] + np.arange(count)
    return across[samples], np.take_along_axis(downs, samples, axis=1)


@dataclass(frozen=True, eq=False)
class Area:
    """A filled outline, in pixels."""

    across: Floats
    down: Floats
    fill: str
    edge: str | None = None
    item_type = QGraphicsPathItem  # FillBetweenItem is slow on a wiggly band

    @staticmethod
    def box(corner: QPointF, opposite: QPointF, fill: str, edge: str | None = None) -> Area:
        across = np.array([corner.x(), opposite.x(), opposite.x(), corner.x(), corner.x()])
        return Area(across, np.array([corner.y(), opposite.y()])[[0, 0, 1, 1, 0]], fill, edge)

    def show(self, item: QGraphicsPathItem, frame: Frame) -> None:
        item.setPen(pen(self.edge))
        item.setBrush(brush(self.fill))
        item.setPath(pg.arrayToQPath(*np.clip([self.across, self.down], -_FAR, _FAR)))


def band(frame: Frame, x: Floats, ends: Floats, colour: str) -> list[Mark]:
    """The area between two evenly sampled curves; `ends` is (2, samples), and NaN is a gap."""
    # On a logarithmic axis an end below zero is off the bottom, not absent.
    across, downs = frame.across(x), _clipped(frame, ends, missing=math.inf)
    known, areas = ~np.isnan(ends[0]) & ~np.isnan(ends[1]), list[Mark]()
    for part in [slice(None)] if known.all() else _runs(known):
        (low, high), (a, b) = downs[:, part], _simplified(downs[:, part])
        outline = (across[part][a], across[part][b][::-1]), (low[a], high[b][::-1])
        areas.append(Area(np.hstack(outline[0]), np.hstack(outline[1]), colour))
    return areas


@dataclass(frozen=True)
class Rules:
    """Vertical and horizontal lines across the whole plot, at these pixels."""

    across: Sequence[float]
    down: Sequence[float]
    colour: str
    width: float = 1.0
    dashed: bool = False
    item_type = QGraphicsPathItem  # an InfiniteLine for each would cost as much as a curve

    def show(self, item: QGraphicsPathItem, frame: Frame) -> None:
        path, factor = QPainterPath(), frame.magnification
        middle = 0.5 if factor == 1 else 0.5 + _OFF_A_MAGNIFIED_TIE
        snap: Callable[[float], float] = float if frame.for_print else round
        for x in (snap(x) + middle for x in self.across if abs(x) < _FAR):  # crisp, on a pixel
            path.moveTo(x, 0)
            path.lineTo(x, frame.height)
        for y in (snap(y) + middle for y in self.down if abs(y) < _FAR):
            path.moveTo(0, y)
            path.lineTo(frame.width, y)
        # A whole number of the screen's pixels, or some lines would be thicker than others.
        item.setPen(pen(self.colour, self.width * round(factor) / factor, self.dashed))
        item.setBrush(brush(None))
        item.setPath(path)


def level_line(frame: Frame, y: float, colour: str, dashed: bool = True) -> Rules:
    return Rules((), (float(frame.down(y)) - 0.5,), colour, 1.0, dashed)


def upright_line(frame: Frame, x: float, colour: str, dashed: bool = True) -> Rules:
    return Rules((float(frame.across(x)) - 0.5,), (), colour, 1.0, dashed)


@dataclass(frozen=True, eq=False)
class Bars:
    """Vertical lines from `start` to `end`: error bars, or residuals."""

    x: Floats
    start: Floats
    end: Floats
    colour: str
    item_type = pg.ErrorBarItem

    def show(self, item: pg.ErrorBarItem, frame: Frame) -> None:
        start, end = (_clipped(frame, y, missing=math.inf) for y in (self.start, self.end))
        item.setData(
            x=frame.across(self.x), y=start, top=end - start, right=None, pen=pen(self.colour)
        )


@dataclass(frozen=True, eq=False)
class HorizontalBars:
    """Error bars in x."""

    x: Floats
    y: Floats
    reach: Floats
    colour: str
    item_type = pg.ErrorBarItem

    def show(self, item: pg.ErrorBarItem, frame: Frame) -> None:
        ends = frame.across(np.array([self.x - self.reach, self.x + self.reach]))
        start, end = np.clip(np.nan_to_num(ends, nan=-_BEYOND), -_BEYOND, frame.width + _BEYOND)
        item.setData(
            x=start, y=frame.down(self.y), top=None, right=end - start, pen=pen(self.colour)
        )


@dataclass(frozen=True)
class Symbol:
    fill: str | None
    edge: str | None = None
    size: float = 6.0
    shape: Shape = "o"
    edge_width: float = 1.2

    def options(self, frame: Frame) -> dict[str, Any]:
        """For a ScatterPlotItem. Only its sprites are quick, and only its paths print sharply."""
        size = self.size * _LIKE_A_CIRCLE.get(self.shape, 1.15)
        edge = (
            pen(self.edge, self.edge_width / size)
            if frame.for_print or not self.edge
            else _sprite_pen(self.edge, self.edge_width * frame.pixel_ratio)
        )
        size *= frame.magnification  # sprites ignore the view's transform
        style = {"symbol": self.shape, "size": size, "pen": edge, "brush": brush(self.fill)}
        return style | {"pxMode": not frame.for_print, "antialias": True}


@lru_cache(maxsize=64)
def _sprite_pen(colour: str, width: float) -> QPen:
    made: QPen = pg.mkPen(colour, width=width)
    return made


@dataclass(frozen=True, eq=False)
class Dots:
    x: Floats | float
    y: Floats | float
    symbol: Symbol
    fills: Sequence[str] = ()  # a colour for each dot, in place of the symbol's
    item_type = ScatterItem

    def show(self, item: ScatterItem, frame: Frame) -> None:
        across, down = np.atleast_1d(frame.across(self.x), frame.down(self.y))
        seen = (across > -8) & (across < frame.width + 8) & (down > -8) & (down < frame.height + 8)
        options = self.symbol.options(frame)
        if self.fills:
            options["brush"] = list(map(brush, compress(self.fills, seen)))
        item.set_dots(across[seen] + _OFF_A_TIE, down[seen] + _OFF_A_TIE, **options)


def edge_arrows(frame: Frame, x: Floats, y: Floats, colour: str) -> list[Mark]:
    """Arrowheads along the top and bottom, wherever an evenly sampled curve is out of view."""
    down, marks = frame.down(y), list[Mark]()
    below = (down > frame.height) | (np.isnan(down) & ~np.isnan(y))  # negative, on a log axis
    sides: tuple[tuple[Mask, float, Shape], ...] = (down < 0, 7, "t1"), (below, -7, "t")
    for outside, inset, shape in sides:
        if outside.any():
            places = []
            for part in _runs(outside):
                first, last = frame.across(x[part][[0, -1]])
                count = math.ceil((last - first) / _ARROW_SPACING)
                places += np.linspace(first, last, 2 * count + 1)[1::2].tolist()
            level = frame.y_at(np.full(len(places), inset % frame.height))
            marks.append(Dots(frame.x_at(np.array(places)), level, Symbol(colour, None, 8, shape)))
    return marks


def rgb_of(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[-6:])), dtype=float)


def rgba(rgb: NDArray[Any], opacity: Floats | float = 1.0) -> Bytes:
    """Colours with red, green, blue and alpha along the last axis."""
    colours = np.empty((*np.broadcast_shapes(np.shape(opacity), rgb.shape[:-1]), 4), np.uint8)
    colours[..., :3], colours[..., 3] = rgb, 255 * opacity
    return colours


@lru_cache(maxsize=4)
def signed_colours(theme: Theme) -> Bytes:
    """255 colours from −1 to 1: purple, through clear at 0, to green."""
    shades = np.linspace(-1, 1, 255)
    return rgba(np.where(shades[:, None] < 0, *map(rgb_of, theme.classes)), np.abs(shades) ** 0.6)


@dataclass(frozen=True, eq=False)
class Image:
    """`pixels` is (rows, columns) of positions in `colours`; without those, it is RGBA itself.

    A position past the last colour is clear.
    """

    pixels: Bytes
    colours: Bytes | None = None
    sampled: bool = False  # they are values at a grid's points, edges included
    box: QRectF | None = None  # in pixels; by default, the whole frame

    @property
    def item_type(self) -> type:
        return SmoothImageItem if self.sampled else pg.ImageItem

    def show(self, item: pg.ImageItem, frame: Frame) -> None:
        box = self.box or QRectF(0, 0, frame.width, frame.height)
        if self.sampled and not self.box:
            dy, dx = np.divide([box.height(), box.width()], 2 * np.array(self.pixels.shape) - 2)
            box = box.adjusted(-dx, -dy, dx, dy)
        pixels = self.pixels
        if self.colours is not None:  # quicker than an ImageItem's lookup table
            table = np.vstack([self.colours, np.zeros((1, 4), np.uint8)]).view(np.uint32)
            pixels = table.take(pixels[..., None], mode="clip").view(np.uint8)
        item.setImage(pixels, autoLevels=False, axisOrder="row-major", rect=box)


def contour_lines(
    x: Floats, y: Floats, heights: Floats, levels: Sequence[float]
) -> tuple[Floats, Floats]:
    """The x and y of every line, with NaN between lines. IsocurveItem is 24 times slower."""
    generator = contour_generator(x, y, heights, line_type="ChunkCombinedNan")
    found: list[Any] = [generator.lines(level)[0][0] for level in levels]
    gap = np.full((1, 2), np.nan)
    joined = np.vstack(
        [gap, *(part for lines in found if lines is not None for part in (lines, gap))]
    )
    return joined[:, 0], joined[:, 1]
