"""The profile intervals of an equation's parameters, and of formulas of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.data.points import Sample
from core.formula import Binary, Expression, Name, derivative, evaluate, names_in, substitute
from core.formula.tree import ZERO
from core.functions.predictor import Fit
from core.numerics.arrays import Floats
from core.numerics.progress import part_of_work
lazy from core.data.stack import Stacks
lazy from core.functions.equation.binding import BoundEquation
lazy from core.functions.equation.predictor import EquationPredictor
lazy from core.solvers.nonlinear.profile import profile_intervals, separate_refit
lazy from core.solvers.nonlinear.refitting import Refitter

_ROUNDING_MARGIN = 100
FEW_PARAMETERS = 8
_PROBED = 100  # points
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
    _known: list[Floats] = field(default_factory=list, init=False)  # the intervals, once found

    @property
    def _predictor(self) -> EquationPredictor:
        assert isinstance(self.fit.predictor, EquationPredictor)
        return self.fit.predictor

    @property
    def companions(self) -> Sequence[Profiler]:
        """Those whose intervals are found with its own."""
        return [self]

    @property
    def intervals(self) -> Floats:
        """(parameters, 2); NaN for a parameter with no standard error."""
        if not self._known:
            profile_together(self.companions)
        return self._known[0]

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
            is_linear = gradient[index] and name not in names_in(slope)
            if rise and is_free and is_linear and self._can_replace(index, gradient):
                rest = Binary("-", Name(name), substitute(formula, {name: ZERO}))
                expression = substitute(bound.expression, {name: Binary("/", rest, slope)})
                values[index] = value
                changed = replace(bound, expression=expression)
                widths = np.array([[reach, rise]])
                low, high = self._walk([self], changed, values[None], index, widths)[0].tolist()
                return low, high
        return None

    def _is_even_in(self, index: int) -> bool:
        """Whether this parameter's sign makes no difference, as that of a peak's width."""
        fit, x = self.fit, self.sample.x[:, :: len(self.sample.y) // _PROBED + 1]
        own, flipped, halved = (
            fit.predictor.predict(
                x, np.where(np.arange(len(fit.weights)) == index, k, 1) * fit.weights
            )
            for k in (1.0, -1.0, 0.5)
        )
        return np.array_equal(own, flipped) and not np.array_equal(own, halved)

    def _can_replace(self, index: int, gradient: Floats) -> bool:
        """Whether a formula with this gradient may take the place of this parameter."""
        return True

    def _walk(
        self,
        profilers: Sequence[Profiler],
        bound: BoundEquation,
        values: Floats,
        index: int,
        widths: Floats,
    ) -> Floats:
        """One parameter's ends in each of these fits; `widths` has the reach and the rise."""
        refitter = Refitter(bound, Stacks([each.sample for each in profilers]), [index])
        refit, name = separate_refit(refitter, index), bound.parameters[index]
        setting = bound.equation.parameter(name)
        return profile_intervals(refit, values, values[:, index], widths, setting)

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


@np.errstate(all="ignore")
def profile_together(profilers: Sequence[Profiler]) -> None:
    """Find the intervals of several fits of one equation, which then share each numpy call."""
    profilers = [each for each in profilers if not each._known]
    if not profilers:
        return
    bound, walk = profilers[0]._predictor.bound, profilers[0]._walk
    values = np.array([each.fit.weights for each in profilers])
    found = np.full((*values.shape, 2), np.nan)
    for index, unit in enumerate(np.eye(values.shape[1])):
        to_walk = {}
        for fit, each in enumerate(profilers):
            if not np.isfinite(each.fit.unscaled_errors[index]):
                continue
            reach, rise = each._reach_and_rise(unit)
            found[fit, index] = values[fit, index] - reach, values[fit, index] + reach
            if rise and (ends := each._along_trace(unit, reach, rise)) is not None:
                found[fit, index] = ends[:, index]
            elif rise:
                to_walk[fit] = reach, rise
        if to_walk:
            fits, widths = np.array([*to_walk]), np.array([*to_walk.values()])
            with part_of_work(index, values.shape[1]):
                chosen = [profilers[fit] for fit in to_walk]
                found[fits, index] = walk(chosen, bound, values[fits], index, widths)
    for each, intervals in zip(profilers, found, strict=True):
        for index in np.flatnonzero((intervals[:, 0] < 0) & (intervals[:, 1] > 0)).tolist():
            if each._is_even_in(index):  # the other sign would only mirror its own
                intervals[index, int(each.fit.weights[index] < 0)] = 0.0
        each._known.append(intervals)
