"""A table as read from a file: named columns of numbers, and how they were read."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from core.errors import BasisFitError
from core.numerics.arrays import Floats, Indices

_WRITTEN_UNIT = re.compile(r"(?:\(([^()]{1,12})\)|\[([^][]{1,12})\]| / (\S{1,12}))$")
_OMISSION = re.compile(r"[\d,]+ (?:rows? of numbers left out|tables joined)")


class ReadError(BasisFitError):
    """A file cannot be read."""


class AmbiguousError(ReadError):
    """A file can be read in two ways. `option` names the field of ReadOptions that settles it."""

    def __init__(self, message: str, option: str) -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for reading a table. None leaves the choice to the reader."""

    separator: str | None = None  # " " stands for any run of blanks
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    header_row: int | None = None  # the line of the column names, from 1; 0 for none
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    sheet: str | None = None
    table: str | None = None  # one of several, by its name or its number from 1
    transpose: bool | None = None  # whether each row is a series


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is NaN where a cell is missing.

    Dates are days since 1970-01-01. Text is held as positions in `labels`, which are sorted.
    """

    name: str
    values: Floats
    kind: Literal["number", "date", "text"] = "number"
    unit: str = ""
    labels: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def has_numbers(self) -> bool:
        """Or dates. One of no rows has, so that points can be added to it."""
        values = self.values
        is_empty = len(values) and np.isnan(values[0]) and np.isnan(values).all()
        return self.kind != "text" and not is_empty

    @property
    def written_unit(self) -> str:
        """That of “time (s)”, “time [s]” or “time / s”."""
        written = _WRITTEN_UNIT.search(self.title)
        return written[written.lastindex or 0] if written else ""


class TableEntry(NamedTuple):
    """One of the tables in a file."""

    name: str
    rows: int
    columns: int

    def __str__(self) -> str:
        return f"{self.name} ({self.rows:,} × {self.columns:,})"


def _no_lines() -> Indices:
    return np.zeros(0, int)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Indices  # each row's line in the file, from 1; its column there, if transposed
    read_as: ReadOptions = field(default_factory=ReadOptions)  # what the reader settled on
    notes: tuple[str, ...] = ()  # short phrases: "semicolons", "3 lines above the header skipped"
    sheets: tuple[str, ...] = ()
    # The rest is for the import preview, and is not saved in a project.
    tables: tuple[TableEntry, ...] = ()
    left_out: Indices = field(default_factory=_no_lines)  # the lines of numbers that were not read
    joins: Indices = field(default_factory=_no_lines)  # the first line of each table joined on


def omissions(table: Table) -> list[str]:
    """The notes that say how many rows of numbers were left out, or tables joined."""
    return [note for note in table.notes if _OMISSION.match(note)]


def ordered_notes(table: Table) -> list[str]:
    """The omissions, then what was skipped, then the other notes."""
    return sorted(table.notes, key=lambda note: (not _OMISSION.match(note), "skipped" not in note))


def summary_of(table: Table) -> str:
    """What was read, with what was not first, since the line may be cut short."""
    notes = ordered_notes(table)
    notes.insert(len(omissions(table)), f"{len(table.lines):,} rows read")
    return "; ".join(notes)
