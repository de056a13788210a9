"""Open, paste, reload and save, and what closing must ask."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from app.columns import ColumnError, Roles, default_roles, find_column, first_roles, label_column
from app.files.opening import is_project, load_project, read_source
from app.files.project_file import SUFFIX, save_project
from app.files.table import AmbiguousError, ReadError, ReadOptions, Table
from app.gui.autosave import Autosave
from app.gui.dialogs.files import ask_to_open, ask_to_save
from app.gui.jobs import Lane
from app.gui.memory import remember
from app.gui.store import Message, Store
from app.project import Project, Source
from app.search import with_best
from core.errors import BasisFitError

Content = Path | bytes


class _Loaded(NamedTuple):
    project: Project
    is_saved: bool = False  # it came from a project file
    as_classes: Roles | None = None  # another reading of the table, to offer


class Documents(QObject):
    def __init__(self, window: QWidget, store: Store) -> None:
        super().__init__(window)
        self._window, self._store = window, store
        self._reading, self.writing = Lane(store.jobs), Lane(store.jobs, queues=True)
        self._paths: WeakKeyDictionary[Source, Path] = WeakKeyDictionary()
        self._pasted: WeakKeyDictionary[Source, bytes] = WeakKeyDictionary()
        self.autosave = Autosave(store)

    @property
    def path(self) -> Path | None:
        """Of the present project's file, if it has one."""
        return self._paths.get(self._store.project.source)

    @property
    def content(self) -> Content | None:
        """What the present table was read from."""
        source = self._store.project.source
        return source.path or self._pasted.get(source)

    def start(self, content: Content | None) -> None:
        if content is None:
            self.autosave.restore()
        else:
            self.open(content, then=self._offer_abandoned_work)

    def choose_and_open(self) -> None:
        if path := ask_to_open(self._window):
            self.open(path)

    def paste(self) -> None:
        self.open(QGuiApplication.clipboard().text().encode())

    def reload(self) -> None:
        project = self._store.project
        if project.source.path:
            self.open(project.source.path, project.source.options, like=project)

    def open(
        self,
        content: Content,
        options: ReadOptions | None = None,
        roles: Roles | None = None,
        like: Project | None = None,
        then: Callable[[], None] | None = None,
    ) -> None:
        """`like` is a project whose columns and settings are kept."""
        name = content.name if isinstance(content, Path) else "the pasted cells"
        options = options or ReadOptions()

        def opened(found: _Loaded) -> None:
            project, is_saved, as_classes = found
            if isinstance(content, bytes):
                self._pasted[project.source] = content
            else:
                remember("files", str(content.absolute()))
                self._paths.update({project.source: content} if is_saved else {})
            if not (is_saved or like):
                self._store.found |= {project.choice}
            self._store.open(project, "Reload" if like else "Open")
            if as_classes:
                self._offer_classes(project.source.table, as_classes)
            if then:
                then()

        def failed(error: BasisFitError) -> None:
            adjust = partial(self.show_import, content, options)
            if isinstance(error, AmbiguousError):
                adjust()
                return
            is_table = isinstance(content, bytes) or (content.is_file() and not is_project(content))
            way_out = ("Import options", adjust) if is_table else ()
            self._store.told.emit(Message(f"Cannot open {name}. {error}", *way_out))

        work = partial(_load, content, options, roles, like)
        self._reading.run(work, opened, f"Reading {name}", fail=failed)

    def show_import(
        self, content: Content | None = None, options: ReadOptions | None = None
    ) -> None:
        from app.gui.dialogs.importing import ImportDialog

        project = self._store.project
        roles = project.roles if content is None else None
        content = self.content if content is None else content
        if content is None:
            self._store.told.emit(Message("These data were not read from a file that is at hand."))
            return
        options = options or project.source.options
        ImportDialog(self._window, self._store.jobs, content, options, roles, self.open).open()

    def save(self, then: Callable[[], object] | None = None) -> None:
        self._save_to(self.path or self._ask_path(), then)

    def save_as(self) -> None:
        self._save_to(self._ask_path(), None)

    def may_close(self, close: Callable[[], object]) -> bool:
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
                store.mark_safe(unsaved[0])
                close()

        # Once the box has gone, so that a file dialog or another box may follow it.
        box.finished.connect(lambda answer: QTimer.singleShot(0, self, partial(answered, answer)))
        box.open()
        return False

    def suggested(self, suffix: str) -> Path:
        source = self._store.project.source
        beside = self.path or source.path or Path(source.table.name.replace("/", " ") or "fit")
        return beside.with_suffix(suffix)

    def _ask_path(self) -> Path | None:
        return ask_to_save(
            self._window, "Save the project", self.suggested(SUFFIX), "BasisFit project"
        )

    def _save_to(self, path: Path | None, then: Callable[[], object] | None) -> None:
        if path is None:
            return
        project = self._store.project

        def saved(_: None) -> None:
            self._paths[project.source] = path
            self._store.mark_safe(project)
            remember("files", str(path.absolute()))
            self._store.said.emit(f"Saved {path.name}")
            if then:
                then()

        self.writing.run(partial(save_project, project, path), saved, f"Saving {path.name}")

    def _offer_classes(self, table: Table, roles: Roles) -> None:
        text = f"“{table.columns[roles.y].name}” holds just two values. Are they classes?"
        accept = partial(self._store.change_roles, roles)
        self._store.told.emit(Message(text, "Fit two classes", accept))

    def _offer_abandoned_work(self) -> None:
        if self.autosave.has_abandoned_work():
            text = "There is unsaved work from last time."
            self._store.told.emit(Message(text, "Restore it", self.autosave.restore))


def _load(
    content: Content, options: ReadOptions, roles: Roles | None, like: Project | None
) -> _Loaded:
    if isinstance(content, Path) and is_project(content):
        return _Loaded(load_project(content), is_saved=True)
    source = read_source(content, options)
    if like:
        fresh = Project.of(source, _same_columns(like, source))
        data = fresh.data.limited_to(like.data.standing.fit_range)
        return _Loaded(replace(like, source=source, roles=fresh.roles, data=data, pins=()))
    project = with_best(Project.of(source, roles or first_roles(source.table)))
    is_settled = roles or project.roles.classes
    return _Loaded(project, as_classes=None if is_settled else _as_classes(source.table))


def _as_classes(table: Table) -> Roles | None:
    if len(table.lines) <= 3 or label_column(table) is None:
        return None
    try:
        return default_roles(table, classes=True)
    except ColumnError:
        return None


def _same_columns(like: Project, source: Source) -> Roles:
    def moved(index: int) -> int:
        name = like.source.table.columns[index].name
        if name not in (column.name for column in source.table.columns):
            raise ReadError(f"It no longer has the column “{name}”.")
        return find_column(source.table, name)

    old = like.roles
    sigma = None if old.sigma is None else moved(old.sigma)
    return Roles(tuple(map(moved, old.x)), moved(old.y), sigma, old.classes)
