"""Many groups as a grid of small panels, which share their axes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from app.gui.plots.captions import Key
from app.gui.plots.frame import Extent, Frame, Panels, Scale, drawable, padded
from app.gui.plots.items import PaintedItem
from app.gui.plots.markers import Markers
from app.gui.plots.marks import Mark, Path, pen
from app.gui.plots.scenes.base import Scene
from app.gui.plots.scenes.curve import CurveScene
from app.gui.theme import font
from core.data.points import Points
from core.errors import FitError
from core.functions.predictor import Predictor
from core.numerics.arrays import Floats

_SHAPE = 1.5  # columns to a row, as on a plate of 96 or 384 wells
_GAP = 0.03  # of a panel, on each side
_PIXELS_A_SAMPLE, _FEWEST_SAMPLES = 2.5, 12
_NAME_ROOM = 44, 26  # the least width and height, in pixels, of a panel that shows its name


@dataclass(frozen=True)
class _Layout:
    """A panel is one view unit each way. The first is at the top left."""

    count: int
    across: Panels
    up: Panels

    @property
    def columns(self) -> int:
        return round(math.sqrt(_SHAPE * self.count))

    @property
    def rows(self) -> int:
        return math.ceil(self.count / self.columns)

    def corners(self, groups: Floats) -> tuple[Floats, Floats]:
        """The bottom left ones."""
        return groups % self.columns, self.rows - 1 - groups // self.columns

    def places(self, groups: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """NaN for what lies outside its panel."""
        left, bottom = self.corners(groups)
        return left + self.across.share(x), bottom + self.up.share(y)

    def in_view(self, frame: Frame) -> list[int]:
        left, bottom = self.corners(np.arange(float(self.count)))
        across = (left + 1 > frame.left) & (left < frame.right)
        seen = across & (bottom + 1 > frame.bottom) & (bottom < frame.top)
        return list(np.flatnonzero(seen).tolist())


@dataclass(frozen=True)
class _PanelMarkers(Markers):
    layout: _Layout

    def places(self, points: Points) -> tuple[Floats, Floats]:
        assert points.group is not None
        return self.layout.places(points.group, points.x[0], points.y)

    def _bars(self, points: Points) -> tuple[Floats, Floats] | None:
        return None


class PanelsScene(Scene):
    shows_inputs = False

    @cached_property
    def _layout(self) -> _Layout:
        single = CurveScene(self.project, None, self.view)
        (x, y), (x_scale, y_scale) = single.data_ends(), single.scales()
        across = Panels(x_scale, *drawable(padded(x, 0.1, 0.1)))
        up = Panels(y_scale, *drawable(padded(y, 0.14, 0.3)))
        return _Layout(len(self.project.group_names), across, up)

    @cached_property
    def markers(self) -> Markers:
        size = 4.0 if self._layout.count <= 30 else 3.0 if self._layout.count <= 100 else 2.0
        return _PanelMarkers(self.theme, size, None, False, self._layout)

    def titles(self) -> tuple[str, str]:
        return self.project.names[0], self.project.mean_title

    def scales(self) -> tuple[Scale, Scale]:
        return self._layout.across, self._layout.up

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        return (0, self._layout.columns), (0, self._layout.rows)

    def group_at(self, x: float, y: float) -> int | None:
        layout = self._layout
        group = (layout.rows - 1 - math.floor(y)) * layout.columns + math.floor(x)
        return group if 0 <= x < layout.columns and 0 <= group < layout.count else None

    def keys(self) -> list[Key]:
        return []

    def backdrop(self, frame: Frame) -> list[Mark]:
        groups, theme = self._layout.in_view(frame), self.theme
        results = self.analysis.groups.results if self.analysis and self.analysis.groups else ()
        failed = {k for k, each in enumerate(results) if isinstance(each, FitError)}
        names = [self.project.group_title(k) + (": no fit" if k in failed else "") for k in groups]
        colours = [theme.danger if k in failed else theme.muted for k in groups]
        corners = self._layout.corners(np.array(groups, dtype=float))
        return [_Frames(*corners, names, colours, theme.border)]

    def fit_lines(self, frame: Frame) -> list[Mark]:
        seen = set(self._layout.in_view(frame))
        fits = self.analysis.of_each_group if self.analysis else []
        curves = [(a.group, a.fit.predictor, a.fit.coefficients) for a in fits if a.group in seen]
        return self._path(frame, curves, self.theme.exact)

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        group = self.analysis.group if self.analysis else 0
        return self._path(frame, [(group, predictor, coefficients)], colour)

    def _path(
        self, frame: Frame, curves: list[tuple[int, Predictor, Floats]], colour: str
    ) -> list[Mark]:
        scale, width = self._layout.across.inner, frame.width / (frame.right - frame.left)
        samples = int(np.clip(width / _PIXELS_A_SAMPLE, _FEWEST_SAMPLES, frame.width))
        shares = np.append(np.linspace(0, 1, samples), np.nan)  # which breaks the line
        x, y = np.empty((2, len(curves), samples + 1))
        for row, (_, predictor, coefficients) in enumerate(curves):
            domain = predictor.domain
            low, high = scale.to_view(np.append(domain.least, domain.greatest))
            x[row] = scale.to_data(low + (high - low) * shares)
            y[row] = np.append(predictor.predict(x[row, None, :-1], coefficients), np.nan)
        groups = np.array([[float(group)] for group, _, _ in curves]).reshape(-1, 1)
        across, up = self._layout.places(groups, x, y)
        return [Path(across.ravel(), up.ravel(), colour, 1.6 if width > 80 else 1.0)]


@dataclass(frozen=True, eq=False)
class _Frames:
    """The outline and the name of each panel."""

    left: Floats
    bottom: Floats
    names: list[str]
    colours: list[str]
    edge: str
    item_type = PaintedItem

    def show(self, item: PaintedItem, frame: Frame) -> None:
        left, top = frame.across(self.left + _GAP), frame.down(self.bottom + 1 - _GAP)
        width = (1 - 2 * _GAP) * frame.width / (frame.right - frame.left)
        height = (1 - 2 * _GAP) * frame.height / (frame.top - frame.bottom)
        boxes = [QRectF(x, y, width, height) for x, y in zip(left, top, strict=True)]
        named = zip(boxes, self.names, self.colours, strict=True)
        labels = [*named] if width >= _NAME_ROOM[0] and height >= _NAME_ROOM[1] else []
        metrics = QFontMetricsF(font(10))

        def paint(painter: QPainter) -> None:
            painter.setPen(pen(self.edge, 0.7))
            painter.drawRects(boxes)
            painter.setFont(font(10))
            for box, name, colour in labels:
                painter.setPen(pen(colour))
                text = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width - 6)
                painter.drawText(box.adjusted(3, 1, 0, 0), Qt.TextFlag.TextSingleLine.value, text)

        item.set_painter(paint)
