"""Checks of a dataset before it is fitted: where the function has a value, and underflow."""

from dataclasses import replace

import numpy as np

from core.data.dataset import BaseRows, Dataset
from core.data.points import SMALLEST_VALUE
from core.errors import FitError
from core.functions.function import Function
from core.numerics.caching import cached_on_data
from core.numerics.progress import blocks

_MOST_LISTED = 4


@cached_on_data(2)
def where_defined(data: Dataset, function: Function, names: tuple[str, ...]) -> Dataset:
    """The data without the points at which a typed formula has no value."""
    function.check_names(names)
    edited = function.defined(data.edited.x, names)
    if edited is None:
        return data
    base_rows = _rows_where_defined(data.base_rows, function, names)
    if base_rows == data.base_rows and edited.all():
        return data
    return replace(data, base_rows=base_rows).excluding(data.edited_rows[~edited])


@cached_on_data(2)
def _rows_where_defined(
    base_rows: BaseRows, function: Function, names: tuple[str, ...]
) -> BaseRows:
    x, outside = base_rows.base.points.x, base_rows.used.copy()
    for rows in blocks(len(outside), 8):
        outside[rows] &= ~np.asarray(function.defined(x[:, rows], names))
    return replace(base_rows, excluded=base_rows.excluded.plus(np.flatnonzero(outside)))


def undefined_notice(data: Dataset, defined: Dataset) -> tuple[str, ...]:
    """Names the points that `where_defined` left out."""
    if defined is data:
        return ()
    rows = defined.base_rows.excluded.minus(data.base_rows.excluded.rows).rows
    places = [", ".join(f"{v:.6g}" for v in data.point(r).x[:, 0]) for r in rows[:_MOST_LISTED]]
    listed = "; ".join([*places, "…"] if len(rows) > _MOST_LISTED else places)
    points = "1 point, which is" if len(rows) == 1 else f"{len(rows):,} points, which are"
    notice = f"The formula has no value, or too large a one, at {points} left out: x = {listed}."
    return (notice,) if len(rows) else ()


def check_magnitudes(data: Dataset, names: tuple[str, ...]) -> None:
    """Refuse a column whose fitted values are all so small that their squares underflow."""
    edited = data.edited[data.edited_used]
    columns = zip([*names, "y"], [*edited.x, edited.y], _magnitudes(data.base_rows), strict=True)
    for name, values, size in columns:
        if 0 < np.abs(values).max(initial=size) < SMALLEST_VALUE:
            raise FitError(
                f"Every value of {name} is smaller than the limit of {SMALLEST_VALUE:g}. "
                "Give it in a smaller unit."
            )


@cached_on_data(2)
def _magnitudes(base_rows: BaseRows) -> list[float]:
    """Of each x and of y: the largest size, or the first that is found within the limit."""
    sizes = []
    for values in (*base_rows.base.points.x, base_rows.base.points.y):
        size = 0.0
        for rows in blocks(len(values), 64):
            size = float(np.abs(values[rows]).max(initial=size, where=base_rows.used[rows]))
            if size >= SMALLEST_VALUE:
                break
        sizes.append(size)
    return sizes
