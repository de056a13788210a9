"""The tabs that are tables: the points, the pinned fits, and the ranking of the last search."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView

from app.analysis import Analysis
from app.figures import figures_for
from app.files.table import Column
from app.gui.jobs import Deferred
from app.gui.panels.cells import Cells, Field
from app.gui.panels.widgets import Grid
from app.gui.plots.stage import pin_label
from app.gui.shield import shielded
from app.gui.store import Message, Store
from app.numbers import NumberError, exact, parse_value, short
from app.search import with_ranked
from core.dataset import RowSet
from core.errors import BasisFitError
from core.logistic import sigmoid
from core.points import Points

_COMPARED = {
    "r_squared": "R²",
    "loo_rmse": "left out",
    "accuracy": "accuracy",
    "loo_log_loss": "left out",
    "edf": "params",
    "aicc": "AICc",
}


class _Table(Grid):
    def __init__(self, name: str, store: Store) -> None:
        super().__init__(name)
        self.store, self.cells = store, Cells(self)
        self.setModel(self.cells)
        refresh = Deferred(self, self.refresh)
        for signal in (store.project_changed, store.analysed, store.ranked):
            signal.connect(refresh.ask)

    def refresh(self) -> None:
        if self.isVisible():
            self.fill()

    def fill(self) -> None:
        raise NotImplementedError

    def widen_first_column(self) -> None:
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)


class PointsTable(_Table):
    def __init__(self, store: Store) -> None:
        super().__init__("Points", store)
        self.horizontalHeader().setMinimumSectionSize(52)
        self.selectionModel().selectionChanged.connect(self._share_selection)

    def fill(self) -> None:
        project, theme = self.store.project, self.store.view.theme
        data, table, analysis = project.data, project.source.table, self.store.analysis

        def shown(row: int) -> bool:
            return bool(data.shows(np.array([row]))[0])

        def used(row: int) -> bool:
            return shown(row) and not data.standing.excluded.holds(np.array([row]))[0]

        def colour(row: int) -> str | None:
            return (
                theme.faint if not used(row) else theme.exact if row in data.placed_rows else None
            )

        def field(place: int, column: Column) -> Field:
            def text(row: int) -> str:
                value = _values(data.point(row))[place : place + 1]
                if project.roles.classes and place == data.inputs and np.isfinite(value).any():
                    return project.labels[int(value[0])]
                return exact(float(value[0]), column) if len(value) else ""

            def brief(row: int) -> str:
                whole = text(row)
                return (
                    short(float(whole), 8) if len(whole) > 10 and column.kind == "number" else whole
                )

            return Field(
                column.name,
                brief,
                text,
                colour,
                typed=text,
                change=partial(self._type, place, column),
            )

        def residual(row: int) -> str:
            if analysis is None or not shown(row):
                return ""
            point = data.point(row)
            fitted = analysis.fit.predict(point.x)
            return short((point.y - (sigmoid(fitted) if project.roles.classes else fitted))[0])

        def line(row: int) -> str:
            return f"{table.lines[row]}" if row < len(table.lines) else "new"

        sigma = [] if project.roles.sigma is None else [table.columns[project.roles.sigma]]
        columns = [*project.x_columns, project.y_column, *sigma]
        first = Field(
            "line",
            line,
            lambda _: "Untick to exclude the point.",
            colour,
            ticked=used,
            change=self._use,
            left=True,
        )
        fields = [
            first,
            *map(field, range(len(columns)), columns),
            Field("residual", residual, colour=colour),
        ]
        self.cells.fill(data.next_row + 1, fields)

    def _type(self, place: int, column: Column, row: int, text: str) -> None:
        project = self.store.project
        data = project.data
        try:
            if project.roles.classes and place == data.inputs:
                if text.strip() not in project.labels:
                    raise NumberError("The classes are “{}” and “{}”.".format(*project.labels))
                value = float(project.labels.index(text.strip()))
            else:
                value = parse_value(text, column)
        except BasisFitError as error:
            self.store.told.emit(Message(str(error)))
            return
        values = _values(data.point(row))
        if not len(values):  # a new point, which counts once all its values are typed
            sigma = [] if data.placed.sigma is None else [data.base.typical_sigma]
            values = np.array([np.nan] * (data.inputs + 1) + sigma)
        values[place] = value
        x, y, rest = np.split(values, [data.inputs, data.inputs + 1])
        point = Points(x[:, None], y, rest if len(rest) else None)
        self.store.edit(project.with_data(data.moved(row, point)), "Edit point")

    def _use(self, row: int, on: bool) -> None:
        project, rows = self.store.project, np.array([row])
        if project.data.shows(rows)[0]:
            data = project.data.including(rows) if on else project.data.excluding(rows)
            self.store.edit(project.with_data(data), "Include point" if on else "Exclude point")

    def _share_selection(self) -> None:
        spans = [np.arange(s.top(), s.bottom() + 1) for s in self.selectionModel().selection()]  # type: ignore[attr-defined]
        rows = np.concatenate([np.empty(0, dtype=np.int64), *spans])
        self.store.look(selection=RowSet().plus(rows[self.store.project.data.shows(rows)]))


def _values(point: Points) -> np.typing.NDArray[np.floating]:
    return np.concatenate([point.x.ravel(), point.y, [] if point.sigma is None else point.sigma])


@shielded
class PinsTable(_Table):
    def __init__(self, store: Store) -> None:
        super().__init__("Pinned fits", store)
        self.setSelectionMode(Grid.SelectionMode.NoSelection)
        self.clicked.connect(self._act)
        self.activated.connect(self._go_back)

    def fill(self) -> None:
        store, theme = self.store, self.store.view.theme
        fits: list[Analysis | None] = [store.analysis, *map(store.pinned.get, store.project.pins)]
        colours = [theme.exact, *(theme.pins[i % len(theme.pins)] for i in range(len(fits)))]

        def name(row: int) -> str:
            fit = fits[row]
            return "Now: " * (not row) + (pin_label(fit) if fit else "…")

        def tip(row: int) -> str:
            return name(row) + "\nDouble-click to go back to it." * bool(row)

        fields = [Field("fit", name, tip, swatch=colours.__getitem__, left=True)]
        for figure in figures_for(store.project):
            if figure.field in _COMPARED:
                texts = [figure.text(fit.figures) if fit and fit.figures else "" for fit in fits]
                fields.append(
                    Field(
                        _COMPARED[figure.field],
                        texts.__getitem__,
                        ([figure.label] * len(fits)).__getitem__,
                    )
                )
        remove = Field("", lambda row: "×" * bool(row), lambda row: "Unpin" * bool(row))
        self.cells.fill(len(fits), [*fields, remove])
        self.widen_first_column()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._unpin(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _act(self, index: QModelIndex) -> None:
        if index.column() == self.cells.columnCount() - 1:
            self._unpin(index.row())

    def _unpin(self, row: int) -> None:
        project = self.store.project
        if 0 < row <= len(project.pins):
            self.store.edit(project.unpinned(project.pins[row - 1]), "Unpin")

    def _go_back(self, index: QModelIndex) -> None:
        project = self.store.project
        if 0 < index.row() <= len(project.pins):
            pin = project.pins[index.row() - 1]
            self.store.edit(
                replace(project.with_choice(pin.choice), options=pin.options), "Use pinned fit"
            )


class RankingTable(_Table):
    def __init__(self, store: Store) -> None:
        super().__init__("Best fits", store)
        self.setSelectionMode(Grid.SelectionMode.SingleSelection)
        self.selectionModel().selectionChanged.connect(self._try)

    def fill(self) -> None:
        ranking = self.store.ranking
        names = [r.choice.describe() + ", λ = 0" * (r.choice.lam == 0) for r in ranking]
        tip = "The logarithm of the evidence, beside the winner's. Below about −3 is a clear loss."
        self.cells.fill(
            len(ranking),
            [
                Field("model (click to try)", names.__getitem__, left=True),
                Field(
                    "evidence",
                    lambda row: f"{ranking[row].evidence:+,.1f}" if row else "chosen",
                    lambda _: tip,
                ),
            ],
        )
        self.widen_first_column()
        choices = [ranked.choice for ranked in ranking]
        if self.store.project.choice in choices:
            self.selectRow(choices.index(self.store.project.choice))
        else:
            self.clearSelection()

    def _try(self) -> None:
        project = self.store.project
        for index in self.selectionModel().selectedRows():
            ranked = self.store.ranking[index.row() :][:1]
            if ranked and ranked[0].choice != project.choice:
                self.store.edit(with_ranked(project, ranked[0]), "Try a runner-up")
