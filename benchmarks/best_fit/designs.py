"""Ways to sample a true shape: where the points lie, and what noise they carry."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from benchmarks.best_fit.halves import half_of, seeded
from benchmarks.best_fit.true_laws import doses
from benchmarks.best_fit.true_shapes import DILUTIONS, HELD_OUT, JUMPS, NARROW_PEAKS, TUNING, Shape
from core.numerics.arrays import Floats

Random = np.random.Generator
GRID = 400
NOISES = (0.03, 0.1, 0.3)  # as shares of the curve's standard deviation
CORRELATION = 0.8


class Layout(NamedTuple):
    x: Floats
    grid: Floats  # where the fit is judged
    gap: tuple[float, float] | None = None


class Case(NamedTuple):
    name: str
    half: str
    design: str
    layout: Layout
    y: Floats
    truth: Floats  # on the grid


def _even(random: Random, size: int) -> Layout:
    return Layout(np.linspace(0, 1, size), np.linspace(0, 1, GRID))


def _scattered(random: Random, size: int) -> Layout:
    """Even one time in three."""
    x = np.linspace(0, 1, size) if random.random() < 1 / 3 else np.sort(random.random(size))
    return Layout(x, np.linspace(x[0], x[-1], GRID))


def _diluted(random: Random, size: int) -> Layout:
    """In triplicate."""
    return Layout(np.repeat(doses(1e-4, 1, size // 3), 3), doses(1e-4, 1, GRID))


def _gapped(random: Random, size: int) -> Layout:
    width = random.uniform(0.2, 0.3)
    start = random.uniform(0.2, 0.8 - width)
    x = _scattered(random, size).x * (1 - width)
    x[x > start] += width
    return Layout(x, np.linspace(x[0], x[-1], GRID), (start, start + width))


def _normal(random: Random, truth: Floats) -> Floats:
    return random.normal(size=len(truth))


def _proportional(random: Random, truth: Floats) -> Floats:
    return _normal(random, truth) * truth / np.sqrt(np.mean(truth**2))


def _correlated(random: Random, truth: Floats) -> Floats:
    shocks = _normal(random, truth)
    shocks[1:] *= np.sqrt(1 - CORRELATION**2)
    return lfilter([1], [1, -CORRELATION], shocks)


def _with_outliers(random: Random, truth: Floats) -> Floats:
    """One to three points lie 10 to 100 standard deviations out."""
    errors, count = _normal(random, truth), min(3, 1 + len(truth) // 50)
    wild = random.choice(len(truth), count, replace=False)
    errors[wild] = random.choice([-1, 1], count) * 10 ** random.uniform(1, 2, count)
    return errors


def _pick(*names: str) -> dict[str, Shape]:
    """Name a tuning shape and a held-out one in turn, so that each stays in its half."""
    return {name: (TUNING, HELD_OUT)[index % 2][name] for index, name in enumerate(names)}


class Design(NamedTuple):
    shapes: dict[str, Shape]
    sizes: tuple[int, int, int]
    layout: Callable[[Random, int], Layout] = _scattered
    errors: Callable[[Random, Floats], Floats] = _normal  # in standard deviations


# fmt: off
DESIGNS = {
    "plain": Design(
        _pick(*(name for pair in zip(TUNING, HELD_OUT, strict=True) for name in pair)),
        (30, 100, 300)),
    "dilution series": Design(DILUTIONS, (21, 27, 39), _diluted),
    "gap": Design(
        _pick("sine", "cosine", "logistic", "Gompertz", "two peaks", "Forrester", "wave on a slope",
              "quartic", "chirp", "growing wave"), (30, 60, 150), _gapped),
    "few points": Design(
        _pick("peak", "Lorentzian", "decay", "hyperbola", "sine", "black body", "cubic", "arch",
              "saturation", "Gompertz"), (6, 9, 15), _even),
    "narrow peaks": Design(NARROW_PEAKS, (100, 200, 300), _even),
    "jumps": Design(JUMPS, (40, 100, 300)),
    "proportional noise": Design(
        _pick("decay", "two decays", "growth", "power", "pulse", "black body", "Runge",
              "exponential of a sine"), (30, 100, 300), errors=_proportional),
    "correlated noise": Design(
        _pick("line", "falling line", "sine", "cosine", "logistic", "hyperbola", "two peaks",
              "peak on a slope"), (60, 150, 300), _even, _correlated),
    "outliers": Design(
        _pick("line", "power", "peak", "Lorentzian", "decay", "arctangent", "wave on a slope",
              "Forrester"), (30, 60, 150), errors=_with_outliers),
}
# fmt: on


def cases(half: str) -> Iterator[Case]:
    """Each shape meets each size and each noise once; their pairing rotates with the shape."""
    for label, design in DESIGNS.items():
        for index, (title, shape) in enumerate(half_of(design.shapes.items(), half)):
            for step, size in enumerate(design.sizes):
                noise = NOISES[(index + step) % len(NOISES)]
                name = f"{label}: {title}, {size} points, {noise:.0%} noise"
                random = seeded(name)
                layout = design.layout(random, size)
                y, truth = shape(layout.x), shape(layout.grid)
                y = y + noise * truth.std() * design.errors(random, y)
                yield Case(name, half, label, layout, y, truth)
