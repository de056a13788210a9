"""From a project to its fit and its best models, for the window and the command line alike."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

from app.document.columns import Roles, describe_skipped
from app.document.project import ModelSpec, Project
from app.document.table import Table
from core import FitError, FitResult, Polynomial
from core.data.dataset import BasePoints
from core.fitting import FitProblem
from core.functions.predictor import Fit
from core.numerics.caching import cached_on_data

if TYPE_CHECKING:
    from core.selection.search import Candidate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(FitResult):
    """A fit result, with the project that it is of."""

    project: Project


@dataclass(frozen=True, eq=False)
class Failure:
    """Why a project has no fit."""

    project: Project
    error: FitError


def problem_of(project: Project) -> FitProblem:
    skipped = _skipped_notice(project.data.base, project.source.table, project.roles)
    return FitProblem(project.model, project.data, project.names, project.options.level, skipped)


def analyse(project: Project) -> Analysis:
    """The final analysis. Raises FitError if there is none."""
    return _with_project(problem_of(project).solve(), project)


def analyse_in_stages(
    project: Project, anchor: Fit | None, pause: Callable[[], None]
) -> Iterator[Analysis | Failure]:
    """As `FitProblem.stages`."""
    try:
        for result in problem_of(project).stages(pause, anchor):
            yield _with_project(result, project)
    except FitError as error:
        yield Failure(project, error)


def final_analyses(pins: Iterable[Project], known: dict[Project, Analysis]) -> Iterator[Analysis]:
    for pin in pins:
        with suppress(FitError):
            yield known.get(pin) or analyse(pin)


def rank(project: Project, family: str | None = None) -> list["Candidate"]:
    from core.selection.best import best_models  # not needed for a start on an example

    return best_models(problem_of(project), family)


def with_candidate(project: Project, candidate: "Candidate") -> Project:
    """The project with this model, and with scaling on, as in the search."""
    return project.with_spec(ModelSpec(candidate.basis, candidate.lam)).with_options(scale=True)


def with_best(project: Project) -> Project:
    """The project with its best model; with a line, if there is nothing to fit."""
    try:
        return with_candidate(project, rank(project)[0])
    except FitError:
        return project.with_spec(ModelSpec.of(Polynomial(1)))


def _with_project(result: FitResult, project: Project) -> Analysis:
    return Analysis(**{f.name: getattr(result, f.name) for f in fields(result)}, project=project)


@cached_on_data(1)
def _skipped_notice(base: BasePoints, table: Table, roles: Roles) -> tuple[str, ...]:
    if base.usable.all():
        return ()
    return (describe_skipped(table, roles, np.flatnonzero(~base.usable)),)
