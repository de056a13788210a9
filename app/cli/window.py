"""`basisfit [FILE…]`."""

import argparse
import os
import sys
from pathlib import Path

from app import VERSION
from app.cli.output import printing
from app.cli.patterns import expand_patterns
lazy from app.gui.application import run


def open_window(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="basisfit",
        description="Open the BasisFit window.",
        epilog="To fit files without a window, see: basisfit fit --help",
    )
    tip = "a table or a project; - for standard input. Several tables open as groups"
    parser.add_argument("files", nargs="*", metavar="FILE", help=tip)
    parser.add_argument("--version", action="version", version=f"BasisFit {VERSION}")
    with printing():
        files = expand_patterns(parser.parse_args(arguments).files)
    if not _has_display():
        print(
            "basisfit: there is no display to open the window on; `basisfit fit FILE` needs none.",
            file=sys.stderr,
        )
        return 1
    if files[1:]:
        return run(tuple(map(Path, files)))
    return run(sys.stdin.buffer.read() if files == ["-"] else Path(files[0]) if files else None)


def _has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform in ("win32", "darwin")
