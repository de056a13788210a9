"""Whether noisy lines and pure noise get their plain names, and no law."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

import core
from benchmarks.best_fit.halves import HALVES, half_of, seeded
from benchmarks.best_fit.scores import share
from benchmarks.common import table
from core.numerics.arrays import Floats

COUNTS = {"Straight line": 100, "Constant": 60}


class Case(NamedTuple):
    name: str
    half: str
    expected: str
    x: Floats
    y: Floats


class Record(NamedTuple):
    name: str
    half: str
    expected: str
    size: int
    winner: str  # the first candidate

    @property
    def right(self) -> bool:
        return self.winner == self.expected


def _case(name: str, half: str, expected: str) -> Case:
    random = seeded(name)
    size = round(8 * (300 / 8) ** random.random())
    x = np.linspace(0, 1, size) if random.random() < 0.5 else np.sort(random.random(size))
    x += random.choice([0, 0, 0.1, 1, -0.5, 20])
    slope = random.choice([-1, 1, 1]) * (expected == "Straight line")
    intercept = 0 if random.random() < 0.3 else random.uniform(-1, 3)
    sd = 0.02 * 10 ** random.random() * np.ptp(x)
    x_unit, y_unit = 10 ** random.uniform(-3, 3, 2)
    y = slope * x + intercept + random.normal(0, sd, size)
    return Case(name, half, expected, x * x_unit, y * y_unit)


def cases(half: str) -> Iterator[Case]:
    for expected, count in COUNTS.items():
        for draw in half_of(range(count), half):
            yield _case(f"{expected}, draw {draw}", half, expected)


def judge(case: Case) -> Record:
    first = core.fit(case.x, case.y).candidates[0]
    return Record(case.name, case.half, case.expected, len(case.x), first.name)


def records(half: str) -> Iterator[Record]:
    return map(judge, cases(half))


def report(halves: Sequence[str] = HALVES) -> str:
    rows = []
    for half in halves:
        found = list(records(half))
        for expected in COUNTS:
            right = [r.right for r in found if r.expected == expected]
            rows.append([expected, half, len(right), share(right)])
    return table(["truth", "half", "cases", "named first"], rows)
