import numpy as np
import pytest

from app.gui.theme import LIGHT
from tests.app.gui.user import Key


def steps(user):
    return user.player.shown.state.step


def test_the_cost_plot_forecasts_at_rest_and_follows_the_rate(user):
    assert user.player.forecast.steps[-1] == 1000
    fast = user.player.forecast.costs[20]
    user.slide("Learning rate", 0.3)
    assert user.player.forecast.costs[20] > fast
    assert user.player.run is None
    assert user.window.descent.limit.text() == "Diverges above 1"


def test_space_runs_to_convergence(user):
    user.example("A rate just right")
    user.choose_from("Speed", "0.1×")  # so that it cannot end before it is seen running
    user.key(Key.Key_Space)
    assert user.find("Pause")
    user.choose_from("Speed", "100×")
    user.until(lambda: not user.player.running)
    user.settle()
    assert user.window.descent.status.text().startswith("Converged after")
    row = user.cells(user.find("Weights"))[1]
    assert float(row[3]) == pytest.approx(float(row[1]), abs=0.001)
    assert user.inked(user.canvas, LIGHT.descent) > 300


def test_step_step_back_and_reset(user):
    for _ in range(3):
        user.press("Step")
    assert user.player.run.costs == user.player.forecast.costs[:4]
    user.key(Key.Key_Comma)
    assert steps(user) == 2
    assert "Step 2:" in user.tab("Step").rule.text()
    user.press("Reset")
    assert user.player.run is None
    assert user.inked(user.canvas, LIGHT.descent) == 0


def test_descent_carries_on_through_changes_but_restarts_on_a_new_count(user):
    user.press("Run")
    user.until(lambda: steps(user) >= 3)
    user.drag(user.point(50), (6, 1.5))
    user.type("Penalty λ value", "0.01")
    user.type("Learning rate value", "0.2")
    reached = steps(user)
    user.until(lambda: steps(user) > reached)
    assert user.player.run.steps[:4] == [0, 1, 2, 3]
    assert (user.player.run.problem.rate, user.player.run.problem.objective.fit.lam) == (0.2, 0.01)
    user.press("Pause")
    user.key(Key.Key_Right, on=user.find("Count"))
    assert user.player.run is None


def test_divergence_stops_explains_and_offers_a_stable_rate(user):
    user.example("A rate too large")
    user.choose_from("Speed", "100×")
    user.press("Run")
    user.until(lambda: user.message)
    assert "too large" in user.message
    assert not user.player.running
    user.press("Run at 0.5")
    user.until(lambda: user.player.run.stop == "converged")
    assert user.store.project.descent.rate == 0.5


def test_dragging_along_the_cost_travels_in_time(user):
    cost = user.workspace.cost
    user.drag((300, 0.1), (10, 0.1), plot=cost)
    assert (steps(user), user.player.run.steps[-1]) == (10, 1000)
    user.drag((700, 0.1), plot=cost)
    reached = steps(user)
    user.key(Key.Key_Left, on=cost)  # history is thin here, yet the step is exact
    assert steps(user) == reached - 1
    user.press("Step")
    forecast = user.player.forecast
    assert user.player.shown.state.cost == forecast.costs[forecast.index_at(reached)]


def test_a_click_on_the_landscape_starts_there(user):
    user.example("The ravine")
    ravine = user.player.problem.objective.condition
    user.click(2, 1.5, plot=user.workspace.pages["Landscape"])
    assert user.player.running
    assert user.player.run.records[0].state.weights == pytest.approx([2, 1.5], abs=0.05)
    user.press("Scale features")
    assert user.player.problem.objective.condition == pytest.approx(1) != ravine


def test_earlier_runs_are_raced_until_the_problem_changes(user):
    for method in ("Momentum", "Adam"):
        user.pick("Method", method)
        user.press("Step")
        user.press("Reset")
    assert [trace.label.split(",")[0] for trace in user.player.earlier_runs] == ["Momentum", "Adam"]
    user.choose_from("Options", "Show J minus")
    user.choose_from("Options", "Start from random")
    assert np.abs(user.player.forecast.records[0].state.weights).min() > 0
    user.click(6, 1.5)
    assert not user.player.earlier_runs


def test_the_batch_lights_up(user):
    user.example("Stochastic noise")
    user.press("Step")
    assert user.inked(user.canvas, "#ecb08a") > 100


def test_a_boundary_moves_during_descent(user):
    user.example("Moons")
    user.drag((30, 0.3), plot=user.workspace.cost)
    assert user.inked(user.canvas, LIGHT.descent) > 300


def test_closing_in_mid_run_stops_every_job(user):
    user.choose_from("Speed", "1000×")
    user.press("Run")
    user.until(lambda: steps(user) > 500)
    assert user.window.close()
    user.settle()
    assert not user.player.running
