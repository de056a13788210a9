"""Adaptive quadrature over a finite or infinite range."""

import math
from collections.abc import Callable

import numpy as np

from core.errors import FitError
from core.numerics.arrays import EPSILON, Floats

Curve = Callable[[Floats], Floats]

# Chebyshev extreme points, moved just inside the cell so that a jump near an end is detected
# and the curve need not be defined at the ends.
_NODE_INSET = 1e-9
_NODES = np.cos(np.linspace(np.pi, 0, 17)) * (1 - _NODE_INSET)

_CELL_TOLERANCE = 1e-13  # of ∫|f|
_TOTAL_TOLERANCE = 1e-6  # of ∫|f|, once there are too many cells to go on
_MOST_CELLS = 50_000
_POLE_HEIGHT = 1e200  # halving towards a pole at 0 stops here, before the curve overflows
_POLE_RADIUS = 1e6  # in widths of the cell with the largest error
_POLE_SHARE = 1e-3  # of ∫|f| within that radius: an error as large as this marks a pole
_CUTS_PER_OCTAVE = 8
_TAIL_OCTAVES = 64  # much farther, a power in a denominator would overflow and give a false 0
_TAIL_TOLERANCE = 1e-9  # of the largest |x·f|
_EXPONENT_TOLERANCE = 1e-4  # relative; two estimates of a tail's power law must agree this well
_SMALLEST_X = 1e-280  # a floor on |x| that keeps its rounding error from underflowing


def integration_rule(curve: Curve, low: float, high: float, cuts: Floats) -> tuple[Floats, Floats]:
    """Nodes and weights that integrate `curve`. Raises FitError if they cannot be found.

    `cuts` are the first cells' edges where the curve has its detail. Beyond them cells widen
    geometrically, so that no range is too wide for that detail to be seen.
    """
    first, last = float(cuts.min()), float(cuts.max())
    length, tails = last - first, np.empty((2, 0))
    with np.errstate(all="ignore"):
        if low == -math.inf:
            low, weight = _tail(curve, min(first, high), -length)
            tails = np.column_stack([tails, [low, weight]])
        if high == math.inf:
            high, weight = _tail(curve, max(last, low), length)
            tails = np.column_stack([tails, [high, weight]])
        steps = 2.0 ** np.arange(math.log2(length) - 8, 1024, 1 / _CUTS_PER_OCTAVE)
        even = 2 * np.linspace(low / 2, high / 2, 65)  # halved, or the width may overflow
        edges = np.concatenate([cuts, first - steps, last + steps, even, [0.0]])
        x, weights = _bisect(curve, np.unique(np.clip(edges, low, high)), length)
    return np.append(x, tails[0]), np.append(weights, tails[1])


def _tail(curve: Curve, origin: float, length: float) -> tuple[float, float]:
    """A distant x on the side of `length`'s sign, and its weight for all that lies beyond it."""
    octaves = np.arange(-8, _TAIL_OCTAVES, 1 / _CUTS_PER_OCTAVE)
    distance = max(abs(length), abs(origin)) * 2.0**octaves
    x = origin + np.copysign(distance, length)
    mass = np.abs(curve(x)) * distance
    known = np.flatnonzero(np.isfinite(mass))
    end = int(known.max(initial=0))
    if mass[end] <= _TAIL_TOLERANCE * mass[known].max(initial=0.0):
        return float(x[end]), 0.0
    if end < len(x) - 1:
        raise FitError(
            "The integral diverges or is undefined: the curve has not fallen to 0 by "
            f"x = {x[end]:.3g}, and has no finite value farther out."
        )
    # If the curve falls as x^−(1 + q), the area beyond x is x·f(x) / q.
    earlier, q = -np.diff(np.log2(mass[end - 16 * _CUTS_PER_OCTAVE :: 8 * _CUTS_PER_OCTAVE])) / 8
    if not (q > _EXPONENT_TOLERANCE and abs(earlier - q) < _EXPONENT_TOLERANCE * q):
        raise FitError(
            "The integral diverges: the curve does not fall to 0 fast enough as x goes to "
            f"{math.copysign(math.inf, length)}."
        )
    return float(x[end]), float(distance[end] / q)


def _bisect(curve: Curve, edges: Floats, length: float) -> tuple[Floats, Floats]:
    """Halve each cell until its last Legendre coefficients are negligible, or mere rounding."""

    def describe(x: float) -> str:
        return f"x = {x if abs(x) > EPSILON * length else 0:.10g}"

    middle, half = edges[:-1] / 2 + edges[1:] / 2, np.diff(edges / 2)
    to_legendre = np.linalg.inv(np.polynomial.legendre.legvander(_NODES, len(_NODES) - 1))
    weights = 2 * to_legendre[0]
    cells, has_values, settled = [], [], 0.0
    while len(middle):
        y = curve((middle[:, None] + half[:, None] * _NODES).ravel()).reshape(len(middle), -1)
        finite = np.isfinite(y)
        y[~finite] = 0.0  # a node may fall on a singularity that can be integrated
        size = np.abs(y) @ weights * half
        error = np.abs(y @ to_legendre[-2:].T).sum(axis=1) * half
        total = settled + size.sum()
        if len(undefined := middle[~finite.any(axis=1)]):
            raise FitError(
                f"The curve has no finite value at {describe(undefined[0])}, so no area there."
            )
        if not np.isfinite(total):
            raise FitError("The area is too large for a floating-point number.")
        rounding = 4 * EPSILON * np.maximum(np.abs(middle), _SMALLEST_X) * np.ptp(y, axis=1)
        split = error > _CELL_TOLERANCE * total + rounding
        split &= (half > EPSILON * length) | (np.abs(y).max(axis=1) < _POLE_HEIGHT)
        if 2 * split.sum() > _MOST_CELLS:
            if error.sum() > _TOTAL_TOLERANCE * total:
                raise FitError("The curve oscillates too often in this range to find its area.")
            split[:] = False
        cells.append(np.stack([middle, half, size, error])[:, ~split])
        has_values.append(finite[~split])
        settled += float(size[~split].sum())
        middle, half = middle[split], half[split] / 2
        middle, half = np.append(middle - half, middle + half), np.append(half, half)

    middle, half, size, error = np.hstack(cells)
    worst = error.argmax()
    near = np.abs(middle - middle[worst]) <= _POLE_RADIUS * half[worst]
    if error[worst] > max(_CELL_TOLERANCE * settled, _POLE_SHARE * size[near].sum()):
        raise FitError(f"The curve has a pole at {describe(middle[worst])}, so no area is given.")
    kept = np.vstack(has_values)
    return (middle[:, None] + half[:, None] * _NODES)[kept], (half[:, None] * weights)[kept]
