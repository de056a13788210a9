"""Recognise series that run along rows, and turn them into columns."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from app.document.table import ReadError
from app.io.read.cell_kinds import Kind, is_value, kind_of
from app.io.read.cells import Cells, build_grid
from app.io.read.layout import Layout
from app.io.read.rows import Body
from core.numerics.arrays import Indices

_MAX_SERIES = 20_000
_MIN_POINTS = 3
_MIN_UNEVEN_SWEEP = 5  # fewer values are too often in order by chance
_MIN_BARE_ASPECT = 4  # points for each series, where nothing has a name
_YEAR = re.compile(r"(?:1[89]|20)\d\d")


def runs_along_rows(body: Body) -> bool:
    """Whether the rows are labelled and the columns are not, but are swept or outnumber them."""
    layout, count, names = body.layout, int(np.count_nonzero(body.keep)), body.layout.header.names
    top = names or [column[int(body.keep.argmax())].strip() for column in body.grid.columns]
    labels = _label_columns(layout, top)
    swept = [cell for at, cell in enumerate(top) if cell and at not in labels]
    kinds = set(map(kind_of, swept))
    if len(swept) < _MIN_POINTS or count > _MAX_SERIES or len(kinds) > 1 or not is_value(*kinds):
        return False
    if len({Kind.NUMBER, Kind.DATE, Kind.TIME} & set(layout.block.pattern)) > 1:  # unlike a series
        return False
    # Without a header, a label that follows the numbers is their class, not their name.
    if Kind.TEXT not in takewhile(lambda kind: names or not is_value(kind), layout.block.pattern):
        return not names and count < _MIN_BARE_ASPECT and len(swept) >= _MIN_BARE_ASPECT * count
    if names or len(swept) > count or kinds != {Kind.NUMBER}:
        return True
    numbers = Cells.from_strings(swept).floats
    steps = np.zeros(1) if numbers is None else np.diff(numbers)
    in_order = (steps > 0).all() or (steps < 0).all()
    return bool(in_order and (len(swept) >= _MIN_UNEVEN_SWEEP or np.allclose(steps, steps[0])))


def transpose(body: Body) -> tuple[list[Cells], list[str], Indices]:
    """Return the rows as columns, the header first; their names; and each point's old column."""
    layout, kept = body.layout, np.flatnonzero(body.keep)
    if len(kept) > _MAX_SERIES:
        raise ReadError(f"A table of more than {_MAX_SERIES:,} rows cannot be transposed.")
    rows = [[column[at].strip() for column in body.grid.columns] for at in kept.tolist()]
    if header := list(layout.header.names):
        rows.insert(0, header + [""] * (layout.width - len(header)))
    turned = list(zip(*rows, strict=True))
    labels = _label_columns(layout, rows[0]) or ([0] if header else [])
    choices = [turned[at] for at in labels] or [("",) * len(rows)]
    names = list(max(choices, key=lambda cells: len(set(cells))))
    places = [at for at, cells in enumerate(turned) if at not in labels and any(cells)]
    if not places:
        raise ReadError("The table has only one column, so it cannot be transposed.")
    # The corner cell of such a table says what the rows are, as in `Country,2019,2020`.
    if all(_YEAR.fullmatch(rows[0][at]) for at in places) and not re.search(r"[(\[]", names[0]):
        names[0] = "Year"
    elif all(kind_of(rows[0][at]) == Kind.DATE for at in places):
        names[0] = "Date"
    return build_grid([turned[at] for at in places], len(rows)).columns, names, np.array(places) + 1


def _label_columns(layout: Layout, top: Sequence[str]) -> list[int]:
    """Return the columns of text, unless they have a value in the top row."""
    pairs = zip(layout.block.pattern, map(kind_of, top), strict=False)
    return [at for at, kinds in enumerate(pairs) if max(kinds) == Kind.TEXT]
