"""Edits that act on the selection, or on the data as a whole."""

import math

import numpy as np

from app.document.generated import cleared
from app.gui.plots.canvas import Canvas
from app.gui.plots.frame import Frame
from app.gui.state.store import Store
from core.data.dataset import Dataset, RowSet


class Editing:
    def __init__(self, store: Store, canvas: Canvas) -> None:
        self._store, self._canvas = store, canvas

    @property
    def _data(self) -> Dataset:
        return self._store.project.data

    def clear(self) -> None:
        self._store.edit(cleared(self._store.project), "Clear", discards=True)

    def pin(self) -> None:
        self._store.edit(self._store.project.pinned(), "Pin")

    def select_all(self) -> None:
        rows = np.concatenate([np.flatnonzero(self._data.base_rows.shown), self._data.edited_rows])
        self._store.set_view(selection=RowSet().plus(rows))

    def select_none(self) -> None:
        self._store.set_view(selection=RowSet())

    def exclude(self) -> None:
        self._apply(self._data.excluding(self._store.view.selection.rows), "Exclude points")

    def include(self) -> None:
        self._apply(self._data.including(self._store.view.selection.rows), "Include points")

    def include_all(self) -> None:
        self._apply(self._data.including(self._data.base_rows.excluded.rows), "Include all points")

    def delete(self) -> None:
        self._apply(self._data.removed(self._store.view.selection.rows), "Delete points")

    def limit_range(self) -> None:
        """To the selection; or, with none, to what is in view."""
        frame, selected = self._canvas.frame, self._store.view.selection.rows
        if len(selected):
            x = self._data.points(selected).x[0]
            ends = float(x.min()), float(x.max())
        else:
            ends = _at_edge(frame, 0), _at_edge(frame, frame.width)
        self._apply(self._data.limited_to(ends), "Change fit range")

    def _apply(self, data: Dataset, name: str) -> None:
        self.select_none()
        self._store.edit(self._store.project.with_data(data), name)


def _at_edge(frame: Frame, pixel: float) -> float:
    """The x there, without the digits that are finer than a pixel."""
    x = float(frame.x_at(pixel))
    step = abs(float(frame.x_at(pixel + 1)) - x)
    return round(x, -math.floor(math.log10(step))) if 0 < step < math.inf else x
