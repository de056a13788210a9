"""Open, paste, reload and save, and what closing must ask."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from app.document.columns import Roles, points_of
from app.document.project import Project
from app.document.source import Source
from app.document.table import AmbiguousError, ReadOptions
from app.gui.offers import Offer, offer_for
from app.gui.state.autosave import Autosave
from app.gui.state.jobs import Worker
from app.gui.state.preferences import remember
from app.gui.state.saved import ProjectFile
from app.gui.state.store import Store
from app.io.atomic import ConflictError, stamp_of
from app.pipeline import with_first_fit
from core.errors import BasisFitError
lazy from app.document.carrying import carried_over
lazy from app.document.default_columns import curve_roles, first_roles
lazy from app.gui.dialogs.files import ask_to_open, ask_to_save
lazy from app.gui.dialogs.importing import ImportDialog
lazy from app.io.opening import is_project, load_project, read_source, read_together
lazy from app.io.project_file import SUFFIX

Content = Path | bytes | tuple[Path, ...]  # several files are joined, as groups


class _Loaded(NamedTuple):
    project: Project
    file: ProjectFile | None = None
    continues: Project | None = None  # the project whose settings it has
    is_new_table: bool = False
    offer: Offer | None = None


class Documents(QObject):
    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._reading, self._writing = Worker(store.jobs), Worker(store.jobs, queues=True)
        self._pasted: WeakKeyDictionary[Source, bytes] = WeakKeyDictionary()
        self.autosave = Autosave(store)

    @property
    def path(self) -> Path | None:
        """Of the present project's file, if it has one."""
        return self._store.saved.path(self._store.project.source)

    @property
    def content(self) -> Content | None:
        """What the present table was read from."""
        source = self._store.project.source
        return source.paths if source.more_paths else source.path or self._pasted.get(source)

    def start(self, content: Content | None) -> None:
        if content is None:
            self.autosave.restore()
        else:
            self.open(content, then=self._offer_abandoned_work)

    def choose_and_open(self) -> None:
        self.open_files(ask_to_open(self._window))

    def open_files(self, paths: list[Path]) -> None:
        if paths:
            self.open(tuple(sorted(paths, key=_natural_order)) if paths[1:] else paths[0])

    def paste(self) -> None:
        self.open(QGuiApplication.clipboard().text().encode())

    def reload(self) -> None:
        project = self._store.project
        if project.source.path and self.content:
            self.open(self.content, project.source.options, like=project)

    def open(
        self,
        content: Content,
        options: ReadOptions | None = None,
        roles: Roles | None = None,
        like: Project | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        """`like` is a project on an earlier reading of the same table."""
        name = content.name if isinstance(content, Path) else "the pasted cells"
        name = f"{len(content):,} files" if isinstance(content, tuple) else name
        options = options or ReadOptions()

        def opened(found: _Loaded) -> None:
            project, file, continues, is_new_table, offer = found
            store, old = self._store, self._store.project
            if isinstance(content, Path):
                remember("files", str(content.absolute()))
            elif isinstance(content, bytes) and (continues or is_new_table):
                self._pasted[project.source] = content
            if file:
                store.saved.record(project.source, file)
            elif continues:
                store.saved.inherit(continues, project)
                if store.searcher.chose(continues):
                    store.searcher.remember(project)
            store.end_gesture()
            is_superseded = continues is old and not project.dropped_from(old)
            if is_new_table:
                store.open_and_search(project, "Open")
            else:
                store.edit(project, "Reload" if like else "Open", discards=is_superseded)
            if like and like.source is old.source:
                store.report_dropped(old, f"Reading {name} again")
            if offer:
                store.post(offer.text, offer.button, partial(offer.accept, store))
            if then:
                then()

        def failed(error: BasisFitError) -> None:
            adjust = partial(self.show_import, content, options, like)
            if isinstance(error, AmbiguousError):
                adjust()
                return
            first = _first(content)
            is_table = (isinstance(first, bytes) or first.is_file()) and not is_project(first)
            way_out = ("Import options", adjust) if is_table else ()
            self._store.post(f"Cannot open {name}. {error}", *way_out)

        work = partial(_load, content, options, roles, like, self._store.project)
        self._reading.run(work, opened, f"Reading {name}", fail=failed)

    def show_import(
        self,
        content: Content | None = None,
        options: ReadOptions | None = None,
        like: Project | None = None,
    ) -> None:
        project = self._store.project
        roles = None
        if content is None:
            content, roles, like = self.content, project.roles, project
        if content is None:
            self._store.post("These data were not read from a file that is at hand.")
            return
        options = options or project.source.options
        first = _first(content)

        def accept(_: Content, options: ReadOptions, roles: Roles | None) -> None:
            self.open(content, options, roles, like)

        shown = replace(roles, groups=()) if roles and first is not content else roles
        ImportDialog(self._window, self._store.jobs, first, options, shown, accept).open()

    def save(self, then: Callable[[], object] | None = None) -> None:
        self._save_to(self.path or self._ask_path(), then)

    def save_as(self) -> None:
        self._save_to(self._ask_path(), None)

    def confirm_close(self, close: Callable[[], object]) -> bool:
        """If work would be lost, asks, and calls `close` again once it is saved or given up."""
        unsaved, store = self._store.unsaved(), self._store
        if not unsaved:
            return True
        store.edit(unsaved[0], "Go back to unsaved work")
        buttons = QMessageBox.StandardButton
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Unsaved work", "", parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            f"Save your work on “{unsaved[0].source.table.name}” as a project before closing?"
        )
        box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def answered(answer: int) -> None:
            if answer == buttons.Save.value:
                self.save(then=close)
            elif answer == buttons.Discard.value:
                store.saved.mark_disposable(unsaved[0])
                close()

        # Once the box has gone, so that a file dialog or another box may follow it.
        box.finished.connect(lambda answer: QTimer.singleShot(0, self, partial(answered, answer)))
        box.open()
        return False

    def suggested(self, suffix: str) -> Path:
        source = self._store.project.source
        beside = self.path or source.path or Path(source.table.name.replace("/", " ") or "fit")
        return beside.with_suffix(suffix)

    def _ask_path(self, suggested: Path | None = None) -> Path | None:
        suggested = suggested or self.suggested(SUFFIX)
        return ask_to_save(self._window, "Save the project", suggested, "BasisFit project")

    def _save_to(self, path: Path | None, then: Callable[[], object] | None) -> None:
        if path is None:
            return
        project = self._store.project
        file = self._store.saved.file_at(project.source, path)

        def saved(_: None) -> None:
            self._store.saved.record(project.source, file)
            remember("files", str(path.absolute()))
            self._store.status_posted.emit(f"Saved {path.name}")
            if then:
                then()

        def save_copy() -> None:
            self._save_to(self._ask_path(path.with_stem(f"{path.stem} copy")), then)

        def failed(error: BasisFitError) -> None:
            text = str(error)
            if isinstance(error, ConflictError):
                text = f"Not saved. {text} Save under another name to keep both."
            self._store.post(text, "Save as…", save_copy)

        self._writing.run(partial(file.write, project), saved, f"Saving {path.name}", fail=failed)

    def _offer_abandoned_work(self) -> None:
        if self.autosave.has_abandoned_work():
            text = "There is unsaved work from last time."
            self._store.post(text, "Restore it", self.autosave.restore)


def _first(content: Content) -> Path | bytes:
    return content[0] if isinstance(content, tuple) else content


def _load(
    content: Content,
    options: ReadOptions,
    roles: Roles | None,
    like: Project | None,
    before: Project,
) -> _Loaded:
    if not isinstance(content, tuple) and is_project(content):
        if isinstance(content, bytes):
            return _Loaded(load_project(content))
        stamp = stamp_of(content)  # first, so that a change during the reading counts as one
        project = load_project(content)
        return _Loaded(project, ProjectFile(content, stamp, ref(project)))
    if isinstance(content, tuple):
        source, unread = read_together(content, options)
        if ambiguous := [error for error in unread.values() if isinstance(error, AmbiguousError)]:
            raise ambiguous[0]
        by_file = len(source.table.columns) - 1
        if roles or not like:
            roles = replace(roles or curve_roles(source.table), groups=(by_file,), classes=False)
    else:
        source, unread = read_source(content, options), {}
    if like and (roles is None or _has_same_points(like, source, roles)):
        return _Loaded(carried_over(like, source, roles), continues=like)
    project = with_first_fit(Project.of(source, roles or first_roles(source.table)))
    if unread:
        faults = " ".join(f"{name}: {error}" for name, error in unread.items())
        return _Loaded(project, is_new_table=True, offer=Offer(f"Left out. {faults}"))
    is_settled = roles and not isinstance(content, tuple)
    return _Loaded(
        project, is_new_table=True, offer=None if is_settled else offer_for(project, before)
    )


def _has_same_points(like: Project, source: Source, roles: Roles) -> bool:
    return roles.classes == like.roles.classes and like.has_points(points_of(source.table, roles))


def _natural_order(path: Path) -> list[int | str]:
    """So that run2 comes before run10, in whatever order they were selected."""
    parts = re.split(r"(\d+)", str(path).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
