"""Split the lines below the header into a grid of cells."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from app.io.read import cells
from app.io.read.cells import CellGrid, Cells, build_grid, overflow_cells
from app.io.read.parallel import parallel_map
from app.io.read.text import MULTI_SPACE, WHITESPACE, aligned_spans, split, split_row
from core.numerics.arrays import Indices, Mask

BLOCK_BYTES = 1_000_000
_COMMON_WIDTH_LINES = 5  # pyarrow is given the largest width that this many sample lines have
_TAB, _LINE_FEED, _SPACE, _QUOTE = b'\t\n "'


def split_body(
    text: bytes, offset: int, separator: str, width: int, first_line: int, sample: list[str]
) -> CellGrid:
    """Split each line from byte `offset` on into `width` cells. `sample` is the first lines."""
    spans = aligned_spans(sample, separator, width)
    split_line = partial(split_row, separator=separator, width=width, spans=spans)
    rows = (len(text) - offset) * len(sample) // (sum(map(len, sample)) + len(sample))
    if rows < cells.ARROW_MIN_ROWS:
        lines = text[offset:].decode().removesuffix("\n").split("\n")
        return build_grid([split_line(line) for line in lines], width, first_line)

    counts = Counter(len(split(line, separator)) for line in sample if line)
    blanks = separator in (WHITESPACE, MULTI_SPACE)
    common = max(counts, key=lambda n: (min(counts[n], _COMMON_WIDTH_LINES), n), default=1)
    usual = width if blanks else common

    def split_block(cut: tuple[int, int]) -> CellGrid:
        block = text[cut[0] : cut[1]]
        if len(counts) > 1 and not blanks and b'"' not in block:
            block = _pad_short_lines(block, separator, usual)
        return _split_block(block, separator, usual, width, split_line)

    cuts = [offset]
    while cuts[-1] < len(text):
        cuts.append(text.find(b"\n", cuts[-1] + BLOCK_BYTES) + 1 or len(text))
    parts = parallel_map(split_block, list(pairwise(cuts)), rows)
    starts = np.cumsum([0, *(len(part.columns[0]) for part in parts)]).tolist()
    overflow = {
        start + row: extra
        for start, part in zip(starts, parts, strict=False)
        for row, extra in part.overflow.items()
    }
    columns = [Cells.concatenate(part.columns[at] for part in parts) for at in range(width)]
    return CellGrid(columns, first_line, overflow)


def _split_block(
    block: bytes, separator: str, usual: int, width: int, split_line: Callable[[str], list[str]]
) -> CellGrid:
    """Split lines of `usual` cells with pyarrow, and the other lines with `split_line`."""
    columns, irregular = _split_with_arrow(block, separator, usual)
    ends = _line_ends(block) if irregular or not columns else np.arange(len(columns[0]))
    irregular = irregular if columns else list(range(len(ends)))
    kept = np.delete(np.arange(len(ends)), irregular) if irregular else ends
    overflow: dict[int, list[str]] = {}
    for column in columns[width:]:
        for row in np.flatnonzero(column.filled()).tolist():
            if extra := overflow_cells([column[row]], 0):
                overflow.setdefault(int(kept[row]), []).extend(extra)
    empty = Cells.from_matrix(np.zeros((len(kept), 0), np.uint8))
    columns = (columns + [empty] * width)[:width]
    if irregular:
        lines = (block[ends[at - 1] + 1 if at else 0 : ends[at]].decode() for at in irregular)
        others = build_grid([split_line(line) for line in lines], width, 0)
        overflow |= {irregular[row]: extra for row, extra in others.overflow.items()}
        order = np.argsort(np.concatenate([kept, irregular]), kind="stable")
        columns = [
            Cells.concatenate(pair).take(order, use_arrow=True)
            for pair in zip(columns, others.columns, strict=True)
        ]
    return CellGrid(columns, 0, overflow)


def _pad_short_lines(block: bytes, separator: str, usual: int) -> bytes:
    """Append empty cells to short lines, so that pyarrow can split a ragged file."""
    data, ends = np.frombuffer(block, np.uint8), _line_ends(block)
    found = np.diff(np.searchsorted(np.flatnonzero(data == ord(separator)), ends), prepend=0)
    places = np.repeat(ends, np.maximum(usual - 1 - found, 0))
    return np.insert(data, places, ord(separator)).tobytes()


def _line_ends(block: bytes) -> Indices:
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == _LINE_FEED)
    return ends if block.endswith(b"\n") else np.append(ends, len(block))


def _split_with_arrow(block: bytes, separator: str, usual: int) -> tuple[list[Cells], list[int]]:
    """Return the columns of lines with `usual` cells and the other lines' indices, or [], []."""
    import pyarrow as pa
    from pyarrow import csv

    irregular: list[int] = []

    def skip_row(row: Any) -> str:
        irregular.append(row.number - 1)
        return "skip"

    quoted = b'"' in block
    text: bytes | Indices = block
    if separator in (WHITESPACE, MULTI_SPACE):
        text, separator = _collapse_whitespace(block, separator), "\t"
    elif quoted and b' "' in block:  # pyarrow sees a quote only at the very start of a cell
        text = re.sub(f'(?<![^{re.escape(separator)}\n]) +"'.encode(), b'"', block)
    names = [str(column) for column in range(usual)]
    try:
        table = csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 2),
            csv.ParseOptions(
                delimiter=separator, ignore_empty_lines=False, invalid_row_handler=skip_row
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return [], []
    if not len(table) or (quoted and len(table) + len(irregular) != len(_line_ends(block))):
        return [], []  # an unbalanced quote merged lines
    columns = table.combine_chunks().columns
    return [Cells.from_arrow(column.chunk(0)) for column in columns], irregular


def _collapse_whitespace(block: bytes, separator: str) -> Indices:
    """Strip each line, and replace each run of whitespace between cells with one tab."""
    data: Indices = np.frombuffer(b"\n" + block.removesuffix(b"\n") + b"\n", np.uint8)
    blank = (data == _SPACE) | (data == _TAB)
    if separator == MULTI_SPACE:
        edge = blank | (data == _LINE_FEED)
        blank[1:-1] &= edge[:-2] | edge[2:] | (data[1:-1] == _TAB)
    if b'"' in block:
        blank &= ~np.logical_xor.accumulate(data == _QUOTE)
    data = data - blank * (data - np.uint8(_TAB))
    # Keep the first blank of a run unless it begins a line, and then unless it ends one.
    data = _filter_bytes(data[1:], ~(blank[1:] & (blank[:-1] | (data[:-1] == _LINE_FEED))))
    trailing = (data[:-1] == _TAB) & (data[1:] == _LINE_FEED)
    return _filter_bytes(data, np.append(~trailing, True)) if trailing.any() else data


def _filter_bytes(data: Indices, wanted: Mask) -> Indices:
    """Return `data[wanted]`; pyarrow's filter is several times faster than numpy's."""
    import pyarrow as pa

    bits = pa.py_buffer(np.packbits(wanted, bitorder="little"))
    mask = pa.Array.from_buffers(pa.bool_(), len(data), [None, bits])
    kept = pa.Array.from_buffers(pa.uint8(), len(data), [None, pa.py_buffer(data)]).filter(mask)
    return np.frombuffer(kept.buffers()[1], np.uint8)[: len(kept)]
