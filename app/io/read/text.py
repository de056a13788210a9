"""Decode bytes to UTF-8 lines, and split lines into cells."""

import codecs
import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from unicodedata import normalize

import numpy as np
lazy import chardet

from app.document.table import ReadError
from core.numerics.arrays import Indices

WHITESPACE = " "
MULTI_SPACE = "  "  # aligned columns whose cells may hold single spaces
BLANKS = (WHITESPACE, MULTI_SPACE)
WHOLE_LINE = "\x1f"  # one column
_WORDS = {
    WHITESPACE: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+'),
    MULTI_SPACE: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+(?: [^ \t]+)*'),
}
_TRAILING_COMMENT = re.compile(r"(?<=\d)[ \t]+#[ \t].*")
_USUAL_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_MAX_CELL_LINES = 20
_ALL_BUT_QUOTES_AND_LINE_FEEDS = bytes(set(range(256)) - set(b'"\n'))
_FULL_WIDTH = re.compile("[－＋]?[０-９]+(?:．[０-９]+)?")
_OPENS_A_CELL = re.compile(r'(?:^|[,;\t|])"(?:[^"]|"")*$')
_CLOSES_A_CELL = re.compile(r'(?:[^"]|"")*"(?:$|[,;\t|])')

CharRange = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Lines:
    """Consecutive lines of a file, indexed from 0."""

    text: bytes
    first_line: int = 1  # the number in the file of line 0

    @cached_property
    def starts(self) -> Indices:
        breaks = np.flatnonzero(np.frombuffer(self.text, np.uint8) == ord("\n"))
        return np.concatenate([[0], breaks + 1, [len(self.text)]])

    def __getitem__(self, at: int) -> str:
        return self.text[self.starts[at] : self.starts[at + 1]].decode().removesuffix("\n")

    def part(self, start: int, end: int) -> Lines:
        return Lines(self.text[self.starts[start] : self.starts[end]], self.first_line + start)


def decode(data: bytes, encoding: str | None, errors: str = "strict") -> tuple[bytes, str]:
    """Return the text as UTF-8 with LF line endings, and the name of its original encoding."""
    if b"\0" in data:  # loggers pad with NUL; removing pairs keeps UTF-16 aligned
        data = re.sub(rb"\0\0\0\0(?:\0\0)*", b"", data)
    if not encoding:
        found = chardet.detect(data, include_encodings=_USUAL_ENCODINGS, max_bytes=len(data))
        encoding = found["encoding"]
    if encoding is None:
        raise ReadError("The file is not text, a workbook or Parquet.")
    try:
        unchanged = encoding == "ascii" and data.isascii()
        text = data if unchanged else data.decode(encoding, errors).replace("\ufeff", "").encode()
    except UnicodeError:
        raise ReadError(f"The file is not text in the encoding {encoding}.") from None
    except LookupError, ValueError:
        raise ReadError(f"There is no text encoding called “{encoding}”.") from None
    text = text.replace(b"\0", b"").removesuffix(b"\x1a")  # DOS ended a file with Ctrl-Z
    if b"\xef" in text:  # East Asian keyboards type digits at full width
        text = _FULL_WIDTH.sub(lambda number: normalize("NFKC", number[0]), text.decode()).encode()
    for ending in (b"\r\n", b"\r\n", b"\r"):  # twice, as Windows programs write \r\r\n by mistake
        text = text.replace(ending, b"\n") if b"\r" in text else text
    return text, codecs.lookup(encoding).name


def head(text: bytes, count: int) -> list[str]:
    """The first `count` lines."""
    lines = islice(io.BytesIO(text), min(count, len(text)))
    return [line.decode().removesuffix("\n") for line in lines] or [""]


def join_multiline_cells(text: bytes) -> bytes:
    """Join multi-line quoted cells, adding blank lines to preserve the line numbers."""
    if b'"' not in text:
        return text
    marks = text.translate(None, _ALL_BUT_QUOTES_AND_LINE_FEEDS).replace(b'""', b"")
    quotes = np.flatnonzero(np.frombuffer(marks, np.uint8) == ord('"'))
    unpaired = (quotes - np.arange(len(quotes))).tolist()  # lines with an odd number of quotes
    if len(unpaired) < 2:
        return text
    lines = Lines(text)
    pieces, done = [], 0
    for first, last in pairwise(unpaired):
        is_near = first >= done and last - first <= _MAX_CELL_LINES
        if is_near and _OPENS_A_CELL.search(lines[first]) and _CLOSES_A_CELL.match(lines[last]):
            record = lines.part(first, last + 1).text.replace(b"\n", b" ", last - first)
            pieces += [lines.part(done, first).text, record, b"\n" * (last - first)]
            done = last + 1
    return b"".join([*pieces, text[lines.starts[done] :]])


def split(line: str, separator: str) -> list[str]:
    if separator in _WORDS:
        line = _TRAILING_COMMENT.sub("", line) if "#" in line else line
        return [word.strip('"') for word in _WORDS[separator].findall(line)]
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def aligned_spans(lines: Sequence[str], separator: str, width: int) -> list[CharRange]:
    """Return each column's character range, or [] if the columns are not aligned."""
    if separator not in _WORDS:
        return []
    found = ([word.span() for word in _WORDS[separator].finditer(n.expandtabs())] for n in lines)
    full = [spans for spans in found if len(spans) == width]
    if not full:
        return []
    starts, ends = np.array(full)[:, :, 0].min(axis=0), np.array(full)[:, :, 1].max(axis=0)
    if (starts[1:] < ends[:-1]).any():
        return []
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def split_by_position(line: str, spans: Sequence[CharRange]) -> list[str]:
    """Assign each word to the column whose character range is nearest."""
    row = [""] * len(spans)
    for word in _WORDS[WHITESPACE].finditer(line.expandtabs()):
        distances = [max(start - word.end(), word.start() - end) for start, end in spans]
        nearest = distances.index(min(distances))
        row[nearest] = f"{row[nearest]} {word[0]}".strip(' "')
    return row


def split_row(line: str, separator: str, width: int, spans: Sequence[CharRange]) -> list[str]:
    """Split a line. If it is whitespace-separated and short, locate its empty cells by position."""
    row = split(line, separator)
    if separator not in _WORDS or not 0 < len(row) < width:
        return row
    if len(single_spaced := line.split(" ")) == width:
        return single_spaced
    placed = split_by_position(line, spans) if spans else row
    return placed if sum(map(bool, placed)) == len(row) else row
