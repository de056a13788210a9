"""Whether the search comes near a law's true form, and names it."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import curve_fit

import core
from benchmarks.best_fit.halves import HALVES, half_of, seeded
from benchmarks.best_fit.scores import rms, share, winner
from benchmarks.best_fit.true_laws import LISTED, UNLISTED, Law
from benchmarks.common import table
from core.numerics.arrays import Floats

POINTS = 60
NOISES = (0.01, 0.02)  # as shares of the curve's range
DRAWS = 3
BEYOND = 0.3  # as a share of the range of x


class Stretch(NamedTuple):
    """A stretch of x, the truth on it, and the RMS error there of the fitted true form."""

    x: Floats
    truth: Floats
    true_form_error: float


class Case(NamedTuple):
    name: str
    half: str
    law: Law
    x: Floats
    y: Floats
    sd: float
    inside: Stretch
    beyond: Stretch


class Record(NamedTuple):
    name: str
    half: str
    law: str
    listed: bool
    inside: float  # RMS error, over the true form's
    beyond: float
    beyond_sds: float  # RMS error, over the noise's standard deviation
    rank: int | None  # of the true name among the candidates, from 1
    winner: str

    @property
    def near(self) -> bool:
        return self.inside <= 2 and (self.beyond <= 2 or self.beyond_sds < 1)


def _case(name: str, half: str, law: Law, noise: float) -> Case:
    random = seeded(name)
    constants = [random.uniform(*span) for span in law.constants]
    x_unit, y_unit = 10 ** random.uniform(-3, 3, 2)
    x = law.spacing(*law.span, POINTS)
    truth = law.curve(x, *constants)
    sd = noise * np.ptp(truth)
    y = truth + random.normal(0, sd, POINTS)
    with warnings.catch_warnings(action="ignore"):  # trial steps may leave the law's domain
        fitted, _ = curve_fit(law.curve, x, y, constants, method="trf", x_scale="jac", gtol=None)

    def stretch(at: Floats) -> Stretch:
        true = law.curve(at, *constants)
        return Stretch(at * x_unit, true * y_unit, rms(law.curve(at, *fitted) - true) * y_unit)

    inside = stretch(law.spacing(*law.span, 400))
    beyond = stretch(np.linspace(x[-1], min(x[-1] + BEYOND * np.ptp(x), law.limit), 120))
    return Case(name, half, law, x * x_unit, y * y_unit, float(sd * y_unit), inside, beyond)


def cases(half: str) -> Iterator[Case]:
    laws = half_of(LISTED, half) + half_of(UNLISTED, half)
    for law, noise, draw in product(laws, NOISES, range(DRAWS)):
        yield _case(f"{law.name}, {noise:.0%} noise, draw {draw}", half, law, noise)


def judge(case: Case) -> Record:
    result, law = core.fit(case.x, case.y), case.law
    inside, beyond = (rms(result.predict(s.x) - s.truth) for s in (case.inside, case.beyond))
    ratios = inside / case.inside.true_form_error, beyond / case.beyond.true_form_error
    rank = next((n for n, c in enumerate(result.candidates, 1) if c.name == law.name), None)
    figures = *ratios, beyond / case.sd, rank
    return Record(case.name, case.half, law.name, law in LISTED, *figures, winner(result))


def records(half: str) -> Iterator[Record]:
    return map(judge, cases(half))


def report(halves: Sequence[str] = HALVES) -> str:
    rows = []
    for half in halves:
        found = list(records(half))
        for label, listed in (("listed", True), ("unlisted", False)):
            group = [r for r in found if r.listed == listed]
            near = share(r.near for r in group), share(r.inside <= 2 for r in group)
            named = (share((r.rank or np.inf) <= n for r in group if listed) for n in (1, 3))
            rows.append([label, half, len(group), *near, *named])
    header = ["laws", "half", "cases", "near", "near inside", "named first", "in the first three"]
    return table(header, rows)
