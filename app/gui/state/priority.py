"""Makes workers pause for a frame that is running late.

Every call into Qt hands a busy worker the GIL, which makes a whole repaint several times slower.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

_LATE = 0.025  # seconds; pausing for every frame would starve workers during an animation
_LONGEST_PAUSE = 0.1

_frames: list[tuple[float, Event]] = []  # when each began, and its end; they may be nested


@contextmanager
def frame_in_progress() -> Iterator[None]:
    _frames.append((time.perf_counter(), Event()))
    try:
        yield
    finally:
        _frames.pop()[1].set()


def give_way() -> None:
    """For a worker to call now and then."""
    for began, ended in _frames[:1]:
        if time.perf_counter() - began > _LATE:
            ended.wait(_LONGEST_PAUSE)
