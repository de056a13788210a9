"""The objectives of a basis, which are convex."""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.descent.objective import TOLERANCE, Objective
from core.descent.penalty_terms import PenaltyTerm, SquaredNorm
from core.numerics.arrays import EPSILON, Floats, Indices, Random, triangular_factor
from core.solvers.scaling import Scaling
lazy from core.solvers.design import Design
lazy from core.solvers.logistic import cross_entropy, sigmoid

_LANDSCAPE_POINTS = 1500
_ROUNDING = 1e-24  # of the initial J − J*; descent cannot resolve less
_VARIANCE_TOLERANCE = 1e-7  # of the variance of y


@dataclass(frozen=True, eq=False)
class LinearObjective(Objective):
    scaling: Scaling
    make_term: Callable[[Scaling, float], PenaltyTerm] = SquaredNorm

    @cached_property
    def term(self) -> PenaltyTerm:
        return self.make_term(self.scaling, self.fit.lam)

    @cached_property
    def solution(self) -> Floats:
        weights = self.from_coefficients(self.fit.coefficients)
        weights[list(self.fit.removed)] = 0.0  # the change of form leaves rounding there
        return weights

    @property
    def count(self) -> int:
        return self.scaling.reduction.count

    @property
    def names(self) -> list[str]:
        return self.fit.predictor.weight_names

    @property
    def scaling_name(self) -> str:
        return "scaled" if self.scaling.on else ""

    @property
    def model_key(self) -> Hashable:
        predictor = self.scaling.reduction.predictor
        return type(predictor.basis), *predictor.terms

    def to_coefficients(self, weights: Floats) -> Floats:
        return np.asarray(weights @ self.scaling.to_solve.T)

    def from_coefficients(self, coefficients: Floats) -> Floats:
        return np.asarray(coefficients @ self.scaling.from_solve.T)

    def to_reported(self, weights: Floats) -> Floats:
        return np.asarray(self.scaling.to_plain @ weights)

    def random_start(self, random: Random) -> Floats:
        scale = min(float(np.abs(self.solution).max(initial=0.0)), self.distance) or 1
        return random.normal(size=self.size) * scale

    @cached_property
    def tolerance(self) -> float:
        return max(TOLERANCE * self.initial_gap, 8 * EPSILON * self.minimum)

    @cached_property
    def curvatures(self) -> Floats:
        """The eigenvalues of J's Hessian, greatest first; for classes, of its upper bound."""
        stack = np.vstack([self._loss_curvature**0.5 * self._features, self._penalty])
        return np.asarray(np.linalg.svd(stack, compute_uv=False) ** 2)

    @property
    def _least_curvature(self) -> float:
        """Ignoring directions that do not affect J."""
        rank = self.size - self.scaling.unpenalised[1].shape[1]
        return float(self.curvatures[rank - 1]) if 0 < rank <= len(self.curvatures) else 0.0

    @cached_property
    def point_lipschitz(self) -> float:
        """The largest Lipschitz constant of one point's gradient, over the probe and the ends."""
        domain = self.fit.predictor.domain
        x = np.column_stack([domain.probe, domain.least, domain.greatest])
        features = self.scaling.to_solve.T @ self.scaling.reduction.predictor.design(x)
        steepest = float((features**2).sum(axis=0).max())
        weight, rho = self.points().weight, self.points().correlation
        if rho is not None and len(rho) > 1:
            weight = weight[1:] / (1 - rho[1:] ** 2)
        return self._loss_curvature * steepest * float(weight.max())

    def penalty_cost(self, weights: Floats) -> float:
        return self.term.cost(weights)

    def penalty_outline(self, pair: list[int]) -> Floats | None:
        return self.term.level_set(self.solution, pair)

    @cached_property
    def is_smooth(self) -> bool:
        return self.term.is_smooth

    def shrink(self, weights: Floats, rates: Floats | float) -> Floats:
        """Soft thresholding."""
        reach = rates * self.term.kinks
        return weights - np.minimum(np.maximum(weights, -reach), reach)

    def subgradient(self, weights: Floats, gradient: Floats) -> Floats:
        away_from_kinks = gradient + self.term.kinks * np.sign(weights)
        return np.where(weights == 0, self.shrink(gradient, 1.0), away_from_kinks)

    def removed(self, weights: Floats) -> tuple[int, ...]:
        return tuple(np.flatnonzero((weights == 0) & (self.term.kinks > 0)).tolist())

    def excess_cost(self, plane: Floats, offsets: Floats) -> Floats:
        excess = self._curved_excess(plane, offsets)
        if self.is_smooth:
            return excess
        # The smooth part still slopes at the minimum, where the kinked part balances it.
        moved = np.abs(self.solution[:, None] + plane @ offsets) - np.abs(self.solution)[:, None]
        rise = self._gradient_at_minimum @ plane @ offsets + self.term.kinks @ moved
        return np.asarray(np.maximum(excess + rise, 0))

    @abstractmethod
    def _curved_excess(self, plane: Floats, offsets: Floats) -> Floats:
        """How far J's smooth part is above its tangent plane at the minimum."""

    @cached_property
    def _gradient_at_minimum(self) -> Floats:
        return self.evaluate(self.solution)[1]

    def batch_gradient(self, weights: Floats, rows: Indices) -> Floats:
        features, sample = self._design.at(rows), self._design.sample
        y, weight = sample.y[rows], sample.weight[rows]
        if sample.correlation is not None:  # a row is then a point's innovation
            rho = sample.correlation[rows]
            share = rho * np.sqrt(sample.weight[rows - 1] / weight)
            features = features - share * self._design.at(rows - 1)
            y, weight = y - share * sample.y[rows - 1], weight / (1 - rho * rho)
        slopes = self._loss_slope(weights.dot(features), y) * weight
        return np.asarray(features.dot(slopes) / len(rows) + self._penalty_hessian.dot(weights))

    @property
    @abstractmethod
    def _loss_curvature(self) -> float:
        """The greatest second derivative of one point's loss."""

    @abstractmethod
    def _loss_slope(self, scores: Floats, y: Floats) -> Floats: ...

    @cached_property
    def _design(self) -> Design:
        return Design(self.scaling.reduction.predictor, self.scaling.to_solve, self.points())

    @cached_property
    def _features(self) -> Floats:
        """A small matrix M with MᵀM = ΦᵀΦ / m."""
        return self.scaling.design_factor / math.sqrt(self.count)

    @property
    def _penalty(self) -> Floats:
        return self.term.root

    @cached_property
    def _penalty_hessian(self) -> Floats:
        return np.asarray(self._penalty.T @ self._penalty)


@dataclass(frozen=True, eq=False)
class SquaredError(LinearObjective):
    """Evaluated from the QR reduction, so a step's cost is independent of the point count."""

    is_quadratic = True

    @property
    def _loss_curvature(self) -> float:
        return 2.0

    @cached_property
    def tolerance(self) -> float:
        """A large offset in y makes the first gap vast, so the variance of y sets a limit too."""
        reduction = self.scaling.reduction
        variance = (float(reduction.target @ reduction.target) + reduction.floor) / self.count
        rounding = max(_ROUNDING * self.initial_gap, 8 * EPSILON * self.minimum)
        return max(min(super().tolerance, _VARIANCE_TOLERANCE * variance), rounding)

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        matrix, to_gradient, target, floor = self._quadratic
        misfit = matrix.dot(weights)
        misfit -= target
        if not self.is_smooth:
            floor += float(self.term.kinks.dot(np.abs(weights)))
        return float(misfit.dot(misfit)) + floor, to_gradient.dot(misfit)

    def _curved_excess(self, plane: Floats, offsets: Floats) -> Floats:
        triangle = triangular_factor(self._quadratic[0] @ plane)
        return np.asarray(((triangle @ offsets) ** 2).sum(axis=0))

    def _loss_slope(self, scores: Floats, y: Floats) -> Floats:
        return 2 * (scores - y)

    @cached_property
    def _quadratic(self) -> tuple[Floats, Floats, Floats, float]:
        """J's smooth part is ‖matrix·w − target‖² + floor."""
        reduction = self.scaling.reduction
        data_rows = np.column_stack([self._features, reduction.design_target / self.count**0.5])
        penalty_rows = np.pad(self._penalty * 0.5**0.5, [(0, 0), (0, 1)])
        triangle = triangular_factor(np.vstack([data_rows, penalty_rows]))
        matrix = triangle[:, :-1].copy()
        return matrix, 2 * matrix.T.copy(), triangle[:, -1].copy(), reduction.floor / self.count


@dataclass(frozen=True, eq=False)
class CrossEntropy(LinearObjective):
    @property
    def _loss_curvature(self) -> float:
        return 0.25

    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        loss, gradient, labels = 0.0, np.zeros(self.size), self._design.sample.y
        for features, rows in self._design:
            scores = weights.dot(features)
            loss += float(cross_entropy(scores, labels[rows]).sum())
            gradient += features.dot(self._loss_slope(scores, labels[rows]))
        cost = loss / self.count + self.penalty_cost(weights)
        return cost, gradient / self.count + self._penalty_hessian.dot(weights)

    def _curved_excess(self, plane: Floats, offsets: Floats) -> Floats:
        """Estimated from a subsample of many points, corrected to keep the minimum in place."""
        rows = np.arange(0, self.count, -(-self.count // _LANDSCAPE_POINTS))
        features, labels = self._design.at(rows), self._design.sample.y[rows]
        scores, moves = self.solution @ features, features.T @ plane
        tangent = self._loss_slope(scores, labels) @ moves / len(rows)
        level = cross_entropy(scores, labels).mean()
        parts = np.array_split(offsets, offsets.shape[1] // 64 + 1, axis=1)
        losses = [cross_entropy(scores + (moves @ part).T, labels).mean(axis=1) for part in parts]
        loss = np.concatenate(losses)
        penalty = ((self._penalty @ plane @ offsets) ** 2).sum(axis=0) / 2
        return np.asarray(np.maximum(loss - level - tangent @ offsets + penalty, 0))

    def _loss_slope(self, scores: Floats, y: Floats) -> Floats:
        return sigmoid(scores) - y
