"""Cross-validated error on real data, beside the Gaussian process's."""

from collections.abc import Iterator, Sequence
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np

import core
from benchmarks.best_fit.data_sets import DataSet, data_sets, reference_folder
from benchmarks.best_fit.halves import HALVES, seeded
from benchmarks.best_fit.process import Process, gaussian_process
from benchmarks.best_fit.scores import squared_ratio, winner
from benchmarks.common import table

FOLDS = 5
MOST_POINTS = 400


class Record(NamedTuple):
    name: str
    half: str
    size: int
    ratio: float  # squared error on the points left out, over the process's
    winners: tuple[str, ...]  # one a fold

    @property
    def winner(self) -> str:
        """The commonest among the folds."""
        return max(self.winners, key=self.winners.count)


def judge(data: DataSet, process: Process = gaussian_process) -> Record:
    """The points at the least and greatest x are never left out."""
    random = seeded(data.name)
    kept = np.sort(random.permutation(len(data.x))[:MOST_POINTS])
    x, y = data.x[kept], data.y[kept]
    interior = random.permutation(np.flatnonzero((x.min() < x) & (x < x.max())))
    ours, theirs, winners = y.copy(), y.copy(), []
    for fold in np.array_split(interior, min(FOLDS, len(interior))):
        training = np.delete(x, fold), np.delete(y, fold)
        result = core.fit(*training)
        ours[fold], theirs[fold] = result.predict(x[fold]), process(*training, x[fold])
        winners.append(winner(result))
    return Record(data.name, data.half, len(x), squared_ratio(ours - y, theirs - y), (*winners,))


def records(half: str, process: Process = gaussian_process) -> Iterator[Record]:
    return (judge(data, process) for data in data_sets(half))


def report(halves: Sequence[str] = HALVES, process: Process = gaussian_process) -> str:
    rows = []
    for half in halves:
        ratios = [record.ratio for record in records(half, process)]
        figures = (f"{summary(ratios):.2f}×" for summary in (geometric_mean, median, max))
        rows.append([half, len(ratios), *figures])
    header = ["real data: squared error ÷ the process's", "sets", "geometric mean", "median"]
    missing = "\n\nThe reference data were not found; set BASISFIT_REFERENCE_DATA."
    return table([*header, "worst"], rows) + ("" if reference_folder().is_dir() else missing)
