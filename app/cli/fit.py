"""`basisfit fit FILE…`: the process around the fits."""

import gc
import io
import sys
from collections.abc import Callable
from functools import cache

_INTERRUPTED = 130  # as a shell reports an end by SIGINT


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _load()(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED


@cache
def _load() -> Callable[[list[str]], int]:
    """Importing makes many objects and no garbage, so they are kept from the collector."""
    gc.disable()
    try:
        from app.cli.files import fit_files
    finally:
        gc.freeze()
        gc.enable()
    return fit_files
