"""The design matrix Φ as a picture, before and after scaling."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QHideEvent, QMouseEvent

from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import BOTTOM_LEFT, TOP_LEFT, Note
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Area, Image, Mark, signed_colours
from app.gui.plots.plot import Plot
from app.gui.state.store import Store
from app.gui.theme import Theme, font
from app.report.numbers import short
from app.report.typeset import readable, subscripted
from core.data.dataset import BaseRows, Dataset
from core.numerics.arrays import Floats, Indices
from core.numerics.caching import cached_on_data
from core.solvers.scaling import Scaling

MOST_ROWS = 100
_MOST_SORTED = 5000  # of more points, the rows are chosen from a random share
_LINE, _GAP = 18, 14  # pixels, for a line of text and between the pictures


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    rows: Indices  # of the data, in order of the first input
    x: Floats  # that input
    names: list[str]  # of the columns
    versions: dict[str, Floats]  # by title, each as (rows, columns)
    count: int  # of all the fitted points


class MatrixPlot(Plot):
    def __init__(self, store: Store, canvas: Canvas) -> None:
        super().__init__("Design matrix")
        self._store, self._canvas = store, canvas
        self.matrix: DesignMatrix | None = None
        self._pictures, self._lit = self.layer(anchored=True), self.layer(anchored=True)
        self.setMouseTracking(True)
        self.redraw_with(self._draw, lazy=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, matrix, row, term = self.place(event), self.matrix, None, None
        for box in picture_boxes(matrix, self.frame) if matrix else ():
            across = (place.x() - box.left()) / box.width()
            down = (place.y() - box.top()) / box.height()
            if matrix and 0 <= across < 1 and 0 <= down < 1:
                row = int(matrix.rows[int(down * len(matrix.rows))])
                term = int(across * len(matrix.names))
        self._light(row, term)

    def leaveEvent(self, event: QEvent) -> None:
        self._light(None, None)

    def hideEvent(self, event: QHideEvent) -> None:
        self._light(None, None)

    def _light(self, row: int | None, term: int | None) -> None:
        if row is None and self._canvas.lit_row is None:
            return  # a term that is lit was lit from the weights table
        if row != self._canvas.lit_row:
            self._canvas.lit_row = row
        self._store.set_view(lit_term=term)

    def _draw(self) -> None:
        analysis, view = self._store.analysis, self._store.view
        self.set_axes(view.theme, "", "", bare=True)
        self.matrix = _design_matrix(analysis.data, analysis.solution.scaling) if analysis else None
        if analysis is None or self.matrix is None:
            self._pictures.put(Note("The design matrix appears here", view.theme.faint))
            self._lit.put()
            return
        self._pictures.set(_pictures, self.matrix, view.theme)
        lit = self._canvas.lit_row, view.lit_term
        self._lit.set(_lit_cell, self.matrix, *lit, analysis.project.names[0][:24], view.theme)


@cached_on_data(1)
def _design_matrix(data: Dataset, scaling: Scaling | None) -> DesignMatrix | None:
    """At most MOST_ROWS of its rows, evenly spread in order of x. An equation has none."""
    if scaling is None or not scaling.reduction.predictor.size:
        return None
    predictor, (rows, x) = scaling.reduction.predictor, _spread_points(data)
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
        design = predictor.design(x).T
        versions: dict[str, Floats] = {"Φ": design @ predictor.change("plain", "solve")}
        if scaling.on:
            versions["Scaled"] = design @ scaling.to_solve
    names = [readable(n) if n[0] != "φ" else subscripted(n) for n in predictor.terms]
    return DesignMatrix(rows, x[0], names, versions, data.count)


def picture_boxes(matrix: DesignMatrix, frame: Frame) -> list[QRectF]:
    """In pixels, one for each version."""
    count = len(matrix.versions)
    width = max((frame.width - 8 - _GAP * (count - 1)) // count, 1)
    height = max(frame.height - 3 * _LINE, 1)
    return [QRectF(7 + index * (width + _GAP), _LINE, width, height) for index in range(count)]


def _spread_points(data: Dataset) -> tuple[Indices, Floats]:
    """Their row numbers, and their x as (inputs, points)."""
    base = _sampled_rows(data.base_rows)
    edited = np.flatnonzero(data.edited_used)
    rows = np.concatenate([base, data.edited_rows[edited]])
    x = np.hstack([data.base.points.x[:, base], data.edited.x[:, edited]])
    ranks = np.linspace(0, len(rows) - 1, min(len(rows), MOST_ROWS)).round().astype(np.intp)
    chosen = np.argsort(x[0], kind="stable")[ranks]
    return data.base.whole_rows(rows[chosen]), x[:, chosen]


@cached_on_data(1)
def _sampled_rows(base_rows: BaseRows) -> Indices:
    rows = np.flatnonzero(base_rows.used)
    if len(rows) <= _MOST_SORTED:
        return rows
    return np.random.default_rng(0).choice(rows, _MOST_SORTED, replace=False)


def _pictures(matrix: DesignMatrix, theme: Theme, frame: Frame) -> list[Mark]:
    """Each has one scale of colour for all its columns, so that unequal features show."""
    marks: list[Mark] = []
    advance = QFontMetricsF(font(10)).horizontalAdvance
    widest = max(map(advance, matrix.names)) + 4
    boxes = picture_boxes(matrix, frame)
    for box, (title, values) in zip(boxes, matrix.versions.items(), strict=True):
        values = np.nan_to_num(values, posinf=0, neginf=0)
        peak = float(np.abs(values).max())
        cells = np.rint(127 * (values / (peak or 1)) + 127).astype(np.uint8)
        marks.append(Image(np.ascontiguousarray(cells), signed_colours(theme), box=box))
        marks.append(_outline(box, theme.border))
        least, most = (
            short(round(float(end) / (peak or 1), 6) * peak) for end in (values.min(), values.max())
        )
        marks.append(
            Note(f"{title}: {least} to {most}", theme.text, TOP_LEFT, at=(box.left() - 3, 0))
        )
        step = box.width() / len(matrix.names)
        for index in range(0, len(matrix.names), int(widest / step) + 1):
            at = box.left() + (index + 0.5) * step, box.bottom() - 1
            marks.append(Note(matrix.names[index], theme.muted, (0.5, 0), 10, at=at))
    return marks


def _lit_cell(
    matrix: DesignMatrix, row: int | None, term: int | None, x_name: str, theme: Theme, frame: Frame
) -> list[Mark]:
    """Outlines of the row and the column that are pointed at, and a caption."""
    marks: list[Mark] = []
    rows, columns = len(matrix.rows), len(matrix.names)
    place = matrix.rows.tolist().index(row) if row in matrix.rows else None
    term = term if term is not None and term < columns else None
    for box in picture_boxes(matrix, frame):
        width, height = box.width() / columns, box.height() / rows
        if term is not None:
            strip = QRectF(box.left() + term * width, box.top(), width, box.height())
            marks.append(_outline(strip, theme.exact))
        if place is not None:
            strip = QRectF(box.left(), box.top() + place * height, box.width(), height)
            marks.append(_outline(strip, theme.exact))
    if place is None or term is None:
        points = f"{rows} of {matrix.count:,}" if rows < matrix.count else f"{rows}"
        caption = f"{points} rows in order of {x_name}, and {columns:,} columns"
    else:
        values = (short(float(each[place, term])) for each in matrix.versions.values())
        caption = f"At {x_name} = {short(matrix.x[place], 5)}, {matrix.names[term]} = "
        caption += ", scaled to ".join(values)
    return [*marks, Note(caption, theme.muted, BOTTOM_LEFT)]


def _outline(box: QRectF, colour: str) -> Area:
    outside = QPointF(0.5, 0.5)
    return Area.box(box.topLeft() - outside, box.bottomRight() + outside, "#00000000", colour)
