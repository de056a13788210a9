"""Columns of labels, as classes."""

from contextlib import suppress

import numpy as np

from app.document.formula_columns import ColumnError, ColumnKey
from app.document.table import Column, Table
from core.data.inputs import THE_REST, matching_labels
from core.errors import FitError
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data

_MOST_LABELS = 30  # a column with more is not offered as classes


class SeveralLabelsError(ColumnError):
    """The column could give classes, if one of its labels were chosen."""


@cached_on_data(1)
def could_be_classes(table: Table) -> bool:
    return label_column(table) is not None or several_label_column(table) is not None


def label_column(table: Table, taken: tuple[ColumnKey, ...] = ()) -> int | None:
    """The last column that holds just two values."""
    for index in reversed(range(len(table.columns))):
        if index not in taken and has_two_labels(table.columns[index]):
            return index
    return None


def several_label_column(table: Table) -> int | None:
    """The last, with text before numbers."""
    found = [i for i, c in enumerate(table.columns) if several_labels(c)]
    return max(found, key=lambda i: (table.columns[i].kind == "text", i), default=None)


def column_with_label(table: Table, label: str, taken: tuple[ColumnKey, ...]) -> int | None:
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


def has_two_labels(column: Column) -> bool:
    return len(_distinct(column.values[:200])) <= 2 and len(_distinct(column.values)) == 2


def several_labels(column: Column) -> tuple[str, ...]:
    """Its labels, if it has from three to a few dozen, which repeat. Numbers must be whole."""
    if column.kind == "date" or len(_distinct(column.values[:200])) > _MOST_LABELS:
        return ()
    values = _distinct(column.values)
    is_few = 2 < len(values) <= min(_MOST_LABELS, len(column.values) / 2)
    return tuple(label_of(column, v) for v in values) if is_few and not (values % 1).any() else ()


def class_labels(column: Column, positive: str | None = None) -> tuple[str, str]:
    """The names of class 0 and class 1."""
    other, chosen = _class_values(column, positive)
    return THE_REST if other is None else label_of(column, other), label_of(column, chosen)


def classes_of(column: Column, positive: str | None) -> Floats:
    """0 or 1 for each row, and NaN where the label is missing."""
    second = _class_values(column, positive)[1]
    return np.where(np.isfinite(column.values), column.values == second, np.nan)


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
            label = label_of(column, float(label))
    try:
        return matching_labels([label_of(column, v) for v in values], label, f"“{column.name}”")[0]
    except FitError as error:
        raise ColumnError(str(error)) from None


def label_of(column: Column, value: float) -> str:
    if column.kind == "date":
        return str(np.datetime64(round(value * 86_400), "s")).removesuffix("T00:00:00")
    return column.labels[int(value)] if column.kind == "text" else f"{value:.15g}"


def _distinct(values: Floats) -> Floats:
    finite = values[np.isfinite(values)]
    ends = np.unique([finite.min(), finite.max()]) if len(finite) else finite
    return ends if np.isin(finite, ends).all() else np.unique(finite)
