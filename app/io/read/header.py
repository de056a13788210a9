"""Find column names and units in the lines above the data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from app.io.read.block import Block, Row
from app.io.read.cell_kinds import Kind
from app.io.read.text import (
    BLANKS,
    MULTI_SPACE,
    WHITESPACE,
    aligned_spans,
    split,
    split_by_position,
)

_SYMBOL = (
    r"(?:[pnuµμmcdhkMG]?(?:[smgAVWJNKFHTSlL]|Hz|Pa|eV|Wh|Ah|[Oo]hms?|Ω|mol|bar|rad|sec)"
    r"|°\s?[CF]?|(?i:deg\s?[cf]?)|C|%\s?(?:RH)?|‰|[$€£]|h|hrs?|min|d|yr|ft|in|lbf?|psi|rpm|pp[mb]"
    r"|dB[mA]?|a\.?u\.?|Å|M|cps|lx|mph|USD|EUR|GBP"
    r"|(?i:(?:milli|micro|kilo|centi|nano)?(?:second|sekunde|minute|hour|day|year|volt|ampere|amp"
    r"|watt|met(?:er|re)|gram|newton|degree|celsius|kelvin|hertz|count|percent|pascal)[sn]?))"
    r"(?:\^?-?\d|[²³]|⁻[¹²³])?"
)
_UNIT = rf"[(\[].*[)\]]|[-1]|(?:1/)?{_SYMBOL}(?:[/*·. ]?{_SYMBOL})?(?:[/*·. ]{_SYMBOL})*"
_COMMENT_MARK = re.compile(r"^\s*(?:[#%!;]+|//)\s*")
_NAME_AND_UNIT = re.compile(r"\S+(?: ?(?:\([^)]*\)|\[[^\]]*\])| / \S+)?(?!\S)")
_MAX_HEADER_LINES = 3
_MAX_UNIT_LENGTH = 40
_ALIGNMENT_ROWS = 50  # rows sampled for column positions


@dataclass(frozen=True)
class Header:
    start: int  # the first row of data
    row: int | None = None
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    complete: bool = False  # splitting at the separator gives every column a name


def find_header(rows: Sequence[Row], block: Block, separator: str, line: int | None) -> Header:
    """Find the header, unless the user has given its `line`, from 1, or 0 for none."""
    finder = _HeaderFinder(rows, block, separator)
    if line:
        below = next((at for at in range(line, block.start) if rows[at].cells), None)
        if below is not None and (units := finder.units(below)):
            return finder.header(line - 1, below + 1, units)
        return finder.header(line - 1, line)
    found = finder.uncommented() or finder.commented() or Header(finder.first_row())
    if line == 0 and found.row is not None:  # a header of numbers is data after all
        return Header(found.row if block.values_in(rows[found.row]) else found.start)
    return found


class _HeaderFinder:
    def __init__(self, rows: Sequence[Row], block: Block, separator: str) -> None:
        self.rows, self.block, self.separator = rows, block, separator
        self.blanks = separator in BLANKS
        self.width = len(block.pattern)
        self.above = [at for at in reversed(range(block.start)) if rows[at].kinds]

    def first_row(self) -> int:
        """Return the first data row if there is no header, including incomplete rows."""
        start = self.block.start
        while start and (row := self.rows[start - 1]).has_values:
            is_setting = 0 in self.block.texts_among_values(row)
            if is_setting or not self._is_bad_data(row) or row.size != self.block.size:
                break
            start -= 1
        return start

    def uncommented(self) -> Header | None:
        if self._starts_with_numbered_columns():
            return self.header(self.block.start, self.block.start + 1)
        bad_rows = 0
        while bad_rows < len(self.above) and self._is_bad_data(self.rows[self.above[bad_rows]]):
            bad_rows += 1
        labelled = [at for at in self.above[:bad_rows] if self._is_labelled(self.rows[at])]
        if self.width == 2 and len(labelled) > 1:
            return None  # settings, one to a line
        start = self.above[bad_rows - 1] if bad_rows else self.block.start
        stack = self.above[bad_rows : bad_rows + _MAX_HEADER_LINES]
        stack = list(takewhile(lambda at: not self.rows[at].is_numeric, stack))
        for lower, upper in pairwise(stack):
            units, names = self.units(lower), self.names(upper)
            adjacent = not any(row.cells for row in self.rows[upper + 1 : lower])
            is_title = lower != stack[0] and len(self.rows[lower].filled) == 1  # such as [Data]
            if units and adjacent and len(names) >= len(units) and not is_title:
                return self.header(upper, start, units)
        for at in stack[:2]:  # one line, such as [Data], may lie between
            names = self.names(at)
            row = self.rows[at]
            if row.kinds[0] == Kind.DATE or (at != stack[0] and row.has_values):
                break
            is_setting = labelled or (
                self.block.pattern[0] == Kind.TEXT and 2 * len(names) < self.width
            )
            if len(names) >= self.width or (names and not is_setting and not row.has_values):
                return self.header(at, start)
        if len(labelled) == 1 and len(self.rows[labelled[0]].cells) >= self.width:
            return self.header(labelled[0], labelled[0] + 1)  # e.g. wavelength, 400, 500
        return None

    def commented(self) -> Header | None:
        start = self.first_row()
        comments = range(self.above[0] + 1 if self.above else 0, start)
        found = [at for at in comments if self.rows[at].cells][-2:]
        if len(found) == 2 and self.names(found[0]) and (units := self.units(found[1])):
            return self.header(found[0], start, units)
        for at in reversed(found):
            names = self.names(at)
            if len(names) >= self.width and not re.search(r"[:=]( |$)", " ".join(names)):
                return self.header(at, start)
        return None

    def header(self, at: int, start: int, units: tuple[str, ...] = ()) -> Header:
        names = self.names(at)
        same_count = sum(map(bool, self._cells(at))) == sum(map(bool, names))
        complete = len(names) >= self.width and same_count
        return Header(start, at, names or tuple(self.rows[at].cells), units, complete)

    def units(self, at: int) -> tuple[str, ...]:
        cells = self.names(at, min_filled=1)
        filled = [cell for cell in cells[: self.width] if cell]
        known = [bool(re.fullmatch(_UNIT, cell[:_MAX_UNIT_LENGTH])) for cell in filled]
        # Half known: `t, V` may be names, but `s, furlongs` and `Index, Volt` are units.
        likely = any(known[:1]) or any(k and len(c) > 2 for k, c in zip(known, filled, strict=True))
        if 2 * sum(known) + (likely or len(known) > 2) <= len(known):
            return ()
        bare = (re.sub(r"^[(\[]\s*(.*?)\s*[)\]]$", r"\1", cell) for cell in cells)
        return tuple("" if unit in ("-", "1") else unit for unit in bare)

    def names(self, at: int, min_filled: int = 2) -> tuple[str, ...]:
        """Split a row into one name per column. Return () if it cannot be a header."""
        cells = self._cells(at)
        if self.blanks:
            found = (c for c in self._candidate_splits(at) if len(c) == self.width)
            return tuple(next(found, self._pad_names(cells, exact=True)))
        filled = sum(map(bool, cells))
        if len(cells) >= self.width and (filled > 1 or self.width <= 2 or min_filled == 1):
            return tuple(cells)
        return tuple(self._pad_names(cells, exact=False)) if filled >= min_filled else ()

    def _cells(self, at: int) -> list[str]:
        """Return a row's cells without its comment mark. In `#,x,y` the mark is a name."""
        row = self.rows[at]
        if row.kinds or not row.cells:
            return row.cells
        if first := _COMMENT_MARK.sub("", row.cells[0]).strip('"'):
            return [first, *row.cells[1:]]
        return row.cells if len(row.cells) == self.width and not self.blanks else row.cells[1:]

    def _candidate_splits(self, at: int) -> Iterator[list[str]]:
        """Yield ways to split a whitespace-separated header whose names may contain spaces."""
        line = _COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), self.rows[at].line)
        # A leading `Columns:` introduces the names and is not one of them.
        for text in (re.sub(r"^\s*\w+:(?=\s)", lambda m: " " * len(m[0]), line), line):
            if "," in text:
                yield [name.strip() for name in split(text, ",") if " " not in name.strip()]
            yield split(text, MULTI_SPACE)
            if '"' not in text:
                yield _NAME_AND_UNIT.findall(text)
            if not _NAME_AND_UNIT.fullmatch(text.strip()) or text.lstrip().startswith(("(", "[")):
                yield split(text, WHITESPACE)
        sample = self.rows[self.block.start : self.block.end][:_ALIGNMENT_ROWS]
        data = [row.line for row in sample if row.kinds]
        spans = aligned_spans(data, self.separator, self.width)
        if spans and MULTI_SPACE in line and MULTI_SPACE in data[0]:
            placed = split_by_position(line, spans)
            if all(placed[1:]) or all(re.fullmatch(_UNIT, cell) for cell in placed if cell):
                yield placed

    def _pad_names(self, names: list[str], exact: bool) -> list[str]:
        """Insert an empty name for R's row labels, or for the time half of a timestamp."""
        pattern = self.block.pattern
        if len(names) == self.width - 1:
            for column, pair in enumerate(pairwise(pattern), 1):
                if pair == (Kind.DATE, Kind.TIME):
                    return [*names[:column], "", *names[column:]]
            labels = [row.cells[0] for row in self.rows[self.block.start :][:3] if row.kinds]
            counts = labels in (["1", "2", "3"], ["0", "1", "2"]) and exact
            quoted = self.rows[self.block.start].line.startswith('"')
            if len(names) > 1 and (counts or quoted or pattern[0] == Kind.TEXT):
                return ["", *names]
        return [] if exact else names

    def _is_bad_data(self, row: Row) -> bool:
        texts = len(self.block.texts_among_values(row))
        if set(row.cells) <= {"", "-"}:  # a units row for dimensionless columns
            return False
        return not texts or self.block.values_in(row) >= texts

    def _is_labelled(self, row: Row) -> bool:
        return self.block.texts_among_values(row) == [0] and row.cells[0][:1].isalpha()

    def _starts_with_numbered_columns(self) -> bool:
        """Whether the first row is a numeric header: `,0,1` (pandas) or `Country,2019,2020`."""
        row = self.rows[self.block.start]
        numbers = [
            cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind > Kind.TEXT
        ]
        if len(numbers) < 2 or (self.above and len(self.names(self.above[0])) >= self.width):
            return False
        if not all(re.fullmatch(r"\d{1,4}", number) for number in numbers):
            return False
        found = [int(number) for number in numbers]
        years = 1900 <= found[0] < 2100 and (len(found) > 2 or row.kinds[0] <= Kind.TEXT)
        counts = found[0] == 0 and row.kinds[0] == Kind.BLANK
        steps = {after - before for before, after in pairwise(found)}
        return (years or counts) and steps in ({1}, {-1})
