"""The mean squared error of an equation, which may have many minima."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.descent.objective import TOLERANCE, Objective, Rest
from core.descent.parameters import ParameterScaling
from core.descent.residuals import ResidualRows
from core.functions.equation.binding import BoundEquation
from core.numerics.arrays import EPSILON, Floats, Indices, Random
from core.numerics.progress import checkpoint
from core.numerics.qr import COLLINEAR
from core.solvers.nonlinear.projection import column_norms
from core.solvers.nonlinear.separation import separate

_MOST_ROWS = 2000
_MOST_BEND = 0.7  # the change in a unit column of the Jacobian, over a weight's reach
_MOST_SHRINKINGS = 40
_RANDOM_REACHES = 2.0  # the sd of a random start; enough to leave the fit's basin at times
_RANDOM_GAP = 10.0  # the most J − J* at a random start, over the variance of y
_VISIBLE_GAP = 1e-3  # likewise; a curve nearer than this looks like the fit
_STATIONARY = 1e-8  # of J − J*: a smaller predicted gain is no way down
_OTHER_BASIN = 0.05  # likewise; in the fit's own basin the predicted gain is about J − J*
_SAME_COST = 1e-6  # relative; the search leaves up to a tenth of this ungained
_SAME_PLACE = 0.05  # of y's sd, in scaled weights
_FLAT = 1e-3  # of a parameter's effect at the fit


@dataclass(frozen=True, eq=False)
class EquationObjective(Objective):
    """Nothing is computed until it is asked for. Curvatures are Gauss–Newton's, at the fit.

    For many points J is J* + mean (f − f*)² on a stratified subsample, which has the same minimum.
    """

    is_convex = False

    bound: BoundEquation

    @property
    def is_prepared(self) -> bool:
        return "initial_gap" in vars(self)

    def prepare(self) -> None:
        _ = self.lipschitz, self.tolerance, self.distance, self._newton, self.initial_gap

    @property
    def count(self) -> int:
        return self.points().count

    @property
    def names(self) -> list[str]:
        return self._scaling.names

    @property
    def nonlinear_names(self) -> list[str]:
        return separate(self.bound).nonlinear

    @property
    def scaling_name(self) -> str:
        return "decorrelated" if self._scaling.decorrelates else "scaled"

    @property
    def model_key(self) -> Hashable:
        return self.bound.equation

    def to_coefficients(self, weights: Floats) -> Floats:
        return self._scaling.to_coefficients(weights)

    def from_coefficients(self, coefficients: Floats) -> Floats:
        return self._scaling.from_coefficients(coefficients)

    def clip(self, weights: Floats) -> Floats:
        return self._scaling.clip(weights)

    @cached_property
    def minimum(self) -> float:
        """As `evaluate` rounds it."""
        return self.evaluate(self.solution)[0]

    @cached_property
    def start(self) -> Floats:
        """The given values, unless they look like the fit; else each weight moved by its reach."""
        given, least = self._scaling.given_start, self.minimum + _VISIBLE_GAP * self._spread**2
        if given is not None and least < self.evaluate(given)[0] < np.inf:
            return self.clip(given)
        return self._displaced(self._reaches, self._spread**2)

    def random_start(self, random: Random) -> Floats:
        offsets = _RANDOM_REACHES * self._reaches * random.normal(size=self.size)
        return self._displaced(offsets, _RANDOM_GAP * self._spread**2)

    @property
    def distance(self) -> float:
        return float(np.median(np.abs(self._reaches))) if self.size else 0.0

    @cached_property
    def tolerance(self) -> float:
        terms = np.abs(self.fit.coefficients) @ self._scaling.effects
        rounding = 4 * EPSILON * float(terms)  # of a fitted value
        return max(TOLERANCE * self._spread**2, rounding * (rounding + self.minimum**0.5))

    def rest(self, weights: Floats, cost: float, gradient: Floats) -> Rest | None:
        gap, slack = cost - self.minimum, _SAME_COST * self.minimum + self.tolerance
        if not -slack <= gap <= self.tolerance:
            if not self._gain(weights, gradient) <= _STATIONARY * abs(gap):
                return None
            if abs(gap) > slack:
                return "lower" if gap < 0 else "plateau" if self._is_flat(weights) else "local"
        moved = np.linalg.norm(self._jacobian.T @ (weights - self.solution))
        return "converged" if moved <= _SAME_PLACE * self._spread else "equivalent"

    def is_in_another_basin(self, weights: Floats, cost: float, gradient: Floats) -> bool:
        return self._gain(weights, gradient) < _OTHER_BASIN * (cost - self.minimum)

    @cached_property
    def curvatures(self) -> Floats:
        singular = np.linalg.svd(self._jacobian, compute_uv=False)
        return np.asarray(2 * singular[singular > COLLINEAR] ** 2)

    @cached_property
    def point_lipschitz(self) -> float:
        return 2 * self._rows.count * float(np.square(self._jacobian).sum(axis=0).max())

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        cost, gradient = self._evaluate(self._rows, weights)
        return cost + self._floor, gradient

    def batch_gradient(self, weights: Floats, rows: Indices) -> Floats:
        return self._evaluate(ResidualRows.of(self.bound, self.points(), rows), weights)[1]

    @np.errstate(all="ignore")
    def excess_cost(self, plane: Floats, offsets: Floats) -> Floats:
        weights = self.solution + (plane @ offsets).T
        coefficients, costs = self.to_coefficients(weights), np.empty(len(weights))
        for part in np.array_split(
            np.arange(len(costs)), len(costs) * self._rows.count // 50_000 + 1
        ):
            checkpoint()
            costs[part] = self._rows.costs(coefficients[part])
        allowed = np.isfinite(costs) & (self.clip(weights) == weights).all(axis=1)
        return np.where(allowed, costs + self._floor - self.minimum, np.nan)

    @np.errstate(all="ignore")
    def _evaluate(self, rows: ResidualRows, weights: Floats) -> tuple[float, Floats]:
        coefficients = self.to_coefficients(weights)
        residuals, jacobian = rows.linearise(coefficients)
        gradient = 2 * (jacobian @ residuals) @ self._scaling.derivative(coefficients)
        return float(residuals @ residuals), gradient

    @cached_property
    def _rows(self) -> ResidualRows:
        sample, count = self.points(), self.count
        if count <= _MOST_ROWS:
            return ResidualRows.of(self.bound, sample, np.arange(count))
        # A fixed stride would alias waves; the ends are where an equation is likeliest to fail.
        places = np.arange(_MOST_ROWS) + np.random.default_rng(0).random(_MOST_ROWS)
        ends = sample.x.argmin(axis=1), sample.x.argmax(axis=1)
        rows = np.unique(np.concatenate([(places * count / _MOST_ROWS).astype(int), *ends]))
        return ResidualRows.of(self.bound, sample, rows).without_noise(self.fit.coefficients)

    @cached_property
    def _floor(self) -> float:
        """The part of J that the rows leave out."""
        return self.fit.cost if self.count > _MOST_ROWS else 0.0

    @cached_property
    def _scaling(self) -> ParameterScaling:
        fitted = self.fit.coefficients
        return ParameterScaling(self.bound, fitted, self._rows.linearise(fitted)[1])

    @cached_property
    def _jacobian(self) -> Floats:
        """At the fit, as (weights, residuals)."""
        return self._linearise(self.solution)[1]

    @np.errstate(all="ignore")
    def _linearise(self, weights: Floats) -> tuple[Floats, Floats]:
        coefficients = self.to_coefficients(weights)
        residuals, jacobian = self._rows.linearise(coefficients)
        return residuals, self._scaling.derivative(coefficients).T @ jacobian

    @cached_property
    def _newton(self) -> Floats:
        """N, with ‖N·gradient‖² the gain of a Newton step with the Hessian at the fit."""
        left, singular, _ = np.linalg.svd(self._jacobian, full_matrices=False)
        return np.asarray((left / (2 * np.where(singular > COLLINEAR, singular, 1.0))).T)

    def _gain(self, weights: Floats, gradient: Floats) -> float:
        step = self._newton @ self._scaling.unblocked(weights, gradient)
        return float(step @ step)

    def _is_flat(self, weights: Floats) -> bool:
        """Whether a parameter has lost its effect, as when a peak has left the data."""
        jacobian = self._rows.linearise(self.to_coefficients(weights))[1]
        return bool((column_norms(jacobian.T) < _FLAT * self._scaling.effects).any())

    @cached_property
    def _spread(self) -> float:
        """The sd of y, in the norm of the residuals; for a constant y, its size."""
        y, ones = (self._rows.whitened(values) for values in (self._rows.y, np.ones(1)))
        size, sd = np.linalg.norm(y), np.linalg.norm(y - ones * (ones @ y) / (ones @ ones))
        return float(sd if sd > COLLINEAR * size else size) or 1.0

    @cached_property
    def _reaches(self) -> Floats:
        """How far each weight can go with J still nearly quadratic, signed so that effects add."""
        reaches, moved = np.zeros(self.size), np.zeros(self._rows.count)
        for index, column in enumerate(self._jacobian):
            sign = np.sign(column @ moved) or -np.sign(self.solution[index]) or 1.0
            wanted, opposite = (self._reach(index, s * self._spread) for s in (sign, -sign))
            reaches[index] = wanted if 4 * abs(wanted) > abs(opposite) else opposite
            moved += reaches[index] * column
        return reaches

    @np.errstate(all="ignore")
    def _reach(self, index: int, step: float) -> float:
        at_fit = self._linearise(self.solution)[0]
        for _ in range(_MOST_SHRINKINGS):
            checkpoint()
            weights = self.clip(self.solution + step * np.eye(self.size)[index])
            step = float((weights - self.solution)[index])
            residuals, jacobian = self._linearise(weights)
            bend = np.linalg.norm(jacobian - self._jacobian, axis=1).max()
            # A whole turn of a phase restores the Jacobian, but is far from the tangent.
            off_tangent = np.linalg.norm(residuals - at_fit - step * self._jacobian[index])
            if bend <= _MOST_BEND and off_tangent <= _MOST_BEND * abs(step):
                return step
            step *= 0.25 if bend > 4 * _MOST_BEND else 0.7
        return 0.0

    def _displaced(self, offsets: Floats, most_gap: float) -> Floats:
        """The solution plus as much of `offsets` as keeps J − J* within `most_gap`."""
        for count in range(_MOST_SHRINKINGS):
            weights = self.clip(self.solution + offsets * 0.8**count)
            if self.evaluate(weights)[0] <= self.minimum + most_gap:
                return weights
        return self.solution
