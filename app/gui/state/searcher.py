"""Runs Find best fit in the background, and remembers what it chose."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING
from weakref import ref

from PySide6.QtCore import QObject, Signal

from app.document.project import Project
from app.gui.state.jobs import FRAME_WAIT, Jobs, Worker
from app.gui.state.reactive import Observable
from app.pipeline import rank, with_best, with_candidate

if TYPE_CHECKING:
    from core.selection.search import Candidate


class Searcher(QObject):
    """`apply` gets the project with the winner, and the undo step that this is to join."""

    ranking = Observable[tuple["Candidate", ...]](())
    found = Observable[frozenset[tuple[object, ...]]](frozenset())
    ranked = Signal()

    def __init__(self, jobs: Jobs, apply: Callable[[Project, object], None]) -> None:
        super().__init__(jobs)
        self._worker, self._apply = Worker(jobs), apply
        self.pending_step: object | None = None
        self._worker.cancelled.connect(self.stop)

    def find_best(self, project: Project) -> None:
        def receive(ranking: list["Candidate"]) -> None:
            self._accept(None, with_candidate(project, ranking[0]))
            self.ranking = tuple(ranking)
            self.ranked.emit()

        self._worker.run(partial(rank, project), receive, "Finding the best fit")

    def search_again(self, project: Project, step: object) -> None:
        """Without a ranking, as a part of the edit that called for it."""
        self.pending_step, accept = step, partial(self._accept, step)
        self._worker.run(partial(with_best, project), accept, "Finding the best fit", FRAME_WAIT)

    def remember(self, project: Project) -> None:
        self.found |= {_key(project)[:2], _key(project)}

    def chose(self, project: Project) -> bool:
        """Whether the search, and not the user, chose this model for this table."""
        return _key(project)[:2] in self.found

    def is_best(self, project: Project) -> bool:
        """Whether it also chose it for these columns, and with this bias."""
        return _key(project) in self.found

    def stop(self) -> None:
        self._worker.drop()
        self.pending_step = None

    def _accept(self, step: object | None, project: Project) -> None:
        self.remember(project)
        self._apply(project, step)


def _key(project: Project) -> tuple[object, ...]:
    return ref(project.source), project.spec, project.roles, project.options.bias
