"""Many small separable models of one input, fitted side by side, for searches among them.

This is variable projection, as in `projection`, but by normal equations and finite differences:
it has half the digits, and needs no symbolic work. Nonlinear parameters run over the unit cube.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from core.formula import Program
from core.functions.equation import Parameter
from core.functions.laws.ranges import Span
from core.numerics.arrays import EPSILON, TINY, Floats, Indices, triangular_factor
from core.solvers.nonlinear.levenberg_marquardt import minimise_each
from core.solvers.nonlinear.projection import Linearisation
from core.solvers.nonlinear.separation import Limits

_STEP = 2e-8  # of a finite difference
_RIDGE = 1e-14  # keeps normal equations solvable
_UNIT_CUBE = Limits([Parameter("", None, 0.0, 1.0)])

# From weights, (trials, linear), to the slopes by the nonlinear parameters, (trials, those, rows).
Slopes = Callable[[Floats], Floats]


class Cube:
    """Maps the unit cube to parameters, along the last axis."""

    def __init__(self, spans: Sequence[Span]) -> None:
        low, high, is_log, self._shift, self._sign = np.array(spans, float).reshape(-1, 5).T
        self._is_log = is_log > 0
        self._low, high = np.log([low, high], where=self._is_log, out=np.array([low, high]))
        self._length = high - self._low

    @property
    def exists(self) -> bool:
        return bool((self._length > 0).all() and np.isfinite(self._length).all())

    def values(self, positions: Floats) -> Floats:
        along = self._low + positions * self._length
        return np.asarray(self._shift + self._sign * np.exp(along, where=self._is_log, out=along))

    def position(self, values: Floats | float, axis: int) -> Floats:
        along = (values - self._shift[axis]) * self._sign[axis]
        along = np.log(np.maximum(along, TINY)) if self._is_log[axis] else along
        return np.asarray(np.clip((along - self._low[axis]) / self._length[axis], 0, 1))


@dataclass(frozen=True, eq=False)
class Separable(ABC):
    """A weighted sum of columns, which depend on some nonlinear parameters."""

    program: Program
    names: tuple[str, ...]  # of the nonlinear parameters in `program`
    cube: Cube
    inputs: Callable[[Floats], dict[str, Floats]]  # the other names in `program`, from x

    @property
    @abstractmethod
    def sizes(self) -> tuple[int, int]:
        """The numbers of linear and of nonlinear parameters."""

    @abstractmethod
    def columns(self, positions: Floats, x: Floats) -> Floats:
        """As (trials, linear, rows), for positions of shape (trials, nonlinear)."""

    @abstractmethod
    def linearise(self, positions: Floats, x: Floats) -> tuple[Floats, Slopes]:
        """`columns`, and the slopes."""

    @cached_property
    def _nudges(self) -> Floats:
        return _STEP * np.eye(len(self.names) + 1, len(self.names), -1)

    def _run(self, positions: Floats, x: Floats) -> list[Floats]:
        values, known = self.cube.values(positions), self.inputs(x)
        for axis, name in enumerate(self.names):
            known[name] = values[..., axis, None]
        return self.program(known)


@dataclass(frozen=True, eq=False)
class Formula(Separable):
    """Its program gives every column."""

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.program), len(self.names)

    def columns(self, positions: Floats, x: Floats) -> Floats:
        columns = np.empty((*positions.shape[:-1], len(self.program), len(x)))
        for index, column in enumerate(self._run(positions, x)):
            columns[..., index, :] = column
        return columns

    def linearise(self, positions: Floats, x: Floats) -> tuple[Floats, Slopes]:
        nudged = self.columns(positions[:, None] + self._nudges, x)

        def slopes(weights: Floats) -> Floats:
            return np.asarray(
                (weights[:, None, None] / _STEP @ (nudged[:, 1:] - nudged[:, :1]))[:, :, 0]
            )

        return nudged[:, 0], slopes


@dataclass(frozen=True, eq=False)
class Sum(Separable):
    """Its program gives one column, of which there are `count`, each with its own parameters."""

    count: int

    @property
    def sizes(self) -> tuple[int, int]:
        return self.count, self.count * len(self.names)

    def columns(self, positions: Floats, x: Floats) -> Floats:
        return self._run(positions.reshape(len(positions), -1, len(self.names)), x)[0]

    def linearise(self, positions: Floats, x: Floats) -> tuple[Floats, Slopes]:
        by_term = positions.reshape(len(positions), self.count, 1, -1)
        nudged = self._run(by_term + self._nudges, x)[0]

        def slopes(weights: Floats) -> Floats:
            changes = (nudged[:, :, 1:] - nudged[:, :, :1]) * (weights / _STEP)[:, :, None, None]
            return changes.reshape(len(positions), -1, len(x))

        return nudged[:, :, 0], slopes


class Trial(NamedTuple):
    model: Separable
    position: Floats
    baseline: int  # how many of the target's baseline columns it adds

    @property
    def size(self) -> int:
        return sum(self.model.sizes) + self.baseline


class Solved(NamedTuple):
    """For several trials, padded with zeros. The baseline's columns come first."""

    columns: Floats  # (trials, linear, rows)
    weights: Floats
    slopes: Floats  # (trials, nonlinear, rows)
    projected: Floats  # the same, less what the columns could make up for
    residuals: Floats  # (trials, rows)


@dataclass(frozen=True, eq=False)
class Target:
    """The data. All that its methods return is multiplied by `root`, and NaN where undefined."""

    x: Floats
    y: Floats
    root: Floats  # of the weights
    baseline: Floats  # (columns, rows)

    def solve(self, trials: Sequence[Trial]) -> Solved:
        batch = _Batch(self, trials)
        return batch.solve(batch.starts, np.arange(len(trials)))

    def refine(
        self, trials: Sequence[Trial], steps: int, tolerance: float, hopeless: float = np.inf
    ) -> list[Trial]:
        """As `minimise_each`. Trials of one model should be neighbours."""
        if not any(len(trial.position) for trial in trials):
            return list(trials)
        batch = _Batch(self, trials)
        ends = minimise_each(batch, batch.starts, steps, tolerance, hopeless)
        return [
            t._replace(position=end[: len(t.position)]) for t, end in zip(trials, ends, strict=True)
        ]

    def screen(self, columns: Floats, baseline: int) -> tuple[Floats, Floats]:
        """For columns of shape (trials, linear, rows): their weights, and the RSS."""
        y, columns = self.y * self.root, columns * self.root
        if baseline:
            axes = np.linalg.qr((self.baseline[:baseline] * self.root).T)[0]
            y, columns = y - axes @ (y @ axes), columns - columns @ axes @ axes.T
        products = columns @ y
        weights = (_inverse_gram(columns) @ products[:, :, None])[:, :, 0]
        rss = y @ y - (weights * products).sum(axis=1)
        return weights, np.where(np.isfinite(rss), rss, np.inf)


class _Batch:
    limits = _UNIT_CUBE

    def __init__(self, target: Target, trials: Sequence[Trial]) -> None:
        self._target, self._models = target, [trial.model for trial in trials]
        self._linear, nonlinear = np.max([model.sizes for model in self._models], axis=0).tolist()
        self._first = max(trial.baseline for trial in trials)
        self._has_baseline = np.arange(self._first) < [[trial.baseline] for trial in trials]
        self.starts = np.zeros((len(trials), nonlinear))
        for start, trial in zip(self.starts, trials, strict=True):
            start[: len(trial.position)] = trial.position

    def solve(self, positions: Floats, which: Indices) -> Solved:
        target, first, pending, done = self._target, self._first, [], 0
        columns = np.zeros((len(which), first + self._linear, len(target.x)))
        columns[:, :first] = target.baseline[:first] * self._has_baseline[which, :, None]
        for model, run in groupby(map(self._models.__getitem__, which.tolist())):
            rows = slice(done, done := done + len(list(run)))
            own = slice(first, first + model.sizes[0])
            columns[rows, own], find = model.linearise(positions[rows, : model.sizes[1]], target.x)
            pending.append((rows, own, model.sizes[1], find))
        columns *= target.root
        y, inverse = target.y * target.root, _inverse_gram(columns)
        weights = (inverse @ (columns @ y)[:, :, None])[:, :, 0]
        slopes = np.zeros((len(which), positions.shape[1], len(y)))
        for rows, own, count, find in pending:
            slopes[rows, :count] = find(weights[rows, own])
        slopes *= target.root
        slopes[~np.isfinite(slopes)] = 0.0
        projected = slopes - slopes @ columns.mT @ inverse @ columns
        return Solved(columns, weights, slopes, projected, y - (weights[:, None] @ columns)[:, 0])

    def linearise(self, trials: Floats, which: Indices) -> Linearisation:
        _, weights, _, slopes, residuals = self.solve(trials, which)
        triangle = triangular_factor(np.concatenate([slopes, residuals[:, None]], axis=1).mT)
        usable = np.isfinite(triangle).all(axis=(1, 2))
        triangle[~usable] = 0.0
        rss = np.where(usable, np.square(triangle[:, :, -1]).sum(axis=1), np.inf)
        size = float(np.linalg.norm(self._target.y * self._target.root))
        rounding = np.full(len(rss), 1000 * EPSILON * size)
        return Linearisation(weights, rss, triangle[:, :-1, :-1], triangle[:, :-1, -1], rounding)


def _inverse_gram(columns: Floats) -> Floats:
    """A zero column gets weight 0."""
    gram = columns @ columns.mT
    squares = gram.diagonal(0, 1, 2)
    scales = np.where(squares > TINY, squares**-0.5, 0.0)
    scales = scales[:, None] * scales[:, :, None]
    gram = np.nan_to_num(gram * scales, posinf=0.0, neginf=0.0)
    size = gram.shape[1]
    gram[:, range(size), range(size)] = 1 + size * _RIDGE
    return np.asarray(np.linalg.inv(gram) * scales)
