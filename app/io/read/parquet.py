"""Read tables from Parquet files."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from app.document.table import Column, ReadError, ReadOptions, Table
from app.io.limits import check_bytes, check_rows
from app.io.read.cells import Cells, arrow_floats, to_arrow
from app.io.read.columns import NO_NUMBERS, check_has_numbers, convert_columns, unique_names
from app.io.read.dates import SECONDS_PER_DAY
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read_parquet(data: bytes, options: ReadOptions, name: str) -> Table:
    table = _load(data)
    if not table.num_rows:
        raise ReadError(NO_NUMBERS)
    lines = np.arange(1, table.num_rows + 1)
    columns: list[Column] = []
    notes = ["Parquet"]
    for title, chunks in zip(unique_names(table.column_names), table.columns, strict=True):
        checkpoint(len(columns) / table.num_columns)
        array = chunks.combine_chunks()
        try:
            column = _typed_column(title, array) or _as_cells(array)
        except pa.ArrowException:
            notes.append(f"column {title} skipped")
            continue
        if isinstance(column, Cells):
            [column], _, found = convert_columns([column], [title], lines, options)
            notes += found
        columns.append(column)
    check_has_numbers(columns)
    return Table(name, tuple(columns), lines, notes=tuple(notes))


def parquet_lines(data: bytes, count: int) -> list[str]:
    table, columns = _load(data).slice(0, count - 1), []
    for chunks in table.columns:
        array = chunks.combine_chunks()
        if pa.types.is_timestamp(array.type):  # showing a zone needs a time-zone database
            array = array.view(pa.timestamp(array.type.unit))
        try:
            columns.append(_as_cells(array).texts())
        except pa.ArrowException:
            columns.append(["…"] * len(array))
    return ["\t".join(row) for row in (table.column_names, *zip(*columns, strict=True))]


def _load(data: bytes) -> Any:
    try:
        file = ParquetFile(pa.BufferReader(data))
        check_rows(file.metadata.num_rows)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_bytes(sum(group.total_byte_size for group in groups), "Unpacked, the file")
        table = file.read()
        table.validate(full=True)
        return _with_index_first(table)
    except pa.ArrowException, OSError, ValueError, LookupError, TypeError:
        raise ReadError("The Parquet file is damaged.") from None


def _with_index_first(table: Any) -> Any:
    """Put a named pandas index in front. It is stored last or, if it is a range, only described."""
    names = table.column_names
    for index in reversed((table.schema.pandas_metadata or {}).get("index_columns", [])):
        if index in names and not index.startswith("__index_level_"):
            table = table.drop_columns(index).add_column(0, index, table[index])
        elif isinstance(index, dict) and index["name"] is not None:
            values = index["start"] + index["step"] * np.arange(table.num_rows)
            table = table.add_column(0, str(index["name"]), to_arrow(values))
    return table


def _typed_column(name: str, array: Any) -> Column | None:
    if pa.types.is_integer(array.type) or pa.types.is_floating(array.type):
        return Column(name, _floats(array))
    if pa.types.is_date(array.type):
        array = array.cast(pa.timestamp("ms"))
    if pa.types.is_timestamp(array.type) or pa.types.is_duration(array.type):
        seconds = _floats(array.cast(pa.int64())) / _TICKS_PER_SECOND[array.type.unit]
        if pa.types.is_duration(array.type):
            return Column(name, seconds, unit="s")
        return Column(name, seconds / SECONDS_PER_DAY, "date")
    return None


def _floats(array: Any) -> Floats:
    return arrow_floats(array.cast(pa.float64(), safe=False))


def _as_cells(array: Any) -> Cells:
    return Cells.from_arrow(
        array.cast(pa.large_string()).fill_null(Cells.from_strings([""]).arrow()[0])
    )
