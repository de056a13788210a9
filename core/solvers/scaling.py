"""Feature scaling: the coordinates of the penalty and of gradient descent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.points import LARGEST_VALUE, SMALLEST_VALUE
from core.errors import FitError
from core.functions.bases.basis import Form
from core.numerics.arrays import Floats
from core.solvers.reduction import Reduction

CONSTANT_SD = 1e-13  # an sd below this fraction of a feature's magnitude is rounding
_NULL_TOLERANCE = 1e-11  # a direction with a smaller RMS effect on the fit is undetermined


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardised features if `on`, else the plain ones. The matrices include the bias."""

    reduction: Reduction
    on: bool
    fixed: Scaling | None = None  # lends its means and sds, which reweighting must not move

    @property
    def _form(self) -> Form:
        return "centred" if self.on else "plain"

    @cached_property
    def _unscaled_to_solve(self) -> Floats:
        matrix = self.reduction.predictor.change(self._form, "solve")
        sizes = np.abs(matrix)
        if not (sizes < LARGEST_VALUE).all() or not (np.diag(sizes) > SMALLEST_VALUE).all():
            raise FitError("These features overflow. Turn feature scaling on, or lower the count.")
        return matrix

    @cached_property
    def feature_means(self) -> Floats:
        """The mean of each feature before it is scaled; zeros without a bias."""
        if not self.reduction.predictor.bias:
            return self.reduction.means
        return np.asarray(self.reduction.design_means @ self._unscaled_to_solve[:, 1:])

    @cached_property
    def feature_sds(self) -> Floats:
        """Their standard deviations; without a bias, their root mean squares."""
        bias, reduction = int(self.reduction.predictor.bias), self.reduction
        columns = reduction.factor @ self._unscaled_to_solve[bias:, bias:]
        return np.asarray(np.linalg.norm(columns, axis=0) / reduction.total_weight**0.5)

    @cached_property
    def _unscale(self) -> Floats:
        """The matrix from weights of scaled features to weights of unscaled ones."""
        if self.fixed:
            return self.fixed._unscale
        predictor = self.reduction.predictor
        bias, matrix = int(predictor.bias), np.eye(predictor.size)
        if self.on and predictor.basis.standardised:
            terms = np.abs(self.reduction.factor) @ np.abs(self._unscaled_to_solve[bias:, bias:])
            size = np.linalg.norm(terms, axis=0) / self.reduction.total_weight**0.5
            varies = self.feature_sds > CONSTANT_SD * size
            matrix[bias:, bias:] /= np.where(varies, self.feature_sds, 1.0)
        if self.on and bias:
            matrix[0, 1:] = -self.feature_means * np.diag(matrix)[1:]
        return matrix

    @cached_property
    def to_solve(self) -> Floats:
        return np.asarray(self._unscaled_to_solve @ self._unscale)

    @property
    def is_identity(self) -> bool:
        """Whether the scaled weights are the solver's own coefficients, the bias aside."""
        bias = int(self.reduction.predictor.bias)
        return np.array_equal(self.to_solve[bias:, bias:], np.eye(len(self.reduction.means)))

    @cached_property
    def from_solve(self) -> Floats:
        return np.linalg.solve(self._unscale, self.reduction.predictor.change("solve", self._form))

    @cached_property
    def to_plain(self) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(self.reduction.predictor.change(self._form, "plain") @ self._unscale)

    @cached_property
    def factor(self) -> Floats:
        """The reduction's factor, for the scaled weights without the bias."""
        bias = int(self.reduction.predictor.bias)
        return np.asarray(self.reduction.factor @ self.to_solve[bias:, bias:])

    @cached_property
    def design_factor(self) -> Floats:
        """A small matrix M with MᵀM = ΦᵀΦ, for the scaled weights with the bias."""
        reduction = self.reduction
        if not reduction.predictor.bias:
            return self.factor
        mean = reduction.design_means @ self.to_solve
        return np.vstack(
            [mean * reduction.total_weight**0.5, np.pad(self.factor, [(0, 0), (1, 0)])]
        )

    @cached_property
    def penalty(self) -> Floats:
        """D, such that λ multiplies ½‖D·w‖², for the scaled weights without the bias."""
        order = self.reduction.predictor.basis.penalised_difference
        return np.diff(np.eye(len(self.reduction.means)), order, axis=0)

    @cached_property
    def unpenalised(self) -> tuple[Floats, Floats]:
        """The null space of D as columns: the part that the data determine, and the rest."""
        size = len(self.reduction.means)
        order = min(self.reduction.predictor.basis.penalised_difference, size)
        if not order:
            return np.zeros((size, 0)), np.zeros((size, 0))
        ignored = np.linalg.qr(np.vander(np.arange(float(size)), order, increasing=True))[0]
        padded = np.vstack([self.factor @ ignored, np.zeros((order, order))])
        _, singular, right = np.linalg.svd(padded, full_matrices=False)
        seen = singular > _NULL_TOLERANCE * self.reduction.total_weight**0.5
        return ignored @ right[seen].T, ignored @ right[~seen].T
