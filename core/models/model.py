"""A function, a likelihood and a penalty, and the solver that they call for.

What only an equation needs is imported on first use, so that a fit of a basis starts sooner.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import FEW_POINTS, order_by_x
from core.data.survey import Survey
from core.functions.bases import Basis
from core.functions.equation import Equation, bind_equation
from core.functions.function import Function
from core.functions.predictor import Fit, LinearPredictor
from core.models.huber import winsorised
from core.models.likelihood import Likelihood, Reweighting, Solution
from core.models.normal import Normal
from core.models.penalties import Penalty, Ridge
from core.numerics.caching import cached_on_data
from core.solvers.reduction import reduce_problem
from core.solvers.scaling import Scaling
lazy from core.data.compression import PanelLimits, compress_sample
lazy from core.descent.equation import EquationObjective
lazy from core.functions.equation.predictor import EquationPredictor
lazy from core.solvers.nonlinear.fitting import fit_equation

LAMBDA = "lambda"


@dataclass(frozen=True)
class Model:
    function: Function
    likelihood: Likelihood = field(default_factory=Normal)
    penalty: Penalty = field(default_factory=Ridge)
    bias: bool = True
    scale: bool = True  # whether the features are mean-scaled for the penalty and descent

    def with_lambda(self, lam: float | None) -> Model:
        return replace(self, penalty=replace(self.penalty, lam=lam))

    def with_setting(self, name: str, value: float) -> Model:
        """`name` is LAMBDA, or one of the function's settings."""
        if name == LAMBDA:
            return self.with_lambda(value)
        value = round(value) if self.function.settings()[name].whole else value
        return replace(self, function=self.function.adjusted(name, value))

    def solve(
        self,
        sample: Sample,
        domain: Domain,
        points: Callable[[], Sample] | None = None,
        warm_start: Fit | None = None,
        fixed_scaling: Scaling | None = None,
    ) -> Solution:
        """Minimise the cost with the sample's own weights.

        `points` gives the rows that a compressed sample stands for. `warm_start` is a fit of
        almost the same data. `fixed_scaling` lends its means and standard deviations.
        """
        points = points or (lambda: sample)
        if isinstance(self.function, Equation):
            return self.solution_of(fit_equation(self.function, sample, domain, warm_start), points)
        assert isinstance(self.function, Basis)
        scaling = _scaling(sample, self.function, domain, self.scale, fixed_scaling)
        fit = self.penalty.minimise(self.likelihood, scaling, sample, warm_start)
        objective = self.likelihood.objective(fit, points, scaling, self.penalty.term)
        return Solution(fit, objective, fit, scaling=scaling)

    def solution_of(self, fit: Fit, points: Callable[[], Sample]) -> Solution:
        """For an equation's least-squares fit."""
        assert isinstance(self.function, Equation)
        bound = bind_equation(self.function, fit.predictor.domain.names)
        return Solution(fit, EquationObjective(fit, points, bound), fit)

    def starting_sample(self, sample: Sample, domain: Domain) -> Sample:
        """What to solve before reweighting, so that far points do not lose a known minimum."""
        function = self.function
        if not (self.likelihood.reweights and isinstance(function, Equation) and function.found):
            return sample
        predictor = EquationPredictor(bind_equation(function, domain.names), domain)
        values = np.array([dict(function.found).get(name, np.nan) for name in predictor.terms])
        curve = predictor.predict(sample.x, values)
        return winsorised(sample, curve) if np.isfinite(curve).all() else sample

    def reweight(
        self,
        sample: Sample,
        domain: Domain,
        plain: Solution,
        survey: Survey,
        is_preview: bool = False,
        solved: Sample | None = None,
    ) -> Solution:
        """From `solve`'s solution to the likelihood's own. `sample` is every point.

        `solved` is what `plain` is the solution of, if that is not `sample`.
        """
        limits = self.panel_limits(sample.count, domain)

        def refit(changed: Sample, lam: float | None, warm_start: Solution) -> Solution:
            rows = changed
            if limits and changed.correlation is None:
                rows = compress_sample(changed, limits, order_by_x(survey.data))
            model = self.with_lambda(lam)
            return model.solve(rows, domain, lambda: changed, warm_start.fit, plain.scaling)

        lam, is_linear = self.penalty.lam, self.function.is_linear
        return self.likelihood.reweight(
            Reweighting(sample, solved or sample, plain, lam, refit, survey, is_linear, is_preview)
        )

    def panel_limits(self, count: int, domain: Domain) -> PanelLimits | None:
        """What a compression of so many points must meet; None if they are not to be compressed."""
        suits = count > FEW_POINTS and domain.inputs == 1 and self.likelihood.is_least_squares
        return self.function.panel_limits(domain) if suits else None


@cached_on_data(2)
def _scaling(
    sample: Sample, basis: Basis, domain: Domain, on: bool, fixed_scaling: Scaling | None
) -> Scaling:
    """Cached, so that a change of λ does not reduce the problem again."""
    return Scaling(reduce_problem(LinearPredictor(basis, domain), sample), on, fixed_scaling)
