"""Undo and redo, by snapshots of the whole project."""

import sys
from collections.abc import Callable

from PySide6.QtGui import QUndoCommand

from app.document.project import Project

UNDO_LIMIT = 2000


class Edit(QUndoCommand):
    """Consecutive edits with the same `step`, unless that is None, are undone as one."""

    def __init__(
        self,
        switch: Callable[[Project, bool], None],
        projects: tuple[Project, Project],
        name: str,
        step: object | None,
        discards: bool,
    ) -> None:
        super().__init__(name)
        self._switch, self._step, self._discards = switch, step, discards
        self._before, self._after = projects

    def id(self) -> int:
        return -1 if self._step is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Edit) or other._step is not self._step:
            return False
        self._after = other._after
        del other._before, other._after  # Qt deletes `other`, but PySide keeps its wrapper
        return True

    def undo(self) -> None:
        self._go_to(self._before, False)

    def redo(self) -> None:
        self._go_to(self._after, self._discards)

    def _go_to(self, project: Project, discards: bool) -> None:
        try:
            self._switch(project, discards)
        except Exception as error:  # PySide crashes if the stack's signals find one pending
            sys.excepthook(type(error), error, error.__traceback__)
