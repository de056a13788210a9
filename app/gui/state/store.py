"""The present project and view. Every change of either goes through here."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from app.document.columns import Roles
from app.document.formula_columns import ColumnError
from app.document.generated import drawn_from
from app.document.project import Project
from app.gui.state.fitter import Fitter
from app.gui.state.history import UNDO_LIMIT, Edit
from app.gui.state.jobs import Jobs
from app.gui.state.reactive import Observable
from app.gui.state.saved import SavedState
from app.gui.state.searcher import Searcher
from app.gui.state.view import View
from app.pipeline import Analysis
from core import Polynomial, Spline
from core.data.population import Population
from core.numerics.caching import clear_cache


@dataclass(frozen=True)
class Message:
    """A message for the banner, with an optional button and its action."""

    text: str
    button: str = ""
    action: Callable[[], object] | None = None


class Store(QObject):
    project = Observable[Project]()
    view = Observable[View]()
    changed = Signal()  # the project or its analysis
    data_replaced = Signal()  # another table or other columns
    message_posted = Signal(Message)
    status_posted = Signal(str)

    def __init__(self, parent: QObject, project: Project, view: View) -> None:
        super().__init__(parent)
        self.project, self.view, self.saved = project, view, SavedState(project)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(UNDO_LIMIT)
        self.jobs = Jobs(self)
        self.fitter, self.searcher = (
            Fitter(self.jobs, project, view.group),
            Searcher(self.jobs, self._use_best),
        )
        self.is_amending = False  # a background search is adding its result to the last edit
        self._gesture: object | None = None
        cancelled = "The fit was cancelled before its end."
        self.jobs.failed.connect(self.post)
        self.fitter.changed.connect(self.changed)
        self.fitter.cancelled.connect(lambda: self.post(cancelled, "Fit again", self.fitter.refit))

    @property
    def analysis(self) -> Analysis | None:
        """The latest, which may be a preview, or of the project a moment ago."""
        return self.fitter.analysis

    @property
    def pins(self) -> list[Analysis]:
        pinned = self.fitter.pinned
        fits = [pinned[pin] for pin in self.project.pins if pin in pinned]
        return [each.of_group(self.front_group) or each for each in fits] if fits else []

    def post(self, text: str, button: str = "", action: Callable[[], object] | None = None) -> None:
        self.message_posted.emit(Message(text, button, action))

    def set_view(self, **changes: Any) -> None:
        view = replace(self.view, **changes)
        if view != self.view:
            self.view = view
            self.fitter.bring_forward(view.group)

    @property
    def front_group(self) -> int:
        """The group that the panels describe, and that new points join."""
        fitted = self.analysis.group if self.analysis else 0
        return fitted if self.view.group is None else self.view.group

    @property
    def front_name(self) -> str:
        analysis = self.analysis
        return analysis.project.group_title(analysis.group) if analysis and analysis.groups else ""

    def toggle_group(self, group: int) -> None:
        """Bring it forward; or, if it is there, show all the groups alike."""
        self.set_view(group=None if group == self.view.group else group)

    def next_group(self, step: int) -> None:
        current, count = self.view.group, len(self.project.group_names)
        self.set_view(group=(min(step, 0) if current is None else current + step) % count)

    def edit(self, project: Project, name: str, discards: bool = False) -> None:
        """One undo step; within a gesture, all its edits together are one."""
        if project is not self.project:
            old, step = self.project, self.searcher.pending_step
            self._push(project, name, self._gesture, discards)
            was_stopped = self.searcher.pending_step is None
            if step and was_stopped and project.spec == old.spec and project.has_same_axes_as(old):
                self.searcher.search_again(project, step)

    def open(self, project: Project, name: str) -> None:
        self.end_gesture()
        self.saved.mark_disposable(project)
        self.edit(project, name)

    def open_and_search(self, project: Project, name: str) -> None:
        """Its model is shown until the best is found, unless the user changes it first."""
        step = object()
        self.saved.mark_disposable(project)
        self.searcher.remember(project)
        self._push(project, name, step)
        self.searcher.search_again(project, step)

    def begin_gesture(self) -> None:
        self._gesture = object()

    def end_gesture(self) -> None:
        self._gesture = None
        self.fitter.release_domain()

    def draw_new_sample(self) -> None:
        if population := self.project.source.population:
            self.draw_from(population.resampled(), "New sample")

    def draw_from(self, population: Population, name: str) -> None:
        old, new = self.project, drawn_from(self.project, population)
        self.saved.inherit(old, new)
        self.edit(new, name, discards=not new.dropped_from(old))
        self.report_dropped(old, "A new sample")

    def find_best(self) -> None:
        self.searcher.find_best(self.project)

    def change_roles(self, roles: Roles) -> None:
        """A model that the user chose stays; one that the search chose is searched for again."""
        old, step = self.project, object()
        try:
            project = old.with_roles(roles)
        except ColumnError as error:
            self.post(str(error))
            return
        searches = self.searcher.chose(old) or roles.classes != old.roles.classes
        if searches and project.spec.function.law and not project.has_same_axes_as(old):
            # Until the search is done: another column's law would be slow to fit, and absurd.
            project = project.with_family((Polynomial if roles.x[1:] else Spline).name)
        self._push(project, "Change columns", step)
        self.report_dropped(old, "Changing the columns")
        if searches:
            self.searcher.remember(project)
            self.searcher.search_again(project, step)

    def report_dropped(self, old: Project, cause: str) -> None:
        if dropped := self.project.dropped_from(old):
            self.post(f"{cause} dropped {dropped}.", "Undo", self.undo_stack.undo)

    def unsaved(self) -> list[Project]:
        return self.saved.unsaved(self.project)

    def _use_best(self, project: Project, step: object | None) -> None:
        self.is_amending = step is not None
        if project.figure != self.project.figure:  # it was set during the search
            project = replace(project, figure=self.project.figure)
        if step and self.project in self.saved.disposable:
            self.saved.mark_disposable(project)
        self._push(project, "Find best fit", step)
        self.is_amending = False

    def _push(self, new: Project, name: str, step: object | None, discards: bool = False) -> None:
        self.undo_stack.push(Edit(self._switch, (self.project, new), name, step, discards))

    def _switch(self, project: Project, discards: bool) -> None:
        old, self.project = self.project, project
        if not project.differs_only_in_figure(old):
            self.searcher.stop()
        self.saved.switch(old, project, discards)
        if project.data.base is not old.data.base:
            clear_cache(old.data.base)  # undo keeps the points, but not the cached results
        if (view := self.view.following(old, project)) is not self.view:
            self.view = view
        self.fitter.follow(project, view.group)
        if not project.has_same_axes_as(old):
            self.data_replaced.emit()
        self.changed.emit()
