"""Variable projection: the RSS of the nonlinear parameters, with the linear weights solved for.

The first axis of every array is the trial, so that many trials share each numpy call.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.data.stack import Stack
from core.numerics.arrays import EPSILON, TINY, Floats, Indices, Mask, triangular_factor
from core.numerics.qr import COLLINEAR, blocked_qr, gram_schmidt
from core.solvers.nonlinear.separation import Limits, Separation

_MANY_TRIALS = 40  # from here Gram–Schmidt on a stack is quicker than LAPACK
_TRIAL_CELLS = 120_000
_LEAST_EFFECT = 1e-6  # relative to the residual norm; a parameter with less is undetermined


class LinearSolution(NamedTuple):
    weights: Floats
    free: Mask  # the weights that are neither on a bound nor collinear with others
    rss: Floats  # infinite where the equation has no value


class Linearisation(NamedTuple):
    """After a small step d in the nonlinear parameters, the residual is target − jacobian·d."""

    weights: Floats
    rss: Floats
    jacobian: Floats
    target: Floats
    rounding: Floats  # the norm of the rounding error in the residuals


@dataclass(frozen=True, eq=False)
class Projector:
    """A stack has a sample for each trial, as `held` has a value of each name that is left over."""

    separation: Separation
    sample: Sample | Stack
    held: dict[str, Floats] = field(default_factory=dict)
    is_reproducible: bool = False  # whether a trial must round as it does alone, which is slower

    @property
    def limits(self) -> Limits:
        return self.separation.limits

    def solve(self, trials: Floats) -> LinearSolution:
        """The best weights for each trial."""
        width = len(self.separation.linear) + 1

        def fill(block: Floats, rows: slice) -> None:
            _fill(block, self.separation.parts(self._values(trials, rows)))
            np.subtract(self.sample.y[..., rows], block[:, -1], out=block[:, -1])

        triangle = self._triangles(len(trials), width, fill)
        usable = np.isfinite(triangle).all(axis=(1, 2))
        triangle[~usable] = 0.0
        weights, free = _bounded_least_squares(triangle, self.separation.linear_limits)
        rss = np.square(_residuals(triangle, weights)).sum(axis=1)
        # Add the rounding error, or huge weights that cancel could seem to fit better.
        rss += np.square(EPSILON * (triangle[:, :, :-1] * weights[:, None])).sum(axis=(1, 2))
        return LinearSolution(weights, free, np.where(usable & np.isfinite(rss), rss, np.inf))

    def linearise(self, trials: Floats, which: Indices | None = None) -> Linearisation:
        """The RSS and Kaufman's Jacobian, from which the linear columns are projected out."""
        separation, linear = self.separation, len(self.separation.linear)
        weights, free, rss = self.solve(trials)

        def fill(block: Floats, rows: slice) -> None:
            values = self._values(trials, rows)
            values.update(zip(separation.linear, weights.T[:, :, None], strict=True))
            _fill(block, separation.parts_and_jacobian(values))
            block[:, -1] = self.sample.y[..., rows] - block[:, -1]
            block[:, -1] -= (weights[:, None] @ block[:, :linear])[:, 0]
            block[:, :linear] *= free[:, :, None]
            without_overflow(block[:, linear:-1])

        width = linear + trials.shape[1] + 1
        triangle = self._triangles(len(trials), width, fill)
        usable = np.isfinite(rss) & np.isfinite(triangle).all(axis=(1, 2))
        triangle[~usable] = 0.0
        sizes = column_norms(triangle)
        jacobian = triangle[:, linear:-1, linear:-1]
        jacobian *= (column_norms(jacobian) > COLLINEAR * sizes[:, linear:-1])[:, None]
        magnitude = (sizes[:, :-1] * np.abs(np.hstack([weights, trials]))).sum(axis=1)
        rounding = EPSILON * (magnitude + self.sample.squares**0.5)
        rss = np.where(usable, np.square(sizes[:, -1]), np.inf)
        return Linearisation(weights, rss, jacobian, triangle[:, linear:-1, -1], rounding)

    def _triangles(self, count: int, width: int, fill: Callable[[Floats, slice], None]) -> Floats:
        sample = self.sample
        if isinstance(sample, Stack) and count >= _MANY_TRIALS and not self.is_reproducible:
            empty = np.zeros((count, 0, width))
            return blocked_qr(empty, sample.weight, fill, sample.correlation, gram_schmidt)
        # Starting from zeros leaves a zero column's row empty, so later columns lose nothing.
        zeros = np.zeros((count, width, width))
        return blocked_qr(zeros, sample.weight, fill, sample.correlation)

    def _values(self, trials: Floats, rows: slice) -> dict[str, Floats]:
        values = self.separation.bound.input_values(self.sample.x[..., rows]) | self.held
        values.update(zip(self.separation.nonlinear, trials.T[:, :, None], strict=True))
        return values


@dataclass(frozen=True, eq=False)
class Projection(Projector):
    """Every trial is on the same sample."""

    sample: Sample

    @property
    def rss_rounding(self) -> float:
        """Differences in RSS up to this are rounding, with a wide margin."""
        return 1000 * self.sample.rounding_squares

    def solve(self, trials: Floats) -> LinearSolution:
        size = max(_TRIAL_CELLS // ((len(self.separation.linear) + 1) * len(self.sample.y)), 1)
        if len(trials) <= size:
            return super().solve(trials)
        pieces = [self.solve(trials[i : i + size]) for i in range(0, len(trials), size)]
        return LinearSolution(*map(np.concatenate, zip(*pieces, strict=True)))

    def determines(self, position: Floats) -> bool:
        """Whether every nonlinear parameter has an effect on the fit at this position."""
        local = self.linearise(position[None])
        effect = column_norms(local.jacobian)[0] * np.where(position, np.abs(position), np.inf)
        return bool((effect > _LEAST_EFFECT * np.sqrt(local.rss) + 100 * local.rounding).all())


def column_norms(matrices: Floats) -> Floats:
    """The Euclidean norm of each column, safe from overflow and underflow."""
    return np.asarray(np.hypot.reduce(matrices, axis=-2, initial=0.0))


def without_overflow(jacobian: Floats) -> None:
    """Zero, in place, derivatives that come out as 0 × ∞ where a curve is flat."""
    jacobian[~np.isfinite(jacobian)] = 0.0


def _fill(block: Floats, columns: Sequence[Floats]) -> None:
    for position, column in enumerate(columns):
        block[:, position] = column


def _residuals(triangle: Floats, weights: Floats) -> Floats:
    return np.asarray(triangle[:, :, -1] - (triangle[:, :, :-1] @ weights[:, :, None])[:, :, 0])


def _bounded_least_squares(triangle: Floats, limits: Limits) -> tuple[Floats, Mask]:
    """Bounded linear least squares: the weights, and which are free."""
    sizes = column_norms(triangle)[:, :-1]
    independent = np.abs(triangle.diagonal(0, 1, 2)[:, :-1]) > COLLINEAR * sizes + TINY
    if limits.any:
        return _active_set(triangle, sizes, limits)
    if independent.all():
        return _back_substituted(triangle), independent
    weights, is_plain = np.empty(sizes.shape), independent.all(axis=1)
    weights[is_plain], rest = _back_substituted(triangle[is_plain]), ~is_plain
    weights[rest], independent[rest] = _active_set(triangle[rest], sizes[rest], limits)
    return weights, independent


def _back_substituted(triangle: Floats) -> Floats:
    return np.linalg.solve(triangle[:, :-1, :-1], triangle[:, :-1, -1:])[:, :, 0]


def _active_set(triangle: Floats, sizes: Floats, limits: Limits) -> tuple[Floats, Mask]:
    weights, inactive = limits.clip(np.zeros(sizes.shape)), np.ones(sizes.shape, dtype=bool)
    for _ in range(10 * sizes.shape[1] + 1):
        rest = np.dstack([triangle[:, :, :-1] * inactive[:, None], _residuals(triangle, weights)])
        rest = triangular_factor(np.hstack([np.zeros_like(rest), rest]))
        free = np.abs(rest.diagonal(0, 1, 2)[:, :-1]) > COLLINEAR * sizes + TINY
        system = np.where(free[:, None] & free[:, :, None], rest[:, :-1, :-1], np.eye(len(free.T)))
        move = np.linalg.solve(system, rest[:, :-1, -1:] * free[:, :, None])[:, :, 0]
        bound = np.where(move > 0, limits.high, limits.low)
        room = np.where(move != 0, (bound - weights) / move, np.inf)
        fraction = room.min(axis=1, keepdims=True, initial=1.0)
        crossed = room <= fraction
        weights = np.where(crossed, bound, limits.clip(weights + fraction * move))
        downhill = (_residuals(triangle, weights)[:, None] @ triangle[:, :, :-1])[:, 0]
        freed = ~inactive & ~limits.blocked(weights, downhill) & ~crossed.any(axis=1, keepdims=True)
        if not (crossed | freed).any():
            break
        inactive = (inactive & ~crossed) | freed
    return weights, free & inactive
