"""Fast path for a large file with only plain numbers below its header.

The first lines go through the general reader, and pyarrow converts the rest directly. Anything
unexpected returns None, and the caller falls back to the general reader.
"""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
lazy import pyarrow as pa
lazy from pyarrow import csv

from app.document.table import ReadError, ReadOptions, Table
from app.io.limits import MAX_ROWS, check_rows
from app.io.read.cells import arrow_floats
from app.io.read.delimited import read_text
from core.numerics.progress import checkpoint

MIN_BYTES = 500_000
_HEAD_LINES = 140
_MIN_HEAD_ROWS = 60
_LONGEST_LINE = 50_000
_BLOCK_BYTES = 48_000_000


def read_numeric(file: BinaryIO, size: int, options: ReadOptions, name: str) -> Table | None:
    if size <= MIN_BYTES:
        return None
    head = b"".join(file.readline(_LONGEST_LINE) for _ in range(_HEAD_LINES))
    if head.count(b"\n") < _HEAD_LINES or size * _HEAD_LINES > MAX_ROWS * len(head):
        return None
    try:
        table = read_text(head, options, name)
    except ReadError:
        return None
    if len(table.tables) > 1 or table.read_as.transpose or not _is_all_numeric(table):
        return None
    try:
        file.seek(max(len(head), size - _LONGEST_LINE))
        file.readline()
        _convert(file.read(), table)  # fail early if there is a footer
        file.seek(len(head))
        parts = []
        while file.tell() < size:
            checkpoint(file.tell() / size)
            parts.append(_convert(_read_lines(file, min(_BLOCK_BYTES, size - file.tell())), table))
    except pa.ArrowInvalid:
        return None
    rest = pa.concat_tables(parts)
    check_rows(len(table.lines) + len(rest))
    columns = [
        np.concatenate([column.values, *map(arrow_floats, more.chunks)])
        for column, more in zip(table.columns, rest.columns, strict=True)
    ]
    # An empty line or totals without a label; or a last column that the reader made up.
    if rest.columns[0].null_count or rest.columns[-1].null_count == len(rest):
        return None
    return replace(
        table,
        columns=tuple(replace(c, values=v) for c, v in zip(table.columns, columns, strict=True)),
        lines=np.arange(table.lines[0], _HEAD_LINES + len(rest) + 1, dtype=np.int32),
        tables=(table.tables[0]._replace(rows=len(columns[0])),),
    )


def _is_all_numeric(table: Table) -> bool:
    """Whether the first lines hold only numbers, with an unambiguous decimal mark."""
    rows = len(table.lines)
    unbroken = table.lines[0] + rows - 1 == _HEAD_LINES
    if rows < _MIN_HEAD_ROWS or not unbroken or any(c.kind != "number" for c in table.columns):
        return False
    fractions = any((np.modf(column.values)[0] != 0).any() for column in table.columns)
    return fractions or table.read_as.separator != ";"


def _read_lines(file: Any, size: int) -> memoryview:
    """Read about `size` bytes of whole lines into a pyarrow buffer, which is fastest to fill."""
    block = memoryview(pa.allocate_buffer(size + _LONGEST_LINE)).cast("B")
    size = file.readinto(block[:size])
    rest = file.readline(_LONGEST_LINE)
    if len(rest) == _LONGEST_LINE:
        raise pa.ArrowInvalid("The line is too long.")
    block[size : size + len(rest)] = rest
    return block[: size + len(rest)]


def _convert(block: bytes | memoryview, like: Table) -> Any:
    names = [str(at) for at in range(len(like.columns))]
    return csv.read_csv(
        pa.BufferReader(pa.py_buffer(block)),
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(delimiter=like.read_as.separator or "\t", ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.float64()),
            decimal_point=like.read_as.decimal,
            null_values=["", "NA", "N/A", "n/a", "#N/A", "null"],
        ),
    )
