"""Keeps the analyses of the project and of its pins up to date, in the background."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from app.document.project import Project
from app.gui.state.jobs import FRAME_WAIT, Jobs, Worker, debounce
from app.gui.state.reactive import Observable
from app.pipeline import Analysis, Failure, analyse, analyse_in_stages, final_analyses
from core import FitError
from core.functions.predictor import Fit

_FIT_WAIT = 0.035  # seconds; a frame drawn meanwhile with the old fit would only delay the new one
_DEBOUNCE = 0.06  # seconds without an edit before a pass over every point begins


class Fitter(QObject):
    analysis = Observable[Analysis | None]()
    failure = Observable[Failure | None]()
    pinned = Observable[dict[Project, Analysis]]()
    changed = Signal()
    cancelled = Signal()

    def __init__(self, jobs: Jobs, project: Project, group: int | None) -> None:
        super().__init__(jobs)
        self._project, self.pinned = project, {}
        self._anchor: Fit | None = None
        self._group = group
        self._fitting, self._pinning = Worker(jobs, live=True), Worker(jobs)
        self.finishing = Worker(jobs, queues=True)
        self._fitting.cancelled.connect(self._give_up)
        self.refit(wait=1.0)
        self._analyse_pins()

    @property
    def current(self) -> Analysis | None:
        """The analysis, unless it is of an earlier project."""
        analysis = self.analysis
        return analysis if analysis and analysis.project.has_same_fit_as(self._project) else None

    @property
    def final(self) -> Analysis | None:
        current = self.current
        return replace(current, project=self._project) if current and current.final else None

    def when_final(self, use: Callable[[Analysis], None]) -> None:
        """Copying and exporting never use a preview, and are done in the order asked for."""
        final, project, group = self.final, self._project, self._group or 0

        def finish() -> Analysis:
            analysis = final or analyse(project)
            return analysis.of_group(group) or analysis

        if final and not self.finishing.jobs:
            use(final)
        else:
            self.finishing.run(finish, use, "Finishing the fit")

    def follow(self, project: Project, group: int | None) -> None:
        old, self._project, self._group = self._project, project, group
        if (project.spec, project.options) != (old.spec, old.options):
            self._anchor = None
        if not project.has_same_axes_as(old):
            self.analysis = self.failure = self._anchor = None
        if not project.has_same_fit_as(old):
            self.refit()
        self._analyse_pins()

    def bring_forward(self, group: int | None) -> None:
        """Make `analysis` that of this group; by default, of the first that has a fit."""
        self._group = group
        if self.analysis and (wanted := self.in_front(self.analysis)) is not self.analysis:
            self.analysis = wanted
            self.changed.emit()

    def in_front(self, analysis: Analysis) -> Analysis:
        chosen = None if self._group is None else analysis.of_group(self._group)
        return chosen or analysis.of_each_group[0] if analysis.group or self._group else analysis

    def hold_domain(self) -> None:
        """So that the basis stays still while a point is dragged."""
        self._anchor = self.current.fit if self.current else None

    def release_domain(self) -> None:
        if self._anchor:
            self._anchor = None
            self.refit()

    def refit(self, wait: float = _FIT_WAIT) -> None:
        work = partial(analyse_in_stages, self._project, self._anchor, partial(debounce, _DEBOUNCE))
        self._fitting.stream(work, self._receive, "Fitting", wait)

    def _receive(self, outcome: Analysis | Failure) -> None:
        if outcome.project.has_same_axes_as(self._project):
            self.analysis = self.in_front(outcome) if isinstance(outcome, Analysis) else None
            self.failure = outcome if isinstance(outcome, Failure) else None
            self.changed.emit()

    def _analyse_pins(self) -> None:
        def receive(analysis: Analysis) -> None:
            self.pinned = self.pinned | {analysis.project: analysis}

        pins = self._project.pins
        if self.pinned.keys() - set(pins):
            self.pinned = {pin: self.pinned[pin] for pin in pins if pin in self.pinned}
        if missing := [pin for pin in pins if pin not in self.pinned]:
            self._pinning.stream(partial(final_analyses, missing, {}), receive, "", FRAME_WAIT)

    def _give_up(self) -> None:
        if not self.current:
            self._receive(Failure(self._project, FitError("The fit was cancelled.")))
        self.cancelled.emit()
