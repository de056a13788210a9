"""Find best fit beside scikit-learn's Gaussian process: error against the true curve, and time."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean, geometric_mean
from typing import NamedTuple, TypeVar

import numpy as np
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from threadpoolctl import threadpool_limits

from benchmarks.shapes import HELD_OUT, TUNING, Shape
from core.data.compression import compress
from core.data.dataset import Dataset
from core.data.domain import Domain
from core.data.points import Points
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import Floats
from core.selection.search import Candidate, rank_models
from core.solvers.reduction import reduce_problem
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling

SIZES = (30, 100, 300, 1000)
NOISES = (0.03, 0.1, 0.3)  # as shares of the curve's standard deviation
Result = TypeVar("Result")


class Trial(NamedTuple):
    shape: str
    size: int
    error_ratio: float
    seconds: float
    process_seconds: float


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _search(points: Points, classes: bool = False) -> list[Candidate]:
    sample = points.sample()
    return rank_models(sample, Domain.of(sample), classes)


def _search_summary(points: Points) -> list[Candidate]:
    data = Dataset.of(points)
    summary = compress(data.base_rows)
    sample = summary.sample(data)
    return rank_models(sample, Domain.of(sample, extent=summary.extent))


def _best_fit(x: Floats, y: Floats, grid: Floats) -> tuple[Floats, float]:
    points = Points(x[None], y)
    (winner, *_), seconds = _timed(partial(_search, points))
    sample = points.sample()
    reduction = reduce_problem(LinearPredictor(winner.basis, Domain.of(sample)), sample)
    return solve_ridge(Scaling(reduction, on=True), winner.lam).predict(grid[None]), seconds


def _gaussian_process(x: Floats, y: Floats, grid: Floats) -> tuple[Floats, float]:
    """Standardised x and one good start, so that it is both accurate and as quick as it can be."""
    kernel = ConstantKernel() * RBF(0.3) + WhiteKernel(0.1)
    process = GaussianProcessRegressor(kernel, normalize_y=True)
    inputs, at = ((values[:, None] - x.mean()) / x.std() for values in (x, grid))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        _, seconds = _timed(partial(process.fit, inputs, y))
    return process.predict(at), seconds


def _trials(shapes: dict[str, Shape]) -> Iterator[Trial]:
    random = np.random.default_rng(2024)
    for index, (name, shape) in enumerate(shapes.items()):
        spread = shape(np.linspace(0, 1, 1000)).std()
        for size in SIZES:
            # The process takes seconds at the largest size, so there each shape gets one noise.
            for noise in NOISES if size < SIZES[-1] else [NOISES[index % len(NOISES)]]:
                even = random.random() < 1 / 3
                x = np.linspace(0, 1, size) if even else random.random(size)
                y = shape(x) + random.normal(0, noise * spread, size)
                grid = np.linspace(x.min(), x.max(), 400)
                ours, seconds = _best_fit(x, y, grid)
                theirs, process_seconds = _gaussian_process(x, y, grid)
                ratio = np.mean((ours - shape(grid)) ** 2) / np.mean((theirs - shape(grid)) ** 2)
                yield Trial(name, size, float(ratio), seconds, process_seconds)


def _error(trials: list[Trial]) -> str:
    return f"{geometric_mean(trial.error_ratio for trial in trials):.2f}×"


def _comparison(title: str, shapes: dict[str, Shape]) -> Iterator[str]:
    trials = list(_trials(shapes))
    yield f"| {title} | squared error | search | Gaussian process | time |"
    yield "|---|--:|--:|--:|--:|"
    groups = {f"{size:,} points": [t for t in trials if t.size == size] for size in SIZES}
    for label, group in {**groups, "all": trials}.items():
        ours, theirs = fmean(t.seconds for t in group), fmean(t.process_seconds for t in group)
        times = f"{ours * 1e3:.1f} ms | {theirs * 1e3:,.1f} ms | {ours / theirs:.2f}×"
        yield f"| {label} | {_error(group)} | {times} |"
    by_shape = (f"{name} {_error([t for t in trials if t.shape == name])}" for name in shapes)
    yield f"\nSquared error by shape: {', '.join(by_shape)}.\n"


def _large_searches() -> Iterator[str]:
    random = np.random.default_rng(0)
    x = random.random(1_000_000)
    curve = Points(x[None], TUNING["two peaks"](x) + random.normal(0, 0.1, len(x)))
    searches = {"a million points, sorted and summarised first": partial(_search_summary, curve)}
    for size in (1000, 4000):
        plane, labels = make_moons(size, noise=0.2, random_state=0)
        moons = Points(plane.T, labels.astype(float))
        searches[f"two classes, two inputs, {size:,} points"] = partial(_search, moons, True)
    plane = random.random((2, 4000))
    surface = Points(plane, np.sin(6 * plane[0]) * plane[1] + random.normal(0, 0.1, 4000))
    searches["a surface, 4,000 points"] = partial(_search, surface)
    yield "| search | time | winner |\n|---|--:|---|"
    for label, search in searches.items():
        (winner, *_), seconds = _timed(search)
        yield f"| {label} | {seconds * 1e3:.0f} ms | {winner.basis.describe()} |"


def run() -> str:
    """Errors are geometric means of ratios to the process's; times are means, on one thread."""
    with threadpool_limits(1):
        return "\n".join(
            [
                *_comparison(f"{len(TUNING)} tuning shapes", TUNING),
                *_comparison(f"{len(HELD_OUT)} held-out shapes", HELD_OUT),
                *_large_searches(),
            ]
        )


if __name__ == "__main__":
    print(run())
