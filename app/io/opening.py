"""Open a table or a project."""

import io
import zipfile
from pathlib import Path

from app.document.project import Source
from app.document.table import ReadOptions
from app.io.project_file import STATE_NAME, SUFFIX, load_project

__all__ = ["is_project", "load_project", "read_source"]


def is_project(content: Path | bytes) -> bool:
    if isinstance(content, Path) and content.suffix.lower() == SUFFIX:
        return True
    try:
        if isinstance(content, Path) and not content.is_file():  # looking would drain a pipe
            return False
        with zipfile.ZipFile(content if isinstance(content, Path) else io.BytesIO(content)) as file:
            return STATE_NAME in file.namelist()
    except (OSError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return False


def read_source(content: Path | bytes, options: ReadOptions, name: str = "Pasted cells") -> Source:
    """`name` is for bytes; a file has its own."""
    from app.io.read import read_table  # the reader is large, and loads on first use

    if isinstance(content, Path):
        return Source(read_table(content, options), path=content.absolute(), options=options)
    return Source(read_table(content, options, name), options=options)
