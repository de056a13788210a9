"""Noise, outliers, errors in x, quantities and unknowns, through the window."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication

from app.gui.theme import LIGHT
from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import CONTROL, Key, pixels_of

X = np.linspace(1, 10, 60)
NORMAL = np.random.default_rng(0).normal(size=60)


def open_a_line(user, path):
    user.drop(path)
    user.pick("Basis", "Polynomial")
    user.type("Count value", "2")  # so that the line is the user's choice, not the search's
    user.type("Count value", "1")


def paste(user, name, text):
    QGuiApplication.clipboard().setText(text)
    user.key(Key.Key_V, CONTROL, user.find(name))


def test_auto_says_what_it_found_leads_with_intervals_and_offers_to_weight(user, table, fit):
    assert user.find("Noise").currentText() == "Equal"
    path = table(x=X, y=5 * X * (1 + 0.1 * NORMAL))
    open_a_line(user, path)
    assert user.find("Noise").currentText() == "Auto: proportional"
    shown = [float(end) for end in user.cells(user.window.weights.table)[1][2].split(" to ")]
    assert shown == pytest.approx(fit(path, "--count=1")["coefficients"][1]["interval"], abs=0.01)
    assert_as_drawn_from_nothing(user)

    user.press("Weight the fit too")
    assert user.find("Noise").currentText() == "Proportional"
    assert user.fit.weights.tolist() == fit(path, "--count=1", "--noise=proportional")["values"]
    assert user.find("Weight the fit too") is None
    assert "Weighted R²" in [label.text() for label, _ in user.window.results._rows]


def test_the_residual_plot_shows_the_fitted_scatter(user, table):
    open_a_line(user, table(x=X, y=5 * X * (1 + 0.1 * NORMAL)))
    plot = user.tab("Residuals")

    def height_at(x):
        pixels = pixels_of(plot.grab())[:, user.pixel(x, 0, plot).x()]
        return int((pixels[:, 2] - pixels[:, 0] > 12).sum())

    assert height_at(9.1) > 2.5 * height_at(2.0) > 0
    user.pick("Noise", "Equal")
    assert height_at(9.1) == pytest.approx(height_at(2.0), abs=8)


def test_outliers_are_ringed_named_and_excluded_by_one_click(user, table):
    open_a_line(user, table(x=X, y=X + 0.2 * NORMAL + 6 * np.isin(np.arange(60), [9, 40])))
    assert user.window.results.outlier_notice.text().endswith("line 11, line 42.")
    assert (user.data.count, user.inked(user.canvas, LIGHT.danger) > 60) == (60, True)
    user.press("Exclude")
    assert user.data.base_rows.excluded.rows.tolist() == [9, 40]
    assert not user.inked(user.canvas, LIGHT.danger)
    user.return_to_window()
    user.undo()
    assert user.data.count == 60


def test_errors_in_x_are_offered_drawn_and_fitted(user, table, fit):
    path = table(x=X[::6], y=(X + 0.3 * NORMAL)[::6], s=0.2 + 0 * X[::6], sx=X[::6] / 20)
    open_a_line(user, path)
    assert user.find("σx") is None
    user.pick("σ", "s")
    x, y = user.point(9)
    place = user.pixel(x - 0.3, y)

    def darkest():
        return pixels_of(user.canvas.grab())[place.y() - 1 : place.y() + 2, place.x(), 0].min()

    before = darkest()
    user.pick("σx", "sx")
    assert darkest() < before - 20
    expected = fit(path, "--count=1", "--sigma=s", "--sigma-x=sx")
    assert user.fit.weights.tolist() == expected["values"]
    assert (
        f"χ² = {expected['chi_squared']:.3g} on 8 degrees" in user.window.results.chi_squared.text()
    )
    user.press("Points")
    user.click(5, 3)
    assert user.data.edited.sigma_x.tolist() == [np.median(X[::6] / 20)]
    user.pick("σ", "None")
    assert user.store.project.roles.error_bars == ()


def test_profile_intervals_and_a_quantity_follow_the_fit(user, table):
    user.drop(table(x=[1, 2, 3, 4, 5, 7], y=[8.3, 10.3, 19, 16, 15.6, 19.8]))
    user.pick("Basis", "Equation")
    user.type("Formula", "A*(1-exp(-k*x))")
    user.press("Intervals")
    assert user.cells(user.window.weights.table)[1][2] == "0.131 to 1.81"
    user.press("+ Quantity")
    user.type("Quantity 1", "half = ln(2)/k")
    answer = user.window.weights.quantities.answers[0]
    assert answer.text() == "= 1.31 ± 0.50\n95%: 0.383 to 5.28"
    assert_as_drawn_from_nothing(user)
    user.type("Read at y", "15")
    assert answer.parentWidget().rect().contains(answer.geometry())
    assert answer.height() >= 2 * answer.fontMetrics().height()
    user.type("Formula", "A*(1-exp(-x/tau))")
    assert "“k” is not a parameter" in answer.text()
    user.press("Remove")
    assert user.store.project.options.quantities == ()
    user.undo()
    assert user.find("Quantity 1").text() == "half = ln(2)/k"


def test_a_pasted_column_becomes_a_table_to_copy(user, table, fit):
    path = table(x=X, y=2 * X + 0.2 * NORMAL)
    open_a_line(user, path)
    paste(user, "Read at y", "=OD\r\n5\r\n\r\n99\r\n")
    user.press("Copy table")
    titles, *rows = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert (titles[:2], titles[-1]) == (["y", "x"], "note")
    assert [(row[0], row[-1]) for row in rows] == [
        ("'=OD", "not a number"), ("5", ""), ("", ""), ("99", "out of range"),
    ]  # fmt: skip
    (reach,) = fit(path, "--count=1", "--reach=5")["reaches"]
    expected = [*reach["x"], *reach["confidence"][0], *reach["prediction"][0]]
    assert [float(cell) for cell in rows[1][1:6]] == pytest.approx(expected)

    user.find("Read at y").clear()
    paste(user, "Read at x", "2\n30")
    assert [row[2] == "out of range" for row in user.cells(user.find("Readings"))] == [False, True]
