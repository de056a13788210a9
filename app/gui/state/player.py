"""Plays gradient descent: the forecast shown at rest, the animated run, and earlier runs."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer

from app.gui.state.jobs import Worker, debounce
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.report.descent import divergence, stable_rate
from app.report.numbers import short
from core.descent.objective import Objective
from core.descent.problem import MOST_STEPS, DescentProblem, StepBatch
from core.descent.run import Record, Run
from core.descent.settings import DescentSettings
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint

FORECAST_STEPS = 1000
_SLICE = 0.002  # seconds of stepping in one frame
_FORECAST_SECONDS = 1.5  # classes on many points get fewer steps, not a long wait
_FIRST_STEPS = 50  # of a forecast; they are drawn in the same frame as the fit
_FORECAST_REST = 0.06  # seconds without a change before the other steps are taken
_MOST_EARLIER_RUNS = 5


@dataclass(frozen=True, eq=False)
class Trace:
    label: str
    steps: Floats
    costs: Floats

    @staticmethod
    def of(run: Run) -> Trace:
        label = f"{run.problem.method.label}, {short(run.problem.rate, 2)}"
        return Trace(label, np.array(run.steps, dtype=float), np.array(run.costs))


class Player(QObject):
    problem = Observable[DescentProblem | None]()
    forecast = Observable[Run | None]()
    run = Observable[Run | None]()
    earlier_runs = Observable[tuple[Trace, ...]](())
    speed = Observable(1.0)
    running = Observable(False)
    _cursor = Observable[int | None]()  # a record earlier than the run's last

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store, self._settings = store, store.project.descent
        self.seed, self._steps_due, self._ticked, self._limit = 0, 0.0, 0.0, MOST_STEPS
        self._stepping, self._forecasting = Worker(store.jobs), Worker(store.jobs)
        self._preparing = Worker(store.jobs)
        self._awaited: Objective | None = None  # it is being prepared
        self._frames = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=16)
        self._frames.timeout.connect(self._tick)
        store.data_replaced.connect(self._forget)
        store.changed.connect(self._follow)
        self._follow()

    @property
    def index(self) -> int:
        """The position in the run of the record that is shown."""
        last = len(self.run.records) - 1 if self.run else 0
        return last if self._cursor is None else self._cursor

    @property
    def shown(self) -> Record | None:
        return self.run.records[self.index] if self.run else None

    def toggle(self) -> None:
        if self.running:
            self.pause()
            return
        if self.run and self._cursor is None and self.run.has_ended:
            self.reset()
        run = self._resumed()
        if run:
            self._limit = (run.steps[-1] // MOST_STEPS + 1) * MOST_STEPS
            self._steps_due, self._ticked = 0.5, time.perf_counter()
            self._frames.start()
        self.running = bool(run or self._awaited)  # it begins once the objective is prepared

    def pause(self) -> None:
        self._frames.stop()
        self._stepping.drop()
        self.running = False

    def step(self) -> None:
        self.pause()
        run, index = self.run, self._cursor
        if run and index is not None and run.steps[index + 1] == run.steps[index] + 1:
            self._show(index + 1)
        elif (run := self._resumed()) and run.stop != "diverged":
            self._advance(run, run.steps[-1] + 1, seconds=60)

    def step_back(self) -> None:
        self.pause()
        if self.run and self.index:
            wanted = self.run.steps[self.index] - 1
            self._show(self.index - 1)
            if self.run.steps[self.index] < wanted:  # history is thin here, so go over it again
                self._resumed()
                self._advance(self.run, wanted, seconds=60)

    def seek(self, step: float) -> None:
        """Show this step. If there is no run, the forecast becomes one."""
        self.pause()
        if self.run is None and self.forecast and self.forecast.problem is self.problem:
            self.run = self.forecast.copy()
        if self.run:
            self._show(self.run.index_at(step + 0.5))

    def start_from(self, weights: Floats) -> None:
        if self.problem is None:
            return
        objective = self.problem.objective
        if not np.isfinite(objective.evaluate(objective.clip(weights))[0]):
            self._store.status_posted.emit("The cost has no value there. Click in the shaded part.")
            return
        self.reset()
        self.run = Run.start(self.problem, self.problem.state(weights))
        self.toggle()

    def reset(self) -> None:
        if self.run and self.run.steps[-1]:
            trace = Trace.of(self.run)
            others = [earlier for earlier in self.earlier_runs if earlier.label != trace.label]
            self.earlier_runs = (*others, trace)[-_MOST_EARLIER_RUNS:]
            if self._settings.random_start:
                self.seed += 1
                self.forecast_again()
        self.run = self._cursor = None
        self.pause()

    def forecast_again(self) -> None:
        if self.problem:
            work = partial(_forecast, self.problem, self._settings, self.seed)
            self._forecasting.stream(work, partial(setattr, self, "forecast"), wait=1.5 * _SLICE)

    def forget_earlier_runs(self) -> None:
        self.earlier_runs = ()

    def _forget(self) -> None:
        self.run = self.problem = self.forecast = None
        self._forecasting.drop()
        self._prepare(None)
        self.earlier_runs, self.seed = (), 0
        self.reset()

    def _follow(self) -> None:
        analysis, settings, old = self._store.analysis, self._store.project.descent, self.problem
        if analysis is None:
            if old or self._awaited or self.running:
                self._forget()
            return
        if analysis.objective is None or not analysis.objective.is_prepared:  # wait for it
            if old and old.objective.model_key != analysis.solution.objective.model_key:
                running = self.running and analysis.objective is not None
                self._forget()
                self.running = running
            self._prepare(analysis.objective)
            return
        self._prepare(None)
        same_objective = old is not None and old.objective is analysis.objective
        if same_objective and settings == self._settings:
            return
        problem = settings.problem(analysis.objective)
        self._carry_run_over(problem, settings)
        if self.earlier_runs and not same_objective:
            self.earlier_runs = ()
        self.forecast_again()

    def _prepare(self, objective: Objective | None) -> None:
        """Prepare this objective in the background, in place of any other, and then follow it."""
        if objective is not self._awaited:
            self._awaited = objective
            self._preparing.drop()
            if objective:
                self._preparing.run(objective.prepare, lambda _: self._follow(), wait=4 * _SLICE)

    def _carry_run_over(self, problem: DescentProblem, settings: DescentSettings) -> None:
        run, running = self.run, self.running
        goes_on = (
            run is not None
            and run.problem.objective.model_key == problem.objective.model_key
            and run.problem.objective.names == problem.objective.names
            and settings.random_start == self._settings.random_start
            and (self._cursor is not None or not run.has_ended)
        )
        if run and not goes_on:
            self.reset()
        self.problem, self._settings = problem, settings
        if run and goes_on:
            self._stepping.drop()
            self._resumed()
            run.switch(problem)
            self.run = run
            if not running:  # bring the cost of the moment on show up to date
                self._advance(run, run.steps[-1], seconds=60)
        elif running:
            self.pause()
            self.toggle()

    def _resumed(self) -> Run | None:
        """The run, cut back to the step that is shown; a new one if there is none."""
        if self.run is None and self.problem:
            self.run = self._settings.start(self.problem, self.seed)
        elif self.run and self._cursor is not None:
            self.run.rewind(self._cursor)
        self._cursor = None
        return self.run

    def _tick(self) -> None:
        run, now = self.run, time.perf_counter()
        if run is None or self._stepping.jobs:
            return
        # Each second multiplies the count of steps, so ten and a million are both worth watching.
        self._steps_due += min(now - self._ticked, 0.1) * self.speed * (3 + 0.75 * run.steps[-1])
        self._ticked = now
        steps, self._steps_due = divmod(self._steps_due, 1)
        if steps:
            self._advance(run, min(run.steps[-1] + int(steps), self._limit), _SLICE)

    def _advance(self, run: Run, until: int, seconds: float) -> None:
        def receive(batch: StepBatch) -> None:
            ends = batch.stop != "steps" or batch.last.step == self._limit
            run.extend(batch if ends else batch._replace(stop=None))
            if run.stop:
                self.pause()
            if run.stop == "diverged":
                self._offer_stable_rate(run)
            self.run = run

        self._stepping.run(run.next_batch(until, seconds).compute, receive, wait=3 * _SLICE)

    def _offer_stable_rate(self, run: Run) -> None:
        store = self._store
        rate = stable_rate(run.problem) if run.problem.objective.is_convex else None

        def use_it() -> None:
            self.reset()
            store.edit(store.project.with_descent(rate=rate), "Change learning rate")
            self.toggle()

        label = f"Run at {short(rate) if rate else 'the automatic rate'}"
        store.post(divergence(run), label, use_it)

    def _show(self, index: int) -> None:
        assert self.run is not None
        self._cursor = None if index == len(self.run.records) - 1 else index


def _forecast(problem: DescentProblem, settings: DescentSettings, seed: int) -> Iterator[Run]:
    run = settings.start(problem, seed)
    first = run.next_batch(_FIRST_STEPS, _SLICE).compute()
    run.extend(first._replace(stop=None) if first.stop == "steps" else first)
    if run.stop is None:
        yield run.copy()
        debounce(_FORECAST_REST)
    shown = began = time.perf_counter()
    while run.stop is None and time.perf_counter() - began < _FORECAST_SECONDS:
        checkpoint()
        run.extend(run.next_batch(FORECAST_STEPS, 0.001).compute())
        if time.perf_counter() - shown > 0.2:
            shown = time.perf_counter()
            yield run.copy()
    yield run
