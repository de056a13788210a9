"""Finding the block of numbers among titles, settings and other text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from app.files.reading.spelling import COMMENT, Kind, is_value, kind_of

_RULE = re.compile(r"[\s|+:,;]*[-=_*─━]{3}[-=_*─━\s|+:,;]*")
_LONGEST_INTERRUPTION = 3  # lines of text between two rows of one table


@dataclass(frozen=True)
class Row:
    cells: list[str]  # stripped, without empty cells at the end
    kinds: tuple[Kind, ...]  # empty for a blank line, a rule or a comment
    line: str = ""

    @property
    def has_values(self) -> bool:
        return any(map(is_value, self.kinds))


@dataclass(frozen=True)
class Block:
    """Rows that look alike. Rows of the same table may follow `end`."""

    start: int
    end: int
    pattern: tuple[Kind, ...]  # the usual kind of each column
    weight: float

    def texts_among_values(self, row: Row) -> list[int]:
        """The columns in which `row` has words although the block has values."""
        return [
            column
            for column, (usual, kind) in enumerate(zip(self.pattern, row.kinds, strict=False))
            if is_value(usual) and (kind == Kind.TEXT or kind == Kind.QUANTITY != usual)
        ]

    def values_in(self, row: Row) -> int:
        pairs = zip(self.pattern, row.kinds, strict=False)
        return sum(is_value(usual) and kind == usual for usual, kind in pairs)

    def fits(self, row: Row) -> bool:
        wanted = sum(map(is_value, self.pattern))
        return (
            len(row.kinds) <= len(self.pattern)
            and 2 * self.values_in(row) > wanted
            and not self.texts_among_values(row)
        )


def is_rule(cells: Sequence[str]) -> bool:
    return bool(_RULE.fullmatch(" ".join(cells)[:200]))


def row_of(cells: Sequence[str], line: str = "") -> Row:
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    if not stripped or is_rule(stripped):
        return Row([], (), line)
    if COMMENT.match(stripped[0]) and not re.match(r"#\d", stripped[0]):
        return Row(stripped, (), line)
    return Row(stripped, tuple(map(kind_of, stripped)), line)


def find_block(rows: Sequence[Row], first: int = 0) -> Block | None:
    """The weightiest run of like rows from `first` on, with the rows above that belong to it."""
    runs: list[list[int]] = []
    previous: tuple[Kind, ...] = ()
    for at, row in enumerate(rows[first:], first):
        if row.has_values:
            if not _alike(previous, row.kinds):
                runs.append([])
            runs[-1].append(at)
        if row.kinds:
            previous = row.kinds if row.has_values else ()
    if not runs:
        return None
    weights = [sum(_weight(rows[at].kinds) for at in run) for run in runs]
    weights[-1] *= 1.5  # settings come first and measurements last
    best = runs[weights.index(max(weights))]
    block = Block(best[0], best[-1] + 1, _pattern([rows[at].kinds for at in best]), 0)
    start = _first_row(rows, block, first)
    members = [
        at
        for at in range(start, len(rows))
        if at in range(block.start, block.end) or block.fits(rows[at])
    ]
    weight = sum(bool(rows[at].kinds) for at in members)
    return Block(start, members[-1] + 1, block.pattern, weight)


def _alike(above: tuple[Kind, ...], below: tuple[Kind, ...]) -> bool:
    if above == below:
        return True
    return len(above) == len(below) and all(
        one == other or min(one, other) <= Kind.MISSING
        for one, other in zip(above, below, strict=True)
    )


def _weight(kinds: tuple[Kind, ...]) -> float:
    """A row of values counts fully; a setting such as `Gain, 2` counts for little."""
    values = sum(map(is_value, kinds))
    share = values / (values + kinds.count(Kind.TEXT))
    return share * (0.4 if kinds[0] == Kind.TEXT else 1) * (0.5 if values == 1 else 1)


def _pattern(rows: Sequence[tuple[Kind, ...]]) -> tuple[Kind, ...]:
    counts = (Counter(column) for column in zip(*rows, strict=True))
    return tuple(max(c, key=lambda kind: (kind > Kind.MISSING, c[kind])) for c in counts)


def _first_row(rows: Sequence[Row], block: Block, first: int) -> int:
    """Climb over flawed rows, remarks and repeated headers, but not over the table's own header."""
    start, interruptions = block.start, 0
    earliest = {tuple(rows[at].cells): at for at in reversed(range(first, block.start))}
    for at in reversed(range(first, block.start)):
        row = rows[at]
        if block.fits(row):
            start, interruptions = at, 0
        elif row.kinds:
            texts = block.texts_among_values(row)
            heading = len(texts) > block.values_in(row) and len(row.kinds) >= len(block.pattern)
            if heading and earliest[tuple(row.cells)] < at:
                interruptions = -_LONGEST_INTERRUPTION
            elif heading and interruptions >= 0 and could_be_names(row.cells):
                break
            interruptions += not block.values_in(row) or 0 in texts
            if interruptions > _LONGEST_INTERRUPTION:
                break
    return start


def could_be_names(cells: Sequence[str]) -> bool:
    """Names differ from one another, unlike a row of `FAULT, FAULT`."""
    return len(set(cells)) > 1 or len(cells) == 1
