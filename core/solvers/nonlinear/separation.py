"""Separate an equation into offset + Σ weight × column: linear and nonlinear parameters."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from core.formula import Program, derivative
from core.formula.calculus import simplified
from core.formula.tree import ZERO, Binary, Call, Expression, Name, fold, names_in, substitute, walk
from core.functions.equation.binding import BoundEquation
from core.functions.equation.settings import Parameter
from core.numerics.arrays import Floats, Mask

_KINKED = ("abs", "min", "max", "step")
_MOST_ORDERS = 6


class Limits:
    """Bounds and starting values of some parameters; a start that was not given is NaN."""

    def __init__(self, settings: Sequence[Parameter]) -> None:
        self.low = np.array([p.low for p in settings], float)
        self.high = np.array([p.high for p in settings], float)
        self.start = np.array([p.start for p in settings], float)
        self.any = bool(np.isfinite(self.low).any() or np.isfinite(self.high).any())

    @staticmethod
    def of(bound: BoundEquation, names: list[str]) -> Limits:
        return Limits([bound.equation.parameter(name) for name in names])

    def clip(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high) if self.any else values

    def blocked(self, values: Floats, downhill: Floats) -> Mask:
        """Which values are on a bound that the direction `downhill` points out of."""
        return ((values <= self.low) & (downhill <= 0)) | ((values >= self.high) & (downhill >= 0))


class Separation:
    def __init__(self, bound: BoundEquation) -> None:
        expression = bound.unlocked_expression
        free = list(bound.unlocked)
        self.bound = bound
        self.linear = _linear_names(expression, free)
        self.nonlinear = [name for name in free if name not in self.linear]
        self.linear_limits = Limits.of(bound, self.linear)
        self.limits = Limits.of(bound, self.nonlinear)
        self.columns = [derivative(expression, name) for name in self.linear]
        self.offset = _without(expression, self.linear)
        self.parts = Program([*self.columns, self.offset])
        jacobian = [derivative(expression, name) for name in self.nonlinear]
        self.parts_and_jacobian = Program([*self.columns, *jacobian, self.offset])
        calls = [node for node in walk(expression) if isinstance(node, Call)]
        self.has_kinks = any(call.function in _KINKED for call in calls)
        stepped = {name for call in calls if call.function == "step" for name in names_in(call)}
        self.in_steps = [index for index, name in enumerate(self.nonlinear) if name in stepped]
        self.groups = self._groups()

    def _groups(self) -> list[list[int]]:
        """For each column and the offset, the indices of the nonlinear parameters in it."""
        found: list[list[int]] = []
        for part in (*self.columns, self.offset):
            group = [self.nonlinear.index(n) for n in names_in(part) if n in self.nonlinear]
            if group and group not in found:
                found.append(group)
        return found


separate = lru_cache(maxsize=8)(Separation)


def _linear_names(expression: Expression, free: list[str]) -> list[str]:
    """The largest jointly linear set, preferring no offset. In a*(x + b) it is a or b."""
    alone = [name for name in free if _is_linear(expression, {name})]
    choices = []
    for first in range(min(len(alone), _MOST_ORDERS)):
        chosen: list[str] = []
        for name in alone[first:] + alone[:first]:
            if _is_linear(expression, {*chosen, name}):
                chosen.append(name)
        choices.append(chosen)
        if len(chosen) == len(alone):
            break
    best = max(choices, key=lambda c: (len(c), _without(expression, c) == ZERO), default=[])
    return [name for name in free if name in best]


def _is_linear(expression: Expression, names: set[str]) -> bool:
    def degree(node: Expression, inner: list[int]) -> int:
        if isinstance(node, Name):
            return int(node.name in names)
        if isinstance(node, Call) or (isinstance(node, Binary) and node.operator == "^"):
            return 2 * any(inner)
        if isinstance(node, Binary) and node.operator in "*/":
            return inner[0] + inner[1] * (1 if node.operator == "*" else 2)
        return max(inner, default=0)

    return fold(expression, degree) <= 1


def _without(expression: Expression, names: Iterable[str]) -> Expression:
    return simplified(substitute(expression, dict.fromkeys(names, ZERO)))
