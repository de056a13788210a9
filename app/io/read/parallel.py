"""Sharing blocks of work between cores; numpy and pyarrow let other threads run meanwhile."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from core.numerics.progress import checkpoint

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK_ROWS = 65_536
_MOST_THREADS = 4


def row_blocks(count: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS)]


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], rows: int) -> list[Result]:
    """`work` on each item, with checkpoints. Few `rows` in all are not worth a thread."""
    if rows <= BLOCK_ROWS:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    results: list[Result] = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for result in pool.map(work, items):
            checkpoint(len(results) / len(items))
            results.append(result)
    finally:
        pool.shutdown(cancel_futures=True)
    return results
