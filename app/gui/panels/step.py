"""The step in numbers: the update rule, with the values that go into it."""

import numpy as np
from PySide6.QtWidgets import QWidget

from app.gui.state.player import Player
from app.gui.state.reactive import Redraw
from app.gui.widgets.controls import ElidedLabel, column
from app.gui.widgets.readout import Readout
from app.gui.widgets.tables import Field
from app.report.numbers import short


class StepPanel(QWidget):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self._player = player
        self.rule, self.cost, self.gradient = (
            ElidedLabel(role="strong"),
            ElidedLabel(),
            ElidedLabel(role="muted"),
        )
        self.table = Readout("The step, weight by weight")
        layout = column(self.rule, self.cost, self.gradient, self.table, spacing=2)
        layout.setContentsMargins(8, 6, 12, 0)
        self.setLayout(layout)
        Redraw(self, self._draw, lazy=True)

    def _draw(self) -> None:
        run = self._player.run or self._player.forecast
        if run is None:
            self.rule.setText("There is no descent to show.")
            self.cost.setText("")
            self.gradient.setText("")
            self.table.cells.fill(0, [])
            return
        problem, state = run.problem, run.records[self._player.index].state
        objective, names = problem.objective, problem.objective.names
        if len(names) != len(state.weights):
            return  # the run is changing to another problem
        penalty = objective.penalty_cost(state.weights)
        # The gradient leaves out a penalty with kinks, which shrinks the weights instead.
        cost, then = ("J", "") if objective.is_smooth else ("loss", ", then shrink towards 0")
        rule = problem.method.rule.format(rate=short(problem.rate), cost=cost)
        self.rule.setText(f"Step {state.step:,}:   {rule}{then}")
        self.cost.setText(
            f"J = {short(state.cost - penalty, 5)} (data) + {short(penalty, 5)} (penalty) "
            f"= {short(state.cost, 5)}"
        )
        size, gap = (
            float(np.hypot.reduce(state.gradient, initial=0)),
            state.cost - objective.minimum,
        )
        self.gradient.setText(f"‖∇{cost}‖ = {short(size)}      J − minimum = {short(max(gap, 0))}")
        change = problem.next_change(state)
        columns = {
            f"{objective.scaling_name} w".strip(): state.weights,
            f"∂{cost}/∂w": state.gradient,
            "change": change,
            "next w": state.weights + change,
        }
        fields = [
            Field(title, [short(v, 4) for v in values.tolist()].__getitem__)
            for title, values in columns.items()
        ]
        self.table.cells.fill(len(names), [Field("", names.__getitem__, left=True), *fields])
