"""Two classes, labelled 0 and 1: logistic regression."""

from dataclasses import dataclass

from core.data.points import Sample
from core.descent.linear import CrossEntropy
from core.functions.predictor import Fit
from core.inference.metrics import class_metrics
from core.inference.uncertainty import Uncertainty
from core.models.likelihood import Assessment, Likelihood, Residuals, Solution, scores_and_variances
from core.numerics.arrays import Floats
from core.solvers.logistic import sigmoid, solve_logistic
from core.solvers.logistic_lasso import solve_logistic_lasso
from core.solvers.scaling import Scaling


@dataclass(frozen=True)
class Bernoulli(Likelihood):
    name = "classes"
    symbol = "p"
    loss_name = "cross-entropy"
    loss_formula = "Σ −y ln p − (1−y) ln(1−p)"
    error_name = "log loss"
    objective = CrossEntropy
    is_least_squares = False

    def mean(self, scores: Floats) -> Floats:
        return sigmoid(scores)

    def mean_slope(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def solve_ridge(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        if warm_start is None:
            return solve_logistic(scaling, sample, lam)
        same_basis = warm_start.predictor.domain is scaling.reduction.predictor.domain
        start = warm_start.coefficients if same_basis and not warm_start.separated else None
        # Searching for λ takes a dozen fits, so it is held.
        return solve_logistic(scaling, sample, warm_start.lam if lam is None else lam, start)

    def solve_lasso(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        held = warm_start.lam if warm_start and warm_start.lam else None  # as for ridge
        return solve_logistic_lasso(scaling, sample, held if lam is None else lam)

    def assess(self, solution: Solution, sample: Sample) -> Assessment:
        scores, variance = scores_and_variances(solution, sample)
        has_errors = solution.fit.has_errors and not solution.fit.separated
        return Assessment(
            solution,
            Uncertainty(scale=1.0) if has_errors else Uncertainty(),
            class_metrics(solution.fit, sample, scores, variance),
            Residuals.of(sample, sigmoid(scores)),
        )

    def validation_errors(self, fit: Fit, sample: Sample) -> tuple[float, float | None]:
        metrics = class_metrics(fit, sample, *fit.predict_with_variance(sample.x))
        return fit.loss / sample.count, metrics.loo_log_loss
