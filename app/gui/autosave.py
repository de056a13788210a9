"""Keeps unsaved work on disk, and brings back what a window left when it was killed."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from app.files.recovery import Keeper, discard, holds_work, recover
from app.gui.jobs import Lane
from app.gui.memory import home
from app.gui.store import Message, Store
from app.project import Project
from core.errors import BasisFitError

_DELAY = 400  # milliseconds from an edit to its copy on disk


class Autosave(QObject):
    """Each window has a folder of its own, locked while the window lives."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._store, self._lane = store, Lane(store.jobs, queues=True)
        self._folder = home() / "unsaved" / os.urandom(6).hex()
        self._keeper, self._lock = Keeper(self._folder), _lock_of(self._folder)
        self._kept: Project | None = None
        self._complained = False
        with suppress(OSError):  # the first attempt to keep anything will say so
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            self._lock.tryLock(0)
            self._folder.mkdir()
        self._timer = QTimer(self, singleShot=True, interval=_DELAY)
        self._timer.timeout.connect(self.keep)
        store.project_changed.connect(self._schedule)

    def keep(self) -> None:
        if self._lane.jobs:
            self._timer.start()
            return
        work = next(iter(self._store.unsaved()), None)
        if work is not self._kept:
            self._kept = work
            write = partial(self._keeper.keep, work) if work else self._keeper.forget
            self._lane.run(write, lambda _: None, fail=self._complain)

    def close(self) -> None:
        """After the lanes have closed, and the user has saved or discarded the work."""
        self._timer.stop()
        discard(self._folder)
        self._lock.unlock()

    def has_abandoned_work(self) -> bool:
        return self._claim() is not None

    def restore(self) -> None:
        """The newest abandoned work. Its folder goes only once this window has its own copy."""
        claimed = self._claim()
        if claimed is None:
            return
        folder, lock = claimed

        def take_over() -> Project:
            project = recover(folder)
            self._keeper.keep(project)
            discard(folder)
            lock.unlock()
            return project

        def restored(project: Project) -> None:
            self._kept = project
            self._store.edit(project, "Restore unsaved work")
            more = ("Restore more", self.restore) if self.has_abandoned_work() else ()
            self._store.told.emit(Message("This is the unsaved work from last time.", *more))

        def failed(error: BasisFitError) -> None:
            aside = folder.with_suffix(".damaged")
            with suppress(OSError):
                folder.rename(aside)
            lock.unlock()
            self._store.told.emit(
                Message(f"Unsaved work could not be restored: {error} It is in {aside}.")
            )

        self._lane.run(take_over, restored, fail=failed)

    def _claim(self) -> tuple[Path, QLockFile] | None:
        """The claim lasts as long as the lock is held."""
        with suppress(OSError):
            folders = [p for p in self._folder.parent.iterdir() if p.is_dir() and not p.suffix]
            for folder in sorted(folders, key=lambda path: -path.stat().st_mtime):
                lock = _lock_of(folder)
                if folder != self._folder and lock.tryLock(0):
                    if holds_work(folder):
                        return folder, lock
                    discard(folder)
        return None

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _complain(self, error: BasisFitError) -> None:
        self._kept = None
        if not self._complained:
            self._complained = True
            self._store.told.emit(Message(f"Unsaved work cannot be kept safe. {error}"))


def _lock_of(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old
    return lock
