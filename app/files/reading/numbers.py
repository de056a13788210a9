"""Columns of numbers, with either decimal mark, thousands separators, signs and units."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from app.files.reading.cells import Cells
from app.files.reading.spelling import INFINITY, NumberShape, byte_span, number_shape
from app.files.table import AmbiguousError
from core.arrays import Floats, Indices

Mark = Literal[".", ","]


class NumberColumn:
    """The chosen rows of a column, grouped by shape when they are not all plain."""

    def __init__(self, cells: Cells, rows: Indices) -> None:
        self.cells, self.rows = cells, rows

    @cached_property
    def _groups(self) -> list[tuple[str, Indices]]:
        return list(self.cells.by_shape(self.rows))

    @cached_property
    def _numbers(self) -> list[tuple[NumberShape, Indices]]:
        return [(n, places) for shape, places in self._groups if (n := number_shape(shape))]

    @cached_property
    def votes(self) -> Counter[Mark]:
        """How many cells make sense under one decimal mark only."""
        votes: Counter[Mark] = Counter()
        for number, places in self._numbers:
            if len(number.marks) == 1:
                votes["." if number.marks == "." else ","] += len(places)
            elif mark := _mark_in(number):
                # Neither 0,125 nor 1,250e3 can be in thousands.
                digits = self.cells.matrix(self.rows[places], byte_span(number.match, "digits"))
                if number.match["exponent"] or (digits[:, 0] == ord("0")).any():
                    votes[mark] += len(places)
        return votes

    def guess_mark(self, separator: str | None, lines: Indices) -> Mark:
        """The mark where every number in the file is like 1,234 or 1.234."""
        marked = [(mark, places) for n, places in self._numbers if (mark := _mark_in(n))]
        if not marked:
            return "."
        mark, places = marked[0]
        whole = {n.match["digits"] for n, _ in self._numbers if not _mark_in(n)}
        if mark == "," and (separator == ";" or any("9999" in digits for digits in whole)):
            return ","
        dollars = any(re.search("[$£]", number.unit) for number, _ in self._numbers)
        if dollars or (separator == "," if mark == "," else not whole):
            return "."
        cell = self.cells[self.rows[places[0]]].strip()
        raise AmbiguousError(
            f"“{cell}” on line {lines[places[0]]} could be {cell.replace(mark, '')} or "
            f"{cell.replace(mark, '.')}: the decimal mark may be a point or a comma.",
            "decimal",
        )

    def convert(self, mark: Mark) -> tuple[Floats, str]:
        """The values and their unit. A cell in any other unit is left out, not misread."""
        if mark == "." and self.cells.plain is not None:
            return self.cells.plain[self.rows], ""
        units: Counter[str] = Counter()
        for number, places in self._numbers:
            units[number.unit] += len(places)
        bare = units.pop("", 0)
        unit = max(units, key=units.__getitem__, default="")
        if unit.isalpha() and units[unit] <= bare:
            unit = ""
        values = np.full(len(self.rows), np.nan)
        for number, places in self._numbers:
            if mark in number.marks and number.unit in ("", unit):
                values[places] = _parse(self.cells, self.rows[places], number, mark)
        for shape, places in self._groups:
            if infinity := INFINITY.fullmatch(shape):
                values[places] = np.inf if infinity[1] in "+" else -np.inf
        return values, unit


def decimal_marks(
    columns: Sequence[NumberColumn], separator: str | None, lines: Indices
) -> list[Mark]:
    """Each column's own evidence decides; failing that, the other columns'."""
    written = [column for column in columns if column.cells.plain is None]
    if separator != ";" and not any(ord(",") in column.cells.data for column in written):
        return ["."] * len(columns)
    overall: Counter[Mark] = sum((column.votes for column in columns), Counter())
    return [
        votes.most_common(1)[0][0]
        if (votes := column.votes or overall)
        else column.guess_mark(separator, lines)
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
    values = Cells.of_matrix(text if len(keep) == len(shape) else text.take(sorted(keep), 1)).plain
    assert values is not None
    return -values if number.negative else values
