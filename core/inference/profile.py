"""The profile intervals of an equation's parameters, and of formulas of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.formula import Binary, Expression, Name, derivative, names_in, substitute
from core.formula.tree import ZERO
from core.functions.equation.predictor import EquationPredictor
from core.functions.predictor import Fit
from core.numerics.arrays import Floats
from core.solvers.nonlinear.profile import profile_interval

_ROUNDING_MARGIN = 100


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
            if rise:
                found[index] = profile_interval(bound, self.sample, values, index, reach, rise)
        return found

    def of_formula(
        self, formula: Expression, value: float, gradient: Floats
    ) -> tuple[float, float] | None:
        """By making it a parameter, in place of a free one that it is linear in; or None."""
        bound, values = self._predictor.bound, self.fit.weights.copy()
        reach, rise = self._reach_and_rise(gradient)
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

    def _reach_and_rise(self, gradient: Floats) -> tuple[float, float]:
        """The linear interval's half-width, and the rise in RSS; that is 0 if it is unusable."""
        reach = self.quantile * float(np.hypot.reduce(gradient @ self.factor, initial=0.0))
        unscaled = float(np.hypot.reduce(gradient @ self.fit.covariance_factor, initial=0.0))
        rise = float(np.square(np.divide(reach, unscaled)))
        return (
            reach,
            rise if _ROUNDING_MARGIN * self.sample.rounding_squares < rise < np.inf else 0.0,
        )
