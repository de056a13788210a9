"""Which group each point is in, and which columns could say so."""

from typing import NamedTuple

import numpy as np

from app.document.column_traits import Traits
from app.document.formula_columns import ColumnError, ColumnKey, column_of
from app.document.table import Table
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data
lazy from app.document.column_names import is_identifier
lazy from app.document.labels import label_of

MOST_GROUPS = 10_000
_FEWEST_POINTS = 3  # in a group, on average, for a column to be offered
_MOST_OFFERED = 100  # columns


class Grouping(NamedTuple):
    names: tuple[str, ...]  # in order of first appearance
    positions: Floats  # of each row's group among the names; NaN where a label is missing


@cached_on_data(2)
def grouping_by(table: Table, keys: tuple[ColumnKey, ...]) -> Grouping:
    """Several columns make a group of each combination that occurs."""
    columns = [column_of(table, key) for key in keys]
    known = np.flatnonzero(np.all([np.isfinite(each.values) for each in columns], axis=0))
    codes = np.zeros(len(known), dtype=np.int64)
    for column in columns:
        levels, within = np.unique(column.values[known], return_inverse=True)
        _, first, codes = np.unique(codes * len(levels) + within, True, True)
    if len(first) > MOST_GROUPS:
        named = " and ".join(f"“{each.name}”" for each in columns)
        raise ColumnError(
            f"{named} would make {len(first):,} groups; the limit is {MOST_GROUPS:,}."
        )
    positions = np.full(len(table.lines), np.nan)
    positions[known] = first.argsort().argsort()[codes]
    rows = known[np.sort(first)].tolist()
    names = (", ".join(label_of(each, each.values[row]) for each in columns) for row in rows)
    return Grouping(tuple(names), positions)


@cached_on_data(1)
def group_columns(table: Table) -> tuple[int, ...]:
    """Those with a few values that repeat."""
    return tuple(
        index
        for index, each in enumerate(map(Traits, table.columns[:_MOST_OFFERED]))
        if not each.is_constant and each.level_count * _FEWEST_POINTS <= len(each.head)
        if each.level_count
    )


def likely_group_column(table: Table, x: ColumnKey, y: ColumnKey) -> int | None:
    """A column of labels or of blocks of rows, within whose groups x takes several values."""
    swept = Traits(column_of(table, x))
    if not (swept.is_swept or swept.is_replicated):  # so x was not laid out for each group
        return None
    spare = {k: Traits(table.columns[k]) for k in group_columns(table) if k not in (x, y)}
    labels = [k for k, each in spare.items() if _is_label(each)]
    blocks = [k for k, each in spare.items() if each.has_blocks and swept.is_replicated]
    for index in labels + blocks:
        each = spare[index]
        pairs = np.unique(each.head + 1j * np.nan_to_num(swept.head))
        if len(pairs) >= _FEWEST_POINTS * each.level_count:
            return index
    return None


def _is_label(each: Traits) -> bool:
    return each.column.kind == "text" or is_identifier(each.column.name) or each.is_numbering
