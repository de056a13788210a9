"""From an input event to four redrawn plots, for every family, size and spread of x."""

from collections import defaultdict
from functools import partial
from itertools import product

from benchmarks.driver import LEFT, Driver  # isort: skip  # it sets up BLAS before numpy loads

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.document.model_spec import ModelSpec
from benchmarks.common import SIZES, SPREADS, noisy_curve, table
from benchmarks.floor import BareWindow
from core.functions.bases import Fourier, Gaussian, Polynomial, Sigmoid, Spline

LARGEST = [Polynomial(25), Gaussian(25), Sigmoid(25), Spline(25), Fourier(12)]
REPEATS = 10
Key = Qt.Key


def time_gestures(driver: Driver) -> dict[str, list[float]]:
    model, viewport = driver.window.model, driver.canvas.viewport()
    sliders = {name: control.slider for name, control in model.sliders.items()} | {
        "λ": model.lam.slider
    }
    times = {}

    def repeat(*gestures):
        driver.settle()
        return [driver.time(gesture) for gesture in gestures]

    for name in ("count", "width", "λ"):
        slider, half = sliders[name], REPEATS // 2
        if slider.isVisible():
            keys = [Key.Key_Left] * half + [Key.Key_Right] * half
            if slider.value() - half * slider.singleStep() < slider.minimum():
                keys.reverse()
            times[name] = repeat(*(partial(QTest.keyClick, slider, key) for key in keys))
    with_ridge = driver.store.project
    driver.store.edit(with_ridge.with_penalty("lasso").with_lambda(1e-4), "Lasso")
    keys = [Key.Key_Left] * (REPEATS // 2) + [Key.Key_Right] * (REPEATS // 2)
    times["λ of a lasso"] = repeat(*(partial(QTest.keyClick, sliders["λ"], key) for key in keys))
    driver.store.edit(with_ridge, "Ridge")
    driver.settle()
    places = [driver.spot(0.2 + 0.5 * k / REPEATS, 0.06) for k in range(REPEATS)]
    times["add a point"] = repeat(
        *(partial(QTest.mouseClick, viewport, LEFT, pos=at) for at in places)
    )
    driver.settle()
    times["drag a point"] = driver.drag(places[0], REPEATS)
    undo = partial(QTest.keyClick, driver.canvas, Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    times["undo"] = repeat(*[undo] * (REPEATS + 1))
    times["zoom"] = repeat(
        *(partial(driver.wheel, 1 if k < REPEATS / 2 else -1) for k in range(REPEATS))
    )
    driver.store.set_view(tool="pan")
    driver.settle()
    times["pan"] = driver.drag(driver.spot(0.5, 0.5), REPEATS)
    driver.store.set_view(tool="points")
    driver.canvas.show_all()
    return times


def time_family_changes(driver: Driver) -> list[float]:
    project = driver.store.project
    for basis in LARGEST:
        project = project.with_spec(ModelSpec.of(basis))
    driver.store.edit(project, "Set every family")
    driver.settle()
    keys = ([Key.Key_Up] * 4 + [Key.Key_Down] * 4) * 2
    return [driver.time(partial(QTest.keyClick, driver.window.model.family, key)) for key in keys]


def time_floor(driver: Driver, points: int) -> list[float]:
    bare = BareWindow(driver.window.workspace, points)
    bare.show()
    QTest.qWaitForWindowExposed(bare)
    times = [bare.time(frame) for frame in range(3 * REPEATS)]
    bare.close()
    driver.window.activateWindow()
    QTest.qWaitForWindowActive(driver.window)
    return times[REPEATS:]


def summary(times: list[float]) -> str:
    return f"{np.median(times):.0f} / {np.percentile(times, 95):.0f}"


def report(title: str, groups: dict, base: dict) -> str:
    """Each row's times, and their ratio to the median of the same row and size in `base`."""

    def cell(times: list[float], unit: float) -> str:
        median, tail = np.percentile(times, [50, 95]) / unit
        return f"{summary(times)} ms; {median:.1f}× / {tail:.1f}×"

    rows = (
        [name, *(cell(times[size], np.median(base[name][size])) for size in SIZES)]
        for name, times in groups.items()
    )
    return table([title, *(f"{size:,} points" for size in SIZES)], rows)


def run() -> str:
    driver, floor = Driver(), defaultdict(list)
    by_gesture, by_case, few, many = (defaultdict(lambda: defaultdict(list)) for _ in range(4))
    # The sizes and the bare window take turns, so that a busy spell slows them alike.
    for spread, basis, size in product(SPREADS, LARGEST, SIZES):
        driver.open(*noisy_curve(size, spread), ModelSpec.of(basis))
        floor[size] += time_floor(driver, size)
        for gesture, times in time_gestures(driver).items():
            by_gesture[gesture][size] += times
            for case in (basis.label, f"{spread} x", "all"):
                by_case[case][size] += times
        if basis is LARGEST[-1]:
            by_gesture["basis type"][size] += time_family_changes(driver)
    for family, size, count in product((Gaussian, Spline), SIZES, (25, 200)):
        driver.open(*noisy_curve(size), ModelSpec.of(family(count)))
        for gesture, times in time_gestures(driver).items():
            (few if count == 25 else many)[gesture][size] += times
    driver.close()
    floors = ", ".join(summary(floor[size]) for size in SIZES)
    return "\n\n".join(
        [
            f"Median / 95th percentile. The bare window takes {floors} ms.",
            "With 25 functions, against the bare window's median:",
            report("gesture", by_gesture, defaultdict(lambda: floor)),
            report("gestures on", dict(sorted(by_case.items())), defaultdict(lambda: floor)),
            "With 200 Gaussians or splines, against the median with 25:",
            report("gesture", many, few),
        ]
    )


if __name__ == "__main__":
    print(run())
