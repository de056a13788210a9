"""A line on the terminal that shows how far long work has come."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from unicodedata import east_asian_width

from core.numerics.progress import watched_by

_DELAY, _INTERVAL = 1.0, 0.1  # seconds: before the line first shows, and between its updates
_USUAL_COLUMNS = 80
_ECHO = len("^C")  # which the terminal adds to the line on Ctrl+C


class ProgressLine:
    """Its clock runs from when it is made, so that many short files count as long work too."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._fraction: float | None = None
        self._width = 0  # of what is on the screen

    @contextmanager
    def shown(self, subject: str) -> Iterator[None]:
        """The block must not print to the terminal. The line is erased when it ends."""
        if not (sys.stderr and sys.stderr.isatty()):
            yield
            return
        self._fraction, has_ended = None, Event()
        # A thread keeps the seconds going through work that has no checkpoint.
        drawer = Thread(target=self._keep_drawn, args=(subject, has_ended), daemon=True)
        try:
            drawer.start()
            with watched_by(self._note):
                yield
        finally:
            has_ended.set()
            if drawer.is_alive():
                drawer.join()

    def _note(self, fraction: float | None) -> None:
        if fraction is not None:
            self._fraction = fraction

    def _keep_drawn(self, subject: str, has_ended: Event) -> None:
        with suppress(OSError):  # the terminal has gone
            while not has_ended.is_set():
                if (seconds := time.monotonic() - self._began) >= _DELAY:
                    self._draw(self._text(subject, seconds))
                has_ended.wait(_INTERVAL)
            if self._width:
                print("\r" + " " * (self._width + _ECHO), end="\r", file=sys.stderr, flush=True)
                self._width = 0

    def _text(self, subject: str, seconds: float) -> str:
        """Cut from the left to fit, since a line that wraps cannot be drawn over."""
        share = "" if self._fraction is None else f", {self._fraction:.0%} of this stage"
        text = f"basisfit: {' '.join(subject.split())}: {int(seconds)} s{share}"
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or _USUAL_COLUMNS
        room = max(columns - _ECHO - 1, 1)
        while _columns(text) > room:
            text = text[1:]
        return text

    def _draw(self, text: str) -> None:
        width = _columns(text)
        print("\r" + text + " " * (self._width - width), end="", file=sys.stderr, flush=True)
        self._width = max(self._width, width)


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
