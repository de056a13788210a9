"""A project is data and settings. It is frozen: every edit makes a new one."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from app.document.columns import Roles, class_labels, points_of
from app.document.table import Column, ReadOptions, Table
from core.data.dataset import BasePoints, BaseRows, Dataset, RowSet
from core.data.points import Points
from core.descent.optimisers import Batch, Optimiser
from core.functions.bases import FAMILIES, Basis, Gaussian, Polynomial
from core.functions.equation import Equation
from core.numerics.arrays import Floats

EQUATION = "equation"
_FIRST_EQUATION = "a*exp(-x/tau) + c"


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    measured: bool = True  # False for examples and the empty canvas
    path: Path | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    hint: str = ""


@dataclass(frozen=True)
class ModelSpec:
    """The settings that each family keeps to itself."""

    function: Basis | Equation
    lam: float | None = 0.0  # None is automatic

    @staticmethod
    def of(function: Basis | Equation) -> "ModelSpec":
        return ModelSpec(function, function.default_lambda if isinstance(function, Basis) else 0.0)

    @property
    def family(self) -> str:
        return self.function.name if isinstance(self.function, Basis) else EQUATION

    @property
    def basis(self) -> Basis | None:
        return self.function if isinstance(self.function, Basis) else None

    def describe(self) -> str:
        return self.function.describe() if isinstance(self.function, Basis) else self.function.text


@dataclass(frozen=True)
class Options:
    """The settings of the fit that hold for every family."""

    scale: bool = True
    bias: bool = True
    robust: bool = False
    absolute_sigma: bool = False
    level: float = 0.95


@dataclass(frozen=True)
class Descent:
    method: Optimiser = field(default_factory=Batch)
    rate: float | None = None  # None is automatic
    random_start: bool = False


@dataclass(frozen=True, eq=False)
class Project:
    source: Source
    roles: Roles
    data: Dataset
    spec: ModelSpec = field(default_factory=lambda: ModelSpec.of(Gaussian()))
    options: Options = field(default_factory=Options)
    descent: Descent = field(default_factory=Descent)
    other_specs: tuple[ModelSpec, ...] = ()  # of the other families, as they were left
    pins: tuple["Project", ...] = ()

    @staticmethod
    def of(source: Source, roles: Roles, **settings: Any) -> "Project":
        project = Project(source, roles, Dataset.of(points_of(source.table, roles)), **settings)
        return project._with_a_family_that_fits()

    @property
    def x_columns(self) -> list[Column]:
        return [self.source.table.columns[index] for index in self.roles.x]

    @property
    def y_column(self) -> Column:
        return self.source.table.columns[self.roles.y]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.title for column in self.x_columns)

    @property
    def labels(self) -> tuple[str, str]:
        return _labels(self.y_column)

    @property
    def edits(self) -> str:
        """Such as “edited: 1 added, 2 moved”, or nothing."""
        changes = _listed(self.data.changes())
        return f"edited: {changes}" if changes else ""

    @property
    def is_drawable(self) -> bool:
        """Whether a click on the canvas says all there is to say of a point."""
        return self.data.inputs <= 1 + self.roles.classes

    def families(self) -> list[str]:
        """Those that can fit these inputs."""
        names = [
            name for name, family in FAMILIES.items() if family.most_inputs >= self.data.inputs
        ]
        return names if self.roles.classes else [*names, EQUATION]

    def has_same_fit_as(self, other: "Project") -> bool:
        return (self.data, self.spec, self.options) == (other.data, other.spec, other.options)

    def with_data(self, data: Dataset) -> "Project":
        return replace(self, data=data)

    def with_options(self, **changes: Any) -> "Project":
        return replace(self, options=replace(self.options, **changes))

    def with_descent(self, **changes: Any) -> "Project":
        return replace(self, descent=replace(self.descent, **changes))

    def with_lambda(self, lam: float | None) -> "Project":
        return self.with_spec(replace(self.spec, lam=lam))

    def with_function(self, function: Basis | Equation) -> "Project":
        return self.with_spec(replace(self.spec, function=function))

    def with_spec(self, spec: ModelSpec) -> "Project":
        other_specs = tuple(
            kept for kept in (*self.other_specs, self.spec) if kept.family != spec.family
        )
        return replace(self, spec=spec, other_specs=other_specs)

    def with_family(self, family: str) -> "Project":
        kept = next((c for c in (self.spec, *self.other_specs) if c.family == family), None)
        if kept is None:
            kept = ModelSpec.of(
                Equation(_FIRST_EQUATION) if family == EQUATION else FAMILIES[family]()
            )
        return self.with_spec(kept)

    def with_roles(self, roles: Roles) -> "Project":
        """Other columns. Edits and pins stay as far as they still mean the same."""
        old, base = self.data, BasePoints(points_of(self.source.table, roles))
        same_y = (roles.y, roles.classes) == (self.roles.y, self.roles.classes)
        fit_range = old.base_rows.fit_range if roles.x[0] == self.roles.x[0] else None
        if same_y and set(roles.x) <= set(self.roles.x):
            x = old.edited.x[[self.roles.x.index(column) for column in roles.x]]
            edited = Points(x, old.edited.y, _sigma_of_rows(base, old))
            base_rows = replace(old.base_rows, base=base, fit_range=fit_range)
            data = Dataset(base_rows, edited, old.edited_rows)
        else:
            excluded = old.base_rows.excluded.rows
            in_table = RowSet(excluded[excluded < len(base.points)])
            data = Dataset.unedited(BaseRows(base, excluded=in_table, fit_range=fit_range))
        pins = self.pins if same_y and roles.x == self.roles.x else ()
        return replace(self, roles=roles, data=data, pins=pins)._with_a_family_that_fits()

    def with_base(self, source: Source, roles: Roles, base: BasePoints) -> "Project":
        """The same settings on a table that was read again. Edits stay if the points are equal."""
        old = self.data
        if self.has_points(base.points):
            data = replace(old, base_rows=replace(old.base_rows, base=base))
        else:
            data = Dataset.unedited(BaseRows(base, fit_range=old.base_rows.fit_range))
        return replace(self, source=source, roles=roles, data=data)

    def has_points(self, points: Points) -> bool:
        """Whether its columns hold these values, before any edit."""
        own = self.data.base.points
        return all(
            a is b if a is None or b is None else np.array_equal(a, b, equal_nan=True)
            for a, b in ((own.x, points.x), (own.y, points.y), (own.sigma, points.sigma))
        )

    def dropped_from(self, old: "Project") -> str:
        """What `old` has and this lacks, such as “2 pins and the fit range”, or nothing."""
        pins, parts = len(old.pins) - len(self.pins), []
        if pins > 0:
            parts.append("1 pin" if pins == 1 else f"{pins} pins")
        if edits := Counter(old.data.changes()) - Counter(self.data.changes()):
            parts.append(f"your edits ({_listed(edits)})")
        if old.data.base_rows.fit_range and not self.data.base_rows.fit_range:
            parts.append("the fit range")
        return " and ".join(parts)

    def pinned(self) -> "Project":
        return replace(self, pins=(*self.pins, replace(self, pins=(), other_specs=())))

    def unpinned(self, pin: "Project") -> "Project":
        return replace(self, pins=tuple(kept for kept in self.pins if kept is not pin))

    def cleared(self) -> "Project":
        """An empty canvas of the same kind. Settings made for a file do not carry over."""
        empty = blank(min(self.data.inputs, 2), self.roles.classes)
        if self.source.measured:
            return empty
        return replace(self, source=empty.source, roles=empty.roles, data=empty.data, pins=())

    def _with_a_family_that_fits(self) -> "Project":
        if self.spec.family in self.families():
            return self
        return self.with_spec(ModelSpec.of(Polynomial(1)))


_labels = lru_cache(maxsize=2)(class_labels)


def _listed(changes: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in changes.items())


def _sigma_of_rows(base: BasePoints, old: Dataset) -> Floats | None:
    if base.points.sigma is None:
        return None
    in_table = old.edited_rows < len(base.points)
    sigma = np.full(len(in_table), base.typical_sigma)
    sigma[in_table] = base.points.sigma[old.edited_rows[in_table]]
    return sigma


def generated(
    name: str, hint: str, columns: dict[str, Floats], classes: bool = False, **settings: Any
) -> Project:
    """A project on made-up columns, the last of which is y."""
    made = tuple(
        Column(title, np.asarray(values, dtype=float)) for title, values in columns.items()
    )
    table = Table(name, made, np.arange(len(made[0].values)) + 1)
    roles = Roles(tuple(range(len(made) - 1)), len(made) - 1, classes=classes)
    return Project.of(Source(table, measured=False, hint=hint), roles, **settings)


def blank(inputs: int = 1, classes: bool = False) -> Project:
    """Two inputs can only be clicked in for classes."""
    names = ["x1", "x2"] if classes and inputs == 2 else ["x"]
    columns: dict[str, Floats] = dict.fromkeys([*names, "class" if classes else "y"], np.empty(0))
    spec = ModelSpec.of(Gaussian(5 if classes else 9))
    return generated("Untitled", "", columns, classes, spec=spec)
