"""Separate data rows from comments, repeated headers, totals and footers, and report them."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from app.io.read.block import could_be_names, is_divider
from app.io.read.cell_kinds import COMMENT, Kind, is_value, kind_of
from app.io.read.cells import CellGrid, Cells, RowSelection
from app.io.read.layout import Layout
from app.io.read.text import MULTI_SPACE, WHITESPACE
from core.numerics.arrays import Indices, Mask
from core.numerics.progress import checkpoint

_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|totale|sum|summe|gesamt(?:summe)?|insgesamt|somme|suma):?", re.I
)
# These could be ordinary labels, so they count as a summary only at the foot of a table.
_STATISTIC = re.compile(r"(?:average|avg|mean|median|mittelwert|moyenne|std\.? ?dev):?", re.I)
_LINES_LISTED = 3
_FOOTER_ROWS = 50  # trailing rows that are always checked for totals and dividers
_ROWS_PER_CHECKPOINT = 4096


def data_rows(grid: CellGrid, layout: Layout) -> tuple[RowSelection, Mask, list[str]]:
    """Return the data rows, a mask of those with shifted cells, and notes on skipped rows."""
    measured = [
        column
        for column, usual in zip(grid.columns, layout.block.pattern, strict=False)
        if is_value(usual)
    ]
    kinds = np.array([column.kinds for column in measured])
    values: Mask = kinds.max(axis=0) >= Kind.NUMBER
    suspect = (~values & (kinds != Kind.MISSING).any(axis=0)) | (kinds[0] == Kind.TEXT)
    suspect[-_FOOTER_ROWS:] = True
    if measured[0] is not grid.columns[0]:
        suspect |= _may_be_comment(grid.columns[0])
    suspect[list(grid.overflow)] = True
    filled = np.any([column.filled() for column in grid.columns], axis=0)
    filled[list(grid.overflow)] = True
    keep, shifted = filled.copy(), np.zeros(len(filled), bool)
    last = len(keep) - 1 - int((values & (kinds[0] != Kind.TEXT))[::-1].argmax())

    skipped: defaultdict[str, list[int]] = defaultdict(list)
    for count, row in enumerate(np.flatnonzero(suspect & filled).tolist()):
        if count % _ROWS_PER_CHECKPOINT == 0:
            checkpoint()
        cells = grid.row(row)
        reason = _reason_to_skip(cells, layout, bool(values[row]), row > last)
        if reason == "text" and _starts_another_table(cells, layout, row, keep, values):
            keep[row:] = False
            skipped["another table"] = [row]
            break
        if reason is not None:
            keep[row] = False
            skipped[reason].append(row)
        elif row in grid.overflow:
            shifted[row] = _is_shifted(grid.overflow[row], layout)
            skipped["" if shifted[row] else "cells beyond the last column"].append(row)
    for row in np.flatnonzero(keep)[::-1][:_FOOTER_ROWS].tolist():
        label = next((cell for cell in grid.row(row) if cell), "")
        if not (_STATISTIC.fullmatch(label) or _is_unlabelled_total(grid, row)):
            break
        skipped["totals"].insert(0, row)
        keep[row] = False

    notes = [
        f"{reason} skipped {format_lines(np.array(found) + grid.first_line)}"
        for reason, found in skipped.items()
        if reason
    ]
    if shifted.any():
        where = format_lines(np.flatnonzero(shifted) + grid.first_line)
        amount = pluralise(int(shifted.sum()), "row")
        notes.append(f"{amount} with too many cells left blank {where}")
    return RowSelection(keep, grid.first_line), shifted[keep], notes


def _may_be_comment(labels: Cells) -> Mask:
    """Return a mask of the cells that start with a comment character."""
    initials = np.append(labels.data, np.uint8(0))[labels.offsets[:-1]]
    return np.isin(initials, list(b"#/%!;"))


def _reason_to_skip(
    cells: Sequence[str], layout: Layout, has_values: bool, below_last: bool
) -> str | None:
    """Return why a row is skipped: None to keep it, or "" to skip it without a note."""
    filled = [cell for cell in cells if cell]
    if not filled or (is_divider(filled) and (below_last or len(filled) != len(cells))):
        return ""
    numbered_label = layout.block.pattern[0] == Kind.TEXT and re.match(r"#\d", filled[0])
    if COMMENT.match(cells[0]) and not numbered_label:
        return "comments"
    if filled in layout.header_cells:
        return "repeated header"
    if _TOTAL.fullmatch(filled[0]):
        return "totals"
    if Kind.TEXT not in map(kind_of, filled):
        return None
    if below_last and (not has_values or kind_of(filled[0]) == Kind.TEXT):
        labels = layout.block.pattern[0] == Kind.TEXT and len(filled) == layout.width > 1
        unmeasured = Kind.TEXT not in map(kind_of, filled[1:]) and labels
        return None if unmeasured or _has_only_labels(cells, layout) else "footer"
    if has_values:
        prose = layout.separator in (WHITESPACE, MULTI_SPACE) and len(filled) > layout.width
        return "text" if prose and kind_of(filled[0]) == Kind.TEXT else None
    if _has_only_labels(cells, layout) or not could_be_names(filled):
        return None
    return "text"


def _has_only_labels(cells: Sequence[str], layout: Layout) -> bool:
    """Whether the row has text only in text columns, and is not a lone sentence."""
    pairs = zip(cells, layout.block.pattern, strict=False)
    misplaced = any(kind_of(cell) == Kind.TEXT and is_value(usual) for cell, usual in pairs)
    sentence = not any(cells[1:]) and " " in cells[0]
    return not misplaced and not sentence


def _starts_another_table(
    cells: Sequence[str], layout: Layout, row: int, keep: Mask, values: Mask
) -> bool:
    names = [cell for cell in cells if cell]
    if len(names) < 2 or not values[row + 1 : row + 4].any() or not keep[:row].any():
        return False
    if layout.separator in (WHITESPACE, MULTI_SPACE):  # any sentence splits into words
        return not keep[row - 1] and bool(layout.header.names) and len(names) <= 2 * layout.width
    return not keep[row - 1] or (len(names) == layout.width and " " not in "".join(names))


def _is_shifted(overflow: Sequence[str], layout: Layout) -> bool:
    """Whether a comma or space inside a number has probably shifted the later cells."""
    return layout.separator in (",", WHITESPACE) and kind_of(overflow[0]) == Kind.NUMBER


def _is_unlabelled_total(grid: CellGrid, row: int) -> bool:
    """Whether the row's first cell is empty and its numbers are the sums of the rows above."""
    if row < 3 or grid.columns[0][row].strip():
        return False
    columns = [c.floats for c in grid.columns if c[row] and c.floats is not None]
    with np.errstate(all="ignore"):
        return bool(columns) and all(np.isclose(np.nansum(c[:row]), c[row]) for c in columns)


def pluralise(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_lines(lines: Indices) -> str:
    listed = ", ".join(map(str, lines[:_LINES_LISTED].tolist()))
    more = f" and {len(lines) - _LINES_LISTED:,} more" if len(lines) > _LINES_LISTED else ""
    return f"(line{'s' if len(lines) > 1 else ''} {listed}{more})"
