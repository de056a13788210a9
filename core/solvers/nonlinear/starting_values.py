"""Draw starting values that are scaled to the data, from the form of the equation alone.

A parameter has an effect only where its subexpression has a suitable magnitude: an exponent near
1, a phase at a frequency of the data, terms of a sum that are comparable. So a target magnitude is
propagated down the expression tree, from each node to its children.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.formula import Binary, Call, Expression, Name, evaluate, names_in
from core.formula.tree import factors, summands
from core.numerics.arrays import Floats, Indices, Mask, Random
from core.numerics.periodogram import OVERSAMPLING, periodogram
from core.solvers.nonlinear.separation import Separation
from core.solvers.nonlinear.subsampling import importance

_PROBES = 6  # random points at which each trial is evaluated, besides the data's ends
_WAVES = ("sin", "cos", "tan")
_EXPONENTIALS = ("exp", "sinh", "cosh", "tanh", "erf", "erfc")
_MOST_CYCLES = 8000
_PEAKS = 8
_DRAWS = 512


class _Target(NamedTuple):
    size: Floats
    across: Mask | bool = False  # the size is of the change across the data, not of the value


def draw_guesses(separation: Separation, sample: Sample, count: int, random: Random) -> Floats:
    """Random starting values, (count, nonlinear parameters), ignoring the user's own."""
    sampler = _Sampler(separation, sample, count, random)
    for column in separation.columns:
        sampler.draw(column, None)
    sampler.draw(separation.offset, _Target(random.choice(sample.y, count)))
    for name in separation.nonlinear:  # those that a product with 0 has removed
        sampler.draw(Name(name), None)
    return np.column_stack([sampler.values[name] for name in separation.nonlinear])


class _Sampler:
    """In `values`, a parameter has shape (trials,) and an input (probes, trials)."""

    def __init__(self, separation: Separation, sample: Sample, count: int, random: Random) -> None:
        self._separation, self._sample = separation, sample
        self._count, self._random = count, random
        probabilities = importance(sample)
        probes: Indices = random.choice(len(probabilities), (_PROBES, count), p=probabilities)
        ends = np.concatenate([sample.x.argmin(axis=1), sample.x.argmax(axis=1)])
        probes = np.vstack([probes, np.repeat(ends[:, None], count, axis=1)])
        self.values = separation.bound.input_values(sample.x[:, probes])
        self._shape = probes.shape

    def draw(self, node: Expression, target: _Target | None) -> None:
        """Draw each parameter in `node` that has no value yet; `target` None allows any size."""
        if self._is_known(node):
            return
        if isinstance(node, Name):
            self._set(node.name, self._any_size() if target is None else target.size)
        elif isinstance(node, Call):
            self._draw_call(node, target)
        elif isinstance(node, Binary) and node.operator == "^":
            self._draw_power(node, target)
        elif isinstance(node, Binary) and node.operator in "+-":
            self._draw_sum(summands(node), target)
        else:
            self._draw_product(factors(node), target)

    def _draw_call(self, node: Call, target: _Target | None) -> None:
        first = node.arguments[0]
        if len(node.arguments) == 2:  # min and max switch where their arguments cross
            self._draw_sum([(1, first), (-1, node.arguments[1])], target)
        elif node.function == "abs":
            self.draw(first, target)
        elif node.function == "sqrt":
            self.draw(first, target and _Target(target.size**2))
        elif node.function in _WAVES:
            likely = self._random.choice(self._cycles, self._count)
            cycles = self._either(likely, self._sizes(-1, 1))
            self.draw(first, _Target(2 * np.pi * cycles, True))
        elif node.function in _EXPONENTIALS:
            size = self._either(self._sizes(-0.7, 1.5), self._sizes(1, 4), 0.8)
            size *= self._signs(0.4)
            if target is not None and node.function == "exp":
                size = self._either(size, np.log(np.abs(target.size)), 0.7)
            self.draw(first, _Target(size, self._chance(0.6)))
        else:
            self.draw(first, _Target(self._signs(0.7) * self._sizes(-1.5, 1.5), self._chance(0.3)))

    def _draw_power(self, node: Binary, target: _Target | None) -> None:
        base, exponent = node.left, node.right
        if self._has_input(exponent):  # b^u is exp(u log b)
            rate = self._signs(0.5) * self._sizes(-0.7, 1.5)
            if self._is_known(exponent):
                self.draw(base, _Target(np.exp(rate / self._range(self._value(exponent)))))
            else:
                self.draw(base, _Target(self._sizes(-1, 1)))
                self.draw(exponent, _Target(rate / np.log(self._pick(self._value(base))), True))
            return
        self.draw(exponent, _Target(self._signs(0.7) * self._sizes(-0.7, 0.9)))
        power = self._pick(self._value(exponent))
        if target is not None:
            sign = np.where(power % 2 == 1, np.sign(target.size), 1.0)
            target = _Target(sign * np.abs(target.size) ** (1 / power), target.across)
        self.draw(base, target)

    def _draw_product(self, parts: list[tuple[int, Expression]], target: _Target | None) -> None:
        """The simplest unknown factor is drawn last, to bring the product to its target."""
        unknown = [part for part in parts if not self._is_known(part[1])]
        last = max(unknown, key=lambda part: self._simplicity(part[1]))
        rest = np.ones(self._shape)
        for part in parts:
            if part is not last:
                self.draw(part[1], None)
                rest = rest * self._value(part[1]) ** part[0]
        if target is not None:
            value, extent = self._pick(rest), self._range(rest)
            size = np.where(target.across & (extent > 0), np.copysign(extent, value), value)
            target = _Target((target.size / size) ** last[0], target.across & (extent == 0))
        self.draw(last[1], target)

    def _draw_sum(self, terms: list[tuple[int, Expression]], target: _Target | None) -> None:
        """Each unknown term is scaled to the sum of the terms before it."""
        terms = sorted(terms, key=lambda t: (not self._is_known(t[1]), not self._has_input(t[1])))
        total = np.zeros(self._shape)
        for position, (sign, term) in enumerate(terms):
            if self._is_known(term):
                pass
            elif position:
                self.draw(term, self._balance(total, sign, target, self._has_input(term)))
            else:
                self.draw(term, target and _Target(sign * target.size, target.across))
            total = total + sign * self._value(term)

    def _balance(self, total: Floats, sign: int, target: _Target | None, varies: bool) -> _Target:
        """A target that is comparable to `total`, cancels it near the data, or meets `target`."""
        value, extent = self._pick(total), self._range(total)
        comparable = np.abs(value) * self._either(self._sizes(-1.3, 1.3), self._sizes(0, 3.5), 0.8)
        size = sign * self._signs(0.75) * comparable
        if not varies:
            inside = value + extent * self._random.normal(0, 0.01, self._count)
            margin = extent * self._sizes(-2, 0.7)
            beyond = self._either(total.min(axis=0) - margin, total.max(axis=0) + margin)
            cancelling = -self._either(inside, beyond, 0.75)
            size = np.where(extent > 0, self._either(cancelling, size, 0.7), size)
        if target is not None:
            meets = self._chance(0.3) & ~np.asarray(target.across)
            size = np.where(meets, target.size - value, size)
        return _Target(sign * size, self._chance(0.3))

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
        """Numbers of cycles across the data, drawn from the periodogram along each input."""
        sample = self._sample
        drawn = [_draw_cycles(x, sample.y, self._random) for x in sample.x if np.ptp(x) > 0]
        return np.concatenate(drawn) if drawn else np.ones(1)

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

    def _simplicity(self, node: Expression) -> tuple[bool, bool]:
        return not self._has_input(node), not isinstance(node, Call)

    def _value(self, node: Expression) -> Floats:
        return np.broadcast_to(evaluate(node, self.values), self._shape)

    def _pick(self, values: Floats) -> Floats:
        return np.asarray(values[self._random.integers(_PROBES)])

    def _range(self, values: Floats) -> Floats:
        finite = np.where(np.isfinite(values), values, np.nan)
        return np.asarray(np.fmax.reduce(finite) - np.fmin.reduce(finite))

    def _chance(self, probability: float) -> Mask:
        return self._random.random(self._count) < probability

    def _either(self, usual: Floats, other: Floats, probability: float = 0.6) -> Floats:
        return np.where(self._chance(probability), usual, other)

    def _signs(self, positive: float) -> Floats:
        return np.where(self._chance(positive), 1.0, -1.0)

    def _sizes(self, least_power: float, greatest_power: float) -> Floats:
        return np.asarray(10 ** self._random.uniform(least_power, greatest_power, self._count))


def _draw_cycles(x: Floats, y: Floats, random: Random) -> Floats:
    u = (x - x.min()) / np.ptp(x)
    gaps = np.diff(np.unique(u))
    # Frequencies above the Nyquist limit of the closer points are aliases.
    nyquist = min(0.5 / float(np.quantile(gaps, 0.1)), 2 * len(gaps), _MOST_CYCLES)
    trend = np.vander(2 * u - 1, 3)
    detrended = y - trend @ np.linalg.lstsq(trend, y)[0]
    # Fine bins keep uneven x in place, and zero padding puts several frequencies on each peak.
    bins = int(8 * nyquist) + 1
    size = 1 << (OVERSAMPLING * bins).bit_length()
    power = periodogram(u, detrended / (np.abs(detrended).max() or 1.0), bins, size, nyquist)
    if not power.max() > 0:
        return np.ones(1)
    peaks = np.flatnonzero((power >= np.roll(power, 1)) & (power >= np.roll(power, -1)))
    highest = peaks[np.argsort(-power[peaks])[:_PEAKS]]
    near_peaks = random.choice(highest, _DRAWS)
    by_power = random.choice(len(power), _DRAWS, p=power / power.sum())
    return np.asarray(np.concatenate([near_peaks, by_power]) * bins / size)
