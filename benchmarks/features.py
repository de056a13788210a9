"""Animation, classes and equations in the window, and the longest stall in every feature."""

from benchmarks.driver import LEFT, Driver  # isort: skip  # it sets up BLAS before numpy loads

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from app.document.columns import Roles
from app.document.model_spec import ModelSpec
from benchmarks.common import noisy_curve, noisy_rings, table
from benchmarks.gestures import summary
from core.descent.optimisers import Stochastic
from core.functions.bases import Custom, Gaussian, Polynomial
from core.functions.equation import Equation
from core.models import NOISES

MILLION = 1_000_000
SINE = ModelSpec(Equation("a*sin(w*x + p) + c"))


def animate(driver: Driver, seconds: float = 3.0) -> tuple[float, float]:
    """Frames a second at the highest speed, and the longest stall."""
    player = driver.window.player
    player.speed = 100
    player.toggle()
    driver.wait(lambda: False, 0.3)
    driver.watch_stalls()
    paints, began = driver.paints, time.perf_counter()
    driver.wait(lambda: not player.running, seconds)
    rate, stall = (driver.paints - paints) / (time.perf_counter() - began), driver.longest_stall
    player.reset()
    driver.settle()
    return rate, stall


def animations(driver: Driver):
    driver.window.workspace.show_tab("Landscape")
    cases = {
        "curve, 100 points": (*noisy_curve(100), ModelSpec(Gaussian(25))),
        "curve, 1,000,000 points": (*noisy_curve(MILLION), ModelSpec(Gaussian(25))),
        "classes, 1,000 points, degree 6": (
            *noisy_rings(1000),
            ModelSpec(Polynomial(6), 1e-6),
            True,
        ),
    }
    for name, case in cases.items():
        driver.open(*case)
        rate, stall = animate(driver)
        yield [name, f"{rate:.0f}", f"{stall:.0f}"]
    driver.window.workspace.show_tab("Residuals")


def drags(driver: Driver):
    cases = {
        "classes, degree 6": (*noisy_rings(1000), ModelSpec(Polynomial(6), 1e-3), True),
        "classes, degree 6, automatic λ": (
            *noisy_rings(1000),
            ModelSpec(Polynomial(6), None),
            True,
        ),
        "an equation": (*noisy_curve(1000), SINE),
        "custom terms": (*noisy_curve(1000), ModelSpec(Custom("x, sin(x), cos(x)"))),
    }
    runs = [(name, case, "equal") for name, case in cases.items()]
    x, y = noisy_curve(1000)
    growing = x, (3 + np.sin(x)) * (1 + (y - np.sin(x)) / 2)
    for name, spec in (("25 Gaussians", ModelSpec(Gaussian(25), None)), ("an equation", SINE)):
        runs += [(f"{name}, {noise} noise", (*growing, spec), noise) for noise in NOISES]
    for name, case, noise in runs:
        driver.open(*case)
        driver.store.edit(driver.store.project.with_options(noise=noise), "")
        start = driver.spot(0.3, 0.3 if case[-1] is not True else 0.04)
        QTest.mouseClick(driver.canvas.viewport(), LEFT, pos=start)
        driver.settle()
        times = driver.drag(start, 60)
        yield [name, summary(times)]


def actions(driver: Driver, folder: Path, count: int):
    window, store = driver.window, driver.store
    x, y = noisy_curve(count)
    plane, labels = noisy_rings(count)
    columns = [x, y, 0.1 + x / 50, *plane, labels]
    path = folder / f"{count}.csv"
    np.savetxt(path, np.transpose(columns), "%.6g", ",", header="x,y,s,a,b,class", comments="")
    QFileDialog.getSaveFileName = lambda *asked: (
        str(folder / Path(asked[2]).name.replace(str(count), "out")),
        "",
    )

    def command(name):
        return window.commands.named[name].trigger

    def choose(spec):
        return lambda: store.edit(store.project.with_spec(spec), "")

    def choose_noise(name):
        return lambda: store.edit(store.project.with_options(noise=name), "")

    def select_and_exclude():
        store.set_view(tool="select")
        viewport = driver.canvas.viewport()
        QTest.mousePress(viewport, LEFT, pos=driver.spot(0.1, 0.05))
        QTest.mouseMove(viewport, driver.spot(0.5, 0.95))
        QTest.mouseRelease(viewport, LEFT, pos=driver.spot(0.5, 0.95))
        driver.wait(window.commands.named["Exclude"].isEnabled)
        command("Exclude")()

    def descend():
        window.player.toggle()
        driver.wait(lambda: False, 1.0)
        window.player.reset()

    def descend_stochastically():
        store.edit(store.project.with_descent(method=Stochastic()), "")
        driver.settle()
        descend()
        store.undo_stack.undo()

    return {
        "open a file, with its best fit": partial(window.documents.open, path),
        "25 Gaussians, to the last figure": choose(ModelSpec(Gaussian(25), None)),
        "find best fit": store.find_best,
        "validation plot": lambda: (
            choose(ModelSpec(Gaussian(25), None))(),
            command("Validation tab")(),
        ),
        "points table": command("Points tab"),
        "select and exclude 40%": select_and_exclude,
        "include all": command("Include all"),
        "logarithmic axes, and back": lambda: (
            command("Logarithmic x")(),
            driver.settle(),
            command("Logarithmic x")(),
        ),
        "residual plot and sticks": lambda: (
            command("Residuals tab")(),
            command("Residual sticks")(),
        ),
        "pin": command("Pin this fit"),
        "a second of stochastic descent": descend_stochastically,
        **{f"noise: {name}": choose_noise(name) for name in reversed(NOISES)},
        "error bars": partial(store.change_roles, Roles((0,), 1, sigma=2)),
        "custom terms": choose(ModelSpec(Custom("x, sin(x)"))),
        "equation": choose(SINE),
        "save": command("Save"),
        "copy the figure": command("Copy figure"),
        "points as CSV": command("Points and residuals as CSV"),
        "classes, with their best fit": partial(window.data.set_classes, True),
        "classes on a plane": partial(store.change_roles, Roles((3, 4), 5, classes=True)),
        "degree 6, automatic λ": choose(ModelSpec(Polynomial(6), None)),
        "a second of descent on classes": descend,
    }


def stalls(driver: Driver):
    results: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (MILLION // 10, MILLION):
            for name, action in actions(driver, Path(folder), count).items():
                driver.settle()
                driver.watch_stalls()
                began = time.perf_counter()
                action()
                driver.wait(lambda: False, 0.005)
                driver.wait(lambda: driver.store.fitter.final and not driver.has_titled_work())
                taken = time.perf_counter() - began
                driver.settle()
                results.setdefault(name, []).append((1000 * taken, driver.longest_stall))
    for name, (small, large) in results.items():
        stall = max(small[1], large[1])
        yield [name, f"{small[0]:,.0f}", f"{large[0]:,.0f}", f"{stall:.0f}"]


def run() -> str:
    driver = Driver()
    parts = [
        "Descent at the highest speed, with the landscape open.",
        table(["case", "frames a second", "longest stall, ms"], animations(driver)),
        "Dragging one of 1,000 points: the median / 95th percentile.",
        table(["model", "ms"], drags(driver)),
        "Time to the final result, and the longest stall of the window, in ms.",
        table(["feature", "100,000 points", "1,000,000 points", "stall"], stalls(driver)),
    ]
    driver.close()
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(run())
