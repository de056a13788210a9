"""A fit's problem, linearised, so that trying other noise costs one small solve."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit, LinearPredictor
from core.numerics.arrays import GRAM_RESOLUTION, TINY, Floats
lazy from core.numerics.autoregression import whiten


class Refit(NamedTuple):
    step: Floats  # along the problem's directions
    variance: float  # of a point of precision 1
    evidence: float  # the restricted log-likelihood (REML), up to a constant
    residuals: Floats  # whitened
    whitened: Floats  # the design
    root: Floats  # the Cholesky factor of its Gram matrix

    def leverages(self) -> Floats:
        orthogonal = np.linalg.inv(self.root) @ self.whitened
        return np.asarray(np.einsum("ij,ij->j", orthogonal, orthogonal))


@dataclass(frozen=True, eq=False)
class LinearProblem:
    sample: Sample
    design: Floats  # (free, rows), weighted, and orthonormal where it was made
    fitted: Floats

    @property
    def dof(self) -> int:
        return len(self.fitted) - len(self.design)

    @property
    def residuals(self) -> Floats:
        return np.asarray((self.sample.y - self.fitted) * np.sqrt(self.sample.weight))

    @property
    def curve(self) -> Fit | None:
        """What gives `fitted` at any x, if anything does."""
        return None

    def moved(self, step: Floats) -> Self:
        return replace(self, fitted=self.fitted + step @ self.design / np.sqrt(self.sample.weight))

    def refit(self, sd: Floats | None = None, rho: Floats | None = None) -> Refit:
        """Generalised least squares, with these relative sds and correlations of neighbours."""
        stack, log_determinant = np.vstack([self.design, self.residuals]), 0.0
        if sd is not None:
            stack /= sd
            log_determinant += 2 * float(np.log(sd).sum())
        if rho is not None:
            stack = whiten(stack, rho)
            log_determinant += float(np.log1p(-rho * rho).sum())
        design, gram = stack[:-1], stack @ stack.T
        normal = gram[:-1, :-1] + GRAM_RESOLUTION * np.diag(gram.diagonal()[:-1] + TINY)
        root, step = np.linalg.cholesky(normal), np.linalg.solve(normal, gram[:-1, -1])
        residuals = stack[-1] - step @ design
        variance = max(float(residuals @ residuals) / self.dof, TINY)
        log_determinant += 2 * float(np.log(root.diagonal()).sum())
        evidence = -(self.dof * math.log(variance) + log_determinant) / 2
        return Refit(step, variance, evidence, residuals, design, root)


@dataclass(frozen=True, eq=False)
class Linearised(LinearProblem):
    """The directions that the data determine are free, and those that the penalty sets are held."""

    fit: Fit
    directions: Floats  # (coefficients, free)

    @staticmethod
    def of(fit: Fit, sample: Sample) -> Linearised:
        design = fit.design_along(fit.covariance_factor, sample.x) * np.sqrt(sample.weight)
        axes = orthonormal_axes(design, math.ceil(1.1 * fit.edf))
        fitted = fit.predict(sample.x)
        return Linearised(sample, axes.T @ design, fitted, fit, fit.covariance_factor @ axes)

    @property
    def curve(self) -> Fit:
        return self.fit

    def moved(self, step: Floats) -> Self:
        """After a Gauss–Newton step; unchanged if the function has no value there."""
        x, root = self.sample.x, np.sqrt(self.sample.weight)
        fit = replace(self.fit, coefficients=self.fit.coefficients + self.directions @ step)
        if isinstance(fit.predictor, LinearPredictor):
            return replace(super().moved(step), fit=fit)
        fitted = fit.predictor.predict(x, fit.coefficients)
        design = self.directions.T @ fit.predictor.design(x, fit.coefficients) * root
        if not np.abs(fitted).max() < 1e3 * np.abs(self.sample.y).max():
            return self
        return replace(self, fit=fit, fitted=fitted, design=design)


def orthonormal_axes(design: Floats, most: int) -> Floats:
    """A with AᵀD orthonormal, for the strongest directions of a design D of (columns, rows)."""
    squares, axes = np.linalg.eigh(design @ design.T)
    free = squares > GRAM_RESOLUTION * squares.max(initial=0.0)
    free[: max(len(free) - most, 0)] = False
    return np.asarray(axes[:, free] / np.sqrt(squares[free]))
