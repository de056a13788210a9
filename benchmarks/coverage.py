"""How often 95% intervals hold the truth, by simulation, with no noise option given."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from benchmarks.common import table
from core import FitError, Polynomial, fit

# Each is a model, its true parameters, and its curve on 0 < x ≤ 10.
SHAPES = {
    "line": (Polynomial(1), [2, 3], lambda x: 2 + 3 * x),
    "parabola": (Polynomial(2), [4, 8, -0.6], lambda x: 4 + 8 * x - 0.6 * x**2),
    "decay": ("a*exp(-x/tau) + c", [30, 2.5, 2], lambda x: 30 * np.exp(-x / 2.5) + 2),
    "saturation": ("V*x/(K + x)", [30, 1.5], lambda x: 30 * x / (1.5 + x)),
}
DESIGNS = {
    "even": lambda count: np.linspace(0.2, 10, count),
    "dilution": lambda count: (
        np.repeat(10 / 2.0 ** np.linspace(7, 0, min(count // 3, 10)), 3)
        if count <= 30
        else np.repeat(10 / 2.0 ** np.linspace(7, 0, 10), count // 10)
    ),
}
# The noise's sd at x, where the curve is y; and the correlation of neighbours.
NOISES = {
    "equal": (lambda x, y: np.ones(len(x)), 0.0),
    "proportional": (lambda x, y: 0.08 * y, 0.0),
    "counts": (lambda x, y: 0.25 * np.sqrt(y), 0.0),
    "varying": (lambda x, y: 0.4 + 1.2 * np.exp(-(((x - 6) / 2.5) ** 2)), 0.0),
    "AR(1), ρ = 0.5": (lambda x, y: np.ones(len(x)), 0.5),
    "AR(1), ρ = 0.8": (lambda x, y: np.ones(len(x)), 0.8),
}
SIZES = (15, 30, 100, 300, 1000)


class Trial(NamedTuple):
    parameters: float  # the share that their intervals hold
    confidence: float  # the share of the curve that its band holds
    prediction: np.ndarray  # the chance that a new point is in its band, at five x
    other_noise: bool
    width: float  # of the confidence band, over the textbook's


def trial(shape: str, design: str, noise: str, count: int, random: np.random.Generator) -> Trial:
    (model, truth, curve), (sd, rho) = SHAPES[shape], NOISES[noise]
    x = DESIGNS[design](count)
    errors = random.normal(size=len(x))
    for index in range(1, len(x) if rho else 0):
        errors[index] = rho * errors[index - 1] + (1 - rho**2) ** 0.5 * errors[index]
    result = fit(x, curve(x) + sd(x, curve(x)) * errors, model)
    at = np.quantile(x, np.linspace(0, 1, 5))
    bands, low, high = result.predict_intervals(at), *result.intervals.T
    new = curve(at) + sd(at, curve(at)) * random.normal(size=(400, 1))
    textbook = result.fit.predict_with_variance(at[None])[1] ** 0.5 * result.uncertainty.scale
    textbook *= 2 * type(result.uncertainty)(dof=len(x) - len(truth)).quantile(0.95)
    return Trial(
        np.mean((low <= truth) & (truth <= high)),
        np.mean((bands.confidence[0] <= curve(at)) & (curve(at) <= bands.confidence[1])),
        np.mean((bands.prediction[0] <= new) & (new <= bands.prediction[1]), axis=0),
        result.noise != "equal",
        np.mean(np.diff(bands.confidence, axis=0) / textbook),
    )


def trials(noise: str, sizes: Iterable[int], runs: int, seed: int) -> Iterator[tuple[int, Trial]]:
    random = np.random.default_rng(seed)
    for count, shape, design, _ in product(sizes, SHAPES, DESIGNS, range(runs)):
        try:
            yield count, trial(shape, design, noise, count, random)
        except FitError:  # no interval holds anything
            yield count, Trial(0.0, 0.0, np.zeros(5), False, 1.0)


def mean(found: Iterable[Trial]) -> Trial:
    return Trial(*(np.mean(values, axis=0) for values in zip(*found, strict=True)))


def run(runs: int = 40, seed: int = 2027) -> str:
    rows = []
    for noise in NOISES:
        by_size = defaultdict(list)
        for count, found in trials(noise, SIZES, runs, seed):
            by_size[count].append(found)
        whole = mean(each for found in by_size.values() for each in found)
        low, high = whole.prediction.min(), whole.prediction.max()
        shares = (f"{100 * share:.1f}" for share in (whole.parameters, whole.confidence))
        rows.append(
            [
                noise,
                *shares,
                " / ".join(f"{100 * mean(found).confidence:.0f}" for found in by_size.values()),
                f"{100 * low:.1f}–{100 * high:.1f}",
                f"{100 * whole.other_noise:.1f}",
                f"{whole.width:.2f}×",
            ]
        )
    titles = ["noise", "parameters", "band", f"band at {' / '.join(map(str, SIZES))} points"]
    titles += ["prediction band", "other noise found", "band over the textbook's"]
    return "Coverage of 95% intervals, in per cent.\n\n" + table(titles, rows)


if __name__ == "__main__":
    print(run())
