"""Find every table in a text, read one of them, and account for the rest."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from app.document.table import AmbiguousError, ReadError, ReadOptions, Table, TableEntry
from app.io.read.assembly import assemble
from app.io.read.cell_kinds import Kind, is_value
from app.io.read.columns import NO_NUMBERS, unique_names
from app.io.read.layout import find_layout
from app.io.read.rows import Body, find_body
from app.io.read.text import Lines
from app.io.read.tokenizer import split_body
from app.io.read.transposing import runs_along_rows
from core.numerics.arrays import distinct
lazy from app.io.read.notes import format_lines, pluralise

_MAX_DEPTH = 8  # how often what is left over is searched again
_MAX_PARTS = 200  # more joined tables than this are pages, and are not listed
_LABEL_PENALTY = 0.4  # rows that start with a label are more often a summary


@dataclass(frozen=True, eq=False)
class _Found(Body):
    sheet: str
    title: str
    transposed: bool

    @property
    def shape(self) -> tuple[int, int]:
        rows, pattern = int(np.count_nonzero(self.keep)), self.layout.block.pattern
        if self.transposed:
            return sum(map(is_value, pattern)), rows + bool(self.layout.header.names)
        return rows, max(len(pattern), len(self.layout.header.names))

    @property
    def is_table(self) -> bool:
        """Whether it is more than settings, or a stray line or two of numbers."""
        pattern, rows = self.layout.block.pattern, self.shape[0]
        several, named = sum(map(is_value, pattern)) > 1, bool(self.layout.header.names)
        if pattern[0] == Kind.TEXT:
            return several and (rows > 2 or (named and rows > 1))
        return rows > 2 or (several and (named or rows > 1))

    @property
    def weight(self) -> float:
        labelled = self.layout.block.pattern[0] == Kind.TEXT and not self.transposed
        return self.shape[0] * (_LABEL_PENALTY if labelled else 1)

    def parts(self) -> Iterator[_Found]:
        """Yield each of the joined tables by itself."""
        if 0 < len(self.joins) < _MAX_PARTS:
            for start, end in pairwise([0, *self.joins, len(self.keep)]):
                keep = np.pad(self.keep[start:end], (start, len(self.keep) - end))
                yield replace(self, title=self.layout.title(start), keep=keep, joins=[])


def read_tables(sheets: Mapping[str, Lines], options: ReadOptions, name: str) -> Table:
    """Read the chosen table, or else the largest on the first sheet that has one."""
    found = [each for sheet in sheets for each in _search(sheet, sheets[sheet], options, 0)]
    if not found:
        raise ReadError(NO_NUMBERS)
    ordered = sorted(found, key=lambda f: (list(sheets).index(f.sheet), f.layout.first_line))
    tables = [each for each in ordered if each.is_table]
    rivals = [each for each in tables if each.sheet == tables[0].sheet] or found
    chosen = found[0] if options.header_row else max(rivals, key=lambda each: each.weight)
    listed = [p for f in ordered if f.is_table or f is chosen for p in (f, *f.parts())]
    names = unique_names([_name(each, listed) for each in listed])
    entries = tuple(TableEntry(n, *each.shape) for n, each in zip(names, listed, strict=True))
    if options.table is not None:
        chosen = listed[_place(options.table, entries)]

    options = replace(options, sheet=chosen.sheet or None, transpose=chosen.transposed)
    table = assemble(name, chosen, options)
    others = [f for f in found if f is not chosen and (f in listed or f.layout.row(0).is_numeric)]
    here = np.concatenate([table.left_out, *(f.lines for f in others if f.sheet == chosen.sheet)])
    left_out = distinct(table.left_out, here[~np.isin(here, chosen.lines)] if others else here)
    notes = []
    if count := len(left_out) + sum(len(f.lines) for f in tables if f.sheet != chosen.sheet):
        where = format_lines(left_out) if count == len(left_out) else "(other sheets included)"
        notes.append(f"{pluralise(count, 'row')} of numbers left out {where}")
    if len(table.joins):
        notes.append(f"{len(table.joins) + 1:,} tables joined {format_lines(table.joins)}")
    if len(listed) > 1:
        place = listed.index(chosen)
        notes.append(f"table “{names[place]}”, {place + 1} of {len(listed)}")
        table = replace(table, read_as=replace(table.read_as, table=names[place]))
    return replace(table, notes=(*notes, *table.notes), tables=entries, left_out=left_out)


def _search(sheet: str, lines: Lines, options: ReadOptions, depth: int) -> Iterator[_Found]:
    """Yield the most prominent table, and then those in the lines above and below it."""
    if depth > _MAX_DEPTH or (layout := find_layout(lines, options)) is None:
        return
    start = layout.header.start
    grid = split_body(lines, start, layout.separator, layout.width)
    body = find_body(grid, layout)
    if not body.keep.any():
        return
    transposed = options.transpose
    if transposed is None:
        transposed = runs_along_rows(body)
    title = layout.title(0) + (f" and {len(body.joins):,} more" if body.joins else "")
    yield _Found(**vars(body), sheet=sheet, title=title, transposed=transposed)
    below = pairwise([*(start + cut for cut in body.cuts), start + len(body.keep)])
    options = replace(options, header_row=None) if options.header_row else options
    for first, end in [(0, layout.top), *below]:
        with suppress(AmbiguousError):  # the lines are still reported as skipped
            yield from _search(sheet, lines.part(first, end), options, depth + 1)


def _name(table: _Found, listed: list[_Found]) -> str:
    if table.sheet and sum(other.sheet == table.sheet for other in listed) == 1:
        return table.sheet
    return f"{table.sheet}: {table.title}" if table.sheet else table.title


def _place(wanted: str, entries: tuple[TableEntry, ...]) -> int:
    """Find a table by its name, or else by its number."""
    for keys in ([entry.name for entry in entries], [str(at + 1) for at in range(len(entries))]):
        if wanted in keys:
            return keys.index(wanted)
    known = "; ".join(f"{at}. {entry}" for at, entry in enumerate(entries, 1))
    raise ReadError(f"There is no table called “{wanted}”; the tables are {known}.")
