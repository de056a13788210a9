"""The design matrix, cached for algorithms that pass over the points many times."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import Floats, Indices
from core.numerics.progress import blocks

_MOST_CACHED_CELLS = 40_000_000  # a larger matrix is recomputed, a block at a time


@dataclass(frozen=True, eq=False)
class Design:
    """Blocks of shape (weights, points), for weights that `to_solve` maps to coefficients."""

    predictor: LinearPredictor
    to_solve: Floats
    sample: Sample

    def __iter__(self) -> Iterator[tuple[Floats, slice]]:
        cached = self._cached_blocks
        for index, rows in enumerate(blocks(len(self.sample.y), self.predictor.size)):
            yield (self._at(rows) if cached is None else cached[index]), rows

    def at(self, rows: Indices) -> Floats:
        whole = self._whole
        return self._at(rows) if whole is None else whole[:, rows]

    def _at(self, rows: Indices | slice) -> Floats:
        return np.asarray(self.to_solve.T @ self.predictor.design(self.sample.x[:, rows]))

    @cached_property
    def _cached_blocks(self) -> list[Floats] | None:
        count = len(self.sample.y)
        if count * self.predictor.size > _MOST_CACHED_CELLS:
            return None
        return [self._at(rows) for rows in blocks(count, self.predictor.size)]

    @cached_property
    def _whole(self) -> Floats | None:
        small = len(self.sample.y) * self.predictor.size <= 200_000
        return np.asfortranarray(self._at(slice(None))) if small else None
