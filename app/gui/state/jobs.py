"""Background threads, with progress and cancelling."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event, local
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from app.gui.state.priority import give_way
from core.errors import BasisFitError
from core.numerics.progress import Cancelled, checkpoint, watched_by

FRAME_WAIT = 0.012  # seconds; a result that is ready this soon is drawn in the frame of its cause
_FIRST_RESULT_GRACE = 0.3  # seconds that superseded live work may go on, to have something to show
_thread = local()


@dataclass(eq=False)
class Job:
    title: str
    deliver: Callable[[Any], None]
    fail: Callable[[BasisFitError], None]
    grace: float
    began: float = field(default_factory=time.perf_counter)
    fraction: float | None = None
    cancelled: bool = False  # its results are not wanted
    superseded: Event = field(default_factory=Event)
    answered: Event = field(default_factory=Event)

    @property
    def age(self) -> float:
        return time.perf_counter() - self.began

    def watch(self, fraction: float | None) -> None:
        self.fraction = fraction
        give_way()
        if self.superseded.is_set() and (
            self.cancelled or self.answered.is_set() or self.age > self.grace
        ):
            raise Cancelled


def debounce(seconds: float) -> None:
    """In a job: wait this long, and cancel the job if a newer one arrives meanwhile."""
    _thread.job.superseded.wait(seconds)
    checkpoint()


class Jobs(QObject):
    """The workers of one window."""

    started = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workers: list[Worker] = []
        self.closed = False

    @property
    def busy(self) -> bool:
        return any(worker.jobs for worker in self.workers)

    def close(self) -> None:
        """Work that writes files is finished; the rest is dropped."""
        self.closed = True
        for worker in self.workers:
            worker.close()


class Worker(QObject):
    """A thread that does one job at a time, and hands the results to the GUI thread.

    A new job replaces earlier ones, unless the worker `queues`. If `live`, the running job may
    still give its first result, so that the picture moves during a drag.
    """

    cancelled = Signal()
    _posted = Signal()

    def __init__(self, jobs: Jobs, live: bool = False, queues: bool = False) -> None:
        super().__init__(jobs)
        jobs.workers.append(self)
        self.jobs: list[Job] = []
        self._all, self._live, self._queues = jobs, live, queues
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._results: SimpleQueue[tuple[Job, Callable[[Any], None], Any]] = SimpleQueue()
        self._posted.connect(self._deliver_results, Qt.ConnectionType.QueuedConnection)

    def run[Result](
        self,
        work: Callable[[], Result],
        deliver: Callable[[Result], None],
        title: str = "",
        wait: float = 0.0,
        fail: Callable[[BasisFitError], None] | None = None,
    ) -> None:
        self.stream(lambda: [work()], deliver, title, wait, fail)

    def stream[Result](
        self,
        work: Callable[[], Iterable[Result]],
        deliver: Callable[[Result], None],
        title: str = "",
        wait: float = 0.0,
        fail: Callable[[BasisFitError], None] | None = None,
    ) -> None:
        """A result that comes within `wait` seconds is delivered before this returns.

        Work with a `title` shows its progress when it takes long, and can be cancelled.
        """
        if self._all.closed:
            return
        if not self._queues:
            self._supersede(cancel=not self._live)
        job = Job(title, deliver, fail or self._report, _FIRST_RESULT_GRACE)
        held_up = any(earlier.age > 0.05 and not earlier.answered.is_set() for earlier in self.jobs)
        self.jobs.append(job)
        self._executor.submit(self._do, job, work)
        if wait and not held_up and job.answered.wait(wait):
            self._deliver_results()
        if title:
            self._all.started.emit()

    def drop(self) -> None:
        """Abandon every job, and whatever it has not yet delivered."""
        self._supersede(cancel=True)

    def cancel(self, job: Job) -> None:
        """Cancel for the user. In a worker that queues, the other jobs go on."""
        if self._queues:
            job.cancelled = True
            job.superseded.set()
        else:
            self.drop()
        self.cancelled.emit()

    def retire(self) -> None:
        """For a worker whose owner is going: its thread ends, without being waited for."""
        self.drop()
        self._executor.shutdown(wait=False)

    def close(self) -> None:
        if not self._queues:
            self.drop()
        self._executor.shutdown(wait=True)
        self.drop()

    def _supersede(self, cancel: bool) -> None:
        for job in self.jobs:
            job.cancelled = job.cancelled or cancel
            job.superseded.set()

    def _do(self, job: Job, work: Callable[[], Iterable[Any]]) -> None:
        _thread.job = job
        try:
            if not job.superseded.is_set():
                with watched_by(job.watch):
                    for result in work():
                        self._post(job, job.deliver, result)
        except Cancelled:
            pass
        except BasisFitError as error:
            self._post(job, job.fail, error)
        except Exception as error:
            self._post(job, _raise, error)
        finally:
            _thread.job = None
            self._post(job, self.jobs.remove, job)

    def _post(self, job: Job, receive: Callable[[Any], None], value: Any) -> None:
        self._results.put((job, receive, value))
        self._posted.emit()
        job.answered.set()

    def _deliver_results(self) -> None:
        while not self._results.empty():
            job, receive, value = self._results.get()
            if value is job or not job.cancelled:
                receive(value)

    def _report(self, error: BasisFitError) -> None:
        self._all.failed.emit(str(error))


def _raise(error: Exception) -> None:
    """On the GUI thread, where the application's hook logs it and tells the user."""
    raise error
