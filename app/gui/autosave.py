"""Keeps unsaved work on disk, and brings back what a window left when it was killed."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from app.files.recovery import discard, holds_work, keep, recover
from app.gui.jobs import Lane
from app.gui.memory import home
from app.gui.store import Message, Store
from app.project import Project, Source
from core.errors import BasisFitError

_DELAY = 400  # milliseconds from an edit to its copy on disk


@dataclass(eq=False)
class _Slot:
    """A folder for the work on one table, locked against other windows while it is in use."""

    folder: Path
    lock: QLockFile
    kept: Project | None = None

    @staticmethod
    def at(folder: Path) -> "_Slot":
        lock = QLockFile(str(folder.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # stale only when its process is gone, however old
        return _Slot(folder, lock)

    def write(self, project: Project) -> None:
        if not self.lock.isLocked():
            with suppress(OSError):  # writing will say what is wrong
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                self.lock.tryLock(0)
                self.folder.mkdir()
        keep(project, self.folder)

    def release(self) -> None:
        discard(self.folder)
        self.lock.unlock()


class Autosave(QObject):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store, self._lane = store, Lane(store.jobs, queues=True)
        self._root = home() / "unsaved"
        self._slots: dict[Source, _Slot] = {}
        self._complained = False
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self._keep)
        store.changed.connect(self._schedule)

    def close(self) -> None:
        """After the lanes have closed, and the user has saved or discarded the work."""
        self._timer.stop()
        for slot in self._slots.values():
            slot.release()

    def has_abandoned_work(self) -> bool:
        return bool(self._claim())

    def restore(self) -> None:
        """Oldest first, so that the newest is on show and Undo leads back through the rest."""
        slots = self._claim()
        for slot in slots:
            restored, failed = (
                partial(self._adopt, slot, len(slots)),
                partial(self._set_aside, slot),
            )
            self._lane.run(partial(recover, slot.folder), restored, fail=failed)

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        if self._lane.jobs:
            self._timer.start()
            return
        works = {project.source: project for project in reversed(self._store.unsaved())}
        for source in self._slots.keys() - works.keys():
            self._lane.run(self._slots.pop(source).release, lambda _: None)
        for source, work in works.items():
            if source not in self._slots:
                self._slots[source] = _Slot.at(self._root / os.urandom(6).hex())
            slot = self._slots[source]
            if work is not slot.kept:
                slot.kept, failed = work, partial(self._complain, slot)
                self._lane.run(partial(slot.write, work), lambda _: None, fail=failed)

    def _claim(self) -> list[_Slot]:
        """A claim lasts as long as its slot is held."""
        slots = []
        with suppress(OSError):
            folders = [path for path in self._root.iterdir() if path.is_dir() and not path.suffix]
            for slot in map(_Slot.at, sorted(folders, key=lambda path: path.stat().st_mtime)):
                if slot.lock.tryLock(0):
                    if holds_work(slot.folder):
                        slots.append(slot)
                    else:
                        slot.release()
        return slots

    def _adopt(self, slot: _Slot, count: int, project: Project) -> None:
        slot.kept, self._slots[project.source] = project, slot
        self._store.edit(project, "Restore unsaved work")
        others = " Undo goes back to your other unsaved work." * (count > 1)
        self._store.told.emit(Message(f"This is the unsaved work from last time.{others}"))

    def _set_aside(self, slot: _Slot, error: BasisFitError) -> None:
        aside = slot.folder.with_suffix(".damaged")
        with suppress(OSError):
            slot.folder.rename(aside)
        slot.lock.unlock()
        self._store.told.emit(Message(f"Unsaved work in {aside} cannot be restored. {error}"))

    def _complain(self, slot: _Slot, error: BasisFitError) -> None:
        slot.kept = None
        if not self._complained:
            self._complained = True
            self._store.told.emit(Message(f"Unsaved work cannot be kept safe. {error}"))
