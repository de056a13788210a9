"""The editable table of the points."""

from collections.abc import Callable
from functools import partial

import numpy as np

from app.document.table import Column
from app.gui.state.store import Store
from app.gui.widgets.tables import Field, StoreTable
from app.io.typed_values import NumberError, parse_value
from app.report.numbers import exact, short
from core.data.dataset import RowSet
from core.data.points import Points
from core.errors import BasisFitError


class PointsTable(StoreTable):
    def __init__(self, store: Store, reveal: Callable[[Points], None]) -> None:
        super().__init__("Points", store)
        self._reveal = reveal
        self.horizontalHeader().setMinimumSectionSize(52)
        self.selectionModel().selectionChanged.connect(self._share_selection)

    def fill(self) -> None:
        project, theme = self.store.project, self.store.view.theme
        data, lines, analysis = project.data, project.lines, self.store.analysis

        def shown(row: int) -> bool:
            return bool(data.shows(np.array([row]))[0])

        def used(row: int) -> bool:
            return shown(row) and not data.base_rows.excluded.holds(np.array([row]))[0]

        def colour(row: int) -> str | None:
            return (
                theme.faint if not used(row) else theme.exact if row in data.edited_rows else None
            )

        def field(place: int, column: Column) -> Field:
            def text(row: int) -> str:
                value = _values(data.point(row))[place : place + 1]
                if project.labels and place == data.inputs and np.isfinite(value).any():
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
            point, own = data.point(row), analysis.of_group(group_of(row) or 0)
            return short((point.y - own.predict(point.x.T))[0]) if own else ""

        def group_of(row: int) -> int | None:
            group = data.point(row).group
            return int(group[0]) if group is not None and (group >= 0).any() else None

        def group_name(row: int) -> str:
            return "" if (group := group_of(row)) is None else project.group_names[group]

        def line(row: int) -> str:
            return f"{lines[row]}" if row < len(lines) else "new"

        columns = [*project.x_columns, project.y_column, *project.error_bar_columns]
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
            *([Field("group", group_name, group_name, colour)] if project.group_names else []),
            *map(field, range(len(columns)), columns, strict=True),
            Field("residual", residual, colour=colour),
        ]
        self.cells.fill(data.next_row + 1, fields)

    def _type(self, place: int, column: Column, row: int, text: str) -> None:
        project = self.store.project
        data = project.data
        try:
            if project.labels and place == data.inputs:
                if text.strip() not in project.labels:
                    raise NumberError("The classes are “{}” and “{}”.".format(*project.labels))
                value = float(project.labels.index(text.strip()))
            else:
                value = parse_value(text, column)
        except BasisFitError as error:
            self.store.post(str(error))
            return
        values = _values(data.point(row))
        if not len(values):  # a new point, which counts once all its values are typed
            values = np.array([np.nan] * (data.inputs + 1) + data.base.typical_bars)
        values[place] = value
        x, y, rest = np.split(values, [data.inputs, data.inputs + 1])
        point = Points(x[:, None], y, *rest[:, None])
        moved = data.moved(row, point, self.store.front_group)
        self.store.edit(project.with_data(moved), "Edit point")
        if point.usable()[0]:
            self._reveal(point)

    def _use(self, row: int, on: bool) -> None:
        project, rows = self.store.project, np.array([row])
        if project.data.shows(rows)[0]:
            data = project.data.including(rows) if on else project.data.excluding(rows)
            self.store.edit(project.with_data(data), "Include point" if on else "Exclude point")

    def _share_selection(self) -> None:
        spans = [np.arange(s.top(), s.bottom() + 1) for s in self.selectionModel().selection()]  # type: ignore[attr-defined]
        rows = np.concatenate([np.empty(0, dtype=np.int64), *spans])
        self.store.set_view(selection=RowSet().plus(rows[self.store.project.data.shows(rows)]))


def _values(point: Points) -> np.typing.NDArray[np.floating]:
    return np.concatenate([point.x.ravel(), point.y, *point.error_bars])
