"""The figures that describe a fit. One that is undefined is None, never NaN."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit, Predictor
from core.numerics.arrays import Floats, Mask
from core.numerics.student import two_sided_quantile
from core.solvers.logistic import ClassFit, cross_entropy, sigmoid

_NO_FREEDOM = 1e-9


@dataclass(frozen=True)
class Metrics:
    count: int
    cost: float
    edf: float
    log_likelihood: float | None = None
    aicc: float | None = None
    bic: float | None = None
    # Curves
    rss: float | None = None
    r_squared: float | None = None
    rmse: float | None = None
    noise_sd: float | None = None
    beta: float | None = None
    loo_rmse: float | None = None
    chi_squared_per_dof: float | None = None
    # Classes
    log_loss: float | None = None
    accuracy: float | None = None
    loo_log_loss: float | None = None
    loo_accuracy: float | None = None
    confusion: tuple[tuple[int, int], tuple[int, int]] | None = None  # [actual][predicted]


class Prediction(NamedTuple):
    """Each interval is a (2, points) array of low and high ends, NaN where there is none."""

    y: Floats
    confidence: Floats
    prediction: Floats
    sd: Floats  # of the predictive distribution


@dataclass(frozen=True)
class Uncertainty:
    """The weights' covariance is scale² A⁻¹; a new point of weight 1 also scatters by `noise`."""

    scale: float = math.nan
    noise: float = math.nan
    dof: float = math.inf

    def quantile(self, level: float) -> float:
        quantile = two_sided_quantile(level, self.dof)
        return quantile if math.isfinite(quantile) else math.nan

    def errors(self, fit: Fit) -> Floats:
        return self.scale * fit.unscaled_errors

    def predict(self, fit: Fit, x: Floats, level: float) -> Prediction:
        y, variance = fit.predict_with_variance(x)
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            error = np.where(has_errors(fit.predictor, x), self.scale * np.sqrt(variance), np.nan)
            sd = np.hypot(error, self.noise)
            sides = np.array([[-1.0], [1.0]]) * self.quantile(level)
            return Prediction(y, y + sides * error, y + sides * sd, sd)


def has_errors(predictor: Predictor, x: Floats) -> Mask:
    """Outside the data, a basis that levels off whatever they do has no standard error."""
    return predictor.domain.covers(x) if predictor.levels_off else np.ones(x.shape[1], dtype=bool)


def residual_squares(fit: Fit, sample: Sample) -> float:
    """The fit's RSS; 0 where it is only rounding."""
    interpolates = fit.lam == 0 and fit.edf >= sample.count and fit.loss < 1e-16 * sample.squares
    return 0.0 if interpolates or fit.loss <= sample.rounding_squares else fit.loss


def curve_uncertainty(fit: Fit, sample: Sample, absolute_sigma: bool = False) -> Uncertainty:
    if absolute_sigma:
        return Uncertainty(sample.unit_sigma, sample.unit_sigma)
    dof = sample.count - fit.edf
    if dof < _NO_FREEDOM:
        return Uncertainty()
    noise = math.sqrt(residual_squares(fit, sample) / dof)
    return Uncertainty(noise, noise, dof)


def curve_metrics(fit: Fit, sample: Sample, noise: float, error_bars: bool) -> Metrics:
    """Every figure that needs no pass over the points."""
    count, rss = sample.count, residual_squares(fit, sample)
    total = sample.centred_squares if fit.predictor.domain.bias else sample.squares
    dof = count - fit.edf
    log_likelihood = None
    if rss:
        log_beta = math.log(count) - math.log(rss)
        log_likelihood = (count * (log_beta - math.log(2 * math.pi) - 1) + sample.log_weight) / 2
    has_chi_squared = error_bars and dof > _NO_FREEDOM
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
        chi_squared_per_dof=finite(rss / sample.unit_sigma**2 / dof) if has_chi_squared else None,
    )


def _r_squared(rss: float, total: float) -> float:
    return 0.0 if math.isclose(rss, total, rel_tol=1e-14) else 1 - rss / total


def leave_one_out_error(
    sample: Sample, residuals: Floats, variance: Floats, factors: Floats | float = 1.0
) -> float | None:
    """None if some point alone settles a weight, so that the rest cannot predict it.

    `variance` is φᵀA⁻¹φ, and is used up. `factors` multiply the weights of a robust fit.
    """
    leverage = np.multiply(variance, sample.weight, out=variance)
    leverage *= factors
    if leverage.max() > 1 - 1e-11:
        return None
    left_out = np.divide(residuals, np.subtract(1, leverage, out=leverage), out=leverage)
    return math.sqrt(sample.weighted_squares(left_out) / sample.count)


def class_metrics(fit: ClassFit, sample: Sample, scores: Floats, variance: Floats) -> Metrics:
    count, labels = len(scores), sample.y
    loss = float(cross_entropy(scores, labels).sum())
    cells = np.bincount(2 * (labels > 0) + (scores > 0), minlength=4).tolist()
    loo_loss = loo_accuracy = None
    if not fit.separated:
        # One Newton step away from the fit stands in for refitting without each point.
        p = sigmoid(scores)
        left_out = scores + (p - labels) * variance / np.maximum(1 - p * (1 - p) * variance, 1e-12)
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
    aicc = 2 * edf * count / room - 2 * log_likelihood if room > _NO_FREEDOM else None
    return aicc, edf * math.log(count) - 2 * log_likelihood


def finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
