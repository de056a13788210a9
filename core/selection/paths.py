"""Regularisation paths: each weight as a function of λ."""

from contextlib import suppress

import numpy as np

from core.data.sampling import preview_sample
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.screening import where_defined
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint

_MOST_POINTS = 4000
_VALUES = 60


def weight_paths(problem: FitProblem) -> tuple[Floats, Floats]:
    """Rising λ values, and a basis's scaled weights without the bias, as (weights, λ values).

    They are of the fit before any reweighting, and NaN at a λ that gives no fit.
    """
    model = problem.model
    data = where_defined(problem.data, model.function, problem.names)
    if not (data.count and model.function.is_linear):
        raise FitError("Paths need a basis, and points to fit.")
    sample, domain = problem.quick_sample(data, _MOST_POINTS)
    if data.count > _MOST_POINTS and not model.function.panel_limits(domain):
        sample = preview_sample(data, _MOST_POINTS)
    scaling = model.with_lambda(1.0).solve(sample, domain).scaling
    assert scaling is not None
    values = np.geomspace(*model.penalty.useful_range(scaling), _VALUES)
    paths = np.full((scaling.reduction.predictor.size, _VALUES), np.nan)
    for index, lam in enumerate(values.tolist()):
        checkpoint(index / _VALUES)
        with suppress(FitError):
            paths[:, index] = model.with_lambda(lam).solve(sample, domain).objective.solution
    return values, paths[int(domain.bias) :]
