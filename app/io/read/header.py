"""The names and units of the columns, from the lines above the numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from app.io.read.block import Block, Row
from app.io.read.spelling import Kind
from app.io.read.text import BLANKS, GAPS, aligned_spans, split, split_by_position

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
_MOST_HEADER_LINES = 3


@dataclass(frozen=True)
class Header:
    start: int  # the first row of data
    row: int | None = None
    names: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    complete: bool = False  # a name for every column, just as the line is split


def find_header(rows: Sequence[Row], block: Block, separator: str | None) -> Header:
    """`separator` is None for a sheet."""
    finder = _Finder(rows, block, separator)
    return finder.uncommented() or finder.commented() or Header(finder.first_row())


def header_at(rows: Sequence[Row], block: Block, separator: str | None, row: int) -> Header:
    """The header that the user pointed at, with the units below it if there are any."""
    finder = _Finder(rows, block, separator)
    header = finder.header(row, row + 1)
    below = next((at for at in range(row + 1, block.start) if rows[at].cells), None)
    if below is not None and (units := finder.units(below)):
        return replace(header, start=below + 1, units=units)
    return header


class _Finder:
    def __init__(self, rows: Sequence[Row], block: Block, separator: str | None) -> None:
        self.rows, self.block, self.separator = rows, block, separator
        self.blanks = separator in (BLANKS, GAPS)
        self.width = len(block.pattern)
        self.above = [at for at in reversed(range(block.start)) if rows[at].kinds]

    def first_row(self) -> int:
        """Without a header, the data start with any incomplete rows that touch the block."""
        start = self.block.start
        while start and (row := self.rows[start - 1]).has_values:
            cells = row.cells if self.separator is None else split(row.line, self.separator)
            if self.block.texts_among_values(row) or len(cells) != self.width:
                break
            start -= 1
        return start

    def uncommented(self) -> Header | None:
        if self._starts_with_numbered_columns():
            return self.header(self.block.start, self.block.start + 1)
        flawed = 0
        while flawed < len(self.above) and self._is_flawed_data(self.rows[self.above[flawed]]):
            flawed += 1
        labelled = [at for at in self.above[:flawed] if self._is_labelled(self.rows[at])]
        if self.width == 2 and len(labelled) > 1:
            return None  # settings, one to a line
        start = self.above[flawed - 1] if flawed else self.block.start
        stack = self.above[flawed : flawed + _MOST_HEADER_LINES]
        for lower, upper in pairwise(stack):
            units, names = self.units(lower), self.names(upper)
            adjacent = not any(row.cells for row in self.rows[upper + 1 : lower])
            if units and names and adjacent and len(names) >= len(units):
                return replace(self.header(upper, start), units=units)
        for at in stack[:2]:  # one line, such as [Data], may lie between
            names = self.names(at)
            row = self.rows[at]
            if row.kinds[0] == Kind.DATE or (at != stack[0] and row.has_values):
                break
            if names and not (labelled and len(names) < self.width):
                return self.header(at, start)
        if labelled and (len(labelled) == 1 and len(self.rows[labelled[0]].cells) >= self.width):
            return self.header(labelled[0], labelled[0] + 1)  # wavelength, 400, 500
        return None

    def commented(self) -> Header | None:
        start = self.first_row()
        comments = range(self.above[0] + 1 if self.above else 0, start)
        found = [at for at in comments if self.rows[at].cells][-2:]
        if len(found) == 2 and self.names(found[0]) and (units := self.units(found[1])):
            return replace(self.header(found[0], start), units=units)
        for at in reversed(found):
            names = self.names(at)
            if len(names) >= self.width and not re.search(r"[:=]( |$)", " ".join(names)):
                return self.header(at, start)
        return None

    def header(self, at: int, start: int) -> Header:
        names = self.names(at)
        complete = len(names) >= self.width and sum(map(bool, self._cells(at))) == sum(
            map(bool, names)
        )
        return Header(start, at, names or tuple(self.rows[at].cells), complete=complete)

    def units(self, at: int) -> tuple[str, ...]:
        cells = self.names(at, least=1)
        filled = [cell for cell in cells[: self.width] if cell]
        known = [bool(re.fullmatch(_UNIT, cell[:40])) for cell in filled]
        # With just half known, `t, V` may be names, but `s, furlongs` and `Index, Volt` are units.
        telling = any(known[:1]) or any(
            k and len(c) > 2 for k, c in zip(known, filled, strict=True)
        )
        if 2 * sum(known) + (telling or len(known) > 2) <= len(known):
            return ()
        bare = (re.sub(r"^[(\[]\s*(.*?)\s*[)\]]$", r"\1", cell) for cell in cells)
        return tuple("" if unit in ("-", "1") else unit for unit in bare)

    def names(self, at: int, least: int = 2) -> tuple[str, ...]:
        """The line as one name a column, or nothing if it cannot be."""
        cells = self._cells(at)
        if self.blanks:
            found = (c for c in self._readings(at) if len(c) == self.width)
            return tuple(next(found, self._with_gaps_filled(cells, exact=True)))
        filled = sum(map(bool, cells))
        if len(cells) >= self.width and (filled > 1 or self.width <= 2 or least == 1):
            return tuple(cells)
        return tuple(self._with_gaps_filled(cells, exact=False)) if filled >= least else ()

    def _cells(self, at: int) -> list[str]:
        """The line's cells without any comment mark. In `#,x,y` the mark is a name."""
        row = self.rows[at]
        if row.kinds or not row.cells:
            return row.cells
        if first := _COMMENT_MARK.sub("", row.cells[0]).strip('"'):
            return [first, *row.cells[1:]]
        return row.cells if len(row.cells) == self.width and not self.blanks else row.cells[1:]

    def _readings(self, at: int) -> Iterator[list[str]]:
        """Ways to cut a header above blank-separated columns, whose names may hold blanks too."""
        line = _COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), self.rows[at].line)
        # A leading `Columns:` introduces the names and is not one of them.
        for text in (re.sub(r"^\s*\w+:(?=\s)", lambda m: " " * len(m[0]), line), line):
            if "," in text:
                yield [name.strip() for name in split(text, ",") if " " not in name.strip()]
            yield split(text, GAPS)
            if '"' not in text:
                yield _NAME_AND_UNIT.findall(text)
            if not _NAME_AND_UNIT.fullmatch(text.strip()) or text.lstrip().startswith(("(", "[")):
                yield split(text, BLANKS)
        data = [row.line for row in self.rows[self.block.start : self.block.end][:50] if row.kinds]
        spans = aligned_spans(data, self.separator or BLANKS, self.width)
        if spans and GAPS in line and GAPS in data[0]:
            placed = split_by_position(line, spans)
            if all(placed[1:]) or all(re.fullmatch(_UNIT, cell) for cell in placed if cell):
                yield placed

    def _with_gaps_filled(self, names: list[str], exact: bool) -> list[str]:
        """Fewer names than columns: R names no row labels, and one name spans date and time."""
        pattern = self.block.pattern
        if len(names) == self.width - 1:
            for column, pair in enumerate(pairwise(pattern), 1):
                if pair == (Kind.DATE, Kind.CLOCK):
                    return [*names[:column], "", *names[column:]]
            labels = [row.cells[0] for row in self.rows[self.block.start :][:3] if row.kinds]
            counts = labels in (["1", "2", "3"], ["0", "1", "2"]) and exact
            quoted = self.rows[self.block.start].line.startswith('"')
            if len(names) > 1 and (counts or quoted or pattern[0] == Kind.TEXT):
                return ["", *names]
        return [] if exact else names

    def _is_flawed_data(self, row: Row) -> bool:
        texts = len(self.block.texts_among_values(row))
        if set(row.cells) <= {"", "-"}:  # the units of pure numbers
            return False
        return not texts or self.block.values_in(row) >= texts

    def _is_labelled(self, row: Row) -> bool:
        return self.block.texts_among_values(row) == [0] and row.cells[0][:1].isalpha()

    def _starts_with_numbered_columns(self) -> bool:
        """Names that look like a row: `,0,1` from pandas, or `Country,2019,2020`."""
        row = self.rows[self.block.start]
        numbers = row.cells[1:]
        if self.width < 3 or not numbers or (self.above and self.names(self.above[0])):
            return False
        first = int(numbers[0]) if re.fullmatch(r"0|(?:19|20)\d\d", numbers[0]) else -1
        corner = row.kinds[0] == Kind.BLANK or (first > 0 and row.kinds[0] == Kind.TEXT)
        return corner and numbers == [str(first + step) for step in range(self.width - 1)]
