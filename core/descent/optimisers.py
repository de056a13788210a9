"""The methods of descent. A new one is a subclass of Method and an entry in METHODS."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from core.descent.objective import Objective
from core.numerics.arrays import Floats, Indices

Buffers = tuple[Floats, ...]
_LONGEST_SHUFFLE = 65_536


@dataclass(frozen=True)
class Optimiser(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    rule: ClassVar[str]  # the update, with {rate} for the learning rate
    buffer_count: ClassVar[int] = 0  # how many arrays it carries from step to step

    @abstractmethod
    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        """What the rate multiplies in the step after `step`, and the memory for the next."""

    def automatic_rate(self, objective: Objective) -> float:
        return 1 / objective.lipschitz

    def stable_below(self, objective: Objective) -> float | None:
        """The rate at which a curve's descent begins to diverge, where there is a sharp one."""
        return None

    def batch(self, objective: Objective, step: int) -> Indices | None:
        """The points that the step after `step` looks at; None for all."""
        return None


@dataclass(frozen=True)
class Batch(Optimiser):
    name = "batch"
    label = "Batch"
    rule = "w ← w − {rate} ∇J"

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
    rule = "v ← 0.9 v + ∇J;  w ← w − {rate} v"
    buffer_count = 1
    keep: ClassVar[float] = 0.9

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, buffers: Buffers
    ) -> tuple[Floats, Buffers]:
        velocity = self.keep * buffers[0] + gradient
        return velocity, (velocity,)

    def stable_below(self, objective: Objective) -> float:
        return 2 * (1 + self.keep) / objective.lipschitz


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
        size = np.sqrt(square / (1 - 0.999 ** (step + 1))) + 1e-8
        return mean / (1 - 0.9 ** (step + 1)) / size, (mean, square)

    def automatic_rate(self, objective: Objective) -> float:
        """Adam's rate is a distance, so this is a share of the least way to the minimum."""
        return 0.05 * (2 * objective.initial_gap / objective.lipschitz) ** 0.5 or 0.01


@dataclass(frozen=True)
class Stochastic(Optimiser):
    name = "stochastic"
    label = "Stochastic"
    rule = "w ← w − {rate} ∇J(batch)"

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
        """It depends on the step alone, so a run can resume from any moment."""
        size = min(self.batch_size, objective.count)
        length = min(objective.count, max(_LONGEST_SHUFFLE, size))
        epoch, place = divmod(step, length // size)
        return _shuffle(objective.count, length, self.seed, epoch)[place * size :][:size]


@lru_cache(maxsize=2)
def _shuffle(count: int, length: int, seed: int, epoch: int) -> Indices:
    return np.random.default_rng([seed, epoch]).choice(count, length, replace=False)


OPTIMISERS: dict[str, type[Optimiser]] = {
    method.name: method for method in (Batch, Momentum, Adam, Stochastic)
}
