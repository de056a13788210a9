"""What the fit misses, point by point."""

from collections.abc import Callable
from functools import partial

import numpy as np

from app.analysis import Analysis
from app.gui.jobs import Deferred, Lane
from app.gui.player import Player
from app.gui.plots.canvas import Canvas
from app.gui.plots.captions import TOP_RIGHT, Note
from app.gui.plots.cloud import MOST_DOTS, QUICK_POINTS, Group, cloud, dot_size
from app.gui.plots.frame import LINEAR, Frame
from app.gui.plots.marks import Dots, Mark, Symbol, level_line
from app.gui.plots.plot import Plot, padded, steady
from app.gui.plots.stage import Descending
from app.gui.store import Store
from app.gui.theme import Theme, faded
from core.dataset import whole_sample
from core.logistic import sigmoid


class ResidualStage(Plot):
    """Against x for one input, and against the prediction for several."""

    def __init__(
        self, make_lane: Callable[[], Lane] | None = None, for_print: bool = False
    ) -> None:
        super().__init__("Residuals", make_lane, for_print)
        self.zero, self.points = self.layer(), self.layer(cached=True)

    def present(self, analysis: Analysis, theme: Theme, leader: Plot) -> None:
        residuals, project = analysis.residuals, analysis.project
        assert residuals is not None
        one_input = project.data.inputs == 1
        self.dress(theme, project.names[0] if one_input else "predicted", "residual")
        self.zero.set(lambda frame: [level_line(frame, 0, theme.exact, dashed=False)], theme)
        reach = residuals.reach or 1.0
        y_extent = steady((-reach, reach), (self.frame.bottom, self.frame.top))
        if one_input:
            self.follow_x(leader, y_extent)
        else:
            wanted = padded(np.array(residuals.extent), 0, 0)
            self.look_at(steady(wanted, (self.frame.left, self.frame.right)), y_extent, LINEAR)
        symbol = Symbol(theme.point, size=dot_size(len(residuals.values)) - 1.2)

        def drawing(frame: Frame) -> list[Mark]:
            return cloud([Group(residuals.against, residuals.values, symbol)], frame)

        self.points.set(drawing, (residuals, theme), slow=len(residuals.values) > QUICK_POINTS)


class ResidualPlot(ResidualStage):
    def __init__(self, store: Store, player: Player, canvas: Canvas) -> None:
        super().__init__(partial(Lane, store.jobs))
        self._store, self._canvas = store, canvas
        self._descent, self._note = self.layer(), self.layer()
        refresh = Deferred(self, self.refresh)
        for signal in (store.analysed, store.view_changed, player.moved, canvas.reframed):
            signal.connect(refresh.ask)
        store.data_replaced.connect(lambda: self.points.set(None))

    def refresh(self) -> None:
        if not self.isVisible():
            return
        analysis, theme = self._store.analysis, self._store.view.theme
        note = None
        if analysis and analysis.residuals:
            self.present(analysis, theme, self._canvas)
        elif analysis:
            note = Note("updating…", theme.muted, TOP_RIGHT, backing=theme.paper)
        else:
            self.dress(theme, self._store.project.names[0], "residual")
            self.follow_x(self._canvas, (-1, 1))
            self.points.set(None)
            self.zero.set(None)
            note = Note("What the fit misses appears here", theme.faint)
        self._note.put(*[note] if note else [])
        self.points.setOpacity(0.35 if note else 1.0)
        descending = self._canvas.descending()
        if (
            analysis
            and descending
            and analysis.data.inputs == 1
            and analysis.data.count <= MOST_DOTS
        ):
            self._descent.put(_descent_residuals(analysis, descending, theme))
        else:
            self._descent.put()


def _descent_residuals(analysis: Analysis, descending: Descending, theme: Theme) -> Mark:
    sample = whole_sample(analysis.data)
    fitted = descending.model.predict(sample.x, descending.coefficients)
    misses = sample.y - (sigmoid(fitted) if analysis.project.roles.classes else fitted)
    return Dots(
        sample.x[0], misses, Symbol(faded(theme.descent, 0.7), size=dot_size(len(misses)) - 2)
    )
