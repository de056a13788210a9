"""The residual plot."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import Note
from app.gui.plots.cloud import MOST_DOTS, QUICK_POINTS, Group, cloud, dot_size
from app.gui.plots.frame import COMPACT, LINEAR, Extent, Frame, padded, rounded_out
from app.gui.plots.markers import group_symbol
from app.gui.plots.marks import Dots, Mark, Symbol, band, level_line
from app.gui.plots.plot import Plot
from app.gui.plots.scene_plot import DescentCurve
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.store import Store
from app.gui.state.view import View
from app.gui.theme import MOST_OVERLAID, Theme, faded
from app.pipeline import Analysis
from core.data.dataset import thinned_sample, whole_sample
from core.inference.uncertainty import SIDES
from core.models.likelihood import Residuals
from core.numerics.arrays import Floats, median
from core.numerics.student import two_sided_quantile

_SAMPLED = 1000  # points


class ResidualView(Plot):
    """Against x for one input, and against the prediction for several."""

    def __init__(
        self, make_worker: Callable[[], Worker] | None = None, for_print: bool = False
    ) -> None:
        super().__init__("Residuals", make_worker, for_print)
        self.zero, self.points = self.layer(), self.layer(cached=True)

    def present(self, analysis: Analysis, view: View, leader: Plot, reach: float = 0.0) -> None:
        """The vertical range holds at least ±`reach`."""
        project, theme = analysis.project, view.theme
        fits = view.shown_fits(analysis)
        every = {each.group: each.residuals or _sampled(each, len(fits)) for each in fits}
        residuals = every[analysis.group]
        one_input = project.data.inputs == 1
        self.set_axes(theme, project.names[0] if one_input else "predicted", "residual")
        self.zero.set(_scatter, analysis, residuals.extent, theme, len(fits) == 1)
        probe = analysis.fit.predictor.domain.probe
        usual = float(np.nan_to_num(median(_noise_reach(analysis, probe)[0])))
        reach = max(*(each.largest for each in every.values()), reach, 1.1 * usual) or 1.0
        y_extent = rounded_out((-reach, reach))
        if one_input:
            self.follow_x(leader, y_extent)
        else:
            x_extent = rounded_out(padded(np.array(residuals.extent), 0, 0))
            self.set_range(x_extent, y_extent, LINEAR, COMPACT)
        is_coloured = bool(analysis.groups) and len(fits) <= MOST_OVERLAID
        many = sum(len(each.values) for each in every.values()) > QUICK_POINTS
        self.points.set(_points, every, is_coloured, theme, slow=many)


class ResidualPlot(ResidualView):
    def __init__(self, store: Store, player: Player, canvas: Canvas) -> None:
        super().__init__(partial(Worker, store.jobs))
        self._store, self._canvas = store, canvas
        self._descent, self._note = self.layer(), self.layer()
        self.redraw_with(self._draw, lazy=True)
        store.data_replaced.connect(self.points.clear)

    def _draw(self) -> None:
        analysis, theme = self._store.analysis, self._store.view.theme
        descent = _descent_residuals(analysis, self._canvas.descending(), theme)
        note = None
        if analysis:
            reach = padded(np.abs(np.asarray(descent.y)), 0, 0)[1] if descent else 0.0
            self.present(analysis, self._store.view, self._canvas, reach)
        else:
            self.set_axes(theme, self._store.project.names[0], "residual")
            self.follow_x(self._canvas, (-1, 1))
            self.points.put()
            self.zero.put()
            note = Note("What the fit misses appears here", theme.faint)
        self._note.put(*[note] if note else [])
        self._descent.put(*[descent] if descent else [])


def _sampled(analysis: Analysis, groups: int) -> Residuals:
    """Those of a few points, until a pass over all of them is done."""
    sample = thinned_sample(analysis.data, max(_SAMPLED // groups, 1))
    return Residuals.of(sample, analysis.model.likelihood.mean(analysis.fit.predict(sample.x)))


def _scatter(
    analysis: Analysis, extent: Extent, theme: Theme, has_band: bool, frame: Frame
) -> list[Mark]:
    """Zero, and about it the range that the fitted noise gives a point, at the intervals' level."""
    zero = level_line(frame, 0, theme.exact, dashed=False)
    along = frame.xs(*extent, 3)
    if not has_band or len(along) < 3 or not analysis.uncertainty.noise > 0:
        return [zero]
    if analysis.data.inputs == 1:
        reach = _noise_reach(analysis, along[None])[0]
    else:
        reach, fitted = _noise_reach(analysis, analysis.fit.predictor.domain.probe)
        reach = np.interp(along, np.sort(fitted), reach[np.argsort(fitted)])
    return [*band(frame, along, SIDES * reach, faded(theme.exact, 0.085)), zero]


def _noise_reach(analysis: Analysis, x: Floats) -> tuple[Floats, Floats]:
    """Half of that range, and the fitted values."""
    fitted = analysis.fit.predict(x)
    sd = analysis.uncertainty.noise_at(x, fitted)
    return two_sided_quantile(analysis.level, math.inf) * sd, fitted


def _points(
    by_group: dict[int, Residuals], is_coloured: bool, theme: Theme, frame: Frame
) -> list[Mark]:
    size = dot_size(sum(len(each.values) for each in by_group.values())) - 1.2
    if is_coloured:
        symbols = (group_symbol(theme, group, size) for group in by_group)
        pairs = zip(by_group.values(), symbols, strict=True)
        return cloud([Group(each.against, each.values, symbol) for each, symbol in pairs], frame)
    parts = [(each.against, each.values) for each in by_group.values()]
    x, y = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    return cloud([Group(x, y, Symbol(theme.point, size=size))], frame)


def _descent_residuals(
    analysis: Analysis | None, descending: DescentCurve | None, theme: Theme
) -> Dots | None:
    if not (analysis and descending) or analysis.data.inputs > 1 or analysis.data.count > MOST_DOTS:
        return None
    sample = whole_sample(analysis.data)
    fitted = descending.predictor.predict(sample.x, descending.coefficients)
    misses = sample.y - analysis.model.likelihood.mean(fitted)
    symbol = Symbol(faded(theme.descent, 0.7), size=dot_size(len(misses)) - 2)
    return Dots(sample.x[0], misses, symbol)
