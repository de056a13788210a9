"""An exported figure: the canvas's own scene, drawn on white at any size."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from app.gui.plots.frame import Frame
from app.gui.plots.plot import Plot
from app.gui.plots.residuals import ResidualView
from app.gui.plots.scene_plot import DescentCurve, ScenePlot
from app.gui.plots.scenes import scene_of
from app.gui.qt_setup import start_qt_without_display
from app.gui.state.view import View
from app.gui.theme import PRINT, font
from app.io.atomic import WriteError, replacing
from app.pipeline import Analysis
from app.report.numbers import near_one
from app.report.typeset import equation_lines, parameter_lines

_UNITS_AN_INCH = 96
_MOST_PIXELS = 250_000_000
_RESIDUAL_SHARE = 0.3
_VECTOR_DPI = 192  # of the density image within an SVG or a PDF


@dataclass(frozen=True)
class FigureOptions:
    """What goes on the figure, and its size in inches."""

    width: float = 7.0
    height: float = 4.5
    equation: bool = False
    residuals: bool = False


class Figure:
    """`frame` is the part of the data to show; by default, all."""

    def __init__(
        self,
        analysis: Analysis,
        options: FigureOptions,
        view: View | None = None,
        frame: Frame | None = None,
        pins: Sequence[Analysis] = (),
    ) -> None:
        view = view or View().with_axes_for(analysis.project)
        self._scene = scene_of(analysis.project, analysis, replace(view, theme=PRINT))
        self._pins, self._shares_x = pins, options.residuals and analysis.data.inputs == 1
        self.size = QSize(
            round(options.width * _UNITS_AN_INCH), round(options.height * _UNITS_AN_INCH)
        )
        self._caption = _caption(analysis, options.equation)
        room = QRectF(12, 0, self.size.width() - 24, self.size.height() / 2)
        wanted = QFontMetricsF(font()).boundingRect(
            room, Qt.TextFlag.TextWordWrap.value, self._caption
        )
        above = round(wanted.height()) + 10 if self._caption else 2
        below = round(_RESIDUAL_SHARE * (self.size.height() - above)) * options.residuals

        self._stage = ScenePlot("Figure", for_print=True)
        self._plots: list[tuple[Plot, int]] = [(self._stage, above)]
        self.show_descent(None)
        _lay_out(self._stage, self.size.width(), self.size.height() - above - below - 4)
        if frame and (frame.x_scale, frame.y_scale) == self._scene.scales():
            extents = (frame.left, frame.right), (frame.bottom, frame.top)
            self._stage.set_range(*extents, frame.x_scale, frame.y_scale)
        else:
            self._stage.fit_view(self._scene)
        self._stage.fit_margin()
        if below:
            residuals = ResidualView(for_print=True)
            residuals.fixed_margin = self._stage.margin
            residuals.present(analysis, self._scene.view, self._stage)
            _lay_out(residuals, self.size.width(), below)
            self._plots.append((residuals, self.size.height() - below - 4))

    def show_descent(self, descending: DescentCurve | None) -> None:
        self._stage.present(self._scene, self._pins, descending)
        if self._shares_x:
            self._stage.set_axes(PRINT, "", self._scene.titles()[1])

    def precompute_layers(self, suffix: str, dpi: float) -> Callable[[], object]:
        """The slow part of drawing many points, which another thread may do beforehand."""
        self._set_resolution(dpi if suffix == ".png" else _VECTOR_DPI)
        return self._prepare

    def _prepare(self) -> None:
        for plot, _ in self._plots:
            for layer in plot.layers:
                layer.prepare(plot.frame)

    def _set_resolution(self, dpi: float) -> None:
        for plot, _ in self._plots:
            plot.fit_margin()
            plot.set_pixel_ratio(dpi / _UNITS_AN_INCH)

    def image(self, dpi: float) -> QImage:
        scale = dpi / _UNITS_AN_INCH
        size = self.size * scale
        if size.width() * size.height() > _MOST_PIXELS or max(size.width(), size.height()) > 32_000:
            raise WriteError(
                "That image would pass the limit of 250 million pixels, or 32,000 a side."
            )
        image = QImage(size, QImage.Format.Format_RGB32)
        image.fill(QColor("white"))
        with QPainter(image) as painter:
            painter.scale(scale, scale)
            self._paint(painter, dpi)
        image.setDotsPerMeterX(round(dpi / 0.0254))
        image.setDotsPerMeterY(round(dpi / 0.0254))
        return image

    def vectors(self, suffix: str) -> bytes:
        """An SVG or a PDF."""
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        device: QSvgGenerator | QPdfWriter
        if suffix == ".svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            device.setOutputDevice(buffer)
            device.setSize(self.size)
            device.setViewBox(QRect(0, 0, self.size.width(), self.size.height()))
            device.setDescription("")
        else:
            device = QPdfWriter(buffer)
            inches = QSizeF(self.size) / _UNITS_AN_INCH
            exactly = QPageSize.SizeMatchPolicy.ExactMatch
            device.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exactly))
            device.setPageMargins(QMarginsF())
        device.setResolution(_UNITS_AN_INCH)
        device.setTitle("A fit made by BasisFit")
        with QPainter(device) as painter:
            self._paint(painter, _VECTOR_DPI)
        written = bytes(buffer.data().data())
        if suffix == ".svg":  # XML has no way to write most control characters
            written = re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]", b" ", written)
        # A viewer without our typeface should fall back on one of the same kind.
        return written.replace(
            b'font-family="Inter"', b'font-family="Inter, Helvetica, Arial, sans-serif"'
        )

    def close(self) -> None:
        for plot, _ in self._plots:
            plot.deleteLater()

    def _paint(self, painter: QPainter, dpi: float) -> None:
        self._set_resolution(dpi)
        painter.fillRect(QRectF(0, 0, self.size.width(), self.size.height()), QColor("white"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font())
        painter.setPen(QColor(PRINT.text))
        room = QRectF(12, 8, self.size.width() - 24, self.size.height() / 2)
        painter.drawText(room, Qt.TextFlag.TextWordWrap.value, self._caption)
        for plot, top in self._plots:
            plot.refresh_layers()
            whole = plot.whole.geometry()
            plot.scene().render(painter, whole.translated(0, top), whole)


def _lay_out(plot: Plot, width: int, height: int) -> None:
    """Set the size directly, since a widget that is never shown gets no resize event."""
    plot.whole.setGeometry(0, 0, width, height)
    plot.whole.layout().activate()


def _caption(analysis: Analysis, equation: bool) -> str:
    lines = []
    if equation and analysis.metrics:
        r_squared = analysis.metrics.r_squared
        quality = [] if r_squared is None else [f"R² = {near_one(r_squared)}"]
        lines.append(
            ",    ".join([*equation_lines(analysis), *parameter_lines(analysis), *quality])
        )
    if analysis.project.edits:
        lines.append(f"Data {analysis.project.edits}")
    return "\n".join(lines)


def write_figure(made: QImage | bytes, path: Path, protected: Sequence[Path]) -> None:
    """Write an image or the bytes of a figure; safe on any thread."""
    if isinstance(made, QImage):
        buffer = QBuffer()
        made.save(buffer, "PNG")  # type: ignore[call-overload]
        made = bytes(buffer.data().data())
    with replacing(path, protected) as stream:
        stream.write(made)


def render(figure: Figure, suffix: str, dpi: float) -> QImage | bytes:
    try:
        return figure.image(dpi) if suffix == ".png" else figure.vectors(suffix)
    finally:
        figure.close()


def save_figure_without_window(analysis: Analysis, path: Path, dpi: float) -> None:
    start_qt_without_display()
    figure = Figure(analysis, FigureOptions(equation=True))
    write_figure(render(figure, path.suffix.lower(), dpi), path, analysis.project.source.paths)
