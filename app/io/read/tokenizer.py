"""Split the lines below the header into a grid of cells."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
lazy import pyarrow.compute as pc

from app.io.read.cells import CellGrid, Cells, build_grid
from app.io.read.parallel import parallel_map
from app.io.read.text import BLANKS, MULTI_SPACE, Lines, aligned_spans, head, split_row
from core.numerics.arrays import Indices

ARROW_MIN_ROWS = 20_000
BLOCK_BYTES = 500_000
_ALIGNMENT_LINES = 150
_TAB, _LINE_FEED, _SPACE, _QUOTE = b'\t\n "'


def split_body(lines: Lines, first: int, separator: str, width: int) -> CellGrid:
    """Split each line from `first` on into `width` cells."""
    text, starts = lines.text, lines.starts[first:]
    rows = range(first, first + len(starts) - 1)
    spans = aligned_spans([lines[at] for at in rows[:_ALIGNMENT_LINES]], separator, width)
    split_line = partial(split_row, separator=separator, width=width, spans=spans)

    def split_slowly(block: bytes) -> CellGrid:
        return build_grid([split_line(line) for line in head(block, len(rows))], width)

    def split_block(cut: tuple[int, int]) -> CellGrid:
        block = text[cut[0] : cut[1]]
        return _split_quickly(block, separator, width, split_line) or split_slowly(block)

    if len(rows) < ARROW_MIN_ROWS:
        return split_slowly(text[starts[0] :])
    cuts = starts[np.searchsorted(starts, range(starts[0], len(text), BLOCK_BYTES))]
    parts = parallel_map(split_block, list(pairwise(sorted({*cuts, len(text)}))), len(rows))
    columns = [Cells.concatenate(part.columns[at] for part in parts) for at in range(width)]
    return CellGrid(columns, np.concatenate([part.overflows for part in parts]))


def _split_quickly(
    block: bytes, separator: str, width: int, split_line: Callable[[str], list[str]]
) -> CellGrid | None:
    """Split a block with array operations. Return None if its quotes are irregular."""
    if separator not in BLANKS and b'"' in block and b" " in block and b' "' in block:
        block = re.sub(f'(?<![^{re.escape(separator)}\n]) +"'.encode(), b'"', block)
    block = b"\n" + block + (b"" if block.endswith(b"\n") else b"\n")
    data = np.frombuffer(block, np.uint8)
    breaks = np.flatnonzero(data == _LINE_FEED)
    if (edges := _cell_edges(data, separator, breaks, quoted=b'"' in block)) is None:
        return None
    firsts = np.searchsorted(edges[::2], breaks, "right")  # each line's first cell
    counts, firsts = np.diff(firsts), firsts[:-1]
    if (overflows := counts > width).any():  # empty cells do not count
        filled = np.append(0, np.cumsum(edges[1::2] > edges[::2]))
        overflows &= filled[firsts + counts] > filled[firsts + np.minimum(counts, width)]
    # The pool holds each cell and then what separates it from the next, and ends in a blank.
    pool = Cells(data, np.append(edges, [len(data), len(data)]), uses_arrow=True)
    places = [np.where(at < counts, 2 * (firsts + at), len(pool) - 1) for at in range(width)]
    short = np.flatnonzero((counts > 0) & (counts < width)) if separator in BLANKS else counts[:0]
    if len(short):  # only their positions in the line tell which cells are missing
        lines = (block[breaks[at] + 1 : breaks[at + 1]].decode() for at in short.tolist())
        placed = build_grid([split_line(line) for line in lines], width).columns
        for at in range(width):
            places[at][short] = len(pool) + at * len(short) + np.arange(len(short))
        pool = Cells.concatenate([pool, *placed])
    columns = [pool.take(column) for column in places]
    if b'"' in block and any(_QUOTE in column.data for column in columns):
        columns = [Cells.from_arrow(pc.replace_substring(c.arrow(), '""', '"')) for c in columns]
    return CellGrid(columns, overflows)


def _cell_edges(data: Indices, separator: str, breaks: Indices, quoted: bool) -> Indices | None:
    """Return each cell's start and end in turn, within its quotes; None for a stray quote."""
    gaps = (data == _SPACE) | (data == _TAB) if separator in BLANKS else data == ord(separator)
    if quoted:
        quotes = np.flatnonzero(data == _QUOTE)
        lengths = np.diff(quotes, prepend=0, append=len(data))
        outside = np.repeat(np.arange(len(lengths)) & 1 == 0, lengths)
        if not outside[breaks].all():
            return None
        gaps &= outside
    gaps[breaks] = True
    if separator == MULTI_SPACE:
        gaps[1:-1] &= gaps[:-2] | gaps[2:] | (data[1:-1] != _SPACE)
    if separator in BLANKS:
        edges = np.flatnonzero(gaps[1:] != gaps[:-1]) + 1
    else:
        edges = np.repeat(np.flatnonzero(gaps), 2)[1:-1]
        edges[::2] += 1
    if quoted:
        wrapped = (data[edges[::2]] == _QUOTE) & (data[edges[1::2] - 1] == _QUOTE)
        if 2 * np.count_nonzero(wrapped) != len(quotes):
            cell = np.searchsorted(edges[::2], quotes, "right") - 1
            if not wrapped[cell].all():
                return None
        edges[::2] += wrapped
        edges[1::2] -= wrapped
    return edges
