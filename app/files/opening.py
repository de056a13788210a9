"""Open a table or a project."""

import zipfile
from pathlib import Path
from typing import BinaryIO

from app.files.limits import MAX_BYTES
from app.files.project_file import STATE_NAME, SUFFIX, load_project
from app.files.table import ReadOptions
from app.project import Source

__all__ = ["is_project", "load_project", "read_source"]


def is_project(path: Path) -> bool:
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        if not path.is_file():  # looking into a pipe would drain it
            return False
        with zipfile.ZipFile(path) as archive:
            return STATE_NAME in archive.namelist()
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def read_source(content: Path | bytes | BinaryIO, options: ReadOptions) -> Source:
    from app.files.reading import read_table  # the reader is large, and loads on first use

    if isinstance(content, Path):
        return Source(read_table(content, options), path=content.absolute(), options=options)
    if isinstance(content, bytes):
        return Source(read_table(content, options, "Pasted cells"), options=options)
    # One byte past the limit is enough for the reader to refuse it.
    table = read_table(content.read(MAX_BYTES + 1), options, "Standard input")
    return Source(table, options=options)
