"""The gradient descent loop."""

import math
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from core.descent.objective import Objective, Rest
from core.descent.optimisers import Buffers, Optimiser
from core.numerics.arrays import TINY, Floats

MOST_STEPS = 1_000_000
_DIVERGED = 1e4  # times the cost at the start

_LARGEST_COST = 1e300  # a step to a greater cost is about to overflow, and is not taken
_CLIMB_HALF_LIFE = 15  # steps
_MOST_HALVINGS = 30
Stop = Rest | Literal["diverged", "steps"]
_Step = tuple[Floats, float, Floats, int]  # the weights, J, its gradient, and the halvings needed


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

    @property
    def backtracks(self) -> bool:
        """Whether a step that overshoots is halved. No one rate suits all of a non-convex cost."""
        return self.chosen_rate is None and not self.objective.is_convex

    def state(
        self, weights: Floats | None = None, step: int = 0, buffers: Buffers = ()
    ) -> OptimiserState:
        """The state at `weights`; at the usual start without them, or if J has no value there.

        Buffers of another optimiser are reset.
        """
        objective = self.objective
        placed = objective.start if weights is None else objective.clip(weights)
        with np.errstate(over="ignore", invalid="ignore"):
            cost, gradient = objective.evaluate(placed)
        if weights is not None and not math.isfinite(cost):
            return self.state(None, step)
        return OptimiserState(step, placed, self._own_or_zeros(buffers), cost, gradient)

    def next_change(self, state: OptimiserState) -> Floats:
        """What the next step adds to the weights."""
        step, weights, buffers, cost, gradient = state
        buffers = self._own_or_zeros(buffers)
        with np.errstate(over="ignore", invalid="ignore"):
            direction, buffers = self.method.move(self.objective, step, weights, gradient, buffers)
            if not self.objective.is_smooth:
                return self._proximal_step(step, weights, direction, buffers)[0] - weights
            if self.objective.is_convex:
                return -self.rate * direction
            return self._step(step, weights, cost, direction)[0] - weights

    def _proximal_step(
        self, step: int, weights: Floats, direction: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        moved = weights - self.rate * direction
        return self.method.shrink(self.objective, step, moved, self.rate, buffers)

    def _step(self, step: int, weights: Floats, cost: float, direction: Floats) -> _Step:
        objective, change = self.objective, self.rate * direction
        if not self.backtracks:
            moved = objective.clip(weights - change)
            return moved, *objective.evaluate(moved), 0
        if not self.method.is_monotone:
            # It may climb, but ever less, or it could swing about a curved valley for ever.
            climb = objective.initial_gap * 0.5 ** (step / _CLIMB_HALF_LIFE)
            cost = max(cost, objective.minimum + climb)
        for halvings in range(_MOST_HALVINGS):
            moved = objective.clip(weights - change / 2**halvings)
            next_cost, gradient = objective.evaluate(moved)
            if next_cost <= cost:
                return moved, next_cost, gradient, halvings
        return weights, *objective.evaluate(weights), _MOST_HALVINGS

    def _own_or_zeros(self, buffers: Buffers) -> Buffers:
        count = self.method.buffer_count
        return buffers if len(buffers) == count else (np.zeros(self.objective.size),) * count

    def advance(
        self, start: OptimiserState, until: int, seconds: float = math.inf, first_cost: float = 0.0
    ) -> StepBatch:
        """Step until `until`, a stop or the time limit. `first_cost` is J where the run began."""
        objective, move = self.objective, self.method.move
        ceiling = _DIVERGED * max(objective.minimum + objective.initial_gap, first_cost) + TINY
        deadline = time.perf_counter() + seconds
        step, weights, buffers, cost, gradient = start
        kept: list[OptimiserState] = []
        keep = next_kept(step, objective.size)
        with np.errstate(over="ignore", invalid="ignore"):
            stop: Stop | None = objective.rest(weights, cost, gradient)
            while step < until and stop is None:
                direction, next_buffers = move(objective, step, weights, gradient, buffers)
                if objective.is_smooth:
                    moved, next_cost, next_gradient, halvings = self._step(
                        step, weights, cost, direction
                    )
                else:
                    moved, next_buffers = self._proximal_step(
                        step, weights, direction, next_buffers
                    )
                    (next_cost, next_gradient), halvings = objective.evaluate(moved), 0
                coasting = bool(halvings and buffers and buffers[0].any())
                if halvings and buffers:  # or momentum would press on against the same wall
                    next_buffers = (np.zeros(objective.size), *next_buffers[1:])
                if next_cost < _LARGEST_COST:
                    step, weights, buffers = step + 1, moved, next_buffers
                    cost, gradient = next_cost, next_gradient
                if not next_cost <= ceiling:
                    stop = "diverged"
                    break
                # At a kink, or at the edge of where J has a value, the slope leads nowhere.
                blocked = halvings == _MOST_HALVINGS and not coasting
                stop = objective.rest(weights, cost, 0 * gradient if blocked else gradient)
                if step == keep:
                    kept.append(OptimiserState(step, weights, buffers, cost, gradient))
                    keep = next_kept(step, objective.size)
                if time.perf_counter() > deadline:
                    break
        if stop is None and step >= until:
            stop = "steps"
        return StepBatch(kept, OptimiserState(step, weights, buffers, cost, gradient), stop)


def next_kept(step: int, size: int) -> int:
    """The next step to record: every early one, then at a spacing that doubles with the count."""
    each_doubling = 256 if size <= 100 else 64
    spacing = 1 << max((step // each_doubling).bit_length() - 1, 0)
    return (step // spacing + 1) * spacing
