"""Unsaved work, kept in a folder. The table is written once, and the edits each time."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from app.document.project import Project
from app.io.atomic import WriteError, stamp_of
from app.io.project_file import load_project, state_members, table_members, write_members

_STATE, _TABLE = "state.zip", "table.zip"


def keep(project: Project, folder: Path) -> None:
    """Write the project into this folder, which only ever holds one table."""
    if not (folder / _TABLE).exists():
        write_members(table_members(project.source.table), folder / _TABLE)
    write_members(state_members(project), folder / _STATE)


def holds_work(folder: Path) -> bool:
    return (folder / _STATE).exists()


def recover(folder: Path) -> Project:
    return load_project(folder / _STATE, folder / _TABLE)


def recover_copy(folder: Path, write_copy: Callable[[Project], None]) -> Project:
    """Leaves the work in place, marked as copied until its owner next changes it."""
    marker, project = _copy_marker(folder), recover(folder)
    with suppress(OSError, WriteError):  # unmarked, it is restored again next time
        write_copy(project)
        marker.touch()
    return project


def was_copied(folder: Path) -> bool:
    return _copy_marker(folder).exists()


def _copy_marker(folder: Path) -> Path:
    return folder / "-".join(map(str, ("copied", *(stamp_of(folder / _STATE) or ()))))


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
