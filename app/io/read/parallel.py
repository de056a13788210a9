"""Run blocks of work in threads; numpy and pyarrow release the GIL."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from core.numerics.progress import checkpoint

T = TypeVar("T")
R = TypeVar("R")

BLOCK_ROWS = 65_536
_MAX_THREADS = 4


def row_blocks(count: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS)]


def parallel_map(work: Callable[[T], R], items: Sequence[T], rows: int) -> list[R]:
    """Map `work` over `items`, in threads and with checkpoints if `rows` exceeds one block."""
    if rows <= BLOCK_ROWS:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    results: list[R] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        for result in pool.map(work, items):  # leaving the loop cancels the remaining items
            checkpoint(len(results) / len(items))
            results.append(result)
    return results
