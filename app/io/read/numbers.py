"""Columns of numbers, with either decimal mark, thousands separators, signs and units."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from app.document.table import AmbiguousError
from app.io.read.cells import Cells, Selection
from app.io.read.parallel import in_parallel
from app.io.read.spelling import CURRENCY, INFINITY, NumberShape, byte_span, number_shape
from core.numerics.arrays import Floats, Indices

Mark = Literal[".", ","]


class NumberColumn:
    """The chosen rows of a column, grouped by shape when they are not all plain."""

    def __init__(self, cells: Cells, selection: Selection) -> None:
        self.cells, self.selection = cells, selection

    @cached_property
    def _groups(self) -> list[tuple[str, Indices]]:
        return list(self.cells.by_shape(self.selection.mask))

    @cached_property
    def _numbers(self) -> list[tuple[NumberShape, Indices]]:
        return [(n, rows) for shape, rows in self._groups if (n := number_shape(shape))]

    @cached_property
    def votes(self) -> Counter[Mark]:
        """How many cells make sense under one decimal mark only."""
        votes: Counter[Mark] = Counter()
        for number, rows in self._numbers:
            if len(number.marks) == 1:
                votes["." if number.marks == "." else ","] += len(rows)
            elif mark := _mark_in(number):
                # Neither 0,125 nor 1,250e3 can be in thousands.
                start = self.cells.offsets[rows] + byte_span(number.match, "digits").start
                if number.match["exponent"] or ord("0") in self.cells.data[start]:
                    votes[mark] += len(rows)
        return votes

    def guess_mark(self, separator: str | None) -> Mark:
        """The mark where every number in the file is like 1,234 or 1.234."""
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

    def convert(self, mark: Mark) -> tuple[Floats, str]:
        """The values and their unit. A cell in any other unit is left out, not misread."""
        if mark == "." and self.cells.plain is not None:
            return self.selection.of(self.cells.plain), ""
        units: Counter[str] = Counter()
        for number, rows in self._numbers:
            units[number.unit] += len(rows)
        bare = units.pop("", 0)
        unit = max(units, key=units.__getitem__, default="")
        # 900 among 2.2k, or 0.6 among 50%, is on another scale; 5 among $4 is not.
        scaled = not re.fullmatch(CURRENCY, unit)
        unit = "" if scaled and units[unit] <= bare else unit
        values = np.full(len(self.cells), np.nan)

        def fill(group: tuple[NumberShape, Indices]) -> None:
            number, rows = group
            if mark in number.marks and number.unit in ("", unit):
                found = _parse(self.cells, rows, number, mark)
                astray = scaled and number.unit != unit
                values[rows] = np.where(found == 0, found, np.nan) if astray else found

        in_parallel(fill, self._numbers, len(values))
        for shape, rows in self._groups:
            if infinity := INFINITY.fullmatch(shape):
                values[rows] = np.inf if infinity[1] in "+" else -np.inf
        return self.selection.of(values), unit


def decimal_marks(columns: Sequence[NumberColumn], separator: str | None) -> list[Mark]:
    """Each column's own evidence decides; failing that, the other columns'."""
    written = [column for column in columns if column.cells.plain is None]
    points = (set(c.votes) == {"."} or ord(",") not in c.cells.data for c in written)
    if separator != ";" and all(points):
        return ["."] * len(columns)
    overall: Counter[Mark] = sum((column.votes for column in columns), Counter())
    return [
        votes.most_common(1)[0][0]
        if (votes := column.votes or overall)
        else column.guess_mark(separator)
        for column in columns
    ]


def _mark_in(number: NumberShape) -> Mark | None:
    digits = number.match["digits"]
    return "," if "," in digits else "." if "." in digits else None


def _parse(cells: Cells, rows: Indices, number: NumberShape, mark: Mark) -> Floats:
    """Respell cells of one shape plainly, so that they are rounded once, and correctly."""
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
    plain = Cells.of_matrix(text if len(keep) == len(shape) else text.take(sorted(keep), 1))
    values = plain.floats(long=cells.is_long)
    return -values if number.negative else values
