"""Minimise ½‖A·w − b‖² + t‖w‖₁ by an active-set method (feature-sign search).

It ends at the exact minimum after finitely many steps. Coordinate descent would crawl on features
as collinear as the powers of x.
"""

import math

import numpy as np

from core.numerics.arrays import EPSILON, TINY, Floats, Indices, triangular_factor
from core.numerics.progress import checkpoint

_DEPENDENT = 1e-12  # a column with a smaller share outside the active ones is in their span
_SLACK = 1e-10  # relative to t; a column that passes t by less only ties with the active ones
_WORST_DOWNDATE = 1e6  # removing a column that is more collinear than this loses too many digits
_STEPS_A_COLUMN = 50  # far more than it takes; a guard against cycles that rounding could cause


class ActiveSet:
    """One A and b, for any t. Each solve starts from the last, so a path of t is cheap.

    It keeps T and an orthonormal Q with A[:, active]·T = Q, and updates both at each step.
    """

    _orthogonal: Floats  # Q
    _inverse: Floats  # T

    def __init__(self, matrix: Floats, target: Floats, start: Floats | None = None) -> None:
        self._matrix, self._target = matrix, target
        self._norms: Floats = np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0)) + TINY
        self._rounding = 8 * EPSILON * self._norms * float(np.linalg.norm(target))
        self._weights = np.zeros(matrix.shape[1]) if start is None else start.copy()
        self._signs = np.sign(self._weights)
        self.active: Indices = np.flatnonzero(self._weights)
        self._factorise()

    @property
    def inverse_factor(self) -> Floats:
        """T, with T·Tᵀ the inverse of the active columns' Gram matrix."""
        return self._inverse

    def solve(self, threshold: float) -> Floats:
        """The weights for t = `threshold`; those outside `active` are exactly 0."""
        seen: set[bytes] = set()
        for step in range(_STEPS_A_COLUMN * len(self._weights)):
            if step % 64 == 63:
                checkpoint()
            signs = self._signs[self.active]
            fitted = self._target @ self._orthogonal - threshold * (signs @ self._inverse)
            best = self._inverse @ fitted  # if no sign changes
            if (best * signs < 0).any():
                self._move_to_first_zero(best - self._weights[self.active])
                continue
            self._weights[self.active] = best
            pulls = (self._target - self._orthogonal @ fitted) @ self._matrix
            excess = np.abs(pulls) - threshold * (1 + _SLACK) - self._rounding
            excess[self.active] = 0.0
            column, pattern = (
                int((np.maximum(excess, 0) / self._norms).argmax()),
                self._signs.tobytes(),
            )
            if excess[column] <= 0 or pattern in seen:
                break
            seen.add(pattern)
            self._enter(column, math.copysign(1.0, pulls[column]))
        return self._weights.copy()

    def _enter(self, column: int, sign: float) -> None:
        inside, outside = self._split(column)
        length = math.sqrt(outside @ outside)
        if length <= _DEPENDENT * self._norms[column]:
            # It can take over from the active columns with the same fit and a smaller penalty.
            direction = -sign * (self._inverse @ inside)
            if not (direction * self._signs[self.active] < 0).any():
                return
            self._weights[column] = sign * self._move_to_first_zero(direction)
            self._signs[column], self.active = sign, np.append(self.active, column)
            self._factorise()
            return
        count = len(self.active)
        inverse = np.zeros((count + 1, count + 1))
        inverse[:count, :count] = self._inverse
        inverse[:count, count], inverse[count, count] = self._inverse @ inside / -length, 1 / length
        self._inverse = inverse
        self._orthogonal = np.concatenate([self._orthogonal, outside[:, None] / length], axis=1)
        self._signs[column], self.active = sign, np.append(self.active, column)

    def _split(self, column: int) -> tuple[Floats, Floats]:
        """Its coordinates in Q, and the rest of it. Gram–Schmidt is accurate if done twice."""
        inside = self._matrix[:, column] @ self._orthogonal
        outside = self._matrix[:, column] - self._orthogonal @ inside
        again = outside @ self._orthogonal
        return inside + again, outside - self._orthogonal @ again

    def _move_to_first_zero(self, direction: Floats) -> float:
        """Move the active weights until one reaches 0, and remove it. Returns the step's length."""
        falling = np.flatnonzero(direction * self._signs[self.active] < 0)
        lengths = np.abs(self._weights[self.active[falling]] / direction[falling])
        length = float(lengths.min())
        self._weights[self.active] += length * direction
        self._remove(int(falling[lengths.argmin()]))
        return length

    def _remove(self, position: int) -> None:
        column, kept = self.active[position], np.arange(len(self.active)) != position
        self._weights[column] = self._signs[column] = 0.0
        self.active = self.active[kept]
        mirror = self._inverse[position] * self._norms[column]
        length = math.sqrt(mirror @ mirror)
        if length > _WORST_DOWNDATE:
            self._factorise()
            return
        # After this Householder reflection only the last column of Q depends on the removed one.
        mirror[-1] += math.copysign(length, mirror[-1])
        scaled = mirror[:-1] * (2 / (mirror @ mirror))
        self._inverse, self._orthogonal = (
            each[:, :-1] - (each @ mirror)[:, None] * scaled
            for each in (self._inverse[kept], self._orthogonal)
        )

    def _factorise(self) -> None:
        """Afresh, by QR. If the active columns are dependent, start again from none."""
        self._orthogonal = np.zeros((len(self._target), 0))
        self._inverse = np.zeros((0, 0))
        if 0 < len(self.active) <= len(self._target):
            orthogonal, triangle = np.linalg.qr(self._matrix[:, self.active])
            if (np.abs(triangle.diagonal()) > EPSILON * self._norms[self.active]).all():
                self._orthogonal, self._inverse = orthogonal, np.linalg.inv(triangle)
                return
        self._weights[:] = self._signs[:] = 0.0
        self.active = self.active[:0]


class LassoRows:
    """The same problem for rows of [1, features, y], whose first weight is not penalised.

    Without a `bias` the rows are [features, y].
    """

    def __init__(self, rows: Floats, bias: bool, start: Floats | None = None) -> None:
        triangle, self._bias = triangular_factor(rows), int(bias)
        self._top, rest = triangle[: self._bias], triangle[self._bias :, self._bias :]
        self._set = ActiveSet(rest[:, :-1], rest[:, -1], None if start is None else start[bias:])

    def solve(self, threshold: float) -> Floats:
        weights = self._set.solve(threshold)
        if not self._bias:
            return weights
        top = self._top[0]
        return np.concatenate([[(top[-1] - top[1:-1] @ weights) / top[0]], weights])

    def covariance_factor(self) -> Floats:
        """F, with F·Fᵀ the inverse Gram matrix of the bias and the active features."""
        bias, active = self._bias, self._set.active
        factor = np.zeros((self._top.shape[1] - 1, bias + len(active)))
        factor[bias + active, bias:] = self._set.inverse_factor
        if bias:
            top = self._top[0]
            factor[0] = np.append(1.0, -top[1:-1] @ factor[1:, 1:]) / top[0]
        return factor
