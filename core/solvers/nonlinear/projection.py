"""Variable projection: the cost of the searched parameters, with the weights at their best.

Every array here has one row a trial, so that many trials share each numpy call.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.numerics.arrays import EPSILON, Floats, Mask, triangular_factor
from core.numerics.progress import blocks
from core.solvers.nonlinear.separation import Limits, Separation

DEPENDENT = 1e-12  # a column that adds less than this share of itself to the others is rounding
_TRIAL_CELLS = 120_000


class LinearSolution(NamedTuple):
    weights: Floats
    free: Mask  # the weights that are neither on a bound nor made needless by others
    rss: Floats  # infinite where the equation has no value


class Linearisation(NamedTuple):
    """After a small step d in the searched parameters, the residual is target − slopes·d."""

    weights: Floats
    rss: Floats
    slopes: Floats
    target: Floats
    rounding: Floats  # the length of the rounding error in the residuals


@dataclass(frozen=True, eq=False)
class Projection:
    separation: Separation
    sample: Sample

    def solve(self, trials: Floats) -> LinearSolution:
        """The best weights for each trial."""
        width = len(self.separation.linear) + 1
        size = max(_TRIAL_CELLS // (width * len(self.sample.y)), 1)
        if len(trials) > size:
            pieces = [self.solve(trials[i : i + size]) for i in range(0, len(trials), size)]
            return LinearSolution(*map(np.concatenate, zip(*pieces, strict=True)))

        def fill(block: Floats, rows: slice) -> None:
            _fill(block, self.separation.parts(self._values(trials, rows)))
            np.subtract(self.sample.y[rows], block[:, -1], out=block[:, -1])

        triangle = weighted_triangles(self.sample, len(trials), width, fill)
        usable = np.isfinite(triangle).all(axis=(1, 2))
        triangle[~usable] = 0.0
        weights, free = _best_weights(triangle, self.separation.linear_limits)
        rss = np.square(_misfit(triangle, weights)).sum(axis=1)
        # Weights that cancel on a huge scale could pass rounding off as a better fit.
        rss += np.square(EPSILON * (triangle[:, :, :-1] * weights[:, None])).sum(axis=(1, 2))
        return LinearSolution(weights, free, np.where(usable & np.isfinite(rss), rss, np.inf))

    def measure(self, trials: Floats) -> Linearisation:
        """The cost and its slopes, from which all that the weights can absorb is taken out."""
        separation, linear = self.separation, len(self.separation.linear)
        weights, free, rss = self.solve(trials)

        def fill(block: Floats, rows: slice) -> None:
            values = self._values(trials, rows)
            values.update(zip(separation.linear, weights.T[:, :, None], strict=True))
            _fill(block, separation.parts_and_slopes(values))
            block[:, -1] = self.sample.y[rows] - block[:, -1]
            block[:, -1] -= (weights[:, None] @ block[:, :linear])[:, 0]
            block[:, :linear] *= free[:, :, None]
            without_overflow(block[:, linear:-1])

        triangle = weighted_triangles(self.sample, len(trials), linear + trials.shape[1] + 1, fill)
        usable = np.isfinite(rss) & np.isfinite(triangle).all(axis=(1, 2))
        triangle[~usable] = 0.0
        sizes = lengths(triangle)
        slopes = triangle[:, linear:-1, linear:-1]
        slopes *= (lengths(slopes) > DEPENDENT * sizes[:, linear:-1])[:, None]
        reach = (sizes[:, :-1] * np.abs(np.hstack([weights, trials]))).sum(axis=1)
        rounding = EPSILON * (reach + self.sample.squares**0.5)
        rss = np.where(usable, np.square(sizes[:, -1]), np.inf)
        return Linearisation(weights, rss, slopes, triangle[:, linear:-1, -1], rounding)

    def determines(self, position: Floats) -> bool:
        """Whether every searched parameter still has an effect here."""
        measured = self.measure(position[None])
        effect = lengths(measured.slopes)[0] * np.where(position, np.abs(position), np.inf)
        return bool((effect > 1e-6 * np.sqrt(measured.rss) + 100 * measured.rounding).all())

    def _values(self, trials: Floats, rows: slice) -> dict[str, Floats]:
        values = self.separation.bound.input_values(self.sample.x[:, rows])
        values.update(zip(self.separation.searched, trials.T[:, :, None], strict=True))
        return values


def weighted_triangles(
    sample: Sample, trials: int, width: int, fill: Callable[[Floats, slice], None]
) -> Floats:
    """R of each trial's weighted columns, which `fill` writes a block of rows at a time."""
    # Starting from zeros leaves a zero column's row empty, so the columns after it lose nothing.
    triangle: Floats = np.zeros((trials, width, width))
    for rows in blocks(len(sample.y), width):
        weight = sample.weight[rows]
        stack = np.empty((trials, width, width + len(weight)))
        stack[:, :, :width] = triangle.mT
        fill(stack[:, :, width:], rows)
        stack[:, :, width:] *= np.sqrt(weight)
        triangle = triangular_factor(stack.mT)
    return triangle


def lengths(matrices: Floats) -> Floats:
    """The length of each column, safe from overflow and underflow."""
    return np.asarray(np.hypot.reduce(matrices, axis=-2, initial=0.0))


def without_overflow(slopes: Floats) -> None:
    """Where a curve has gone flat, as far along a logistic, its slope comes out as 0 × ∞."""
    slopes[~np.isfinite(slopes)] = 0.0


def _fill(block: Floats, columns: Sequence[Floats]) -> None:
    for position, column in enumerate(columns):
        block[:, position] = column


def _misfit(triangle: Floats, weights: Floats) -> Floats:
    return np.asarray(triangle[:, :, -1] - (triangle[:, :, :-1] @ weights[:, :, None])[:, :, 0])


def _best_weights(triangle: Floats, limits: Limits) -> tuple[Floats, Mask]:
    """Least squares within bounds: hold each weight that meets one, and free any pulled back."""
    sizes = lengths(triangle)[:, :-1]
    needed = np.abs(triangle.diagonal(0, 1, 2)[:, :-1]) > DEPENDENT * sizes + 1e-300
    if not limits.any and needed.all():
        return np.linalg.solve(triangle[:, :-1, :-1], triangle[:, :-1, -1:])[:, :, 0], needed
    weights, loose = limits.clip(np.zeros(sizes.shape)), np.ones_like(needed)
    for _ in range(10 * sizes.shape[1] + 1):
        rest = np.dstack([triangle[:, :, :-1] * loose[:, None], _misfit(triangle, weights)])
        rest = triangular_factor(np.hstack([np.zeros_like(rest), rest]))
        free = np.abs(rest.diagonal(0, 1, 2)[:, :-1]) > DEPENDENT * sizes + 1e-300
        system = np.where(free[:, None] & free[:, :, None], rest[:, :-1, :-1], np.eye(len(free.T)))
        move = np.linalg.solve(system, rest[:, :-1, -1:] * free[:, :, None])[:, :, 0]
        wall = np.where(move > 0, limits.high, limits.low)
        room = np.where(move != 0, (wall - weights) / move, np.inf)
        share = room.min(axis=1, keepdims=True, initial=1.0)
        crossed = room <= share
        weights = np.where(crossed, wall, limits.clip(weights + share * move))
        pull = (_misfit(triangle, weights)[:, None] @ triangle[:, :, :-1])[:, 0]
        freed = ~loose & ~limits.blocked(weights, pull) & ~crossed.any(axis=1, keepdims=True)
        if not (crossed | freed).any():
            break
        loose = (loose & ~crossed) | freed
    return weights, free & loose
