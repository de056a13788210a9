"""A figure as an image, an SVG or a PDF."""

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from app.document.figure_settings import MM_AN_INCH
from app.gui.figure.drawing import Figure
from app.io.atomic import WriteError, replacing

VECTOR_DPI = 192  # of the density image within an SVG or a PDF
_MOST_PIXELS, _LONGEST_SIDE = 250_000_000, 32_000
_STEPS_A_MM = 100  # a vector device's size is a whole number of its own steps
_TITLE = "A fit made by BasisFit"


def resolution(suffix: str, dpi: float) -> float:
    return dpi if suffix == ".png" else VECTOR_DPI


def render(figure: Figure, suffix: str, dpi: float) -> QImage | bytes:
    """An image for a PNG, and otherwise the file's bytes. The figure is then closed."""
    try:
        if suffix == ".png":
            return as_image(figure, dpi)
        figure.set_resolution(VECTOR_DPI)
        return _as_svg(figure) if suffix == ".svg" else _as_pdf(figure)
    finally:
        figure.close()


def as_image(figure: Figure, dpi: float) -> QImage:
    size = (figure.millimetres * (dpi / MM_AN_INCH)).toSize()
    width, height = size.width(), size.height()
    if width * height > _MOST_PIXELS or max(width, height) > _LONGEST_SIDE:
        raise WriteError("That image would pass the limit of 250 million pixels, or 32,000 a side.")
    figure.set_resolution(dpi)
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        paint_at(painter, figure, dpi / MM_AN_INCH)
    image.setDotsPerMeterX(round(1000 * dpi / MM_AN_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def paint_at(painter: QPainter, figure: Figure, units_a_mm: float) -> None:
    """At its true size, where the painter has this many units to a millimetre."""
    scale = units_a_mm * figure.millimetres.width() / figure.size.width()
    painter.save()
    painter.scale(scale, scale)
    figure.paint(painter)
    painter.restore()


def pdf_page(buffer: QBuffer, millimetres: QSizeF, units_an_inch: int) -> QPdfWriter:
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device = QPdfWriter(buffer)
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    device.setPageSize(QPageSize(millimetres, QPageSize.Unit.Millimeter, "", exactly))
    device.setPageMargins(QMarginsF())
    device.setResolution(units_an_inch)
    device.setTitle(_TITLE)
    return device


def write_figure(made: QImage | bytes, path: Path, protected: Sequence[Path]) -> None:
    """Write an image or the bytes of a figure; safe on any thread."""
    if isinstance(made, QImage):
        buffer = QBuffer()
        made.save(buffer, "PNG")  # type: ignore[call-overload]
        made = bytes(buffer.data().data())
    with replacing(path, protected) as stream:
        stream.write(made)


def _as_pdf(figure: Figure) -> bytes:
    buffer = QBuffer()
    device = pdf_page(buffer, figure.millimetres, round(_STEPS_A_MM * MM_AN_INCH))
    with QPainter(device) as painter:
        paint_at(painter, figure, _STEPS_A_MM)
    return bytes(buffer.data().data())


def _as_svg(figure: Figure) -> bytes:
    buffer, device = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device.setOutputDevice(buffer)
    device.setSize((figure.millimetres * _STEPS_A_MM).toSize())
    device.setResolution(round(_STEPS_A_MM * MM_AN_INCH))
    device.setViewBox(QRectF(QPointF(), figure.size))
    device.setTitle(_TITLE)
    device.setDescription("")
    with QPainter(device) as painter:
        figure.paint(painter)
    # XML has no way to write most control characters.
    illegal = rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"
    written = re.sub(illegal, b" ", bytes(buffer.data().data()))
    # A viewer without our typeface should fall back on one of the same kind.
    return written.replace(
        b'font-family="Inter"', b'font-family="Inter, Helvetica, Arial, sans-serif"'
    )
