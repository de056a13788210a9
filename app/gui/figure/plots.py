"""The plots of a figure: the canvas's own scene, and its residuals beneath."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from app.document.figure_settings import AxisSettings, FigureSettings
from app.gui.figure import components
from app.gui.figure.content import Content
from app.gui.figure.lettering import LINE, TextBlock, text_width
from app.gui.plots.captions import Key
from app.gui.plots.frame import LINEAR, Extent, Frame, Scale, padded
from app.gui.plots.marks import Area, Symbol, pen
from app.gui.plots.plot import Plot
from app.gui.plots.residuals import ResidualView
from app.gui.plots.scene_plot import DescentCurve, ScenePlot
from app.gui.plots.scenes import CurveScene, GroupsScene, PanelsScene
from app.gui.theme import PRINT, faded, with_minus
from app.report.numbers import percent
from core.errors import BasisFitError
from core.numerics.arrays import Mask

_RESIDUAL_SHARE = 0.3
_TICK = 3
_TICK_LABELS = 21.0  # their height under an axis
_ABOVE, _BESIDE = 7.0, 4.0  # for a label at an axis's end
_LEAST_SIDE = 30.0
_MOST_INK_PIXELS = 900  # along a side


class NoRoomError(BasisFitError):
    def __init__(self) -> None:
        super().__init__(
            "The text leaves no room for the plot. Enlarge it, or lower the font size."
        )


class Plots:
    """They draw no legend, and their axis titles wrap, so that no word of one is cut off."""

    def __init__(
        self, content: Content, settings: FigureSettings, descending: DescentCurve | None
    ) -> None:
        self._content, self._settings, self.scene = content, settings, content.scene(settings)
        self.notes: list[str] = []
        self.stage = ScenePlot("Figure", for_print=True)
        self._has_components = settings.components and content.has_components
        if self._has_components:
            layer = self.stage.layer()
            layer.setZValue(self.stage.halos.zValue())  # under the points
            layer.set(components.component_curves, content.analysis)
        has_residuals = settings.residuals and content.analysis.residuals
        self._residuals = ResidualView(for_print=True) if has_residuals else None
        self.each: list[Plot] = [self.stage, *filter(None, [self._residuals])]
        self._shares_x = bool(has_residuals) and isinstance(self.scene, CurveScene)
        self._areas: list[QRectF] = []
        self._titles: list[tuple[TextBlock, TextBlock]] = []
        self._left = 0.0
        self.show_descent(descending)

    @property
    def keys(self) -> list[Key]:
        keys, scene = self.stage.keys.copy(), self.scene
        if self._has_components:
            keys.append(Key("Components", components.COLOUR))
        if isinstance(scene, GroupsScene) and self._has_bands:  # whose own keys are only the groups
            shade = Symbol(faded(PRINT.faint, 0.25), size=11, shape="s")
            keys.append(Key(f"{percent(scene.project.options.level)} bands", shade))
        return keys

    @cached_property
    def _has_bands(self) -> bool:
        x, y = self.scene.extent(Frame())
        frame = Frame(*x, *y, x_scale=self.scene.scales()[0], y_scale=self.scene.scales()[1])
        return any(isinstance(mark, Area) for mark in self.scene.backdrop(frame))

    @property
    def box(self) -> QRectF:
        """Within the axes of the main plot."""
        return self._box(0)

    def show_descent(self, descending: DescentCurve | None) -> None:
        self.stage.present(self.scene, self._content.pins, descending)
        self._style(self.stage, has_labels=not self._shares_x)

    def arrange(self, area: QRectF) -> None:
        """The margins depend on the ticks, and those on the room that the margins leave."""
        self._left, margin, overhang = area.left(), 3 * LINE, _BESIDE
        for _ in range(3):
            self._place(area, margin, overhang)
            wanted = max(map(_margin, self.each)), max(map(_overhang, self.each))
            margin, overhang = wanted[0], max(wanted[1], overhang)
        self._place(area, margin, overhang)

    def ink(self) -> Mask:
        """Which pixels of the main plot have more on them than its grid."""
        stage, box = self.stage, self.stage.box.geometry()
        scale = min(1.0, _MOST_INK_PIXELS / max(box.width(), box.height()))
        image = QImage((box.size() * scale).toSize(), QImage.Format.Format_RGB32)
        image.fill(QColor("white"))
        stage.refresh_layers()
        stage.layers[0].hide()
        with QPainter(image) as painter:
            stage.scene().render(painter, QRectF(image.rect()), box.adjusted(1, 0, 0, -1))
        stage.layers[0].show()
        pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
        return np.asarray(pixels[..., :3].min(axis=2) < 255)

    def paint(self, painter: QPainter) -> None:
        for plot, area in zip(self.each, self._areas, strict=True):
            plot.refresh_layers()
            plot.scene().render(painter, area, plot.whole.geometry())

    def paint_axes(self, painter: QPainter) -> None:
        """Their ticks and titles. An AxisItem's own ticks do not show in every SVG viewer."""
        for index, (across, up) in enumerate(self._titles):
            box = self._box(index)
            painter.setPen(pen(PRINT.faint))
            painter.drawLines(_tick_marks(self.each[index], box))
            across.paint(painter, box.left(), box.bottom() + _TICK_LABELS)
            painter.save()
            painter.translate(self._left, box.center().y() + up.room / 2)
            painter.rotate(-90)
            up.paint(painter, 0, 0)
            painter.restore()

    def _box(self, index: int) -> QRectF:
        return QRectF(self.each[index].box.geometry().translated(self._areas[index].topLeft()))

    def _texts(self) -> list[tuple[str, str]]:
        """The x title and the y title of each plot."""
        x, y = self.scene.titles()
        x, y = self._settings.x.title or x, self._settings.y.title or y
        if self._residuals is None:
            return [(x, y)]
        below = x if self._content.analysis.data.inputs == 1 else "predicted"
        return [("" if self._shares_x else x, y), (below, "residual")]

    def _place(self, area: QRectF, margin: float, overhang: float) -> None:
        texts = self._texts()
        # The x titles' room is reckoned with y titles of the greatest likely width.
        room = max(area.width() - margin - overhang - 2 * LINE, LINE)
        feet = [TextBlock([[x]], room).height + (_TICK_LABELS if x else 0) for x, _ in texts]
        spare = area.height() - sum(feet) - 2 * _ABOVE * len(texts) + _ABOVE
        shares = [1 - _RESIDUAL_SHARE, _RESIDUAL_SHARE] if self._residuals else [1.0]
        heights = [round(spare * share) for share in shares]
        if heights[0] < _LEAST_SIDE:
            raise NoRoomError
        ups = [
            TextBlock([[y]], max(height + 2 * _ABOVE, text_width("residual")), centred=True)
            for (_, y), height in zip(texts, heights, strict=True)
        ]
        left, top = area.left() + max(up.height for up in ups), area.top()
        width = math.floor(area.right() - left - margin - overhang)
        if width < _LEAST_SIDE:
            raise NoRoomError
        self._areas, self._titles = [], []
        for plot, (x, _), up, height, foot in zip(
            self.each, texts, ups, heights, feet, strict=True
        ):
            self._present(plot, bool(x))
            below = _TICK_LABELS if x else _ABOVE
            size = margin + width + overhang, _ABOVE + height + below
            plot.axes["left"].setWidth(margin)
            plot.whole.layout().setContentsMargins(0, _ABOVE, overhang, 0)
            # A widget that is never shown gets no resize event.
            plot.whole.setGeometry(0, 0, *size)
            plot.whole.layout().activate()
            if plot is self.stage:
                self._set_range()
            self._areas.append(QRectF(left, top, *size))
            self._titles.append((TextBlock([[x]], width, centred=True), up))
            top += 2 * _ABOVE + height + foot

    def _present(self, plot: Plot, has_labels: bool) -> None:
        if plot is self._residuals:
            plot.present(self._content.analysis, self.scene.view, self.stage)
        self._style(plot, has_labels)

    def _style(self, plot: Plot, has_labels: bool) -> None:
        theme = PRINT if self._settings.grid else replace(PRINT, grid=faded(PRINT.paper, 0))
        plot.set_axes(theme, " " if has_labels else "", "")
        plot.axes["bottom"].setHeight(_TICK_LABELS if has_labels else _ABOVE)

    def _set_range(self) -> None:
        scales, zoom = self.scene.scales(), self._content.frame
        if zoom and (zoom.x_scale, zoom.y_scale) == scales:
            x, y = (zoom.left, zoom.right), (zoom.bottom, zoom.top)
        else:
            x, y = self.scene.extent(self.stage.frame)
            y = self._with_components(y, scales[1]) if self._has_components else y
        self.notes = []
        if not isinstance(self.scene, PanelsScene):  # whose axes count panels
            x = self._chosen("x", x, self._settings.x, scales[0])
            y = self._chosen("y", y, self._settings.y, scales[1])
        self.stage.set_range(x, y, *scales)

    def _with_components(self, extent: Extent, scale: Scale) -> Extent:
        """At most twice as tall, since terms that cancel may be far larger than their sum."""
        low, high = padded(scale.to_view(components.component_values(self._content.analysis)))
        spare = (extent[1] - extent[0]) / 2
        return (
            min(max(low, extent[0] - spare), extent[0]),
            max(min(high, extent[1] + spare), extent[1]),
        )

    def _chosen(self, name: str, extent: Extent, axis: AxisSettings, scale: Scale) -> Extent:
        low, high = (
            usual if end is None else float(scale.to_view(end))
            for usual, end in zip(extent, (axis.low, axis.high), strict=True)
        )
        if low < high:
            return low, high
        is_off_scale = math.isnan(low + high)
        fault = "a logarithmic axis has no place for it" if is_off_scale else "it must rise"
        self.notes.append(f"The range of {name} is not used: {fault}.")
        return extent


def _tick_marks(plot: Plot, box: QRectF) -> list[QLineF]:
    frame = replace(plot.frame, x_scale=LINEAR, y_scale=LINEAR)
    across = (box.left() + float(frame.across(place)) for place, _ in plot.axes["bottom"].ticks)
    down = (box.top() + float(frame.down(place)) for place, _ in plot.axes["left"].ticks)
    return [
        *(QLineF(x, box.bottom(), x, box.bottom() + _TICK) for x in across),
        *(QLineF(box.left() - _TICK, y, box.left(), y) for y in down),
    ]


def _margin(plot: Plot) -> float:
    """The width of the y labels, with their ticks."""
    widths = (text_width(with_minus(label)) for _, label in plot.axes["left"].ticks)
    return math.ceil(max(widths, default=0)) + _TICK + 7


def _overhang(plot: Plot) -> float:
    """How far the x labels reach past the right-hand end of their axis."""
    frame = plot.frame
    reaches = (
        text_width(label) / 2 - (frame.right - place) / (frame.right - frame.left) * frame.width
        for place, label in plot.axes["bottom"].ticks
    )
    return math.ceil(max(reaches, default=0)) + 1
