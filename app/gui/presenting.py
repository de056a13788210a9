"""Present: full screen, magnified, and with only the controls that a lesson needs."""

from collections.abc import Sequence

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt
from PySide6.QtWidgets import QMainWindow, QWidget

from app.gui.panels.lesson import LessonPanel, controls_for
from app.gui.state.reactive import Redraw
from app.gui.theme import style_sheet
from app.gui.workspace import Workspace
lazy from app.gui.magnifying import magnify

_ROOM = 940, 530  # the least width and height, before magnifying, that hold the layout
_LEAST_MAGNIFICATION = 1.1


class Presenter(QObject):
    """Makes the window follow `View.presenting`."""

    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        lesson: LessonPanel,
        put_away: Sequence[QWidget],
    ) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._lesson, self._put_away = lesson, put_away
        self._presenting = False
        self._shown: tuple[object, ...] = ()
        self._redraw = Redraw(self, self._draw)
        workspace.page_added.connect(self._redraw.request)

    def resized(self) -> None:
        if self._presenting:
            self._redraw.request()

    def _draw(self) -> None:
        window, workspace = self._window, self._workspace
        view = workspace.store.view
        if not (view.presenting or self._presenting):
            return
        names = controls_for(workspace.store.project) if view.presenting else ()
        factor = self._magnification() if view.presenting else 1.0
        shown = names, factor, view.theme, len(workspace.pages)
        if shown == self._shown:
            return
        self._shown, changed = shown, view.presenting != self._presenting
        self._presenting = view.presenting
        workspace.wants_cost = not view.presenting or "Run" in names
        # Hide before showing, or for a moment the window needs room for both and grows.
        for widget in self._put_away if view.presenting else [self._lesson]:
            widget.hide()
        magnify(self._lesson, 1.0)  # so that a row goes back at its own size
        self._lesson.keep(names)
        sheet = style_sheet(view.theme, factor) if view.presenting else ""
        for part in (window.menuBar(), self._lesson, workspace):
            if part.styleSheet() != sheet:
                part.setStyleSheet(sheet)
            magnify(part, factor)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        for widget in [self._lesson] if view.presenting else self._put_away:
            widget.show()
        if changed:
            self._fill_screen(view.presenting)
            (workspace.canvas if workspace.canvas.isVisible() else workspace).setFocus()

    def _magnification(self) -> float:
        """In proportion to the screen, so that any projector shows the same; in steps of 0.05."""
        most = min(self._window.width() / _ROOM[0], self._window.height() / _ROOM[1])
        return max(int(20 * most) / 20, _LEAST_MAGNIFICATION)

    def _fill_screen(self, on: bool) -> None:
        state, full = self._window.windowState(), Qt.WindowState.WindowFullScreen
        self._window.setWindowState(state | full if on else state & ~full)
