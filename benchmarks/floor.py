"""A bare pyqtgraph window with the same four plots, which it redraws from ready arrays."""

import time

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication, QWidget

from app.gui.plots.cloud import MOST_DOTS
from app.gui.workspace import Workspace
from benchmarks.common import noisy_curve

X = np.linspace(0, 10, 300)
STEPS = np.linspace(0, 10, 100)


class BareWindow(QWidget):
    """Its axes stay still and its data are drawn once; it has no legends, numbers or fitting."""

    def __init__(self, like: Workspace, points: int, functions: int = 25) -> None:
        super().__init__()
        self.resize(like.size())
        canvas, basis, cost, residuals = (
            self._plot(each, like)
            for each in (like.canvas, like.basis, like.cost, like.pages["Residuals"])
        )
        x, y = noisy_curve(min(points, 100_000))
        self._edges = [pg.PlotCurveItem(X, X) for _ in range(4)]
        for low, high in (self._edges[:2], self._edges[2:]):
            canvas.addItem(pg.FillBetweenItem(low, high, "#2563eb22"))
        canvas.addItem(_points(x, y))
        self._curves = [_curve(canvas, 2), *(_curve(basis, 1) for _ in range(functions))]
        self._cost, self._residuals = _curve(cost, 2), _points(x, y - np.sin(x))
        residuals.addItem(self._residuals)
        self._frames = [self._arrays(x, y, functions, shift) for shift in (0.0, 0.05)]

    def time(self, frame: int) -> float:
        """Milliseconds until the X server has the picture."""
        edges, curves, costs, residuals = self._frames[frame % 2]
        began = time.perf_counter()
        for item, y in zip(self._edges + self._curves, edges + curves, strict=True):
            item.setData(X, y)
        self._cost.setData(STEPS, costs)
        if isinstance(self._residuals, pg.ImageItem):
            self._residuals.setImage(residuals, levels=(0, 20))
        else:
            self._residuals.setData(*residuals)
        for _ in range(2):  # the scene notes its changes, and then the views paint
            QApplication.processEvents()
        QCursor.pos()
        return 1000 * (time.perf_counter() - began)

    def _plot(self, like: QWidget, within: QWidget) -> pg.PlotWidget:
        plot = pg.PlotWidget(self, background="w")
        plot.setGeometry(like.rect().translated(like.mapTo(within, QPoint())))
        plot.setRange(xRange=(0, 10), yRange=(-2, 2))
        plot.showGrid(True, True)
        return plot

    def _arrays(self, x: np.ndarray, y: np.ndarray, functions: int, shift: float) -> tuple:
        fit, misses = np.sin(X + shift), y - np.sin(x + shift)
        bumps = [
            np.sin(at + shift) * np.exp(-((X - at) ** 2)) for at in np.linspace(0, 10, functions)
        ]
        residuals = (x, misses) if len(x) <= MOST_DOTS else _density(x, misses)
        edges = [fit + offset for offset in (-0.4, 0.4, -0.1, 0.1)]
        return edges, [fit, *bumps], 3 * np.exp(-STEPS) - 1.5 + shift, residuals


def _curve(plot: pg.PlotWidget, width: float) -> pg.PlotCurveItem:
    item = pg.PlotCurveItem(pen=pg.mkPen("#2563eb", width=width), antialias=True)
    item.setSegmentedLineMode("on" if width > 1 else "off")
    plot.addItem(item)
    return item


def _points(x: np.ndarray, y: np.ndarray) -> pg.GraphicsObject:
    if len(x) <= MOST_DOTS:
        return pg.ScatterPlotItem(x, y, pen=None, brush="#343c4f", size=6)
    return pg.ImageItem(_density(x, y), levels=(0, 20), rect=(0, -2, 10, 4))


def _density(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.histogram2d(x, y, (400, 150), ((0, 10), (-2, 2)))[0].astype(np.uint8)
