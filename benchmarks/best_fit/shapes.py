"""Error against a true shape beside the Gaussian process's, and coverage of the 95% band."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np

import core
from benchmarks.best_fit.designs import DESIGNS, Case, cases
from benchmarks.best_fit.halves import HALVES
from benchmarks.best_fit.process import Process, gaussian_process
from benchmarks.best_fit.scores import rms, share, squared_ratio, winner
from benchmarks.common import table


class Record(NamedTuple):
    name: str
    half: str
    design: str
    ratio: float  # squared error, over the process's
    coverage: float
    gap_coverage: float | None
    width: float  # the band's median half-width, over the RMS error
    noise: str | None
    winner: str


def judge(case: Case, process: Process = gaussian_process) -> Record:
    x, grid, gap = case.layout
    result = core.fit(x, case.y)
    errors = result.predict(grid) - case.truth
    ratio = squared_ratio(errors, process(x, case.y, grid) - case.truth)
    low, high = result.predict_intervals(grid).confidence
    covered = (low <= case.truth) & (case.truth <= high)
    in_gap = float(covered[(gap[0] < grid) & (grid < gap[1])].mean()) if gap else None
    width = float(np.median(np.nan_to_num(high - low, nan=np.inf))) / 2 / rms(errors)
    figures = ratio, float(covered.mean()), in_gap, width
    return Record(case.name, case.half, case.design, *figures, result.noise, winner(result))


def records(half: str, process: Process = gaussian_process) -> Iterator[Record]:
    return (judge(case, process) for case in cases(half))


def _figures(group: list[Record]) -> list[object]:
    ratio, width = geometric_mean(r.ratio for r in group), median(r.width for r in group)
    coverages = share(r.coverage for r in group), share(r.gap_coverage for r in group)
    return [len(group), f"{ratio:.2f}×", *coverages, f"{width:.2f}"]


def report(halves: Sequence[str] = HALVES, process: Process = gaussian_process) -> str:
    rows = []
    for half in halves:
        found = list(records(half, process))
        groups = {design: [r for r in found if r.design == design] for design in DESIGNS}
        rows += [[label, half, *_figures(g)] for label, g in (groups | {"all": found}).items()]
    figures = ["squared error ÷ the process's", "coverage", "in gaps", "half-width ÷ RMS error"]
    return table(["design", "half", "cases", *figures], rows)
