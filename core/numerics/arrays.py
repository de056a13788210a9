"""Array types and floating-point limits."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
type Random = np.random.Generator  # evaluated late, since numpy.random is slow to import

EPSILON = float(np.finfo(float).eps)
TINY = 1e-300  # added to a divisor or the argument of a logarithm, to keep it above zero
GRAM_RESOLUTION = 1e-12  # the smallest relative sum of squares that a Gram matrix resolves


def triangular_factor(matrix: Floats) -> Floats:
    """R of the QR decomposition."""
    # Mode "r" would make its mask anew, which takes longer than a small decomposition.
    packed = np.linalg.qr(matrix, mode="raw")[0].mT[..., : matrix.shape[-1], :]
    return np.where(_below_diagonal(*packed.shape[-2:]), 0.0, packed)


@lru_cache(maxsize=32)
def _below_diagonal(rows: int, columns: int) -> Mask:
    return np.tri(rows, columns, -1, dtype=bool)


def median(values: Floats) -> float:
    """Of a vector without NaN. `np.median` is several times slower, and imports numpy.ma."""
    middle = len(values) // 2
    parted = np.partition(values, middle)
    upper = float(parted[middle])
    return upper if len(values) % 2 else (float(parted[:middle].max()) + upper) / 2


def distinct(*arrays: Indices) -> Indices:
    """Every value once, sorted. `np.unique` imports numpy.ma."""
    values = np.sort(np.concatenate(arrays))
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def stable_order(values: Floats) -> Indices:
    """As a stable argsort, which is several times slower."""
    count = len(values)
    if (values[1:] >= values[:-1]).all():
        return np.arange(count)
    order = np.argsort(values)
    tied = np.diff(values[order]) == 0
    if tied.any():  # sort again, by each run of ties and then by position
        order[1:] += np.cumsum(~tied) * count
        order.sort()
        order %= count
    return order
