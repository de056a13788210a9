"""Cost against iteration. A drag along it selects a step."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from app.gui.plots.captions import BOTTOM_LEFT, Key, Note
from app.gui.plots.frame import LINEAR, LOG, LOG_STEPS, Frame, padded, rounded_out
from app.gui.plots.marks import Dots, Mark, Path, Symbol, level_line
from app.gui.plots.plot import Plot
from app.gui.state.player import FORECAST_STEPS, Player, Trace
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import Theme, faded
from app.gui.widgets.controls import ElidedLabel, add_choice
from app.report.numbers import short
from core.data.population import Population
from core.descent.run import Run
from core.numerics.arrays import Floats

_LABEL_ROOM = 34  # pixels after the last step, for the name of the test error
_TESTED_STEPS = 60
_RISE = 1.1  # a test error that ends so far above its least shows when to stop
_STYLES = {
    "above_minimum": "Show J minus the minimum",
    "log_cost": "Logarithmic cost",
    "log_steps": "Logarithmic iteration",
    "race": "Keep earlier runs",
}
_FORECASTS = {
    "converged": "Converges in",
    "equivalent": "Converges in",
    "lower": "Lower minimum in",
    "local": "Local minimum in",
    "plateau": "A plateau after",
}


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


class CostPlot(Plot):
    cost_style = Observable(CostStyle())

    def __init__(self, store: Store, player: Player) -> None:
        super().__init__("Cost")
        self._store, self._player = store, player
        self._lines = self.layer()
        self.caption = ElidedLabel(role="caption")  # it stands beside the plot's tab
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setToolTip(
            "Drag along the line, or use the arrow keys, to see any step of the descent."
        )
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        self._trace_of_forecast = lru_cache(1)(Trace.of)  # unlike a run, it never changes
        self._test_of_forecast = lru_cache(1)(_test_trace)
        self.redraw_with(self._draw)

    def restyle(self, **changes: bool) -> None:
        self.cost_style = replace(self.cost_style, **changes)

    def list_options(self, menu: QMenu) -> None:
        player, project = self._player, self._store.project
        for name, text in _STYLES.items():
            on = getattr(self.cost_style, name)
            add_choice(menu, text, on, partial(self.restyle, **{name: not on}))
        forget = menu.addAction("Forget earlier runs", player.forget_earlier_runs)
        forget.setEnabled(bool(player.earlier_runs))
        menu.addSeparator()
        usual = "zero" if project.spec.basis else "the starting values"
        for text, random in ((f"Start from {usual}", False), ("Start from random weights", True)):
            change = partial(self._store.edit, project.with_descent(random_start=random), text)
            add_choice(menu, text, project.descent.random_start == random, change)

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
        y_title = "J − minimum" if style.above_minimum else "cost J"
        group = self._store.front_name
        self.set_axes(theme, f"iteration, for {group}" if group else "iteration", y_title)
        if player.run:
            self._show_run(player.run)
        elif player.forecast:
            self._show_forecast(player.forecast)
        else:
            self.caption.setText("")
            self.set_header([])
            self.set_range((0, 3.2), (0, 1.1), LOG_STEPS, LINEAR)
            self._lines.put(Note("The cost of each step of descent appears here", theme.faint))

    def _show_forecast(self, forecast: Run) -> None:
        own, theme = self._trace_of_forecast(forecast), self.theme
        lines = self._race(own)
        lines.append(_Line(own, faded(theme.descent, 0.75), 2.0))
        test = self._test_of_forecast(forecast, self._store.project.source.population)
        self.caption.setText(_when_to_stop(test) or _forecast_caption(forecast))
        self._show(lines, forecast.problem.objective.minimum, test)

    def _show_run(self, run: Run) -> None:
        own, colour, forecast = Trace.of(run), self.theme.descent, self._player.forecast
        lines = self._race(own)
        upto = self._player.index + 1
        ahead = (
            self._trace_of_forecast(forecast)
            if forecast and _follows_forecast(forecast, run)
            else own
        )
        if ahead is not own or upto < len(own.steps):
            lines.append(_Line(ahead, faded(colour, 0.3), 2.0))
        taken = Trace("", own.steps[:upto], own.costs[:upto])
        lines.append(_Line(taken, colour, 2.2))
        present = taken.steps[-1], taken.costs[-1]
        population = self._store.project.source.population
        is_foreseen = forecast and ahead is not own
        test = (
            self._test_of_forecast(forecast, population)
            if is_foreseen
            else _test_trace(run, population)
        )
        self.caption.setText(_when_to_stop(test))
        self._show(lines, run.problem.objective.minimum, test, present)

    def _race(self, own: Trace) -> list[_Line]:
        """The lines of the earlier runs, which it names in the legend."""
        itself = own.label, own.costs[0]
        earlier = [
            trace for trace in self._player.earlier_runs if (trace.label, trace.costs[0]) != itself
        ]
        if not (earlier and self.cost_style.race):
            self.set_header([])
            return []
        colours = self.theme.pin_colours(len(earlier))
        lines = [_Line(trace, colour, 1.4) for trace, colour in zip(earlier, colours, strict=True)]
        keys = [Key(own.label, self.theme.descent)]
        keys += [Key(line.trace.label, line.colour) for line in lines]
        self.set_header(keys, size=10)
        return lines

    def _show(
        self,
        lines: list[_Line],
        minimum: float,
        test: Trace | None,
        dot: tuple[float, float] | None = None,
    ) -> None:
        theme, style = self.theme, self.cost_style
        x_scale = LOG_STEPS if style.log_steps else LINEAR
        y_scale = LOG if style.log_cost else LINEAR
        costs = np.concatenate([line.trace.costs for line in lines])
        test, extras = None if style.above_minimum else test, list[Mark]()
        if test:
            lines = [_Line(test, theme.truth, 1.6), *lines]
            costs = np.append(costs, np.fmin(test.costs, max(costs.max(), test.costs[0])))
            if (least := _least_before_a_rise(test)) is not None:
                extras.append(
                    Dots(test.steps[least], test.costs[least], Symbol(theme.truth, size=7))
                )
        # A logarithmic axis cannot reach zero; below this, what is left is rounding.
        floor = (1e-11 * float(costs[0]) or 1e-300) if style.log_cost else 0.0
        heights = _Heights(minimum if style.above_minimum else 0.0, floor)
        on_scale = minimum >= floor and not style.above_minimum
        reached = heights(np.append(costs, minimum) if on_scale else costs)
        last = max(float(line.trace.steps.max(initial=5)) for line in lines)
        if self._player.run:
            last = 10 ** (np.ceil(np.log10(last) * 4) / 4)
        elif self._player.forecast and self._player.forecast.stop is None:  # more steps will come
            last = max(last, FORECAST_STEPS)
        beyond = _LABEL_ROOM / max(self.frame.width - _LABEL_ROOM, 1) if test else 0.04
        self.set_range(
            padded(x_scale.to_view(np.array([0, last])), 0.03, beyond),
            rounded_out(padded(y_scale.to_view(reached), 24 / self.frame.height, 0)),
            x_scale,
            y_scale,
        )
        if test:
            height = float(np.nan_to_num(self.frame.down(heights(test.costs[-1]))))
            extras.append(
                Note(
                    "test",
                    theme.truth,
                    (1, 1),
                    11,
                    theme.paper,
                    at=(self.frame.width, round(height) + 4),
                )
            )
        if not style.above_minimum:
            caption = f"exact minimum {short(minimum)}{'' if on_scale else ', far below ↓'}"
            extras = [Note(caption, theme.exact, BOTTOM_LEFT, 10), *extras]
        level = minimum if on_scale else None
        self._lines.set(_marks, lines, heights, level, dot, extras, theme)


class _Heights(NamedTuple):
    """Costs as they are plotted: less `base`, and no lower than `floor`."""

    base: float
    floor: float

    def __call__(self, costs: Floats | float) -> Floats:
        return np.asarray(np.maximum(costs - self.base, self.floor))


def _marks(
    lines: list[_Line],
    heights: _Heights,
    minimum: float | None,
    dot: tuple[float, float] | None,
    extras: list[Mark],
    theme: Theme,
    frame: Frame,
) -> list[Mark]:
    marks: list[Mark] = [] if minimum is None else [level_line(frame, minimum, theme.exact)]
    marks += [Path(t.steps, heights(t.costs), colour, width) for t, colour, width in lines]
    if dot:
        marks.append(Dots(dot[0], heights(dot[1]), Symbol(theme.descent, theme.paper, 10)))
    return marks + extras


def _test_trace(run: Run, population: Population | None) -> Trace | None:
    """The mean loss on fresh points, which compares with J, at some of the run's steps."""
    predictor, first = run.problem.objective.fit.predictor, run.records[0].coefficients
    if population is None or len(x := population.test_points.x) != predictor.domain.inputs:
        return None
    places = sorted({round(n) - 1 for n in np.geomspace(1, len(run.records), _TESTED_STEPS)})
    with np.errstate(over="ignore", invalid="ignore"):
        design = predictor.design(x, first)
        scores = [predictor.predict_from(design, x, run.records[n].coefficients) for n in places]
        return Trace("", np.take(run.steps, places) * 1.0, population.test_loss(np.array(scores)))


def _least_before_a_rise(test: Trace) -> int | None:
    least = int(np.nan_to_num(test.costs, nan=np.inf).argmin())
    return least if least and test.costs[-1] > _RISE * test.costs[least] else None


def _when_to_stop(test: Trace | None) -> str:
    least = _least_before_a_rise(test) if test else None
    return f"Test error is least at step {test.steps[least]:,.0f}" if test and least else ""


def _forecast_caption(forecast: Run) -> str:
    if forecast.is_diverging:
        return "Diverges at this rate"
    steps, words = forecast.steps[-1], _FORECASTS.get(forecast.stop or "")
    return f"{words} {steps:,} step{'s' if steps != 1 else ''}" if words else ""


def _follows_forecast(forecast: Run, run: Run) -> bool:
    """Whether the run is still on the forecast's path."""
    same_start = forecast.problem is run.problem and forecast.costs[0] == run.costs[0]
    return same_start and run.is_unchanged and run.steps[-1] < FORECAST_STEPS
