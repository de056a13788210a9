"""Ten million points: whether sliders stay live, and what memory does."""

from benchmarks.driver import Driver  # isort: skip  # it sets up BLAS before numpy loads

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from app.document.model_spec import ModelSpec
from benchmarks.common import table
from benchmarks.gestures import summary, time_gestures
from core.functions.bases import Gaussian

WRITE = """
import sys, pyarrow, pyarrow.csv
from benchmarks.common import noisy_curve
x, y = noisy_curve(10_000_000)
pyarrow.csv.write_csv(pyarrow.table({"x": x.round(7), "y": y.round(7)}), sys.argv[1])
"""


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def edit(driver: Driver, count: int) -> None:
    """Adds, moves and changes of λ, in turn, each painted."""
    store, random = driver.store, np.random.default_rng(0)
    for index in range(count):
        project, data = store.project, store.project.data
        if index % 3 == 0:
            project = project.with_data(
                data.added(random.uniform(1, 9, (1, 1)), random.normal(size=1))
            )
        elif index % 3 == 1:
            project = project.with_data(data.moved(data.next_row - 1, data.point(index)))
        else:
            project = project.with_lambda(10 ** random.uniform(-9, -3))
        store.edit(project, "Edit")
        driver.application.processEvents()
    driver.settle()


def run() -> str:
    driver = Driver()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", WRITE, Path(folder) / "ten.csv"], check=True)
        driver.watch_stalls()
        began = time.perf_counter()
        driver.window.documents.open(Path(folder) / "ten.csv")
        driver.wait(lambda: driver.store.analysis and driver.store.project.source.measured)
        opened = time.perf_counter() - began
    driver.store.edit(driver.store.project.with_spec(ModelSpec(Gaussian(25), None)), "")
    driver.store.set_view(tool="points")
    driver.settle()
    times, stall = time_gestures(driver), driver.longest_stall
    buffers = [resident_megabytes()]
    for count in (2000, 3000, 5000):
        edit(driver, count)
        buffers.append(resident_megabytes())
    driver.store.edit(driver.store.project.with_lambda(0.0), "")
    driver.settle()
    driver.window.player.speed = 100
    driver.window.player.toggle()
    driver.wait(lambda: not driver.window.player.running, 30)
    steps = driver.window.player.run.steps[-1]
    buffers.append(resident_megabytes())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    driver.close()
    return table(
        ["ten million points", "result"],
        [
            ["CSV file to a painted best fit", f"{opened:.1f} s"],
            *([name, f"{summary(t)} ms"] for name, t in times.items()),
            ["longest stall in all that", f"{stall:.0f} ms"],
            [
                "MB after 0, 2,000, 5,000 and 10,000 edits",
                "; ".join(f"{b:,.0f}" for b in buffers[:-1]),
            ],
            [f"and after {steps:,} animated steps", f"{buffers[-1]:,.0f} MB"],
            ["peak memory", f"{peak:,.0f} MB"],
        ],
    )


if __name__ == "__main__":
    print(run())
