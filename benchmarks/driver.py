"""The real window, worked by input events and timed to the end of the paint that answers them."""

from app.process_setup import set_up_process

set_up_process()  # as the application does, before numpy loads

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QCursor, QWheelEvent
from PySide6.QtTest import QTest

from app.document.generated import generated
from app.document.model_spec import ModelSpec
from app.gui.application import tune_interpreter
from app.gui.qt_setup import start_qt
from app.gui.window import Window

LEFT = Qt.MouseButton.LeftButton
FRAME = 1 / 60


class Driver(QObject):
    def __init__(self) -> None:
        self.application = start_qt()
        super().__init__()
        self.window = Window()
        self.window.resize(1400, 860)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        self.store, self.canvas = self.window.store, self.window.workspace.canvas
        self.paints = 0  # of the canvas
        self._painted = {}  # the analysis that each plot has painted since the gesture
        workspace = self.window.workspace
        plots = self.canvas, workspace.basis, workspace.pages["Residuals"], workspace.cost
        self._plots = [plot.viewport() for plot in plots]
        for plot in self._plots:
            plot.installEventFilter(self)
        self.window.installEventFilter(self)
        self._flushed, self._due = 0.0, None
        self._collector = tune_interpreter()
        self._beat, self.longest_stall = time.perf_counter(), 0.0
        self._pulse = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=2)
        self._pulse.timeout.connect(self._note_stall)
        self._pulse.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.window and event.type() == QEvent.Type.UpdateRequest:
            painted = dict(self._painted)
            self.window.event(event)
            if self._painted != painted:
                QCursor.pos()  # a round trip, so the X server has taken the picture
                self._flushed = time.perf_counter()
            return True
        if event.type() == QEvent.Type.Paint and watched is not self.window:
            self.paints += watched is self._plots[0]
            self._painted[watched] = self.store.analysis if self._is_current(watched) else None
        return False

    def open(self, x: np.ndarray, y: np.ndarray, spec: ModelSpec, classes: bool = False) -> None:
        columns = {f"x{index + 1}": values for index, values in enumerate(np.atleast_2d(x))}
        project = generated("Benchmark", "", columns | {"y": y}, classes, spec=spec)
        self.store.undo_stack.clear()
        self.store.open(replace(project, source=replace(project.source, measured=True)), "Open")
        self.store.set_view(tool="points")
        self.settle()

    def wait(self, done: Callable[[], object], seconds: float = 300) -> None:
        end = time.perf_counter() + seconds
        while not done() and time.perf_counter() < end:
            self.application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self) -> None:
        self.wait(lambda: False, 0.03)
        self.wait(lambda: not self.store.jobs.busy)
        self.wait(lambda: False, 0.03)
        self._due = None

    def has_titled_work(self) -> bool:
        return any(job.title for worker in self.store.jobs.workers for job in worker.jobs)

    def watch_stalls(self) -> None:
        self._beat, self.longest_stall = time.perf_counter(), 0.0

    def time(self, gesture: Callable[[], object]) -> float:
        """Milliseconds until the plots show the new fit. Gestures come at most once a frame."""
        self._painted, project, issued = {}, self.store.project, time.perf_counter()
        due = self._due or issued
        gesture()
        # A pan or a zoom leaves the cost as it is.
        plots = self._plots[:-1] if self.store.project is project else self._plots
        plots = [plot for plot in plots if plot.isVisible()]
        self.wait(lambda: all(map(self._shows_the_present_fit, plots)), 60)
        assert self._flushed > issued, "the gesture changed nothing on screen"
        timing = 1000 * (self._flushed - issued)
        self._due = max(due + FRAME, self._flushed)
        self.wait(lambda: time.perf_counter() >= self._due - 0.002)
        while time.perf_counter() < self._due:
            self.application.processEvents()
        return timing

    def spot(self, across: float, down: float) -> QPoint:
        """A place on the canvas, as shares of its size."""
        frame = self.canvas.frame
        return (
            self.canvas.box.scenePos() + QPointF(across * frame.width, down * frame.height)
        ).toPoint()

    def wheel(self, notches: int) -> None:
        at, none = QPointF(self.spot(0.5, 0.5)), Qt.KeyboardModifier.NoModifier
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(
            at,
            self.canvas.viewport().mapToGlobal(at),
            QPoint(),
            turn,
            Qt.MouseButton.NoButton,
            none,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        self.application.sendEvent(self.canvas.viewport(), event)

    def drag(self, start: QPoint, moves: int) -> list[float]:
        viewport = self.canvas.viewport()
        QTest.mousePress(viewport, LEFT, pos=start)
        places = [start + QPoint(3 * k + 6, 2 * k + 6) for k in range(moves)]
        times = [self.time(lambda at=at: QTest.mouseMove(viewport, at)) for at in places]
        QTest.mouseRelease(viewport, LEFT, pos=places[-1])
        return times

    def close(self) -> None:
        self.store.saved.mark_disposable(*self.store.unsaved())
        self.window.close()

    def _is_current(self, plot: QObject) -> bool:
        """Whether the cost plot's forecast is of the analysis on show."""
        forecast, analysis = self.window.player.forecast, self.store.analysis
        is_known = forecast and analysis and forecast.problem.objective is analysis.objective
        return plot is not self._plots[-1] or bool(is_known)

    def _shows_the_present_fit(self, plot: QObject) -> bool:
        shown = self._painted.get(plot)
        current = shown is not None and shown.project.has_same_fit_as(self.store.project)
        return current and shown.metrics is not None

    def _note_stall(self) -> None:
        now = time.perf_counter()
        self.longest_stall, self._beat = max(self.longest_stall, 1000 * (now - self._beat)), now
