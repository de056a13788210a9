"""A predictor is a function placed on the data's domain. A fit adds its coefficients."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.functions.bases import Gaussian, Polynomial, Sigmoid, Spline
from core.functions.bases.basis import Basis, Form, SymbolicForm
from core.functions.bases.polynomial import SUBSCRIPTS
from core.functions.sections import split_by_support
from core.numerics.arrays import EPSILON, Floats, Indices, triangular_factor
from core.numerics.caching import cached_on_data
from core.numerics.progress import blocks

BIAS = "bias"
_FLANKS = np.array([-32, -8, 0, 8, 32])  # about a centre, in widths of its function
_WRITTEN_TOLERANCE = 1e-12  # of the curve's range: what a more readable form may lose to rounding


class Section(NamedTuple):
    """Some of the points, and a predictor without the terms that are 0 on all of them."""

    rows: Indices | slice
    columns: Indices | slice  # the positions of its coefficients among them all
    predictor: Predictor


class Predictor(ABC):
    """Its methods take x of shape (inputs, points). Only a polynomial has more than one form."""

    domain: Domain

    @cached_property
    @abstractmethod
    def terms(self) -> list[str]:
        """The names of the plain terms, or of an equation's parameters."""

    @property
    def weight_names(self) -> list[str]:
        return self.terms

    @property
    def levels_off(self) -> bool:
        """Whether it flattens outside the data whatever they do, and so has no interval there."""
        return False

    @property
    def unpenalised(self) -> int:
        """How many directions of the weights a penalty leaves alone."""
        return len(self.terms)

    @abstractmethod
    def predict(self, x: Floats, coefficients: Floats) -> Floats: ...

    @abstractmethod
    def design(self, x: Floats, coefficients: Floats) -> Floats:
        """The Jacobian by the coefficients, as (coefficients, points)."""

    def predict_from(self, design: Floats, x: Floats, coefficients: Floats) -> Floats:
        """As `predict`, where the design at x is already known."""
        return self.predict(x, coefficients)

    def sections(self, x: Floats) -> list[Section]:
        """Together they hold each point once."""
        return [Section(slice(None), slice(None), self)]

    def terms_in(self, form: Form) -> list[str]:
        return self.terms

    def weights(self, coefficients: Floats, form: Form = "plain") -> Floats:
        return coefficients

    @abstractmethod
    def parts(
        self, x: Floats, coefficients: Floats, weighted: bool, form: Form = "plain"
    ) -> tuple[list[int], Floats]:
        """The functions that it sums, as (functions, points), and their positions in `terms`."""

    @abstractmethod
    def symbolic(self, coefficients: Floats) -> SymbolicForm: ...

    def detail_edges(self) -> list[Floats]:
        """The x near which a curve may change too sharply for an even grid to show it."""
        return []


@dataclass(frozen=True, eq=False)
class LinearPredictor(Predictor):
    """A basis placed on the data. Its coefficients are [w₀,] w₁, … in the solve form."""

    basis: Basis
    domain: Domain
    functions: range | None = None  # a section's; it then serves only to predict and for a design

    @property
    def bias(self) -> bool:
        return self.domain.bias

    @property
    def size(self) -> int:
        return len(self._functions) + self.bias

    @property
    def _functions(self) -> range:
        return self.functions or range(self.basis.size(self.domain.inputs))

    @cached_property
    def terms(self) -> list[str]:
        return [BIAS] * self.bias + self.basis.term_names(self.domain)

    @property
    def weight_names(self) -> list[str]:
        first = 0 if self.bias else 1
        return [f"w{first + j}".translate(SUBSCRIPTS) for j in range(self.size)]

    @property
    def levels_off(self) -> bool:
        return self.basis.levels_off

    @property
    def unpenalised(self) -> int:
        return max(int(self.bias), self.basis.penalised_difference)

    def change(self, source: Form, target: Form) -> Floats:
        start = 0 if self.bias else 1
        return self.basis.change(source, target, self.domain)[start:, start:]

    def values(self, x: Floats) -> Floats:
        """The design without the bias."""
        functions = self._functions
        return self.basis.some_values(x, self.domain, slice(functions.start, functions.stop))

    def sections(self, x: Floats) -> list[Section]:
        bias, found = int(self.bias), []
        for rows, functions in split_by_support(self.basis, self.domain, x):
            columns = np.arange(functions.start, functions.stop + bias)
            columns[:bias] = 0
            found.append(Section(rows, columns, replace(self, functions=functions)))
        return found or super().sections(x)

    def predict(self, x: Floats, coefficients: Floats) -> Floats:
        offset = coefficients[0] if self.bias else 0.0
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            return np.asarray(offset + coefficients[int(self.bias) :] @ self.values(x))

    def design(self, x: Floats, coefficients: Floats | None = None) -> Floats:
        values = self.values(x)
        return np.vstack([np.ones(x.shape[1]), values]) if self.bias else values

    def predict_from(self, design: Floats, x: Floats, coefficients: Floats) -> Floats:
        return np.asarray(coefficients @ design)

    def terms_in(self, form: Form) -> list[str]:
        if form == "centred" and isinstance(self.basis, Polynomial):
            return self.terms[: self.bias] + self.basis.term_names(self.domain, "z")
        return self.terms

    def weights(self, coefficients: Floats, form: Form = "plain") -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
            return np.asarray(_from_solve(self, form) @ coefficients)

    def parts(
        self, x: Floats, coefficients: Floats, weighted: bool, form: Form = "plain"
    ) -> tuple[list[int], Floats]:
        with np.errstate(over="ignore", invalid="ignore"):
            if form == self.basis.shown_form:
                values = self.basis.shown_values(x, self.domain)
            else:
                values = (self.change(form, "solve").T @ self.design(x))[self.bias :]
            if weighted:
                values = values * self.weights(coefficients, form)[self.bias :, None]
        return list(range(self.bias, self.size)), values

    def detail_edges(self) -> list[Floats]:
        basis, domain = self.basis, self.domain
        if isinstance(basis, Gaussian | Sigmoid):
            return [np.add.outer(basis.centres(domain), basis.scale(domain) * _FLANKS).ravel()]
        return [basis.knots(domain)] if isinstance(basis, Spline) else []

    def symbolic(self, coefficients: Floats) -> SymbolicForm:
        if self._shown_form_loses_digits(coefficients):
            weights, write = coefficients, self.basis.symbolic_as_solved
        else:
            weights, write = self.weights(coefficients, self.basis.shown_form), self.basis.symbolic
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
            rounding = EPSILON * peaks @ np.abs(_from_solve(self, self.basis.shown_form)) @ sizes
        allowed = _WRITTEN_TOLERANCE * np.ptp(self.predict(domain.probe, coefficients))
        return not rounding <= max(allowed, 2 * EPSILON * sizes.sum())


@cached_on_data(2)
def _from_solve(predictor: LinearPredictor, form: Form) -> Floats:
    return predictor.change("solve", form)


@dataclass(frozen=True, eq=False)
class Fit:
    """A is the matrix of the normal equation; for classes, the Hessian of m·J."""

    predictor: Predictor
    coefficients: Floats
    covariance_factor: Floats  # F, with A⁻¹ = F Fᵀ for the coefficients
    weights: Floats  # as reported: plain, in the data's units
    unscaled_errors: Floats  # √diag(A⁻¹) for the weights; NaN where a weight has no error
    lam: float
    cost: float  # J
    loss: float  # the residual sum of squares; for classes, the summed cross-entropy
    edf: float
    notices: tuple[str, ...] = ()
    separated: bool = False  # classes that a boundary splits perfectly, so there is no minimum
    converged: bool = True
    has_errors: bool = True  # if not, A⁻¹ gives leverages but no covariance
    removed: tuple[int, ...] = ()  # the positions of the scaled weights that the penalty set to 0
    # Each point's residual from a fit without it, where leverages would misjudge that.
    left_out_residuals: Callable[[], Floats] | None = None

    def predict(self, x: Floats) -> Floats:
        """ŷ; for classes, the score before the sigmoid."""
        predictions = np.empty(x.shape[1])
        for section, pieces in self._pieces(x):
            coefficients = self.coefficients[section.columns]
            for rows in pieces:
                predictions[rows] = section.predictor.predict(x[:, rows], coefficients)
        return predictions

    def predict_with_variance(self, x: Floats) -> tuple[Floats, Floats]:
        """ŷ and φᵀA⁻¹φ, from one working out of the features."""
        predictions, variance = np.empty(x.shape[1]), np.empty(x.shape[1])
        for (_, columns, predictor), pieces in self._pieces(x):
            coefficients, factor = self.coefficients[columns], self.covariance_factor[columns].T
            if len(factor) > 2 * len(coefficients):  # its triangle gives the same lengths
                factor = triangular_factor(factor)
            for rows in pieces:
                with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
                    design = predictor.design(at := x[:, rows], coefficients)
                    predictions[rows] = predictor.predict_from(design, at, coefficients)
                    whitened = factor @ design
                    variance[rows] = np.einsum("ij,ij->j", whitened, whitened)
        return predictions, variance

    def design_along(self, directions: Floats, x: Floats) -> Floats:
        """Dᵀφ, as (directions, points), for directions D that are columns of coefficients."""
        along = np.empty((x.shape[1], directions.shape[1]))
        for rows, columns, predictor in self.predictor.sections(x):
            design = predictor.design(x[:, rows], self.coefficients[columns])
            along[rows] = design.T @ directions[columns]
        return along.T

    def _pieces(self, x: Floats) -> Iterator[tuple[Section, Iterator[Indices | slice]]]:
        """Each section, with its rows in blocks."""
        for section in self.predictor.sections(x):
            rows, width = section.rows, len(self.coefficients[section.columns])
            if isinstance(rows, slice):
                yield section, blocks(x.shape[1], width)
            else:
                yield section, map(rows.__getitem__, blocks(len(rows), width))
