"""Penalties on the weights of a basis. A new one is a subclass, and an entry in PENALTIES."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from core.data.points import Sample
from core.descent.penalty_terms import AbsoluteNorm, PenaltyTerm, SquaredNorm
from core.functions.predictor import Fit
from core.models.likelihood import Likelihood
from core.solvers.scaling import Scaling
lazy from core.solvers.lasso import largest_lambda

MOST_LAMBDA = 1e100
_WIDEST_RANGE = 1e12  # of the λ that are worth showing


@dataclass(frozen=True)
class Penalty(ABC):
    name: ClassVar[str]  # as an option, and in projects
    effect: ClassVar[str]  # a sentence for the user
    is_sparse: ClassVar[bool] = False  # whether it sets weights to exactly 0

    lam: float | None = 0.0  # None is automatic

    @classmethod
    def starting_lambda(cls, lam: float | None) -> float | None:
        """The λ to have when this penalty is chosen for a model that had `lam`."""
        return lam

    @abstractmethod
    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, warm_start: Fit | None
    ) -> Fit:
        """The minimum of the mean loss plus this. `warm_start` is a fit of like data."""

    @abstractmethod
    def term(self, scaling: Scaling, lam: float) -> PenaltyTerm:
        """Its part of the cost that descent minimises."""

    @abstractmethod
    def useful_range(self, scaling: Scaling) -> tuple[float, float]:
        """From a λ that hardly shrinks the weights to one that leaves next to nothing of them."""


@dataclass(frozen=True)
class Ridge(Penalty):
    """(λ/2) Σ wⱼ², on the scaled weights without the bias."""

    name = "ridge"
    effect = "How strongly large weights are punished; more gives a smoother curve."

    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, warm_start: Fit | None
    ) -> Fit:
        return likelihood.solve_ridge(scaling, sample, self.lam, warm_start)

    def term(self, scaling: Scaling, lam: float) -> PenaltyTerm:
        return SquaredNorm(scaling, lam)

    def useful_range(self, scaling: Scaling) -> tuple[float, float]:
        """λ halves a direction's weight where it equals the loss's curvature along it."""
        singular = np.linalg.svd(scaling.factor, compute_uv=False)
        curvatures = 2 * singular[singular > 0] ** 2 / scaling.reduction.count
        if not len(curvatures):
            return 1e-4, 1.0
        high = 100 * float(curvatures[0])
        return max(float(curvatures[-1]) / 1000, high / _WIDEST_RANGE), high


@dataclass(frozen=True)
class Lasso(Penalty):
    """(λ/2) Σ |wⱼ|, on the scaled weights without the bias. At λ = 0 it is the ordinary fit."""

    name = "lasso"
    effect = "How strongly weights are pulled to 0; more removes more of the functions."
    is_sparse = True

    @classmethod
    def starting_lambda(cls, lam: float | None) -> float | None:
        """Automatic in place of 0, at which choosing it would do nothing."""
        return lam or None

    def minimise(
        self, likelihood: Likelihood, scaling: Scaling, sample: Sample, warm_start: Fit | None
    ) -> Fit:
        if self.lam == 0:
            return Ridge().minimise(likelihood, scaling, sample, warm_start)
        return likelihood.solve_lasso(scaling, sample, self.lam, warm_start)

    def term(self, scaling: Scaling, lam: float) -> PenaltyTerm:
        return AbsoluteNorm(scaling, lam) if lam else Ridge().term(scaling, lam)

    def useful_range(self, scaling: Scaling) -> tuple[float, float]:
        """Collinear features enter late, so the range widens with the condition number."""
        singular = np.linalg.svd(scaling.factor, compute_uv=False)
        singular = singular[singular > 0]
        spread = float(singular[-1] / singular[0]) if len(singular) else 1.0
        high = 2 * largest_lambda(scaling)
        return high * max(spread / 1000, _WIDEST_RANGE**-0.75), high


PENALTIES: dict[str, type[Penalty]] = {kind.name: kind for kind in (Ridge, Lasso)}
