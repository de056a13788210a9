"""`basisfit fit FILE…`: the process around the fits."""

import gc
import io
import sys

lazy from app.cli.files import fit_files

_YOUNG_OBJECTS = 200_000  # between collections; importing makes many objects and no garbage
_INTERRUPTED = 130  # as a shell reports an end by SIGINT


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        return fit_files(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
