"""Cost against iteration. Dragging along it travels in time."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent

from app.gui.jobs import Deferred
from app.gui.player import FORECAST_STEPS, Player, Trace
from app.gui.plots.captions import BOTTOM_LEFT, TOP_RIGHT, Key, Legend, Note
from app.gui.plots.frame import COUNTING, LINEAR, LOG, Frame
from app.gui.plots.marks import Dots, Mark, Path, Symbol, level_line
from app.gui.plots.plot import Plot, padded, steady
from app.gui.shield import shielded
from app.gui.store import Store
from app.gui.theme import faded
from app.numbers import short
from core.arrays import Floats
from core.equation import EquationFit
from core.history import Run


@dataclass(frozen=True)
class CostStyle:
    above_minimum: bool = False
    log_steps: bool = True
    log_cost: bool = True
    race: bool = True


class _Line(NamedTuple):
    trace: Trace
    colour: str
    width: float


@shielded
class CostPlot(Plot):
    def __init__(self, store: Store, player: Player) -> None:
        super().__init__("Cost")
        self._store, self._player = store, player
        self.cost_style = CostStyle()
        self._lines = self.layer()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(
            "Drag along the line, or use the arrow keys, to see any step of the descent."
        )
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self._refresh = Deferred(self, self._draw)
        self._at_rest: tuple[object, ...] = ()
        for signal in (player.changed, player.moved, store.view_changed, store.analysed):
            signal.connect(self._refresh.ask)
        self._draw()

    def restyle(self, **changes: bool) -> None:
        self.cost_style = replace(self.cost_style, **changes)
        self._refresh.ask()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._player.seek(float(self.frame.x_at(self.place(event).x())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = {Qt.Key.Key_Left: self._player.step_back, Qt.Key.Key_Right: self._player.step}
        moves.get(Qt.Key(event.key()), event.ignore)()

    def _draw(self) -> None:
        player, theme, style = self._player, self._store.view.theme, self.cost_style
        analysis = self._store.analysis
        search = analysis.fit if analysis and isinstance(analysis.fit, EquationFit) else None
        # A run changes in place, so only a plot without one can be known to be up to date.
        at_rest = () if player.run else (player.forecast, player.raced, search, theme, style)
        if at_rest and at_rest == self._at_rest:
            return
        self._at_rest = at_rest
        y_title = "J − minimum" if style.above_minimum else "cost J"
        self.dress(theme, "iteration of the search" if search else "iteration", y_title)
        if search:
            self._show_search(search)
        elif player.run:
            self._show_run(player.run)
        elif player.forecast:
            self._show_forecast(player.forecast)
        else:
            self.look_at((0, 3.2), (0, 1.1), COUNTING, LINEAR)
            self._lines.put(Note("The cost of each step of descent appears here", theme.faint))

    def _show_search(self, search: EquationFit) -> None:
        costs, colour = np.asarray(search.history, dtype=float), self.theme.descent
        trace = Trace("", np.arange(float(len(costs))), costs)
        heights = costs - search.cost * self.cost_style.above_minimum
        dots = Dots(trace.steps, heights, Symbol(colour, size=5))
        self._show([_Line(trace, colour, 2.2)], search.cost, [dots])

    def _show_forecast(self, forecast: Run) -> None:
        own, theme = Trace.of(forecast), self.theme
        lines, captions = self._race(own)
        if not captions and (outlook := _outlook(forecast)):
            captions = [Note(outlook, theme.muted, TOP_RIGHT, backing=theme.paper)]
        lines.append(_Line(own, faded(theme.descent, 0.75), 2.0))
        self._show(lines, forecast.course.objective.minimum, captions)

    def _show_run(self, run: Run) -> None:
        own, colour, forecast = Trace.of(run), self.theme.descent, self._player.forecast
        lines, captions = self._race(own)
        upto = self._player.index + 1
        ahead = Trace.of(forecast) if forecast and _foretells(forecast, run) else own
        if ahead is not own or upto < len(own.steps):
            lines.append(_Line(ahead, faded(colour, 0.3), 2.0))
        taken = Trace("", own.steps[:upto], own.costs[:upto])
        lines.append(_Line(taken, colour, 2.2))
        present = taken.steps[-1], taken.costs[-1]
        self._show(lines, run.course.objective.minimum, captions, present)

    def _race(self, own: Trace) -> tuple[list[_Line], list[Mark]]:
        """The earlier runs, and the legend that tells them from the present one."""
        itself = own.label, own.costs[0]
        earlier = [trace for trace in self._player.raced if (trace.label, trace.costs[0]) != itself]
        if not (earlier and self.cost_style.race):
            return [], []
        colours = self.theme.pin_colours(len(earlier))
        lines = [_Line(trace, colour, 1.4) for trace, colour in zip(earlier, colours, strict=True)]
        keys = [Key(own.label, self.theme.descent)]
        keys += [Key(line.trace.label, line.colour) for line in lines]
        return lines, [Legend(keys, self.theme, 10, stacked=True)]

    def _show(
        self,
        lines: list[_Line],
        minimum: float,
        extras: list[Mark],
        dot: tuple[float, float] | None = None,
    ) -> None:
        theme, style = self.theme, self.cost_style
        x_scale = COUNTING if style.log_steps else LINEAR
        y_scale = LOG if style.log_cost else LINEAR
        base = minimum * style.above_minimum
        costs = np.concatenate([*(line.trace.costs for line in lines), [minimum]])
        # A logarithmic axis cannot reach zero; below this, what is left is rounding.
        floor = 1e-11 * float(costs[0]) or 1e-300

        def heights(values: Floats | float) -> Floats:
            return np.asarray(np.maximum(values - base, floor if style.log_cost else 0))

        reached = costs if minimum > floor and not style.above_minimum else costs[:-1]
        last = max(float(line.trace.steps.max(initial=5)) for line in lines)
        last = 10 ** (np.ceil(np.log10(last) * 4) / 4) if self._player.run else last
        wanted = padded(y_scale.to_view(heights(reached)), 24 / self.frame.height, 0)
        present = (self.frame.bottom, self.frame.top) if y_scale is self.frame.y_scale else (0, 0)
        self.look_at(
            padded(x_scale.to_view(np.array([0, last])), 0.03, 0.04),
            steady(wanted, present),
            x_scale,
            y_scale,
        )

        def drawing(frame: Frame) -> list[Mark]:
            marks: list[Mark] = [Path(t.steps, heights(t.costs), c, width) for t, c, width in lines]
            if not style.above_minimum:
                level = minimum if minimum > floor else float(frame.y_at(frame.height - 17))
                marks.insert(0, level_line(frame, level, theme.exact))
                caption = f"exact minimum {short(minimum)}"
                caption += ", far below" * (style.log_cost and minimum <= floor)
                marks.append(Note(caption, theme.exact, BOTTOM_LEFT, 10))
            if dot:
                marks.append(Dots(dot[0], heights(dot[1]), Symbol(theme.descent, theme.paper, 10)))
            return marks + extras

        self._lines.set(drawing)


def _outlook(forecast: Run) -> str:
    if forecast.is_diverging:
        return "Descent diverges at this rate"
    steps = forecast.steps[-1]
    arrival = f"Descent converges in {steps:,} step{'s' * (steps != 1)}"
    return arrival if forecast.stop == "converged" else ""


def _foretells(forecast: Run, run: Run) -> bool:
    """Whether the run is still on the forecast's path."""
    same_start = forecast.course is run.course and forecast.costs[0] == run.costs[0]
    return same_start and run.is_unchanged and run.steps[-1] < FORECAST_STEPS
