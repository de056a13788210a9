"""Cutting all the lines below the header into a grid of cells."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from app.io.read import cells
from app.io.read.cells import Cells, Grid, grid_of, surplus_of
from app.io.read.parallel import in_parallel
from app.io.read.text import BLANKS, GAPS, aligned_spans, split, split_row
from core.numerics.arrays import Indices, Mask

BLOCK_BYTES = 1_000_000
_TAB, _LINE_FEED, _SPACE, _QUOTE = b'\t\n "'


def split_body(
    text: bytes, offset: int, separator: str, width: int, first_line: int, sample: list[str]
) -> Grid:
    """Cut each line from `offset` on into `width` cells. `sample` holds the first of them."""
    spans = aligned_spans(sample, separator, width)
    split_line = partial(split_row, separator=separator, width=width, spans=spans)
    rows = (len(text) - offset) * len(sample) // (sum(map(len, sample)) + len(sample))
    if rows < cells.LONG:
        lines = text[offset:].decode().removesuffix("\n").split("\n")
        return grid_of([split_line(line) for line in lines], width, first_line)
    import pyarrow as pa

    counts = Counter(len(split(line, separator)) for line in sample if line)
    blanks = separator in (BLANKS, GAPS)
    usual = width if blanks else max(counts, key=lambda n: (min(counts[n], 5), n), default=1)

    def split_block(cut: tuple[int, int]) -> Grid:
        block = text[cut[0] : cut[1]]
        if len(counts) > 1 and not blanks and b'"' not in block:
            block = _padded(block, separator, usual)
        return _split_block(block, separator, usual, width, split_line)

    cuts = [offset]
    while cuts[-1] < len(text):
        cuts.append(text.find(b"\n", cuts[-1] + BLOCK_BYTES) + 1 or len(text))
    parts = in_parallel(split_block, list(pairwise(cuts)), rows)
    starts = np.cumsum([0, *(len(part.columns[0]) for part in parts)]).tolist()
    surplus = {
        start + row: extra
        for start, part in zip(starts, parts, strict=False)
        for row, extra in part.surplus.items()
    }
    columns = [
        Cells.of_arrow(pa.concat_arrays([part.columns[at].arrow() for part in parts]))
        for at in range(width)
    ]
    return Grid(columns, first_line, surplus)


def _split_block(
    block: bytes, separator: str, usual: int, width: int, split_line: Callable[[str], list[str]]
) -> Grid:
    """pyarrow splits the lines that have the `usual` number of cells; `split_line` the others."""
    import pyarrow as pa

    columns, odd = _split_usual(block, separator, usual)
    ends = _line_ends(block) if odd or not columns else np.arange(len(columns[0]))
    odd = odd if columns else list(range(len(ends)))
    kept = np.delete(np.arange(len(ends)), odd) if odd else ends
    surplus: dict[int, list[str]] = {}
    for column in columns[width:]:
        for row in np.flatnonzero(column.filled()).tolist():
            if extra := surplus_of([column[row]], 0):
                surplus.setdefault(int(kept[row]), []).extend(extra)
    empty = Cells.of_matrix(np.zeros((len(kept), 0), np.uint8))
    columns = (columns + [empty] * width)[:width]
    if odd:
        lines = (block[ends[at - 1] + 1 if at else 0 : ends[at]].decode() for at in odd)
        others = grid_of([split_line(line) for line in lines], width, 0)
        surplus |= {odd[row]: extra for row, extra in others.surplus.items()}
        order = np.argsort(np.concatenate([kept, odd]), kind="stable")
        columns = [
            Cells.of_arrow(pa.concat_arrays([most.arrow(), rest.arrow()])).take(order, long=True)
            for most, rest in zip(columns, others.columns, strict=True)
        ]
    return Grid(columns, 0, surplus)


def _padded(block: bytes, separator: str, usual: int) -> bytes:
    """Short lines with empty cells added, so that a ragged file is not split line by line."""
    data, ends = np.frombuffer(block, np.uint8), _line_ends(block)
    found = np.diff(np.searchsorted(np.flatnonzero(data == ord(separator)), ends), prepend=0)
    places = np.repeat(ends, np.maximum(usual - 1 - found, 0))
    return np.insert(data, places, ord(separator)).tobytes()


def _line_ends(block: bytes) -> Indices:
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _LINE_FEED)
    return ends if block.endswith(b"\n") else np.append(ends, len(block))


def _split_usual(block: bytes, separator: str, usual: int) -> tuple[list[Cells], list[int]]:
    """The columns of the lines with `usual` cells, and where the others are; or else nothing."""
    import pyarrow as pa
    from pyarrow import csv

    odd: list[int] = []

    def set_aside(row: Any) -> str:
        odd.append(row.number - 1)
        return "skip"

    quoted = b'"' in block
    text: bytes | Indices = block
    if separator in (BLANKS, GAPS):
        text, separator = _single_separators(block, separator), "\t"
    elif quoted and b' "' in block:  # pyarrow sees a quote only at the very start of a cell
        text = re.sub(f'(?<![^{re.escape(separator)}\n]) +"'.encode(), b'"', block)
    names = [str(column) for column in range(usual)]
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 2),
            csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return [], []
    if not len(table) or (quoted and len(table) + len(odd) != len(_line_ends(block))):
        return [], []  # a stray quote swallowed lines
    return [Cells.of_arrow(column.chunk(0)) for column in table.combine_chunks().columns], odd


def _single_separators(block: bytes, separator: str) -> Indices:
    """Turn each run of blanks between two cells into one tab, and drop the other blanks."""
    data: Indices = np.frombuffer(b"\n" + block.removesuffix(b"\n") + b"\n", np.uint8)
    blank = (data == _SPACE) | (data == _TAB)
    if separator == GAPS:
        edge = blank | (data == _LINE_FEED)
        blank[1:-1] &= edge[:-2] | edge[2:] | (data[1:-1] == _TAB)
    if b'"' in block:
        blank &= ~np.logical_xor.accumulate(data == _QUOTE)
    data = data - blank * (data - np.uint8(_TAB))
    # Keep the first blank of a run unless it begins a line, and then unless it ends one.
    data = _keep(data[1:], ~(blank[1:] & (blank[:-1] | (data[:-1] == _LINE_FEED))))
    trailing = (data[:-1] == _TAB) & (data[1:] == _LINE_FEED)
    return _keep(data, np.append(~trailing, True)) if trailing.any() else data


def _keep(data: Indices, wanted: Mask) -> Indices:
    """`data[wanted]`, several times faster."""
    import pyarrow as pa

    bits = pa.py_buffer(np.packbits(wanted, bitorder="little"))
    mask = pa.Array.from_buffers(pa.bool_(), len(data), [None, bits])
    kept = pa.Array.from_buffers(pa.uint8(), len(data), [None, pa.py_buffer(data)]).filter(mask)
    return np.frombuffer(kept.buffers()[1], np.uint8)[: len(kept)]
