"""The gradient descent loop."""

import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.descent.objective import Objective
from core.descent.optimisers import Buffers, Optimiser
from core.numerics.arrays import TINY, Floats

MOST_STEPS = 1_000_000
_DIVERGED = 1e4  # times the cost at the start

_LARGEST_COST = 1e300  # a step to a greater cost is about to overflow, and is not taken
Stop = Literal["converged", "diverged", "steps"]


class OptimiserState(NamedTuple):
    step: int
    weights: Floats  # scaled
    buffers: Buffers
    cost: float
    gradient: Floats


class StepBatch(NamedTuple):
    """Consecutive steps of a run: the states to record, the last state, and why it stopped."""

    kept: list[OptimiserState]
    last: OptimiserState
    stop: Stop | None  # None if only time ran out


@dataclass(frozen=True, eq=False)
class DescentProblem:
    """An objective, an optimiser and a learning rate. Its runs are deterministic."""

    objective: Objective
    method: Optimiser
    chosen_rate: float | None = None  # None is automatic

    @cached_property
    def rate(self) -> float:
        return self.chosen_rate or self.method.automatic_rate(self.objective)

    def random_weights(self, seed: int) -> Floats:
        size = np.abs(self.objective.solution).max(initial=0.0)
        distance = (2 * self.objective.initial_gap / self.objective.lipschitz) ** 0.5
        scale = min(size, distance) or 1
        return np.random.default_rng(seed).normal(size=self.objective.size) * scale

    def state(
        self, weights: Floats | None = None, step: int = 0, buffers: Buffers = ()
    ) -> OptimiserState:
        """The state at `weights`, zero by default. Buffers of another optimiser are reset."""
        weights = np.zeros(self.objective.size) if weights is None else weights
        with np.errstate(over="ignore", invalid="ignore"):
            cost, gradient = self.objective.evaluate(weights)
        return OptimiserState(step, weights, self._own_or_zeros(buffers), cost, gradient)

    def next_change(self, state: OptimiserState) -> Floats:
        """What the next step adds to the weights."""
        step, weights, buffers, _, gradient = state
        buffers = self._own_or_zeros(buffers)
        with np.errstate(over="ignore", invalid="ignore"):
            direction, _ = self.method.move(self.objective, step, weights, gradient, buffers)
            return -self.rate * direction

    def _own_or_zeros(self, buffers: Buffers) -> Buffers:
        count = self.method.buffer_count
        return buffers if len(buffers) == count else (np.zeros(self.objective.size),) * count

    def advance(
        self, start: OptimiserState, until: int, seconds: float = math.inf, first_cost: float = 0.0
    ) -> StepBatch:
        """Step until `until`, a stop or the time limit. `first_cost` is J where the run began."""
        objective, move, rate = self.objective, self.method.move, self.rate
        evaluate, minimum = objective.evaluate, objective.minimum
        enough = minimum + objective.tolerance
        ceiling = _DIVERGED * max(minimum + objective.initial_gap, first_cost) + TINY
        deadline = time.perf_counter() + seconds
        step, weights, buffers, cost, gradient = start
        kept: list[OptimiserState] = []
        stop: Stop | None = None
        keep = next_kept(step, objective.size)
        with np.errstate(over="ignore", invalid="ignore"):
            while step < until and cost > enough:
                direction, next_buffers = move(objective, step, weights, gradient, buffers)
                moved = weights - rate * direction
                next_cost, next_gradient = evaluate(moved)
                if next_cost < _LARGEST_COST:
                    step, weights, buffers = step + 1, moved, next_buffers
                    cost, gradient = next_cost, next_gradient
                if not next_cost <= ceiling:
                    stop = "diverged"
                    break
                if step == keep:
                    kept.append(OptimiserState(step, weights, buffers, cost, gradient))
                    keep = next_kept(step, objective.size)
                if time.perf_counter() > deadline:
                    break
        if stop is None and (cost <= enough or step >= until):
            stop = "converged" if cost <= enough else "steps"
        return StepBatch(kept, OptimiserState(step, weights, buffers, cost, gradient), stop)


def next_kept(step: int, size: int) -> int:
    """The next step to record: every early one, then at a spacing that doubles with the count."""
    each_doubling = 256 if size <= 100 else 64
    spacing = 1 << max((step // each_doubling).bit_length() - 1, 0)
    return (step // spacing + 1) * spacing
