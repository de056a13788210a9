"""Every real data set's default fit, drawn in sheets for the eye to judge."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPainter, QPen, QPolygonF

import core
from benchmarks.best_fit.data_sets import DataSet, data_sets
from benchmarks.best_fit.scores import winner
from core.data.sampling import logarithmic_axes
from core.numerics.arrays import Floats

COLUMNS, ROWS = 4, 5
WIDTH, HEIGHT = 480, 330  # of a panel
FRAME = QRectF(8, 40, WIDTH - 16, HEIGHT - 64)


def _shares(values: Floats, data: Floats, logarithmic: bool, margin: float) -> Floats:
    """Positions along an axis that spans the data, from 0 to 1; a zero sits at a log axis's end."""
    if logarithmic:
        floor = data[data > 0].min() / (3 if data.min() <= 0 else 1e3)
        values, data = (np.log(np.maximum(v, floor)) for v in (values, data))
    shares = margin + (1 - 2 * margin) * (values - data.min()) / np.ptp(data)
    return np.clip(np.nan_to_num(shares, nan=-1), -1, 2)


def _draw_panel(painter: QPainter, data: DataSet) -> None:
    name, x, y, _ = data
    result, (log_x, log_y) = core.fit(x, y), logarithmic_axes(x, y)
    grid = np.linspace(x.min(), x.max(), 1500)
    if log_x:
        grid = np.append(x.min(), np.geomspace(x[x > 0].min(), x.max(), 1500))

    def polygon(across: Floats, up: Floats) -> QPolygonF:
        left = FRAME.left() + FRAME.width() * _shares(across, x, log_x, 0.03)
        top = FRAME.bottom() - FRAME.height() * _shares(up, y, log_y, 0.12)
        return QPolygonF([QPointF(*point) for point in zip(left, top, strict=True)])

    spans = (
        f"{label} {v.min():.4g} to {v.max():.4g}{', logarithmic' * log}"
        for label, v, log in (("x", x, log_x), ("y", y, log_y))
    )
    painter.drawText(8, 17, name)
    painter.drawText(8, 34, f"{winner(result)}; noise: {result.noise}")
    painter.drawText(8, HEIGHT - 8, "; ".join(spans))
    painter.drawRect(FRAME)
    painter.setClipRect(FRAME)
    low, high = result.predict_intervals(grid).confidence
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor("#f8d5bf"))
    painter.drawPolygon(polygon(np.append(grid, grid[::-1]), np.append(low, high[::-1])))
    painter.setBrush(QColor("#1f4e79"))
    for point in polygon(x, y).toList():
        painter.drawEllipse(point, 2, 2)
    painter.setPen(QPen(QColor("#d1490b"), 1.5))
    painter.drawPolyline(polygon(grid, result.predict(grid)))


def draw_sheets(folder: Path, half: str) -> Iterator[Path]:
    """Yields each PNG file once it is written."""
    application = QGuiApplication.instance() or QGuiApplication(["", "-platform", "offscreen"])
    font = application.font()
    font.setPixelSize(13)
    folder.mkdir(parents=True, exist_ok=True)
    sets, panels = data_sets(half), COLUMNS * ROWS
    for number, first in enumerate(range(0, len(sets), panels), 1):
        image = QImage(COLUMNS * WIDTH, ROWS * HEIGHT, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        for index, data in enumerate(sets[first : first + panels]):
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(font)
                painter.translate(index % COLUMNS * WIDTH, index // COLUMNS * HEIGHT)
                _draw_panel(painter, data)
        path = folder / f"{half}-{number}.png"
        if not image.save(str(path)):
            raise OSError(f"Could not write {path}")
        yield path
