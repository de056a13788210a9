"""Automatic dependency tracking: a view is redrawn when any state that it read is assigned.

State is held in `Observable` attributes, and a view draws inside a `Redraw`. No view lists what it
depends on, so none can leave something out.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer
from shiboken6 import isValid

from app.gui.state.priority import frame_in_progress

_running: list[Redraw] = []


class Observable[Value]:
    """An attribute that records the redraws that read it, and schedules them when assigned.

    After changing a value in place, assign it again.
    """

    def __init__(self, default: Value | None = None) -> None:
        self._default: Any = default

    def __set_name__(self, owner: type, name: str) -> None:
        # Not under `name` itself: PySide looks in an instance before it asks a descriptor.
        self._name, self._readers = f"value of {name}", f"readers of {name}"

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        fields: dict[str, Any] = getattr(instance, "__dict__", {})
        if _running:
            fields.setdefault(self._readers, {})[_running[-1]] = None
        value: Value = fields.get(self._name, self._default)
        return value

    def __set__(self, instance: object, value: Value) -> None:
        fields = vars(instance)
        fields[self._name] = value
        for reader in fields.pop(self._readers, ()):
            if reader in _running:  # a redraw's own assignment does not schedule it again
                fields.setdefault(self._readers, {})[reader] = None
            elif isValid(reader):
                reader.request()


class Redraw(QObject):
    """Calls `draw` once before the next paint, however many of its inputs have changed.

    A `lazy` one waits until its parent widget is visible. A `throttled` one runs at most once in
    `interval`: nobody can read numbers at every frame, and the plots get the time saved.
    """

    interval = 80  # ms

    def __init__(
        self, parent: QObject, draw: Callable[[], None], lazy: bool = False, throttled: bool = False
    ) -> None:
        super().__init__(parent)
        self._draw, self._pending = draw, False
        self._widget: Any = parent if lazy else None
        self.throttled = throttled
        self._cooldown = QTimer(self, singleShot=True, interval=self.interval)
        self._cooldown.timeout.connect(self.run_if_due)
        if lazy:
            parent.installEventFilter(self)
        self.request()

    def request(self, *_: object) -> None:
        """Connect this to the signals of Qt's own controls, whose state is not observable."""
        if not self._pending:
            self._pending = True
            _queue().add(self)

    def run(self) -> None:
        """Draw at once."""
        self._pending = False
        _running.append(self)
        try:
            self._draw()
        finally:
            _running.pop()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            _queue().add(self)
        return False

    def run_if_due(self) -> None:
        hidden = self._widget is not None and not self._widget.isVisible()
        if self._pending and not hidden and not self._cooldown.isActive():
            if self.throttled:
                self._cooldown.start()
            self.run()


class _Queue(QObject):
    """Runs redraws, and those that they cause, ahead of any paint that Qt has waiting."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: list[Redraw] = []

    def add(self, redraw: Redraw) -> None:
        if not self._waiting:
            self._wake()
        self._waiting.append(redraw)

    def customEvent(self, event: QEvent) -> None:
        with frame_in_progress():
            self._draw_and_paint()

    def _draw_and_paint(self) -> None:
        try:
            while self._waiting:
                if isValid(redraw := self._waiting.pop(0)):
                    redraw.run_if_due()
        finally:
            if self._waiting:  # one view's fault must not stop the others
                self._wake()
        QCoreApplication.sendPostedEvents()  # paint now, before any timer takes its turn

    def _wake(self) -> None:
        urgent = Qt.EventPriority.HighEventPriority.value
        QCoreApplication.postEvent(self, QEvent(QEvent.Type.User), urgent)


_queue = cache(_Queue)
