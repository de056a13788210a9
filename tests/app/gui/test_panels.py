import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QSlider,
)

from app.gui.state.reactive import Redraw
from app.gui.theme import DARK, LIGHT
from core.functions.bases import Gaussian, Polynomial
from tests.app.gui.user import CONTROL, Key
from tests.support import noisy_sine


def test_sliders_boxes_and_auto(user):
    user.slide("Count", 0.2, 0.3, 0.4)
    assert user.store.project.spec.function == Gaussian(20)
    assert len(user.cells(user.find("Weights"))) == 21
    user.undo()
    user.type("Width value", "0,5")
    assert user.store.project.spec.function == Gaussian(9, 0.5)
    user.slide("Penalty λ", 0.5, 0)
    assert (user.fit.lam, user.find("Automatic Penalty λ").isChecked()) == (0, False)
    user.press("Automatic Penalty λ")
    assert float(user.find("Penalty λ value").text()) == pytest.approx(user.fit.lam, rel=0.01)
    assert user.find("Penalty λ").value() > user.find("Penalty λ").minimum()
    user.key(Key.Key_Right, on=user.find("Count"))
    user.press("Bias")
    assert len(user.fit.weights) == 10


def test_a_typed_count_can_be_slid_down_and_back(user):
    user.type("Count value", "120")
    for key in (Key.Key_Left, Key.Key_Right, Key.Key_Right):
        user.key(key, on=user.find("Count"))
    assert user.store.project.spec.function == Gaussian(121)


def test_numbers_catch_up_with_a_quick_run_of_changes(new_user, monkeypatch):
    monkeypatch.setattr(Redraw, "interval", 80)
    user = new_user()
    for _ in range(5):
        user.key(Key.Key_Right, on=user.find("Count"))
    user.until(lambda: len(user.cells(user.find("Weights"))) == 15, seconds=5)
    assert len(user.fit.weights) == 15


@pytest.mark.parametrize(("text", "cause"), [("500", "200"), ("2.5", "whole"), ("many", "number")])
def test_a_bad_value_is_refused_with_its_cause(user, text, cause):
    user.type("Count value", text)
    assert cause in user.message
    assert user.find("Count value").text() == "9"


def test_each_family_keeps_its_settings_and_hides_the_rest(user):
    user.type("Count value", "14")
    user.pick("Basis", "Polynomial")
    assert (user.store.project.spec.function, user.fit.lam) == (Polynomial(3), 0)
    assert user.find("Width") is None
    user.pick("Basis", "Gaussian")
    assert user.store.project.spec.function == Gaussian(14)


def test_the_wheel_changes_no_control_without_the_focus(user):
    before = user.store.project
    for name in ("Count", "Basis", "Learning rate"):
        user.wheel(user.find(name), -2)
    assert user.store.project is before


def test_the_weights_light_their_functions_and_copy_in_full(user):
    table = user.find("Weights")
    assert user.cells(table)[0][0].startswith("w₀")
    QTest.mouseMove(table.viewport(), table.visualRect(table.model().index(3, 0)).center())
    assert user.store.view.lit_term == 3
    user.press("Intervals")
    assert " to " in user.cells(table)[1][2]
    user.key(Key.Key_C, CONTROL, on=table)
    rows = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()[1:]]
    assert [float(row[1]) for row in rows] == user.fit.weights.tolist()


def test_read_off(user, table):
    x = np.arange(-3.0, 4)
    user.drop(table(x=x, y=x**2))
    panel = user.window.read_off
    user.type("Read at x", "5")
    assert (panel.value.text(), panel.details.text().count("Extrapolated")) == ("y = 25", 1)
    assert "Slope: 10" in panel.details.text()
    user.type("Read at y", "4")
    user.type("Read at x", "0 to 3")
    assert (panel.places.text(), panel.value.text()) == ("x = −2.00000;  2.00000", "Area = 9")
    user.type("Read at x", "0 to inf")
    assert "diverges" in panel.details.text()


def test_a_click_on_the_validation_plot_moves_the_setting(user):
    user.example("Overfitting")
    plot = user.workspace.pages["Validation"]
    user.click(3, 1.0, plot=plot)
    assert user.store.project.spec.function == Polynomial(3)
    user.choose_from("Vary", "penalty")
    user.click(1e-2, float(plot.frame.y_at(30)), plot=plot)
    assert user.fit.lam == pytest.approx(1e-2)


def test_a_pin_stays_on_the_canvas_with_its_figures(user):
    pinned = user.window.results.shown("rmse")
    user.press("Pin")
    user.pick("Basis", "Polynomial")
    now, kept = user.cells(user.find("Pinned fits"))
    assert (now[1], kept[1]) == (user.window.results.shown("rmse"), pinned)
    assert user.inked(user.canvas, LIGHT.pins[0]) > 500


def test_the_points_table_edits_excludes_and_adds(user):
    table = user.tab("Points")

    def retype(row, column, text):
        table.setCurrentIndex(table.model().index(row, column))
        user.key(Key.Key_F2, on=table)
        editor = table.findChildren(QLineEdit)[-1]
        QTest.keyClicks(editor, text)
        user.key(Key.Key_Return, on=editor)

    retype(2, 2, "7,5")
    retype(100, 1, "20")
    assert user.data.count == 100
    retype(100, 2, "1")
    assert (user.point(2)[1], user.point(100), user.data.count) == (7.5, (20, 1), 101)
    assert user.canvas.frame.right > 20
    assert user.canvas.frame.top > 7.5
    table.setCurrentIndex(table.model().index(5, 0))
    user.key(Key.Key_Space, on=table)
    assert user.data.base_rows.excluded.rows.tolist() == [5]


def test_error_bars_and_the_noise_of_outliers(user, table, fit):
    x, y = noisy_sine()
    path = table(x=x, y=y + 9 * (x == x[0]), s=0.1 + x / 20)
    user.drop(path)
    user.pick("σ", "s")
    user.pick("Basis", "Spline")
    user.pick("Noise", "Outliers")
    user.press("More", user.window.results)
    expected = fit(path, "--sigma=s", "--basis=spline", "--robust")
    assert user.fit.weights.tolist() == expected["values"]
    shown = user.window.results.shown("chi_squared_per_dof")
    assert float(shown) == pytest.approx(expected["chi_squared_per_dof"], rel=0.01)


def test_a_formula_with_a_fault_is_marked_while_the_last_good_fit_stays(user):
    user.pick("Basis", "Equation")
    user.type("Formula", "y = a sin(w t + p)")
    good = user.fit
    assert np.abs(good.weights[:2]) == pytest.approx([1, 1], abs=0.1)
    assert (user.find("Input").currentText(), user.find("Penalty λ")) == ("t", None)
    user.type("Formula", "a*sin(w*t +* p)")
    assert user.window.model.formula.error.isVisible()
    assert user.fit is good
    user.choose_law("Damped sine")
    assert not user.window.model.formula.error.isVisible()
    assert user.store.fitter.final.metrics.r_squared > 0.9


def test_a_parameter_can_be_locked(user):
    user.example("A decay, by its equation")
    table, fitted = user.find("Parameters"), user.fit.weights[1]
    table.setCurrentIndex(table.model().index(1, 2))
    user.key(Key.Key_Space, on=table)
    user.click(10, 5)
    assert (user.fit.weights[1], user.fit.edf) == (fitted, 2)


def test_a_line_and_a_yearly_cycle_on_mauna_loa(user, reference_data):
    user.drop(reference_data / "real" / "co2_mm_mlo.csv")
    user.pick("x", "decimal date")
    user.pick("y", "average")
    user.pick("Basis", "Custom")
    user.choose_from("Ready-made", "Parabola")
    assert user.store.fitter.final.metrics.rmse < 0.9


def test_any_number_of_inputs(user, reference_data):
    user.drop(reference_data / "nist-linear" / "Longley.dat")
    for number in range(2, 7):
        user.choose_from("Inputs", f"x{number}")
        assert user.data.inputs == number
    assert user.fit.weights[0] == pytest.approx(-3482258.63459582, rel=1e-12)
    user.choose_from("Basis options", "x6")
    assert user.workspace.basis.frame.left == pytest.approx(1947, abs=1)


@pytest.mark.parametrize(
    "example", ["Sine", "Moons", "Stochastic noise", "A decay, by its equation"]
)
def test_it_fits_a_small_screen_and_every_control_is_named(user, example):
    user.example(example)
    assert user.window.size().toTuple() == (1280, 720)
    for side in user.window.findChildren(QScrollArea):
        assert side.widget().size() == side.viewport().size()
        for kind in (QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider):
            shown = [each for each in side.findChildren(kind) if each.isVisible()]
            assert all(each.accessibleName() and each.toolTip() for each in shown)


def test_users_text_stays_text(user, table):
    user.drop(table("<img src=a>&b.csv", **{"<b>x": [1, 2, 3], "=1+1": [2, 4, 7]}))
    labels = [label for label in user.window.findChildren(QLabel) if "<" in label.text()]
    assert labels
    assert all(
        label.textFormat().name == "PlainText" and "<img" not in label.toolTip() for label in labels
    )
    assert user.canvas.axes["bottom"].label.toPlainText().strip() == "<b>x"


def test_the_layout_is_remembered(user, new_user):
    user.workspace.below.setSizes([1000, 1000])
    left, right = user.workspace.below.sizes()
    user.window.close()
    again = new_user().workspace.below.sizes()
    assert again[0] / sum(again) == pytest.approx(left / (left + right), abs=0.02)


def test_a_typed_equation_is_listed_afterwards(user):
    user.pick("Basis", "Equation")
    user.type("Formula", "a*sin(x) + c")
    user.choose_law("Power law")
    user.choose_from("Recent", "a*sin(x) + c")
    assert user.store.project.spec.function.text == "a*sin(x) + c"


def test_the_theme_is_remembered(user, new_user):
    user.choose("Dark theme")
    assert user.inked(user.canvas, DARK.paper) > 100_000
    assert new_user().store.view.theme is DARK


def test_help_shows_the_mathematics_with_the_present_values(user):
    user.choose("The mathematics of this fit")
    text = user.find("The mathematics of this fit").toPlainText()
    assert f"= {user.fit.cost:.6g}" in text
    assert f"= −{-user.fit.weights[0]:.6g}" in text
    user.choose("Gestures and shortcuts")
    assert "Find best fit" in user.find("Gestures and shortcuts").toPlainText()


def test_several_typed_values_are_read_off_as_a_table(user, table):
    user.drop(table(x=np.arange(8.0), y=2 * np.arange(8.0)))
    user.type("Read at y", "1 3,0 5")
    found = [float(row[1]) for row in user.cells(user.window.read_off.crossings)]
    assert found == pytest.approx([0.5, 1.5, 2.5])
