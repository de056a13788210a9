"""Build a `Table` from a grid of cells and its layout."""

from dataclasses import replace

import numpy as np

from app.document.table import Column, ReadError, ReadOptions, Table
from app.io.limits import check_rows
from app.io.read.cell_kinds import Kind
from app.io.read.cells import CellGrid, StringArray
from app.io.read.columns import convert_columns, unique_names
from app.io.read.layout import Layout
from app.io.read.rows import data_rows, pluralise
from core.numerics.arrays import Indices

NO_NUMBERS = "No table of numbers was found."


def assemble(name: str, grid: CellGrid, layout: Layout, options: ReadOptions) -> Table:
    header = layout.header
    selection, shifted, row_notes = data_rows(grid, layout)
    rows = selection.rows
    check_rows(len(rows))
    if not len(rows):
        raise ReadError(NO_NUMBERS)
    lines = rows + grid.first_line
    names, units = ([*given, *[""] * layout.width] for given in (header.names, header.units))
    used = [at for at, cells in enumerate(grid.columns) if names[at] or not _is_empty(cells, rows)]
    columns, read_as, column_notes = convert_columns(
        [grid.columns[at] for at in used],
        unique_names([names[at] for at in used]),
        selection,
        options,
    )
    check_has_numbers(columns)
    if shifted.any():
        columns = [replace(c, values=np.where(shifted, np.nan, c.values)) for c in columns]
    columns = [
        _with_unit(column, units[at])
        for column, at in zip(columns, used, strict=True)
        if not _is_second_half_of_date(at, layout)
    ]

    notes = []
    if header.row is None:
        notes.append("no header")
    if above := header.start if header.row is None else header.row:
        place = "data" if header.row is None else "header"
        notes.append(f"{pluralise(above, 'line')} above the {place} skipped")
    if header.units:
        notes.append("a row of units")
    read_as = replace(read_as, header_row=0 if header.row is None else header.row + 1)
    return Table(name, tuple(columns), lines, read_as, (*notes, *column_notes, *row_notes))


def check_has_numbers(columns: list[Column]) -> None:
    if all(column.kind == "text" or np.isnan(column.values).all() for column in columns):
        raise ReadError(NO_NUMBERS)


def _is_empty(cells: StringArray, rows: Indices) -> bool:
    return not cells[rows[0]].strip() and not (cells.kinds[rows] != Kind.BLANK).any()


def _is_second_half_of_date(column: int, layout: Layout) -> bool:
    """Whether the column is the unnamed time of a timestamp that was split at whitespace."""
    names, kinds = layout.header.names, layout.block.pattern[column - 1 : column + 1]
    return kinds == (Kind.DATE, Kind.TIME) and column < len(names) and not names[column]


def _with_unit(column: Column, unit: str) -> Column:
    unit = column.unit or (unit if column.kind == "number" else "")
    repeats = f"({unit})" in column.name or f"[{unit}]" in column.name
    return replace(column, unit="" if repeats else unit)
