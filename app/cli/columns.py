"""The columns that a call names, completed by those that were saved, and then by the defaults."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from app.cli.options import UsageError
from app.document.columns import Roles, find_column
from app.document.default_columns import default_roles, with_error_bars
from app.document.formula_columns import ColumnKey
from app.document.table import Table
from core.models import noises_for


def chosen_roles(table: Table, saved: Roles | None, options: Namespace) -> Roles:
    x, every_y, groups = (
        tuple(find_column(table, name) for name in names)
        for names in (options.x, options.y, options.group)
    )
    has_no_bars = _is_none(options.sigma, table)
    sigma, sigma_x = (
        None if name is None else find_column(table, name)
        for name in (None if has_no_bars else options.sigma, options.sigma_x)
    )
    if options.together:
        groups = tuple(dict.fromkeys([len(table.columns) - 1, *groups]))
    named = Roles(x, 0, sigma, options.classify, sigma_x, options.positive)
    named = replace(named, more_y=every_y[1:], replicates=options.replicates, groups=groups)
    y = every_y[0] if every_y else None
    if saved:
        return _completed(table, _over(saved, named, y, has_no_bars), saved.y if y is None else y)
    roles = _completed(table, named, y)
    is_open = y is None and options.sigma is None and not options.classify
    takes_bars = options.noise in (None, *noises_for(1))
    return with_error_bars(table, roles) if is_open and takes_bars else roles


def _over(saved: Roles, named: Roles, y: ColumnKey | None, has_no_bars: bool) -> Roles:
    changes: dict[str, Any] = {name: getattr(named, name) for name in ("x", "groups", "classes")}
    changes = {name: value for name, value in changes.items() if value}
    if y is not None:
        changes |= {"more_y": named.more_y, "replicates": named.replicates}
    if named.positive is not None or y not in (None, saved.y):
        changes["positive"] = named.positive
    for name in ("sigma", "sigma_x"):
        if has_no_bars or getattr(named, name) is not None:
            changes[name] = getattr(named, name)
    return replace(saved, **changes)


def _completed(table: Table, roles: Roles, y: ColumnKey | None) -> Roles:
    if roles.classes and (roles.groups or roles.more_y):
        raise UsageError("Groups need a curve, not classes.")
    taken = (roles.sigma, roles.sigma_x, *roles.more_y, *roles.groups)
    found = default_roles(table, roles.x, y, taken, roles.classes, roles.positive)
    return replace(roles, x=found.x, y=found.y, positive=found.positive)


def _is_none(name: str | None, table: Table) -> bool:
    is_a_column = any(column.name == name for column in table.columns)
    return name is not None and name.casefold() == "none" and not is_a_column
