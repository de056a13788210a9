"""Cutting lines of text into cells."""

import csv
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from app.files.reading import cells
from app.files.reading.cells import Cells
from app.files.reading.grid import Grid, columns_of, grid_of, surplus_of
from core.progress import checkpoint

BLANKS = " "
GAPS = "  "  # aligned columns whose cells may hold single spaces
WHOLE_LINE = "\x1f"  # one column
_WORDS = {
    BLANKS: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+'),
    GAPS: re.compile(r'"[^"]*"(?![^ \t])|[^ \t]+(?: [^ \t]+)*'),
}
_BLOCK_BYTES = 4_000_000

Span = tuple[int, int]


def split(line: str, separator: str) -> list[str]:
    if separator in _WORDS:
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


def split_body(body: bytes, separator: str, width: int, first_line: int, sample: list[str]) -> Grid:
    """Cut every line of `body` into `width` cells. `sample` holds its first lines."""
    spans = aligned_spans(sample, separator, width)

    def split_line(line: str) -> list[str]:
        return split_row(line, separator, width, spans)

    if len(body) * len(sample) < cells.LONG * (sum(map(len, sample)) + len(sample)):
        lines = body.decode().removesuffix("\n").split("\n")
        return grid_of([split_line(line) for line in lines], width, first_line)
    counts = [len(split(line, separator)) for line in sample if line]
    usual = max(set(counts), key=counts.count)
    return _split_long(body, separator, usual, width, first_line, split_line)


def _split_long(
    body: bytes,
    separator: str,
    usual: int,
    width: int,
    first_line: int,
    split_line: Callable[[str], list[str]],
) -> Grid:
    """pyarrow splits the lines that have the `usual` number of cells; `split_line` the others."""
    import pyarrow as pa

    parts: list[list[Any]] = []
    surplus: dict[int, list[str]] = {}
    start = count = 0
    while start < len(body):
        checkpoint(start / len(body))
        end = body.find(b"\n", start + _BLOCK_BYTES) + 1 or len(body)
        block = body[start:end]
        total = block.count(b"\n") + (not block.endswith(b"\n"))
        columns, odd = _split_usual(block, separator, usual, total)
        kept = np.delete(np.arange(total), odd) if odd else np.arange(total)
        for column in columns[width:]:
            for row in np.flatnonzero(np.diff(column.offsets)).tolist():
                surplus.setdefault(count + kept[row], []).extend(surplus_of([column[row]], 0))
        empty = Cells.of_matrix(np.zeros((len(kept), 0), np.uint8))
        columns = (columns + [empty] * width)[:width]
        if odd:
            ends = [-1, *np.flatnonzero(np.frombuffer(block + b"\n", np.uint8) == ord("\n"))]
            rows = [split_line(block[ends[at] + 1 : ends[at + 1]].decode()) for at in odd]
            extras = (surplus_of(row, width) for row in rows)
            surplus.update((count + at, extra) for at, extra in zip(odd, extras, strict=True))
            order = np.argsort(np.concatenate([kept, odd]), kind="stable")
            columns = [
                Cells.of_arrow(pa.concat_arrays([most.arrow(), rest.arrow()])).take(order)
                for most, rest in zip(columns, columns_of(rows, width), strict=True)
            ]
        parts.append([column.arrow() for column in columns])
        start, count = end, count + total
    whole = [Cells.of_arrow(pa.concat_arrays(list(part))) for part in zip(*parts, strict=True)]
    return Grid(whole, first_line, {row: extra for row, extra in surplus.items() if extra})


def _split_usual(
    block: bytes, separator: str, usual: int, total: int
) -> tuple[list[Cells], list[int]]:
    """The columns of the lines that have `usual` cells, and the positions of the other lines."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    odd: list[int] = []
    everything: tuple[list[Cells], list[int]] = [], list(range(total))

    def set_aside(row: Any) -> str:
        odd.append(row.number - 1)
        return "skip"

    if separator in _WORDS:
        block, separator = _single_separators(block, separator), "\t"
    elif b'"' in block:  # pyarrow sees a quote only at the very start of a cell
        block = block.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    names = [str(column) for column in range(usual)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            arrow_csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return everything
    if not table.num_rows or table.num_rows + len(odd) != total:  # a stray quote swallowed lines
        return everything
    return [Cells.of_arrow(column.chunk(0)) for column in table.combine_chunks().columns], odd


def _single_separators(block: bytes, separator: str) -> bytes:
    """Turn each run of blanks between two cells into one tab."""
    data = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    blank = (data == ord(" ")) | (data == ord("\t"))
    if separator == GAPS:
        blank[1:-1] &= blank[:-2] | blank[2:] | (data[1:-1] == ord("\t"))
    if b'"' in block:
        blank &= ~np.logical_xor.accumulate(data == ord('"'))
    keep = ~blank
    keep[1:] |= ~blank[:-1]
    data, blank = data[keep], blank[keep]
    data[blank] = ord("\t")
    return bytes(data).replace(b"\n\t", b"\n").replace(b"\t\n", b"\n")[1:-1]
