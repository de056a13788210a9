"""A column of cells as text, packed so that whole columns convert at once.

Long columns go through pyarrow. Short ones do not, as importing it takes longer than reading them.
Arrays cross to and from pyarrow as bare buffers, because its own conversions import pandas.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from app.files.reading.spelling import TO_SHAPE, Kind, kind_of, kind_of_shape
from core.arrays import Floats, Indices
from core.progress import checkpoint

LONG = 20_000  # cells
_SAMPLE = 200


def from_arrow(array: Any, dtype: type[np.number[Any]]) -> Any:
    """The values of a pyarrow array, whatever lies under its nulls."""
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset :][: len(array)]


def _to_arrow(positions: Indices) -> Any:
    import pyarrow as pa

    buffer = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, buffer])


@dataclass(frozen=True, eq=False)
class Cells:
    data: Indices  # UTF-8 bytes
    offsets: Indices  # where each cell starts in `data`, and where the last ends

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        encoded = [text.encode() for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def of_matrix(cls, matrix: Indices) -> Self:
        """One cell from each row of bytes."""
        return cls(matrix.ravel(), np.arange(len(matrix) + 1, dtype=np.int64) * matrix.shape[1])

    @classmethod
    def of_arrow(cls, array: Any) -> Self:
        """From a pyarrow large_string array."""
        _, offsets, data = array.buffers()
        offsets = np.frombuffer(offsets, np.int64)[array.offset :][: len(array) + 1]
        return cls(np.frombuffer(data or b"", np.uint8), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()

    def texts(self) -> list[str]:
        if len(self) >= LONG:
            return list(self.arrow().to_pylist())
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    def arrow(self, valid: bytes | None = None) -> Any:
        import pyarrow as pa

        buffers = [valid and pa.py_buffer(valid), *map(pa.py_buffer, (self.offsets, self.data))]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)

    def take(self, rows: Indices) -> "Cells":
        if len(rows) < LONG:
            return Cells.of([self[row] for row in rows.tolist()])
        return Cells.of_arrow(self.arrow().take(_to_arrow(rows)))

    def distinct(self) -> tuple[list[str], Indices]:
        """The different texts, sorted, and each cell's position among them."""
        if len(self) < LONG:
            texts = self.texts()
            places = {text: place for place, text in enumerate(sorted(set(texts)))}
            return list(places), np.array([places[text] for text in texts], np.intp)
        import pyarrow.compute as pc

        encoded = self.arrow().dictionary_encode()
        order = pc.sort_indices(encoded.dictionary)
        rank = np.empty(len(order), np.min_scalar_type(len(order)))
        rank[from_arrow(order, np.int64)] = np.arange(len(order))
        codes = rank[from_arrow(encoded.indices, np.int32)]
        return encoded.dictionary.take(order).to_pylist(), codes

    @cached_property
    def sample_kinds(self) -> list[Kind]:
        rows = np.linspace(0, len(self) - 1, min(len(self), _SAMPLE)).astype(int)
        return [kind_of(self[row]) for row in rows.tolist()]

    @cached_property
    def plain(self) -> Floats | None:
        """The values, if every cell is empty or a number as a program would write it."""
        if len(self) < LONG:
            if (self.data == ord("_")).any():  # Python would read 1_2 as 12
                return None
            try:
                return np.array([float(text.encode() or b"nan") for text in self.texts()])
            except ValueError:
                return None
        import pyarrow as pa

        filled = self.offsets[1:] > self.offsets[:-1]
        array = self.arrow(np.packbits(filled, bitorder="little").tobytes())
        try:
            # A cast is slow to fail, so try both ends before the whole.
            for part in (array[:_SAMPLE], array[-_SAMPLE:], array):
                values = part.cast(pa.float64())
        except pa.ArrowInvalid:
            return None
        return np.where(filled, from_arrow(values, np.float64), np.nan)

    @cached_property
    def shapes(self) -> tuple[list[str], Indices]:
        """The different shapes, and each cell's position among them."""
        data = np.frombuffer(self.data.tobytes().translate(TO_SHAPE), np.uint8)
        return Cells(data, self.offsets).distinct()

    def kinds(self) -> Indices:
        if self.plain is not None:
            filled = self.offsets[1:] > self.offsets[:-1]
            kinds = np.full(len(self), Kind.NUMBER, np.uint8)
            absent = np.isnan(self.plain)
            kinds[absent] = np.where(filled[absent], Kind.MISSING, Kind.BLANK)
            return kinds
        shapes, codes = self.shapes
        return np.array([kind_of_shape(shape) for shape in shapes], np.uint8)[codes]

    def by_shape(self, rows: Indices) -> Iterator[tuple[str, Indices]]:
        """Each shape among `rows`, with the positions in `rows` that have it."""
        shapes, codes = self.shapes
        codes = codes[rows]
        order = np.argsort(codes, kind="stable")
        ends = np.cumsum(np.bincount(codes, minlength=len(shapes))).tolist()
        for shape, (start, end) in zip(shapes, pairwise([0, *ends]), strict=True):
            if end > start:
                checkpoint()
                yield shape, order[start:end]

    def matrix(self, rows: Indices, span: slice) -> Indices:
        """The same span of bytes from each of `rows`, which must share a shape."""
        windows = sliding_window_view(self.data[span.start :], span.stop - span.start)
        return windows[self.offsets[rows]]
