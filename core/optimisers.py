"""The methods of descent. A new one is a subclass of Method and an entry in METHODS."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from core.arrays import Floats, Indices
from core.objective import Objective

Memory = tuple[Floats, ...]
_LONGEST_SHUFFLE = 65_536


@dataclass(frozen=True)
class Method(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    rule: ClassVar[str]  # the update, with {rate} for the learning rate
    remembers: ClassVar[int] = 0  # how many arrays it carries from step to step

    @abstractmethod
    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, memory: Memory
    ) -> tuple[Floats, Memory]:
        """What the rate multiplies in the step after `step`, and the memory for the next."""

    def automatic_rate(self, objective: Objective) -> float:
        return 1 / objective.steepness

    def stable_below(self, objective: Objective) -> float | None:
        """The rate at which a curve's descent begins to diverge, where there is a sharp one."""
        return None

    def batch(self, objective: Objective, step: int) -> Indices | None:
        """The points that the step after `step` looks at; None for all."""
        return None


@dataclass(frozen=True)
class Batch(Method):
    name = "batch"
    label = "Batch"
    rule = "w ← w − {rate} ∇J"

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, memory: Memory
    ) -> tuple[Floats, Memory]:
        return gradient, memory

    def stable_below(self, objective: Objective) -> float:
        return 2 / objective.steepness


@dataclass(frozen=True)
class Momentum(Method):
    name = "momentum"
    label = "Momentum"
    rule = "v ← 0.9 v + ∇J;  w ← w − {rate} v"
    remembers = 1
    keep: ClassVar[float] = 0.9

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, memory: Memory
    ) -> tuple[Floats, Memory]:
        velocity = self.keep * memory[0] + gradient
        return velocity, (velocity,)

    def stable_below(self, objective: Objective) -> float:
        return 2 * (1 + self.keep) / objective.steepness


@dataclass(frozen=True)
class Adam(Method):
    name = "adam"
    label = "Adam"
    rule = "w ← w − {rate} m̂ / (√v̂ + 1e-8)"
    remembers = 2

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, memory: Memory
    ) -> tuple[Floats, Memory]:
        mean = 0.9 * memory[0] + 0.1 * gradient
        square = 0.999 * memory[1] + 0.001 * (gradient * gradient)
        size = np.sqrt(square / (1 - 0.999 ** (step + 1))) + 1e-8
        return mean / (1 - 0.9 ** (step + 1)) / size, (mean, square)

    def automatic_rate(self, objective: Objective) -> float:
        """Adam's rate is a distance, so this is a share of the least way to the minimum."""
        return 0.05 * (2 * objective.initial_gap / objective.steepness) ** 0.5 or 0.01


@dataclass(frozen=True)
class Stochastic(Method):
    name = "stochastic"
    label = "Stochastic"
    rule = "w ← w − {rate} ∇J(batch)"

    batch_size: int = 10
    seed: int = 0

    def move(
        self, objective: Objective, step: int, weights: Floats, gradient: Floats, memory: Memory
    ) -> tuple[Floats, Memory]:
        return objective.batch_gradient(weights, self.batch(objective, step)), memory

    def automatic_rate(self, objective: Objective) -> float:
        size = min(self.batch_size, objective.count)
        return 0.5 / (objective.steepness + objective.point_steepness / size)

    def batch(self, objective: Objective, step: int) -> Indices:
        """It depends on the step alone, so a run can resume from any moment."""
        size = min(self.batch_size, objective.count)
        length = min(objective.count, max(_LONGEST_SHUFFLE, size))
        epoch, place = divmod(step, length // size)
        return _shuffle(objective.count, length, self.seed, epoch)[place * size :][:size]


@lru_cache(maxsize=2)
def _shuffle(count: int, length: int, seed: int, epoch: int) -> Indices:
    return np.random.default_rng([seed, epoch]).choice(count, length, replace=False)


METHODS: dict[str, type[Method]] = {
    method.name: method for method in (Batch, Momentum, Adam, Stochastic)
}
