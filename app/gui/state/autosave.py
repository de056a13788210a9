"""Keeps unsaved work on disk, and brings back what a window left when it was killed."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QSysInfo, QTimer

from app.document.project import Project
from app.document.source import Source
from app.gui.state.jobs import Worker
from app.gui.state.preferences import home
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from core.errors import BasisFitError
lazy from app.io.recovery import discard, holds_work, keep, recover, recover_copy, was_copied

_DELAY = 400  # milliseconds from an edit to its copy on disk


@dataclass(eq=False)
class _Slot:
    """A folder for the work on one table, locked against other windows while it is in use."""

    folder: Path
    lock: QLockFile
    kept: Project | None = None

    @staticmethod
    def at(folder: Path) -> _Slot:
        lock = QLockFile(str(folder.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # stale only when its process is gone, however old
        return _Slot(folder, lock)

    def is_local(self) -> bool:
        """Whether the lock file names this machine, so that Qt can check its process."""
        try:
            _, _, host, machine, *_ = Path(self.lock.fileName()).read_bytes().split(b"\n")
        except OSError, ValueError:
            return False
        same_name = host == QSysInfo.machineHostName().encode()
        return same_name and machine in (b"", QSysInfo.machineUniqueId().data())

    def write(self, project: Project) -> None:
        if not self.lock.isLocked():
            with suppress(OSError):  # writing will say what is wrong
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                self.lock.tryLock(0)
                self.folder.mkdir()
        keep(project, self.folder)
        self.kept = project

    def release(self) -> None:
        discard(self.folder)
        self.lock.unlock()


class Autosave(QObject):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store, self._worker = store, Worker(store.jobs, queues=True)
        self._root = home() / "unsaved"
        self._slots: dict[Source, _Slot] = {}
        self._complained = False
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self._keep)
        self.recheck = Redraw(self, self._schedule).request

    def close(self) -> None:
        """After the workers have closed, and the user has saved or discarded the work."""
        self._timer.stop()
        for slot in self._slots.values():
            slot.release()

    def has_abandoned_work(self) -> bool:
        return bool(self._claim())

    def restore(self) -> None:
        """Oldest first, so that the newest is on show and Undo leads back through the rest."""
        slots = self._claim()
        for slot in slots:
            text = "This is the unsaved work from last time."
            own, work = slot, partial(recover, slot.folder)
            if not slot.lock.isLocked():
                text = "This is a copy of unsaved work from a window that may be open elsewhere."
                own = self._new_slot()
                work = partial(recover_copy, slot.folder, own.write)
            if len(slots) > 1:
                text += " Undo goes back to your other unsaved work."
            adopt = partial(self._adopt, own, text)
            self._worker.run(work, adopt, fail=partial(self._set_aside, slot))

    def _new_slot(self) -> _Slot:
        return _Slot.at(self._root / os.urandom(6).hex())

    def _schedule(self) -> None:
        if (self._store.unsaved() or self._slots) and not self._timer.isActive():
            self._timer.start()

    def _keep(self) -> None:
        if self._worker.jobs:
            self._timer.start()
            return
        works = {project.source: project for project in reversed(self._store.unsaved())}
        for source in self._slots.keys() - works.keys():
            self._worker.run(self._slots.pop(source).release, lambda _: None)
        for source, work in works.items():
            if source not in self._slots:
                self._slots[source] = self._new_slot()
            slot = self._slots[source]
            if work is not slot.kept:
                self._worker.run(partial(slot.write, work), lambda _: None, fail=self._complain)

    def _claim(self) -> list[_Slot]:
        """Abandoned slots, locked while they are held; and, unlocked, those of unknown owners."""
        slots = []
        with suppress(OSError):
            folders = [path for path in self._root.iterdir() if path.is_dir() and not path.suffix]
            for slot in map(_Slot.at, sorted(folders, key=lambda path: path.stat().st_mtime)):
                if slot.lock.tryLock(0):
                    if holds_work(slot.folder):
                        slots.append(slot)
                    else:
                        slot.release()
                elif holds_work(slot.folder) and not (slot.is_local() or was_copied(slot.folder)):
                    slots.append(slot)
        return slots

    def _adopt(self, slot: _Slot, text: str, project: Project) -> None:
        slot.kept, self._slots[project.source] = project, slot
        self._store.edit(project, "Restore unsaved work")
        self._store.post(text)

    def _set_aside(self, slot: _Slot, error: BasisFitError) -> None:
        aside = slot.folder
        if slot.lock.isLocked():
            with suppress(OSError):
                aside = aside.rename(aside.with_suffix(".damaged"))
            slot.lock.unlock()
        self._store.post(f"Unsaved work in {aside} cannot be restored. {error}")

    def _complain(self, error: BasisFitError) -> None:
        if not self._complained:
            self._complained = True
            self._store.post(f"Unsaved work cannot be kept safe. {error}")
