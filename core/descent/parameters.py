"""The coordinates in which descent moves an equation's parameters."""

import numpy as np

from core.formula import names_in
from core.functions.equation.binding import BoundEquation
from core.numerics.arrays import Floats, Mask
from core.numerics.qr import COLLINEAR
from core.solvers.nonlinear.projection import column_norms
from core.solvers.nonlinear.separation import Limits, separate

_MOST_CONDITION = 200.0  # batch descent needs about ten times as many steps
_CONDITION_LEFT = 30.0  # by decorrelation; a stretched direction bends sooner
_TRADES_OFF = 0.97  # the cosine between the effects of an amplitude and a nonlinear parameter
_NO_EFFECT = 1e-290  # the reciprocal of a smaller norm could overflow


class ParameterScaling:
    """A map under which a unit of each weight moves the fitted curve by an RMS of 1.

    Parameters that are locked or have no effect get no weight. Where the effects are nearly
    collinear, as for a trend in calendar years, they are also decorrelated. An amplitude that
    trades off against a nonlinear parameter, as in a·exp(k·x), then moves by its logarithm, which
    straightens the valley between them.
    """

    def __init__(self, bound: BoundEquation, fitted: Floats, jacobian: Floats) -> None:
        """`jacobian` is (parameters, residuals), at the `fitted` values."""
        self.effects = column_norms(jacobian.T)
        unlocked = np.array([name not in bound.locked for name in bound.parameters])
        self._free = free = np.flatnonzero(unlocked & (self.effects > _NO_EFFECT))
        self.names = [bound.parameters[index] for index in free]
        self._fitted, self._limits = fitted, Limits.of(bound, list(bound.parameters))

        limits, effects = self._limits, self.effects[free]
        bounded = (np.isfinite(limits.low) | np.isfinite(limits.high))[free]
        columns = jacobian[free].T / effects
        singular = np.linalg.svd(columns, compute_uv=False)
        squares = singular[singular > COLLINEAR] ** 2
        collinear = len(squares) and squares[0] > _MOST_CONDITION * squares[-1]
        self.decorrelates = bool(collinear and not bounded.all())
        mixing = _decorrelation(columns, bounded) if self.decorrelates else np.eye(len(free))
        self._logged = free[_trading_amplitudes(bound, self.names, columns) & self.decorrelates]
        # A logarithm cannot cross zero, to or from a starting value.
        signs = np.sign(fitted[self._logged])
        self._logged = self._logged[(signs != 0) & ~(limits.start[self._logged] * signs <= 0)]
        self._matrix = np.zeros((len(fitted), len(free)))
        self._matrix[free] = mixing / effects[:, None]
        self._inverse = np.linalg.inv(mixing) * effects
        self.solution: Floats = self._inverse @ fitted[free]
        slopes = np.where(bounded, self._inverse.diagonal(), 1.0)
        self.low, self.high = (
            np.where(np.isnan(changes), beyond, self.solution + changes * slopes)
            for changes, beyond in (
                (self._changes(limits.low), -np.inf),
                (self._changes(limits.high), np.inf),
            )
        )

    @property
    def given_start(self) -> Floats | None:
        """The weights of the user's starting values, if every one is given."""
        start = self._limits.start
        return None if np.isnan(start[self._free]).any() else self.from_coefficients(start)

    def to_coefficients(self, weights: Floats) -> Floats:
        changes, logged = (weights - self.solution) @ self._matrix.T, self._logged
        coefficients, fitted = self._fitted + changes, self._fitted[logged]
        if len(logged):
            with np.errstate(over="ignore"):
                coefficients[..., logged] = fitted * np.exp(changes[..., logged] / fitted)
        return self._limits.clip(coefficients)

    def from_coefficients(self, coefficients: Floats) -> Floats:
        """NaN where an amplitude that moves by its logarithm has the wrong sign."""
        return np.asarray(self.solution + self._changes(coefficients) @ self._inverse.T)

    def derivative(self, coefficients: Floats) -> Floats:
        """Of `to_coefficients` where it gives these, as (coefficients, weights)."""
        matrix, logged = self._matrix.copy(), self._logged
        matrix[logged] *= (coefficients[logged] / self._fitted[logged])[:, None]
        return matrix

    @np.errstate(all="ignore")
    def _changes(self, coefficients: Floats) -> Floats:
        changes, fitted = coefficients - self._fitted, self._fitted[self._logged]
        changes[..., self._logged] = fitted * np.log(coefficients[..., self._logged] / fitted)
        return changes[..., self._free]

    def clip(self, weights: Floats) -> Floats:
        return np.clip(weights, self.low, self.high) if self._limits.any else weights

    def unblocked(self, weights: Floats, gradient: Floats) -> Floats:
        """The gradient, without the parts that only press a weight against its bound."""
        if not self._limits.any:
            return gradient
        return np.where(
            np.where(gradient > 0, weights <= self.low, weights >= self.high), 0, gradient
        )


def _trading_amplitudes(bound: BoundEquation, names: list[str], columns: Floats) -> Mask:
    """Which are linear, and multiply a nonlinear parameter that has almost the same effect."""
    separation, cosines = separate(bound), np.abs(columns.T @ columns)
    found = np.zeros(len(names), bool)
    for name, factor in zip(separation.linear, separation.columns, strict=True):
        inside = [names.index(other) for other in names_in(factor) if other in names]
        if name in names:
            found[names.index(name)] = (cosines[names.index(name), inside] > _TRADES_OFF).any()
    return found


def _decorrelation(columns: Floats, bounded: Mask) -> Floats:
    """M that leaves the unbounded of `columns @ M` well conditioned, and normal to the rest.

    It is symmetric (ZCA) whitening, which keeps each weight most like its own parameter. A bounded
    parameter depends on its own weight alone, so that the bounds remain a box.
    """
    padded = np.pad(columns, [(0, max(columns.shape[1] - len(columns), 0)), (0, 0)])
    left, singular, right = np.linalg.svd(padded[:, ~bounded], full_matrices=False)
    seen = singular > COLLINEAR
    inverse = right.T / np.where(seen, singular, 1.0)
    kept = np.where(seen, np.maximum(singular, singular[0] / _CONDITION_LEFT**0.5), 1.0)
    mixing = np.eye(len(bounded))
    mixing[np.ix_(~bounded, ~bounded)] = (inverse * kept) @ right
    mixing[np.ix_(~bounded, bounded)] = -inverse[:, seen] @ left[:, seen].T @ padded[:, bounded]
    norms = column_norms(columns @ mixing)
    return np.asarray(mixing / np.where(norms > COLLINEAR, norms, 1.0))
