"""A project's settings on another table that has the same columns."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from app.document.columns import Roles, points_of
from app.document.formula_columns import ColumnError, ColumnKey
from app.document.project import Project
from app.document.source import Source
from app.document.table import ReadError
from core.data.dataset import BasePoints


def carried_over(like: Project, source: Source, roles: Roles | None = None) -> Project:
    """Pins are fitted to the new table, except those that would lose a column or their edits."""
    base = cache(lambda columns: BasePoints(points_of(source.table, columns)))
    roles, pins = roles or _same_columns(like, source), []
    for pin in like.pins:
        with suppress(ReadError, ColumnError):
            columns = roles if pin.roles == like.roles else _same_columns(pin, source)
            carried = pin.with_base(source, columns, base(columns))
            if not carried.dropped_from(pin):
                pins.append(carried)
    return replace(like.with_base(source, roles, base(roles)), pins=tuple(pins))


def with_same_model(like: Project, source: Source) -> Project | None:
    """For the next file of a series; None unless it is another file with the same columns."""
    old, new = ([column.title for column in each.table.columns] for each in (like.source, source))
    is_other = not source.paths or source.paths != like.source.paths
    if like.source.measured and is_other and old == new:
        with suppress(ColumnError):
            return replace(carried_over(replace(like, pins=()), source), candidates=())
    return None


def _same_columns(like: Project, source: Source) -> Roles:
    names, old = [column.name for column in source.table.columns], like.roles

    def moved(key: ColumnKey) -> ColumnKey:
        if isinstance(key, str):
            return key
        if (name := like.source.table.columns[key].name) not in names:
            raise ReadError(f"It no longer has the column “{name}”.")
        return names.index(name)

    x, more_y, groups = (tuple(map(moved, keys)) for keys in (old.x, old.more_y, old.groups))
    sigma, sigma_x = (None if key is None else moved(key) for key in (old.sigma, old.sigma_x))
    roles = replace(old, x=x, y=moved(old.y), sigma=sigma, sigma_x=sigma_x)
    return replace(roles, more_y=more_y, groups=groups)
