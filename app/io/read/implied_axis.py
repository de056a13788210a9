"""Make the column that a file implies by stating its start and its step."""

import re
from collections.abc import Sequence

import numpy as np

from app.document.table import Column
from app.io.read.layout import Layout

_VALUE = (
    r"(?: ?[(\[](?P<unit>\w+)[)\]])?[\s:=,;]+(?P<number>[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)"
    r" ?(?P<suffix>[^\W\d]*)[\s,;]*"
)
_AXIS = r"(?:(?P<axis>[^\W\d_]{3,})|[xt])"
_START = re.compile(rf"\W*(?:[xt][ _]?)?(?:start|origin|(?<=[xt])0)(?: {_AXIS})?{_VALUE}", re.I)
_STEP = re.compile(
    rf"\W*(?:\w+ |[xt]_?)?(?:increment|step|interval|delta|dt)(?:[ _]?{_AXIS})?{_VALUE}", re.I
)
_TIME = re.compile(r"time|zeit|temps|^t\b", re.I)


def implied_axis(layout: Layout, columns: Sequence[Column]) -> Column | None:
    """Return start + step × row, unless a column holds it already."""
    names = layout.header.names
    stated = [" ".join(row.filled) for row in layout.above]
    stated += map(" ".join, zip(names, layout.above[-1].cells if names else (), strict=False))
    start, step = (
        next(filter(None, map(p.fullmatch, stated[::-1])), None) for p in (_START, _STEP)
    )
    if not start or not step:
        return None
    first, size = (float(match["number"].replace(",", ".")) for match in (start, step))
    start_unit, unit = (match["unit"] or match["suffix"] for match in (start, step))
    name = (start["axis"] or "time").capitalize()
    if not size or (first and start_unit != unit):
        return None
    for column in (column for column in columns if not np.isnan(column.values).all()):
        named = name.lower() in column.name.lower() or _TIME.search(column.name)
        same_step = len(column.values) > 1 and np.allclose(
            abs(np.diff(column.values)), abs(size), 0.05, 0
        )
        if named or same_step or column.kind == "date" or column.unit == "s":
            return None
    return Column(name, first + size * np.arange(len(columns[0].values)), unit=unit)
