"""Cutting lines of text into cells."""

import csv
import re
from collections.abc import Sequence

import numpy as np

BLANKS = " "
GAPS = "  "  # aligned columns whose cells may hold single spaces
WHOLE_LINE = "\x1f"  # one column
_WORDS = {
    BLANKS: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+'),
    GAPS: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+(?: [^ \t]+)*'),
}
_REMARK = re.compile(r"(?<=\d)[ \t]+#[ \t].*")

Span = tuple[int, int]


def split(line: str, separator: str) -> list[str]:
    if separator in _WORDS:
        line = _REMARK.sub("", line) if "#" in line else line
        return [word.strip('"') for word in _WORDS[separator].findall(line)]
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def spans_of(line: str, separator: str = BLANKS) -> list[Span]:
    return [word.span() for word in _WORDS[separator].finditer(line.expandtabs())]


def aligned_spans(lines: Sequence[str], separator: str, width: int) -> list[Span]:
    """The stretch of a line that each column occupies; none unless the columns line up."""
    if separator not in _WORDS:
        return []
    full = [spans for line in lines if len(spans := spans_of(line, separator)) == width]
    if not full:
        return []
    starts, ends = np.array(full)[:, :, 0].min(axis=0), np.array(full)[:, :, 1].max(axis=0)
    if (starts[1:] < ends[:-1]).any():
        return []
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def split_by_position(line: str, spans: Sequence[Span]) -> list[str]:
    """Give each word to the column that it lies in or nearest to."""
    row = [""] * len(spans)
    for word in _WORDS[BLANKS].finditer(line.expandtabs()):
        distances = [max(start - word.end(), word.start() - end) for start, end in spans]
        nearest = distances.index(min(distances))
        row[nearest] = f"{row[nearest]} {word[0]}".strip(' "')
    return row


def split_row(line: str, separator: str, width: int, spans: Sequence[Span]) -> list[str]:
    """Blanks hide an empty cell, so a short row is placed by the columns' positions."""
    row = split(line, separator)
    if separator not in _WORDS or not 0 < len(row) < width:
        return row
    if len(single_spaced := line.split(" ")) == width:
        return single_spaced
    placed = split_by_position(line, spans) if spans else row
    return placed if sum(map(bool, placed)) == len(row) else row
