"""Unsaved work, kept in a folder for each window. The table is written once, edits each time."""

import shutil
from contextlib import suppress
from pathlib import Path

from app.files.project_file import load_project, state_members, table_members, write_members
from app.files.table import ReadError, Table
from app.project import Project


class Keeper:
    """Calls must come one at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._table: Table | None = None
        self._number = 0

    def keep(self, project: Project) -> None:
        table = project.source.table
        if table is not self._table:
            self._table, self._number = None, self._number + 1
            write_members(table_members(table), _table_path(self._folder, self._number))
            self._table = table
        write_members(state_members(project), _state_path(self._folder, self._number))
        self._delete(but=self._number)

    def forget(self) -> None:
        self._table = None
        self._delete()

    def _delete(self, but: int | None = None) -> None:
        for path in sorted(self._folder.glob("*.zip")):  # a state goes before its table
            if not path.stem.endswith(f"-{but}"):
                with suppress(OSError):
                    path.unlink()


def holds_work(folder: Path) -> bool:
    return any(folder.glob("state-*.zip"))


def recover(folder: Path) -> Project:
    numbers = [int(path.stem.removeprefix("state-")) for path in folder.glob("state-*.zip")]
    if not numbers:
        raise ReadError("There is no unsaved work to bring back.")
    return load_project(_state_path(folder, max(numbers)), _table_path(folder, max(numbers)))


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _state_path(folder: Path, number: int) -> Path:
    return folder / f"state-{number}.zip"


def _table_path(folder: Path, number: int) -> Path:
    return folder / f"table-{number}.zip"
