"""A model, and the fit that a solver returns for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from core.data.domain import Domain
from core.functions.bases.basis import Basis, Form, SymbolicForm
from core.numerics.arrays import EPSILON, Floats
from core.numerics.progress import blocks

BIAS = "bias"
_WRITTEN_TOLERANCE = 1e-12  # of the curve's range: what a more readable form may lose to rounding


class Predictor(Protocol):
    """A function of the inputs `x` (one a row) and some coefficients."""

    @property
    def domain(self) -> Domain: ...

    @property
    def terms(self) -> list[str]:
        """The names of the reported weights."""

    @property
    def levels_off(self) -> bool:
        """Whether it flattens outside the data whatever they do, and so has no interval there."""

    def predict(self, x: Floats, coefficients: Floats) -> Floats: ...

    def design(self, x: Floats, coefficients: Floats) -> Floats:
        """The prediction's derivative by each coefficient, one a row."""

    def parts(self, x: Floats, coefficients: Floats, weighted: bool) -> tuple[list[int], Floats]:
        """The functions that it sums, one a row, each with its position in `terms`."""

    def symbolic(self, coefficients: Floats) -> SymbolicForm: ...


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    """A basis placed on the data. Its coefficients are [w₀,] w₁, … in the solve form."""

    basis: Basis
    domain: Domain

    @property
    def bias(self) -> bool:
        return self.domain.bias

    @property
    def size(self) -> int:
        return self.basis.size(self.domain.inputs) + self.bias

    @cached_property
    def terms(self) -> list[str]:
        return [BIAS] * self.bias + self.basis.term_names(self.domain)

    @property
    def levels_off(self) -> bool:
        return self.basis.levels_off

    def change(self, source: Form, target: Form) -> Floats:
        start = 0 if self.bias else 1
        return self.basis.change(source, target, self.domain)[start:, start:]

    def predict(self, x: Floats, coefficients: Floats) -> Floats:
        offset = coefficients[0] if self.bias else 0.0
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            return np.asarray(
                offset + coefficients[int(self.bias) :] @ self.basis.values(x, self.domain)
            )

    def design(self, x: Floats, coefficients: Floats | None = None) -> Floats:
        values = self.basis.values(x, self.domain)
        return np.vstack([np.ones(x.shape[1]), values]) if self.bias else values

    def parts(self, x: Floats, coefficients: Floats, weighted: bool) -> tuple[list[int], Floats]:
        values = self.basis.shown_values(x, self.domain)
        if weighted:
            with np.errstate(over="ignore", invalid="ignore"):
                values = values * self.shown_weights(coefficients)[int(self.bias) :, None]
        return list(range(self.bias, self.size)), values

    def shown_weights(self, coefficients: Floats) -> Floats:
        return np.asarray(self._to_shown @ coefficients)

    def plain_weights(self, coefficients: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
            return np.asarray(self._to_plain @ coefficients)

    def symbolic(self, coefficients: Floats) -> SymbolicForm:
        if self._shown_form_loses_digits(coefficients):
            weights, write = coefficients, self.basis.symbolic_as_solved
        else:
            weights, write = self.shown_weights(coefficients), self.basis.symbolic
        symbolic = write(weights[int(self.bias) :], self.domain)
        constant = [(float(weights[0]), "1")] if self.bias else []
        return symbolic._replace(terms=constant + symbolic.terms)

    def _shown_form_loses_digits(self, coefficients: Floats) -> bool:
        """Whether a bound on its rounding exceeds both the tolerance and the solve form's own."""
        domain, sizes = self.domain, np.abs(coefficients)
        corner = np.where(
            domain.high - domain.mean > domain.mean - domain.low, domain.high, domain.low
        )
        values = np.abs(self.basis.shown_values(np.column_stack([domain.probe, corner]), domain))
        peaks = np.append(np.ones(int(self.bias)), np.fmax.reduce(values, axis=1))
        with np.errstate(over="ignore", invalid="ignore"):
            rounding = EPSILON * peaks @ np.abs(self._to_shown) @ sizes
        allowed = _WRITTEN_TOLERANCE * np.ptp(self.predict(domain.probe, coefficients))
        return not rounding <= max(allowed, 2 * EPSILON * sizes.sum())

    @cached_property
    def _to_plain(self) -> Floats:
        return self.change("solve", "plain")

    @cached_property
    def _to_shown(self) -> Floats:
        return self.change("solve", self.basis.shown_form)


@dataclass(frozen=True, eq=False)
class Fit:
    """A is the matrix of the normal equation; for classes, the Hessian of m·J."""

    predictor: Predictor
    coefficients: Floats
    covariance_factor: Floats  # A⁻¹ = spread @ spread.T, for the coefficients
    weights: Floats  # as reported: plain, in the data's units
    unscaled_errors: Floats  # √diag(A⁻¹) for the weights; NaN where a weight has no error
    lam: float
    cost: float  # J
    loss: float  # the residual sum of squares; for classes, the summed cross-entropy
    edf: float
    notices: tuple[str, ...] = ()

    def predict(self, x: Floats) -> Floats:
        """ŷ; for classes, the score before the sigmoid."""
        predictions = np.empty(x.shape[1])
        for rows in blocks(x.shape[1], len(self.coefficients)):
            predictions[rows] = self.predictor.predict(x[:, rows], self.coefficients)
        return predictions

    def predict_with_variance(self, x: Floats) -> tuple[Floats, Floats]:
        """ŷ and φᵀA⁻¹φ, from one working out of the features."""
        predictions, variance = np.empty(x.shape[1]), np.empty(x.shape[1])
        predictor, coefficients = self.predictor, self.coefficients
        for rows in blocks(x.shape[1], len(coefficients)):
            with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
                design = predictor.design(x[:, rows], coefficients)
                linear = isinstance(predictor, LinearPredictor)
                predictions[rows] = (
                    coefficients @ design if linear else predictor.predict(x[:, rows], coefficients)
                )
                covariance_factor = self.covariance_factor.T @ design
                variance[rows] = np.einsum("ij,ij->j", covariance_factor, covariance_factor)
        return predictions, variance
