"""From an input event to the painted new curve, for every family, size and spread of x."""

from collections import defaultdict
from functools import partial
from itertools import product

from benchmarks.driver import LEFT, Driver, Timing  # isort: skip  # it sets up BLAS before numpy loads

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.document.project import ModelSpec
from benchmarks.common import SIZES, SPREADS, noisy_curve, table, verdict
from core.functions.bases import Fourier, Gaussian, Polynomial, Sigmoid, Spline

LARGEST = [Polynomial(25), Gaussian(25), Sigmoid(25), Spline(25), Fourier(12)]
REPEATS = 10
Key = Qt.Key


def time_gestures(driver: Driver) -> dict[str, list[Timing]]:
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


def time_family_changes(driver: Driver) -> list[Timing]:
    project = driver.store.project
    for basis in LARGEST:
        project = project.with_spec(ModelSpec.of(basis))
    driver.store.edit(project, "Set every family")
    driver.settle()
    keys = ([Key.Key_Up] * 4 + [Key.Key_Down] * 4) * 2
    return [driver.time(partial(QTest.keyClick, driver.window.model.family, key)) for key in keys]


def summary(timings: list[Timing]) -> str:
    answers, lags = np.transpose(timings)
    return f"{np.median(answers):.0f} / {np.percentile(answers, 95):.0f} ({np.median(lags):.0f})"


def verdicts(by_size: dict[int, list[Timing]], medians: list[float], tail: float) -> list[str]:
    """For the answers and for the lags: the sizes at which the target is missed."""

    def misses(kind: int) -> str:
        times = [np.array(by_size[size])[:, kind] for size in SIZES]
        missed = [
            f"{size:,}"
            for size, each, median in zip(SIZES, times, medians, strict=True)
            if np.median(each) > median or np.percentile(each, 95) > tail
        ]
        where = f" at {' and '.join(missed)}" if 0 < len(missed) < len(SIZES) else ""
        return verdict(not missed) + where

    return [misses(0), misses(1)]


def report(title: str, groups: dict, medians: list[float], tail: float = np.inf) -> str:
    rows = (
        [name, *(summary(times[size]) for size in SIZES), *verdicts(times, medians, tail)]
        for name, times in groups.items()
    )
    return table([title, *(f"{size:,} points" for size in SIZES), "answer", "lag"], rows)


def run() -> str:
    driver = Driver()
    by_gesture, by_case, wide = (defaultdict(lambda: defaultdict(list)) for _ in range(3))
    # The sizes take turns, so that a busy spell of the machine slows them alike.
    for spread, basis, size in product(SPREADS, LARGEST, SIZES):
        driver.open(*noisy_curve(size, spread), ModelSpec.of(basis))
        for gesture, times in time_gestures(driver).items():
            by_gesture[gesture][size] += times
            by_case[basis.label][size] += times
            by_case[f"{spread} x"][size] += times
        if basis is LARGEST[-1]:
            by_gesture["basis type"][size] += time_family_changes(driver)
    for basis, size in product((Gaussian(200), Spline(200)), SIZES):
        driver.open(*noisy_curve(size), ModelSpec.of(basis))
        for gesture, times in time_gestures(driver).items():
            wide[gesture][size] += times
    driver.close()
    return "\n\n".join(
        [
            "In ms: the answer's median / 95th percentile (and the median lag).",
            "With 25 functions. Target: 16 / 33, and a median of 10 at 100 points.",
            report("gesture", by_gesture, [10, 16, 16], 33),
            report("all gestures on", dict(sorted(by_case.items())), [10, 16, 16], 33),
            "With 200 Gaussians or splines. Target: a median of 100.",
            report("gesture", wide, [100, 100, 100]),
        ]
    )


if __name__ == "__main__":
    print(run())
