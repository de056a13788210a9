"""The metrics of a fit. One that is undefined is None, never NaN."""

import math
from dataclasses import dataclass

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.numerics.arrays import Floats
lazy from core.numerics.chi_squared import upper_tail
lazy from core.solvers.logistic import cross_entropy, sigmoid

NO_FREEDOM = 1e-9  # degrees of freedom below this are rounding
_INTERPOLATION_TOLERANCE = 1e-16  # of Σy²
_LEVERAGE_TOLERANCE = 1e-11  # a leverage this near to 1 is 1
_LEAST_FREEDOM = 1e-12  # 1 − leverage, for a point of a class
_R_SQUARED_TOLERANCE = 1e-14


@dataclass(frozen=True)
class Metrics:
    count: int
    cost: float
    edf: float
    log_likelihood: float | None = None
    aicc: float | None = None
    bic: float | None = None
    test_error: float | None = None  # on fresh points, where the population is known
    # Curves
    rss: float | None = None
    r_squared: float | None = None
    rmse: float | None = None
    plain_rmse: float | None = None  # with every point counting alike, whatever its weight
    noise_sd: float | None = None
    beta: float | None = None
    loo_rmse: float | None = None
    chi_squared_per_dof: float | None = None
    chi_squared: float | None = None
    dof: float | None = None  # of χ²
    p_value: float | None = None  # the chance of a greater χ², if model and error bars are right
    # Classes
    log_loss: float | None = None
    accuracy: float | None = None
    loo_log_loss: float | None = None
    loo_accuracy: float | None = None
    confusion: tuple[tuple[int, int], tuple[int, int]] | None = None  # [actual][predicted]


def residual_squares(fit: Fit, sample: Sample) -> float:
    """The fit's RSS; 0 where it is only rounding."""
    interpolates = (
        fit.lam == 0
        and fit.edf >= sample.count
        and fit.loss < _INTERPOLATION_TOLERANCE * sample.squares
    )
    return 0.0 if interpolates or fit.loss <= sample.rounding_squares else fit.loss


def curve_metrics(fit: Fit, sample: Sample, noise: float, error_bars: bool) -> Metrics:
    """Every metric that needs no pass over the points."""
    count, rss = sample.count, residual_squares(fit, sample)
    total = sample.centred_squares if fit.predictor.domain.bias else sample.squares
    dof = count - fit.edf
    log_likelihood = None
    if rss:
        log_beta = math.log(count) - math.log(rss)
        log_likelihood = (count * (log_beta - math.log(2 * math.pi) - 1) + sample.log_weight) / 2
    chi_squared = finite(rss / sample.unit_sigma**2) if error_bars and dof > NO_FREEDOM else None
    return Metrics(
        count,
        max(fit.cost - (fit.loss - rss) / count, 0.0),
        fit.edf,
        log_likelihood,
        *_criteria(log_likelihood, fit.edf, count),
        rss=rss,
        r_squared=_r_squared(rss, total) if total > sample.rounding_squares else None,
        rmse=math.sqrt(rss / count),
        noise_sd=finite(noise),
        beta=finite(count / rss) if rss else None,
        chi_squared_per_dof=None if chi_squared is None else chi_squared / dof,
        chi_squared=chi_squared,
        dof=None if chi_squared is None else round(dof, 9),
        p_value=None if chi_squared is None else upper_tail(chi_squared, dof),
    )


def _r_squared(rss: float, total: float) -> float:
    return 0.0 if math.isclose(rss, total, rel_tol=_R_SQUARED_TOLERANCE) else 1 - rss / total


def leave_one_out_error(
    fit: Fit, sample: Sample, residuals: Floats, variance: Floats, factors: Floats | float = 1.0
) -> float | None:
    """None if some point alone settles a weight, so that the rest cannot predict it.

    `variance` is φᵀA⁻¹φ, and is used up. `factors` multiply the weights of a robust fit.
    """
    if fit.left_out_residuals:
        return math.sqrt(sample.weighted_squares(fit.left_out_residuals()) / sample.count)
    leverage = np.multiply(variance, sample.weight, out=variance)
    leverage *= factors
    if leverage.max() > 1 - _LEVERAGE_TOLERANCE:
        return None
    left_out = np.divide(residuals, np.subtract(1, leverage, out=leverage), out=leverage)
    return math.sqrt(sample.weighted_squares(left_out) / sample.count)


def class_metrics(fit: Fit, sample: Sample, scores: Floats, variance: Floats) -> Metrics:
    count, labels = len(scores), sample.y
    loss = float(cross_entropy(scores, labels).sum())
    cells = np.bincount(2 * (labels > 0) + (scores > 0), minlength=4).tolist()
    loo_loss = loo_accuracy = None
    if not fit.separated:
        # One Newton step away from the fit stands in for refitting without each point.
        p = sigmoid(scores)
        left_out = scores + (p - labels) * variance / np.maximum(
            1 - p * (1 - p) * variance, _LEAST_FREEDOM
        )
        loo_loss = float(cross_entropy(left_out, labels).mean())
        loo_accuracy = float(((left_out > 0) == (labels > 0)).mean())
    return Metrics(
        count,
        fit.cost,
        fit.edf,
        -loss,
        *_criteria(-loss, fit.edf, count),
        log_loss=loss / count,
        accuracy=(cells[0] + cells[3]) / count,
        loo_log_loss=loo_loss,
        loo_accuracy=loo_accuracy,
        confusion=((cells[0], cells[1]), (cells[2], cells[3])),
    )


def _criteria(
    log_likelihood: float | None, edf: float, count: int
) -> tuple[float | None, float | None]:
    """AICc and BIC, counting the effective parameters as statsmodels does: the noise aside."""
    if log_likelihood is None:
        return None, None
    room = count - edf - 1
    aicc = 2 * edf * count / room - 2 * log_likelihood if room > NO_FREEDOM else None
    return aicc, edf * math.log(count) - 2 * log_likelihood


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
