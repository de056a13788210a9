"""The record of a fit, which scripts, the window, the command line and the exports all read."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from core.data.dataset import Dataset, used_rows, whole_sample
from core.data.inputs import as_inputs
from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.descent.objective import Objective
from core.descent.problem import MOST_STEPS
from core.descent.run import Run
from core.descent.settings import DescentSettings
from core.errors import FitError
from core.functions.bases.basis import Form
from core.functions.predictor import Fit
from core.inference import readoff
from core.inference.metrics import Metrics
from core.inference.uncertainty import SIDES, Estimate, Prediction, Uncertainty, Unknown, has_errors
from core.models import Model, Residuals
from core.models.candidate import Candidate
from core.models.likelihood import Assessment, Likelihood, Solution
from core.numerics.arrays import Floats, Indices
from core.numerics.caching import cached_on_data
from core.numerics.progress import blocks
lazy from core.inference.derived import Quantity
lazy from core.inference.profile import Profiler
lazy from core.solvers.nonlinear.subsampling import stratified_sample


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
    first_uncertainty: Uncertainty = field(default_factory=Uncertainty)
    metrics: Metrics | None = None
    residuals: Residuals | None = None
    first_outliers: Indices = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    final: bool = False  # it is not a preview
    data_notices: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()  # of the search that chose the model, best first
    run: Run | None = None  # the descent that these weights come from, if any
    classes: tuple[Any, ...] = ()  # the labels of class 0 and class 1, where a script gave them
    completed: Callable[[], Assessment] | None = None  # diagnoses the noise, if that was put off

    def __repr__(self) -> str:
        return f"<FitResult: {self.model.function.describe()}, on {self.data.count:,} points>"

    @property
    def fit(self) -> Fit:
        return self.solution.fit

    @property
    def uncertainty(self) -> Uncertainty:
        return self.completed().uncertainty if self.completed else self.first_uncertainty

    @property
    def outlier_positions(self) -> Indices:
        """Among the fitted points."""
        return self.completed().outliers if self.completed else self.first_outliers

    @property
    def law(self) -> str | None:
        """The name of the law that the model is, if it is one."""
        named = self.model.function.law
        return named.title if named else None

    @property
    def quantities(self) -> tuple[str, ...]:
        """The formulas for `derive` that its law brings, such as a half-life."""
        named = self.model.function.law
        return named.law.derived if named else ()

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
        return self.first_uncertainty.errors(self.fit)

    @property
    def intervals(self) -> Floats:
        """Of the weights, as (weights, 2). An end that is never reached is ±inf."""
        return self.intervals_in("plain")

    @property
    def noise(self) -> str | None:
        """The kind that the intervals use; None for classes."""
        return self.uncertainty.kind if self.model.likelihood.is_least_squares else None

    @property
    def outliers(self) -> Indices:
        """The rows of the points that plainly distort the fit."""
        positions = self.outlier_positions
        return used_rows(self.data)[positions] if len(positions) else positions

    @property
    def notices(self) -> tuple[str, ...]:
        """Plain sentences on what was left out, and on what the data cannot determine."""
        return self.data_notices + self.fit.notices

    @property
    def objective(self) -> Objective | None:
        """What descent minimises; a rough preview has none."""
        return self.solution.objective if self.metrics else None

    @property
    def penalised_form(self) -> Form:
        """The form whose weights the penalty acts on. A scaled polynomial's are of powers of z."""
        return "centred" if self.model.scale else "plain"

    @property
    def removed(self) -> list[str]:
        """The terms of `penalised_form` whose weights the penalty set to 0."""
        terms = self.fit.predictor.terms_in(self.penalised_form)
        return [terms[index] for index in self.fit.removed]

    def estimates(self, form: Form) -> tuple[Floats, Floats]:
        """The weights of the functions of this form, and their standard errors."""
        if form == "plain":
            return self.weights, self.std_errors
        weights = self.fit.predictor.weights(self.fit.coefficients, form)
        if form == self.penalised_form:
            weights[list(self.fit.removed)] = 0.0  # the change of form leaves rounding there
        return weights, self._errors(self.fit.covariance_factor, form)

    def intervals_in(self, form: Form) -> Floats:
        """An equation's are profile intervals, which take many refits the first time."""
        if profiler := self.profiler:
            return profiler.intervals
        weights, errors = self.estimates(form)
        if self.uncertainty.mixing is not None:
            errors = self._errors(self.uncertainty.factor(self.fit), form)
        with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
            ends = (weights + SIDES * self.uncertainty.quantile(self.level) * errors).T
        return np.where(np.isfinite(ends), ends, np.nan)

    @np.errstate(all="ignore")  # an interval may reach as far as floats do
    def derive(self, text: str, with_interval: bool = True) -> Estimate:
        """A formula of the parameters. Its standard error is by the delta method."""
        fit, quantity = self.fit, Quantity.of(text, self.fit)
        value, gradient, errors = quantity.value, quantity.gradient(), self.std_errors
        if not math.isfinite(value):
            return Estimate(math.nan, math.nan)
        # A locked parameter has no error of its own, and adds none.
        used = np.flatnonzero((gradient != 0) & (fit.covariance_factor != 0).any(axis=1))
        if np.isnan(errors[used]).any() or not np.isfinite(gradient).all():
            return Estimate(value, math.nan)
        by_weights = fit.predictor.weights(np.eye(len(gradient)))[used]
        linear = self._estimate(value, gradient[used] @ by_weights)
        if not with_interval:  # which may take many refits
            return Estimate(*linear[:2])
        if len(used) == 1 and np.ptp(ends := self.intervals[used[0]]) > 0:
            return linear._replace(interval=quantity.range_over(int(used[0]), ends))
        profiled = self.profiler and self.profiler.of_formula(quantity.formula, value, gradient)
        return linear._replace(interval=profiled) if profiled else linear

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
            return Estimate(0.0, 0.0, (0.0, 0.0))
        rule = readoff.area_rule(self.predict, self._curve.predictor, start, end)
        return self._weighted_sum(*rule, [start, end])

    def reaches(self, y: float) -> Floats | None:
        """Every x within the data at which the curve reaches y; None if that is all of them."""
        return self._crossings(np.array([y]))[0]

    def unknowns(self, y: ArrayLike) -> list[Unknown]:
        """As `reaches` for each y, with the ranges of x over which each band holds it."""
        domain, levels = self._curve.predictor.domain, np.atleast_1d(np.asarray(y, dtype=float))
        found = self._crossings(levels)
        counts = [0 if x is None else len(x) for x in found]
        x = np.concatenate([np.empty(0), *(each for each in found if each is not None)])

        def ranges(band: str) -> list[Floats]:
            def edges(at: Floats) -> Floats:
                return np.asarray(getattr(self.predict_intervals(at), band))

            ends = readoff.held_ranges(edges, domain, x, np.repeat(levels, counts))
            return np.split(ends.T, np.cumsum(counts)[:-1])

        return list(map(Unknown, found, ranges("confidence"), ranges("prediction"), strict=True))

    def descend(self, settings: DescentSettings, steps: int | None = None) -> Self:
        """The result for the weights at which descent stops. It has errors only if it converged."""
        objective = self.solution.objective
        run = settings.start(settings.problem(objective))
        run.finish(MOST_STEPS if steps is None else steps)
        if run.is_diverging:
            raise DivergenceError(run)
        last, coefficients, _ = run.last
        weights = objective.to_reported(last.weights)
        fit = replace(self.fit, coefficients=coefficients, weights=weights, cost=last.cost)
        fit = replace(fit, removed=objective.removed(last.weights))
        found = self.model.likelihood.assess(
            replace(self.solution, fit=fit), whole_sample(self.data)
        )
        errors = (
            self.uncertainty if run.stop == "converged" else Uncertainty(kind=self.uncertainty.kind)
        )
        return replace(
            self,
            run=run,
            solution=found.solution,
            first_uncertainty=errors,
            first_outliers=self.outlier_positions,
            completed=None,
            metrics=found.metrics,
            residuals=found.residuals,
        )

    @property
    def profiler(self) -> Profiler | None:
        if self.model.function.is_linear or not self.uncertainty.scale > 0:
            return None
        if self.solution.profiler:
            return self.solution.profiler()
        return _profiler(self.solution, self.model, self.data, self.uncertainty, self.level)

    def _crossings(self, levels: Floats) -> list[Floats | None]:
        domain = self._curve.predictor.domain
        return readoff.crossings(self.predict, levels, domain.low[0], domain.high[0])

    def _errors(self, factor: Floats, form: Form) -> Floats:
        unscaled = np.hypot.reduce(self.fit.predictor.weights(factor, form), axis=1, initial=0.0)
        return np.where(np.isnan(self.std_errors), np.nan, self.uncertainty.scale * unscaled)

    def _estimate(self, value: float, gradient: Floats) -> Estimate:
        """By the delta method, from the gradient by the coefficients."""
        fit, uncertainty = self.fit, self.uncertainty
        error, allowed = (
            uncertainty.scale * math.hypot(*(gradient @ factor))
            for factor in (fit.covariance_factor, uncertainty.factor(fit))
        )
        reach = uncertainty.quantile(self.level) * allowed
        return Estimate(value, error, (value - reach, value + reach))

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
            return self._estimate(float(y @ factors), np.asarray(gradient))


@cached_on_data(1)
def _profiler(
    solution: Solution, model: Model, data: Dataset, uncertainty: Uncertainty, level: float
) -> Profiler:
    fit, sample = solution.fit, solution.working or whole_sample(data)
    with np.errstate(over="ignore"):  # the error of a parameter that has no effect
        factor = uncertainty.scale * uncertainty.factor(fit)
    if expected := expected_sample(sample, fit, uncertainty, model.likelihood):
        fit, sample = model.solve(expected, fit.predictor.domain, None, fit).fit, expected
    return Profiler(fit, sample, factor, uncertainty.quantile(level))


def expected_sample(
    sample: Sample, fit: Fit, uncertainty: Uncertainty, likelihood: Likelihood
) -> Sample | None:
    """Points on the curve, to profile where the sample's RSS is slow or does not suit the noise."""
    is_unweighted = uncertainty.mixing is not None
    if sample.count <= FEW_POINTS and not is_unweighted and not likelihood.resists_outliers:
        return None
    sample = stratified_sample(sample, FEW_POINTS, np.random.default_rng(0))
    sample = replace(sample, y=fit.predict(sample.x))
    return sample.with_sd(uncertainty.noise_at(sample.x, sample.y)) if is_unweighted else sample
