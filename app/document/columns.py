"""Which columns of a table are x, y and σ, and the points that they make."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from app.document.table import Column, Table
from core.data.inputs import THE_REST, matching_labels
from core.data.points import LARGEST_VALUE, SMALLEST_VALUE, Points
from core.errors import BasisFitError, FitError
from core.numerics.arrays import Floats, Indices

_LISTED_ROWS = 5
_QUANTITIES = ("x", "t", "time", "day", "hour", "week", "year")  # never mere row counters
_MOST_LABELS = 30  # a column with more is not offered as classes
_CLASS_NAMES = ("class", "label", "species", "variety", "category", "target")
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")


class ColumnError(BasisFitError):
    """The chosen columns cannot be fitted."""


class SeveralLabelsError(ColumnError):
    """The column could give classes, if one of its labels were chosen."""


@dataclass(frozen=True)
class Roles:
    """Which columns are x, y and the error bars, as positions from 0."""

    x: tuple[int, ...]
    y: int
    sigma: int | None = None
    classes: bool = False
    sigma_x: int | None = None  # only with `sigma`
    positive: str | None = None  # the label of class 1; None for the second of two

    @property
    def error_bars(self) -> tuple[int, ...]:
        """The columns of σ, and then of σx, as far as they are set."""
        if self.sigma is None:
            return ()
        return (self.sigma,) if self.sigma_x is None else (self.sigma, self.sigma_x)


def find_column(table: Table, wanted: str) -> int:
    """By name, in any case and with or without its unit; or else by position from 1."""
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
    fault = f"Several columns match “{wanted}”" if loose else f"There is no column “{wanted}”"
    raise ColumnError(f"{fault}. The columns are: {', '.join(name for name, _ in names[:20])}.")


def default_roles(
    table: Table,
    x: tuple[int, ...] = (),
    y: int | None = None,
    sigma: int | None = None,
    classes: bool = False,
    sigma_x: int | None = None,
    positive: str | None = None,
) -> Roles:
    """Fill in the roles that are not given."""
    columns = table.columns
    named = {column.name.strip().casefold(): i for i, column in reversed(list(enumerate(columns)))}
    by_name = named.get("y") if named.get("y") not in (*x, sigma, sigma_x) else None
    if y is None and positive is not None:
        y = _column_with_label(table, positive, x) if by_name is None else by_name
    if y is None and classes and (by_name is None or not has_two_labels(columns[by_name])):
        y = label_column(table, x)
        y = len(columns) - 1 if y is None and by_name is None else y  # so that its fault is named
    y = by_name if y is None else y
    if (
        not x
        and "x" in named
        and named["x"] not in (y, sigma, sigma_x)
        and (not classes or y == by_name)
    ):
        x = (named["x"],)

    free = [
        i
        for i in range(len(columns))
        if i not in (*x, y, sigma, sigma_x) and _is_plottable(columns[i])
    ]
    needed = (not x) + (y is None)
    counter = next((i for i in free[: needed + classes] if _counts_rows(columns[i])), None)
    if counter is not None and len(free) > needed:
        free.remove(counter)
    if len(free) < needed:
        found = ", ".join(f"“{c.name}” ({_kind(c, i == sigma)})" for i, c in enumerate(columns[:8]))
        raise ColumnError(f"A fit needs two columns of numbers or dates, and this has: {found}.")
    if not x:
        both = classes and y is not None and (len(free) == 2 or several_labels(columns[y]))
        x, free = (tuple(free[:2]), []) if both else ((free[0],), free[1:])
    y = free[0] if y is None else y
    if positive is not None:  # as the column spells it
        positive = class_labels(columns[y], positive)[1]
    return Roles(x, y, sigma, classes, sigma_x, positive)


def class_roles(table: Table) -> Roles:
    """Classes from a column of two labels; else from one of several, the first against the rest."""
    y = _several_label_column(table) if label_column(table) is None else None
    return with_first_label(table, default_roles(table, y=y, classes=True))


def with_first_label(table: Table, roles: Roles) -> Roles:
    """For a newly chosen y: if it holds several labels, the first is class 1."""
    labels = several_labels(table.columns[roles.y]) if roles.classes else ()
    return replace(roles, positive=labels[0] if labels else None)


def first_roles(table: Table) -> Roles:
    """A curve if there are columns for one; else classes, if there are labels.

    Several measurements followed by a column such as “species” are classes too.
    """
    *others, last = table.columns
    is_named = last.kind == "text" and last.name.casefold() in _CLASS_NAMES
    measured = (c for c in others if _is_plottable(c) and not _counts_rows(c))
    if is_named and several_labels(last) and len(list(measured)) > 2:
        return with_first_label(table, default_roles(table, y=len(others), classes=True))
    try:
        return default_roles(table)
    except ColumnError:
        if label_column(table) is None and not (last.kind == "text" and several_labels(last)):
            raise
        return class_roles(table)


def label_column(table: Table, taken: tuple[int, ...] = ()) -> int | None:
    """The last column that holds just two values."""
    for index in reversed(range(len(table.columns))):
        if index not in taken and has_two_labels(table.columns[index]):
            return index
    return None


def has_two_labels(column: Column) -> bool:
    return len(_distinct(column.values[:200])) <= 2 and len(_distinct(column.values)) == 2


def several_labels(column: Column) -> tuple[str, ...]:
    """Its labels, if it has from three to a few dozen, which repeat. Numbers must be whole."""
    if column.kind == "date" or len(_distinct(column.values[:200])) > _MOST_LABELS:
        return ()
    values = _distinct(column.values)
    is_few = 2 < len(values) <= min(_MOST_LABELS, len(column.values) / 2)
    return tuple(_label(column, v) for v in values) if is_few and not (values % 1).any() else ()


def class_labels(column: Column, positive: str | None = None) -> tuple[str, str]:
    """The names of class 0 and class 1."""
    other, chosen = _class_values(column, positive)
    return THE_REST if other is None else _label(column, other), _label(column, chosen)


def points_of(table: Table, roles: Roles) -> Points:
    numeric = [*roles.x, *([] if roles.classes else [roles.y]), *roles.error_bars]
    for column in (table.columns[i] for i in numeric):
        if column.kind == "text":
            advice = " For two classes, fit classes instead." if len(column.labels) == 2 else ""
            raise ColumnError(f"The column “{column.name}” holds text, not numbers.{advice}")
    inputs = [table.columns[i].values for i in roles.x]
    x = inputs[0][None] if len(inputs) == 1 else np.stack(inputs)
    y = table.columns[roles.y].values
    if roles.classes:
        second = _class_values(table.columns[roles.y], roles.positive)[1]
        return Points(x, np.where(np.isfinite(y), y == second, np.nan))
    return Points(x, y, *(table.columns[index].values for index in roles.error_bars))


def describe_skipped(table: Table, roles: Roles, rows: Indices) -> str:
    """Which lines the fit passes over, and why."""
    listed = [
        f"line {table.lines[row]} ({_fault(table, roles, row)})" for row in rows[:_LISTED_ROWS]
    ]
    more = f" and {len(rows) - _LISTED_ROWS:,} more" if len(rows) > _LISTED_ROWS else ""
    return f"Skipped {len(rows):,} row{'s' if len(rows) > 1 else ''}: {', '.join(listed)}{more}."


def _fault(table: Table, roles: Roles, row: int) -> str:
    for index in (*roles.x, roles.y, *roles.error_bars):
        name, value = table.columns[index].name, table.columns[index].values[row]
        if np.isnan(value):
            return f"no number for {name}"
        if abs(value) >= LARGEST_VALUE:
            size = "infinite" if np.isinf(value) else f"past the limit of {LARGEST_VALUE:g}"
            return f"{name} is {size}"
    value = table.columns[roles.error_bars[0]].values[row]
    if value >= SMALLEST_VALUE:
        return "σx is negative"
    return f"σ is below the limit of {SMALLEST_VALUE:g}" if value > 0 else "σ is not positive"


def _class_values(column: Column, positive: str | None) -> tuple[float | None, float]:
    """The values of class 0, or None if it has several, and of class 1."""
    values = _distinct(column.values).tolist()
    if column.kind != "text" and set(values[:3]) <= {0.0, 1.0}:
        values = [0.0, 1.0]
    if len(values) < 2 or (len(values) > 2 and positive is None):
        count = f"{len(values):,} different values" if len(values) > 2 else "only one"
        fault = f"Classes need a column of two labels, and “{column.name}” has {count}."
        raise (SeveralLabelsError if several_labels(column) else ColumnError)(fault)
    chosen = values.pop(1 if positive is None else _position(column, values, positive))
    return values[0] if len(values) == 1 else None, chosen


def _position(column: Column, values: list[float], label: str) -> int:
    if column.kind != "text":
        with suppress(ValueError):  # so that 2.0 is 2
            label = _label(column, float(label))
    try:
        return matching_labels([_label(column, v) for v in values], label, f"“{column.name}”")[0]
    except FitError as error:
        raise ColumnError(str(error)) from None


def _label(column: Column, value: float) -> str:
    return column.labels[int(value)] if column.kind == "text" else f"{value:.15g}"


def _several_label_column(table: Table) -> int | None:
    """The last, with text before numbers."""
    found = [i for i, c in enumerate(table.columns) if several_labels(c)]
    return max(found, key=lambda i: (table.columns[i].kind == "text", i), default=None)


def _column_with_label(table: Table, label: str, taken: tuple[int, ...]) -> int | None:
    """The last column of labels that has this one; else the last of text, or of any labels."""
    columns = table.columns
    found = [
        index
        for index, column in enumerate(columns)
        if index not in taken
        and (column.kind == "text" or has_two_labels(column) or several_labels(column))
    ]
    for index in reversed(found):
        with suppress(ColumnError):
            _class_values(columns[index], label)
            return index
    return max(found, key=lambda index: (columns[index].kind == "text", index), default=None)


def _distinct(values: Floats) -> Floats:
    finite = values[np.isfinite(values)]
    ends = np.unique([finite.min(), finite.max()]) if len(finite) else finite
    return ends if np.isin(finite, ends).all() else np.unique(finite)


def _kind(column: Column, is_sigma: bool) -> str:
    is_empty = column.kind != "text" and not _is_plottable(column)
    return "taken as σ" if is_sigma else "empty" if is_empty else column.kind


def _is_plottable(column: Column) -> bool:
    return column.kind != "text" and (not len(column.values) or not np.isnan(column.values).all())


def _counts_rows(column: Column) -> bool:
    values = column.values
    measured = column.unit or _UNIT.search(column.name) or column.name.casefold() in _QUANTITIES
    if measured or column.kind != "number" or len(values) < 2 or values[0] not in (0, 1):
        return False
    return bool(values[-1] - values[0] == len(values) - 1 and (np.diff(values) == 1).all())
