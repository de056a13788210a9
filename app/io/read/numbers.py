"""Parse numeric columns with either decimal mark, thousands separators, signs and units."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from app.document.table import AmbiguousError
from app.io.read.cell_kinds import CURRENCY, INFINITY, NumberShape, byte_span, number_shape
from app.io.read.cells import Cells, RowSelection
from app.io.read.parallel import parallel_map
from core.numerics.arrays import Floats, Indices

DecimalMark = Literal[".", ","]


class NumberColumn:
    """The selected rows of a numeric column, parsed one cell shape at a time."""

    def __init__(self, cells: Cells, selection: RowSelection) -> None:
        self.cells, self.selection = cells, selection

    @cached_property
    def _groups(self) -> list[tuple[str, Indices]]:
        return self.cells.group_by_shape(self.selection.mask)

    @cached_property
    def _numbers(self) -> list[tuple[NumberShape, Indices]]:
        return [(n, rows) for shape, rows in self._groups if (n := number_shape(shape))]

    @cached_property
    def votes(self) -> Counter[DecimalMark]:
        """For each decimal mark, the number of cells that are valid only with that mark."""
        votes: Counter[DecimalMark] = Counter()
        for number, rows in self._numbers:
            if len(number.marks) == 1:
                votes["." if number.marks == "." else ","] += len(rows)
            elif mark := _mark_in(number):
                # The mark in 0,125 or 1,250e3 cannot be a thousands separator.
                start = self.cells.offsets[rows] + byte_span(number.match, "digits").start
                if number.match["exponent"] or ord("0") in self.cells.data[start]:
                    votes[mark] += len(rows)
        return votes

    def guess_mark(self, separator: str | None) -> DecimalMark:
        """Guess the decimal mark when all numbers are ambiguous, such as 1,234 or 1.234."""
        marked = [(mark, rows) for n, rows in self._numbers if (mark := _mark_in(n))]
        if not marked:
            return "."
        mark, rows = marked[0]
        whole = {n.match["digits"] for n, _ in self._numbers if not _mark_in(n)}
        if mark == "," and (separator == ";" or any("9999" in digits for digits in whole)):
            return ","
        dollars = any(re.search("[$£]", number.unit) for number, _ in self._numbers)
        if dollars or (separator == "," if mark == "," else not whole):
            return "."
        cell, line = self.cells[rows[0]].strip(), rows[0] + self.selection.first_line
        raise AmbiguousError(
            f"“{cell}” on line {line} could be {cell.replace(mark, '')} or "
            f"{cell.replace(mark, '.')}: the decimal mark may be a point or a comma.",
            "decimal",
        )

    def convert(self, mark: DecimalMark) -> tuple[Floats, str]:
        """Return the values and their most common unit. Cells in another unit become NaN."""
        if mark == "." and self.cells.floats is not None:
            return self.selection.select(self.cells.floats), ""
        units: Counter[str] = Counter()
        for number, rows in self._numbers:
            units[number.unit] += len(rows)
        bare = units.pop("", 0)
        unit = max(units, key=units.__getitem__, default="")
        # A unit other than a currency may be a scale factor, as in 2.2k or 50%.
        scaled = not re.fullmatch(CURRENCY, unit)
        unit = "" if scaled and units[unit] <= bare else unit
        values = np.full(len(self.cells), np.nan)

        def fill(group: tuple[NumberShape, Indices]) -> None:
            number, rows = group
            if mark in number.marks and number.unit in ("", unit):
                found = _parse(self.cells, rows, number, mark)
                wrong_scale = scaled and number.unit != unit
                values[rows] = np.where(found == 0, found, np.nan) if wrong_scale else found

        parallel_map(fill, self._numbers, len(values))
        for shape, rows in self._groups:
            if infinity := INFINITY.fullmatch(shape):
                values[rows] = np.inf if infinity[1] in "+" else -np.inf
        return self.selection.select(values), unit


def decimal_marks(columns: Sequence[NumberColumn], separator: str | None) -> list[DecimalMark]:
    """Choose each column's decimal mark by its own votes, or else by those of all columns."""
    formatted = [column for column in columns if column.cells.floats is None]
    points = (set(c.votes) == {"."} or ord(",") not in c.cells.data for c in formatted)
    if separator != ";" and all(points):
        return ["."] * len(columns)
    overall: Counter[DecimalMark] = sum((column.votes for column in columns), Counter())
    return [
        votes.most_common(1)[0][0]
        if (votes := column.votes or overall)
        else column.guess_mark(separator)
        for column in columns
    ]


def _mark_in(number: NumberShape) -> DecimalMark | None:
    digits = number.match["digits"]
    return "," if "," in digits else "." if "." in digits else None


def _parse(cells: Cells, rows: Indices, number: NumberShape, mark: DecimalMark) -> Floats:
    """Rewrite cells of one shape as float literals and parse them, so they are rounded once."""
    match = number.match
    span = byte_span(match, "digits")
    exponent = (match["exponent"] or "").encode()
    shape = match["digits"].encode() + exponent
    text = cells.matrix(rows, slice(span.start, span.start + len(shape)))
    keep = [at for at, byte in enumerate(shape) if byte in (ord("9"), ord(mark))]
    if mark.encode() in shape:
        text[:, shape.index(mark.encode())] = ord(".")
    if exponent:
        at = len(shape) - len(exponent)
        text[:, at] = ord("e")
        keep.append(at)
        if exponent[1] != ord("9"):
            text[:, at + 1] = ord("+" if exponent[1] == ord("+") else "-")
            keep.append(at + 1)
    normalised = Cells.from_matrix(text if len(keep) == len(shape) else text.take(sorted(keep), 1))
    values = normalised.parse_floats(use_arrow=cells.uses_arrow)
    return -values if number.negative else values
