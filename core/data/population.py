"""Known populations, from which any number of samples can be drawn."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from core.data.points import Points
from core.errors import FitError
from core.formula import CONSTANTS, FormulaError, Program, names_in, parse_formula
from core.formula.inputs import symbols
from core.numerics.arrays import Floats, Random

MOST_POINTS = 100_000
_MOST_NOISE = 1e6
_MOST_INPUTS = 50
_TEST_POINTS, _TEST_SEED = 2000, 2**40


@dataclass(frozen=True, kw_only=True)
class Population(ABC):
    name: ClassVar[str]
    has_classes: ClassVar[bool] = True

    count: int  # of the points in a sample
    noise: float
    seed: int = 1

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_POINTS:
            raise FitError(f"A sample has 1 to {MOST_POINTS:,} points.")
        if not 0 <= self.noise <= _MOST_NOISE:
            raise FitError(f"The noise is from 0 to {_MOST_NOISE:,.0f}.")

    def resampled(self, times: int = 1) -> Self:
        return replace(self, seed=self.seed + times)

    @abstractmethod
    def draw(self) -> Points: ...

    @property
    def extent(self) -> tuple[float, ...]:
        """The range of a lone x, where a sample may fall short of it."""
        return ()

    @cached_property
    def test_points(self) -> Points:
        return replace(self, count=_TEST_POINTS, seed=_TEST_SEED).draw()

    def test_loss(self, scores: Floats) -> Floats:
        """The mean loss on fresh points, from scores at `test_points` on the last axis."""
        return np.asarray(np.logaddexp(0, scores * (1 - 2 * self.test_points.y)).mean(axis=-1))

    def test_error(self, scores: Floats) -> Floats:
        """As errors are reported: the log loss, or for a curve the RMS error."""
        return self.test_loss(scores)


@dataclass(frozen=True, kw_only=True)
class FormulaPopulation(Population):
    """y follows from a formula of x, and from the noise."""

    formula: str
    low: float
    high: float
    inputs: int = 1
    is_even: bool = False  # or else x is uniformly random
    gap: float = 0.0  # the share of the range, in its middle, that has no points

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.low < self.high and 1 <= self.inputs <= _MOST_INPUTS and 0 <= self.gap < 1):
            raise FitError("The population has no range of x.")

    @property
    def extent(self) -> tuple[float, ...]:
        return () if self.is_even or self.inputs > 1 else (self.low, self.high)

    def function(self, x: Floats) -> Floats:
        """The formula, for x of shape (inputs, points)."""
        values = dict(zip(symbols(self.inputs), x, strict=True))
        return np.asarray(self._program.stacked(values, x.shape[1])[0])

    @abstractmethod
    def mean(self, x: Floats) -> Floats:
        """The true curve, on the scale of y."""

    def check(self) -> None:
        """Raise FitError unless the formula has a value over the whole range."""
        x = np.hstack([self.test_points.x, self.draw().x])
        if not (usable := Points(x, self.function(x)).usable()).all():
            raise FitError(f"The formula has no value at x = {x[0, usable.argmin()]:.3g}.")

    def draw(self) -> Points:
        """A larger sample of random x begins with the points of a smaller one."""
        random = np.random.default_rng(self.seed)
        if self.is_even:
            along = np.linspace(0, 1, self.count)[None]
        else:
            along = random.spawn(1)[0].random((self.count, self.inputs)).T
        x = self._placed(along)
        return Points(x, self._observed(self.function(x), random))

    @abstractmethod
    def _observed(self, values: Floats, random: Random) -> Floats: ...

    def _placed(self, along: Floats) -> Floats:
        along = along * (1 - self.gap) + self.gap * (along > 0.5)
        return np.ascontiguousarray(self.low + (self.high - self.low) * along)

    @cached_property
    def _program(self) -> Program:
        expression, inputs = parse_formula(self.formula), symbols(self.inputs)
        for name, node in names_in(expression).items():
            if name not in (*inputs, *CONSTANTS):
                listed = ", ".join(inputs if len(inputs) < 3 else [*inputs[:2], "…"])
                message = (
                    f"The truth has numbers in place of parameters such as {name}. Use {listed}."
                )
                raise FormulaError(message, node.start, node.end)
        return Program([expression])


@dataclass(frozen=True, kw_only=True)
class Threshold(FormulaPopulation):
    """Class 1 where a formula, plus logistic noise, is above zero."""

    name = "threshold"

    def mean(self, x: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray((1 + np.tanh(self.function(x) / self.noise / 2)) / 2)

    def _observed(self, values: Floats, random: Random) -> Floats:
        return np.asarray((values + random.logistic(0, self.noise, len(values)) > 0) * 1.0)


@dataclass(frozen=True, kw_only=True)
class NoisyCurve(FormulaPopulation):
    """A formula plus normal noise, whose sd is `noise`."""

    name = "curve"
    has_classes = False

    def mean(self, x: Floats) -> Floats:
        return self.function(x)

    @cached_property
    def test_points(self) -> Points:
        """Without their noise, which adds its variance to any model's mean squared error."""
        if self.inputs > 1:
            return replace(self, count=_TEST_POINTS, seed=_TEST_SEED, noise=0.0).draw()
        x = self._placed((np.arange(_TEST_POINTS // 8)[None] + 0.5) / (_TEST_POINTS // 8))
        return Points(x, self.function(x))

    def test_loss(self, scores: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.asarray(np.square(scores - self.test_points.y).mean(axis=-1) + self.noise**2)

    def test_error(self, scores: Floats) -> Floats:
        return np.sqrt(self.test_loss(scores))

    def _observed(self, values: Floats, random: Random) -> Floats:
        return values + random.normal(0, self.noise, len(values))


def _ring(label: Floats, along: Floats) -> list[Floats]:
    return [(2.4 - 1.5 * label) * wave(2 * math.pi * along) for wave in (np.cos, np.sin)]


def _corner(label: Floats, along: Floats) -> list[Floats]:
    side = np.where(along < 0.5, -1.4, 1.4)
    return [side, side * (2 * label - 1)]


def _moon(label: Floats, along: Floats) -> list[Floats]:
    side = 1 - 2 * label
    return [side * (2 * np.cos(math.pi * along) - 1), side * (2 * np.sin(math.pi * along) - 0.5)]


# Each places a point in the plane, from its label and a number from 0 to 1.
_LAYOUTS: dict[str, Callable[[Floats, Floats], list[Floats]]] = {
    "blobs": lambda label, _: [2.6 * label - 1.3, 1.8 * label - 0.9],
    "rings": _ring,
    "corners": _corner,
    "moons": _moon,
}


@dataclass(frozen=True, kw_only=True)
class Clusters(Population):
    """Two classes in the plane, each scattered about a shape by normal noise."""

    name = "clusters"

    layout: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.layout not in _LAYOUTS:
            raise FitError(f"There is no layout called {self.layout}.")

    def draw(self) -> Points:
        random, labels = np.random.default_rng(self.seed), np.arange(self.count) % 2.0
        x = np.array(_LAYOUTS[self.layout](labels, random.uniform(size=self.count)))
        return Points(x + random.normal(0, self.noise, x.shape), labels)


POPULATIONS: dict[str, type[Population]] = {
    kind.name: kind for kind in (NoisyCurve, Threshold, Clusters)
}
