"""A table as read from a file: named columns of numbers, and how they were read."""

import re
from dataclasses import dataclass, field
from typing import Literal

from core.errors import BasisFitError
from core.numerics.arrays import Floats, Indices

_WRITTEN_UNIT = re.compile(r"(?:\(([^()]{1,12})\)|\[([^][]{1,12})\]| / (\S{1,12}))$")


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
    def written_unit(self) -> str:
        """That of “time (s)”, “time [s]” or “time / s”."""
        written = _WRITTEN_UNIT.search(self.title)
        return written[written.lastindex or 0] if written else ""


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    lines: Indices  # each row's line in the file, from 1
    read_as: ReadOptions = field(default_factory=ReadOptions)  # what the reader settled on
    notes: tuple[str, ...] = ()  # short phrases: "semicolons", "3 lines above the header skipped"
    sheets: tuple[str, ...] = ()


def summary_of(table: Table) -> str:
    """What was read, with what was skipped first, since the line may be cut short."""
    notes = sorted(table.notes, key=lambda note: "skipped" not in note)
    return "; ".join([f"{len(table.lines):,} rows read", *notes])
