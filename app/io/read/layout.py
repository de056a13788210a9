"""How a table is laid out: its separator, its header and where its rows begin."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from app.document.table import AmbiguousError, ReadOptions
from app.io.read.block import Block, Row, find_block, row_of
from app.io.read.header import Header, find_header, header_at
from app.io.read.spelling import Kind, is_value, kind_of_shape, shape_of
from app.io.read.text import BLANKS, GAPS, WHOLE_LINE, split
from core.numerics.progress import checkpoint

# In order of preference, where two read the lines equally well.
_SEPARATORS = ("\t", ";", "|", ",", BLANKS, GAPS, WHOLE_LINE)
_COMMAS_IN_NUMBERS = re.compile(r"^[-\d,]+$|(?:^|,)-?\d{1,3},\d{3}(?!\d)")
_FRACTION_AS_CELL = re.compile(r"\s*(?:[-+]?\d+,0\d+|-0,\d+)\s*")


@dataclass(frozen=True)
class Layout:
    separator: str | None  # None for a sheet
    header: Header
    block: Block
    width: int
    heading: list[list[str]]  # the filled cells of the header's lines, which may be repeated

    def is_settled(self, sample: int) -> bool:
        """Whether a longer sample is needless: this is no list of settings, and it runs on."""
        settings = self.block.pattern[0] == Kind.TEXT and sample < 1000
        return not settings and self.block.end > max(0.9 * sample, self.block.start + 20)


def layout_of_rows(
    rows: Sequence[Row], separator: str | None, header_row: int | None
) -> Layout | None:
    if header_row and header_row > len(rows):
        return None
    block = _block_below(rows, header_row) if header_row else find_block(rows)
    if block is None:
        return None
    if header_row:
        header = header_at(rows, block, separator, header_row - 1)
    else:
        header = find_header(rows, block, separator)
        if header_row == 0:
            numbered = header.row is not None and block.values_in(rows[header.row])
            header = Header(header.row or 0 if numbered else header.start)
    words = block.pattern.count(Kind.TEXT)
    if separator == BLANKS and not header.names and block.end - block.start < min(words, 3):
        return None  # a sentence with a number in it
    width = max(len(block.pattern), len(header.names))
    if not header.names or separator not in (",", BLANKS, GAPS):
        body = [row.kinds for row in rows[header.start : block.end] if row.has_values]
        widths = Counter(len(kinds) for kinds in body if is_value(kinds[-1]))
        width = max([width, *(w for w, count in widths.items() if count > max(1, len(body) / 10))])
    if not header.names and separator in _SEPARATORS[:4]:  # a last column may fill up later
        width = max(width, len(split(rows[block.start].line, separator)))
    above = rows[header.row : header.start] if header.row is not None else []
    heading = [[cell for cell in row.cells if cell] for row in above]
    return Layout(separator, header, block, width, heading)


def _block_below(rows: Sequence[Row], header_row: int) -> Block | None:
    """The first block below a header that the user chose, even if a later one is larger."""
    valued = [at for at in range(header_row, len(rows)) if rows[at].has_values]
    later = range(valued[0] if valued else len(rows), len(rows))
    end = next((at for at in later if rows[at].kinds and not rows[at].has_values), len(rows))
    return find_block(rows[:end], header_row)


def layout_of_lines(lines: Sequence[str], options: ReadOptions) -> Layout | None:
    """Try each separator, and keep the one under which the lines make the best table."""
    scored = []
    for separator in _candidates("\n".join(lines), options):
        checkpoint()
        rows = [row_of(split(line, separator), line) for line in lines]
        if layout := layout_of_rows(rows, separator, options.header_row):
            scored.append((round(_score(rows, layout), 6), layout))
    rivals = [
        pair for pair in scored if not any(_introduces(pair[1], other) for _, other in scored)
    ]
    best = max(rivals, key=lambda pair: pair[0])[1] if rivals else None
    if best and best.separator == "," and options.separator is None:
        _refuse_commas_in_both_roles(best, lines)
    return best


def _introduces(layout: Layout, other: Layout) -> bool:
    """Settings such as `Gain: 2` make a table of their own under some separator."""
    above, below = layout.block, other.block
    measured = sum(map(is_value, below.pattern)) > 1 and below.end - below.start > 2
    return measured and above.pattern[0] == Kind.TEXT and above.start < above.end <= below.start


def _candidates(text: str, options: ReadOptions) -> list[str]:
    if options.separator:
        return [BLANKS, GAPS] if options.separator == BLANKS else [options.separator]
    found = [separator for separator in _SEPARATORS[:4] if separator in text]
    if options.decimal == "," and "," in found and '"' not in text and ", " not in text:
        found.remove(",")
    if re.search(r"\S[ \t]+\S", text):
        found += [BLANKS, GAPS] if GAPS in text else [BLANKS]
    return [*found, WHOLE_LINE]


def _score(rows: Sequence[Row], layout: Layout) -> float:
    block, separator = layout.block, layout.separator
    body = [row for row in rows[layout.header.start :] if block.values_in(row)]
    if len(block.pattern) == 1 and separator != WHOLE_LINE:
        return 1e-3 * len(body)
    counts = Counter(len(split(row.line, separator or BLANKS)) for row in body)
    usual = counts.most_common(1)[0][1] if counts else 0
    regular = (1 + usual / max(len(body), 1)) / 2
    quality = sum(min(map(_credit, map(shape_of, row.cells))) for row in body)
    if separator == "," and any(_FRACTION_AS_CELL.fullmatch(row.line) for row in body):
        quality *= 0.9
    return quality * regular * (1.5 if _is_well_named(layout) else 1)


def _is_well_named(layout: Layout) -> bool:
    """A header that splits like the rows speaks for the separator, unless it holds another."""
    names = layout.header.names
    if layout.separator == WHOLE_LINE:
        return bool(names) and not re.search(r"[,;\t|]|\S \S.* ", names[0])
    return layout.header.complete and not any("\t" in name or ";" in name for name in names)


@lru_cache(4096)
def _credit(shape: str) -> float:
    """How far a cell looks rightly cut: `5;2` is the wreck of two values."""
    kind = kind_of_shape(shape)
    if kind == Kind.TEXT:
        pieces = [kind_of_shape(piece) for piece in re.split(r'[,;|\s"]+', shape)]
        if len(pieces) > 1 and Kind.TEXT not in pieces:
            return 0.3
        if re.search(r"\s-?9+\.9", shape):
            return 0.6
        return 0.8 if re.search(r"[;|\t]|9,|,9", shape) else 1
    if "\t" in shape:
        return 0.3
    return 0.95 if kind in (Kind.NUMBER, Kind.QUANTITY) and " " in shape else 1


def _refuse_commas_in_both_roles(layout: Layout, lines: Sequence[str]) -> None:
    names, line = layout.header.names, lines[layout.block.start]
    if 1 < len(names) < layout.width and _COMMAS_IN_NUMBERS.search(line):
        raise AmbiguousError(
            f"Line {layout.block.start + 1}, “{line[:60]}”, has more cells than the header has "
            "names: its commas may be separators, or part of the numbers.",
            "separator",
        )
