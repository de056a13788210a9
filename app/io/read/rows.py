"""Separate a table's data rows from comments, totals, footers and the tables below it."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from app.io.read.block import Row
from app.io.read.cell_kinds import COMMENT, Kind, is_value
from app.io.read.cells import CellGrid
from app.io.read.layout import Layout
from app.io.read.text import BLANKS, WHITESPACE
from core.numerics.arrays import Indices, Mask
from core.numerics.progress import checkpoint

MOVED = "rows with too many cells"
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totale|sum|summe|gesamt(?:summe)?|insgesamt|somme|suma):?", re.I
)
# These could be ordinary labels, so they count as a summary only at the foot of a table.
_STATISTIC = re.compile(r"(?:average|avg|mean|median|mittelwert|moyenne|std\.? ?dev):?", re.I)
_PHRASE = re.compile(r"\w \w")
_FOOTER_ROWS = 50  # trailing rows that are always checked for totals
_FEW = 3  # rows that may be strays; lines that may be a message
_MAX_EMPTY_GAPS = 1000  # with more, empty lines are only spacing


@dataclass(frozen=True, eq=False)
class Body:
    """The lines below a header, split into a grid, and what each row is by its index there."""

    layout: Layout
    grid: CellGrid
    keep: Mask
    skipped: dict[str, list[int]]  # by the reason
    left_out: Indices  # the rows with numbers that are skipped, or whose cells have moved
    joins: list[int]  # where a table of the same form begins
    cuts: list[int]  # where what follows the table, and each later table, begins

    @property
    def lines(self) -> Indices:
        return np.flatnonzero(self.keep) + self.layout.first_line


def find_body(grid: CellGrid, layout: Layout) -> Body:
    pattern, initials = layout.block.pattern, grid.columns[0]
    kinds = np.array([grid.columns[at].kinds for at, k in enumerate(pattern) if is_value(k)])
    values: Mask = kinds.max(axis=0) >= Kind.NUMBER
    sure = values & (kinds[0] != Kind.TEXT)
    if not is_value(pattern[0]):  # rows that may be comments
        sure &= ~np.isin(
            np.append(initials.data, np.uint8(0))[initials.offsets[:-1]], list(b"#/%!;")
        )
    keep = np.any([grid.overflows, *(column.filled() for column in grid.columns)], axis=0)
    joins, cuts = _boundaries(grid, layout, sure, keep)
    limit = cuts[0] if cuts else len(keep)
    # The table ends with its last row of values, and any rows of missing values directly below.
    end = limit - int((values & (kinds[0] != Kind.TEXT))[:limit][::-1].argmax())
    end += int(np.append(kinds[:, end:limit].max(axis=0) == Kind.MISSING, False).argmin())
    skipped: defaultdict[str, list[int]] = defaultdict(list)
    if footer := (end + np.flatnonzero(keep[end:limit])).tolist():
        skipped["footer"], cuts = footer, [end, *cuts]
    keep[end:] = False

    suspect = grid.overflows | (~sure & (kinds != Kind.MISSING).any(axis=0))
    suspect[max(0, end - _FOOTER_ROWS) :] = True
    for at in np.flatnonzero(suspect & keep).tolist():
        checkpoint()
        row = layout.row(at)
        if (reason := _reason_to_skip(row, layout, bool(values[at]))) is not None:
            keep[at] = False
            skipped[reason].append(at)
        elif grid.overflows[at] and len(row.cells) > layout.width:
            moved = _has_moved_cells(row, layout)
            skipped[MOVED if moved else "cells beyond the last column"].append(at)
    for at in np.flatnonzero(keep)[::-1][:_FOOTER_ROWS].tolist():
        label = next((text for column in grid.columns if (text := column[at].strip())), "")
        if not (_STATISTIC.fullmatch(label) or _is_unlabelled_total(grid, at)):
            break
        skipped["totals"].insert(0, at)
        keep[at] = False
    lost = values & ~keep
    foot = end + int(np.append(values[end:limit], False).argmin())  # settings may follow a gap
    lost[foot:] = lost[skipped.get("repeated header", [])] = False
    lost[skipped.get(MOVED, [])] = True
    return Body(layout, grid, keep, dict(skipped), np.flatnonzero(lost), joins, cuts)


def _boundaries(
    grid: CellGrid, layout: Layout, sure: Mask, filled: Mask
) -> tuple[list[int], list[int]]:
    """Examine each gap between the `sure` rows of data. Return the joins and the cuts."""
    joins: list[int] = []
    cuts: list[int] = []
    data, headings = np.flatnonzero(sure), layout.header_cells
    key = grid.columns[next(at for at, k in enumerate(layout.block.pattern) if k != Kind.BLANK)]
    gaps = np.searchsorted(data, np.flatnonzero(sure[1:] > sure[:-1]))
    gaps = gaps[gaps > 0]  # each is the number of sure rows above a gap
    if len(gaps) > _MAX_EMPTY_GAPS:
        gaps = gaps[np.diff(np.cumsum(filled & ~sure)[data])[gaps - 1] > 0]
    for count in gaps.tolist():
        checkpoint()
        first, after = int(data[count - 1]) + 1, int(data[count])
        between = [layout.row(at) for at in range(first, after)]
        starts_again = key[int(data[0])] == key[after] != key[first - 1]
        if any(row.filled in headings for row in between):
            joins += [] if cuts else [after]
        elif all(row.kinds and (row.has_values or Kind.TEXT not in row.kinds) for row in between):
            continue  # only flawed rows
        elif _starts_another_table(layout, between, data, count, starts_again):
            cuts.append(first + next(at for at, row in enumerate(between) if not row.has_values))
            headings = [row.filled for row in between if row.is_heading][-1:]
        elif starts_again and not cuts:
            joins.append(after)
    return joins, cuts


def _starts_another_table(
    layout: Layout, between: list[Row], data: Indices, count: int, starts_again: bool
) -> bool:
    """Whether the rows that follow `count` rows of `data` differ in size, or have new names."""
    above, below = data[max(0, count - _FEW) : count].tolist(), data[count : count + _FEW].tolist()
    words = [row for row in between if Kind.TEXT in row.kinds]
    named = bool(layout.header.names)
    resized = all(layout.size(a) != layout.size(b) for a in above for b in below)
    if resized and (words or len(above) == len(below) == _FEW):
        return True
    if not named and words and (count < _FEW or len(words) > _FEW):
        return True
    names = next((row.filled for row in reversed(words) if row.is_heading), None)
    if names is None:
        return False
    set_off = len(between) > 1
    if layout.separator in BLANKS:  # any sentence splits into words
        return set_off and named and len(names) <= 2 * layout.width
    plain = not any(map(_PHRASE.search, names)) or starts_again
    return set_off or (plain and len(names) == len(layout.row(below[0]).filled))


def _reason_to_skip(row: Row, layout: Layout, has_values: bool) -> str | None:
    """Return why a row is skipped: None to keep it, or "" to skip it without a note."""
    filled, labelled = row.filled, layout.block.pattern[0] == Kind.TEXT
    if not filled:  # a divider, or dashes that stand for a whole row of missing values
        return None if row.size == layout.width else ""
    if COMMENT.match(row.cells[0]) and not (labelled and re.match(r"#\d", filled[0])):
        return "comments"
    if filled in layout.header_cells:
        return "repeated header"
    if _TOTAL.fullmatch(filled[0]):
        return "totals"
    if Kind.TEXT not in row.kinds:
        return None
    if has_values:
        prose = layout.separator in BLANKS and row.size > layout.width and row.kinds[0] == Kind.TEXT
        return "text" if prose else None
    sentence = len(row.cells) == 1 and " " in filled[0]
    only_labels = not layout.block.texts_among_values(row) and not sentence
    return None if only_labels or len(set(filled)) == 1 < len(filled) else "text"  # FAULT,FAULT


def _has_moved_cells(row: Row, layout: Layout) -> bool:
    """Whether a comma or space inside a number has probably given the row an extra cell."""
    longer = row.size > layout.block.size and row.kinds[layout.width :][:1] == (Kind.NUMBER,)
    return longer and layout.separator in (",", WHITESPACE)


def _is_unlabelled_total(grid: CellGrid, row: int) -> bool:
    """Whether the row's first cell is empty and its numbers are the sums of the rows above."""
    if row < _FEW or grid.columns[0][row].strip():
        return False
    columns = [c.floats for c in grid.columns if c[row] and c.floats is not None]
    with np.errstate(all="ignore"):
        return bool(columns) and all(np.isclose(np.nansum(c[:row]), c[row]) for c in columns)
