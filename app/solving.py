"""Solve one sample with a project's settings: the step that every route of the analysis shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from app.project import Project
from core.arrays import Floats
from core.bases import Basis
from core.equation import Equation, EquationFit, fit_equation
from core.evidence import FEWEST_POINTS, eased_lambda
from core.logistic import ClassFit, solve_logistic
from core.model import Fit, LinearModel
from core.objective import CrossEntropy, Objective, SquaredError
from core.points import Sample
from core.reduction import reduce_problem
from core.ridge import solve_ridge
from core.robust import reweight, tamed
from core.scaling import Scaling
from core.span import Span
from core.statistics import Uncertainty

_MOST_LAMBDA_ROUNDS = 30


@dataclass(frozen=True, eq=False)
class Solution:
    fit: Fit
    objective: Objective | None  # None for an equation, which has no descent
    weighted: Fit  # the last least-squares fit made; it differs from `fit` only if that is robust
    factors: Floats | float = 1.0  # what robustness multiplied the weights by
    uncertainty: Uncertainty | None = None  # where it does not follow from the RSS


def solve(
    project: Project,
    sample: Sample,
    span: Span,
    points: Callable[[], Sample],
    near: Fit | None = None,
    like: Scaling | None = None,
) -> Solution:
    """`points` gives the rows that `sample` stands for. `near` is a fit of almost the same data."""
    function, lam = project.choice.function, project.choice.lam
    if isinstance(function, Equation):
        fit: Fit = fit_equation(function, sample, span, near)
        return Solution(fit, None, fit)
    scaling = _scaling(function, span, sample, project.options.scale, like)
    if project.roles.classes:
        # Searching for λ takes a dozen fits, so during a drag it is held.
        lam = near.lam if near and lam is None else lam
        placed_alike = isinstance(near, ClassFit) and near.model.span is span and not near.separated
        start = near.coefficients if near and placed_alike else None
        solver: Callable[[float | None], Fit] = partial(solve_logistic, scaling, sample, near=start)
    else:
        solver = partial(solve_ridge, scaling)
    fit = solver(lam)
    clicked_in = project.data.standing.count < FEWEST_POINTS <= sample.count < 2 * FEWEST_POINTS
    if lam is None and clicked_in:
        fit = solver(eased_lambda(fit.lam, sample.count))
    objective = CrossEntropy if project.roles.classes else SquaredError
    return Solution(fit, objective(scaling, fit, points), fit)


def solve_robustly(project: Project, sample: Sample, span: Span, plain: Solution) -> Solution:
    """`sample` must be the points themselves."""
    last, lam = plain, plain.fit.lam
    rounds_left = _MOST_LAMBDA_ROUNDS * (project.choice.lam is None)
    like = plain.objective.scaling if plain.objective else None

    def solved(changed: Sample, lam: float | None) -> Solution:
        return solve(project.with_lambda(lam), changed, span, lambda: changed, last.fit, like)

    def refit(factors: Floats) -> Fit:
        """An automatic λ is chosen again each round until it settles, and is then held."""
        nonlocal last, lam, rounds_left
        if rounds_left:
            earlier, lam = lam, solved(tamed(sample, last.fit), None).fit.lam
            settled = abs(lam / earlier - 1) < 0.02 and rounds_left < _MOST_LAMBDA_ROUNDS - 3
            rounds_left = 0 if settled else rounds_left - 1
        last = solved(sample.reweighted(factors), lam)
        return last.fit

    factors, uncertainty = reweight(sample, plain.fit, refit)
    if last is plain:
        return plain
    # With the distant points pulled in, plain least squares has the same solution, and its A is
    # the one that Huber's errors need.
    fitted = last.fit.predict(sample.x)
    pulled = replace(sample, y=fitted + factors * (sample.y - fitted))
    same = solved(pulled, lam).fit
    fit = replace(last.fit, spread=same.spread, weight_spread=same.weight_spread, edf=same.edf)
    if isinstance(fit, EquationFit) and isinstance(plain.fit, EquationFit):
        fit = replace(fit, history=plain.fit.history)  # the later rounds only polish
    return Solution(fit, last.objective, last.fit, factors, uncertainty)


@lru_cache(maxsize=2)
def _scaling(basis: Basis, span: Span, sample: Sample, on: bool, like: Scaling | None) -> Scaling:
    """Remembered, so that a change of λ does not reduce the problem again."""
    return Scaling(reduce_problem(LinearModel(basis, span), sample), on, like)
