"""Solve one sample with a project's settings: the step that every route of the analysis shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from app.document.project import Project
from core.data.domain import Domain
from core.data.points import Sample
from core.descent.objective import CrossEntropy, Objective, SquaredError
from core.functions.bases import Basis
from core.functions.equation import Equation, EquationFit, fit_equation
from core.functions.predictor import Fit, LinearPredictor
from core.inference.metrics import Uncertainty
from core.models.huber import reweight, winsorised
from core.numerics.arrays import Floats
from core.solvers.evidence import FEWEST_POINTS, eased_lambda
from core.solvers.logistic import ClassFit, solve_logistic
from core.solvers.reduction import reduce_problem
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling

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
    domain: Domain,
    points: Callable[[], Sample],
    near: Fit | None = None,
    like: Scaling | None = None,
) -> Solution:
    """`points` gives the rows that `sample` stands for. `near` is a fit of almost the same data."""
    function, lam = project.spec.function, project.spec.lam
    if isinstance(function, Equation):
        fit: Fit = fit_equation(function, sample, domain, near)
        return Solution(fit, None, fit)
    scaling = _scaling(function, domain, sample, project.options.scale, like)
    if project.roles.classes:
        # Searching for λ takes a dozen fits, so during a drag it is held.
        lam = near.lam if near and lam is None else lam
        placed_alike = (
            isinstance(near, ClassFit) and near.predictor.domain is domain and not near.separated
        )
        start = near.coefficients if near and placed_alike else None
        solver: Callable[[float | None], Fit] = partial(solve_logistic, scaling, sample, near=start)
    else:
        solver = partial(solve_ridge, scaling)
    fit = solver(lam)
    clicked_in = project.data.base_rows.count < FEWEST_POINTS <= sample.count < 2 * FEWEST_POINTS
    if lam is None and clicked_in:
        fit = solver(eased_lambda(fit.lam, sample.count))
    objective = CrossEntropy if project.roles.classes else SquaredError
    return Solution(fit, objective(scaling, fit, points), fit)


def solve_robustly(project: Project, sample: Sample, domain: Domain, plain: Solution) -> Solution:
    """`sample` must be the points themselves."""
    last, lam = plain, plain.fit.lam
    rounds_left = _MOST_LAMBDA_ROUNDS * (project.spec.lam is None)
    like = plain.objective.scaling if plain.objective else None

    def solved(changed: Sample, lam: float | None) -> Solution:
        return solve(project.with_lambda(lam), changed, domain, lambda: changed, last.fit, like)

    def refit(factors: Floats) -> Fit:
        """An automatic λ is chosen again each round until it settles, and is then held."""
        nonlocal last, lam, rounds_left
        if rounds_left:
            earlier, lam = lam, solved(winsorised(sample, last.fit), None).fit.lam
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
    fit = replace(
        last.fit,
        covariance_factor=same.covariance_factor,
        unscaled_errors=same.unscaled_errors,
        edf=same.edf,
    )
    if isinstance(fit, EquationFit) and isinstance(plain.fit, EquationFit):
        fit = replace(fit, history=plain.fit.history)  # the later rounds only polish
    return Solution(fit, last.objective, last.fit, factors, uncertainty)


@lru_cache(maxsize=2)
def _scaling(
    basis: Basis, domain: Domain, sample: Sample, on: bool, like: Scaling | None
) -> Scaling:
    """Remembered, so that a change of λ does not reduce the problem again."""
    return Scaling(reduce_problem(LinearPredictor(basis, domain), sample), on, like)
