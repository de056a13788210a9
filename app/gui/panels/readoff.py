"""Read off: y at a typed x, every x at a typed y, and the area over a range."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHeaderView, QWidget

from app.gui.panels.answers import Answers, answer_all
from app.gui.state.jobs import Worker
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Label,
    LineEdit,
    boxed,
    column,
    labelled,
    link,
    row,
)
from app.gui.widgets.tables import Field, Readout
from app.report.numbers import percent
from app.report.readings import UNREAD, ReadingTable

_MOST_CHARACTERS = 10_000_000  # Qt would cut a pasted column short at 32,767


class ReadOffPanel(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._worker = store, Worker(store.jobs)
        self.at = LineEdit(
            "Read at x",
            "Type an x, or one value for each input with ; between; or paste a column.",
            84,
        )
        self.level = LineEdit(
            "Read at y",
            "Type a y to find every x, within the data, that gives it; or paste a column.",
            84,
        )
        self.ends = [
            LineEdit(f"Area {end}", "The range of x to integrate over; a limit may be inf.", 0, end)
            for end in ("from", "to")
        ]
        self.value = ElidedLabel(role="strong")
        self.details, self.places, self.area = (Label(role="caption", wraps=True) for _ in range(3))
        self.details.setMinimumHeight(42)  # so that an answer does not move the box
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.table = Readout("Readings")
        self._readings: ReadingTable | None = None
        self.table.setFixedHeight(132)
        self.table.setProperty("role", "flat")
        self.copy = link(
            "Copy table", "Copy it, with both intervals, at full precision.", self._copy
        )
        self._redraw = Redraw(self, self._ask)
        self.more = link("More", "Find x for a given y, or an area.", self._redraw.request, True)
        self._further = boxed(
            column(
                row(labelled("y =", self.level, width=30), STRETCH),
                self.places,
                labelled("Area", *self.ends, width=30),
                self.area,
            )
        )
        heading = row(Label("READ OFF", "heading"), STRETCH, self.copy, self.more)
        self.setLayout(
            column(
                heading,
                row(labelled("x =", self.at, width=30), self.value, spacing=10),
                self.details,
                self._further,
                self.table,
            )
        )
        self._entries = [self.at, self.level, *self.ends]
        for entry in self._entries:
            entry.setMaxLength(_MOST_CHARACTERS)
            entry.textChanged.connect(self._redraw.request)
        store.data_replaced.connect(self._clear)

    def _clear(self) -> None:
        for entry in self._entries:
            entry.clear()

    def _ask(self) -> None:
        analysis, one_input = self._store.analysis, self._store.project.data.inputs == 1
        further = one_input and self.more.isChecked()
        self.more.setVisible(one_input)
        self.more.setText("Less" if further else "More")
        self._further.setVisible(further)
        self.at.setPlaceholderText("" if one_input else "x₁; x₂; …")
        texts = [
            entry.text().strip(" ") if entry is self.at or further else ""
            for entry in self._entries
        ]
        if analysis is None or not any(texts):
            self._worker.drop()
            self._receive(Answers("", "", "", "", {}))
        else:
            self._worker.run(partial(answer_all, analysis, *texts), self._receive, wait=0.003)

    def _receive(self, answers: Answers) -> None:
        self.value.setText(answers.height)
        self.details.setText(answers.details or "Type an x to read the curve there.")
        self.details.setVisible(bool(answers.details or not answers.table))
        self._show_table(answers.table)
        self.places.say(answers.places)
        self.area.say(answers.area)
        self._store.set_view(
            **dict.fromkeys(("read_at", "read_level", "read_range")) | answers.guides
        )

    def _show_table(self, table: ReadingTable | None) -> None:
        for widget in (self.table, self.copy):
            widget.setVisible(table is not None)
        self._readings = table
        if table is None:
            self.table.cells.fill(0, [])
            return
        rows = table.rows

        def tip(row: int) -> str:
            return f"{table.interval(row, False)}\nA new point: {table.interval(row, True)}"

        def third(row: int) -> str:
            return rows[row].flag or (table.interval(row, table.finds_x) if rows[row].given else "")

        fields = [
            Field(table.given, lambda row: rows[row].given, left=True),
            Field(table.found.title, table.value),
            Field(percent(table.level), third, tip),
        ]
        self.table.cells.fill(len(rows), fields)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.table.horizontalHeader().setStretchLastSection(True)
        for index in (0, 1):
            self.table.setColumnWidth(index, self.width() // 4)

    def _copy(self) -> None:
        from app.io.export.tables import as_plain_cell

        if self._readings:
            titles, *rows = self._readings.cells()
            for cells in rows:  # text that is no number must not run as a formula
                cells[0] = as_plain_cell(cells[0]) if cells[-1] == UNREAD else cells[0]
            lines = ("\t".join(cells) for cells in ([*map(as_plain_cell, titles)], *rows))
            QGuiApplication.clipboard().setText("\n".join(lines) + "\n")
            self._store.status_posted.emit("Copied the table at full precision")
