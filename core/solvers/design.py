"""The design matrix, for work that needs every point again and again."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import Floats, Indices
from core.numerics.progress import blocks

_MOST_KEPT_CELLS = 40_000_000  # a larger matrix is worked out afresh, a block at a time


@dataclass(frozen=True, eq=False)
class Design:
    """The features, one a row, for weights that `to_solve` turns into the model's coefficients."""

    predictor: LinearPredictor
    to_solve: Floats
    sample: Sample

    def __iter__(self) -> Iterator[tuple[Floats, slice]]:
        kept = self._kept
        for index, rows in enumerate(blocks(len(self.sample.y), self.predictor.size)):
            yield (self._at(rows) if kept is None else kept[index]), rows

    def at(self, rows: Indices) -> Floats:
        whole = self._whole
        return self._at(rows) if whole is None else whole[:, rows]

    def _at(self, rows: Indices | slice) -> Floats:
        return np.asarray(self.to_solve.T @ self.predictor.design(self.sample.x[:, rows]))

    @cached_property
    def _kept(self) -> list[Floats] | None:
        count = len(self.sample.y)
        if count * self.predictor.size > _MOST_KEPT_CELLS:
            return None
        return [self._at(rows) for rows in blocks(count, self.predictor.size)]

    @cached_property
    def _whole(self) -> Floats | None:
        small = len(self.sample.y) * self.predictor.size <= 200_000
        return np.asfortranarray(self._at(slice(None))) if small else None
