"""Standard errors and intervals, from a fit's covariance."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit, Predictor
from core.inference.metrics import NO_FREEDOM, residual_squares
from core.inference.scatter import Scatter
from core.numerics.arrays import Floats, Mask
from core.numerics.student import two_sided_quantile
lazy from core.inference.mixture import mixture_interval

FEWEST_DOF = 2  # with fewer, intervals are too wide to say anything
SIDES = np.array([[-1.0], [1.0]])


class Estimate(NamedTuple):
    value: float
    std_error: float  # NaN where there is none
    interval: tuple[float, float] = (math.nan, math.nan)


class Prediction(NamedTuple):
    """Each interval is a (2, points) array of low and high ends, NaN where there is none."""

    y: Floats
    confidence: Floats
    prediction: Floats
    sd: Floats  # of the predictive distribution


class Unknown(NamedTuple):
    """The x at which a curve reaches some y. Each interval is (len(x), 2), and may reach ±inf."""

    x: Floats | None  # None if that is every x
    confidence: Floats
    prediction: Floats


class Rival(NamedTuple):
    """Another model that the data allow."""

    weight: float  # beside the winner's 1
    fit: Fit
    uncertainty: Uncertainty


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The coefficients' covariance is scale² A⁻¹, and a new point scatters by noise × `scatter`.

    Where the fit was not weighted for its noise, the intervals use scale² F M Mᵀ Fᵀ instead, with
    A⁻¹ = F Fᵀ and M the `mixing`. Standard errors never do.
    """

    scale: float = math.nan
    noise: float = math.nan
    dof: float = math.inf
    noise_dof: float | None = None  # where the noise is known better or worse than the errors
    scatter: Scatter = field(default_factory=Scatter)
    kind: str = "equal"  # the name of the noise
    mixing: Floats | None = None
    second_kind: str = ""  # a lesser one that was found beside it
    rivals: tuple[Rival, ...] = ()  # the bands allow for these

    def quantile(self, level: float) -> float:
        """How many standard errors an interval reaches to each side."""
        return _quantile(level, self.dof)

    def errors(self, fit: Fit) -> Floats:
        return self.scale * fit.unscaled_errors

    def factor(self, fit: Fit) -> Floats:
        """The covariance factor that the intervals use, before `scale`."""
        return fit.covariance_factor if self.mixing is None else fit.covariance_factor @ self.mixing

    def noise_at(self, x: Floats, fitted: Floats) -> Floats:
        return self.noise * self.scatter.at(x, fitted)

    def predict(self, fit: Fit, x: Floats, level: float) -> Prediction:
        """On the scale of the scores, for x of shape (inputs, points)."""
        y, variance = replace(fit, covariance_factor=self.factor(fit)).predict_with_variance(x)
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            error = np.where(has_errors(fit.predictor, x), self.scale * np.sqrt(variance), np.nan)
            noise = self.noise_at(x, y)
            reach: Floats = SIDES * self.quantile(level) * error
            if self.rivals:
                others = (own.predict(rival, x, level).confidence for _, rival, own in self.rivals)
                weights = np.array([1.0, *(rival.weight for rival in self.rivals)])
                reach = mixture_interval(weights, np.array([y + reach, *others]), level) - y
            wider = np.hypot(reach, _quantile(level, self.noise_dof or self.dof) * noise)
            return Prediction(y, y + reach, y + SIDES * wider, np.hypot(error, noise))


def _quantile(level: float, dof: float) -> float:
    quantile = two_sided_quantile(level, dof)
    return quantile if math.isfinite(quantile) else math.nan


def has_errors(predictor: Predictor, x: Floats) -> Mask:
    """Outside the data, a basis that levels off whatever they do has no standard error."""
    return predictor.domain.covers(x) if predictor.levels_off else np.ones(x.shape[1], dtype=bool)


def curve_uncertainty(fit: Fit, sample: Sample, absolute_sigma: bool = False) -> Uncertainty:
    """From s² = RSS / (m − edf), or from the error bars themselves."""
    if absolute_sigma:
        return Uncertainty(sample.unit_sigma, sample.unit_sigma)
    dof = sample.count - fit.edf
    if fit.lam and dof < FEWEST_DOF and (freedom := sample.count - fit.predictor.unpenalised) > 0:
        # The penalty is a prior on the weights, by which their sizes too tell of the noise.
        noise = math.sqrt(sample.count * fit.cost / freedom)
        return Uncertainty(noise, noise, max(freedom, FEWEST_DOF))
    if dof < NO_FREEDOM:
        return Uncertainty()
    noise = math.sqrt(residual_squares(fit, sample) / dof)
    return Uncertainty(noise, noise, dof)
