"""Projects whose points are made up: samples of a population, and the empty canvas."""

from dataclasses import replace
from typing import Any

import numpy as np

from app.document.columns import Roles
from app.document.model_spec import ModelSpec
from app.document.project import Project
from app.document.source import Source
from app.document.table import Column, Table
from core.data.dataset import BasePoints
from core.data.population import Population
from core.formula.inputs import symbols
from core.functions.bases import Gaussian
from core.numerics.arrays import Floats


def generated(
    name: str, hint: str, columns: dict[str, Floats], classes: bool = False, **settings: Any
) -> Project:
    """A project on made-up columns, the last of which is y."""
    table = _table(name, columns)
    roles = Roles(tuple(range(len(columns) - 1)), len(columns) - 1, classes=classes)
    return Project.of(Source(table, measured=False, hint=hint), roles, **settings)


def sampled(
    name: str, hint: str, population: Population, x_name: str = "", **settings: Any
) -> Project:
    points, classes = population.draw(), population.has_classes
    names = *([x_name] if x_name else symbols(len(points.x))), "class" if classes else "y"
    project = generated(
        name, hint, dict(zip(names, (*points.x, points.y), strict=True)), classes, **settings
    )
    return replace(project, source=replace(project.source, population=population))


def _table(name: str, columns: dict[str, Floats]) -> Table:
    made = tuple(
        Column(title, np.asarray(values, dtype=float)) for title, values in columns.items()
    )
    return Table(name, made, np.arange(len(made[0].values)) + 1)


def blank(inputs: int = 1, classes: bool = False) -> Project:
    """A project with no points. It has two inputs only for classes."""
    names = ["x1", "x2"] if classes and inputs == 2 else ["x"]
    columns: dict[str, Floats] = dict.fromkeys([*names, "class" if classes else "y"], np.empty(0))
    spec = ModelSpec.of(Gaussian(5 if classes else 9))
    return generated("Untitled", "", columns, classes, spec=spec)


def drawn_from(project: Project, population: Population) -> Project:
    """The same settings on another sample. Pins without edits are fitted to it too."""
    old, points = project.source, population.draw()
    table = _table(
        old.table.name,
        dict(zip((*project.names, project.y_column.title), (*points.x, points.y), strict=True)),
    )
    source = replace(old, table=table, population=population)
    if old.population and population != replace(
        old.population, seed=population.seed, count=population.count
    ):
        source = replace(source, axes=object())
    base = BasePoints(points)
    pins = (pin.with_base(source, project.roles, base) for pin in project.pins if not pin.edits)
    return replace(project.with_base(source, project.roles, base), pins=tuple(pins))


def cleared(project: Project) -> Project:
    """An empty canvas of the same kind. Settings made for a file do not carry over."""
    empty = blank(min(project.data.inputs, 2), project.roles.classes)
    if project.source.measured:
        return empty
    kept = replace(project.for_other_data(), figure=project.figure.unnamed())
    return replace(kept, source=empty.source, roles=empty.roles, data=empty.data, pins=())
