"""The cost J as a function of the scaled weights, which are what descent moves."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.numerics.arrays import Floats, Indices, Random

TOLERANCE = 1e-10  # of the initial J − J*
_SINGULAR = 1e-30  # a smaller ratio of eigenvalues is rounding

# Where descent comes to rest: at the fit; at other weights of the same cost, or of a lower one;
# in a local minimum; or on a plateau.
Rest = Literal["converged", "equivalent", "lower", "local", "plateau"]


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    is_quadratic: ClassVar[bool] = False
    is_convex: ClassVar[bool] = True

    fit: Fit  # the exact solution
    points: Callable[[], Sample]  # called only when the individual points are needed

    @property
    def is_prepared(self) -> bool:
        """Whether its properties are quick to read."""
        return True

    def prepare(self) -> None:
        """Do beforehand the work that reading a property would do."""
        _ = self.lipschitz, self.tolerance

    @property
    def size(self) -> int:
        return len(self.solution)

    @property
    @abstractmethod
    def count(self) -> int:
        """Of the points."""

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """Of the scaled weights."""

    @property
    def nonlinear_names(self) -> list[str]:
        """Of the weights in which the function is not linear."""
        return []

    @property
    @abstractmethod
    def scaling_name(self) -> str:
        """How the weights differ from the reported ones, such as "scaled"; empty if they don't."""

    @property
    @abstractmethod
    def model_key(self) -> Hashable:
        """Equal for objectives between which a run can carry its coefficients."""

    @abstractmethod
    def to_coefficients(self, weights: Floats) -> Floats:
        """The predictor's coefficients for these weights, or for rows of them."""

    @abstractmethod
    def from_coefficients(self, coefficients: Floats) -> Floats:
        """The inverse of `to_coefficients`."""

    def to_reported(self, weights: Floats) -> Floats:
        """As `Fit.weights`."""
        return self.to_coefficients(weights)

    def clip(self, weights: Floats) -> Floats:
        """The nearest weights within the bounds."""
        return weights

    @cached_property
    def solution(self) -> Floats:
        return self.from_coefficients(self.fit.coefficients)

    @cached_property
    def minimum(self) -> float:
        return self.fit.cost

    @cached_property
    def start(self) -> Floats:
        return np.zeros(self.size)

    @abstractmethod
    def random_start(self, random: Random) -> Floats: ...

    @cached_property
    def initial_gap(self) -> float:
        """J − J* at `start`."""
        return max(self.evaluate(self.start)[0] - self.minimum, 0.0)

    @property
    def distance(self) -> float:
        """A typical distance for a weight to travel; here a lower bound on that from `start`."""
        return float((2 * self.initial_gap / self.lipschitz) ** 0.5)

    @cached_property
    @abstractmethod
    def tolerance(self) -> float:
        """The J − J* at which descent has converged."""

    def rest(self, weights: Floats, cost: float, gradient: Floats) -> Rest | None:
        """None if descent has further to go."""
        return "converged" if cost <= self.minimum + self.tolerance else None

    def is_in_another_basin(self, weights: Floats, cost: float, gradient: Floats) -> bool:
        """Whether the slope is too slight for a cost so far above the minimum."""
        return False

    @cached_property
    @abstractmethod
    def curvatures(self) -> Floats:
        """The eigenvalues of J's Hessian, greatest first."""

    @cached_property
    def lipschitz(self) -> float:
        """L, the Lipschitz constant of the gradient: the Hessian's largest eigenvalue."""
        return float(self.curvatures.max(initial=0.0)) or 1.0

    @property
    def condition(self) -> float:
        """The Hessian's condition number."""
        least = self._least_curvature
        return self.lipschitz / least if least > _SINGULAR * self.lipschitz else np.inf

    @property
    def _least_curvature(self) -> float:
        return float(self.curvatures[-1]) if len(self.curvatures) else 0.0

    @cached_property
    @abstractmethod
    def point_lipschitz(self) -> float:
        """The largest Lipschitz constant of one point's gradient."""

    def penalty_cost(self, weights: Floats) -> float:
        return 0.0

    def penalty_outline(self, pair: list[int]) -> Floats | None:
        """The penalty's level set through the minimum, as (2, points), if this pair has one."""
        return None

    @property
    def is_smooth(self) -> bool:
        """If not, gradients leave out the penalty, and each step must end with `shrink`."""
        return True

    def shrink(self, weights: Floats, rates: Floats | float) -> Floats:
        """The proximal map of what the gradient leaves out, after a step at these rates."""
        return weights

    def subgradient(self, weights: Floats, gradient: Floats) -> Floats:
        """J's shortest subgradient, which points straight uphill."""
        return gradient

    def removed(self, weights: Floats) -> tuple[int, ...]:
        """As `Fit.removed`."""
        return ()

    @abstractmethod
    def evaluate(self, weights: Floats) -> tuple[float, Floats]:
        """J and its gradient. J is not finite where the function has no value."""

    @abstractmethod
    def batch_gradient(self, weights: Floats, rows: Indices) -> Floats:
        """The gradient as these points estimate it."""

    @abstractmethod
    def excess_cost(self, plane: Floats, offsets: Floats) -> Floats:
        """J − J* at solution + plane·offset, for each column of `offsets`; NaN if it has none."""
