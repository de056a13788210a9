"""Read off: y at a typed x, every x at a typed y, and the area over a range."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from app.gui.panels.answers import Answers, answer_all
from app.gui.panels.front_group import FrontGroupPicker
from app.gui.panels.readings_table import ReadingsTable
from app.gui.state.jobs import Worker
from app.gui.state.reactive import Observable, Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import STRETCH, Label, LineEdit, boxed, column, labelled, link, row
from app.report.readings import UNREAD, ReadingTable
lazy from app.io.export.tables import as_plain_cell

_MOST_CHARACTERS = 10_000_000  # Qt would cut a pasted column short at 32,767
_ANSWER_HEIGHT = 58
_NOTHING = Answers("", "", "", {})
_PROMPTS = ("A value, a column, or 0 to 5 for the area.", "Type a value for each input.")


class ReadOffPanel(QWidget):
    _answers = Observable(_NOTHING)

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._worker = store, Worker(store.jobs)
        self.at = LineEdit(
            "Read at x",
            "Type an x, or a value for each input with ; between; or paste a column.\n"
            "A range, such as 0 to 5 or 1 to inf, gives the area under the curve.",
        )
        self.level = LineEdit(
            "Read at y",
            "Type a y to find every x, within the data, that gives it; or paste a column.",
        )
        self.value = Label(role="strong", wraps=True)
        self.details, self.places = (Label(role="caption", wraps=True) for _ in range(2))
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.group = FrontGroupPicker(store, "Group to read off")
        self.heights, self.crossings = ReadingsTable(), ReadingsTable()
        self.copy = link(
            "Copy table", "Copy it, with both intervals, at full precision.", self._copy
        )
        self._redraw = Redraw(self, self._ask)
        Redraw(self, self._show)
        self._level_row = labelled("y =", self.level, width=22)
        self._height = boxed(column(self.value, self.details, spacing=0))
        self.setLayout(
            column(
                row(Label("READ OFF", "heading"), STRETCH, self.copy),
                row(labelled("x =", self.at, width=22), self._level_row, spacing=10),
                self.group,
                self.heights,
                self._height,
                self.crossings,
                self.places,
            )
        )
        self._entries = [self.at, self.level]
        for entry in self._entries:
            entry.setMaxLength(_MOST_CHARACTERS)
            entry.textChanged.connect(self._redraw.request)
        store.data_replaced.connect(self._clear)

    def _clear(self) -> None:
        for entry in self._entries:
            entry.clear()

    def _ask(self) -> None:
        analysis, one_input = self._store.analysis, self._store.project.data.inputs == 1
        self._level_row.setVisible(one_input)
        self.at.setPlaceholderText("" if one_input else "x₁; x₂; …")
        texts = self.at.text().strip(" "), self.level.text().strip(" ") if one_input else ""
        if analysis is None or not any(texts):
            self._worker.drop()
            self._receive(_NOTHING)
        else:
            self._worker.run(partial(answer_all, analysis, *texts), self._receive, wait=0.003)

    def _receive(self, answers: Answers) -> None:
        self._answers = answers
        self._store.set_view(
            **dict.fromkeys(("read_at", "read_level", "read_range")) | answers.guides
        )

    def _show(self) -> None:
        answers, theme = self._answers, self._store.view.theme
        has_table = bool(answers.heights or answers.crossings)
        is_idle = not (has_table or answers.places)
        self.value.say(answers.height)
        self.details.setText(answers.details or _PROMPTS[self._store.project.data.inputs > 1])
        self._height.setVisible(bool(answers.details or answers.height) or is_idle)
        # Under a basis's weights the boxes are at the foot, where an answer would move them.
        keeps_room = self._store.project.spec.basis and not has_table
        self._height.setMinimumHeight(_ANSWER_HEIGHT if keeps_room else 0)
        self.group.setVisible(answers.of_front)
        self.heights.display(answers.heights, theme)
        self.crossings.display(answers.crossings, theme)
        self.copy.setVisible(has_table)
        self.places.say(answers.places)

    def _copy(self) -> None:
        tables = filter(None, (self._answers.heights, self._answers.crossings))
        QGuiApplication.clipboard().setText("\n".join(map(_as_text, tables)))
        self._store.status_posted.emit("Copied the table at full precision")


def _as_text(table: ReadingTable) -> str:
    titles, *rows = table.cells()
    for cells in rows:  # text that is no number must not run as a formula
        if table.groups or cells[-1] == UNREAD:
            cells[0] = as_plain_cell(" ".join(cells[0].split()))
    return "".join("\t".join(cells) + "\n" for cells in ([*map(as_plain_cell, titles)], *rows))
