"""The step in numbers: the update rule, with the values that go into it."""

import numpy as np
from PySide6.QtWidgets import QWidget

from app.gui.panels.cells import Field, Readout
from app.gui.panels.widgets import Line, column
from app.gui.player import Player
from app.gui.reactive import Redraw
from app.gui.store import Store
from app.numbers import short
from app.typeset import weight_names


class StepPanel(QWidget):
    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        self.rule, self.cost, self.gradient = Line(role="strong"), Line(), Line(role="muted")
        self.table = Readout("The step, weight by weight")
        layout = column(self.rule, self.cost, self.gradient, self.table, spacing=2)
        layout.setContentsMargins(8, 6, 12, 0)
        self.setLayout(layout)
        Redraw(self, self._draw, lazy=True)

    def _draw(self) -> None:
        run, analysis = self._player.run or self._player.forecast, self._store.analysis
        if run is None or analysis is None:
            self.rule.setText("There is no descent to show.")
            self.cost.setText("")
            self.gradient.setText("")
            self.table.cells.fill(0, [])
            return
        course, moment = run.course, run.records[self._player.index].moment
        objective, names = course.objective, weight_names(analysis)
        if len(names) != len(moment.weights):
            return  # a new forecast is on its way
        penalty = objective.penalty_cost(moment.weights)
        self.rule.setText(
            f"Step {moment.step:,}:   {course.method.rule.format(rate=short(course.rate))}"
        )
        self.cost.setText(
            f"J = {short(moment.cost - penalty, 5)} (data) + {short(penalty, 5)} (penalty) "
            f"= {short(moment.cost, 5)}"
        )
        size, gap = (
            float(np.hypot.reduce(moment.gradient, initial=0)),
            moment.cost - objective.minimum,
        )
        self.gradient.setText(f"‖∇J‖ = {short(size)}      J − minimum = {short(max(gap, 0))}")
        change = course.next_change(moment)
        columns = {
            "scaled w" if objective.scaling.on else "w": moment.weights,
            "∂J/∂w": moment.gradient,
            "change": change,
            "next w": moment.weights + change,
        }
        fields = [
            Field(title, [short(v, 4) for v in values.tolist()].__getitem__)
            for title, values in columns.items()
        ]
        self.table.cells.fill(len(names), [Field("", names.__getitem__, left=True), *fields])
