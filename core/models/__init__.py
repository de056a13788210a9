"""A model is a function, a likelihood and a penalty."""

from core.models.bernoulli import Bernoulli
from core.models.huber import Huber
from core.models.likelihood import Likelihood, Residuals
from core.models.model import LAMBDA, Model
from core.models.normal import Normal
from core.models.penalties import MOST_LAMBDA, Ridge

__all__ = [
    "LAMBDA", "MOST_LAMBDA", "Bernoulli", "Huber", "Likelihood", "Model", "Normal", "Residuals",
    "Ridge", "likelihood_for",
]  # fmt: skip


def likelihood_for(classes: bool, robust: bool, error_bars: bool, absolute: bool) -> Likelihood:
    return Bernoulli() if classes else (Huber if robust else Normal)(error_bars, absolute)
