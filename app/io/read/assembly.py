"""Make a `Table` from the data rows of a grid, with notes on how it was read."""

from dataclasses import replace

import numpy as np

from app.document.table import Column, ReadOptions, Table
from app.io.limits import check_rows
from app.io.read.cell_kinds import Kind, kind_of
from app.io.read.cells import Cells
from app.io.read.columns import check_has_numbers, convert_columns, unique_names
from app.io.read.implied_axis import implied_axis
from app.io.read.layout import Layout
from app.io.read.rows import MOVED, Body
from app.io.read.text import MULTI_SPACE, WHITESPACE, WHOLE_LINE
from app.io.read.transposing import transpose
lazy from app.io.read.notes import format_lines, pluralise


def assemble(name: str, body: Body, options: ReadOptions) -> Table:
    layout, header, first_line = body.layout, body.layout.header, body.layout.first_line
    notes = []
    if above := layout.lines.first_line - 1 + layout.top:
        place = "header" if header.names else "data"
        notes.append(f"{pluralise(above, 'line')} above the {place} skipped")
    separator = {MULTI_SPACE: WHITESPACE, WHOLE_LINE: None}.get(layout.separator, layout.separator)
    header_row = 0 if header.row is None else header.row + layout.lines.first_line
    options = replace(options, separator=separator, header_row=header_row)
    if options.transpose:
        cells, names, lines = transpose(body)
        columns, options, found = convert_columns(cells, unique_names(names), lines, options)
        notes.append("transposed: each row is a series")
        found = [note.replace("(line", "(column") for note in found]
    else:
        lines = body.lines
        check_rows(len(lines))
        columns, options, found = _upright(body, options)
    notes += found
    check_has_numbers(columns)
    for reason, rows in body.skipped.items():
        notes += [f"{reason} skipped {format_lines(np.add(rows, first_line))}"] if reason else []
    left_out, joins = body.left_out + first_line, np.array(body.joins, int) + first_line
    return Table(name, tuple(columns), lines, options, tuple(notes), left_out=left_out, joins=joins)


def _upright(body: Body, options: ReadOptions) -> tuple[list[Column], ReadOptions, list[str]]:
    """Convert the columns. Empty ones stay, so that the rest keep their positions."""
    layout, header = body.layout, body.layout.header
    names, units = ([*given, *[""] * layout.width] for given in (header.names, header.units))
    cells = [column.select(body.keep) for column in body.grid.columns]
    filled = [at for at in range(len(cells)) if names[at] or not _is_empty(cells[at])] or [0]
    used = slice(filled[0] if layout.separator == "|" else 0, filled[-1] + 1)  # | is a border too
    notes = ["a row of units"] if header.units else [] if header.names else ["no header"]
    if settings := _settings_beside(cells, names):
        blank = Cells(np.zeros(0, np.uint8), np.zeros_like(cells[0].offsets), cells[0].uses_arrow)
        cells = [blank if at in settings else column for at, column in enumerate(cells)]
        notes.append(f"settings in columns {settings[0] + 1} to {settings[-1] + 1} skipped")
    titles = unique_names(names[used])
    columns, options, found = convert_columns(cells[used], titles, body.lines, options)
    columns = [
        _with_unit(column, units[at])
        for at, column in enumerate(columns, used.start)
        if not _is_second_half_of_date(at, layout)
    ]
    if axis := implied_axis(layout, columns):
        columns.append(replace(axis, name=unique_names([*titles, axis.name])[-1]))
        notes.append(f"{axis.name} from the stated start and step")
    if MOVED in body.skipped:
        moved = np.isin(body.lines - layout.first_line, body.skipped[MOVED])
        columns = [replace(c, values=np.where(moved, np.nan, c.values)) for c in columns]
    return columns, options, notes + found


def _is_second_half_of_date(column: int, layout: Layout) -> bool:
    """Whether the column is the unnamed time of a timestamp that was split at whitespace."""
    names, kinds = layout.header.names, layout.block.pattern[column - 1 : column + 1]
    return kinds == (Kind.DATE, Kind.TIME) and column < len(names) and not names[column]


def _settings_beside(cells: list[Cells], names: list[str]) -> list[int]:
    """Find neighbouring unnamed columns that start with a label and end before the data do."""
    found: list[int] = []
    for at, column in enumerate(cells):
        is_short = not names[at] and not column[len(column) - 1].strip() and not _is_empty(column)
        if is_short and (found or kind_of(column[0]) == Kind.TEXT):
            found.append(at)
        elif found:
            break
    return found if len(found) > 1 else []


def _is_empty(cells: Cells) -> bool:
    return not cells[0].strip() and not (cells.kinds != Kind.BLANK).any()


def _with_unit(column: Column, unit: str) -> Column:
    unit = column.unit or (unit if column.kind == "number" and kind_of(unit) != Kind.NUMBER else "")
    repeats = f"({unit})" in column.name or f"[{unit}]" in column.name
    return replace(column, unit="" if repeats else unit)
