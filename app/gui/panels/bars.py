"""The hint bar, the message banner and the status bar."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QProgressBar, QStatusBar, QToolButton, QWidget

from app.gui.panels.rivals import RivalsBar
from app.gui.state.jobs import Job, Worker
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Message, Store
from app.gui.widgets.controls import ElidedLabel, Label, as_menu_text, button, link, row

_HEIGHT = 28  # of the hint bar, and of a banner that takes its place
_PROGRESS_AFTER = 0.4  # seconds
_TOOL_HINTS = {
    "pan": "Drag to pan · scroll to zoom · choose Points to edit the data",
    "points": "Click to add a point · drag to move it · right-click to remove it · scroll to zoom",
    "spray": "Hold the button down to spray points · right-click to remove one",
    "peak": "Click on the top of a peak that the curve misses, to add it to the equation",
    "select": "Click or drag a box to select points · hold Shift to add to the selection",
}


class HintBar(QWidget):
    """Shows the actions for the selected points, the best fit's rivals, or an example's hint."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._links: list[tuple[QToolButton, QAction, bool]] = []
        self.hint, self.rivals = ElidedLabel(role="muted"), RivalsBar(store)
        self.lesson = Label(role="lesson", wraps=True)  # the hint in full, while presenting
        self.classes = [QToolButton(), QToolButton()]
        for label, each in enumerate(self.classes):
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            each.setProperty("role", "quiet")
            each.setAccessibleName(f"Add class {label}")
            each.setToolTip("Clicks add points of this class; Shift-click adds the other.")
            each.clicked.connect(partial(self._choose, label))
        self._row = row(self.hint, self.lesson, self.rivals, *self.classes)
        for widget in (self.lesson, self.rivals):
            self._row.setStretchFactor(widget, 1)
        self._row.setContentsMargins(12, 4, 12, 0)
        self.setLayout(self._row)
        self.setMinimumHeight(_HEIGHT)
        self._redraw = Redraw(self, self._draw)

    def add_action_link(self, action: QAction, for_selection: bool) -> None:
        """Add a link that is visible while the action is enabled."""
        made = link(action.iconText(), action.whatsThis(), action.trigger)
        self._row.addWidget(made)
        self._links.append((made, action, for_selection))
        action.enabledChanged.connect(self._redraw.request)
        self._redraw.request()

    def _choose(self, label: int, *_: object) -> None:
        self._store.set_view(label=label)
        self._redraw.request()

    def _draw(self) -> None:
        project, view = self._store.project, self._store.view
        count = len(view.selection)
        selected = f"{count:,} point{'s' if count != 1 else ''} selected"
        searching = "Finding the best fit…" if self._store.searcher.pending_step else ""
        self.hint.setText(selected if count else searching or project.source.hint)
        self.rivals.setVisible(bool(project.candidates) and not count)
        self.hint.setVisible(self.rivals.isHidden() and not view.presenting)
        self.lesson.setVisible(self.rivals.isHidden() and view.presenting)
        self.lesson.setText(self.hint.text() if view.presenting else "")
        for made, action, for_selection in self._links:
            made.setVisible(action.isEnabled() and for_selection == bool(count))
        drawing = (
            project.roles.classes and project.data.inputs == 2 and view.tool in ("points", "spray")
        )
        for label, each in enumerate(self.classes):
            each.setVisible(drawing)
            if drawing:
                each.setText(as_menu_text(f"{'●▲'[label]} {project.labels[label][:12]}"))
                each.setChecked(view.label == label)
                style = f"QToolButton {{ color: {view.theme.classes[label]}; }}"
                if each.styleSheet() != style:
                    each.setStyleSheet(style)


class Banner(QFrame):
    """Stays until it is dismissed or the user changes the project."""

    is_shown = Observable(False)

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._store, self._message = store, Message("")
        self.text = Label(wraps=True)
        self.text.setAccessibleName("Message")
        self.action = button("", "", self._act)
        layout = row(
            self.text, self.action, link("Dismiss", "Hide this message.", self.hide), spacing=10
        )
        layout.setContentsMargins(14, 2, 10, 2)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setMinimumHeight(_HEIGHT)
        self.hide()
        store.message_posted.connect(self._tell)
        store.undo_stack.indexChanged.connect(self._expire)

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self.is_shown = visible
        if not visible:
            self._message = Message("")  # its action may hold a whole project

    def _expire(self) -> None:
        if not self._store.is_amending:
            self.hide()

    def _tell(self, message: Message) -> None:
        self._message = message
        self.text.setText(message.text[:600])
        self.action.setText(as_menu_text(message.button))
        self.action.setAccessibleName(message.button)
        self.action.setVisible(bool(message.button))
        self.show()

    def _act(self) -> None:
        action = self._message.action
        self.hide()
        if action:
            action()


class StatusBar(QStatusBar):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._slow: tuple[Worker, Job] | None = None
        self.setSizeGripEnabled(False)
        self.hint, self.coordinates, self._doing = (
            ElidedLabel(role="muted"),
            ElidedLabel(),
            Label(role="muted"),
        )
        self.coordinates.setAccessibleName("Cursor")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(120)
        self.cancel = link("Cancel", "Stop this work.", self._cancel)
        self.hint.setIndent(8)
        self.addWidget(self.hint, 5)
        for widget in (self._doing, self.progress, self.cancel):
            self.addPermanentWidget(widget)
            widget.hide()
        self.addPermanentWidget(self.coordinates, 2)
        self.setContentsMargins(10, 0, 8, 0)
        self._watch = QTimer(self, interval=100)
        self._watch.timeout.connect(self._show_progress)
        self._news = QTimer(self, singleShot=True, interval=5000)
        self._news.timeout.connect(Redraw(self, self._show_hint).request)
        store.jobs.started.connect(lambda: self._watch.isActive() or self._watch.start())
        store.status_posted.connect(self._say)

    def _say(self, news: str) -> None:
        self.hint.setText(news)
        self._news.start()

    def _show_hint(self) -> None:
        if not self._news.isActive():
            self.hint.setText(_TOOL_HINTS[self._store.view.tool])

    def _cancel(self) -> None:
        if self._slow:
            worker, job = self._slow
            worker.cancel(job)

    def _show_progress(self) -> None:
        jobs = [(worker, job) for worker in self._store.jobs.workers for job in worker.jobs]
        titled = [(worker, job) for worker, job in jobs if job.title and not job.cancelled]
        self._slow = next(((a, j) for a, j in titled if j.age > _PROGRESS_AFTER), None)
        job = self._slow[1] if self._slow else None
        for widget in (self._doing, self.progress, self.cancel):
            widget.setVisible(job is not None)
        if job:
            self._doing.setText(f"{job.title[:50]}…")
            self.progress.setMaximum(0 if job.fraction is None else 100)
            self.progress.setValue(round(100 * (job.fraction or 0)))
        if not titled:
            self._watch.stop()
