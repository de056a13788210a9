"""Open a table or a project."""

import io
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from app.document.source import Source
from app.document.table import ReadError, ReadOptions
from app.io.project_file import STATE_NAME, SUFFIX, load_project
from core.numerics.progress import checkpoint
lazy from app.document.joining import joined
lazy from app.io.read import read_table

__all__ = ["is_project", "load_project", "read_source", "read_together"]


def is_project(content: Path | bytes) -> bool:
    if isinstance(content, Path) and content.suffix.lower() == SUFFIX:
        return True
    try:
        if isinstance(content, Path) and not content.is_file():  # looking would drain a pipe
            return False
        with zipfile.ZipFile(content if isinstance(content, Path) else io.BytesIO(content)) as file:
            return STATE_NAME in file.namelist()
    except OSError, zipfile.BadZipFile, ValueError, NotImplementedError:
        return False


def read_source(content: Path | bytes, options: ReadOptions, name: str = "Pasted cells") -> Source:
    """`name` is for bytes; a file has its own."""
    if isinstance(content, Path):
        return Source(read_table(content, options), path=content.absolute(), options=options)
    return Source(read_table(content, options, name), options=options)


def read_together(
    contents: Sequence[Path | bytes], options: ReadOptions
) -> tuple[Source, dict[str, ReadError]]:
    """The files as one table, and why any were left out. Raises ReadError if all were."""
    read, failed = {}, {}
    for index, (name, content) in enumerate(zip(_names(contents), contents, strict=True)):
        checkpoint(index / len(contents))
        try:
            if is_project(content):
                raise ReadError("A project cannot be joined to other files.")
            read[name] = read_source(content, options, name)
        except ReadError as error:
            failed[name] = error
    if not read:
        raise next(iter(failed.values()))
    table = joined([source.table for source in read.values()], list(read))
    notes = (*(f"{name} skipped: {str(error).rstrip('.')}" for name, error in failed.items()),)
    paths = [content.absolute() for content in contents if isinstance(content, Path)]
    first = paths[0] if len(paths) == len(contents) else None
    table = replace(table, notes=notes + table.notes)
    return Source(table, path=first, options=options, more_paths=tuple(paths[1:])), failed


def _names(contents: Sequence[Path | bytes]) -> list[str]:
    """The files' names; with as many of their folders as it takes to tell them apart."""
    paths = [each if isinstance(each, Path) else Path("Standard input") for each in contents]
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        names = [Path(*path.parts[-depth:]).as_posix() for path in paths]
        if len(set(names)) == len(names):
            return names
    return [f"{path.name} ({number})" for number, path in enumerate(paths, 1)]
