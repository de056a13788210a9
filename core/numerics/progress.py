"""Progress and cancelling for long work, without a parameter on every function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_BLOCK_CELLS = 75_000  # a block of features this size stays in the processor's cache


class Cancelled(Exception):
    """Raised by a watcher to abandon the work that it watches."""


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Call `watcher` at every checkpoint that this thread passes inside the block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def part_of_work(index: int, count: int) -> Iterator[None]:
    """Inside the block, report progress as that of one of `count` equal parts."""
    checkpoint(index / count)
    outer = _watcher.get()
    if outer is None:
        yield
        return
    with watched_by(lambda fraction: outer((index + (fraction or 0.0)) / count)):
        yield


def checkpoint(fraction: float | None = None) -> None:
    """Mark a place where work may be cancelled, with the fraction done if it is known."""
    watcher = _watcher.get()
    if watcher is not None:
        watcher(fraction)


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Cut `rows` into slices of bounded memory, with a checkpoint before each."""
    size = max(_BLOCK_CELLS // max(columns, 8), 4 * columns)
    for start in range(0, rows, size):
        checkpoint(start / rows)
        yield slice(start, start + size)
