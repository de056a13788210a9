"""Containers for unconverted cells: a packed string column, and a grid of them.

Only long tables use pyarrow, because importing it takes longer than reading a short one.
Arrays are exchanged with pyarrow as raw buffers, because its own conversions import pandas.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from app.io.read.cell_kinds import Kind, kind_of_shape
from app.io.read.parallel import parallel_map, row_blocks
from core.numerics.arrays import Floats, Indices, Mask

_SAMPLE_SIZE = 200


def _arrow_values(array: Any, dtype: type[np.number[Any]]) -> Any:
    """View a pyarrow array's data buffer. The values at nulls are undefined."""
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset :][: len(array)]


def arrow_floats(array: Any) -> Floats:
    """Convert a pyarrow float64 array to numpy, with NaN for nulls."""
    values: Floats = _arrow_values(array, np.float64)
    if not array.null_count:
        return values
    return np.where(_arrow_values(array.is_valid().cast("uint8"), np.uint8), values, np.nan)


def to_arrow(positions: Indices) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(positions, np.int64))
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, buffer])


@dataclass(eq=False)
class Cells:
    data: Indices  # UTF-8 bytes
    offsets: Indices  # where each cell starts in `data`, and where the last ends
    uses_arrow: bool = False  # passed on to the cells that are made from these

    @classmethod
    def from_strings(cls, texts: Sequence[str]) -> Self:
        encoded = [text.encode() for text in texts]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    @classmethod
    def from_arrow(cls, array: Any) -> Self:
        """Wrap a pyarrow large_string array without copying."""
        _, offsets, data = array.buffers()
        offsets = np.frombuffer(offsets, np.int64)[array.offset :][: len(array) + 1]
        return cls(np.frombuffer(data or b"", np.uint8), offsets, uses_arrow=True)

    @classmethod
    def concatenate(cls, parts: Iterable[Cells]) -> Self:
        return cls.from_arrow(pa.concat_arrays([part.arrow() for part in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return self.data[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()

    def texts(self) -> list[str]:
        data = self.data.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]

    def arrow(self, valid: bytes | None = None) -> Any:
        buffers = [valid and pa.py_buffer(valid), *map(pa.py_buffer, (self.offsets, self.data))]
        return pa.Array.from_buffers(pa.large_string(), len(self), buffers)

    def take(self, rows: Indices) -> Cells:
        if not self.uses_arrow:
            return Cells.from_strings(np.array(self.texts(), object)[rows].tolist())
        return Cells.from_arrow(self.arrow().take(to_arrow(rows)))

    def select(self, keep: Mask) -> Cells:
        """Return the cells of some rows, with the values or shapes that are known already."""
        if keep.all():
            return self
        kept = self.take(np.flatnonzero(keep))
        if (floats := vars(self).get("floats")) is not None:
            kept.floats = floats[keep]
        elif "shapes" in vars(self):
            places = np.cumsum(keep) - 1
            groups = ((shape, places[rows[keep[rows]]]) for shape, rows in self.shapes)
            kept.shapes = [(shape, rows) for shape, rows in groups if len(rows)]
        return kept

    def unique(self) -> tuple[list[str], Indices]:
        """Return the sorted distinct strings, and each cell's index into them."""
        if not self.uses_arrow:
            texts = self.texts()
            places = {text: place for place, text in enumerate(sorted(set(texts)))}
            return list(places), np.array([places[text] for text in texts], np.intp)
        encoded = self.arrow().dictionary_encode()
        order = pc.sort_indices(encoded.dictionary)
        rank = np.empty(len(order), np.min_scalar_type(len(order)))
        rank[_arrow_values(order, np.int64)] = np.arange(len(order))
        codes = rank[_arrow_values(encoded.indices, np.int32)]
        return encoded.dictionary.take(order).to_pylist(), codes

    def part(self, rows: slice) -> Cells:
        offsets = self.offsets[rows.start : rows.stop + 1]
        return Cells(self.data[offsets[0] : offsets[-1]], offsets - offsets[0], self.uses_arrow)

    def filled(self) -> Mask:
        return self.offsets[1:] > self.offsets[:-1]

    def parse_floats(self) -> Floats:
        """Parse plain float literals, with NaN for empty cells. Raise ValueError otherwise."""
        if self.uses_arrow:
            valid = np.packbits(self.filled(), bitorder="little").tobytes()
            return arrow_floats(self.arrow(valid).cast("float64"))
        if ord("_") in self.data:
            raise ValueError("Python would read 1_2 as 12.")
        return np.array([float(text.encode() or b"nan") for text in self.texts()])

    @cached_property
    def floats(self) -> Floats | None:
        """The values, or None unless every cell is empty or a plain float literal."""

        def parse(rows: slice) -> Floats:
            return self.part(rows).parse_floats()

        try:
            if self.uses_arrow:  # a failing cast is slow, so try both ends first
                parse(slice(0, _SAMPLE_SIZE))
                parse(slice(max(0, len(self) - _SAMPLE_SIZE), len(self)))
            return np.concatenate(parallel_map(parse, row_blocks(len(self)), len(self)))
        except ValueError:
            return None

    @cached_property
    def shapes(self) -> list[tuple[str, Indices]]:
        """(shape, row indices) pairs. A shape appears once for each block of rows that has it."""

        def group(rows: slice) -> list[tuple[str, Indices]]:
            part = self.part(rows)
            nines = (part.data - np.uint8(ord("0")) < 10) * np.uint8(ord("9"))
            shapes, codes = replace(part, data=np.maximum(part.data, nines)).unique()
            order = np.argsort(codes, kind="stable") + rows.start
            return list(zip(shapes, np.split(order, np.cumsum(np.bincount(codes))), strict=False))

        blocks = parallel_map(group, row_blocks(len(self)), len(self))
        return [pair for block in blocks for pair in block]

    @cached_property
    def kinds(self) -> Indices:
        kinds = np.full(len(self), Kind.NUMBER, np.uint8)
        if self.floats is not None:
            kinds[np.isnan(self.floats)] = Kind.MISSING
            kinds[~self.filled()] = Kind.BLANK
            return kinds
        for shape, rows in self.shapes:
            if (kind := kind_of_shape(shape)) != Kind.NUMBER:
                kinds[rows] = kind
        return kinds

    def matrix(self, rows: Indices, span: slice) -> Indices:
        """Return the bytes in `span` of each of `rows`, which must share a shape, as a matrix."""
        size = span.stop - span.start
        windows = sliding_window_view(self.data[span.start :], size).view(f"V{size}")[:, 0]
        return np.asarray(windows[self.offsets[rows]].view(np.uint8).reshape(-1, size))


@dataclass(frozen=True, eq=False)
class CellGrid:
    columns: list[Cells]
    overflows: Mask  # the rows that have cells beyond the last column


def build_grid(rows: Sequence[Sequence[str]], width: int) -> CellGrid:
    """Arrange rows of any length as `width` columns, padding the short ones."""
    overflows = np.array([any(row[width:]) for row in rows], bool)
    columns = zip_longest([""] * width, *(row[:width] for row in rows), fillvalue="")
    return CellGrid([Cells.from_strings(column[1:]) for column in columns], overflows)
