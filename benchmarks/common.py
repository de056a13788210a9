"""Data, timing and tables that the benchmarks share."""

import time
from collections.abc import Callable, Iterable, Sequence

import numpy as np

SIZES = (100, 10_000, 1_000_000)
SPREADS = ("uniform", "clustered", "log-spaced")


def noisy_curve(
    count: int, spread: str = "uniform", seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Unsorted x from 0 to about 10."""
    random = np.random.default_rng(seed)
    if spread == "clustered":
        x = random.choice([1, 3, 7.5, 9], count) + random.normal(
            0, random.choice([0.01, 0.3], count)
        )
    elif spread == "log-spaced":
        x = 10 ** random.uniform(-4, 1, count)
    else:
        x = random.uniform(0, 10, count)
    return x, np.sin(x) + random.normal(0, 0.2, count)


def noisy_rings(count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (2, count))
    return x, (random.logistic(size=count) < 4 - 8 * (x**2).sum(axis=0)).astype(float)


def milliseconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - began))
    return float(np.median(times))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
