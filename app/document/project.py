"""A project is data and settings. It is frozen: every edit makes a new one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

import numpy as np

from app.document.columns import Roles, group_names, points_of
from app.document.figure_settings import FigureSettings
from app.document.formula_columns import column_of
from app.document.model_spec import FUNCTION_TYPES, ModelSpec, Options
from app.document.source import Source
from app.document.table import Column, Table
from core.data.dataset import BasePoints, BaseRows, Dataset, RowSet
from core.data.overlay import Overlay
from core.data.points import Points
from core.descent.settings import DescentSettings
from core.functions.bases import Gaussian, Polynomial
from core.functions.function import Function
from core.models import Auto, likelihood_for
from core.models.candidate import Candidate
from core.models.model import Model
from core.models.penalties import PENALTIES, Ridge
from core.numerics.arrays import Floats, Indices
from core.numerics.caching import cached_on_data
lazy from app.document.column_names import common_title
lazy from app.document.labels import class_labels, several_labels
lazy from core.data.groups import split


@dataclass(frozen=True, eq=False)
class Project:
    source: Source
    roles: Roles
    data: Dataset
    spec: ModelSpec = field(default_factory=lambda: ModelSpec.of(Gaussian()))
    options: Options = field(default_factory=Options)
    descent: DescentSettings = field(default_factory=DescentSettings)
    other_specs: tuple[ModelSpec, ...] = ()  # of the other families, as they were left
    pins: tuple[Project, ...] = ()
    candidates: tuple[Candidate, ...] = ()  # of the last search of these points, best first
    figure: FigureSettings = field(default_factory=FigureSettings)

    @staticmethod
    def of(source: Source, roles: Roles, **settings: Any) -> Project:
        if source.measured:
            settings.setdefault("options", Options(noise=Auto.name))
        project = Project(source, roles, Dataset.of(points_of(source.table, roles)), **settings)
        return project._with_a_family_that_fits()

    @property
    def x_columns(self) -> list[Column]:
        return [column_of(self.source.table, key) for key in self.roles.x]

    @property
    def y_column(self) -> Column:
        return column_of(self.source.table, self.roles.y)

    @property
    def error_bar_columns(self) -> list[Column]:
        return [column_of(self.source.table, key) for key in self.roles.error_bars]

    @property
    def group_names(self) -> tuple[str, ...]:
        """None, if the points are not in groups."""
        return _group_names(self.data.base, self.source.table, self.roles)

    def group_title(self, group: int) -> str:
        """Its name; a mere number follows the name of its column, as in “Subject 3”."""
        name, keys = self.group_names[group], self.roles.groups
        column = column_of(self.source.table, keys[0]) if keys else None
        is_bare = column is not None and column.kind == "number" and not self.roles.more_y
        return f"{column.name} {name}" if column and is_bare else name

    def data_of(self, group: int) -> Dataset:
        """Without groups, all the data."""
        return split(self.data, len(self.group_names))[group] if self.group_names else self.data

    @property
    def lines(self) -> Indices:
        """The line in the file of each row of the data."""
        lines = self.source.table.lines
        return np.tile(lines, len(self.roles.every_y)) if self.roles.more_y else lines

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.title for column in self.x_columns)

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of class 0 and class 1; none for a curve."""
        roles = self.roles
        return _labels(self.data.base, self.y_column, roles.positive) if roles.classes else ()

    @property
    def label_choices(self) -> tuple[str, ...]:
        """The labels that could be class 1, where y has more than two."""
        return _choices(self.data.base, self.y_column) if self.roles.positive else ()

    @property
    def mean_title(self) -> str:
        """What the fit predicts."""
        title = self.y_column.title
        if self.roles.more_y:
            return common_title([column_of(self.source.table, y) for y in self.roles.every_y])
        return f"p({title} = {self.labels[1]})" if self.labels else title

    @cached_property
    def model(self) -> Model:
        roles, options = self.roles, self.options
        bars = len(self.data.edited.error_bars)
        noise = self.spec.noise if self.spec.noise and options.noise == Auto.name else options.noise
        likelihood = likelihood_for(roles.classes, noise, bars, options.absolute_sigma)
        penalty = PENALTIES[options.penalty](self.spec.lam)
        return Model(self.spec.function, likelihood, penalty, options.bias, options.scale)

    @property
    def edits(self) -> str:
        """Such as “edited: 1 added, 2 moved”, or nothing."""
        changes = _listed(self.data.changes())
        return f"edited: {changes}" if changes else ""

    @property
    def is_drawable(self) -> bool:
        """Whether a click on the canvas gives all of a new point's values."""
        return self.data.inputs <= 1 + self.roles.classes

    def families(self) -> list[str]:
        """The names of the families that can fit these inputs."""
        return [
            name
            for name, family in FUNCTION_TYPES.items()
            if family.most_inputs >= self.data.inputs
            and (family.is_linear or not self.roles.classes)
        ]

    def has_same_fit_as(self, other: Project) -> bool:
        parts = attrgetter("data", "spec", "options", "candidates")
        return bool(parts(self) == parts(other))

    def differs_only_in_figure(self, other: Project) -> bool:
        rest = attrgetter(*(each.name for each in fields(self) if each.name != "figure"))
        return self.figure != other.figure and rest(self) == rest(other)

    @property
    def has_winner(self) -> bool:
        """Whether the model is the search's own choice."""
        return any(map(self.is_using, self.candidates[:1]))

    @property
    def is_penalised_as_searched(self) -> bool:
        return self.options.penalty == Ridge.name or not self.spec.basis

    def is_using(self, candidate: Candidate) -> bool:
        spec = ModelSpec(candidate.function, candidate.lam, candidate.noise)
        return self.spec == spec and self.is_penalised_as_searched

    def has_same_axes_as(self, other: Project) -> bool:
        roles = replace(self.roles, sigma=other.roles.sigma, sigma_x=other.roles.sigma_x)
        return self.source.axes is other.source.axes and roles == other.roles

    def with_data(self, data: Dataset) -> Project:
        return replace(self, data=data, candidates=self.candidates if data is self.data else ())

    def with_candidate(self, candidate: Candidate) -> Project:
        """With scaling on and ridge, as in the search."""
        spec = ModelSpec(candidate.function, candidate.lam, candidate.noise)
        return self.with_spec(spec).with_options(scale=True, penalty=Ridge.name)

    def with_winner(self, candidates: tuple[Candidate, ...]) -> Project:
        return replace(self, candidates=candidates).with_candidate(candidates[0])

    def with_options(self, **changes: Any) -> Project:
        return replace(self, options=replace(self.options, **changes))

    def with_descent(self, **changes: Any) -> Project:
        return replace(self, descent=replace(self.descent, **changes))

    def with_lambda(self, lam: float | None) -> Project:
        return self.with_spec(ModelSpec(self.spec.function, lam))

    def with_penalty(self, name: str) -> Project:
        spec = replace(self.spec, lam=PENALTIES[name].starting_lambda(self.spec.lam))
        return self.with_spec(spec).with_options(penalty=name)

    def with_function(self, function: Function) -> Project:
        return self.with_spec(ModelSpec(function, self.spec.lam))

    def with_spec(self, spec: ModelSpec) -> Project:
        other_specs = tuple(
            kept for kept in (*self.other_specs, self.spec) if kept.family != spec.family
        )
        return replace(self, spec=spec, other_specs=other_specs)

    def with_family(self, family: str) -> Project:
        kept = next((c for c in (self.spec, *self.other_specs) if c.family == family), None)
        return self.with_spec(kept or ModelSpec.of(FUNCTION_TYPES[family]()))

    def with_setting(self, name: str, value: float) -> Project:
        model = self.model.with_setting(name, value)
        return self.with_spec(ModelSpec(model.function, model.penalty.lam))

    def with_roles(self, roles: Roles) -> Project:
        """Other columns. Edits and pins stay as far as they still mean the same."""
        old, base = self.data, BasePoints(points_of(self.source.table, roles))
        target = attrgetter("every_y", "classes", "positive")
        same_y = target(roles) == target(self.roles)
        fit_range = old.base_rows.fit_range if roles.x[0] == self.roles.x[0] else None
        if same_y and set(roles.x) <= set(self.roles.x):
            x = old.edited.x[[self.roles.x.index(column) for column in roles.x]]
            edited = Points(x, old.edited.y, *_error_bars_of_rows(base, old))
            edited = replace(edited, group=_groups_of_rows(base, old))
            base_rows = replace(old.base_rows, base=base, fit_range=fit_range)
            data = Dataset(base_rows, Overlay.of(edited, old.edited_rows))
        else:
            excluded = old.base_rows.excluded.rows
            in_table = RowSet(excluded[excluded < len(self.source.table.lines)])
            data = Dataset.unedited(BaseRows(base, excluded=in_table, fit_range=fit_range))
        has_same_groups = (roles.groups, roles.replicates) == (
            self.roles.groups,
            self.roles.replicates,
        )
        pins = self.pins if same_y and has_same_groups and roles.x == self.roles.x else ()
        figure = self.figure.following(self.roles, roles)
        return replace(
            self.for_other_data(), roles=roles, data=data, pins=pins, figure=figure
        )._with_a_family_that_fits()

    def with_base(self, source: Source, roles: Roles, base: BasePoints) -> Project:
        """The same settings on a table that was read again. Edits stay if the points are equal."""
        old = self.data
        if self.has_points(base.points):
            data = replace(old, base_rows=replace(old.base_rows, base=base))
            return replace(self, source=source, roles=roles, data=data)
        data = Dataset.unedited(BaseRows(base, fit_range=old.base_rows.fit_range))
        spec = replace(self.spec.for_other_data(), noise=self.spec.noise)
        return replace(self.for_other_data(), source=source, roles=roles, data=data, spec=spec)

    def has_points(self, points: Points) -> bool:
        """Whether its columns hold these values, before any edit."""
        own = self.data.base.points
        ours, theirs = (
            [each.x, each.y, *each.error_bars, *([] if each.group is None else [each.group])]
            for each in (own, points)
        )
        return len(ours) == len(theirs) and all(
            map(partial(np.array_equal, equal_nan=True), ours, theirs, strict=True)
        )

    def dropped_from(self, old: Project) -> str:
        """What `old` has and this lacks, such as “2 pins and the fit range”, or nothing."""
        pins, parts = len(old.pins) - len(self.pins), []
        if pins > 0:
            parts.append("1 pin" if pins == 1 else f"{pins} pins")
        if edits := Counter(old.data.changes()) - Counter(self.data.changes()):
            parts.append(f"your edits ({_listed(edits)})")
        if old.data.base_rows.fit_range and not self.data.base_rows.fit_range:
            parts.append("the fit range")
        return " and ".join(parts)

    def pinned(self) -> Project:
        return replace(self, pins=(*self.pins, replace(self, pins=(), other_specs=())))

    def unpinned(self, pin: Project) -> Project:
        return replace(self, pins=tuple(kept for kept in self.pins if kept is not pin))

    def for_other_data(self) -> Project:
        spec, *others = (each.for_other_data() for each in (self.spec, *self.other_specs))
        return replace(self, spec=spec, other_specs=tuple(others), candidates=())

    def _with_a_family_that_fits(self) -> Project:
        if self.spec.family in self.families():
            return self
        return self.with_spec(ModelSpec.of(Polynomial(1)))


@cached_on_data(1)
def _labels(base: BasePoints, column: Column, positive: str | None) -> tuple[str, str]:
    return class_labels(column, positive)


@cached_on_data(1)
def _choices(base: BasePoints, column: Column) -> tuple[str, ...]:
    return several_labels(column)


@cached_on_data(1)
def _group_names(base: BasePoints, table: Table, roles: Roles) -> tuple[str, ...]:
    return group_names(table, roles)


def _groups_of_rows(base: BasePoints, old: Dataset) -> Floats | None:
    """A point that was added by hand joins the first group."""
    if base.points.group is None:
        return None
    in_table, groups = old.edited_rows < len(base.points), np.zeros(len(old.edited))
    groups[in_table] = base.points.group[old.edited_rows[in_table]]
    return groups


def _listed(changes: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in changes.items())


def _error_bars_of_rows(base: BasePoints, old: Dataset) -> Iterator[Floats]:
    in_table = old.edited_rows < len(base.points)
    for column, typical in zip(base.points.error_bars, base.typical_bars, strict=True):
        bars = np.full(len(in_table), typical)
        bars[in_table] = column[old.edited_rows[in_table]]
        yield bars
