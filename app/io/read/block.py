"""Find the block of data rows among titles, settings and other text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from app.io.read.cell_kinds import COMMENT, Kind, is_value, kind_of

_DIVIDER = re.compile(r"[\s|+:,;]*(?:[-=_*─━]{3}|:-|-+:)[-=_*─━\s|+:,;]*")
_NUMBER_SIGN = re.compile(r'\s*"?(?:#\d|[#%]"?[,;])')  # a # or % that starts no comment
_ALSO_FITS = {Kind.QUANTITY: Kind.NUMBER}
_MAX_INTERRUPTION = 3  # lines of text between two rows of one table
_LAST_RUN_BONUS = 1.5  # measurements usually follow settings
_MIN_DATA_WEIGHT = 3  # a run of this weight rules out any settings above it
_LABEL_PENALTY = 0.4
_SINGLE_VALUE_PENALTY = 0.5
_DIVIDER_CHARACTERS = 200  # only this many are matched


@dataclass(frozen=True)
class Row:
    cells: list[str]  # stripped, without empty cells at the end
    kinds: tuple[Kind, ...]  # empty for a blank line, a divider or a comment
    line: str = ""

    @property
    def has_values(self) -> bool:
        return any(map(is_value, self.kinds))


@dataclass(frozen=True)
class Block:
    """A range of rows with similar cell kinds. The table may continue past `end`."""

    start: int
    end: int
    pattern: tuple[Kind, ...]  # the usual kind of each column

    def texts_among_values(self, row: Row) -> list[int]:
        """The value columns in which `row` has text or another kind of value."""
        return [
            column
            for column, (usual, kind) in enumerate(zip(self.pattern, row.kinds, strict=False))
            if is_value(usual)
            and kind > Kind.MISSING
            and kind not in (usual, _ALSO_FITS.get(usual))
        ]

    def values_in(self, row: Row) -> int:
        pairs = zip(self.pattern, row.kinds, strict=False)
        return sum(is_value(usual) and kind == usual for usual, kind in pairs)

    def fits(self, row: Row) -> bool:
        wanted = sum(map(is_value, self.pattern))
        return (
            not any(map(is_value, row.kinds[len(self.pattern) :]))
            and 2 * self.values_in(row) > wanted
            and not self.texts_among_values(row)
        )


def is_divider(cells: Sequence[str]) -> bool:
    return bool(_DIVIDER.fullmatch(" ".join(cells)[:_DIVIDER_CHARACTERS]))


def classify_row(cells: Sequence[str], line: str = "") -> Row:
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    if not stripped or is_divider(stripped):
        return Row([], (), line)
    if COMMENT.match(stripped[0]) and not _NUMBER_SIGN.match(line or ",".join(stripped)):
        return Row(stripped, (), line)
    return Row(stripped, tuple(map(kind_of, stripped)), line)


def find_block(rows: Sequence[Row], first: int = 0) -> Block | None:
    """Find the highest-scoring run of similar rows from `first` on, and extend it both ways."""
    runs = _runs(rows, first)
    if not runs:
        return None
    weights = [sum(_weight(rows[at].kinds) for at in run) for run in runs]
    weights[-1] *= _LAST_RUN_BONUS
    for earlier, run in enumerate(runs):
        settings = _is_setting(rows[run[0]].kinds)
        if settings and max(weights[earlier + 1 :], default=0) >= _MIN_DATA_WEIGHT:
            weights[earlier] = 0
    best = runs[weights.index(max(weights))]
    pattern = _pattern([rows[at].kinds for at in best])
    start = next(at for at in best if len(rows[at].kinds) == len(pattern))
    block = Block(start, best[-1] + 1, pattern)
    later = [at for at in range(block.end, len(rows)) if block.fits(rows[at])]
    if not any(map(is_value, pattern)):
        return None
    return Block(_first_row(rows, block, first), (later or best)[-1] + 1, pattern)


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
    ragged = adjacent and is_value(above[0])
    return (ragged or len(above) == len(below)) and all(
        one == other or min(one, other) <= Kind.MISSING
        for one, other in zip(above, below, strict=False)
    )


def _is_setting(kinds: tuple[Kind, ...]) -> bool:
    return kinds[0] == Kind.TEXT and sum(map(is_value, kinds)) == 1


def _weight(kinds: tuple[Kind, ...]) -> float:
    """Score a row by its share of values, with penalties for a label or a single value."""
    values = sum(map(is_value, kinds))
    share = values / (values + kinds.count(Kind.TEXT))
    if kinds[0] == Kind.TEXT:
        share *= _LABEL_PENALTY
    return share * _SINGLE_VALUE_PENALTY if values == 1 else share


def _pattern(rows: Sequence[tuple[Kind, ...]]) -> tuple[Kind, ...]:
    width = sorted(map(len, rows))[len(rows) // 2]
    counts = [Counter(column) for column in zip_longest(*rows, fillvalue=Kind.BLANK)][:width]
    return tuple(max(c, key=lambda kind: (kind > Kind.MISSING, c[kind])) for c in counts)


def _first_row(rows: Sequence[Row], block: Block, first: int) -> int:
    """Find the first data row, searching up past bad rows, notes and repeated headers."""
    start, interruptions = block.start, 0
    earliest = {tuple(rows[at].cells): at for at in reversed(range(first, block.start))}
    for at in reversed(range(first, block.start)):
        row = rows[at]
        if block.fits(row):
            start, interruptions = at, 0
        elif row.kinds:
            texts = block.texts_among_values(row)
            if len(texts) > block.values_in(row) and len(row.kinds) >= len(block.pattern):
                is_note = at > 1 and block.fits(rows[at - 1]) and " " in "".join(row.cells)
                if earliest[tuple(row.cells)] < at:  # a repeated header, which may have a title
                    interruptions = -_MAX_INTERRUPTION
                elif interruptions >= 0 and could_be_names(row.cells) and not is_note:
                    break
            interruptions += not block.values_in(row) or 0 in texts
            if interruptions > _MAX_INTERRUPTION:
                break
    return start


def could_be_names(cells: Sequence[str]) -> bool:
    """Whether the cells could be a header, that is, are not one repeated word such as `FAULT`."""
    return len(set(cells)) > 1 or len(cells) == 1
