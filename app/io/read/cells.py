"""A column of cells as text, packed so that whole columns convert at once.

Long columns go through pyarrow. Short ones do not, as importing it takes longer than reading them.
Arrays cross to and from pyarrow as bare buffers, because its own conversions import pandas.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from app.io.read.parallel import in_parallel, row_blocks
from app.io.read.spelling import Kind, kind_of_shape
from core.numerics.arrays import Floats, Indices, Mask

LONG = 20_000  # cells
_SAMPLE = 200


def _from_arrow(array: Any, dtype: type[np.number[Any]]) -> Any:
    """The values of a pyarrow array, whatever lies under its nulls."""
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset :][: len(array)]


def arrow_floats(array: Any) -> Floats:
    """A pyarrow float64 array, with NaN for its nulls."""
    values: Floats = _from_arrow(array, np.float64)
    if not array.null_count:
        return values
    return np.where(_from_arrow(array.is_valid().cast("uint8"), np.uint8), values, np.nan)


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

    @property
    def is_long(self) -> bool:
        return len(self) >= LONG

    def __getitem__(self, row: int) -> str:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()

    def texts(self) -> list[str]:
        if self.is_long:
            return list(self.arrow().to_pylist())
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    def arrow(self, valid: bytes | None = None) -> Any:
        import pyarrow as pa

        buffers = [valid and pa.py_buffer(valid), *map(pa.py_buffer, (self.offsets, self.data))]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)

    def take(self, rows: Indices, long: bool = False) -> "Cells":
        if not (long or self.is_long):
            return Cells.of([self[row] for row in rows.tolist()])
        return Cells.of_arrow(self.arrow().take(_to_arrow(rows)))

    def distinct(self) -> tuple[list[str], Indices]:
        """The different texts, sorted, and each cell's position among them."""
        if not self.is_long:
            texts = self.texts()
            places = {text: place for place, text in enumerate(sorted(set(texts)))}
            return list(places), np.array([places[text] for text in texts], np.intp)
        import pyarrow.compute as pc

        encoded = self.arrow().dictionary_encode()
        order = pc.sort_indices(encoded.dictionary)
        rank = np.empty(len(order), np.min_scalar_type(len(order)))
        rank[_from_arrow(order, np.int64)] = np.arange(len(order))
        codes = rank[_from_arrow(encoded.indices, np.int32)]
        return encoded.dictionary.take(order).to_pylist(), codes

    def part(self, rows: slice) -> "Cells":
        offsets = self.offsets[rows.start : rows.stop + 1]
        return Cells(self.data[offsets[0] : offsets[-1]], offsets - offsets[0])

    def filled(self) -> Mask:
        return self.offsets[1:] > self.offsets[:-1]

    def floats(self, long: bool) -> Floats:
        """Raises ValueError unless every cell is empty or a number as a program would write it."""
        if long:
            valid = np.packbits(self.filled(), bitorder="little").tobytes()
            return arrow_floats(self.arrow(valid).cast("float64"))
        if ord("_") in self.data:
            raise ValueError("Python would read 1_2 as 12.")
        return np.array([float(text.encode() or b"nan") for text in self.texts()])

    @cached_property
    def plain(self) -> Floats | None:
        """The values, if the cells need no respelling."""
        long = self.is_long
        try:
            if long:  # a cast is slow to fail, so try both ends before the whole
                self.part(slice(0, _SAMPLE)).floats(long)
                self.part(slice(max(0, len(self) - _SAMPLE), len(self))).floats(long)
            parts = in_parallel(
                lambda rows: self.part(rows).floats(long), row_blocks(len(self)), len(self)
            )
        except ValueError:
            return None
        return np.concatenate(parts)

    @cached_property
    def _shapes(self) -> list[tuple[str, Indices]]:
        """Shapes with the rows that have them, a block of rows at a time."""

        def group(rows: slice) -> list[tuple[str, Indices]]:
            part = self.part(rows)
            nines = (part.data - np.uint8(ord("0")) < 10) * np.uint8(ord("9"))
            shapes, codes = Cells(np.maximum(part.data, nines), part.offsets).distinct()
            order = np.argsort(codes, kind="stable") + rows.start
            return list(zip(shapes, np.split(order, np.cumsum(np.bincount(codes))), strict=False))

        return [
            each for block in in_parallel(group, row_blocks(len(self)), len(self)) for each in block
        ]

    @cached_property
    def kinds(self) -> Indices:
        kinds = np.full(len(self), Kind.NUMBER, np.uint8)
        if self.plain is not None:
            kinds[np.isnan(self.plain)] = Kind.MISSING
            kinds[~self.filled()] = Kind.BLANK
            return kinds
        for shape, rows in self._shapes:
            if (kind := kind_of_shape(shape)) != Kind.NUMBER:
                kinds[rows] = kind
        return kinds

    def by_shape(self, wanted: Mask) -> list[tuple[str, Indices]]:
        """Shapes, each with some of the `wanted` rows that have it."""
        if wanted.all():
            return self._shapes
        groups = ((shape, rows[wanted[rows]]) for shape, rows in self._shapes)
        return [(shape, rows) for shape, rows in groups if len(rows)]

    def matrix(self, rows: Indices, span: slice) -> Indices:
        """The same span of bytes from each of `rows`, which must share a shape."""
        size = span.stop - span.start
        windows = sliding_window_view(self.data[span.start :], size).view(f"V{size}")[:, 0]
        return np.asarray(windows[self.offsets[rows]].view(np.uint8).reshape(-1, size))


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows of a grid that hold data."""

    mask: Mask
    first_line: int

    @cached_property
    def rows(self) -> Indices:
        return np.flatnonzero(self.mask)

    def of(self, values: Floats) -> Floats:
        return values if len(self.rows) == len(values) else values[self.mask]


@dataclass(frozen=True)
class Grid:
    columns: list[Cells]
    first_line: int  # from 1; every later line has a row
    surplus: dict[int, list[str]] = field(default_factory=dict)  # cells beyond the last column

    def row(self, row: int) -> list[str]:
        return [column[row].strip() for column in self.columns] + self.surplus.get(row, [])


def surplus_of(row: Sequence[str], width: int) -> list[str]:
    return [cell.strip() for cell in row[width:] if cell.strip()]


def grid_of(rows: Sequence[Sequence[str]], width: int, first_line: int) -> Grid:
    """Arrange rows of any length as `width` columns, padding the short ones."""
    surplus = {at: extra for at, row in enumerate(rows) if (extra := surplus_of(row, width))}
    columns = zip_longest([""] * width, *(row[:width] for row in rows), fillvalue="")
    return Grid([Cells.of(column[1:]) for column in columns], first_line, surplus)
