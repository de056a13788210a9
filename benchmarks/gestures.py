"""From an input event to the painted new curve, for every family, size and spread of x."""

from collections import defaultdict
from functools import partial

from benchmarks.driver import LEFT, Driver  # isort: skip  # it sets up BLAS before numpy loads

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.project import Choice
from benchmarks.common import SIZES, SPREADS, noisy_curve, table, verdict
from core.bases import Fourier, Gaussian, Polynomial, Sigmoid, Spline

LARGEST = [Polynomial(25), Gaussian(25), Sigmoid(25), Spline(25), Fourier(12)]
REPEATS = 10
Key = Qt.Key


def time_gestures(
    driver: Driver, exact: bool = True, repeats: int = REPEATS
) -> dict[str, list[float]]:
    model, viewport = driver.window.model, driver.canvas.viewport()
    sliders = {name: control.slider for name, control in model.sliders.items()} | {
        "λ": model.lam.slider
    }
    times = {}

    def repeat(*gestures):
        driver.settle()
        return [driver.time(gesture, exact) for gesture in gestures]

    for name in ("count", "width", "λ"):
        if sliders[name].isVisible():
            keys = [Key.Key_Left] * (repeats // 2) + [Key.Key_Right] * (repeats // 2)
            keys = keys[::-1] if name == "λ" else keys
            times[name] = repeat(*(partial(QTest.keyClick, sliders[name], key) for key in keys))
    places = [driver.spot(0.2 + 0.5 * k / repeats, 0.06) for k in range(repeats)]
    times["add a point"] = repeat(
        *(partial(QTest.mouseClick, viewport, LEFT, pos=at) for at in places)
    )
    driver.settle()
    times["drag a point"] = driver.drag(places[0], repeats, exact)
    undo = partial(QTest.keyClick, driver.canvas, Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    times["undo"] = repeat(*[undo] * (repeats + 1))
    times["zoom"] = repeat(
        *(partial(driver.wheel, 1 if k < repeats / 2 else -1) for k in range(repeats))
    )
    driver.store.look(tool="pan")
    driver.settle()
    times["pan"] = driver.drag(driver.spot(0.5, 0.5), repeats, exact)
    driver.store.look(tool="points")
    driver.canvas.show_all()
    return times


def time_family_changes(driver: Driver) -> list[float]:
    project = driver.store.project
    for basis in LARGEST:
        project = project.with_choice(Choice.of(basis))
    driver.store.edit(project, "Set every family")
    driver.settle()
    keys = ([Key.Key_Up] * 4 + [Key.Key_Down] * 4) * 2
    return [driver.time(partial(QTest.keyClick, driver.window.model.family, key)) for key in keys]


def summary(times: list[float]) -> str:
    return f"{np.median(times):.1f} / {np.percentile(times, 95):.1f}"


def run() -> str:
    driver = Driver()
    by_gesture, by_case = (defaultdict(lambda: defaultdict(list)) for _ in range(2))
    for size in SIZES:
        for spread in SPREADS:
            x, y = noisy_curve(size, spread)
            for basis in LARGEST:
                driver.open(x, y, Choice.of(basis))
                for gesture, times in time_gestures(driver).items():
                    by_gesture[gesture][size] += times
                    by_case[basis.label][size] += times
                    by_case[f"{spread} x"][size] += times
            by_gesture["basis type"][size] += time_family_changes(driver)

    def rows(groups):
        for name, times in groups.items():
            met = all(
                np.median(times[size]) <= (10 if size == 100 else 16)
                and np.percentile(times[size], 95) <= 33
                for size in SIZES
            )
            yield [name, *(summary(times[size]) for size in SIZES), verdict(met)]

    many = defaultdict(dict)
    for size in SIZES:
        for basis in (Gaussian(200), Spline(200)):
            driver.open(*noisy_curve(size), Choice.of(basis))
            for gesture, times in time_gestures(driver).items():
                many[gesture].setdefault(size, []).extend(times)
    driver.close()
    wide = [
        [
            name,
            *(summary(t[size]) for size in SIZES),
            verdict(all(np.median(t[s]) <= 100 for s in SIZES)),
        ]
        for name, t in many.items()
    ]
    sizes = [f"{size:,} points" for size in SIZES]
    return "\n\n".join(
        [
            "Median / 95th percentile in ms, 25 functions. Target: 16 / 33; 10 at 100 points.",
            table(["gesture", *sizes, "target"], rows(by_gesture)),
            table(["all gestures on", *sizes, "target"], rows(dict(sorted(by_case.items())))),
            "With 200 Gaussians or splines. Target: a median of 100.",
            table(["gesture", *sizes, "target"], wide),
        ]
    )


if __name__ == "__main__":
    print(run())
