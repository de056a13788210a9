"""Project → Analysis: the one pipeline behind the window and the command line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from app.columns import Roles, describe_skipped
from app.files.table import Table
from app.project import Project
from app.routes import (
    FEW_POINTS,
    check_magnitudes,
    has_summary,
    preview_sample,
    quick_sample,
    span_of,
    summary_sample,
    within_domain,
)
from app.solving import Solution, solve, solve_robustly
from core.arrays import Floats
from core.dataset import Base, Dataset, whole_sample
from core.errors import FitError
from core.logistic import ClassFit, sigmoid
from core.model import Fit
from core.objective import Objective
from core.points import Sample
from core.refinement import can_refine, refine
from core.span import Span
from core.statistics import (
    Figures,
    Prediction,
    Uncertainty,
    class_figures,
    curve_figures,
    curve_uncertainty,
    leave_one_out_error,
)
from core.summary import summarise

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
    figures: Figures | None = None
    residuals: Residuals | None = None
    final: bool = False

    @property
    def fit(self) -> Fit:
        return self.solution.fit

    @property
    def objective(self) -> Objective | None:
        """What descent minimises; a rough preview offers none."""
        return self.solution.objective if self.figures else None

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
    data = within_domain(project)
    if not data.count:
        skipped = _skipped_notice(project.source.table, project.roles, data.base)
        reasons = (*skipped, *_domain_notice(project, data))
        raise FitError(" ".join(["There are no points to fit.", *reasons]))
    check_magnitudes(project, data)
    points, held = partial(whole_sample, data), anchor.model.span if anchor else None
    robust = project.options.robust and not project.roles.classes
    basis, many = project.choice.basis, data.count > FEW_POINTS

    def solved(sample: Sample, span: Span) -> Solution:
        return solve(project, sample, held or span, points, anchor)

    smoothness = None
    if many and basis and has_summary(project):
        rough, span = quick_sample(project, data)
        smoothness = basis.smoothness(held or span)
    if smoothness:
        summary = summarise(data.standing)
        if rest and not summary.is_ready_for(smoothness):
            yield Analysis(project, data, solved(rough, span))
        sample = summary_sample(summary.suited_to(smoothness), data)
        solution = solved(sample, span)
        if rest:
            quick = Analysis(project, data, solution)
            yield quick if robust else _with_curve_figures(quick, sample)
            if anchor and not robust:
                return  # a pass over every point would only hold up the drag
            rest()
    else:
        if many and rest:
            yield from _rough_preview(project, data, held, anchor)
            rest()
        span = span_of(points(), project.options.bias, project.names, None)
        solution = solved(points(), span)
    if robust:
        solution = solve_robustly(project, points(), held or span, solution)
    yield replace(_assess(project, data, solution), final=anchor is None)


def _rough_preview(
    project: Project, data: Dataset, held: Span | None, anchor: Fit | None
) -> Iterator[Analysis]:
    share = preview_sample(data, _PREVIEW_POINTS)
    span = held or span_of(share, project.options.bias, project.names, None)
    try:
        solution = solve(project, share, span, lambda: share, anchor)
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
    fitted, variance = replace(fit, spread=solution.weighted.spread).predict_with_variance(sample.x)
    if isinstance(fit, ClassFit):
        figures = class_figures(fit, sample, fitted, variance)
        uncertainty = Uncertainty() if fit.separated else Uncertainty(scale=1.0)
        residuals = Residuals.of(sample, sigmoid(fitted))
        return Analysis(project, data, solution, uncertainty, figures, residuals, final=True)

    residuals = Residuals.of(sample, fitted)
    misses = residuals.values
    del fitted  # at ten million points every array counts
    if not refined:
        rss = sample.weighted_squares(misses)
        # A robust fit keeps the cost of its reweighted problem, which is what descent sees.
        cost = fit.cost + (rss - fit.loss) / sample.count if exact else fit.cost
        fit = replace(fit, loss=rss, cost=cost)
    analysis = _with_curve_figures(Analysis(project, data, replace(solution, fit=fit)), sample)
    assert analysis.figures is not None
    if not analysis.figures.rss:  # what an exact fit misses is only rounding
        residuals = replace(residuals, values=np.zeros_like(misses), reach=0.0)
    loo = leave_one_out_error(sample, residuals.values, variance, solution.factors)
    figures = replace(analysis.figures, loo_rmse=loo)
    return replace(analysis, figures=figures, residuals=residuals, final=True)


def _with_curve_figures(analysis: Analysis, sample: Sample) -> Analysis:
    fit, error_bars = analysis.fit, analysis.data.placed.sigma is not None
    absolute = error_bars and analysis.project.options.absolute_sigma
    estimated = analysis.solution.uncertainty or curve_uncertainty(fit, sample)
    uncertainty = curve_uncertainty(fit, sample, absolute_sigma=True) if absolute else estimated
    figures = curve_figures(fit, sample, estimated.noise, error_bars)
    return replace(analysis, uncertainty=uncertainty, figures=figures)


@lru_cache(maxsize=2)
def _skipped_notice(table: Table, roles: Roles, base: Base) -> tuple[str, ...]:
    if base.usable.all():
        return ()
    return (describe_skipped(table, roles, np.flatnonzero(~base.usable)),)


def _domain_notice(project: Project, data: Dataset) -> tuple[str, ...]:
    if data is project.data:
        return ()
    rows = data.standing.excluded.minus(project.data.standing.excluded.rows).rows
    places = (", ".join(f"{v:.6g}" for v in data.point(row).x[:, 0]) for row in rows[:4].tolist())
    listed = "; ".join(places) + ("; …" if len(rows) > 4 else "")
    points = "1 point, which is" if len(rows) == 1 else f"{len(rows):,} points, which are"
    return (
        (f"The formula has no value, or too large a one, at {points} left out: x = {listed}.",)
        if len(rows)
        else ()
    )
