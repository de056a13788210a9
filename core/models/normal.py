"""Normally distributed noise: least squares."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.data.dataset import whole_sample
from core.data.points import Sample
from core.data.survey import Survey
from core.descent.linear import SquaredError
from core.functions.predictor import Fit
from core.inference.metrics import curve_metrics, leave_one_out_error
from core.inference.scatter import Scatter, TabulatedScatter
from core.inference.uncertainty import Uncertainty, curve_uncertainty
from core.models.likelihood import Assessment, Likelihood, Residuals, Solution, scores_and_variances
from core.noise.outliers import find_outliers
from core.numerics.arrays import Floats, Indices, stable_order
from core.solvers.refinement import can_refine, refine
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling
lazy from core.noise.diagnosis import diagnose
lazy from core.solvers.lasso import solve_lasso

_WILD = 4.0  # sds of the noise that was found; a nearer point is a part of that noise


@dataclass(frozen=True)
class Normal(Likelihood):
    name = "equal"
    symbol = "y"
    loss_name = "sum-of-squares error"
    loss_formula = "Σ (ŷ − y)²"
    error_name = "RMS error"
    objective = SquaredError
    is_least_squares = takes_error_bars = True

    error_bars: bool = False  # whether the points' weights come from them
    absolute_sigma: bool = False  # whether those are taken as they are, not scaled to the scatter

    @property
    def is_weighted(self) -> bool:
        return self.error_bars or (self.reweights and not self.resists_outliers)

    def solve_ridge(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        return solve_ridge(scaling, lam)

    def solve_lasso(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        return solve_lasso(scaling, sample, lam)

    def summarise(self, solution: Solution, sample: Sample) -> Assessment:
        fit, absolute = solution.fit, self.error_bars and self.absolute_sigma
        estimated = solution.uncertainty or curve_uncertainty(fit, sample)
        uncertainty = curve_uncertainty(fit, sample, absolute_sigma=True) if absolute else estimated
        metrics = curve_metrics(fit, sample, estimated.noise, self.error_bars)
        uncertainty = replace(uncertainty, kind=self.name if self.reweights else Normal.name)
        if not fit.has_errors:
            uncertainty = Uncertainty(kind=uncertainty.kind)
        elif solution.scatter:
            dof = uncertainty.dof / (1 + solution.scatter_parameters)
            noise = uncertainty.noise / sample.unit_sigma
            uncertainty = replace(uncertainty, noise=noise, dof=dof, scatter=solution.scatter)
        return Assessment(solution, uncertainty, metrics)

    def assess(self, solution: Solution, sample: Sample) -> Assessment:
        fit, working = solution.fit, solution.working or sample
        exact = solution.weighted is fit and solution.working is None
        refined = exact and can_refine(fit, sample.count)
        if refined:
            fit = refine(fit, sample)
        if working.correlation is None:
            fitted, variance = scores_and_variances(replace(solution, fit=fit), working)
        else:  # a point's neighbours know of its noise, so leaving it out would test nothing
            fitted, variance = fit.predict(working.x), None
        residuals = Residuals.of(working, fitted)
        del fitted  # at ten million points every array counts
        if not refined:
            rss = working.weighted_squares(residuals.values)
            # A reweighted fit keeps the cost of its last problem, which is what descent sees.
            cost = fit.cost + (rss - fit.loss) / sample.count if exact else fit.cost
            fit = replace(fit, loss=rss, cost=cost)
        found = self.summarise(replace(solution, fit=fit), working)
        assert found.metrics is not None
        if not found.metrics.rss:  # what an exact fit misses is only rounding
            residuals = replace(residuals, values=np.zeros_like(residuals.values), largest=0.0)
        if variance is not None:
            left_out = leave_one_out_error(
                fit, working, residuals.values, variance, solution.factors
            )
            found = found._replace(metrics=replace(found.metrics, loo_rmse=left_out))
        del variance
        outliers = self.outliers(fit, working, residuals.values)
        if working.x is not sample.x:  # it was moved, or sorted
            residuals = Residuals.of(sample, fit.predict(sample.x))
            if working.correlation is not None and len(outliers):
                outliers = np.sort(stable_order(sample.x[0])[outliers])
        assert found.metrics is not None
        plain = math.sqrt(float(residuals.values @ residuals.values) / len(residuals.values))
        metrics = replace(found.metrics, plain_rmse=plain)
        return found._replace(metrics=metrics, residuals=residuals, outliers=outliers)

    def outliers(self, fit: Fit, sample: Sample, residuals: Floats) -> Indices:
        """The positions of the points that distort the fit."""

        def design(rows: Indices) -> Floats:
            if sample.correlation is not None:  # leverages do not apply
                return np.zeros((0, len(rows)))
            whitened = fit.design_along(fit.covariance_factor, sample.x[:, rows])
            return np.asarray(whitened * np.sqrt(sample.weight[rows]))

        weighted = residuals * np.sqrt(sample.weight) if np.ptp(sample.weight) else residuals
        found = find_outliers(weighted, sample.count - fit.edf, design)
        return found.positions if found.distort else found.positions[:0]

    def with_error_bars(self, found: Assessment, survey: Survey, unit_sigma: float) -> Assessment:
        """With error bars, a new point has those of its neighbours."""
        if not self.error_bars:
            return found
        bars = self._error_bars(found.solution.fit, survey.spread.sample(unit_sigma), unit_sigma)
        noise = found.uncertainty.noise * unit_sigma
        noise /= found.solution.working.unit_sigma if found.solution.working else unit_sigma
        return found._replace(uncertainty=replace(found.uncertainty, noise=noise, scatter=bars))

    def _error_bars(self, fit: Fit, sample: Sample, unit_sigma: float) -> Scatter:
        """In units of `unit_sigma`."""
        return TabulatedScatter.of_weights(sample, fit)

    def validation_errors(self, fit: Fit, sample: Sample) -> tuple[float, float | None]:
        training = (fit.loss / sample.count) ** 0.5
        if len(sample.y) < sample.count:  # compressed: so many points have much the same leverage
            return training, training / (1 - fit.edf / sample.count)
        fitted, variance = fit.predict_with_variance(sample.x)
        return training, leave_one_out_error(fit, sample, sample.y - fitted, variance)


@dataclass(frozen=True)
class Auto(Normal):
    """Ordinary least squares, whose intervals allow for other noise if the residuals show it."""

    name = "auto"

    def diagnosed(self, found: Assessment, survey: Survey, unit_sigma: float) -> Assessment:
        if not self.diagnoses(found.uncertainty):
            return found
        fit = found.solution.fit
        uncertainty = diagnose(fit, found.uncertainty, survey, unit_sigma, self.error_bars)
        return self.under(found, uncertainty, survey)

    def diagnoses(self, textbook: Uncertainty) -> bool:
        return textbook.scale > 0 and not (self.error_bars and self.absolute_sigma)

    def under(self, found: Assessment, uncertainty: Uncertainty, survey: Survey) -> Assessment:
        """With the noise that was diagnosed, and without the outliers that it explains."""
        outliers = found.outliers
        if uncertainty.kind != Normal.name and len(outliers):
            points = whole_sample(survey.data)
            predicted = uncertainty.predict(found.solution.fit, points.x[:, outliers], 0.5)
            outliers = outliers[np.abs(points.y[outliers] - predicted.y) > _WILD * predicted.sd]
            outliers = outliers if len(outliers) == len(found.outliers) else outliers[:0]
        return found._replace(uncertainty=uncertainty, outliers=outliers)
