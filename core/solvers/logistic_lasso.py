"""The lasso for classes, by the proximal Newton method."""

import math
from dataclasses import replace

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.functions.predictor import Fit
from core.numerics.arrays import TINY, Floats, Indices, Mask
from core.solvers.active_set import LassoRows
from core.solvers.cross_validation import best_lambda, folds
from core.solvers.design import Design
from core.solvers.lasso import lasso_fit
from core.solvers.logistic import check_classes, cross_entropy, loss_derivatives
from core.solvers.ridge import whitening
from core.solvers.scaling import Scaling

_MOST_STEPS, _MOST_SHORTENINGS = 200, 20
_EXACT, _ROUGH = 1e-13, 1e-5  # the gain, relative to the cost, at which Newton's method stops
_ZERO_COST = 1e-12  # a point; separated classes come this near to 0 only at a negligible λ
_EIGENVALUE_FLOOR = 1e-12  # relative to the largest; keeps the Hessian invertible
_DECADES = 4  # of λ to try; on separable classes the error falls for ever
_WARM_START_ABOVE = 8000  # with more points, start from the fit of a tenth of them


def solve_logistic_lasso(scaling: Scaling, sample: Sample, lam: float | None) -> Fit:
    """The minimum of the mean cross-entropy + (λ/2) Σ |wⱼ|, for λ > 0; None is automatic."""
    check_classes(sample)
    # The Hessian is formed in whitened coordinates, where it is well conditioned.
    design = Design(scaling.reduction.predictor, whitening(scaling, 0.0).solve, sample)
    if lam is None:
        lam = _cross_validated(scaling, design)
    newton = _converged(scaling, design, lam, _EXACT)
    return lasso_fit(scaling, newton.weights, newton.covariance_factor(), lam, newton.loss)


class _ProximalNewton:
    """Each step is the lasso of the loss's quadratic model. It goes on from its last weights."""

    def __init__(self, scaling: Scaling, design: Design, start: Floats | None = None) -> None:
        self._design, self._bias = design, scaling.reduction.predictor.bias
        # From scaled weights to whitened ones, which have the bias last.
        self._whiten = np.roll(scaling.design_factor, -int(self._bias), axis=0)
        self.weights = np.zeros(design.predictor.size) if start is None else start
        if start is None and self._bias:
            ones = float(np.clip(design.sample.y.mean(), _ZERO_COST, 1 - _ZERO_COST))
            self.weights[0] = math.log(ones / (1 - ones))
        self._point = loss_derivatives(design, self._whiten @ self.weights)

    @property
    def loss(self) -> float:
        return self._point.loss

    def steepest_slope(self) -> float:
        """Of the mean loss, by any penalised weight."""
        slopes = (self._point.gradient @ self._whiten)[self._bias :]
        return float(np.abs(slopes).max(initial=0.0)) / self._design.sample.count

    def losses_on(self, other: Design) -> float:
        position, labels = self._point.position, other.sample.y
        return sum(float(cross_entropy(position @ f, labels[rows]).sum()) for f, rows in other)

    def covariance_factor(self) -> Floats:
        return self._model.covariance_factor()

    def minimise(self, lam: float, tolerance: float) -> None:
        count = self._design.sample.count
        threshold = count * lam / 2

        def penalty(weights: Floats) -> float:
            return threshold * float(np.abs(weights[self._bias :]).sum())

        for _ in range(_MOST_STEPS):
            self._model = self._quadratic_model()
            trial, total = self._model.solve(threshold), self.loss + penalty(self.weights)
            slope = float(self._point.gradient @ self._whiten @ (trial - self.weights))
            gain = penalty(self.weights) - penalty(trial) - slope
            for _ in range(_MOST_SHORTENINGS):
                point = loss_derivatives(self._design, self._whiten @ trial)
                if point.loss + penalty(trial) <= total * (1 + _EXACT):
                    break
                trial = self.weights + (trial - self.weights) / 4
            else:
                return  # only rounding is left
            self.weights, self._point = trial, point
            if gain <= tolerance * total or total < _ZERO_COST * count:
                return

    def _quadratic_model(self) -> LassoRows:
        point = self._point
        curvatures, axes = np.linalg.eigh(point.hessian)
        floor = _EIGENVALUE_FLOOR * curvatures.max(initial=0.0) + TINY
        roots = np.sqrt(np.maximum(curvatures, floor))
        target = roots * (point.position @ axes) - point.gradient @ axes / roots
        rows = np.column_stack([(axes * roots).T @ self._whiten, target])
        return LassoRows(rows, self._bias, self.weights)


def _converged(scaling: Scaling, design: Design, lam: float, tolerance: float) -> _ProximalNewton:
    start, count = None, design.sample.count
    if count > _WARM_START_ABOVE:
        share = _part(design, np.sort(np.random.default_rng(0).integers(count, size=count // 10)))
        if np.ptp(share.sample.y):
            start = _converged(scaling, share, lam, _ROUGH).weights
    newton = _ProximalNewton(scaling, design, start)
    newton.minimise(lam, tolerance)
    return newton


def _cross_validated(scaling: Scaling, design: Design) -> float:
    """Of many points it uses some, and then scales λ as the noise in the gradient, by 1/√m."""
    count = design.sample.count
    if count > FEW_POINTS:
        shuffled = np.random.default_rng(0).permutation(count)
        by_class = shuffled[np.argsort(design.sample.y[shuffled], kind="stable")]
        design = _part(design, by_class[np.linspace(0, count - 1, FEW_POINTS).astype(int)])
    sample = design.sample
    parts = [
        (_ProximalNewton(scaling, _part(design, ~held)), _part(design, held))
        for held in folds(np.lexsort([*sample.x[::-1], sample.y]))
    ]

    def error(lam: float) -> float:
        for newton, _ in parts:
            newton.minimise(lam, _ROUGH)
        return sum(newton.losses_on(held) for newton, held in parts)

    largest = 2 * _ProximalNewton(scaling, design).steepest_slope() or 1.0
    return best_lambda(error, largest, _DECADES) * math.sqrt(sample.count / count)


def _part(design: Design, rows: Indices | Mask) -> Design:
    sample, y = design.sample, design.sample.y[rows]
    return replace(design, sample=Sample(sample.x[:, rows], y, sample.weight[rows], len(y)))
