"""The profile intervals of an equation's parameters, and of formulas of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.formula import Binary, Expression, Name, derivative, evaluate, names_in, substitute
from core.formula.tree import ZERO
from core.functions.equation.predictor import EquationPredictor
from core.functions.predictor import Fit
from core.numerics.arrays import Floats
from core.solvers.nonlinear.profile import profile_interval

_ROUNDING_MARGIN = 100
FEW_PARAMETERS = 8
_NEARLY_LINEAR = 0.1  # the relative error of the linear interval


@dataclass(frozen=True, eq=False)
class Profiler:
    """`fit` is the least-squares fit of `sample`; `factor` times its transpose is the covariance.

    The rise in RSS is set so that a linear model would get the linear interval of that covariance.
    For equal noise it is RSS · t² / (m − p).
    """

    fit: Fit
    sample: Sample
    factor: Floats
    quantile: float

    @property
    def _predictor(self) -> EquationPredictor:
        assert isinstance(self.fit.predictor, EquationPredictor)
        return self.fit.predictor

    @cached_property
    @np.errstate(all="ignore")
    def intervals(self) -> Floats:
        """(parameters, 2); NaN for a parameter with no standard error."""
        bound, values = self._predictor.bound, self.fit.weights
        found = np.full((len(values), 2), np.nan)
        for index in np.flatnonzero(np.isfinite(self.fit.unscaled_errors)).tolist():
            reach, rise = self._reach_and_rise(np.eye(len(values))[index])
            found[index] = values[index] - reach, values[index] + reach
            if (
                rise
                and (ends := self._along_trace(np.eye(len(values))[index], reach, rise)) is not None
            ):
                found[index] = ends[:, index]
            elif rise:
                found[index] = profile_interval(bound, self.sample, values, index, reach, rise)
        return found

    def of_formula(
        self, formula: Expression, value: float, gradient: Floats
    ) -> tuple[float, float] | None:
        """By making it a parameter, in place of a free one that it is linear in; or None."""
        bound, values = self._predictor.bound, self.fit.weights.copy()
        reach, rise = self._reach_and_rise(gradient)
        if rise and (ends := self._along_trace(gradient, reach, rise)) is not None:
            low, high = evaluate(formula, dict(zip(bound.parameters, ends.T, strict=True))).tolist()
            return low, high
        for index, name in enumerate(bound.parameters):
            slope, limits = derivative(formula, name), bound.equation.parameter(name)
            is_free = not limits.locked and (limits.low, limits.high) == (-np.inf, np.inf)
            if rise and is_free and gradient[index] and name not in names_in(slope):
                rest = Binary("-", Name(name), substitute(formula, {name: ZERO}))
                expression = substitute(bound.expression, {name: Binary("/", rest, slope)})
                values[index] = value
                changed = replace(bound, expression=expression)
                return profile_interval(changed, self.sample, values, index, reach, rise)
        return None

    def _along_trace(self, gradient: Floats, reach: float, rise: float) -> Floats | None:
        """With many parameters, their values at both ends, if the linear profile trace will do.

        It moves the others as the covariance says, and takes no refits.
        """
        fit, sample = self.fit, self.sample
        if len(gradient) <= FEW_PARAMETERS:
            return None
        direction = fit.covariance_factor @ (gradient @ fit.covariance_factor)
        steps = np.outer([-reach, reach], direction / (gradient @ direction))
        curves = (fit.predictor.predict(sample.x, fit.weights + step) for step in (0, *steps))
        least, *moved = (sample.weighted_squares(sample.y - curve) for curve in curves)
        roots = np.sqrt(np.subtract(moved, least).clip(0) / rise)
        is_straight = (np.abs(roots - 1) < _NEARLY_LINEAR).all()
        return fit.weights + steps / roots[:, None] if is_straight else None

    def _reach_and_rise(self, gradient: Floats) -> tuple[float, float]:
        """The linear interval's half-width, and the rise in RSS; that is 0 if it is unusable."""
        reach = self.quantile * float(np.hypot.reduce(gradient @ self.factor, initial=0.0))
        unscaled = float(np.hypot.reduce(gradient @ self.fit.covariance_factor, initial=0.0))
        rise = float(np.square(np.divide(reach, unscaled)))
        return (
            reach,
            rise if _ROUNDING_MARGIN * self.sample.rounding_squares < rise < np.inf else 0.0,
        )
