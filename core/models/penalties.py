"""Penalties on the weights of a basis. A new one is a subclass of Penalty."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from core.data.points import Sample
from core.functions.predictor import Fit
from core.models.likelihood import Likelihood
from core.solvers.scaling import Scaling

MOST_LAMBDA = 1e100


@dataclass(frozen=True)
class Penalty(ABC):
    lam: float | None = 0.0  # None is automatic

    @abstractmethod
    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, warm_start: Fit | None
    ) -> Fit:
        """The minimum of the mean loss plus this. `warm_start` is a fit of like data."""


@dataclass(frozen=True)
class Ridge(Penalty):
    """(λ/2) Σ wⱼ², on the scaled weights without the bias."""

    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, warm_start: Fit | None
    ) -> Fit:
        return likelihood.solve_ridge(scaling, sample, self.lam, warm_start)
