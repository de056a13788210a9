"""Bytes as lines of UTF-8 text."""

import codecs
import csv
import re
from collections.abc import Sequence
from itertools import pairwise
from unicodedata import normalize

import numpy as np

from app.document.table import ReadError

BLANKS = " "
GAPS = "  "  # aligned columns whose cells may hold single spaces
WHOLE_LINE = "\x1f"  # one column
_WORDS = {
    BLANKS: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+'),
    GAPS: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+(?: [^ \t]+)*'),
}
_REMARK = re.compile(r"(?<=\d)[ \t]+#[ \t].*")
_USUAL_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_MOST_LINES_IN_A_CELL = 20
_ALL_BUT_QUOTES_AND_LINE_FEEDS = bytes(set(range(256)) - set(b'"\n'))
_FULL_WIDTH = re.compile("[－＋]?[０-９]+(?:．[０-９]+)?")
_OPENS_A_CELL = re.compile(rb'(?:^|[,;\t|])"(?:[^"]|"")*$')
_CLOSES_A_CELL = re.compile(rb'(?:[^"]|"")*"(?:$|[,;\t|])')

CharRange = tuple[int, int]


def decode(data: bytes, encoding: str | None, errors: str = "strict") -> tuple[bytes, str]:
    """The text as UTF-8 with plain line feeds, and the encoding that it was in."""
    import chardet

    encoding = (
        encoding
        or chardet.detect(data, include_encodings=_USUAL_ENCODINGS, max_bytes=len(data))["encoding"]
    )
    if encoding is None:
        raise ReadError("The file is not text, a workbook or Parquet.")
    try:
        unchanged = encoding == "ascii" and data.isascii()
        text = data if unchanged else data.decode(encoding, errors).replace("\ufeff", "").encode()
    except UnicodeError:
        raise ReadError(f"The file is not text in the encoding {encoding}.") from None
    except (LookupError, ValueError):
        raise ReadError(f"There is no text encoding called “{encoding}”.") from None
    # Loggers pad with NUL, and DOS ended a file with Ctrl-Z.
    text = text.replace(b"\0", b"").removesuffix(b"\x1a")
    if b"\xef" in text:  # East Asian keyboards type digits at full width
        text = _FULL_WIDTH.sub(lambda number: normalize("NFKC", number[0]), text.decode()).encode()
    for ending in (b"\r\n", b"\r\n", b"\r"):  # twice, as Windows programs write \r\r\n by mistake
        text = text.replace(ending, b"\n") if b"\r" in text else text
    return text, codecs.lookup(encoding).name


def head(text: bytes, count: int) -> list[str]:
    """The first `count` lines."""
    end = 0
    for _ in range(count):
        end = text.find(b"\n", end) + 1 or len(text)
        if end == len(text):
            break
    return text[:end].decode().removesuffix("\n").split("\n")


def join_broken_cells(text: bytes) -> bytes:
    """Put each quoted cell on one line. Blank lines make up the count, so lines keep numbers."""
    if b'"' not in text:
        return text
    marks = text.translate(None, _ALL_BUT_QUOTES_AND_LINE_FEEDS).replace(b'""', b"")
    quotes = np.flatnonzero(np.frombuffer(marks, np.uint8) == ord('"'))
    unpaired = (quotes - np.arange(len(quotes))).tolist()  # the lines with an odd number
    if len(unpaired) < 2:
        return text
    ends = np.append(np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")), len(text))
    starts = np.append(0, ends + 1)
    pieces, done = [], 0
    for first, last in pairwise(unpaired):
        if (
            starts[first] >= done
            and last - first <= _MOST_LINES_IN_A_CELL
            and _OPENS_A_CELL.search(text[starts[first] : ends[first]])
            and _CLOSES_A_CELL.match(text[starts[last] : ends[last]])
        ):
            record = text[starts[first] : ends[last]].replace(b"\n", b" ")
            pieces += [text[done : starts[first]], record, b"\n" * (last - first)]
            done = ends[last]
    return b"".join([*pieces, text[done:]])


def split(line: str, separator: str) -> list[str]:
    if separator in _WORDS:
        line = _REMARK.sub("", line) if "#" in line else line
        return [word.strip('"') for word in _WORDS[separator].findall(line)]
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def spans_of(line: str, separator: str = BLANKS) -> list[CharRange]:
    return [word.span() for word in _WORDS[separator].finditer(line.expandtabs())]


def aligned_spans(lines: Sequence[str], separator: str, width: int) -> list[CharRange]:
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


def split_by_position(line: str, spans: Sequence[CharRange]) -> list[str]:
    """Give each word to the column that it lies in or nearest to."""
    row = [""] * len(spans)
    for word in _WORDS[BLANKS].finditer(line.expandtabs()):
        distances = [max(start - word.end(), word.start() - end) for start, end in spans]
        nearest = distances.index(min(distances))
        row[nearest] = f"{row[nearest]} {word[0]}".strip(' "')
    return row


def split_row(line: str, separator: str, width: int, spans: Sequence[CharRange]) -> list[str]:
    """Blanks hide an empty cell, so a short row is placed by the columns' positions."""
    row = split(line, separator)
    if separator not in _WORDS or not 0 < len(row) < width:
        return row
    if len(single_spaced := line.split(" ")) == width:
        return single_spaced
    placed = split_by_position(line, spans) if spans else row
    return placed if sum(map(bool, placed)) == len(row) else row
