"""The window: it makes the parts and lays them out."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QLineEdit, QMainWindow, QPlainTextEdit, QSplitter, QToolBar, QWidget

from app.document.examples import SINE
from app.document.project import Project
from app.gui.actions import Actions
from app.gui.documents import Documents
from app.gui.exports import Exports
from app.gui.panels.answer_side import keep_in_order
from app.gui.panels.bars import StatusBar
from app.gui.panels.data import DataPanel
from app.gui.panels.descent import DescentPanel
from app.gui.panels.lesson import LessonPanel
from app.gui.panels.model import ModelPanel
from app.gui.panels.readoff import ReadOffPanel
from app.gui.panels.results import ResultsPanel
from app.gui.panels.weights import WeightsPanel
from app.gui.presenting import Presenter
from app.gui.state.player import Player
from app.gui.state.preferences import settings
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.state.view import View
from app.gui.theme import DARK, LIGHT, THEMES, apply_theme
from app.gui.widgets.controls import STRETCH, boxed, column, row
from app.gui.widgets.side import Side
from app.gui.workspace import Workspace

_SIDE = 262


class Window(QMainWindow):
    def __init__(self, project: Project | None = None, view: View | None = None) -> None:
        super().__init__()
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme = THEMES.get(str(settings().value("theme")), DARK if dark else LIGHT)
        self.store = store = Store(self, project or SINE.project(), view or View(theme))
        self.player = player = Player(store)
        self.documents, self.workspace = Documents(self, store), Workspace(store, player)
        self.exports = Exports(self, store, player, self.workspace.canvas, self.documents)
        self.data, self.model = DataPanel(store, self.documents.show_import), ModelPanel(store)
        self.descent = DescentPanel(store, player)
        self.results = ResultsPanel(store, self.exports.copy_report)
        self.weights = WeightsPanel(store, player, self.exports.copy_equation)
        self.read_off = ReadOffPanel(store)
        self.workspace.export_wanted.connect(self.exports.save_sheet)

        self._split = QSplitter(childrenCollapsible=False, handleWidth=1)
        # Descent stays out of the scrolling part, so that Run is always in one place.
        pinned = column(self.descent)
        pinned.setContentsMargins(12, 4, 12, 6)
        left = column(_side(self.data, self.model), pinned, spacing=0)
        left.setStretch(0, 1)
        right = _side(self.results, self.weights, self.read_off)
        keep_in_order(right, store, self.results, self.weights)
        sides = boxed(left), right
        for part in (sides[0], self.workspace, sides[1]):
            self._split.addWidget(part)
        self._split.setStretchFactor(1, 1)
        self._split.setSizes([_SIDE, 800, _SIDE])
        panels = self.data, self.model, self.descent, self.results, self.weights, self.read_off
        self.lesson = LessonPanel(store, self.results, panels)
        self.setCentralWidget(boxed(row(self.lesson, self._split, spacing=0)))
        self.status = StatusBar(store)
        self.setStatusBar(self.status)
        self.workspace.canvas.pointed.connect(self.status.coordinates.setText)
        self.read_off.at.returnPressed.connect(self.workspace.canvas.reveal_reading)
        self.commands = Actions(self, self.workspace, self.documents, self.exports)
        put_away = *sides, self.status, *self.findChildren(QToolBar)
        self._presenter = Presenter(self, self.workspace, self.lesson, put_away)
        self.setAcceptDrops(True)
        self._close_later = QTimer(self, singleShot=True, interval=100)
        self._close_later.timeout.connect(self.close)
        store.message_posted.connect(self._close_later.stop)  # an export has failed: stay to say so
        self._title = Redraw(self, self._name)
        self._title.run()
        apply_theme(store.view.theme)  # last, or each widget is styled again as it gets a parent
        self._restore_layout()
        self.workspace.canvas.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Space the controls more widely in a tall window."""
        self._presenter.resized()
        for panel in (self.data, self.model, self.descent):
            if layout := panel.layout():
                layout.setSpacing(4 if self.height() < 760 else 6 if self.height() < 820 else 8)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:  # the file may have changed meanwhile
            self._title.request()
            self.documents.autosave.recheck()
        super().changeEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_in_box = isinstance(self.focusWidget(), QLineEdit | QPlainTextEdit)
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.player.toggle()
        elif event.key() == Qt.Key.Key_Escape and is_in_box:
            self.workspace.take_focus()
        elif event.key() == Qt.Key.Key_Escape and self.store.view.presenting:
            self.store.set_view(presenting=False)
        elif event.key() == Qt.Key.Key_Escape:
            self.workspace.enlarged = None
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.documents.open_files(list(map(Path, files)))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.player.pause()
        if self.exports.busy:
            self._close_later.start()
            event.ignore()
            return
        if not self.documents.confirm_close(self.close):
            event.ignore()
            return
        if not self.store.view.presenting:  # the next start is not to be full screen
            self._remember_layout()
        self.store.jobs.close()
        self.documents.autosave.close()

    def _splitters(self) -> dict[str, QSplitter]:
        return {"sides": self._split, "plots": self.workspace.split, "below": self.workspace.below}

    def _remember_layout(self) -> None:
        remembered = settings()
        remembered.setValue("layout/window", self.saveGeometry())
        for name, splitter in self._splitters().items():
            remembered.setValue(f"layout/{name}", splitter.saveState())

    def _restore_layout(self) -> None:
        remembered = settings()
        geometry = remembered.value("layout/window")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(min(room.width(), 1440), min(room.height(), 860))
            QTimer.singleShot(150, self, self._allow_for_the_title_bar)
        for name, splitter in self._splitters().items():
            if isinstance(state := remembered.value(f"layout/{name}"), QByteArray):
                splitter.restoreState(state)

    def _allow_for_the_title_bar(self) -> None:
        """Shrink to fit the screen; the title bar can be measured only once it is shown."""
        frame, room = self.frameGeometry().size() - self.size(), self.screen().availableSize()
        if self.height() <= room.height() and frame.height() > 8:
            self.resize(self.size().boundedTo(room - frame))

    def _name(self) -> None:
        project, path = self.store.project, self.documents.path
        name = (path.name if path else project.source.table.name).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – BasisFit")
        if self.store.saved.is_unsaved(project) != self.isWindowModified():
            self.setWindowModified(not self.isWindowModified())


def _side(*panels: QWidget) -> Side:
    layout = column(*panels, STRETCH, spacing=12)
    layout.setContentsMargins(12, 8, 12, 4)
    side = Side(layout)
    side.setMinimumWidth(_SIDE)
    return side
