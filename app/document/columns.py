"""Which columns of a table are x, y and σ, and the points that they make."""

import re
from dataclasses import dataclass, replace

import numpy as np

from app.document.formula_columns import ColumnError, ColumnKey, column_of
from app.document.table import Table
from core.data.points import LARGEST_VALUE, SMALLEST_VALUE, Points
from core.numerics.arrays import Indices
lazy from app.document.grouping import grouping_by
lazy from app.document.labels import classes_of

_LISTED_ROWS = 5
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")


@dataclass(frozen=True)
class Roles:
    """Which columns are x, y, the error bars and the groups."""

    x: tuple[ColumnKey, ...]
    y: ColumnKey
    sigma: ColumnKey | None = None
    classes: bool = False
    sigma_x: ColumnKey | None = None  # only with `sigma`
    positive: str | None = None  # the label of class 1; None for the second of two
    more_y: tuple[ColumnKey, ...] = ()  # their points follow those of y, a column at a time
    replicates: bool = False  # whether the y columns are pooled, and not each a group
    groups: tuple[ColumnKey, ...] = ()

    @property
    def every_y(self) -> tuple[ColumnKey, ...]:
        return self.y, *self.more_y

    @property
    def has_groups(self) -> bool:
        return bool(self.groups or (self.more_y and not self.replicates))

    @property
    def error_bars(self) -> tuple[ColumnKey, ...]:
        """The columns of σ, and then of σx, as far as they are set."""
        if self.sigma is None:
            return ()
        return (self.sigma,) if self.sigma_x is None else (self.sigma, self.sigma_x)

    @property
    def keys(self) -> tuple[ColumnKey, ...]:
        return *self.x, *self.every_y, *self.error_bars, *self.groups

    def suits(self, table: Table) -> bool:
        """Whether the table has these columns, or those that the formulas need."""
        try:
            for key in self.keys:
                column_of(table, key)
        except ColumnError, IndexError:
            return False
        return True


def find_column(table: Table, wanted: str) -> ColumnKey:
    """By name, in any case and with or without its unit; by position from 1; or as a formula."""
    typed = wanted.strip()
    names = [(column.name, column.title) for column in table.columns]
    exact = [index for index, pair in enumerate(names) if typed in pair]
    loose = [
        index
        for index, (name, title) in enumerate(names)
        if typed.casefold() in map(str.casefold, (name, title, _UNIT.sub("", name)))
    ]
    if exact or len(loose) == 1:
        return (exact or loose)[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(table.columns):
        return int(wanted) - 1
    if loose:
        matches = ", ".join(names[index][0] for index in loose)
        raise ColumnError(f"Several columns match “{wanted}”: {matches}.")
    column_of(table, typed)  # raises ColumnError unless it is a formula of the columns
    return typed


def points_of(table: Table, roles: Roles) -> Points:
    numeric = [*roles.x, *([] if roles.classes else roles.every_y), *roles.error_bars]
    for column in (column_of(table, key) for key in numeric):
        if column.kind == "text":
            advice = " For two classes, fit classes instead." if len(column.labels) == 2 else ""
            raise ColumnError(f"The column “{column.name}” holds text, not numbers.{advice}")
    inputs = [column_of(table, key).values for key in roles.x]
    x, y = inputs[0][None] if len(inputs) == 1 else np.stack(inputs), column_of(table, roles.y)
    if roles.classes:
        return Points(x, classes_of(y, roles.positive))
    bars = [column_of(table, key).values for key in roles.error_bars]
    group = grouping_by(table, roles.groups).positions if roles.groups else None
    if not roles.more_y:
        return Points(x, y.values, *bars, group=group)
    every_y = np.concatenate([column_of(table, key).values for key in roles.every_y])
    repeats = len(roles.every_y)
    if not roles.replicates:
        each = len(grouping_by(table, roles.groups).names) if roles.groups else 1
        within = np.zeros(len(table.lines)) if group is None else group
        group = (each * np.arange(repeats)[:, None] + within).ravel()
    elif group is not None:
        group = np.tile(group, repeats)
    return Points(np.tile(x, repeats), every_y, *(np.tile(b, repeats) for b in bars), group=group)


def group_names(table: Table, roles: Roles) -> tuple[str, ...]:
    labels = grouping_by(table, roles.groups).names if roles.groups else ()
    if not roles.more_y or roles.replicates:
        return labels
    names = [column_of(table, key).name for key in roles.every_y]
    return tuple([f"{name}, {label}" for name in names for label in labels] or names)


def describe_skipped(table: Table, roles: Roles, rows: Indices) -> str:
    """Which lines the fit passes over, and why."""
    places = (divmod(row, len(table.lines)) for row in rows[:_LISTED_ROWS].tolist())
    listed = [
        f"line {table.lines[row]} ({_fault(table, replace(roles, y=roles.every_y[y]), row)})"
        for y, row in places
    ]
    more = f" and {len(rows) - _LISTED_ROWS:,} more" if len(rows) > _LISTED_ROWS else ""
    return f"Skipped {len(rows):,} row{'s' if len(rows) > 1 else ''}: {', '.join(listed)}{more}."


def _fault(table: Table, roles: Roles, row: int) -> str:
    for column in (column_of(table, key) for key in roles.groups):
        if not np.isfinite(column.values[row]):
            return f"no label for {column.name}"
    for key in (*roles.x, roles.y, *roles.error_bars):
        name, value = column_of(table, key).name, column_of(table, key).values[row]
        if np.isnan(value):
            return f"no number for {name}"
        if abs(value) >= LARGEST_VALUE:
            size = "infinite" if np.isinf(value) else f"past the limit of {LARGEST_VALUE:g}"
            return f"{name} is {size}"
    value = column_of(table, roles.error_bars[0]).values[row]
    if value >= SMALLEST_VALUE:
        return "σx is negative"
    return f"σ is below the limit of {SMALLEST_VALUE:g}" if value > 0 else "σ is not positive"
