"""The one driver of gradient descent."""

import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.arrays import Floats
from core.objective import Objective
from core.optimisers import Memory, Method

MOST_STEPS = 1_000_000
_DIVERGED = 1e4  # times the cost at the start

Stop = Literal["converged", "diverged", "steps"]


class Moment(NamedTuple):
    step: int
    weights: Floats  # scaled
    memory: Memory
    cost: float
    gradient: Floats


class Stretch(NamedTuple):
    """Some steps of a run: the moments worth keeping, the last one, and why it stopped."""

    kept: list[Moment]
    last: Moment
    stop: Stop | None  # None if only time ran out


@dataclass(frozen=True, eq=False)
class Course:
    """An objective, and the way to descend it. Its runs are deterministic."""

    objective: Objective
    method: Method
    chosen_rate: float | None = None  # None is automatic

    @cached_property
    def rate(self) -> float:
        return self.chosen_rate or self.method.automatic_rate(self.objective)

    def random_weights(self, seed: int) -> Floats:
        size = np.abs(self.objective.solution).max(initial=0.0)
        reach = (2 * self.objective.initial_gap / self.objective.steepness) ** 0.5
        return np.random.default_rng(seed).normal(size=self.objective.size) * (
            min(size, reach) or 1
        )

    def moment(self, weights: Floats | None = None, step: int = 0, memory: Memory = ()) -> Moment:
        """A place to set out from: by default, zero weights."""
        zeros = np.zeros(self.objective.size)
        weights = zeros if weights is None else weights
        with np.errstate(over="ignore", invalid="ignore"):
            cost, gradient = self.objective.evaluate(weights)
        return Moment(step, weights, memory or (zeros,) * self.method.remembers, cost, gradient)

    def next_change(self, moment: Moment) -> Floats:
        """What the step after this moment adds to the weights."""
        fits = len(moment.memory) == self.method.remembers
        memory = moment.memory if fits else (np.zeros(self.objective.size),) * self.method.remembers
        with np.errstate(over="ignore", invalid="ignore"):
            move = self.method.move(
                self.objective, moment.step, moment.weights, moment.gradient, memory
            )
            return -self.rate * move[0]

    def advance(
        self, start: Moment, until: int, seconds: float = math.inf, first_cost: float = 0.0
    ) -> Stretch:
        """Step from `start` to step `until`, or less far. `first_cost` is J where the run began."""
        objective, move, rate = self.objective, self.method.move, self.rate
        evaluate, minimum = objective.evaluate, objective.minimum
        enough = minimum + objective.close_enough
        ceiling = _DIVERGED * max(minimum + objective.initial_gap, first_cost) + 1e-300
        deadline = time.perf_counter() + seconds
        step, weights, memory, cost, gradient = start
        kept: list[Moment] = []
        stop: Stop | None = None
        keep = next_kept(step, objective.size)
        with np.errstate(over="ignore", invalid="ignore"):
            while step < until and cost > enough:
                direction, next_memory = move(objective, step, weights, gradient, memory)
                moved = weights - rate * direction
                next_cost, next_gradient = evaluate(moved)
                if next_cost < 1e300:
                    step, weights, memory = step + 1, moved, next_memory
                    cost, gradient = next_cost, next_gradient
                if not next_cost <= ceiling:
                    stop = "diverged"
                    break
                if step == keep:
                    kept.append(Moment(step, weights, memory, cost, gradient))
                    keep = next_kept(step, objective.size)
                if time.perf_counter() > deadline:
                    break
        if stop is None and (cost <= enough or step >= until):
            stop = "converged" if cost <= enough else "steps"
        return Stretch(kept, Moment(step, weights, memory, cost, gradient), stop)


def next_kept(step: int, size: int) -> int:
    """Every early step is kept, then ever fewer: the spacing doubles as the count does."""
    each_doubling = 256 if size <= 100 else 64
    spacing = 1 << max((step // each_doubling).bit_length() - 1, 0)
    return (step // spacing + 1) * spacing
