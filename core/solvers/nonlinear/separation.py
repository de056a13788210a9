"""Split an equation into offset + Σ weight × column, so that only the rest is searched for."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from core.formula import (
    Binary,
    Call,
    Expression,
    Name,
    Program,
    derivative,
    fold,
    names_in,
    substitute,
)
from core.formula.calculus import simplified
from core.formula.tree import ZERO, walk
from core.functions.equation.binding import BoundEquation
from core.numerics.arrays import Floats, Mask

_CORNERS = ("abs", "min", "max", "step")
_MOST_ORDERS = 6


class Limits:
    """The settings of some parameters as arrays; a start that was not given is NaN."""

    def __init__(self, bound: BoundEquation, names: list[str]) -> None:
        settings = [bound.equation.parameter(name) for name in names]
        self.low = np.array([p.low for p in settings], float)
        self.high = np.array([p.high for p in settings], float)
        self.start = np.array([p.start for p in settings], float)
        self.any = bool(np.isfinite(self.low).any() or np.isfinite(self.high).any())

    def clip(self, values: Floats) -> Floats:
        return np.clip(values, self.low, self.high) if self.any else values

    def blocked(self, values: Floats, pull: Floats) -> Mask:
        """Which values are on a bound and pulled against it."""
        return ((values <= self.low) & (pull <= 0)) | ((values >= self.high) & (pull >= 0))


class Separation:
    def __init__(self, bound: BoundEquation) -> None:
        expression = bound.unlocked_expression
        free = [name for name in bound.parameters if name not in bound.locked]
        self.bound = bound
        self.linear = _linear_names(expression, free)
        self.searched = [name for name in free if name not in self.linear]
        self.linear_limits = Limits(bound, self.linear)
        self.limits = Limits(bound, self.searched)
        self.columns = [derivative(expression, name) for name in self.linear]
        self.offset = _without(expression, self.linear)
        self.parts = Program([*self.columns, self.offset])
        slopes = [derivative(expression, name) for name in self.searched]
        self.parts_and_slopes = Program([*self.columns, *slopes, self.offset])
        calls = [node for node in walk(expression) if isinstance(node, Call)]
        self.has_corners = any(call.function in _CORNERS for call in calls)
        stepped = {name for call in calls if call.function == "step" for name in names_in(call)}
        self.in_steps = [place for place, name in enumerate(self.searched) if name in stepped]
        self.groups = self._groups()

    def _groups(self) -> list[list[int]]:
        """The positions of the searched parameters that shape each column, and the offset."""
        found: list[list[int]] = []
        for part in (*self.columns, self.offset):
            group = [self.searched.index(name) for name in names_in(part) if name in self.searched]
            if group and group not in found:
                found.append(group)
        return found


separate = lru_cache(maxsize=8)(Separation)


def _linear_names(expression: Expression, free: list[str]) -> list[str]:
    """In a*(x + b) either name can be a weight, but not both. Take the most, with least left."""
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
