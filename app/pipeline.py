"""Project → Analysis: the one pipeline behind the window and the command line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from app.document.columns import Roles, describe_skipped
from app.document.project import Project
from app.document.table import Table
from core.data.compression import compress
from core.data.dataset import BasePoints, Dataset, whole_sample
from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import (
    FEW_POINTS,
    check_magnitudes,
    compressed_sample,
    domain_of,
    is_compressible,
    preview_sample,
    quick_sample,
    where_defined,
)
from core.descent.objective import Objective
from core.errors import FitError
from core.functions.predictor import Fit
from core.inference.metrics import (
    Metrics,
    Prediction,
    Uncertainty,
    class_metrics,
    curve_metrics,
    curve_uncertainty,
    leave_one_out_error,
)
from core.models.solving import Solution, solve, solve_robustly
from core.numerics.arrays import Floats
from core.solvers.logistic import ClassFit, sigmoid
from core.solvers.refinement import can_refine, refine

_PREVIEW_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Failure:
    """Why a project has no fit."""

    project: Project
    error: FitError


@dataclass(frozen=True, eq=False)
class Residuals:
    """Of the fitted points. Their ranges are found here, so that no plot has to."""

    against: Floats  # x; for several inputs, the prediction
    values: Floats
    extent: tuple[float, float]
    reach: float

    @staticmethod
    def of(sample: Sample, fitted: Floats) -> "Residuals":
        against, values = sample.x[0] if len(sample.x) == 1 else fitted, sample.y - fitted
        extent = float(against.min()), float(against.max())
        return Residuals(against, values, extent, float(max(values.max(), -values.min())))


@dataclass(frozen=True, eq=False)
class Analysis:
    """A preview has a curve, and figures only if it stands for every point. A final one has all."""

    project: Project
    data: Dataset  # the points that were fitted
    solution: Solution
    uncertainty: Uncertainty = field(default_factory=Uncertainty)
    metrics: Metrics | None = None
    residuals: Residuals | None = None
    final: bool = False

    @property
    def fit(self) -> Fit:
        return self.solution.fit

    @property
    def objective(self) -> Objective | None:
        """What descent minimises; a rough preview offers none."""
        return self.solution.objective if self.metrics else None

    @cached_property
    def notices(self) -> tuple[str, ...]:
        project = self.project
        skipped = _skipped_notice(project.source.table, project.roles, project.data.base)
        return (*skipped, *_domain_notice(project, self.data), *self.fit.notices)

    @cached_property
    def errors(self) -> Floats:
        """The weights' standard errors; NaN where there is none."""
        return self.uncertainty.errors(self.fit)

    @property
    def quantile(self) -> float:
        """How many standard errors an interval reaches to each side."""
        return self.uncertainty.quantile(self.project.options.level)

    def predict(self, x: Floats) -> Prediction:
        """For classes, in probabilities, with no prediction interval."""
        prediction = self.uncertainty.predict(self.fit, x, self.project.options.level)
        if not self.project.roles.classes:
            return prediction
        return prediction._replace(
            y=sigmoid(prediction.y), confidence=sigmoid(prediction.confidence)
        )

    def with_weights(self, weights: Floats, cost: float, converged: bool) -> "Analysis":
        """The final analysis of the scaled weights at which descent stopped."""
        assert self.objective is not None
        scaling = self.objective.scaling
        fit = replace(
            self.fit,
            coefficients=scaling.to_solve @ weights,
            weights=scaling.to_plain @ weights,
            cost=cost,
        )
        assessed = _assess(self.project, self.data, replace(self.solution, fit=fit))
        unknown = Uncertainty(noise=assessed.uncertainty.noise)
        return assessed if converged else replace(assessed, uncertainty=unknown)


def analyse(project: Project) -> Analysis:
    """The final analysis. Raises FitError if there is none."""
    *_, last = _stages(project, None, None)
    return last


def analyse_in_stages(
    project: Project, anchor: Fit | None, rest: Callable[[], None]
) -> Iterator[Analysis | Failure]:
    """Ever better analyses, the first of them quickly. `rest` is called before any long pass.

    During a drag `anchor` is the fit from before it: its range and scaling are held, and nothing
    is final.
    """
    try:
        yield from _stages(project, anchor, rest)
    except FitError as error:
        yield Failure(project, error)


def _stages(
    project: Project, anchor: Fit | None, rest: Callable[[], None] | None
) -> Iterator[Analysis]:
    """Without `rest` there are no previews."""
    data = where_defined(project)
    if not data.count:
        skipped = _skipped_notice(project.source.table, project.roles, data.base)
        reasons = (*skipped, *_domain_notice(project, data))
        raise FitError(" ".join(["There are no points to fit.", *reasons]))
    check_magnitudes(project, data)
    points, held = partial(whole_sample, data), anchor.predictor.domain if anchor else None
    robust = project.options.robust and not project.roles.classes
    basis, many = project.spec.basis, data.count > FEW_POINTS

    def solved(sample: Sample, domain: Domain) -> Solution:
        return solve(project, sample, held or domain, points, anchor)

    panel_limits = None
    if many and basis and is_compressible(project):
        rough, domain = quick_sample(project, data)
        panel_limits = basis.panel_limits(held or domain)
    if panel_limits:
        compression = compress(data.base_rows)
        if rest and not compression.is_ready_for(panel_limits):
            yield Analysis(project, data, solved(rough, domain))
        sample = compressed_sample(compression.suited_to(panel_limits), data)
        solution = solved(sample, domain)
        if rest:
            quick = Analysis(project, data, solution)
            yield quick if robust else _with_curve_metrics(quick, sample)
            if anchor and not robust:
                return  # a pass over every point would only hold up the drag
            rest()
    else:
        if many and rest:
            yield from _rough_preview(project, data, held, anchor)
            rest()
        domain = domain_of(points(), project.options.bias, project.names, None)
        solution = solved(points(), domain)
    if robust:
        solution = solve_robustly(project, points(), held or domain, solution)
    yield replace(_assess(project, data, solution), final=anchor is None)


def _rough_preview(
    project: Project, data: Dataset, held: Domain | None, anchor: Fit | None
) -> Iterator[Analysis]:
    share = preview_sample(data, _PREVIEW_POINTS)
    domain = held or domain_of(share, project.options.bias, project.names, None)
    try:
        solution = solve(project, share, domain, lambda: share, anchor)
    except FitError:
        return  # a share may lack what the whole has, such as a rare class
    yield Analysis(project, data, solution)


def _assess(project: Project, data: Dataset, solution: Solution) -> Analysis:
    """Everything that needs each point."""
    sample, fit = whole_sample(data), solution.fit
    exact = solution.weighted is fit  # neither robust nor the end of a descent
    refined = exact and not project.roles.classes and can_refine(fit, sample.count)
    if refined:
        fit = refine(fit, sample)
    # A robust fit's leverages are those of its last, reweighted problem.
    fitted, variance = replace(
        fit, covariance_factor=solution.weighted.covariance_factor
    ).predict_with_variance(sample.x)
    if isinstance(fit, ClassFit):
        metrics = class_metrics(fit, sample, fitted, variance)
        uncertainty = Uncertainty() if fit.separated else Uncertainty(scale=1.0)
        residuals = Residuals.of(sample, sigmoid(fitted))
        return Analysis(project, data, solution, uncertainty, metrics, residuals, final=True)

    residuals = Residuals.of(sample, fitted)
    misses = residuals.values
    del fitted  # at ten million points every array counts
    if not refined:
        rss = sample.weighted_squares(misses)
        # A robust fit keeps the cost of its reweighted problem, which is what descent sees.
        cost = fit.cost + (rss - fit.loss) / sample.count if exact else fit.cost
        fit = replace(fit, loss=rss, cost=cost)
    analysis = _with_curve_metrics(Analysis(project, data, replace(solution, fit=fit)), sample)
    assert analysis.metrics is not None
    if not analysis.metrics.rss:  # what an exact fit misses is only rounding
        residuals = replace(residuals, values=np.zeros_like(misses), reach=0.0)
    loo = leave_one_out_error(sample, residuals.values, variance, solution.factors)
    metrics = replace(analysis.metrics, loo_rmse=loo)
    return replace(analysis, metrics=metrics, residuals=residuals, final=True)


def _with_curve_metrics(analysis: Analysis, sample: Sample) -> Analysis:
    fit, error_bars = analysis.fit, analysis.data.edited.sigma is not None
    absolute = error_bars and analysis.project.options.absolute_sigma
    estimated = analysis.solution.uncertainty or curve_uncertainty(fit, sample)
    uncertainty = curve_uncertainty(fit, sample, absolute_sigma=True) if absolute else estimated
    metrics = curve_metrics(fit, sample, estimated.noise, error_bars)
    return replace(analysis, uncertainty=uncertainty, metrics=metrics)


@lru_cache(maxsize=2)
def _skipped_notice(table: Table, roles: Roles, base: BasePoints) -> tuple[str, ...]:
    if base.usable.all():
        return ()
    return (describe_skipped(table, roles, np.flatnonzero(~base.usable)),)


def _domain_notice(project: Project, data: Dataset) -> tuple[str, ...]:
    if data is project.data:
        return ()
    rows = data.base_rows.excluded.minus(project.data.base_rows.excluded.rows).rows
    places = (", ".join(f"{v:.6g}" for v in data.point(row).x[:, 0]) for row in rows[:4].tolist())
    listed = "; ".join(places) + ("; …" if len(rows) > 4 else "")
    points = "1 point, which is" if len(rows) == 1 else f"{len(rows):,} points, which are"
    return (
        (f"The formula has no value, or too large a one, at {points} left out: x = {listed}.",)
        if len(rows)
        else ()
    )
