"""The lasso for least squares, solved on the reduction's small factor."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.functions.predictor import Fit
from core.numerics.arrays import Floats
from core.numerics.autoregression import whiten
from core.solvers.active_set import LassoRows
from core.solvers.cross_validation import best_lambda, folds
from core.solvers.scaling import Scaling

_NO_ERRORS = "Lasso gives no standard errors or bands."
_DECADES = 12  # of λ that cross-validation may try
_MOST_REFITS = 40  # with more points, leaving one out seldom changes which weights remain


def solve_lasso(scaling: Scaling, sample: Sample, lam: float | None) -> Fit:
    """The minimum of RSS/m + (λ/2) Σ |wⱼ|, for λ > 0; `lam` None is automatic."""
    reduction = scaling.reduction
    if lam is None:
        is_few = 1 < reduction.count == len(sample.y) <= FEW_POINTS
        error = _FoldError(scaling, sample) if is_few else _GeneralisedError(scaling)
        lam = best_lambda(error, largest_lambda(scaling), _DECADES)
    problem = _reduced(scaling)
    weights = problem.solve(reduction.count * lam / 4)
    fit = lasso_fit(scaling, weights, problem.covariance_factor(), lam, _rss(scaling, weights))
    if 1 < reduction.count <= _MOST_REFITS and sample.correlation is None:
        return replace(fit, left_out_residuals=partial(_left_out, scaling, sample, lam, weights))
    return fit


def largest_lambda(scaling: Scaling) -> float:
    """The least λ that removes every weight of a curve; 1 if any λ does."""
    pulls = scaling.reduction.target @ scaling.factor
    return 4 * float(np.abs(pulls).max(initial=0.0)) / scaling.reduction.count or 1.0


def lasso_fit(scaling: Scaling, weights: Floats, factor: Floats, lam: float, loss: float) -> Fit:
    """From the scaled weights. `factor` is of the weights that remain, and gives the leverages."""
    predictor = scaling.reduction.predictor
    bias, used = int(predictor.bias), weights != 0
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
        plain = scaling.to_plain[:, used] @ weights[used]
    return Fit(
        predictor,
        scaling.to_solve @ weights,
        scaling.to_solve @ factor,
        plain,
        np.full(len(weights), np.nan),
        lam,
        loss / scaling.reduction.count + lam / 2 * float(np.abs(weights[bias:]).sum()),
        loss,
        float(factor.shape[1]),
        (_NO_ERRORS,),
        has_errors=False,
        removed=tuple((bias + np.flatnonzero(~used[bias:])).tolist()),
    )


def _reduced(scaling: Scaling) -> LassoRows:
    reduction = scaling.reduction
    rows = np.column_stack([scaling.design_factor, reduction.design_target])
    return LassoRows(rows, reduction.predictor.bias)


def _rss(scaling: Scaling, weights: Floats) -> float:
    """With the best bias."""
    reduction = scaling.reduction
    misfit = scaling.factor @ weights[reduction.predictor.bias :] - reduction.target
    return reduction.floor + float(misfit @ misfit)


def _rows(scaling: Scaling, sample: Sample) -> Floats:
    """[1, scaled features, y] of each point, weighted so that their noise is alike."""
    predictor = scaling.reduction.predictor
    columns = np.vstack([scaling.to_solve.T @ predictor.design(sample.x), sample.y])
    if predictor.bias:  # an offset in y would only cost digits
        columns[-1] -= scaling.reduction.mean_y
    columns *= np.sqrt(sample.weight)
    if sample.correlation is not None:  # the innovations are independent, as folds must be
        columns = whiten(columns, sample.correlation)
    return columns.T


def _left_out(scaling: Scaling, sample: Sample, lam: float, weights: Floats) -> Floats:
    rows, bias = _rows(scaling, sample), scaling.reduction.predictor.bias
    refits = (LassoRows(np.delete(rows, i, axis=0), bias, weights) for i in range(len(rows)))
    others = np.array([refit.solve(len(rows) * lam / 4) for refit in refits])
    return np.asarray((rows[:, -1] - (rows[:, :-1] * others).sum(axis=1)) / np.sqrt(sample.weight))


class _FoldError:
    """The summed squared error of each fold, as the other folds predict it."""

    def __init__(self, scaling: Scaling, sample: Sample) -> None:
        rows, bias = _rows(scaling, sample), scaling.reduction.predictor.bias
        self._folds = [
            (LassoRows(rows[~held], bias), int((~held).sum()), rows[held])
            for held in folds(np.lexsort([sample.y, *sample.x[::-1]]))
        ]

    def __call__(self, lam: float) -> float:
        total = 0.0
        for problem, count, held in self._folds:
            misses = held[:, :-1] @ problem.solve(count * lam / 4) - held[:, -1]
            total += float(misses @ misses)
        return total


class _GeneralisedError:
    """Generalised cross-validation: leave-one-out with the mean leverage. It needs no points."""

    def __init__(self, scaling: Scaling) -> None:
        self._scaling, self._problem = scaling, _reduced(scaling)

    def __call__(self, lam: float) -> float:
        count = self._scaling.reduction.count
        weights = self._problem.solve(count * lam / 4)
        freedom = 1 - int(np.count_nonzero(weights)) / count
        return _rss(self._scaling, weights) / freedom**2 if freedom > 0 else math.inf
