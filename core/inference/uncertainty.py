"""Standard errors and intervals, from a fit's covariance."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit, Predictor
from core.inference.metrics import NO_FREEDOM, residual_squares
from core.numerics.arrays import Floats, Mask
from core.numerics.student import two_sided_quantile

SIDES = np.array([[-1.0], [1.0]])


class Estimate(NamedTuple):
    value: float
    std_error: float  # NaN where there is none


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
        """How many standard errors an interval reaches to each side."""
        quantile = two_sided_quantile(level, self.dof)
        return quantile if math.isfinite(quantile) else math.nan

    def errors(self, fit: Fit) -> Floats:
        return self.scale * fit.unscaled_errors

    def predict(self, fit: Fit, x: Floats, level: float) -> Prediction:
        """On the scale of the scores, for x of shape (inputs, points)."""
        y, variance = fit.predict_with_variance(x)
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            error = np.where(has_errors(fit.predictor, x), self.scale * np.sqrt(variance), np.nan)
            sd = np.hypot(error, self.noise)
            sides = SIDES * self.quantile(level)
            return Prediction(y, y + sides * error, y + sides * sd, sd)


def has_errors(predictor: Predictor, x: Floats) -> Mask:
    """Outside the data, a basis that levels off whatever they do has no standard error."""
    return predictor.domain.covers(x) if predictor.levels_off else np.ones(x.shape[1], dtype=bool)


def curve_uncertainty(fit: Fit, sample: Sample, absolute_sigma: bool = False) -> Uncertainty:
    """From s² = RSS / (m − edf), or from the error bars themselves."""
    if absolute_sigma:
        return Uncertainty(sample.unit_sigma, sample.unit_sigma)
    dof = sample.count - fit.edf
    if dof < NO_FREEDOM:
        return Uncertainty()
    noise = math.sqrt(residual_squares(fit, sample) / dof)
    return Uncertainty(noise, noise, dof)
