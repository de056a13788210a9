"""The one driver of gradient descent."""

import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.descent.objective import Objective
from core.descent.optimisers import Buffers, Optimiser
from core.numerics.arrays import Floats

MOST_STEPS = 1_000_000
_DIVERGED = 1e4  # times the cost at the start

Stop = Literal["converged", "diverged", "steps"]


class OptimiserState(NamedTuple):
    step: int
    weights: Floats  # scaled
    buffers: Buffers
    cost: float
    gradient: Floats


class StepBatch(NamedTuple):
    """Some steps of a run: the moments worth keeping, the last one, and why it stopped."""

    kept: list[OptimiserState]
    last: OptimiserState
    stop: Stop | None  # None if only time ran out


@dataclass(frozen=True, eq=False)
class DescentProblem:
    """An objective, and the way to descend it. Its runs are deterministic."""

    objective: Objective
    method: Optimiser
    chosen_rate: float | None = None  # None is automatic

    @cached_property
    def rate(self) -> float:
        return self.chosen_rate or self.method.automatic_rate(self.objective)

    def random_weights(self, seed: int) -> Floats:
        size = np.abs(self.objective.solution).max(initial=0.0)
        reach = (2 * self.objective.initial_gap / self.objective.lipschitz) ** 0.5
        return np.random.default_rng(seed).normal(size=self.objective.size) * (
            min(size, reach) or 1
        )

    def state(
        self, weights: Floats | None = None, step: int = 0, buffers: Buffers = ()
    ) -> OptimiserState:
        """A place to set out from: by default, zero weights."""
        zeros = np.zeros(self.objective.size)
        weights = zeros if weights is None else weights
        with np.errstate(over="ignore", invalid="ignore"):
            cost, gradient = self.objective.evaluate(weights)
        return OptimiserState(
            step, weights, buffers or (zeros,) * self.method.buffer_count, cost, gradient
        )

    def next_change(self, state: OptimiserState) -> Floats:
        """What the step after this moment adds to the weights."""
        fits = len(state.buffers) == self.method.buffer_count
        buffers = (
            state.buffers if fits else (np.zeros(self.objective.size),) * self.method.buffer_count
        )
        with np.errstate(over="ignore", invalid="ignore"):
            move = self.method.move(
                self.objective, state.step, state.weights, state.gradient, buffers
            )
            return -self.rate * move[0]

    def advance(
        self, start: OptimiserState, until: int, seconds: float = math.inf, first_cost: float = 0.0
    ) -> StepBatch:
        """Step from `start` to step `until`, or less far. `first_cost` is J where the run began."""
        objective, move, rate = self.objective, self.method.move, self.rate
        evaluate, minimum = objective.evaluate, objective.minimum
        enough = minimum + objective.tolerance
        ceiling = _DIVERGED * max(minimum + objective.initial_gap, first_cost) + 1e-300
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
                if next_cost < 1e300:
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
    """Every early step is kept, then ever fewer: the spacing doubles as the count does."""
    each_doubling = 256 if size <= 100 else 64
    spacing = 1 << max((step // each_doubling).bit_length() - 1, 0)
    return (step // spacing + 1) * spacing
