"""Find the block of data rows among titles, settings and other text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from app.io.read.cell_kinds import COMMENT, Kind, is_value, kind_of
from app.io.read.text import split

_DIVIDER = re.compile(r"[\s|+:,;]*(?:[-=_*─━]{3}|:-|-+:)[-=_*─━\s|+:,;]*")
_NUMBER_SIGN = re.compile(r'\s*"?(?:#\d|[#%]"?[,;])')  # a # or % that starts no comment
_MIN_DATA_ROWS = 3  # a run of this length rules out settings and shorter runs
_DIVIDER_CHARACTERS = 200  # only this many are matched


class Row(NamedTuple):
    cells: list[str]  # stripped, without empty cells at the end
    kinds: tuple[Kind, ...]  # empty for a blank line, a divider or a comment
    line: str
    size: int  # the number of cells as written, empty ones included

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def has_values(self) -> bool:
        return any(map(is_value, self.kinds))

    @property
    def is_numeric(self) -> bool:
        return Kind.TEXT not in self.kinds and self.kinds.count(Kind.NUMBER) > 1

    @property
    def is_heading(self) -> bool:
        """Whether it has several different names, and no values."""
        return Kind.TEXT in self.kinds and not self.has_values and len(set(self.filled)) > 1


@dataclass(frozen=True)
class Block:
    """A range of rows with similar cell kinds. The table may continue past `end`."""

    start: int
    end: int
    pattern: tuple[Kind, ...]  # the usual kind of each column
    size: int  # the usual number of cells

    def texts_among_values(self, row: Row) -> list[int]:
        """The value columns in which `row` has text or another kind of value."""
        return [
            column
            for column, (usual, kind) in enumerate(zip(self.pattern, row.kinds, strict=False))
            if is_value(usual) and kind > Kind.MISSING and kind != usual
            if (usual, kind) != (Kind.QUANTITY, Kind.NUMBER)
        ]

    def values_in(self, row: Row) -> int:
        pairs = zip(self.pattern, row.kinds, strict=False)
        return sum(is_value(usual) and kind == usual for usual, kind in pairs)

    def fits(self, row: Row) -> bool:
        """Whether the row has most of the values, reaches the last of them, and has no others."""
        last = max(at for at, kind in enumerate(self.pattern) if is_value(kind))
        return (
            last < len(row.kinds)
            and not any(map(is_value, row.kinds[len(self.pattern) :]))
            and 2 * self.values_in(row) > _count_values(self.pattern)
            and not self.texts_among_values(row)
        )


def classify_row(line: str, separator: str) -> Row:
    cells = [cell.strip() for cell in split(line, separator)]
    size = len(cells)
    while cells and not cells[-1]:
        cells.pop()
    if not cells or _DIVIDER.fullmatch(" ".join(cells)[:_DIVIDER_CHARACTERS]):
        return Row([], (), line, size)
    if COMMENT.match(cells[0]) and not _NUMBER_SIGN.match(line):
        return Row(cells, (), line, size)
    return Row(cells, tuple(map(kind_of, cells)), line, size)


def find_block(rows: Sequence[Row], first: int = 0) -> Block | None:
    """Take the pattern of the largest run of similar rows, and start at the first row to fit it."""

    def rank(run: list[int]) -> tuple[int, float]:
        kinds = rows[run[len(run) // 2]].kinds
        likeness = 1 if is_setting(kinds) else min(len(run), _MIN_DATA_ROWS)
        return likeness, len(run) * _count_values(kinds) / (1 + kinds.count(Kind.TEXT))

    if not (runs := _runs(rows, first)):
        return None
    best = max(reversed(runs), key=rank)  # measurements usually follow settings
    pattern = _pattern([rows[at].kinds for at in best])
    if not _count_values(pattern):
        return None
    block = Block(0, 0, pattern, Counter(rows[at].size for at in best).most_common(1)[0][0])
    fitting = [at for at in range(first, len(rows)) if block.fits(rows[at])] or best
    return replace(block, start=fitting[0], end=fitting[-1] + 1)


def is_setting(kinds: tuple[Kind, ...]) -> bool:
    """Whether the kinds are a label and one value, as in `Gain: 2`."""
    return kinds[0] == Kind.TEXT and _count_values(kinds) == 1


def _count_values(kinds: Iterable[Kind]) -> int:
    return sum(map(is_value, kinds))


def _runs(rows: Sequence[Row], first: int) -> list[list[int]]:
    runs: list[list[int]] = []
    previous: tuple[Kind, ...] = ()
    for at, row in enumerate(rows[first:], first):
        if row.has_values:
            adjacent = bool(runs) and runs[-1][-1] == at - 1
            if not previous or not _are_similar(previous, row.kinds, adjacent):
                runs.append([])
            runs[-1].append(at)
        if row.kinds:
            previous = row.kinds if row.has_values else ()
    return runs


def _are_similar(above: tuple[Kind, ...], below: tuple[Kind, ...], adjacent: bool) -> bool:
    if above == below:
        return True
    ragged = adjacent and (is_value(above[0]) or min(map(_count_values, (above, below))) > 1)
    return (ragged or len(above) == len(below)) and all(
        one == other or min(one, other) <= Kind.MISSING
        for one, other in zip(above, below, strict=False)
    )


def _pattern(rows: Sequence[tuple[Kind, ...]]) -> tuple[Kind, ...]:
    """Return each column's usual kind. Sparse columns at the left, such as settings, are blank."""
    width = sorted(map(len, rows))[len(rows) // 2]
    counts = [Counter(column) for column in zip_longest(*rows, fillvalue=Kind.BLANK)][:width]
    usual = [max(c, key=lambda kind: (kind > Kind.MISSING, c[kind])) for c in counts]
    full = [
        k if 2 * c[Kind.BLANK] <= len(rows) else Kind.BLANK
        for k, c in zip(usual, counts, strict=True)
    ]
    return tuple(full if full[0] == Kind.BLANK and _count_values(full) > 1 else usual)
