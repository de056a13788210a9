"""The time of a whole default fit."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.datasets import make_moons

import core
from benchmarks.best_fit.halves import seeded
from benchmarks.best_fit.scores import winner
from benchmarks.best_fit.true_shapes import Shape
from benchmarks.common import table
from core.numerics.arrays import Floats

SIZES = (60, 1000, 1_000_000)
PEAKS = {0.1: 0.6, 0.25: 1.0, 0.38: 0.5, 0.55: 0.9, 0.72: 0.4, 0.88: 0.7}  # heights by centre
CURVES: dict[str, Shape] = {
    "a law": lambda x: 2 * np.exp(-4 * x) + 0.5,
    "six peaks": lambda x: sum(a * np.exp(-(((x - c) / 0.04) ** 2)) for c, a in PEAKS.items()),
    "a wiggly curve": lambda x: np.sin(20 * x**2) + x * np.cos(7 * x),
    "a trend with seasons": lambda x: 2 * x + x**2 + 0.4 * np.sin(44 * x) + 0.15 * np.cos(88 * x),
    "noise": np.zeros_like,
}


class Record(NamedTuple):
    name: str
    size: int
    seconds: float
    winner: str


def _timed(name: str, x: Floats, y: Floats, classify: bool = False) -> Record:
    start = time.perf_counter()
    result = core.fit(x, y, classify=classify)
    return Record(name, len(y), time.perf_counter() - start, winner(result))


def records() -> Iterator[Record]:
    """One run each, after a fit that pays for what is done only once."""
    core.fit(np.arange(20.0), seeded("first").normal(size=20))
    for name, curve in CURVES.items():
        for size in SIZES:
            random = seeded(f"{name}, {size} points")
            x = random.random(size)
            yield _timed(name, x, curve(x) + random.normal(0, 0.05, size))
    for size in (1000, 4000):
        yield _timed("two classes, two inputs", *make_moons(size, noise=0.2, random_state=0), True)
    random = seeded("a surface")
    plane = random.random((4000, 2))
    heights = np.sin(6 * plane[:, 0]) * plane[:, 1] + random.normal(0, 0.1, 4000)
    yield _timed("a surface", plane, heights)


def report() -> str:
    rows = ([r.name, f"{r.size:,}", f"{r.seconds * 1e3:,.0f} ms", r.winner] for r in records())
    return table(["data", "points", "time", "winner"], rows)
