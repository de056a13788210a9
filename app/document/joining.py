"""Several files as one table, with a column that says which file each row is from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.document.table import Column, Table

FILE = "file"


def joined(tables: Sequence[Table], names: Sequence[str]) -> Table:
    """It has the first table's columns, and then the files' `names`."""
    first, columns, notes = tables[0], [], []
    for index, column in enumerate(first.columns):
        parts = [_counterpart(first, index, table) for table in tables]
        if lacking := [name for name, part in zip(names, parts, strict=True) if part is None]:
            notes.append(f"no “{column.title}” in {_listed(lacking)}")
        columns.append(_stacked(column, parts, tables))
    labels = tuple(sorted(names))
    places = dict(zip(labels, np.arange(len(labels), dtype=float), strict=True))
    files = np.repeat([places[name] for name in names], [len(table.lines) for table in tables])
    title = FILE if all(column.name != FILE for column in columns) else f"{FILE} (2)"
    columns.append(Column(title, files, "text", labels=labels))
    for note in dict.fromkeys(note for table in tables for note in table.notes):
        having = [name for name, table in zip(names, tables, strict=True) if note in table.notes]
        notes.append(note if len(having) == len(tables) else f"{note} in {_listed(having)}")
    lines = np.concatenate([table.lines for table in tables])
    name = f"{len(tables):,} files"
    return replace(first, name=name, columns=tuple(columns), lines=lines, notes=tuple(notes))


def _counterpart(first: Table, index: int, table: Table) -> Column | None:
    """By title; or else by position, if its name is new and its unit is the same."""
    own = first.columns[index]
    found = next((c for c in table.columns if c.title.casefold() == own.title.casefold()), None)
    if found is None and len(table.columns) == len(first.columns):
        other = table.columns[index]
        is_new = all(other.title.casefold() != each.title.casefold() for each in first.columns)
        found = other if is_new and other.written_unit == own.written_unit else None
    return found if found and found.kind == own.kind else None


def _stacked(column: Column, parts: list[Column | None], tables: Sequence[Table]) -> Column:
    labels = tuple(sorted({label for part in parts if part for label in part.labels}))
    values = []
    for part, table in zip(parts, tables, strict=True):
        own = part.values if part else np.full(len(table.lines), np.nan)
        if part and part.labels:
            places = np.append(np.searchsorted(labels, part.labels), np.nan)
            own = places[np.nan_to_num(own, nan=-1).astype(np.intp)]
        values.append(own)
    return replace(column, values=np.concatenate(values), labels=labels)


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1:,} more"
