"""The basis functions: curves under the canvas, tiles for two inputs, a slice for more."""

from functools import partial

import numpy as np

from app.analysis import Analysis
from app.gui.jobs import Deferred, Paced
from app.gui.player import Player
from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import TOP_LEFT, Note
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Curves, Mark, level_line
from app.gui.plots.plot import Plot, padded, steady
from app.gui.plots.scenes import CurveScene, scale_of
from app.gui.plots.tiles import tiles_of
from app.gui.store import Store
from app.gui.theme import Theme, faded, series_colours
from app.typeset import centring
from core.arrays import Floats
from core.logistic import sigmoid
from core.model import LinearModel, Model


class BasisPlot(Plot):
    def __init__(self, store: Store, player: Player, canvas: Canvas) -> None:
        super().__init__("Basis functions")
        self._store, self._canvas = store, canvas
        self._functions = self.layer()
        self._at_rest: tuple[object, ...] = ()
        self.slice_input = 0
        self._curves_due, self._tiles_due = Deferred(self, self._draw), Paced(self, self._draw)
        for signal in (store.analysed, store.view_changed, player.moved, canvas.reframed):
            signal.connect(self._refresh)
        self._draw()

    def slice_along(self, index: int) -> None:
        self.slice_input = index
        self._refresh()

    def _refresh(self) -> None:
        (self._tiles_due if self._store.project.data.inputs == 2 else self._curves_due).ask()

    def _draw(self) -> None:
        store, descending = self._store, self._canvas.descending()
        analysis, view, inputs = store.analysis, store.view, store.project.data.inputs
        at_rest = () if descending else self._depends_on()
        if at_rest and at_rest == self._at_rest:
            return
        self._at_rest, self.fixed_margin = at_rest, self._canvas.margin if inputs == 1 else None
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

    def _depends_on(self) -> tuple[object, ...]:
        """Narrowly, since the canvas is reframed and the figures arrive far more often."""
        store, frame, inputs = self._store, self._canvas.frame, self._store.project.data.inputs
        analysis, view = store.analysis, store.view
        return (
            analysis and (analysis.fit.model, analysis.uncertainty if inputs > 2 else None),
            (view.theme, view.weighted, view.lit_term, view.confidence_band, view.prediction_band),
            (frame.left, frame.right, frame.x_scale, self._canvas.margin) if inputs == 1 else None,
            self.slice_input,
            store.project.names,
        )

    def _show_curves(self, model: Model, coefficients: Floats) -> None:
        view, span = self._store.view, model.span
        linear = isinstance(model, LinearModel)
        weighted = view.weighted or not linear
        self.dress(view.theme, "", ("w · φ(x)" if weighted else "φ(x)") if linear else "terms")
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
        self._functions.put(tiles_of(model, coefficients, view))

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
    if not terms and isinstance(model, LinearModel):
        return [Note("No basis functions: the fit is a constant", theme.faint)]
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
