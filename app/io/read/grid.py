"""The cells below a table's header, before they are converted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import numpy as np

from app.io.read.cells import Cells
from core.numerics.arrays import Floats, Indices, Mask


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


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[Cells]:
    """Rows of any length as `width` columns."""
    columns = zip_longest([""] * width, *(row[:width] for row in rows), fillvalue="")
    return [Cells.of(column[1:]) for column in columns]


def surplus_of(row: Sequence[str], width: int) -> list[str]:
    return [cell.strip() for cell in row[width:] if cell.strip()]


def grid_of(rows: Sequence[Sequence[str]], width: int, first_line: int) -> Grid:
    surplus = {at: extra for at, row in enumerate(rows) if (extra := surplus_of(row, width))}
    return Grid(columns_of(rows, width), first_line, surplus)
