"""Split points by x, so that each part needs only the few basis functions that reach it."""

import math

import numpy as np

from core.data.domain import Domain
from core.functions.bases.basis import Basis
from core.numerics.arrays import Floats, Indices

_FEWEST_SPARED = 32  # functions that are 0 at a point; fewer do not pay for sorting
_SECTION_COST = 6.0  # √points over this many sections balances their overhead and their width
_MOST_SECTIONS = 128  # so that a section's number fits a byte, which sorts in linear time


def split_by_support(basis: Basis, domain: Domain, x: Floats) -> list[tuple[Indices, range]]:
    """Each section's points, and the functions that are not 0 on it; none if that gains nothing."""
    size, overlap = basis.size(domain.inputs), basis.overlap(domain)
    count = min(int(math.sqrt(x.shape[1]) / _SECTION_COST), size // 2, _MOST_SECTIONS)
    if count < 2 or size - overlap < _FEWEST_SPARED:
        return []
    with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
        first = basis.first_reaching(x[0], domain)
    stride = math.ceil((size - overlap + 1) / count)
    # Where x has no value, any section gives NaN.
    numbers = (np.fmin(np.fmax(first, 0), size - overlap) / stride).astype(np.uint8)
    order, ends = np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()
    # One more function to each side allows for rounding in `first_reaching`.
    return [
        (rows, range(max(number * stride - 1, 0), min((number + 1) * stride + overlap, size)))
        for number, rows in enumerate(np.split(order, ends[:-1]))
        if len(rows)
    ]
