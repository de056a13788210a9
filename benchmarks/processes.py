"""Whole processes: `basisfit fit` beside two scripts, and the start of the window."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.common import SIZES, noisy_curve, table, verdict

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


def fits(folder: Path):
    for size in SIZES:
        path = folder / f"{size}.csv"
        np.savetxt(path, np.transpose(noisy_curve(size)), "%.9g", ",", header="x,y", comments="")
        fit = ["-m", "app.main", "fit", path]
        named, best, *peers = medians(
            [*fit, "--basis=gaussian", "--count=25"],
            fit,
            ["-c", NUMPY_SCRIPT, path],
            ["-c", PANDAS_SCRIPT, path],
        )
        ratio = min(peers) / named
        target = f" {verdict(ratio >= 2)}" if size == SIZES[-1] else ""
        yield [
            f"{size:,}",
            *(f"{t:.0f}" for t in (named, *peers)),
            f"{ratio:.1f}×{target}",
            f"{best:.0f}",
        ]


def run() -> str:
    with tempfile.TemporaryDirectory() as folder:
        rows = list(fits(Path(folder)))
        hook = Path(folder) / "exit_once_painted.py"
        hook.write_text(EXIT_ONCE_PAINTED)
        window, bare = medians(["-c", OUR_WINDOW, hook], ["-c", BARE_WINDOW], repeats=11)
    header = [
        "rows",
        "basisfit fit",
        "loadtxt + lstsq",
        "pandas + Ridge",
        "target 2×",
        "with --best",
    ]
    start = [
        f"{window:.0f}",
        f"{bare:.0f}",
        f"{window / bare:.2f}× {verdict(window <= 1.5 * bare)}",
    ]
    return "\n\n".join(
        [
            "A CSV file to 25 fitted Gaussians, whole process, in ms.",
            table(header, rows),
            "Process start to a painted fit, in ms.",
            table(["BasisFit", "a bare pyqtgraph window", "target 1.5×"], [start]),
        ]
    )


if __name__ == "__main__":
    print(run())
