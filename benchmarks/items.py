"""Each of our plot items beside pyqtgraph's own: pan a little, set new data, and paint."""

import numpy as np
import pyqtgraph as pg

from app.gui.plots.frame import Frame
from app.gui.plots.items import CurveItem, PaintedItem, ScatterItem
from app.gui.plots.marks import Curves, Symbol, pen
from app.gui.qt_setup import start_qt
from benchmarks.common import milliseconds, table

FRAME = Frame(0, 700, 300, 0, 700, 300)  # data units are pixels
X = np.linspace(0, 700, 150)
WAVES = 150 + 100 * np.sin(X / 60 + np.arange(25)[:, None])
DOTS = np.random.default_rng(0).uniform(0, [[700], [300]], (2, 3000))
STYLE = Symbol("#333333", size=4).options(FRAME)


def timed(items, update) -> str:
    view = pg.GraphicsView()
    box = pg.ViewBox(enableMenu=False)
    view.setCentralItem(box)
    view.resize(700, 300)
    box.setRange(xRange=(0, 700), yRange=(0, 300), padding=0)
    for item in items:
        item.bounds_in_pixels = pg.QtCore.QRectF(0, 0, 700, 300)
        box.addItem(item, ignoreBounds=True)
    view.show()
    start_qt().processEvents()

    def frame() -> None:
        box.translateBy(x=0.01)
        update(items)
        view.viewport().repaint()

    return f"{milliseconds(frame, 200):.2f}"


def set_curves(items) -> None:
    for item, y in zip(items, WAVES, strict=False):
        item.setData(X, y, pen=pen("#2563eb", 1.0 if len(items) < 25 else 0), antialias=True)


def run() -> str:
    start_qt()
    many = Curves(X, WAVES, ["#2563eb"] * 25, 0)
    rows = [
        [
            "5 curves",
            *(
                timed([kind() for _ in range(5)], set_curves)
                for kind in (pg.PlotCurveItem, CurveItem)
            ),
        ],
        [
            "25 curves, ours in one item",
            timed([pg.PlotCurveItem() for _ in range(25)], set_curves),
            timed([PaintedItem()], lambda items: many.show(items[0], FRAME)),
        ],
        [
            "3,000 dots",
            timed([pg.ScatterPlotItem()], lambda items: items[0].setData(*DOTS, **STYLE)),
            timed([ScatterItem()], lambda items: items[0].set_dots(*DOTS, **STYLE)),
        ],
    ]
    return table(["ms", "pyqtgraph's", "ours"], rows)


if __name__ == "__main__":
    print(run())
