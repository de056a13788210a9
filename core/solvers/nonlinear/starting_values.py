"""Draw starting values that are scaled to the data, from the form of the equation alone.

A parameter matters only where the part that holds it is of a telling size: an exponent near 1, a
phase that turns as often as the data do, the terms of a sum in balance. So each part is handed a
size to aim for, and passes on to its own parts the sizes that would give it.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.formula import Binary, Call, Expression, Name, evaluate, names_in
from core.formula.tree import factors, summands
from core.numerics.arrays import Floats, Indices, Mask
from core.solvers.nonlinear.frequencies import likely_cycles
from core.solvers.nonlinear.separation import Separation
from core.solvers.nonlinear.subsampling import importance

_LANDMARKS = 6  # points at which each trial looks at the data, besides their ends
_WAVES = ("sin", "cos", "tan")
_EXPONENTIALS = ("exp", "sinh", "cosh", "tanh", "erf", "erfc")


class _Aim(NamedTuple):
    size: Floats
    across: Mask | bool = False  # the size is of the change across the data, not of the value


def draw_guesses(
    separation: Separation, sample: Sample, count: int, random: np.random.Generator
) -> Floats:
    """One row a trial. The starts that the user gave are not used."""
    drawing = _Drawing(separation, sample, count, random)
    for column in separation.columns:
        drawing.draw(column, None)
    drawing.draw(separation.offset, _Aim(random.choice(sample.y, count)))
    for name in separation.searched:  # those that a product with 0 has removed
        drawing.draw(Name(name), None)
    return np.column_stack([drawing.values[name] for name in separation.searched])


class _Drawing:
    """Values have one column a trial; the inputs have one row a landmark."""

    def __init__(
        self, separation: Separation, sample: Sample, count: int, random: np.random.Generator
    ) -> None:
        self._separation, self._sample = separation, sample
        self._count, self._random = count, random
        chances = importance(sample)
        marks: Indices = random.choice(len(chances), (_LANDMARKS, count), p=chances)
        ends = np.concatenate([sample.x.argmin(axis=1), sample.x.argmax(axis=1)])
        marks = np.vstack([marks, np.repeat(ends[:, None], count, axis=1)])
        self.values = separation.bound.input_values(sample.x[:, marks])
        self._shape = marks.shape

    def draw(self, node: Expression, aim: _Aim | None) -> None:
        """Give a value to each parameter in `node` that has none. No aim means any size will do."""
        if self._is_known(node):
            return
        if isinstance(node, Name):
            self._set(node.name, self._any_size() if aim is None else aim.size)
        elif isinstance(node, Call):
            self._draw_call(node, aim)
        elif isinstance(node, Binary) and node.operator == "^":
            self._draw_power(node, aim)
        elif isinstance(node, Binary) and node.operator in "+-":
            self._draw_sum(summands(node), aim)
        else:
            self._draw_product(factors(node), aim)

    def _draw_call(self, node: Call, aim: _Aim | None) -> None:
        first = node.arguments[0]
        if len(node.arguments) == 2:  # min and max switch where their arguments cross
            self._draw_sum([(1, first), (-1, node.arguments[1])], aim)
        elif node.function == "abs":
            self.draw(first, aim)
        elif node.function == "sqrt":
            self.draw(first, aim and _Aim(aim.size**2))
        elif node.function in _WAVES:
            cycles = self._either(
                self._random.choice(self._cycles, self._count), self._sizes(-1, 1)
            )
            self.draw(first, _Aim(2 * np.pi * cycles, True))
        elif node.function in _EXPONENTIALS:
            size = self._either(self._sizes(-0.7, 1.5), self._sizes(1, 4), 0.8)
            size *= self._signs(0.4)
            if aim is not None and node.function == "exp":
                size = self._either(size, np.log(np.abs(aim.size)), 0.7)
            self.draw(first, _Aim(size, self._chance(0.6)))
        else:
            self.draw(first, _Aim(self._signs(0.7) * self._sizes(-1.5, 1.5), self._chance(0.3)))

    def _draw_power(self, node: Binary, aim: _Aim | None) -> None:
        base, exponent = node.left, node.right
        if self._has_input(exponent):  # b^u is exp(u log b)
            rate = self._signs(0.5) * self._sizes(-0.7, 1.5)
            if self._is_known(exponent):
                self.draw(base, _Aim(np.exp(rate / self._spread(self._value(exponent)))))
            else:
                self.draw(base, _Aim(self._sizes(-1, 1)))
                self.draw(exponent, _Aim(rate / np.log(self._pick(self._value(base))), True))
            return
        self.draw(exponent, _Aim(self._signs(0.7) * self._sizes(-0.7, 0.9)))
        power = self._pick(self._value(exponent))
        if aim is not None:
            sign = np.where(power % 2 == 1, np.sign(aim.size), 1.0)
            aim = _Aim(sign * np.abs(aim.size) ** (1 / power), aim.across)
        self.draw(base, aim)

    def _draw_product(self, parts: list[tuple[int, Expression]], aim: _Aim | None) -> None:
        """The plainest open factor is drawn last, to bring the product to its size."""
        open_parts = [part for part in parts if not self._is_known(part[1])]
        carrier = max(open_parts, key=lambda part: self._plainness(part[1]))
        rest = np.ones(self._shape)
        for part in parts:
            if part is not carrier:
                self.draw(part[1], None)
                rest = rest * self._value(part[1]) ** part[0]
        if aim is not None:
            value, spread = self._pick(rest), self._spread(rest)
            size = np.where(aim.across & (spread > 0), np.copysign(spread, value), value)
            aim = _Aim((aim.size / size) ** carrier[0], aim.across & (spread == 0))
        self.draw(carrier[1], aim)

    def _draw_sum(self, terms: list[tuple[int, Expression]], aim: _Aim | None) -> None:
        """Each open term is set against the sum of those before it."""
        terms = sorted(terms, key=lambda t: (not self._is_known(t[1]), not self._has_input(t[1])))
        total = np.zeros(self._shape)
        for position, (sign, term) in enumerate(terms):
            if self._is_known(term):
                pass
            elif position:
                self.draw(term, self._balance(total, sign, aim, self._has_input(term)))
            else:
                self.draw(term, aim and _Aim(sign * aim.size, aim.across))
            total = total + sign * self._value(term)

    def _balance(self, total: Floats, sign: int, aim: _Aim | None, varies: bool) -> _Aim:
        """A term may rival the total, cancel it within or just beyond the data, or meet the aim."""
        value, spread = self._pick(total), self._spread(total)
        rival = np.abs(value) * self._either(self._sizes(-1.3, 1.3), self._sizes(0, 3.5), 0.8)
        size = sign * self._signs(0.75) * rival
        if not varies:
            inside = value + spread * self._random.normal(0, 0.01, self._count)
            margin = spread * self._sizes(-2, 0.7)
            beyond = self._either(total.min(axis=0) - margin, total.max(axis=0) + margin)
            cancelling = -self._either(inside, beyond, 0.75)
            size = np.where(spread > 0, self._either(cancelling, size, 0.7), size)
        if aim is not None:
            size = np.where(self._chance(0.3) & ~np.asarray(aim.across), aim.size - value, size)
        return _Aim(sign * size, self._chance(0.3))

    def _set(self, name: str, values: Floats) -> None:
        setting = self._separation.bound.equation.parameter(name)
        low, high = setting.low, setting.high
        values = np.where(np.isfinite(values), values, self._any_size())
        values = np.where((values < low) | (values > high), -values, values)
        outside = (values < low) | (values > high)
        if np.isfinite(high - low):
            inside: Floats = low + (high - low) * self._random.random(self._count)
            outside |= self._chance(0.3)
        else:
            inside = low + np.abs(values) if np.isfinite(low) else high - np.abs(values)
        self.values[name] = np.where(outside, inside, values)

    @cached_property
    def _cycles(self) -> Floats:
        return likely_cycles(self._sample, self._random)

    def _any_size(self) -> Floats:
        """Of the order of 1, of the data, or of their reciprocals."""
        data = np.abs([*self._sample.x, self._sample.y]).max(axis=1)
        data = data[data > 0]
        orders: Floats = self._random.choice([1.0, 1.0, *data, *(1 / data)], self._count)
        return self._signs(0.8) * orders * self._sizes(-1.5, 1)

    def _is_known(self, node: Expression) -> bool:
        return all(name in self.values for name in names_in(node))

    def _has_input(self, node: Expression) -> bool:
        return any(name in self._separation.bound.inputs for name in names_in(node))

    def _plainness(self, node: Expression) -> tuple[bool, bool]:
        return not self._has_input(node), not isinstance(node, Call)

    def _value(self, node: Expression) -> Floats:
        return np.broadcast_to(evaluate(node, self.values), self._shape)

    def _pick(self, values: Floats) -> Floats:
        return np.asarray(values[self._random.integers(_LANDMARKS)])

    def _spread(self, values: Floats) -> Floats:
        finite = np.where(np.isfinite(values), values, np.nan)
        return np.asarray(np.fmax.reduce(finite) - np.fmin.reduce(finite))

    def _chance(self, share: float) -> Mask:
        return self._random.random(self._count) < share

    def _either(self, usual: Floats, other: Floats, share: float = 0.6) -> Floats:
        return np.where(self._chance(share), usual, other)

    def _signs(self, positive: float) -> Floats:
        return np.where(self._chance(positive), 1.0, -1.0)

    def _sizes(self, least_power: float, greatest_power: float) -> Floats:
        return np.asarray(10 ** self._random.uniform(least_power, greatest_power, self._count))
