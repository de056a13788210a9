"""Tracks which states of a project are on disk, and which would be lost by closing."""

import os
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary, WeakSet, ref

from app.document.project import Project
from app.document.source import Source
from app.gui.state.reactive import Observable
from app.io.atomic import Stamp, stamp_of
lazy from app.io.project_file import save_project


@dataclass(eq=False)
class ProjectFile:
    """A project file as this window last read or wrote it."""

    path: Path
    stamp: Stamp | None = None
    project: ref[Project] | None = None

    def holds(self, project: Project) -> bool:
        return bool(
            self.project and self.project() is project and stamp_of(self.path) == self.stamp
        )

    def write(self, project: Project) -> None:
        """Updates the stamp on the worker thread, since another save may be queued behind."""
        save_project(project, self.path, self.stamp)
        self.stamp, self.project = stamp_of(self.path), ref(project)


class SavedState:
    disposable = Observable[WeakSet[Project]]()  # an untouched example or table, or discarded
    _files = Observable[WeakKeyDictionary[Source, list[ProjectFile]]]()  # the latest is last

    def __init__(self, untouched: Project) -> None:
        self.disposable, self._files = WeakSet([untouched]), WeakKeyDictionary()
        self._replaced: dict[Source, Project] = {}  # unsaved work that other data have replaced

    def path(self, source: Source) -> Path | None:
        return next((file.path for file in reversed(self._files.get(source, []))), None)

    def file_at(self, source: Source, path: Path) -> ProjectFile:
        real, files = os.path.realpath(path), self._files.get(source, [])
        return next((f for f in files if os.path.realpath(f.path) == real), ProjectFile(path))

    def record(self, source: Source, file: ProjectFile) -> None:
        """Make this the file that Save writes to."""
        others = [each for each in self._files.get(source, []) if each is not file]
        self._files |= {source: [*others, file]}

    def inherit(self, old: Project, new: Project) -> None:
        """`new` continues `old` on a table that was read again."""
        self._files |= {new.source: self._files.get(old.source, [])}
        if old in self.disposable:
            self.mark_disposable(new)

    def mark_disposable(self, *projects: Project) -> None:
        self.disposable |= set(projects)

    def switch(self, old: Project, new: Project, discards: bool) -> None:
        self._replaced.pop(new.source, None)
        if new.source is not old.source and not discards and self.is_unsaved(old):
            self._replaced[old.source] = old

    def is_unsaved(self, project: Project) -> bool:
        """The settings of an example count as work only once it has a file."""
        files = self._files.get(project.source, [])
        if not (project.source.measured or project.edits or project.pins or files):
            return False
        return project not in self.disposable and not any(file.holds(project) for file in files)

    def unsaved(self, present: Project) -> list[Project]:
        """Work that closing would lose: the present project, then any that Open replaced."""
        return [p for p in (present, *reversed(self._replaced.values())) if self.is_unsaved(p)]
