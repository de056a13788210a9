from threading import Event

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from app.gui.theme import LIGHT
from core.descent.equation import EquationObjective
from tests.app.gui.user import Key

X = np.linspace(0.2, 10, 80)
NOISE = np.random.default_rng(0).normal(0, 0.1, 80)


@pytest.fixture
def fitted(user, table):
    def open_with(text, y):
        user.drop(table(x=X, y=y + NOISE))
        user.pick("Basis", "Equation")
        user.type("Formula", text)
        user.choose_from("Speed", "100×")
        return user

    return open_with


def ending(user):
    user.until(lambda: not user.player.running)
    user.settle()
    return user.window.descent.status.text()


def test_space_animates_the_parameters_and_the_run_can_be_revisited(fitted, save_as):
    user = fitted("Vmax*x/(Km + x)", 9 * X / (2 + X))
    user.key(Key.Key_Space)
    assert ending(user).startswith("Converged after")
    assert user.player.shown.coefficients == pytest.approx(user.fit.weights, rel=1e-3)
    user.drag((1, 0.1), plot=user.workspace.cost)
    assert user.inked(user.canvas, LIGHT.descent) > 300
    step = user.tab("Step")
    assert step.rule.text().startswith("Step 1:")
    assert [row[0] for row in user.cells(step.table)] == ["Vmax", "Km"]
    animation = save_as("descent.gif")
    user.choose("Descent as a GIF")
    assert Image.open(animation).n_frames > 10


def test_a_click_on_the_landscape_can_end_in_a_local_minimum(fitted):
    user = fitted("a*sin(w*x)", 2 * np.sin(3 * X))
    landscape = user.tab("Landscape")
    a, w = user.player.problem.objective.from_coefficients(np.array([0.2, 3.42]))
    user.click(w, a, plot=landscape)
    assert ending(user).startswith("Stuck in a local minimum")
    assert not user.message


def test_a_click_where_the_equation_has_no_value_starts_nothing(fitted):
    user = fitted("a*log(x + k)", 2 * np.log(X + 0.5))
    landscape = user.tab("Landscape")
    a, k = user.player.problem.objective.from_coefficients(np.array([2, -0.5]))
    assert landscape.frame.left < k
    user.click(k, a, plot=landscape)
    assert user.player.run is None


def test_divergence_offers_the_automatic_rate(fitted):
    user = fitted("a*exp(-x/tau)", 5 * np.exp(-X / 2))
    user.type("Learning rate value", "50")
    user.press("Run")
    assert ending(user).startswith("Diverged")
    user.press("Run at the automatic rate")
    assert ending(user).startswith("Converged")


def test_a_run_outlives_a_new_point_but_restarts_on_a_new_equation(fitted):
    user = fitted("a*exp(-x/tau)", 5 * np.exp(-X / 2))
    user.press("Step")
    before = user.player.shown.coefficients
    user.press("Points")
    user.click(5, 3)
    assert user.player.run.problem.objective is user.store.analysis.objective
    assert user.player.shown.coefficients == pytest.approx(before)
    user.type("Formula", "a/(x + k)")
    assert user.player.run is None


def test_space_pressed_before_the_objective_is_ready_is_not_lost(fitted, monkeypatch):
    user, gate, prepare = fitted("a*x", 2 * X), Event(), EquationObjective.prepare
    monkeypatch.setattr(EquationObjective, "prepare", lambda own: gate.wait(30) and prepare(own))
    user.window.model.formula.use("a*x^b")
    user.until(lambda: user.store.fitter.final and user.player.problem is None)
    QTest.keyClick(user.canvas, Key.Key_Space)
    gate.set()
    assert ending(user).startswith("Converged")


def test_run_stays_in_one_place_and_four_parameters_fit(user, fitted):
    place = user.find("Run").mapTo(user.window, QPoint())
    fitted("d + (a - d)/(1 + (x/ec50)^h)", 9 / (1 + (X / 3) ** 2))
    user.press("Run")
    ending(user)
    assert user.window.findChild(QScrollArea).verticalScrollBar().maximum() == 0
    user.type("Formula", " + ".join(f"a{j}*cos({j}*x)" for j in range(20)))
    assert user.find("Run").mapTo(user.window, QPoint()) == place
