"""Run blocks of work in threads; numpy and pyarrow release the GIL."""

import os
from collections.abc import Callable, Sequence
lazy from concurrent.futures import ThreadPoolExecutor

from core.numerics.progress import checkpoint

BLOCK_ROWS = 65_536
_MAX_THREADS = 4


def row_blocks(count: int) -> list[slice]:
    return [slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS)]


def parallel_map[T, R](work: Callable[[T], R], items: Sequence[T], rows: int) -> list[R]:
    """Map `work` over `items`, in threads and with checkpoints if `rows` exceeds one block."""
    if rows <= BLOCK_ROWS:
        return [work(item) for item in items]
    results: list[R] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
        for result in pool.map(work, items):  # leaving the loop cancels the remaining items
            checkpoint(len(results) / len(items))
            results.append(result)
    return results
