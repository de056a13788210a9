"""Cost against iteration. Dragging along it travels in time."""

from dataclasses import dataclass, replace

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
        self._drawn: tuple[object, ...] = ()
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
        drawn = (
            player.forecast,
            player.shown and id(player.shown),
            player.raced,
            search,
            theme,
            style,
        )
        if drawn == self._drawn and not player.run:
            return
        self._drawn = drawn
        y_title = "J − minimum" if style.above_minimum else "cost J"
        self.dress(theme, "iteration of the search" if search else "iteration", y_title)
        leading = player.run or player.forecast
        if search:
            history = np.asarray(search.history, dtype=float)
            trace = Trace("", np.arange(float(len(history))), history)
            steps = Dots(
                trace.steps,
                history - search.cost * style.above_minimum,
                Symbol(theme.descent, size=5),
            )
            self._show([(trace, theme.descent, 2.2)], search.cost, [steps])
        elif leading:
            self._show_descent(leading)
        else:
            self.look_at((0, 3.2), (0, 1.1), COUNTING, LINEAR)
            self._lines.put(Note("The cost of each step of descent appears here", theme.faint))

    def _show_descent(self, leading: Run) -> None:
        player, theme, run = self._player, self._store.view.theme, self._player.run
        raced = player.raced if self.cost_style.race else []
        own = Trace.of(leading)
        raced = [trace for trace in raced if run or trace.label != own.label]
        colours = [theme.pins[index % len(theme.pins)] for index in range(len(raced))]
        lines = [(trace, colour, 1.4) for trace, colour in zip(raced, colours, strict=True)]
        keys = [Key(trace.label, colour) for trace, colour, _ in lines]
        extras: list[Mark] = []
        if keys:
            extras.append(Legend([Key(own.label, theme.descent), *keys], theme, 10, stacked=True))
        elif run is None:
            steps = leading.steps[-1]
            if leading.stop == "converged" or leading.is_diverging:
                text = f"Descent converges in {steps:,} step{'s' * (steps != 1)}"
                text = "Descent diverges at this rate" if leading.is_diverging else text
                extras.append(Note(text, theme.muted, TOP_RIGHT, backing=theme.paper))
        dot = None
        if run is None:
            lines.append((own, faded(theme.descent, 0.75), 2.0))
        else:
            forecast, upto = player.forecast, player.index + 1
            if (
                forecast
                and forecast.course is run.course
                and run.is_unchanged
                and forecast.costs[0] == run.costs[0]
            ):
                ahead = Trace.of(forecast) if run.steps[-1] < FORECAST_STEPS else own
            else:
                ahead = own
            lines.append((ahead, faded(theme.descent, 0.3), 2.0))
            lines.append((Trace("", own.steps[:upto], own.costs[:upto]), theme.descent, 2.2))
            dot = own.steps[upto - 1], own.costs[upto - 1]
        self._show(lines, leading.course.objective.minimum, extras, dot)

    def _show(
        self,
        lines: list[tuple[Trace, str, float]],
        minimum: float,
        extras: list[Mark],
        dot: tuple[float, float] | None = None,
    ) -> None:
        theme, style = self._store.view.theme, self.cost_style
        x_scale, y_scale = (
            COUNTING if style.log_steps else LINEAR,
            LOG if style.log_cost else LINEAR,
        )
        base = minimum * style.above_minimum
        costs = np.concatenate([trace.costs for trace, _, _ in lines] + [np.array([minimum])])
        # A logarithmic axis cannot reach zero; below this, what is left is rounding.
        floor = 1e-11 * float(lines[0][0].costs[0] if len(lines[0][0].costs) else 0) or 1e-300

        def heights(values: Floats | float) -> Floats:
            return np.asarray(np.maximum(values - base, floor if style.log_cost else 0))

        reached = costs if minimum > floor and not style.above_minimum else costs[:-1]
        last = max(max(trace.steps.max(initial=0) for trace, _, _ in lines), 5.0)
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
                marks.append(
                    Note(
                        f"exact minimum {short(minimum)}"
                        + ", far below" * (style.log_cost and minimum <= floor),
                        theme.exact,
                        BOTTOM_LEFT,
                        10,
                    )
                )
            if dot:
                marks.append(Dots(dot[0], heights(dot[1]), Symbol(theme.descent, theme.paper, 10)))
            return marks + extras

        self._lines.set(drawing)
