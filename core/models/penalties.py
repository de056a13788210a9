"""Penalties on the weights of a basis. A new one is a subclass of Penalty."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from core.data.points import Sample
from core.functions.predictor import Fit
from core.models.likelihood import Likelihood
from core.solvers.evidence import FEWEST_POINTS, blended_lambda
from core.solvers.logistic import solve_logistic
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling

MOST_LAMBDA = 1e100


@dataclass(frozen=True)
class Penalty(ABC):
    lam: float | None = 0.0  # None is automatic
    blended: bool = False  # an automatic λ changes gradually, as points are added one by one

    @abstractmethod
    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, near: Fit | None
    ) -> Fit:
        """The minimum of the mean loss plus this. `near` is a fit of almost the same data."""


@dataclass(frozen=True)
class Ridge(Penalty):
    """(λ/2) Σ wⱼ², on the scaled weights without the bias."""

    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, near: Fit | None
    ) -> Fit:
        lam, start = self.lam, None
        if near and not likelihood.is_least_squares:
            lam = near.lam if lam is None else lam  # searching for it takes a dozen fits
            same_basis = near.predictor.domain is scaling.reduction.predictor.domain
            start = near.coefficients if same_basis and not near.separated else None

        def solve(lam: float | None) -> Fit:
            if likelihood.is_least_squares:
                return solve_ridge(scaling, lam)
            return solve_logistic(scaling, sample, lam, start)

        fit = solve(lam)
        if lam is None and self.blended and FEWEST_POINTS <= sample.count < 2 * FEWEST_POINTS:
            return solve(blended_lambda(fit.lam, sample.count))
        return fit
