"""The points that were added or moved by hand, stored so that versions share memory."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from core.data.points import Points
from core.numerics.arrays import Indices

_CHUNK = 128  # points


class Numbered(NamedTuple):
    points: Points
    rows: Indices

    def joined(self, other: Numbered) -> Numbered:
        return Numbered(self.points.joined(other.points), np.append(self.rows, other.rows))


@dataclass(frozen=True, eq=False)
class Overlay:
    """An edit copies only the chunks that it touches, so a step of undo has a bounded size."""

    chunks: tuple[Numbered, ...]  # never none: an empty one still says which columns there are

    @staticmethod
    def of(points: Points, rows: Indices) -> Overlay:
        if len(rows) <= _CHUNK:
            return Overlay((Numbered(points, rows),))
        parts = (np.arange(at, min(at + _CHUNK, len(rows))) for at in range(0, len(rows), _CHUNK))
        return Overlay(tuple(Numbered(points[part], rows[part]) for part in parts))

    @property
    def whole(self) -> Numbered:
        return _joined(self) if self.chunks[1:] else self.chunks[0]

    def plus(self, points: Points, rows: Indices) -> Overlay:
        tail = Overlay.of(*self.chunks[-1].joined(Numbered(points, rows)))
        return Overlay(self.chunks[:-1] + tail.chunks)

    def minus(self, rows: Indices) -> Overlay:
        gone = np.isin(self.whole.rows, rows)
        ends = np.cumsum([len(chunk.rows) for chunk in self.chunks])
        chunks = list(self.chunks)
        for index in set(np.searchsorted(ends, np.flatnonzero(gone), "right").tolist()):
            points, numbers = chunks[index]
            kept = ~gone[ends[index] - len(numbers) : ends[index]]
            chunks[index] = Numbered(points[kept], numbers[kept])
        return Overlay(tuple([chunk for chunk in chunks if len(chunk.rows)] or chunks[:1]))


@lru_cache(maxsize=16)
def _joined(overlay: Overlay) -> Numbered:
    """Not kept on the overlay, or each step of undo would hold a whole copy after all."""
    return _merged(overlay.chunks)


def _merged(chunks: tuple[Numbered, ...]) -> Numbered:
    """By halves, so that the time is not quadratic."""
    if len(chunks) <= 2:
        return reduce(Numbered.joined, chunks)
    return _merged(chunks[: len(chunks) // 2]).joined(_merged(chunks[len(chunks) // 2 :]))
