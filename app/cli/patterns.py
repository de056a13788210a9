"""File names with wildcards, which the shells of Windows leave to the program."""

import os
import sys
from collections.abc import Iterable
from glob import glob

_IS_WINDOWS = sys.platform == "win32"


def expand_patterns(names: Iterable[str]) -> list[str]:
    """On Windows, replace each name that has * or ? by its matches, sorted, if it has any."""
    if not _IS_WINDOWS:
        return list(names)
    return [match for name in names for match in _matches(name) or [name]]


def _matches(name: str) -> list[str]:
    if not {"*", "?"} & set(name) or os.path.lexists(name):
        return []
    # A bracket is an ordinary character there. Path.glob would refuse an absolute pattern.
    return sorted(glob(name.replace("[", "[[]")))  # noqa: PTH207
