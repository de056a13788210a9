"""The basis functions: curves under the canvas, tiles for two inputs, a slice for more."""

import numpy as np

from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import TOP_LEFT, Note
from app.gui.plots.frame import LINEAR, padded, rounded_out
from app.gui.plots.marks import Curve, Curves, Mark, level_line
from app.gui.plots.plot import Plot
from app.gui.plots.scenes import CurveScene, scene_of
from app.gui.plots.scenes.base import linear_scale
from app.gui.plots.tiles import tiles_of
from app.gui.state.player import Player
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import Theme, faded, series_colours
from app.pipeline import Analysis
from app.report.typeset import centring, shown_form
from core.functions.bases.basis import Form
from core.functions.predictor import Fit, LinearPredictor, Predictor
from core.numerics.arrays import Floats


class BasisPlot(Plot):
    slice_input = Observable(0)

    def __init__(self, store: Store, player: Player, canvas: Canvas) -> None:
        super().__init__("Basis functions")
        self._store, self._canvas = store, canvas
        self._functions = self.layer()
        self.redraw_with(self._draw)

    def _draw(self) -> None:
        store, descending = self._store, self._canvas.descending()
        analysis, view = store.analysis, store.view
        inputs = (analysis.project if analysis else store.project).data.inputs
        self.fixed_margin = self._canvas.margin if inputs == 1 else None
        if analysis is None:
            self.set_axes(view.theme, "", "φ(x)", bare=inputs > 1)
            self.follow_x(self._canvas, (0, 1))
            self._functions.put(Note("The basis functions appear here", view.theme.faint))
        elif inputs > 2:
            self._show_slice(analysis, descending.coefficients if descending else None)
        else:
            shown, form = descending or analysis.fit, shown_form(analysis)
            if inputs == 1:
                self._show_curves(shown.predictor, shown.coefficients, form, analysis.fit)
            else:
                self.set_axes(view.theme, "", "", bare=True)
                self._functions.put(tiles_of(shown.predictor, shown.coefficients, form, view))

    def _show_curves(
        self, predictor: Predictor, coefficients: Floats, form: Form, exact: Fit
    ) -> None:
        view, domain = self._store.view, predictor.domain
        linear = isinstance(predictor, LinearPredictor)
        weighted = view.weighted or not linear
        term = "φ(z)" if form == "centred" else "φ(x)"
        self.set_axes(view.theme, "", (f"w · {term}" if weighted else term) if linear else "terms")
        # The range holds the exact fit too, so that the axes change little during descent.
        x = np.linspace(domain.low[0], domain.high[0], 4 * len(coefficients) + 40)
        whole = exact.predictor.parts(x[None], exact.coefficients, weighted, form)[1]
        x = self._canvas.frame.xs(spacing=2 if len(coefficients) < 60 else 1)
        terms, values = predictor.parts(x[None], coefficients, weighted, form)
        drawn = values[:, domain.covers(x[None])]
        wanted = padded(np.concatenate([whole.ravel(), drawn.ravel()]), 0, 0)
        self.follow_x(self._canvas, rounded_out(wanted))
        if linear and not terms:
            self._functions.put(Note("No basis functions: the fit is a constant", view.theme.faint))
            return
        marks: list[Mark] = [level_line(self.frame, 0, view.theme.border, dashed=False)]
        marks += _curves(x, values, terms, view.lit_term, view.theme)
        if form == "centred":
            marks.append(
                Note(centring(domain)[0], view.theme.muted, TOP_LEFT, 10, view.theme.paper)
            )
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


def _curves(
    x: Floats, values: Floats, terms: list[int], lit: int | None, theme: Theme
) -> list[Mark]:
    if len(x) < 2:
        return []
    colours, width = series_colours(theme, len(terms)), 1.5 if len(terms) <= 12 else 0
    if lit not in terms:
        return [Curves(x, values, colours, width)]
    row, dimmed = terms.index(lit), [faded(colour, 0.25) for colour in colours]
    return [Curves(x, values, dimmed, width), Curve(x, values[row], colours[row], 3.0)]
