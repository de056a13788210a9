"""Parse numeric columns with either decimal mark, thousands separators, signs and units."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from app.document.table import AmbiguousError
from app.io.read.cell_kinds import CURRENCY, INFINITY, NumberShape, byte_span, number_shape
from app.io.read.cells import Cells
from app.io.read.parallel import parallel_map
from core.numerics.arrays import Floats, Indices

DecimalMark = Literal[".", ","]
_TO_LITERAL = bytes.maketrans(b",dD\x92", b".ee-")  # 0x92 is the last byte of − in UTF-8
_GROUPING = bytes(set(range(256)) - set(b"0123456789.,eEdD+-\x92"))


def decimal_marks(
    columns: Sequence[Cells], lines: Indices, separator: str | None
) -> list[DecimalMark]:
    """Choose each column's decimal mark by its own votes, or else by those of all columns."""
    commas = (cells for cells in columns if cells.floats is None and ord(",") in cells.data)
    if separator != ";" and all(set(_votes(cells)) == {"."} for cells in commas):
        return ["."] * len(columns)
    votes = [_votes(cells) for cells in columns]
    if overall := sum(votes, Counter[DecimalMark]()):
        return [(own or overall).most_common(1)[0][0] for own in votes]
    return [_guess_mark(cells, lines, separator) for cells in columns]


def convert_numbers(cells: Cells, mark: DecimalMark) -> tuple[Floats, str]:
    """Return the values and their most common unit. Cells in another unit become NaN."""
    if mark == "." and cells.floats is not None:
        return cells.floats, ""
    units: Counter[str] = Counter()
    for number, rows in _numbers(cells):
        units[number.unit] += len(rows)
    bare = units.pop("", 0)
    unit = max(units, key=units.__getitem__, default="")
    # A unit other than a currency may be a scale factor, as in 2.2k or 50%.
    scaled = not re.fullmatch(CURRENCY, unit)
    unit = "" if scaled and units[unit] <= bare else unit
    values = np.full(len(cells), np.nan)

    def fill(group: tuple[str, Indices]) -> None:
        shape, rows = group
        if infinity := INFINITY.fullmatch(shape):
            values[rows] = np.inf if infinity[1] in "+" else -np.inf
        elif (number := number_shape(shape)) and mark in number.marks and number.unit in ("", unit):
            found = _parse(cells, rows, number, mark)
            wrong_scale = scaled and number.unit != unit
            values[rows] = np.where(found == 0, found, np.nan) if wrong_scale else found

    parallel_map(fill, cells.shapes, len(cells))
    return values, unit


def _numbers(cells: Cells) -> list[tuple[NumberShape, Indices]]:
    return [(number, rows) for shape, rows in cells.shapes if (number := number_shape(shape))]


def _votes(cells: Cells) -> Counter[DecimalMark]:
    """For each decimal mark, count the cells that are valid only with that mark."""
    votes: Counter[DecimalMark] = Counter()
    for number, rows in _numbers(cells):
        if len(number.marks) == 1:
            votes["." if number.marks == "." else ","] += len(rows)
        elif mark := _mark_in(number):
            # The mark in 0,125 or 1,250e3 cannot be a thousands separator.
            start = cells.offsets[rows] + byte_span(number.match, "digits").start
            if number.match["exponent"] or ord("0") in cells.data[start]:
                votes[mark] += len(rows)
    return votes


def _guess_mark(cells: Cells, lines: Indices, separator: str | None) -> DecimalMark:
    """Guess the decimal mark when all numbers are ambiguous, such as 1,234 or 1.234."""
    numbers = _numbers(cells)
    marked = [(mark, rows[0]) for number, rows in numbers if (mark := _mark_in(number))]
    if not marked:
        return "."
    mark, row = marked[0]
    whole = {number.match["digits"] for number, _ in numbers if not _mark_in(number)}
    if mark == "," and (separator == ";" or any("9999" in digits for digits in whole)):
        return ","
    dollars = any(re.search("[$£]", number.unit) for number, _ in numbers)
    if dollars or (separator == "," if mark == "," else not whole):
        return "."
    cell = cells[row].strip()
    raise AmbiguousError(
        f"“{cell}” on line {lines[row]} could be {cell.replace(mark, '')} or "
        f"{cell.replace(mark, '.')}: the decimal mark may be a point or a comma.",
        "decimal",
    )


def _mark_in(number: NumberShape) -> DecimalMark | None:
    digits = number.match["digits"]
    return "," if "," in digits else "." if "." in digits else None


def _parse(cells: Cells, rows: Indices, number: NumberShape, mark: DecimalMark) -> Floats:
    """Rewrite cells of one shape as float literals and parse them, so they are rounded once."""
    text = cells.matrix(rows, byte_span(number.match, "unsigned")).tobytes()
    text = text.translate(_TO_LITERAL, _GROUPING + (b"," if mark == "." else b"."))
    offsets = np.arange(len(rows) + 1, dtype=np.int64) * (len(text) // len(rows))
    values = Cells(np.frombuffer(text, np.uint8), offsets, cells.uses_arrow).parse_floats()
    return -values if number.negative else values
