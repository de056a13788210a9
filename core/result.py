"""The record of a fit, which scripts, the window, the command line and the exports all read."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from core.data.dataset import Dataset, whole_sample
from core.data.inputs import as_inputs
from core.descent.objective import Objective
from core.descent.problem import MOST_STEPS
from core.descent.run import Run
from core.descent.settings import DescentSettings
from core.errors import FitError
from core.functions.bases.basis import Form
from core.functions.predictor import Fit
from core.inference import readoff
from core.inference.metrics import Metrics
from core.inference.uncertainty import SIDES, Estimate, Prediction, Uncertainty, has_errors
from core.models import Model, Residuals
from core.models.likelihood import Solution
from core.numerics.arrays import Floats
from core.numerics.progress import blocks


class DivergenceError(FitError):
    def __init__(self, run: Run) -> None:
        super().__init__(f"Descent diverged: the learning rate {run.problem.rate:g} is too large.")
        self.run = run


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """A fitted model. Methods take x as (points,) or (points, inputs), and answer on y's scale.

    A preview has `metrics` only if it stands for every point, and `residuals` only once it has
    been over them all.
    """

    model: Model
    data: Dataset  # the points that were fitted
    level: float  # of the intervals
    solution: Solution
    uncertainty: Uncertainty = field(default_factory=Uncertainty)
    metrics: Metrics | None = None
    residuals: Residuals | None = None
    final: bool = False  # it is not a preview
    data_notices: tuple[str, ...] = ()
    run: Run | None = None  # the descent that these weights come from, if any
    classes: tuple[Any, ...] = ()  # the labels of class 0 and class 1, where a script gave them

    def __repr__(self) -> str:
        return f"<FitResult: {self.model.function.describe()}, on {self.data.count:,} points>"

    @property
    def fit(self) -> Fit:
        return self.solution.fit

    @property
    def terms(self) -> list[str]:
        """The names of the weights: the bias first, or an equation's parameters."""
        return self.fit.predictor.terms

    @property
    def weights(self) -> Floats:
        """Of the plain functions, in the data's units."""
        return self.fit.weights

    @property
    def lam(self) -> float:
        return self.fit.lam

    @cached_property
    def std_errors(self) -> Floats:
        """NaN where a weight has none."""
        return self.uncertainty.errors(self.fit)

    @property
    def intervals(self) -> Floats:
        """The weights' confidence intervals, as (weights, 2)."""
        return self.estimates("plain")[2]

    @property
    def notices(self) -> tuple[str, ...]:
        """Plain sentences on what was left out, and on what the data cannot determine."""
        return self.data_notices + self.fit.notices

    @property
    def objective(self) -> Objective | None:
        """What descent minimises; a rough preview has none."""
        return self.solution.objective if self.metrics else None

    def estimates(self, form: Form) -> tuple[Floats, Floats, Floats]:
        """The weights of the functions of this form, their standard errors and their intervals."""
        fit, weights, errors = self.fit, self.weights, self.std_errors
        if form != "plain":
            weights = fit.predictor.weights(fit.coefficients, form)
            factor = fit.predictor.weights(fit.covariance_factor, form)
            unscaled = np.hypot.reduce(factor, axis=1, initial=0.0)
            errors = np.where(np.isnan(errors), np.nan, self.uncertainty.scale * unscaled)
        with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
            ends = weights + SIDES * self.uncertainty.quantile(self.level) * errors
        return weights, errors, ends.T

    def predict(self, x: ArrayLike) -> Floats:
        """For classes, the probability of class 1."""
        y = self.model.likelihood.mean(self.fit.predict(as_inputs(x, self.data.inputs)))
        return y if np.ndim(x) else y[0]

    def predict_intervals(self, x: ArrayLike) -> Prediction:
        """Classes have no prediction interval."""
        scores = self.uncertainty.predict(self.fit, as_inputs(x, self.data.inputs), self.level)
        mean = self.model.likelihood.mean
        return scores._replace(y=mean(scores.y), confidence=mean(scores.confidence))

    def slope(self, x: float) -> Estimate:
        return self._weighted_sum(*readoff.slope_rule(self._curve.predictor.domain, x), [x])

    def area(self, start: float, end: float) -> Estimate:
        """Either limit may be infinite. Raises FitError if the integral does not exist."""
        if start == end:
            return Estimate(0.0, 0.0)
        rule = readoff.area_rule(self.predict, self._curve.predictor, start, end)
        return self._weighted_sum(*rule, [start, end])

    def reaches(self, y: float) -> Floats | None:
        """Every x within the data at which the curve reaches y; None if that is all of them."""
        domain = self._curve.predictor.domain
        return readoff.crossings(self.predict, y, domain.low[0], domain.high[0])

    def descend(self, settings: DescentSettings, steps: int | None = None) -> Self:
        """The result for the weights at which descent stops. It has errors only if it converged."""
        if self.objective is None:
            raise FitError("An equation is fitted by its own search, not by descent.")
        run = settings.start(settings.problem(self.objective))
        run.finish(MOST_STEPS if steps is None else steps)
        if run.is_diverging:
            raise DivergenceError(run)
        scaling, last = self.objective.scaling, run.last.state
        weights = scaling.to_solve @ last.weights, scaling.to_plain @ last.weights
        fit = replace(self.fit, coefficients=weights[0], weights=weights[1], cost=last.cost)
        found = self.model.likelihood.assess(
            replace(self.solution, fit=fit), whole_sample(self.data)
        )
        if run.stop != "converged":
            found = found._replace(uncertainty=Uncertainty(noise=found.uncertainty.noise))
        return replace(self, run=run, **found._asdict())

    @property
    def _curve(self) -> Fit:
        if self.data.inputs > 1:
            raise FitError("Slopes, areas and x for a given y need a curve of one input.")
        return self.fit

    def _weighted_sum(self, x: Floats, factors: Floats, asked: list[float]) -> Estimate:
        """Σ factor · ŷ(x), by the delta method. The error is NaN unless each `asked` x has one."""
        fit = self.fit
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            y = self.predict(x)
            if not has_errors(fit.predictor, np.array([asked])).all():
                return Estimate(float(y @ factors), math.nan)
            slopes = factors * self.model.likelihood.mean_slope(y)
            gradient = sum(
                fit.predictor.design(x[None, rows], fit.coefficients) @ slopes[rows]
                for rows in blocks(len(x), len(fit.coefficients))
            )
            error = self.uncertainty.scale * math.hypot(*(gradient @ fit.covariance_factor))
            return Estimate(float(y @ factors), error)
