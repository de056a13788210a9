"""Which columns a table opens on: x is what was set or swept, and y is what was measured.

The choice goes by names and by how each column is laid out, and never by how well a pair fits.
"""

from dataclasses import replace
from enum import IntEnum
from itertools import islice

import numpy as np

from app.document import column_names as names
from app.document.column_traits import Traits
from app.document.columns import Roles
from app.document.formula_columns import DATE, ROW, ColumnError, ColumnKey, column_of, spelling
from app.document.table import Column, Table
from core.numerics.caching import cached_on_data
lazy from app.document.labels import (
    class_labels,
    column_with_label,
    has_two_labels,
    label_column,
    several_label_column,
    several_labels,
)

_CLASS_NAMES = ("class", "label", "species", "variety", "category", "target")
_DATE_PARTS = (
    (("year", "yr", "yyyy", "jahr"), 1, 9999),
    (("month", "mon", "mo", "mm", "monat"), 1, 12),
    (("day", "dy", "dd", "tag"), 1, 31),
    (("hour", "hr", "hh"), 0, 24),
    (("minute", "min"), 0, 59),
)
_QUANTITIES = names.TIME + names.SET + names.SET_OR_MEASURED + names.MEASURED
_FEWEST_LEVELS = 4  # that can show a curve's shape
_CERTAIN = 30.0
_TRIED_AS_X, _Y_WEIGHT = 3, 0.7  # what suits y is less sure than what suits x
_MOST_COMPARED = 100  # columns; each is compared with every other


class _Use(IntEnum):
    """Each kind is used only if there are too few columns of the kinds before it."""

    VARIABLE = 0
    NUMBERING = 1  # 1, 2, 3 under a name that says nothing
    COUNTER = 2
    LABEL = 3  # a subject's number, or a part of a date
    ERROR = 4
    CONSTANT = 5


def default_roles(
    table: Table,
    x: tuple[ColumnKey, ...] = (),
    y: ColumnKey | None = None,
    taken: tuple[ColumnKey | None, ...] = (),
    classes: bool = False,
    positive: str | None = None,
) -> Roles:
    """Fill in x and y, where they are not given, from the columns that are not `taken`."""
    if classes and y is None:
        y = _class_column(table, x, positive)
    free = {key: each for key, each in _plottable(table).items() if key not in (*x, y, *taken)}
    needed = (not x) + (y is None)
    if len(free) < needed:
        raise _too_few_columns(table, taken)
    uses = _uses(table, free) if needed else {}
    usable = sorted(uses, key=uses.__getitem__)[
        : max(needed, [*uses.values()].count(_Use.VARIABLE))
    ]
    pool = {key: each for key, each in free.items() if key in usable}
    if not x and classes and y is not None:
        x = _class_inputs(table, pool, y)
    if not x or y is None:
        x, y = _best_pair(table, pool, x, y)
    if positive is not None:  # as the column spells it
        positive = class_labels(column_of(table, y), positive)[1]
    return Roles(x, y, classes=classes, positive=positive)


def with_error_bars(table: Table, roles: Roles) -> Roles:
    """With the column that is plainly y's error bar as σ, or else with none."""
    sigma = None if roles.classes else _error_column(table, roles.y)
    if sigma is None or sigma in roles.x:
        return replace(roles, sigma=None, sigma_x=None)
    return replace(roles, sigma=sigma)


@cached_on_data(1)
def could_have_error_bars(table: Table, roles: Roles) -> bool:
    """Whether a spare column is mostly positive, and is not a counter or a label."""
    spare = {key: each for key, each in _plottable(table).items() if key not in roles.keys}
    uses = _uses(table, spare)
    is_number = (_Use.VARIABLE, _Use.ERROR, _Use.CONSTANT)
    return not roles.classes and any(
        uses[key] in is_number and each.column.kind == "number" and (each.head > 0).mean() > 0.5
        for key, each in spare.items()
        if len(each.head)
    )


def like_columns(table: Table, roles: Roles) -> tuple[ColumnKey, ...]:
    """y, and every other column of measurements in its unit."""
    unit, taken = column_of(table, roles.y).written_unit, (*roles.x, *roles.groups, roles.y)
    others: dict[ColumnKey, Traits] = {
        index: Traits(each)
        for index, each in enumerate(table.columns)
        if index not in taken and each.kind == "number" and each.written_unit == unit
    }
    uses = _uses(table, others)
    return roles.y, *(key for key in others if uses[key] == _Use.VARIABLE)


def class_roles(table: Table) -> Roles:
    """Classes from a column of two labels; else from one of several, the first against the rest."""
    y = several_label_column(table) if label_column(table) is None else None
    return with_first_label(table, default_roles(table, y=y, classes=True))


def with_first_label(table: Table, roles: Roles) -> Roles:
    """For a newly chosen y: if it holds several labels, the first is class 1."""
    labels = several_labels(column_of(table, roles.y)) if roles.classes else ()
    return replace(roles, positive=labels[0] if labels else None)


def curve_roles(table: Table) -> Roles:
    return with_error_bars(table, default_roles(table))


def first_roles(table: Table) -> Roles:
    """A curve if there are columns for one; else classes; else one column against its row.

    Several measurements followed by a column such as “species” are classes too.
    """
    last, plottable = table.columns[-1], _plottable(table)
    has_labels = last.kind == "text" and bool(several_labels(last))
    is_named = has_labels and last.name.casefold() in _CLASS_NAMES
    if is_named and [*_uses(table, plottable).values()].count(_Use.VARIABLE) > 2:
        return with_first_label(table, default_roles(table, y=len(table.columns) - 1, classes=True))
    if len(plottable) == 1 and len(table.columns) == 1 and len(table.lines) > 2:
        return Roles((ROW,), 0)
    if len(plottable) < 2 and (has_labels or label_column(table) is not None):
        return class_roles(table)
    return curve_roles(table)


def _best_pair(
    table: Table, pool: dict[ColumnKey, Traits], x: tuple[ColumnKey, ...], y: ColumnKey | None
) -> tuple[tuple[ColumnKey, ...], ColumnKey]:
    fixed, first = _traits_of_subjects(table, pool), next(iter(pool))
    has_bars = {key for key in pool if _error_column(table, key) is not None}

    def as_x(key: ColumnKey) -> float:
        return _x_score(pool[key]) + _total(
            (1.8, key == first), (-2, key in fixed), (-4, key in has_bars)
        )

    def as_y(key: ColumnKey, x: ColumnKey) -> float:
        swept = pool.get(x) or Traits(column_of(table, x))
        return _y_score(pool[key], swept) + _total((5, key in has_bars), (-6, key in fixed))

    if y is not None:
        return (max(pool, key=as_x),), y
    if x:
        return x, max(pool, key=lambda key: as_y(key, x[0]))
    likely = sorted(pool, key=as_x, reverse=True)[:_TRIED_AS_X]
    pairs = ((one, other) for one in likely for other in pool if other != one)
    one, other = max(pairs, key=lambda pair: as_x(pair[0]) + _Y_WEIGHT * as_y(pair[1], pair[0]))
    return (one,), other


def _class_column(table: Table, x: tuple[ColumnKey, ...], positive: str | None) -> int | None:
    columns = table.columns
    named = next((i for i, c in enumerate(columns) if _is(c, "y") and i not in x), None)
    if named is not None and (positive is not None or has_two_labels(columns[named])):
        return named
    found = None if positive is None else column_with_label(table, positive, x)
    # Failing all, the last column, so that its fault is named.
    choices = found, label_column(table, x), named, len(columns) - 1
    return next(each for each in choices if each is not None)


def _class_inputs(
    table: Table, pool: dict[ColumnKey, Traits], y: ColumnKey
) -> tuple[ColumnKey, ...]:
    labels = column_of(table, y)
    named = [key for key, each in pool.items() if _is(each.column, "x") and _is(labels, "y")]
    return tuple(named[:1] or [*pool][: 2 if len(pool) == 2 or several_labels(labels) else 1])


def _plottable(table: Table) -> dict[ColumnKey, Traits]:
    """The columns of numbers or dates, after the date that their parts make, if there is one."""
    every = ((i, Traits(each)) for i, each in enumerate(table.columns) if each.has_numbers)
    found: dict[ColumnKey, Traits] = dict(islice(every, _MOST_COMPARED))
    parts = _date_parts(found)
    others = (each for key, each in found.items() if key not in parts)
    if len(parts) > 1 and len(found) > len(parts) and not any(map(_is_a_date, others)):
        formula = f"{DATE}({', '.join(spelling(table, int(key)) for key in parts)})"
        return {formula: Traits(column_of(table, formula)), **found}
    return found


def _date_parts(columns: dict[ColumnKey, Traits]) -> list[ColumnKey]:
    """The year, the month and so on, as far as they go."""
    parts = []
    for words, low, high in _DATE_PARTS:
        fitting = (
            k for k, c in columns.items() if _is(c.column, *words) and c.is_within(low, high)
        )
        if (key := next(fitting, None)) is None:
            break
        parts.append(key)
    return parts


def _uses(table: Table, columns: dict[ColumnKey, Traits]) -> dict[ColumnKey, _Use]:
    compared = table.columns[:_MOST_COMPARED]
    parts = _date_parts(columns) if any(map(_is_a_date, columns.values())) else []

    def use(key: ColumnKey, each: Traits) -> _Use:
        name = each.column.name
        if each.is_constant:
            return _Use.CONSTANT
        if names.is_bare_error(name) or any(names.is_error_of(name, c.name) for c in compared):
            return _Use.ERROR
        if key in parts:
            return _Use.LABEL
        if _is_identifier(each):
            return _Use.LABEL if each.level_count < len(each.head) else _Use.COUNTER
        is_quantity = _is(each.column, "x", "y") or names.says(name, _QUANTITIES)
        is_named = is_quantity or each.column.written_unit or each.column.kind == "date"
        return _Use.NUMBERING if each.is_numbering and not is_named else _Use.VARIABLE

    return {key: use(key, each) for key, each in columns.items()}


def _is_identifier(each: Traits) -> bool:
    if not names.is_identifier(each.column.name):
        return False
    if names.says(each.column.name, names.MAY_COUNT):  # “cell number” may be a measurement
        return each.is_whole and (each.is_numbering or (each.is_regular and each.is_swept))
    return each.is_whole or each.column.kind == "text"


def _traits_of_subjects(table: Table, pool: dict[ColumnKey, Traits]) -> set[ColumnKey]:
    """Such as a body weight, in a table with many rows for each patient."""
    columns = map(Traits, table.columns[:_MOST_COMPARED])
    subjects = [each for each in columns if _is_identifier(each) and each.level_count > 1]
    return {key for key, each in pool.items() if any(map(each.is_fixed_by, subjects))}


def _x_score(each: Traits) -> float:
    column = each.column
    if _is(column, "x"):
        return _CERTAIN
    named = (
        (-_CERTAIN, _is(column, "y")),
        (5.0, _is_a_date(each)),
        (2.0, names.says(column.name, names.ORDINAL)),  # it gives way to a clock
        (4.0, names.says(column.name, names.TIME)),
        (3.0, names.says(column.name, names.SET)),
        (-2.0, names.says(column.name, names.MEASURED)),
        (1.0, names.says(column.name, names.SET_OR_MEASURED)),
    )
    laid_out = (
        (1.0, each.is_swept),
        (1.5, each.is_regular),
        (1.2, each.is_replicated),
        (-4.0, each.level_count < min(_FEWEST_LEVELS, len(each.head) / 2)),
    )
    by_name = next((score for score, holds in named if holds), 0.0)
    if 0 < by_name < 5 and not (each.is_swept or each.is_replicated):
        by_name /= 2  # a time or a distance in no order may well be what was measured
    return by_name + _total(*laid_out)


def _y_score(each: Traits, x: Traits) -> float:
    """Equal scores go to the column that comes first."""
    name = each.column.name
    is_set = each.column.kind == "date" or names.says(name, names.TIME + names.SET)
    is_namesake = names.shares_a_stem(name, x.column.name)
    is_copy = (is_namesake and each.moves_with(x)) or (is_set and each.is_rescaled(x))
    return _total(
        (_CERTAIN, _is(each.column, "y")),
        (-_CERTAIN, _is(each.column, "x")),
        (2.0, names.says(name, names.MEASURED)),
        (-2.0, is_set),
        (-3.0, names.says(name, names.REFERENCE)),
        (-6.0, is_copy),
        (-2.5, each.is_replicated or each.is_regular or each.has_blocks),
        (-2.5, each.level_count < min(_FEWEST_LEVELS, len(each.head) / 2)),
        (-3.0, each.missing_share > 0.5),
    )


def _total(*evidence: tuple[float, bool]) -> float:
    return sum(score for score, holds in evidence if holds)


def _error_column(table: Table, key: ColumnKey) -> int | None:
    """A positive column that is named after this one, or follows it with a name such as “sd”."""
    if isinstance(key, str):
        return None
    own, first = table.columns[key], max(key - _MOST_COMPARED, 0)
    for index, column in enumerate(table.columns[first : key + _MOST_COMPARED], first):
        follows = index == key + 1 and names.is_bare_error(column.name)
        if column.kind == "number" and (follows or names.is_error_of(column.name, own.name)):
            is_in_same_unit = len({column.written_unit, own.written_unit} - {""}) < 2
            if is_in_same_unit and (column.values[np.isfinite(own.values)] > 0).all():
                return index
    return None


def _is(column: Column, *words: str) -> bool:
    found = names.words_of(column.name)
    return len(found) == 1 and found[0] in words


def _is_a_date(each: Traits) -> bool:
    """Or a year with decimals."""
    is_decimal = names.says(each.column.name, ("date", "decimal")) and not each.is_whole
    return each.column.kind == "date" or is_decimal


def _too_few_columns(table: Table, taken: tuple[ColumnKey | None, ...]) -> ColumnError:
    def kind(index: int, column: Column) -> str:
        is_empty = column.kind != "text" and not column.has_numbers
        return "taken" if index in taken else "empty" if is_empty else column.kind

    found = ", ".join(f"“{c.name}” ({kind(i, c)})" for i, c in enumerate(table.columns[:8]))
    return ColumnError(f"A fit needs two columns of numbers or dates, and this has: {found}.")
