"""An equation's weighted, decorrelated residuals on some of the points, and their Jacobian."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from core.data.points import Sample
from core.formula import Program, derivative
from core.functions.equation.binding import BoundEquation
from core.numerics.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class ResidualRows:
    """Scaled so that their sum of squares is a mean over the rows.

    For correlated noise a residual is an innovation, and the second half of the points are the
    predecessors of the first.
    """

    bound: BoundEquation
    inputs: dict[str, Floats]
    y: Floats
    factors: Floats  # of each point's ŷ − y
    count: int  # of the residuals

    @staticmethod
    def of(bound: BoundEquation, sample: Sample, rows: Indices) -> ResidualRows:
        count, factors = len(rows), np.sqrt(sample.weight[rows] / len(rows))
        if sample.correlation is not None:
            rho = sample.correlation[rows]
            before = -rho * np.sqrt(sample.weight[rows - 1] / count)
            factors = (np.array([factors, before]) / np.sqrt(1 - rho * rho)).ravel()
            rows = np.concatenate([rows, rows - 1])
        inputs = bound.input_values(sample.x[:, rows])
        return ResidualRows(bound, inputs, sample.y[rows], factors, count)

    def without_noise(self, coefficients: Floats) -> ResidualRows:
        """With the curve of these coefficients in place of y."""
        return replace(self, y=np.broadcast_to(self._curve(coefficients), self.y.shape))

    def whitened(self, values: Floats) -> Floats:
        """From a value at each point to one for each residual, along the last axis."""
        values, count = values * self.factors, self.count
        return values if count == len(self.y) else values[..., :count] + values[..., count:]

    def costs(self, coefficients: Floats) -> Floats:
        """The sum of squares for each row of coefficients."""
        residuals = self.whitened(self._curve(coefficients.T[..., None]) - self.y)
        return np.asarray(np.einsum("ij,ij->i", residuals, residuals))

    def linearise(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The residuals, and their Jacobian as (coefficients, residuals)."""
        rows = _programs(self.bound)[1].stacked(self._values(coefficients), len(self.y))
        slopes = rows[1:]
        slopes[~np.isfinite(slopes)] = 0.0  # 0 × ∞, where a curve has gone flat
        rows[0] -= self.y
        rows = self.whitened(rows)
        return rows[0], rows[1:]

    def _curve(self, coefficients: Floats) -> Floats:
        return _programs(self.bound)[0](self._values(coefficients))[0]

    def _values(self, coefficients: Floats) -> dict[str, Floats]:
        return self.inputs | dict(zip(self.bound.parameters, coefficients, strict=True))


@lru_cache(maxsize=8)
def _programs(bound: BoundEquation) -> tuple[Program, Program]:
    """The value; and the value with its derivatives, which share most of their work."""
    slopes = [derivative(bound.expression, name) for name in bound.parameters]
    return Program([bound.expression]), Program([bound.expression, *slopes])
