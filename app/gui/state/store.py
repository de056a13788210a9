"""The one way through: an edit makes a Project, its Analysis follows, and views draw both."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from app.document.columns import ColumnError, Roles
from app.document.project import ModelSpec, Project
from app.gui.shield import shielded
from app.gui.state.jobs import Jobs, Worker, debounce
from app.gui.state.reactive import Observable
from app.gui.state.saved import SavedState
from app.gui.theme import LIGHT, Theme
from app.pipeline import Analysis, Failure, analyse, analyse_in_stages
from core.data.dataset import RowSet
from core.errors import FitError
from core.functions.predictor import Fit
from core.selection.validation import Ranked, rank, spans_decades, with_best, with_ranked

Tool = Literal["pan", "points", "spray", "select"]
UNDO_LIMIT = 2000
_PATIENCE = 0.012  # a fit that is ready this soon is drawn in the same frame as its cause
_REST = 0.06  # work on every point starts only once the hand has rested this long


@dataclass(frozen=True)
class View:
    """How things are shown. It is not part of the project, and is not undone."""

    theme: Theme = LIGHT
    tool: Tool = "points"
    label: int = 0  # the class that a click adds
    confidence_band: bool = True
    prediction_band: bool = True
    sticks: bool = False
    weighted: bool = True
    log_x: bool = False
    log_y: bool = False
    selection: RowSet = field(default_factory=RowSet)
    lit_term: int | None = None
    read_at: float | None = None
    read_level: float | None = None
    read_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Message:
    """Trouble or news for the banner, perhaps with a button that is the way out."""

    text: str
    button: str = ""
    action: Callable[[], object] | None = None


class Store(QObject):
    project = Observable[Project]()
    view = Observable[View]()
    analysis = Observable[Analysis | None]()
    failure = Observable[Failure | None]()
    ranking = Observable[tuple[Ranked, ...]](())
    found = Observable[frozenset[ModelSpec]](frozenset())  # chosen by the search, not by the user
    pinned = Observable[dict[Project, Analysis]]()

    changed = Signal()  # the project or its analysis
    data_replaced = Signal()  # another table or other columns
    ranked = Signal()
    message_posted = Signal(Message)
    status_posted = Signal(str)  # passing news, for the status bar

    def __init__(self, parent: QObject, project: Project, view: View) -> None:
        super().__init__(parent)
        self.project, self.view = project, view
        self.pinned, self.saved = {}, SavedState(project)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.setUndoLimit(UNDO_LIMIT)
        self.jobs = Jobs(self)
        self.jobs.failed.connect(lambda text: self.message_posted.emit(Message(text)))
        self._fitting, self._searching = Worker(self.jobs, live=True), Worker(self.jobs)
        self._pinning, self.finishing = Worker(self.jobs), Worker(self.jobs, queues=True)
        self._fitting.cancelled.connect(self._offer_to_fit)
        self._searching.cancelled.connect(lambda: setattr(self, "_search_step", None))
        self.is_amending = False  # a background search is pushing its result
        self._gesture: object | None = None
        self._search_step: object | None = None  # while the model is being chosen again
        self._anchor: Fit | None = None
        self._analyse(patience=1.0)
        self._analyse_pins()

    @property
    def final(self) -> Analysis | None:
        """The analysis, once it is the whole truth about the present project."""
        analysis = self.analysis
        if analysis and analysis.final and analysis.project.has_same_fit_as(self.project):
            return replace(analysis, project=self.project)
        return None

    @property
    def pins(self) -> list[Analysis]:
        return [self.pinned[pin] for pin in self.project.pins if pin in self.pinned]

    def when_final(self, use: Callable[[Analysis], None]) -> None:
        """Copying and exporting never use a preview, and are done in the order asked for."""
        final, project = self.final, self.project
        if final and not self.finishing.jobs:
            use(final)
        else:
            self.finishing.run(lambda: final or analyse(project), use, "Finishing the fit")

    def edit(self, project: Project, name: str, discards: bool = False) -> None:
        """One undo step; within a gesture, all its edits together are one."""
        if project is not self.project:
            old, step = self.project, self._search_step
            self.undo_stack.push(_Edit(self, project, name, self._gesture, discards))
            if step and project.spec == old.spec and _same_axes(project, old):
                self._search_again(step)

    def open(self, project: Project, name: str) -> None:
        self.end_gesture()
        self.saved.mark_disposable(project)
        self.edit(project, name)

    def report_dropped(self, old: Project, cause: str) -> None:
        if dropped := self.project.dropped_from(old):
            self.message_posted.emit(
                Message(f"{cause} dropped {dropped}.", "Undo", self.undo_stack.undo)
            )

    def begin_gesture(self, hold_range: bool = False) -> None:
        self._gesture = object()
        analysis = self.analysis
        holds = hold_range and analysis and analysis.project.has_same_fit_as(self.project)
        self._anchor = analysis.fit if analysis and holds else None

    def end_gesture(self) -> None:
        anchor, self._gesture, self._anchor = self._anchor, None, None
        if anchor:
            self._analyse()

    def set_view(self, **changes: Any) -> None:
        view = replace(self.view, **changes)
        if view != self.view:
            self.view = view

    def find_best(self) -> None:
        def found(ranking: list[Ranked]) -> None:
            self.edit(with_ranked(self.project, ranking[0]), "Find best fit")
            self.ranking = tuple(ranking)
            self.found |= {ranking[0].spec}
            self.ranked.emit()

        self._searching.run(partial(rank, self.project), found, "Finding the best fit")

    def change_roles(self, roles: Roles) -> None:
        """A model that the user chose stays; one that the search chose is searched for again."""
        old = self.project
        search = old.spec in self.found or roles.classes != old.roles.classes
        try:
            project = old.with_roles(roles)
        except ColumnError as error:
            self.message_posted.emit(Message(str(error)))
            return
        self.undo_stack.push(_Edit(self, project, "Change columns", step := object(), False))
        self.report_dropped(old, "Changing the columns")
        if search:
            self._search_again(step)

    def _search_again(self, step: object) -> None:
        """The result joins the undo step of the change that called for it, if that is the last."""

        def found(project: Project) -> None:
            self._search_step = None
            self.found |= {project.spec}
            self.is_amending = True
            self.undo_stack.push(_Edit(self, project, "Find best fit", step, False))
            self.is_amending = False

        self._search_step = step
        work = partial(with_best, self.project)
        self._searching.run(work, found, "Finding the best fit", _PATIENCE)

    def unsaved(self) -> list[Project]:
        return self.saved.unsaved(self.project)

    def show(self, project: Project, discards: bool = False) -> None:
        """For the undo stack; everything else calls `edit`."""
        old, self.project = self.project, project
        self._searching.drop()
        self._search_step = None
        self.saved.switch(old, project, discards)
        if project.data is not old.data:
            self.ranking = ()
        if (project.spec, project.options) != (old.spec, old.options):
            self._anchor = None
        if not _same_axes(project, old):
            self.analysis = self.failure = self._anchor = None
            tool = self.view.tool if project.source is old.source else _first_tool(project)
            kept = {name: getattr(self.view, name) for name in _KEPT_FOR_OTHER_DATA}
            self.view = View(tool=tool, log_x=spans_decades(project.data), **kept)
            self.data_replaced.emit()
        elif len(self.view.selection) and project.data is not old.data:
            selected = self.view.selection
            self.set_view(
                selection=selected.minus(selected.rows[~project.data.shows(selected.rows)])
            )
        if not project.has_same_fit_as(old):
            self._analyse()
        self._analyse_pins()
        self.changed.emit()

    def _analyse(self, patience: float = _PATIENCE) -> None:
        work = partial(analyse_in_stages, self.project, self._anchor, partial(debounce, _REST))
        self._fitting.stream(work, self._receive, "Fitting", patience)

    def _receive(self, outcome: Analysis | Failure) -> None:
        if not _same_axes(outcome.project, self.project):
            return
        if isinstance(outcome, Analysis):
            self.analysis, self.failure = outcome, None
        else:
            self.analysis, self.failure = None, outcome
        self.changed.emit()

    def _analyse_pins(self) -> None:
        pins = self.project.pins
        if self.pinned.keys() - set(pins):
            self.pinned = {pin: self.pinned[pin] for pin in pins if pin in self.pinned}
        missing = [pin for pin in pins if pin not in self.pinned]
        if missing:
            self._pinning.stream(
                partial(final_analyses, missing, {}), self._receive_pin, "", _PATIENCE
            )

    def _receive_pin(self, analysis: Analysis) -> None:
        self.pinned = self.pinned | {analysis.project: analysis}

    def _offer_to_fit(self) -> None:
        if not (self.analysis and self.analysis.project.has_same_fit_as(self.project)):
            self._receive(Failure(self.project, FitError("The fit was cancelled.")))
        self.message_posted.emit(
            Message("The fit was cancelled before its end.", "Fit again", self._analyse)
        )


_KEPT_FOR_OTHER_DATA = ("theme", "confidence_band", "prediction_band", "sticks", "weighted")


@shielded
class _Edit(QUndoCommand):
    def __init__(
        self, store: Store, after: Project, name: str, gesture: object | None, discards: bool
    ) -> None:
        super().__init__(name)
        self._store, self._gesture = store, gesture
        self.before, self.after = store.project, after
        self._discards = discards

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._gesture is not self._gesture:
            return False
        self.after = other.after
        return True

    def undo(self) -> None:
        self._store.show(self.before)

    def redo(self) -> None:
        self._store.show(self.after, self._discards)


def final_analyses(pins: Iterable[Project], known: dict[Project, Analysis]) -> Iterator[Analysis]:
    for pin in pins:
        with suppress(FitError):
            yield known.get(pin) or analyse(pin)


def _same_axes(one: Project, other: Project) -> bool:
    roles = replace(one.roles, sigma=other.roles.sigma)
    return one.source is other.source and roles == other.roles


def _first_tool(project: Project) -> Tool:
    """A stray click must not falsify measurements."""
    return "pan" if project.source.measured or not project.is_drawable else "points"
