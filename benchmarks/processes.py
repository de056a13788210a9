"""Whole processes: `basisfit fit` beside two scripts, and the start of the window."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import SIZES, noisy_curve, table

GAUSSIANS = ["--basis=gaussian", "--count=25"]
FEATURES = """
centres = np.linspace(x.min(), x.max(), 25)
features = np.exp(-0.5 * ((x[:, None] - centres) / (centres[1] - centres[0])) ** 2)
"""
NUMPY_SCRIPT = f"""
import sys, numpy as np
x, y = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, unpack=True)
{FEATURES}
print(np.linalg.lstsq(np.column_stack([np.ones(len(x)), features]), y)[0])
"""
PANDAS_SCRIPT = f"""
import sys, numpy as np, pandas
from sklearn.linear_model import Ridge
x, y = pandas.read_csv(sys.argv[1]).to_numpy().T
{FEATURES}
print(Ridge(1.0).fit(features, y).coef_)
"""
EXIT_ONCE_PAINTED = """
import os
from PySide6.QtWidgets import QGraphicsView
import pyqtgraph
paint = pyqtgraph.GraphicsView.paintEvent
def painted(view, event):
    paint(view, event)
    pyqtgraph.QtCore.QTimer.singleShot(0, lambda: os._exit(0))
pyqtgraph.GraphicsView.paintEvent = painted
"""
BARE_WINDOW = f"""{EXIT_ONCE_PAINTED}
application = pyqtgraph.mkQApp()
plot = pyqtgraph.PlotWidget()
plot.plot([0, 1, 4, 9])
plot.resize(1400, 860)
plot.show()
application.exec()
"""
# The hook goes in only when the application itself imports its window, so nothing loads early.
OUR_WINDOW = """
import sys
def hook(event, details):
    if event == "import" and details[0] == "app.gui.window":
        import runpy, sys
        runpy.run_path(sys.argv[1])
sys.addaudithook(hook)
from app.main import main
main([])
"""


def medians(*commands: list[object], repeats: int = 7) -> list[float]:
    """In ms. The commands take turns, so that a busy moment hits them all."""
    times = np.zeros((repeats + 1, len(commands)))
    for row in times:
        for index, command in enumerate(commands):
            began = time.perf_counter()
            subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
            row[index] = 1000 * (time.perf_counter() - began)
    return np.median(times[1:], axis=0).tolist()


def written(path: Path, x: np.ndarray, y: np.ndarray) -> list[object]:
    """The command that fits these points."""
    np.savetxt(path, np.c_[x, y], "%.9g", ",", header="x,y", comments="")
    return ["-m", "app.main", "fit", path]


def fits(path: Path):
    for size in SIZES:
        fit = written(path, *noisy_curve(size))
        named, best, *peers = medians(
            [*fit, *GAUSSIANS], fit, ["-c", NUMPY_SCRIPT, path], ["-c", PANDAS_SCRIPT, path]
        )
        times = (f"{time:.0f}" for time in (named, *peers))
        yield [f"{size:,}", *times, f"{named / min(peers):.2f}×", f"{best:.0f}"]


def harder_fits(path: Path):
    for name, spread, share in (
        ("uniform x", "uniform", 0),
        ("clustered x, 5% outliers", "clustered", 0.05),
    ):
        (x, y), random = noisy_curve(SIZES[-1], spread), np.random.default_rng(1)
        fit = written(path, x, y + (random.random(len(y)) < share) * random.normal(3, 3, len(y)))
        plain, *others = medians(
            [*fit, *GAUSSIANS],
            [*fit, *GAUSSIANS, "--robust"],
            [*fit, "--basis=spline", "--count=200"],
        )
        yield [name, f"{plain:.0f}", *(f"{time:.0f} ({time / plain:.1f}×)" for time in others)]


def run() -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points.csv"
        rows, harder = list(fits(path)), list(harder_fits(path))
        hook = Path(folder) / "exit_once_painted.py"
        hook.write_text(EXIT_ONCE_PAINTED)
        window, bare = medians(["-c", OUR_WINDOW, hook], ["-c", BARE_WINDOW], repeats=11)
    header = [
        "rows",
        "basisfit fit",
        "loadtxt + lstsq",
        "pandas + Ridge",
        "over the faster",
        "with --best",
    ]
    start = [f"{window:.0f}", f"{bare:.0f}", f"{window / bare:.2f}×"]
    return "\n\n".join(
        [
            "A CSV file to 25 fitted Gaussians, whole process, in ms.",
            table(header, rows),
            "A million rows, whole process, in ms.",
            table(["data", "25 Gaussians", "with --robust", "200 splines"], harder),
            "Process start to a painted fit, in ms.",
            table(["BasisFit", "a bare pyqtgraph window", "ratio"], [start]),
        ]
    )


if __name__ == "__main__":
    print(run())
