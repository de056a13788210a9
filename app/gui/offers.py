"""The one other way to fit a newly opened table that the banner offers, if there is any."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from app.document.columns import Roles
from app.document.formula_columns import ColumnError, column_of
from app.document.grouping import grouping_by, likely_group_column
from app.document.project import Project
from app.gui.state.store import Store
lazy from app.document.carrying import with_same_model
lazy from app.document.default_columns import default_roles
lazy from app.document.labels import label_column

_FEWEST_LABELLED = 4


class Offer(NamedTuple):
    text: str
    button: str = ""
    accept: Callable[[Store], None] = lambda _: None


def offer_for(project: Project, before: Project) -> Offer | None:
    """It may pass over every row, so it is for a worker thread."""
    with suppress(ColumnError):
        return _same_model(project, before) or _groups(project) or _classes(project)
    return None


def _same_model(project: Project, before: Project) -> Offer | None:
    kept = with_same_model(before, project.source)
    if kept is None:
        return None
    text = f"It has the same columns as {before.source.table.name}."
    return Offer(text, "Keep that model", partial(_keep, kept))


def _groups(project: Project) -> Offer | None:
    table, roles = project.source.table, project.roles
    key = None if roles.classes or roles.groups else likely_group_column(table, roles.x[0], roles.y)
    if key is None:
        return None
    count = len(grouping_by(table, (key,)).names)
    text = f"“{column_of(table, key).name}” divides the points into {count:,} groups."
    return Offer(text, "Fit each group", partial(_group_by, key))


def _classes(project: Project) -> Offer | None:
    table, roles = project.source.table, project.roles
    is_open = not (roles.classes or roles.groups) and len(table.lines) >= _FEWEST_LABELLED
    if not is_open or label_column(table) is None:
        return None
    roles = default_roles(table, classes=True)
    text = f"“{column_of(table, roles.y).name}” holds just two values. Are they classes?"
    return Offer(text, "Fit two classes", partial(_change, roles))


def _keep(project: Project, store: Store) -> None:
    store.searcher.stop()
    store.open(project, "Keep the model")


def _group_by(key: int, store: Store) -> None:
    store.change_roles(replace(store.project.roles, groups=(key,)))


def _change(roles: Roles, store: Store) -> None:
    store.change_roles(roles)
