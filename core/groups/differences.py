"""Whether a parameter differs between groups: the extra-sum-of-squares F test."""

import math
from collections.abc import Sequence

import numpy as np

from core.data.dataset import whole_sample
from core.data.survey import Survey
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.bases import Basis
from core.functions.equation import Equation, bind_equation
from core.functions.predictor import Fit
from core.groups.apart import Group, plain_fits
from core.groups.noise import weighted
from core.groups.result import Difference, Outcome
from core.groups.sharing import typical_values
from core.inference.metrics import residual_squares
from core.numerics.arrays import Floats, Indices
from core.numerics.progress import part_of_work
from core.numerics.student import f_upper_tail
from core.result import FitResult
from core.solvers.nonlinear.joint import JointFit

_TOLERANCE = 1e-9  # of the RSS
# The share of the extra sum of squares that a fit may leave ungained. It grows after some steps,
# as a fit converges slowly only if it is very bad, and p is then all but 0.
_FINE, _PATIENCE, _GROWTH = 1e-7, 8, 2.5


def differences(parts: list[FitProblem], outcomes: Sequence[Outcome]) -> list[Difference]:
    """Among the groups that can be fitted alone. There is no test for classes or with a penalty."""
    model, results = parts[0].model, [each for each in outcomes if isinstance(each, FitResult)]
    if isinstance(model.function, Equation):
        return _of_equation(parts, model.function)
    assert isinstance(model.function, Basis)
    is_plain = model.likelihood.is_least_squares and model.penalty.lam == 0
    is_assessed = all(each.metrics for each in results)
    return _of_basis(results) if is_plain and model.function.has_fixed_terms and is_assessed else []


def _of_equation(parts: list[FitProblem], equation: Equation) -> list[Difference]:
    bound = bind_equation(equation.unshared(), parts[0].names)
    screened = (Group.of(part, len(bound.unlocked)) for part in parts)
    groups = [each for each in screened if isinstance(each, Group)]
    pairs = zip(groups, plain_fits(equation, groups), strict=True)
    fitted = {group: fit for group, fit in pairs if isinstance(fit, Fit)}
    if len(fitted) < 2:
        return []
    every, _, samples, domains = zip(*fitted, strict=True)
    values = np.array([fit.weights for fit in fitted.values()])
    found = {name: Difference(name, math.nan, math.nan) for name in bound.unlocked}
    try:
        apart = JointFit(bound, samples, domains, [], values).on(samples, _TOLERANCE)
        # The weights are those of the larger model, so that the two sums of squares compare.
        apart = weighted(parts[0].model.likelihood, apart, [*map(Survey, every)]).joint
        typical = typical_values(apart, [*fitted.values()])
    except FitError:
        return [*found.values()]
    dof = apart.count - len(fitted) * len(found)

    def slack(step: int, rss: Floats, which: Indices) -> Floats:
        share = _FINE * _GROWTH ** max(step - _PATIENCE, 0)
        return np.asarray(np.maximum(rss - apart.rss, 0.0) * share)

    for step, name in enumerate(found if apart.rss > apart.rounding_squares else ()):
        with part_of_work(step, len(found)):
            try:
                joint = apart.sharing([bound.parameters.index(name)], typical, _TOLERANCE, slack)
            except FitError:
                continue
        found[name] = _tested(name, joint.rss / apart.rss - 1, len(fitted) - 1, dof)
    return [*found.values()]


def _of_basis(results: list[FitResult]) -> list[Difference]:
    """In a linear model the extra sum of squares is Σ (w − w̄)² / v, and needs no refit.

    Where each group was reweighted by itself, v has its own noise in place of the pooled one.
    """
    results = [each for each in results if np.isfinite(each.fit.unscaled_errors).all()]
    is_pooled = not any(each.model.likelihood.reweights for each in results)
    results = [each for each in results if is_pooled or each.uncertainty.scale > 0]
    if len(results) < 2:
        return []
    dof, terms = sum(each.data.count - len(each.terms) for each in results), results[0].terms
    if is_pooled:
        samples = [whole_sample(each.data) for each in results]
        units = np.array([sample.unit_sigma for sample in samples])
        errors = np.array([each.fit.unscaled_errors for each in results]) * units[:, None]
        squares = [residual_squares(r.fit, s) for r, s in zip(results, samples, strict=True)]
        rss = float(squares @ units**-2.0)
    else:
        errors, rss = np.array([each.std_errors for each in results]), dof
    weights, precision = np.array([each.weights for each in results]), errors.min(axis=0) / errors
    mean = np.average(weights, axis=0, weights=precision**2)
    extra = np.square((weights - mean) / errors).sum(axis=0).tolist()
    return [
        _tested(term, each / rss if rss else math.nan, len(results) - 1, dof)
        for term, each in zip(terms, extra, strict=True)
    ]


def _tested(term: str, rise: float, constraints: int, dof: int) -> Difference:
    """`rise` is the extra sum of squares, over the RSS with nothing shared."""
    if dof <= 0 or math.isnan(rise):
        return Difference(term, math.nan, math.nan)
    f = max(rise, 0.0) * dof / constraints
    return Difference(term, f, f_upper_tail(f, constraints, dof))
