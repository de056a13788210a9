"""A penalty as descent sees it: a smooth part ½‖root·w‖², and a part with a kink at 0."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from core.numerics.arrays import Floats, triangular_factor
from core.solvers.scaling import Scaling

_TURN = np.linspace(0, 2 * np.pi, 181)
_DIAMOND = np.array([[1.0, 0.0, -1.0, 0.0, 1.0], [0.0, 1.0, 0.0, -1.0, 0.0]])


@dataclass(frozen=True, eq=False)
class PenaltyTerm(ABC):
    """Its methods take the scaled weights, with the bias."""

    is_smooth: ClassVar[bool]

    scaling: Scaling
    lam: float

    @property
    def _bias(self) -> int:
        return int(self.scaling.reduction.predictor.bias)

    @cached_property
    def root(self) -> Floats:
        return np.zeros((0, self.scaling.reduction.predictor.size))

    @cached_property
    def kinks(self) -> Floats:
        """What multiplies each |wⱼ|."""
        return np.zeros(self.scaling.reduction.predictor.size)

    def cost(self, weights: Floats) -> float:
        smooth = self.root @ weights
        return float(smooth @ smooth / 2 + self.kinks @ np.abs(weights))

    @abstractmethod
    def level_set(self, weights: Floats, pair: list[int]) -> Floats | None:
        """The closed curve, as (2, points), on which two weights keep the penalty as it is."""


class SquaredNorm(PenaltyTerm):
    is_smooth = True

    @cached_property
    def root(self) -> Floats:
        """√λ·D, with a zero column for the bias."""
        return math.sqrt(self.lam) * np.pad(self.scaling.penalty, [(0, 0), (self._bias, 0)])

    def level_set(self, weights: Floats, pair: list[int]) -> Floats | None:
        """A circle; for a penalty on differences, an ellipse."""
        columns = self.root[:, pair]
        if len(columns) < 2 or np.linalg.matrix_rank(columns) < 2:
            return None
        from_centre = np.linalg.lstsq(columns, self.root @ weights)[0]
        circle = np.linalg.norm(columns @ from_centre) * np.array([np.cos(_TURN), np.sin(_TURN)])
        centre = weights[pair] - from_centre
        return np.asarray(centre[:, None] + np.linalg.solve(triangular_factor(columns), circle))


class AbsoluteNorm(PenaltyTerm):
    is_smooth = False

    @cached_property
    def kinks(self) -> Floats:
        size = self.scaling.reduction.predictor.size
        return np.where(np.arange(size) < self._bias, 0.0, self.lam / 2)

    def level_set(self, weights: Floats, pair: list[int]) -> Floats | None:
        return np.abs(weights[pair]).sum() * _DIAMOND if self.kinks[pair].all() else None
