"""Normally distributed noise: least squares."""

from dataclasses import dataclass, replace

import numpy as np

from core.data.points import Sample
from core.descent.objective import SquaredError
from core.functions.predictor import Fit
from core.inference.metrics import curve_metrics, leave_one_out_error
from core.inference.uncertainty import curve_uncertainty
from core.models.likelihood import Assessment, Likelihood, Residuals, Solution, scores_and_variances
from core.solvers.refinement import can_refine, refine
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling


@dataclass(frozen=True)
class Normal(Likelihood):
    symbol = "y"
    loss_name = "sum-of-squares error"
    loss_formula = "Σ (ŷ − y)²"
    error_name = "RMS error"
    objective = SquaredError
    is_least_squares = True

    error_bars: bool = False  # whether the points' weights come from them
    absolute_sigma: bool = False  # whether those are taken as they are, not scaled to the scatter

    def solve_ridge(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        return solve_ridge(scaling, lam)

    def summarise(self, solution: Solution, sample: Sample) -> Assessment:
        fit, absolute = solution.fit, self.error_bars and self.absolute_sigma
        estimated = solution.uncertainty or curve_uncertainty(fit, sample)
        uncertainty = curve_uncertainty(fit, sample, absolute_sigma=True) if absolute else estimated
        metrics = curve_metrics(fit, sample, estimated.noise, self.error_bars)
        return Assessment(solution, uncertainty, metrics)

    def assess(self, solution: Solution, sample: Sample) -> Assessment:
        fit, exact = solution.fit, solution.weighted is solution.fit
        refined = exact and can_refine(fit, sample.count)
        if refined:
            fit = refine(fit, sample)
        fitted, variance = scores_and_variances(replace(solution, fit=fit), sample)
        residuals = Residuals.of(sample, fitted)
        del fitted  # at ten million points every array counts
        if not refined:
            rss = sample.weighted_squares(residuals.values)
            # A reweighted fit keeps the cost of its last problem, which is what descent sees.
            cost = fit.cost + (rss - fit.loss) / sample.count if exact else fit.cost
            fit = replace(fit, loss=rss, cost=cost)
        solution, uncertainty, metrics, _ = self.summarise(replace(solution, fit=fit), sample)
        assert metrics is not None
        if not metrics.rss:  # what an exact fit misses is only rounding
            residuals = replace(residuals, values=np.zeros_like(residuals.values), largest=0.0)
        left_out = leave_one_out_error(sample, residuals.values, variance, solution.factors)
        return Assessment(solution, uncertainty, replace(metrics, loo_rmse=left_out), residuals)

    def validation_errors(self, fit: Fit, sample: Sample) -> tuple[float, float | None]:
        training = (fit.loss / sample.count) ** 0.5
        if len(sample.y) < sample.count:  # compressed: so many points have much the same leverage
            return training, training / (1 - fit.edf / sample.count)
        fitted, variance = fit.predict_with_variance(sample.x)
        return training, leave_one_out_error(sample, sample.y - fitted, variance)
