"""The basis functions: curves under the canvas, tiles for two inputs, a slice for more."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import Key, Note
from app.gui.plots.frame import LINEAR, Extent, Frame, padded, rounded_out
from app.gui.plots.items import PaintedItem
from app.gui.plots.marks import Curve, Curves, Mark, brush, level_line, pen
from app.gui.plots.plot import Plot
from app.gui.plots.scene_plot import DescentCurve
from app.gui.plots.scenes import CurveScene, scene_of
from app.gui.plots.scenes.base import linear_scale
from app.gui.state.player import Player
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import faded, series_colours
from app.gui.widgets.controls import add_choice
from app.pipeline import Analysis
from app.report.numbers import short
from app.report.typeset import centring, shown_form
from core.functions.bases.basis import Form
from core.functions.predictor import Fit, LinearPredictor, Predictor
from core.numerics.arrays import Floats, Mask
lazy from app.gui.plots.tiles import tiles_of

_UNUSED, _UNLIT = 0.18, 0.25  # opacities
_MOST_STRETCH = 6.0  # a bias that would widen the range more than this is left outside it
_TOP = (0.5, 0)
_HEADER_SIZE = 11  # of its text
_ROUNDING = 1e-12  # of the largest weight


class BasisPlot(Plot):
    slice_input = Observable(0)
    is_alone = Observable(False)  # with no canvas above, it needs its own x axis

    def __init__(self, store: Store, player: Player, canvas: Canvas) -> None:
        super().__init__("Basis functions")
        self._store, self._canvas = store, canvas
        self._functions = self.layer()
        self.redraw_with(self._draw)

    def list_options(self, menu: QMenu) -> None:
        store = self._store
        if store.project.data.inputs > 2:
            for index, name in enumerate(store.project.names):
                choose = partial(setattr, self, "slice_input", index)
                add_choice(menu, name, index == self.slice_input, choose)
            return
        for name, weighted in (("Weighted functions, w · φ", True), ("Plain functions, φ", False)):
            show = partial(store.set_view, weighted=weighted)
            add_choice(menu, name, store.view.weighted == weighted, show)

    def _draw(self) -> None:
        store, descending = self._store, self._canvas.descending()
        analysis, view = store.analysis, store.view
        inputs = (analysis.project if analysis else store.project).data.inputs
        self.fixed_margin = self._canvas.margin if inputs == 1 and not self.is_alone else None
        if analysis is None or inputs > 1:
            self.set_header([], size=_HEADER_SIZE, keeps_room=inputs != 2)  # for the corner's menu
        if analysis is None:
            self.set_axes(view.theme, "", "φ(x)", bare=inputs > 1)
            self.follow_x(self._canvas, (0, 1))
            self._functions.put(Note("The basis functions appear here", view.theme.faint))
        elif inputs > 2:
            self._show_slice(analysis, descending.coefficients if descending else None)
        else:
            shown, form = descending or analysis.fit, shown_form(analysis)
            unused = _has_zero_weight(shown, form)
            if inputs == 1:
                self._show_curves(shown.predictor, shown.coefficients, form, analysis.fit, unused)
            else:
                self.set_axes(view.theme, "", "", bare=True)
                tiles = tiles_of(shown.predictor, shown.coefficients, form, view, unused)
                self._functions.put(tiles)

    def _show_curves(
        self, predictor: Predictor, coefficients: Floats, form: Form, exact: Fit, unused: Mask
    ) -> None:
        view, domain = self._store.view, predictor.domain
        linear = isinstance(predictor, LinearPredictor)
        weighted = view.weighted or not linear
        term = "φ(z)" if form == "centred" else "φ(x)"
        x_title = self._store.project.names[0] if self.is_alone else ""
        self.set_axes(
            view.theme, x_title, (f"w · {term}" if weighted else term) if linear else "terms"
        )
        # The range holds the exact fit too, so that the axes change little during descent.
        x = np.linspace(domain.low[0], domain.high[0], 4 * len(coefficients) + 40)
        whole = exact.predictor.parts(x[None], exact.coefficients, weighted, form)[1]
        across = replace(self._canvas.frame.of_one_panel(), width=self.frame.width)
        x = across.xs(spacing=2 if len(coefficients) < 60 else 1)
        terms, values = predictor.parts(x[None], coefficients, weighted, form)
        drawn = values[:, domain.covers(x[None])]
        bias = np.empty(0)  # as it is drawn, and in the exact fit
        if linear and domain.bias:
            shown = predictor.weights(coefficients, form)[0]
            fitted = exact.predictor.weights(exact.coefficients, form)[0]
            bias = np.array([shown, fitted]) if weighted else np.ones(2)
        self.follow_x(self._canvas, _extent(np.append(whole, drawn), bias))
        colours = [
            faded(colour, _UNUSED) if unused[term] else colour
            for term, colour in zip(terms, series_colours(view.theme, len(terms)), strict=True)
        ]
        marks: list[Mark] = [level_line(self.frame, 0, view.theme.border, dashed=False)]
        if isinstance(predictor, LinearPredictor):
            knots = predictor.basis.knots(domain)
            marks.append(Landmarks(predictor.basis.centres(domain), colours))
            marks.append(Landmarks(knots, [view.theme.muted] * len(knots)))
        marks += _curves(x, values, terms, view.lit_term, colours)
        keys = []
        if len(bias) and len(x) > 1 and np.isfinite(level := float(bias[0])):
            is_lit, colour = view.lit_term == 0, view.theme.muted
            marks.append(
                Curve(x, np.full(len(x), level), colour, 3.0 if is_lit else 1.5, not is_lit)
            )
            keys.append(Key(_bias_name(level, weighted, self.frame), colour, dashed=True))
        if linear and not terms:
            marks.append(Note("No basis functions: the fit is a constant", view.theme.faint))
        remarks = self._store.front_name, centring(domain)[0] if form == "centred" else ""
        remark = " · ".join(filter(None, remarks))
        notes = [Note(remark, view.theme.muted, _TOP, _HEADER_SIZE)] if remark else []
        self.set_header(keys, *notes, size=_HEADER_SIZE, keeps_room=True)
        self._functions.put(*marks)

    def _show_slice(self, analysis: Analysis, descending: Floats | None) -> None:
        project, view, domain = analysis.project, self._store.view, analysis.fit.predictor.domain
        index = min(self.slice_input, domain.inputs - 1)
        scene = scene_of(project, analysis, view, inputs=1)
        assert isinstance(scene, CurveScene)
        self.set_axes(
            view.theme,
            f"{project.names[index]}, with the other inputs at their means",
            project.mean_title,
        )
        along = np.linspace(domain.low[index], domain.high[index], 300)
        x = np.repeat(domain.centre[:, None], len(along), axis=1)
        x[index] = along
        predicted = analysis.predict_intervals(x.T)
        marks = [Curve(along, predicted.y, view.theme.exact)]
        reach = [predicted.y, *predicted.confidence]
        if descending is not None and len(descending) == len(analysis.fit.coefficients):
            y = analysis.fit.predictor.predict(x, descending)
            reach.append(analysis.model.likelihood.mean(y))
            marks.append(Curve(along, reach[-1], view.theme.descent))
        self.set_range(
            padded(along, 0.01, 0.01),
            padded(np.concatenate(reach), 0.1, 0.1),
            linear_scale(project.x_columns[index]),
            LINEAR,
        )
        self._functions.put(*scene.bands(self.frame, along, x.T), *marks)


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Centres or knots, as small triangles along the foot of the plot."""

    x: Floats
    colours: Sequence[str]
    item_type = PaintedItem

    def show(self, item: PaintedItem, frame: Frame) -> None:
        places, foot = frame.across(self.x).tolist(), frame.height - 1
        half = min(4.0, max(frame.width / (2 * len(places) + 1), 1.0))

        def paint(painter: QPainter) -> None:
            painter.setPen(pen(None))
            for x, colour in zip(places, self.colours, strict=False):
                if 0 <= x <= frame.width:
                    painter.setBrush(brush(colour))
                    corners = (x - half, foot), (x + half, foot), (x, foot - 6)
                    painter.drawConvexPolygon([QPointF(*corner) for corner in corners])

        item.set_painter(paint)


def _has_zero_weight(shown: Fit | DescentCurve, form: Form) -> Mask:
    """For each term. None has where all weights are 0, as at the start of descent."""
    if isinstance(shown, Fit) and shown.removed:
        return np.isin(np.arange(len(shown.weights)), shown.removed)
    if isinstance(shown, Fit) and form == "plain":
        sizes = np.abs(shown.weights)
    else:
        sizes = np.abs(shown.predictor.weights(shown.coefficients, form))
    if isinstance(shown, DescentCurve) and not sizes.any():
        return np.zeros(len(sizes), dtype=bool)
    # The change to the centred form leaves rounding in place of a 0.
    return sizes <= (_ROUNDING * sizes.max(initial=0) if form == "centred" else 0.0)


def _extent(values: Floats, bias: Floats) -> Extent:
    """Of the functions, and of the bias unless that would flatten them."""
    alone, together = padded(values, 0, 0), padded(np.append(values, bias), 0, 0)
    flattens = values.any() and together[1] - together[0] > _MOST_STRETCH * (alone[1] - alone[0])
    return rounded_out(alone if flattens else together)


def _bias_name(level: float, weighted: bool, frame: Frame) -> str:
    """Out of view, it is given with its value."""
    name = "bias w₀" if weighted else "φ₀"
    if frame.bottom <= level <= frame.top:
        return name
    return f"{name} = {short(level, 4)} {'↑' if level > frame.top else '↓'}"


def _curves(
    x: Floats, values: Floats, terms: list[int], lit: int | None, colours: list[str]
) -> list[Mark]:
    if len(x) < 2 or not terms:
        return []
    width = 1.5 if len(terms) <= 12 else 0
    if lit not in terms:
        return [Curves(x, values, colours, width)]
    row, dimmed = terms.index(lit), [faded(colour, _UNLIT) for colour in colours]
    return [Curves(x, values, dimmed, width), Curve(x, values[row], faded(colours[row], 1), 3.0)]
