"""From a project to its fit and its best models, for the window and the command line alike."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from app.document.columns import Roles, describe_skipped
from app.document.model_spec import ModelSpec
from app.document.project import Project
from app.document.table import Table
from core import FitError, FitResult, Polynomial
from core.data.dataset import BasePoints
from core.fitting import FitProblem
from core.functions.predictor import Fit
from core.groups import GroupsProblem, GroupsResult
from core.models import Normal, Ridge
from core.models.candidate import Candidate
from core.numerics.caching import cached_on_data
lazy from core.selection.best import best_models
lazy from core.selection.groups import best_models_of_groups


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(FitResult):
    """A fit result, with the project that it is of. With groups, it is that of one of them."""

    project: Project
    groups: GroupsResult | None = None
    group: int = 0  # its own position among them

    @property
    def group_name(self) -> str:
        return self.groups.names[self.group] if self.groups else ""

    def of_group(self, group: int) -> Analysis | None:
        """None if that group has no fit."""
        if self.groups is None or group == self.group:
            return self
        result = self.groups.results[group] if group < len(self.groups.results) else None
        if not isinstance(result, FitResult):
            return None
        return _with_project(result, self.project, self.groups, group)

    @property
    def of_each_group(self) -> list[Analysis]:
        """Of those that have a fit; without groups, itself alone."""
        before, after = self._others
        return [*before, self, *after]

    @cached_property
    def _others(self) -> list[list[Analysis]]:
        """Without itself, or only the garbage collector could free it."""
        count = len(self.groups.names) if self.groups else 1
        sides = range(self.group), range(self.group + 1, count)
        return [list(filter(None, map(self.of_group, side))) for side in sides]


@dataclass(frozen=True, eq=False)
class Failure:
    """Why a project has no fit."""

    project: Project
    error: FitError


def problem_of(project: Project, group: int = 0) -> FitProblem:
    """With groups, that of one of them alone."""
    groups = groups_problem_of(project)
    return groups.parts()[group] if groups else _whole_problem(project)


def groups_problem_of(project: Project) -> GroupsProblem | None:
    if not project.roles.has_groups:
        return None
    return GroupsProblem(_whole_problem(project), project.group_names)


def _whole_problem(project: Project) -> FitProblem:
    skipped = _skipped_notice(project.data.base, project.source.table, project.roles)
    level, candidates = project.options.level, project.candidates if project.has_winner else ()
    return FitProblem(
        project.model,
        project.data,
        project.names,
        level,
        skipped,
        candidates,
        project.source.population,
    )


def analyse(project: Project) -> Analysis:
    """The final analysis. Raises FitError if there is none."""
    groups = groups_problem_of(project)
    if groups:
        return _first_fitted(groups.solve(), project)
    return _with_project(problem_of(project).solve(), project)


def analyse_in_stages(
    project: Project, anchor: Fit | None, pause: Callable[[], None]
) -> Iterator[Analysis | Failure]:
    """As `FitProblem.stages`."""
    try:
        if groups := groups_problem_of(project):
            for results in groups.stages(pause, anchor is not None):
                yield _first_fitted(results, project)
        else:
            for result in problem_of(project).stages(pause, anchor):
                yield _with_project(result, project)
    except FitError as error:
        yield Failure(project, error)


def descended(analysis: Analysis, steps: int | None) -> Analysis:
    """With the weights at which descent stops, in each group."""
    settings, groups = analysis.project.descent, analysis.groups
    if groups is None:
        return analysis.descend(settings, steps)
    return _first_fitted(groups.each(lambda r: r.descend(settings, steps)), analysis.project)


def final_analyses(pins: Iterable[Project], known: dict[Project, Analysis]) -> Iterator[Analysis]:
    for pin in pins:
        with suppress(FitError):
            yield known.get(pin) or analyse(pin)


def rank(
    project: Project, family: str | None = None, laws: bool = True, quick: bool = False
) -> tuple[Candidate, ...]:
    """With groups, one model for all. With `quick`, few of them are heard."""
    # These are not needed for a start on an example.
    unweighted = project.with_spec(replace(project.spec, noise=None))
    unweighted = unweighted.with_options(penalty=Ridge.name)
    if groups := groups_problem_of(unweighted):
        return best_models_of_groups(groups.parts(), family, laws, quick)
    return best_models(problem_of(unweighted), family, laws)


def with_best(project: Project, laws: bool = True, quick: bool = False) -> Project:
    """The project with its best model; with a line, if there is nothing to fit."""
    try:
        return project.with_winner(rank(project, None, laws, quick))
    except FitError:
        return project.with_spec(ModelSpec.of(Polynomial(1)))


def with_first_fit(project: Project) -> Project:
    """With a model that is quick to choose, to show until the search is done."""
    if project.roles.classes:
        return project.with_spec(ModelSpec(Polynomial(1), None))
    first = with_best(project.with_options(noise=Normal.name), laws=False, quick=True)
    return replace(project, spec=first.spec)


def _with_project(
    result: FitResult, project: Project, groups: GroupsResult | None = None, group: int = 0
) -> Analysis:
    own = {field.name: getattr(result, field.name) for field in fields(result)}
    return Analysis(**own, project=project, groups=groups, group=group)


def _first_fitted(groups: GroupsResult, project: Project) -> Analysis:
    fitted = ((k, each) for k, each in enumerate(groups.results) if isinstance(each, FitResult))
    group, result = next(fitted)
    return _with_project(result, project, groups, group)


@cached_on_data(1)
def _skipped_notice(base: BasePoints, table: Table, roles: Roles) -> tuple[str, ...]:
    if base.usable.all():
        return ()
    return (describe_skipped(table, roles, np.flatnonzero(~base.usable)),)
