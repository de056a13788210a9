"""The Gradient descent panel."""

import math
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from app.gui.state.player import Player
from app.gui.state.reactive import Redraw
from app.gui.state.store import Store
from app.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Label,
    Picker,
    add_choice,
    boxed,
    button,
    column,
    labelled,
    menu_link,
    row,
)
from app.gui.widgets.icons import icon
from app.gui.widgets.slider import SliderControl, SliderRange
from app.report.descent import outcome, stability
from core.descent.optimisers import OPTIMISERS, Stochastic
lazy from app.io.typed_values import NumberError

_SPEEDS = (0.1, 0.3, 1, 3, 10, 30, 100, 1000)


class DescentPanel(QWidget):
    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        self.method = Picker("Method", "How each step is chosen from the gradient.", self._pick)
        self.batch = SliderControl(store, "Batch size", self._set_batch, compact=True)
        self.batch.explain("How many points each step looks at.")
        self.rate = SliderControl(store, "Learning rate", self._set_rate, automatic=True)
        self.rate.explain("How far each step goes; in the red, descent diverges.")
        self.limit, self.status = ElidedLabel(role="caption"), Label(role="caption", wraps=True)
        self.run = button("Run", "Animate descent toward the exact fit (Space).", player.toggle)
        self.run.setProperty("role", "run")
        self.run.setObjectName("Run")  # for Present, since its accessible name changes to Pause
        self.step = button("Step", "Take one step.", player.step)
        self.reset = button("Reset", "Go back to the start.", player.reset)
        self.speed = menu_link("Speed", "How fast the animation plays.", self._list_speeds)
        # These take turns in a place of two lines, so that no control moves under the pointer.
        caption = boxed(column(self.limit, self.status, STRETCH, spacing=0))
        caption.setMinimumHeight(2 * self.status.fontMetrics().height() - 2)
        self.setLayout(
            column(
                row(Label("GRADIENT DESCENT", "heading"), STRETCH, self.speed),
                labelled("Method", self.method),
                self.batch,
                boxed(column(self.rate, caption, spacing=1)),
                boxed(row(self.run, self.step, self.reset)),
            )
        )
        Redraw(self, self._draw, throttled=True)
        Redraw(self, self._draw_status, throttled=True)

    def _draw(self) -> None:
        player, project = self._player, self._store.project
        settings, problem = project.descent, player.problem
        self.method.offer([(m.label, name) for name, m in OPTIMISERS.items()], settings.method.name)
        self.batch.setVisible(isinstance(settings.method, Stochastic))
        if isinstance(settings.method, Stochastic):
            size = settings.method.batch_size
            usual = min(project.data.count, 100)
            most = usual if size <= usual else 10 ** math.ceil(math.log10(size))
            self.batch.display(SliderRange(1, most, whole=True), size)

        limit = problem.method.stable_below(problem.objective) if problem else None
        slider_range = _rates_around(
            problem.method.automatic_rate(problem.objective) if problem else 0.1
        )
        self.rate.display(
            slider_range, problem.rate if problem else settings.rate, settings.rate is None, limit
        )
        self.limit.setText(stability(problem) if problem else "")
        self.speed.setText(f"Speed {player.speed:g}×")
        label = "Pause" if player.running else "Run"
        if self.run.text() != label or self.run.icon().isNull():
            self.run.setText(label)
            self.run.setAccessibleName(label)
            self.run.setIcon(icon(label.lower(), "#ffffff"))
        for each in (self.run, self.step):
            each.setEnabled(problem is not None)

    def _draw_status(self) -> None:
        run = self._player.run
        self.reset.setEnabled(run is not None)
        if run and self._player.shown is not run.last:
            step = run.steps[self._player.index]
            status = f"Step {step:,} of {run.steps[-1]:,}. Run goes on from here."
        elif run and run.stop == "diverged":
            status = "Diverged: the rate is too large."
        else:
            status = outcome(run) if run else ""
        self.status.say(status)
        self.limit.setVisible(not status)

    def _pick(self, name: str) -> None:
        """Change the method, and return the rate to automatic."""
        project = self._store.project
        self._store.edit(
            project.with_descent(method=OPTIMISERS[name](), rate=None), "Change method"
        )

    def _set_rate(self, rate: float | None) -> None:
        if rate is not None and rate <= 0:
            raise NumberError("The learning rate must be above 0.")
        self._store.edit(self._store.project.with_descent(rate=rate), "Change learning rate")

    def _set_batch(self, size: float | None) -> None:
        project, method = self._store.project, self._store.project.descent.method
        if not size or size < 1:
            raise NumberError("The batch size must be at least 1.")
        if isinstance(method, Stochastic):
            method = replace(method, batch_size=int(size))
            self._store.edit(project.with_descent(method=method), "Change batch size")

    def _list_speeds(self, menu: QMenu) -> None:
        for speed in _SPEEDS:
            choose = partial(setattr, self._player, "speed", speed)
            add_choice(menu, f"{speed:g}×", speed == self._player.speed, choose)


def _rates_around(automatic: float) -> SliderRange:
    """The same for all ordinary problems, so that the slider's scale seldom shifts."""
    decade = math.floor(math.log10(automatic))
    if -3 <= decade < 0:
        return SliderRange(1e-4, 10)
    return SliderRange(10.0 ** (decade - 3), 10.0 ** (decade + 2))
