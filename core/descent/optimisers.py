"""Update rules. A new one is a subclass of Optimiser and an entry in OPTIMISERS."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from core.descent.objective import Objective
from core.numerics.arrays import Floats, Indices

Buffers = tuple[Floats, ...]
_LONGEST_SHUFFLE = 65_536
_ADAM_EPSILON = 1e-8  # the usual guard against division by zero


@dataclass(frozen=True)
class Optimiser(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    rule: ClassVar[str]  # the update, with {rate} for the learning rate and {cost} for J
    buffer_count: ClassVar[int] = 0  # how many arrays it carries from step to step
    is_monotone: ClassVar[bool] = False  # whether every step at a stable rate lowers J

    @abstractmethod
    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        """The direction d of the update w ← w − rate·d after `step`, and the new buffers."""

    def shrink(
        self, objective: Objective, step: int, weights: Floats, rate: float, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        """The proximal step that follows `move` on a cost with kinks, and the new buffers."""
        return objective.shrink(weights, rate), buffers

    def automatic_rate(self, objective: Objective) -> float:
        return 1 / objective.lipschitz

    def stable_below(self, objective: Objective) -> float | None:
        """The rate above which descent on a quadratic diverges, if there is such a limit."""
        return None

    def batch(self, objective: Objective, step: int) -> Indices | None:
        """The rows of the minibatch used after `step`; None for all points."""
        return None


@dataclass(frozen=True)
class Batch(Optimiser):
    name = "batch"
    label = "Batch"
    rule = "w ← w − {rate} ∇{cost}"
    is_monotone = True

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        return gradient, buffers

    def stable_below(self, objective: Objective) -> float:
        return 2 / objective.lipschitz


@dataclass(frozen=True)
class Momentum(Optimiser):
    name = "momentum"
    label = "Momentum"
    rule = "v ← 0.9 v + ∇{cost};  w ← w − {rate} v"
    buffer_count = 1
    decay: ClassVar[float] = 0.9

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        velocity = self.decay * buffers[0] + gradient
        return velocity, (velocity,)

    def shrink(
        self, objective: Objective, step: int, weights: Floats, rate: float, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        """The velocity becomes that of the whole step, so that it is 0 at the minimum."""
        shrunk = objective.shrink(weights, rate)
        return shrunk, (buffers[0] + (weights - shrunk) / rate,)

    def stable_below(self, objective: Objective) -> float:
        return 2 * (1 + self.decay) / objective.lipschitz


@dataclass(frozen=True)
class Adam(Optimiser):
    name = "adam"
    label = "Adam"
    rule = "w ← w − {rate} m̂ / (√v̂ + 1e-8)"
    buffer_count = 2

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        mean = 0.9 * buffers[0] + 0.1 * gradient
        square = 0.999 * buffers[1] + 0.001 * (gradient * gradient)
        return mean / (1 - 0.9 ** (step + 1)) / self._size(square, step), (mean, square)

    def shrink(
        self, objective: Objective, step: int, weights: Floats, rate: float, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        """Each weight shrinks at its own rate, or the minimum would not be a fixed point."""
        return objective.shrink(weights, rate / self._size(buffers[1], step)), buffers

    @staticmethod
    def _size(square: Floats, step: int) -> Floats:
        return np.asarray(np.sqrt(square / (1 - 0.999 ** (step + 1))) + _ADAM_EPSILON)

    def automatic_rate(self, objective: Objective) -> float:
        """Adam's rate is a distance: a fraction of that to the minimum."""
        return 0.05 * objective.distance or 0.01


@dataclass(frozen=True)
class Stochastic(Optimiser):
    name = "stochastic"
    label = "Stochastic"
    rule = "w ← w − {rate} ∇{cost}(batch)"

    batch_size: int = 10
    seed: int = 0

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        return objective.batch_gradient(weights, self.batch(objective, step)), buffers

    def automatic_rate(self, objective: Objective) -> float:
        size = min(self.batch_size, objective.count)
        return 0.5 / (objective.lipschitz + objective.point_lipschitz / size)

    def batch(self, objective: Objective, step: int) -> Indices:
        """A function of the step alone, so that a run can resume from any state."""
        size = min(self.batch_size, objective.count)
        length = min(objective.count, max(_LONGEST_SHUFFLE, size))
        epoch, index = divmod(step, length // size)
        return _shuffle(objective.count, length, self.seed, epoch)[index * size :][:size]


@lru_cache(maxsize=2)
def _shuffle(count: int, length: int, seed: int, epoch: int) -> Indices:
    return np.random.default_rng([seed, epoch]).choice(count, length, replace=False)


OPTIMISERS: dict[str, type[Optimiser]] = {
    method.name: method for method in (Batch, Momentum, Adam, Stochastic)
}
