"""Runs Find best fit in the background, and remembers what it chose."""

from collections.abc import Callable
from functools import partial
from weakref import ref

from PySide6.QtCore import QObject

from app.document.model_spec import ModelSpec
from app.document.project import Project
from app.document.source import Source
from app.gui.state.jobs import Jobs, Worker
from app.gui.state.reactive import Observable
from app.pipeline import rank, with_best
from core.models.candidate import Candidate


class Searcher(QObject):
    """`apply` gets the project with the winner, and the undo step that this is to join."""

    pending_step = Observable[object | None]()

    def __init__(self, jobs: Jobs, apply: Callable[[Project, object], None]) -> None:
        super().__init__(jobs)
        self._worker, self._apply = Worker(jobs), apply
        self._found: set[tuple[ref[Source], ModelSpec]] = set()
        self._worker.cancelled.connect(self.stop)

    def find_best(self, project: Project) -> None:
        def receive(candidates: tuple[Candidate, ...]) -> None:
            self._accept(None, project.with_winner(candidates))

        self._worker.run(partial(rank, project), receive, "Finding the best fit")

    def search_again(self, project: Project, step: object) -> None:
        """As a part of the edit that called for it."""
        self.pending_step, accept = step, partial(self._accept, step)
        self._worker.run(partial(with_best, project), accept, "Finding the best fit")

    def remember(self, project: Project) -> None:
        self._found.add((ref(project.source), project.spec))

    def chose(self, project: Project) -> bool:
        """Whether the search, and not the user, chose this model for this table."""
        is_found = (ref(project.source), project.spec) in self._found
        return is_found and project.is_penalised_as_searched

    def stop(self) -> None:
        self._worker.drop()
        self.pending_step = None

    def _accept(self, step: object | None, project: Project) -> None:
        self.remember(project)
        self._apply(project, step)
