"""Refit an equation to many samples at once, from nearby values, with some parameters held."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.data.stack import Stack, Stacks
from core.formula import Program, derivative
from core.functions.equation.binding import BoundEquation
from core.numerics.arrays import Floats, Indices, Mask
from core.numerics.qr import blocked_qr, gram_schmidt
from core.solvers.nonlinear.levenberg_marquardt import SLIGHT_DAMPING, Slack, minimise_all
from core.solvers.nonlinear.projection import without_overflow
from core.solvers.nonlinear.search import FINE, POLISH_STEPS
from core.solvers.nonlinear.separation import Limits, Separation
from core.solvers.nonlinear.stacked import StackedProjection


class Refitted(NamedTuple):
    values: Floats  # (trials, parameters)
    rss: Floats  # infinite where the equation has no value
    converged: Mask


class Refitter:
    """Values are (trials, parameters), locked and held ones too; `samples` has one a trial."""

    def __init__(self, bound: BoundEquation, stacks: Stacks, held: Sequence[int] = ()) -> None:
        self.bound, self._stacks, self._held = bound, stacks, held
        self.separation = _without(bound, tuple(held))
        self.linear, self.nonlinear = (
            [bound.parameters.index(name) for name in names]
            for names in (self.separation.linear, self.separation.nonlinear)
        )
        self.limits = Limits.of(bound, list(bound.parameters))

    def problem(self, values: Floats, samples: Indices) -> StackedProjection:
        held = {self.bound.parameters[index]: values[:, index] for index in self._held}
        return StackedProjection(self.separation, self._stacks, samples, held)

    def refit(
        self,
        values: Floats,
        samples: Indices,
        tolerance: float = FINE,
        slack: Slack | None = None,
        damping: float = SLIGHT_DAMPING,
        steps: int = POLISH_STEPS,
    ) -> Refitted:
        problem, starts = self.problem(values, samples), values[:, self.nonlinear]
        ends = minimise_all(problem, problem.limits.clip(starts), steps, tolerance, damping, slack)
        values = values.copy()
        values[:, self.nonlinear], values[:, self.linear] = ends.positions, ends.weights
        return Refitted(values, ends.rss, ends.converged)

    def free(self, values: Floats) -> Mask:
        """Which values are neither locked, held nor on a bound."""
        fitted = np.zeros(values.shape[-1], bool)
        fitted[self.linear + self.nonlinear] = True
        return fitted & (values > self.limits.low) & (values < self.limits.high)

    def triangles(
        self, values: Floats, samples: Indices, columns: Sequence[int], used: Mask
    ) -> Floats:
        """R of these columns of the weighted Jacobian and the residuals; 0 for those not `used`."""
        bound, program = self.bound, _value_and_slopes(self.bound)

        def work(stack: Stack, places: Indices) -> list[Floats]:
            def fill(block: Floats, rows: slice) -> None:
                known = bound.input_values(stack.x[..., rows])
                known.update(zip(bound.parameters, values[places].T[:, :, None], strict=True))
                fitted, *slopes = program(known)
                for position, column in enumerate(columns):
                    block[:, position] = slopes[column]
                without_overflow(block[:, :-1])
                block[:, :-1] *= used[places, :, None]
                block[:, -1] = stack.y[:, rows] - fitted

            empty = np.zeros((len(places), 0, len(columns) + 1))
            return [blocked_qr(empty, stack.weight, fill, stack.correlation, gram_schmidt)]

        return self._stacks.map(work, samples)[0]


@lru_cache(maxsize=64)
def _without(bound: BoundEquation, held: tuple[int, ...]) -> Separation:
    """A held parameter is left as a name, so that the equation is compiled only once."""
    others = tuple(name for index, name in enumerate(bound.parameters) if index not in held)
    return Separation(replace(bound, parameters=others))


@lru_cache(maxsize=16)
def _value_and_slopes(bound: BoundEquation) -> Program:
    slopes = (derivative(bound.expression, name) for name in bound.parameters)
    return Program([bound.expression, *slopes])
