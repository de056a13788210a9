"""Detect a table's separator, header and first data row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from app.document.table import AmbiguousError, ReadError, ReadOptions
from app.io.read.block import Block, Row, classify_row, find_block, is_setting
from app.io.read.cell_kinds import SHAPE_CACHE_SIZE, Kind, is_value, kind_of_shape, shape_of
from app.io.read.header import Header, find_header
from app.io.read.text import BLANKS, MULTI_SPACE, WHITESPACE, WHOLE_LINE, Lines, head, split
from core.numerics.progress import checkpoint

_DELIMITERS = ("\t", ";", "|", ",")  # in order of preference, for equal scores
_COMMAS_IN_NUMBERS = re.compile(r"^[-\d,]+$|(?:^|,)-?\d{1,3},\d{3}(?!\d)")
_FRACTION_AS_CELL = re.compile(r"\s*(?:[-+]?\d+,0\d+|-0,\d+)\s*")

_SAMPLE_LINES = (150, 1500, 30_000)  # tried in turn until one holds enough rows of data
_SAMPLE_CHARACTERS = 4_000_000
_CONCLUSIVE_ROWS = 20
_MAX_SETTINGS_LINES = 1000
_TITLE_LINES, _TITLE_LENGTH, _TITLE_WORDS = 30, 40, 3
_SCORE_DECIMALS = 6  # rounding makes nearly equal scores tie

# Factors in a separator's score.
_HEADER_BONUS = 1.5
_ONE_COLUMN_PENALTY = 1e-3
_SETTINGS_PENALTY = 0.02
_DECIMAL_COMMA_PENALTY = 0.9  # a line such as 1,05 is probably one number
_EMPTY_CELLS_PENALTY = 0.6  # tabs that begin most lines probably hold empty cells
_UNSPLIT_VALUES_PENALTY = 0.3
_NUMBER_IN_TEXT_PENALTY = 0.6
_SEPARATOR_IN_TEXT_PENALTY = 0.8
_SPACE_IN_NUMBER_PENALTY = 0.95


@dataclass(frozen=True)
class Layout:
    lines: Lines
    separator: str
    header: Header
    block: Block
    width: int
    above: Sequence[Row]  # the rows before the data

    @property
    def top(self) -> int:
        return self.header.start if self.header.row is None else self.header.row

    @property
    def first_line(self) -> int:
        """The number in the file of the first line of data."""
        return self.lines.first_line + self.header.start

    @cached_property
    def header_cells(self) -> list[list[str]]:
        return [row.filled for row in self.above[self.top :] if row.cells]

    def row(self, at: int) -> Row:
        """Return a row, counted from the first line of data."""
        return classify_row(self.lines[self.header.start + at], self.separator)

    def size(self, at: int) -> int:
        """Count the cells of a row, which is quicker than classifying them."""
        return len(split(self.lines[self.header.start + at], self.separator))

    def title(self, at: int) -> str:
        """Name the rows from `at` on by their [section], the line above, or their columns."""
        rows = map(self.row, range(at - 1, max(at - _TITLE_LINES, -self.header.start - 1), -1))
        above = (row for row in rows if row.cells and row.filled not in self.header_cells)
        for count, row in enumerate(takewhile(lambda row: not row.is_numeric, above)):
            text = " ".join(row.filled)
            is_short = len(row.filled) <= (_TITLE_WORDS if self.separator in BLANKS else 1)
            if is_short and len(text) <= _TITLE_LENGTH and (not count or text.startswith("[")):
                return text.strip("#%!/[]<>*=-: ")
        names = ", ".join(filter(None, self.header.names))[:_TITLE_LENGTH]
        return names or f"from line {self.first_line + at}"


def find_layout(lines: Lines, options: ReadOptions) -> Layout | None:
    """Find the layout in the first lines, taking more of them while they hold only settings."""
    for count in _SAMPLE_LINES:
        sample = head(lines.text, count + (options.header_row or 0))
        if options.header_row and options.header_row >= len(sample):
            raise ReadError(f"There is nothing below the header row, line {options.header_row}.")
        layout = _best_layout(lines, sample, options)
        if len(sample) < count or sum(map(len, sample)) > _SAMPLE_CHARACTERS:
            break
        if layout and layout.block.end - layout.block.start > _CONCLUSIVE_ROWS:
            may_be_settings = layout.block.pattern[0] == Kind.TEXT and count < _MAX_SETTINGS_LINES
            if not may_be_settings:
                break
    return layout


def _layout_of(
    lines: Lines, rows: Sequence[Row], separator: str, header_row: int | None
) -> Layout | None:
    block = _block_below(rows, header_row) if header_row else find_block(rows)
    if block is None:
        return None
    header = find_header(rows, block, separator, header_row)
    words = block.pattern.count(Kind.TEXT)
    if separator == WHITESPACE and not header.names and block.end - block.start < min(words, 3):
        return None  # a sentence with a number in it
    width = max(len(block.pattern), len(header.names))
    if not header.names or separator not in (",", *BLANKS):
        body = [row.kinds for row in rows[header.start : block.end] if row.has_values]
        widths = Counter(len(kinds) for kinds in body if is_value(kinds[-1]))
        width = max([width, *(w for w, count in widths.items() if count > max(1, len(body) / 10))])
    if not header.names and separator in _DELIMITERS:  # a last column may fill up later
        width = max(width, block.size)
    return Layout(lines, separator, header, block, width, rows[: header.start])


def _block_below(rows: Sequence[Row], header_row: int) -> Block | None:
    """Find the first block below a user-chosen header row, even if a later one is larger."""
    valued = [at for at in range(header_row, len(rows)) if rows[at].has_values]
    later = range(valued[0] if valued else len(rows), len(rows))
    end = next((at for at in later if rows[at].kinds and not rows[at].has_values), len(rows))
    return find_block(rows[:end], header_row)


def _best_layout(lines: Lines, sample: Sequence[str], options: ReadOptions) -> Layout | None:
    """Try each candidate separator, and return the highest-scoring layout."""
    scored = []
    for separator in _candidates("\n".join(sample), options):
        checkpoint()
        rows = [classify_row(line, separator) for line in sample]
        if layout := _layout_of(lines, rows, separator, options.header_row):
            scored.append((round(_score(rows, layout), _SCORE_DECIMALS), layout))
    best = max(scored, key=lambda pair: pair[0])[1] if scored else None
    if best and best.separator == "," and options.separator is None:
        _refuse_commas_in_both_roles(best)
    return best


def _candidates(text: str, options: ReadOptions) -> list[str]:
    if options.separator:
        return list(BLANKS) if options.separator == WHITESPACE else [options.separator]
    found = [separator for separator in _DELIMITERS if separator in text]
    if options.decimal == "," and "," in found and '"' not in text and ", " not in text:
        found.remove(",")
    if re.search(r"\S[ \t]+\S", text):
        found += [WHITESPACE, MULTI_SPACE] if MULTI_SPACE in text else [WHITESPACE]
    return [*found, WHOLE_LINE]


def _score(rows: Sequence[Row], layout: Layout) -> float:
    block, separator = layout.block, layout.separator
    body = [row for row in rows if block.values_in(row) or row.is_numeric]
    has_empty_columns = block.size == len(layout.header.names) > 1
    if len(block.pattern) == 1 and separator != WHOLE_LINE and not has_empty_columns:
        return _ONE_COLUMN_PENALTY * len(body)
    regular = (1 + sum(a.size == b.size for a, b in pairwise(body[:1] + body)) / len(body)) / 2
    quality = sum(min(map(_cell_score, map(shape_of, row.cells))) for row in body)
    if is_setting(block.pattern):
        quality *= _SETTINGS_PENALTY
    if separator in BLANKS and 2 * sum(row.line.startswith("\t\t") for row in body) > len(body):
        quality *= _EMPTY_CELLS_PENALTY
    if separator == "," and any(_FRACTION_AS_CELL.fullmatch(row.line) for row in body):
        quality *= _DECIMAL_COMMA_PENALTY
    return quality * regular * (_HEADER_BONUS if _is_well_named(layout) else 1)


def _is_well_named(layout: Layout) -> bool:
    """Whether the header has a name for each column and contains no other separator."""
    names = layout.header.names
    if layout.separator == WHOLE_LINE:
        return bool(names) and not re.search(r"[,;\t|]|\S \S.* ", names[0])
    return layout.header.complete and not any("\t" in name or ";" in name for name in names)


@lru_cache(SHAPE_CACHE_SIZE)
def _cell_score(shape: str) -> float:
    """Score from 0 to 1 how likely a cell is to be correctly split; `5;2` scores low."""
    kind = kind_of_shape(shape)
    if kind == Kind.TEXT:
        pieces = [kind_of_shape(piece) for piece in re.split(r'[,;|\s"]+', shape)]
        if len(pieces) > 1 and Kind.TEXT not in pieces:
            return _UNSPLIT_VALUES_PENALTY
        if re.search(r"\s-?9+\.9", shape):
            return _NUMBER_IN_TEXT_PENALTY
        return _SEPARATOR_IN_TEXT_PENALTY if re.search(r"[;|\t]|9,|,9", shape) else 1
    if "\t" in shape:
        return _UNSPLIT_VALUES_PENALTY
    return _SPACE_IN_NUMBER_PENALTY if kind in (Kind.NUMBER, Kind.QUANTITY) and " " in shape else 1


def _refuse_commas_in_both_roles(layout: Layout) -> None:
    names, line = layout.header.names, layout.lines[layout.block.start]
    if 1 < len(names) < layout.width and _COMMAS_IN_NUMBERS.search(line):
        raise AmbiguousError(
            f"Line {layout.lines.first_line + layout.block.start}, “{line[:60]}”, has more cells "
            "than the header has names: its commas may be separators, or part of the numbers.",
            "separator",
        )
