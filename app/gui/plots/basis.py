"""The basis functions: curves under the canvas, tiles for two inputs, a slice for more."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from app.analysis import Analysis
from app.gui.jobs import Deferred
from app.gui.player import Player
from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import TOP_LEFT, Note
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Curves, Mark, as_image, level_line, packed, pen, rgb_of
from app.gui.plots.plot import Plot, padded, steady
from app.gui.plots.scenes import CurveScene, grid_points, scale_of
from app.gui.store import Store
from app.gui.theme import Theme, faded, font, series_colours
from app.numbers import short
from app.typeset import centring
from core.arrays import Floats
from core.bases import Basis, Gaussian
from core.logistic import sigmoid
from core.model import LinearModel, Model
from core.span import Span

_TILE_SAMPLES = 20
_LEAST_TILE = 24
_HEADROOM, _LABELS = 16, 34  # pixels above the tiles, and for the two labels of each


class BasisPlot(Plot):
    def __init__(self, store: Store, player: Player, canvas: Canvas) -> None:
        super().__init__("Basis functions")
        self._store, self._canvas = store, canvas
        self._functions = self.layer()
        self._shown: tuple[object, ...] = ()
        self.slice_input = 0
        self._redraw = Deferred(self, self._refresh)
        for signal in (store.analysed, store.view_changed, player.moved, canvas.reframed):
            signal.connect(self._redraw.ask)
        self._refresh()

    def slice_along(self, index: int) -> None:
        self.slice_input = index
        self._redraw.ask()

    def _refresh(self) -> None:
        analysis, view, inputs = (
            self._store.analysis,
            self._store.view,
            self._store.project.data.inputs,
        )
        descending, frame = self._canvas.descending(), self._canvas.frame
        shown = (
            analysis and (analysis.fit.model, analysis.uncertainty if inputs > 2 else None),
            descending and id(descending.coefficients),
            (view.theme, view.weighted, view.lit_term, view.confidence_band, view.prediction_band),
            (frame.left, frame.right, frame.x_scale, self._canvas.margin) if inputs == 1 else None,
            self.slice_input,
            self._store.project.names,
        )
        if shown == self._shown and not descending:
            return
        self._shown, self.fixed_margin = shown, self._canvas.margin if inputs == 1 else None
        if analysis is None:
            self.dress(view.theme, "", "φ(x)", bare=inputs > 1)
            self.follow_x(self._canvas, (0, 1))
            self._functions.put(Note("The basis functions appear here", view.theme.faint))
            return
        model, coefficients = (
            descending[:2] if descending else (analysis.fit.model, analysis.fit.coefficients)
        )
        if inputs == 1:
            self._show_curves(model, coefficients)
        elif inputs == 2:
            self._show_tiles(model, coefficients)
        else:
            self._show_slice(analysis, coefficients if descending else None)
        self.fit_margin()

    def _show_curves(self, model: Model, coefficients: Floats) -> None:
        view, span = self._store.view, model.span
        weighted = view.weighted or not isinstance(model, LinearModel)
        self.dress(
            view.theme,
            "",
            "terms" if not isinstance(model, LinearModel) else "w · φ(x)" if weighted else "φ(x)",
        )
        # The range follows the exact fit too, so that descent grows into a still frame.
        x = np.linspace(span.low[0], span.high[0], 4 * len(coefficients) + 40)[None]
        fits = [(model, coefficients)]
        if (analysis := self._store.analysis) and analysis.fit.coefficients is not coefficients:
            fits.append((analysis.fit.model, analysis.fit.coefficients))
        values = [m.parts(x, c, weighted)[1].ravel() for m, c in fits]
        wanted = padded(np.concatenate([*values, [0.0]]), 0, 0)
        self.follow_x(self._canvas, steady(wanted, (self.frame.bottom, self.frame.top)))
        self._functions.set(
            partial(_curves, model, coefficients, weighted, view.lit_term, view.theme)
        )

    def _show_tiles(self, model: Model, coefficients: Floats) -> None:
        view = self._store.view
        self.dress(view.theme, "", "", bare=True)
        if isinstance(model, LinearModel):
            terms = list(range(model.bias, model.size))
            images, peaks = _basis_tiles(model.basis, model.span, view.theme)
            weights: Floats = model.plain_weights(coefficients)[terms]
            strengths: Floats = model.shown_weights(coefficients)[terms] * peaks
            names = [model.terms[term] for term in terms]
        else:
            terms, values = model.parts(_tile_points(model.span), coefficients, True)
            images, strengths = _tiles(values, view.theme)
            weights, names = coefficients[terms], [model.terms[term] for term in terms]
        grid = model.basis if isinstance(model, LinearModel) else None
        columns = grid.count if isinstance(grid, Gaussian) else 0
        strengths = strengths if view.weighted else np.ones(len(terms))
        lit = terms.index(view.lit_term) if view.lit_term in terms else None
        self._functions.put(_Tiles(images, names, weights, strengths, lit, view.theme, columns))

    def _show_slice(self, analysis: Analysis, descending: Floats | None) -> None:
        project, view, span = analysis.project, self._store.view, analysis.fit.model.span
        index = min(self.slice_input, span.inputs - 1)
        scene = CurveScene(project, analysis, view)
        self.dress(
            view.theme,
            f"{project.names[index]}, with the other inputs at their means",
            scene.y_title,
        )
        along = np.linspace(span.low[index], span.high[index], 300)
        x = np.repeat(span.centre[:, None], len(along), axis=1)
        x[index] = along
        predicted = analysis.predict(x)
        marks = [*scene.bands(along, x), Curves(along, predicted.y, [view.theme.exact])]
        if descending is not None and len(descending) == len(analysis.fit.coefficients):
            y = analysis.fit.model.predict(x, descending)
            marks.append(Curves(along, sigmoid(y) if scene.classes else y, [view.theme.descent]))
        reach = np.concatenate([predicted.y, predicted.confidence.ravel()])
        self.look_at(
            padded(along, 0.01, 0.01),
            padded(reach, 0.1, 0.1),
            scale_of(project.x_columns[index], False),
        )
        self._functions.put(*marks)


def _curves(
    model: Model, coefficients: Floats, weighted: bool, lit: int | None, theme: Theme, frame: Frame
) -> list[Mark]:
    x = frame.xs(spacing=2 if len(coefficients) < 60 else 1)
    terms, values = model.parts(x[None], coefficients, weighted)
    colours = series_colours(theme, len(terms))
    marks: list[Mark] = [level_line(frame, 0, theme.border, dashed=False)]
    if len(x) < 2:
        return marks
    if isinstance(model, LinearModel) and model.basis.shown_form == "centred":
        marks.append(Note(f"powers of {centring(model.span)[0]}", theme.muted, TOP_LEFT, 10))
    width = 1.5 if len(terms) <= 12 else 0
    if lit not in terms:
        return [*marks, Curves(x, values, colours, width)]
    marks.append(Curves(x, values, [faded(colour, 0.25) for colour in colours], width))
    row = terms.index(lit)
    return [*marks, Curves(x, values[row], [colours[row]], 3.0)]


def _tile_points(span: Span) -> Floats:
    x, y = (
        np.linspace(low, high, _TILE_SAMPLES) for low, high in zip(span.low, span.high, strict=True)
    )
    return grid_points(x, y[::-1])


@lru_cache(maxsize=2)
def _basis_tiles(
    basis: Basis, span: Span, theme: Theme
) -> tuple[list[tuple[QImage, QImage]], Floats]:
    return _tiles(basis.shown_values(_tile_points(span), span), theme)


def _tiles(values: Floats, theme: Theme) -> tuple[list[tuple[QImage, QImage]], Floats]:
    """For each function, its picture for a positive weight and for a negative one; and its peak."""
    values = np.nan_to_num(values, posinf=0, neginf=0)
    peaks = np.abs(values).max(axis=1)
    leans = (values / np.where(peaks > 0, peaks, 1)[:, None]).reshape(
        -1, _TILE_SAMPLES, _TILE_SAMPLES
    )
    shades = np.linspace(-1, 1, 255)
    table = packed(
        np.where(shades[:, None] < 0, *map(rgb_of, theme.classes)), np.abs(shades) ** 0.6
    )
    cells = np.rint(127 * leans + 127).astype(np.uint8)
    return [(as_image(table.take(c)), as_image(table.take(254 - c))) for c in cells], peaks


@dataclass(frozen=True, eq=False)
class _Tiles:
    images: list[tuple[QImage, QImage]]
    names: list[str]
    weights: Floats
    strengths: Floats  # how much each adds to the fit, with its sign
    lit: int | None
    theme: Theme
    columns: int  # 0 for as many as fit best

    def paint(self, painter: QPainter, frame: Frame) -> None:
        count, width, height = len(self.images), frame.width, frame.height - _HEADROOM
        if not count:
            return

        def side_with(columns: int) -> float:
            return min(width / columns - 6, height / math.ceil(count / columns) - _LABELS, 110.0)

        columns = max(range(1, count + 1), key=side_with)
        columns = (
            self.columns if self.columns and side_with(self.columns) >= _LEAST_TILE else columns
        )
        side = int(side_with(columns))
        if side < _LEAST_TILE:  # no room for all: show those that matter most
            side, columns = _LEAST_TILE, max(int(width / (_LEAST_TILE + 12)), 1)
        room = columns * max(int(height / (side + _LABELS)), 1)
        sizes = np.abs(self.strengths)
        chosen = np.sort(np.argsort(-sizes, kind="stable")[:room]).tolist()
        title = "Features" if len(chosen) == count else f"The strongest {len(chosen)} of {count}"
        painter.setFont(font(11))
        painter.setPen(pen(self.theme.muted))
        painter.drawText(4, 9, title)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setFont(font(10))
        for place, index in enumerate(chosen):
            row, column = divmod(place, columns)
            # A grid of bumps lies as it does on the plane, with the first row at the bottom.
            row = columns - 1 - row if columns == self.columns and room >= count else row
            left = round((column + 0.5) * width / columns - side / 2)
            box = QRectF(left, _HEADROOM + 13 + row * (side + _LABELS), side, side)
            self._paint_tile(painter, index, box, float(sizes[index] / (sizes.max() or 1)))

    def _paint_tile(self, painter: QPainter, index: int, box: QRectF, share: float) -> None:
        theme, lit, centred = self.theme, index == self.lit, Qt.AlignmentFlag.AlignCenter
        painter.setOpacity(0.12 + 0.88 * share**0.7)
        painter.drawImage(box, self.images[index][int(self.strengths[index] < 0)])
        painter.setOpacity(1)
        painter.setBrush(QColor(0, 0, 0, 0))
        painter.setPen(pen(theme.exact, 2) if lit else pen(theme.border, 0))
        painter.drawRect(box.adjusted(-0.5, -0.5, 0.5, 0.5))
        label = QRectF(box.center().x() - 24, box.top() - 13, 48, 12)
        painter.setPen(pen(theme.muted))
        painter.drawText(label, centred, self.names[index])
        painter.setPen(pen(theme.text))
        painter.drawText(
            label.translated(0, box.height() + 14), centred, short(self.weights[index], 2)
        )
