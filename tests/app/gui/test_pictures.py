"""What the plots paint, checked in their pixels."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from app.gui.theme import LIGHT, series_colours
from app.io.typed_values import parse_number
from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import Key, pixels_of, rgb
from tests.support import noisy_sine


def colour_at(user, x, y, plot=None):
    place = user.pixel(x, y, plot)
    return pixels_of((plot or user.canvas).grab())[place.y(), place.x()]


def has_colour_near(user, x, y, colour, plot=None, reach=2):
    place = user.pixel(x, y, plot)
    rows, columns = (slice(max(at - reach, 0), at + reach + 1) for at in (place.y(), place.x()))
    patch = pixels_of((plot or user.canvas).grab())[rows, columns]
    return (np.abs(patch - rgb(colour)).sum(axis=2) < 90).any()


def tinted(*opacities):
    """The paper under layers of the fit's blue."""
    clear = np.prod([1 - opacity for opacity in opacities])
    return pytest.approx(clear * rgb(LIGHT.paper) + (1 - clear) * rgb(LIGHT.exact), abs=3)


@pytest.fixture
def line(user, table):
    """Six points about a line, whose bands are wide."""
    user.drop(table(x=np.arange(6) * 2, y=[0, 4, 2, 8, 6, 10], s=np.full(6, 1.5)))
    user.pick("Basis", "Polynomial")
    user.type("Count value", "1")
    return user


def test_the_basis_plot_follows_the_penalty(user):
    before = pixels_of(user.workspace.basis.grab())
    user.type("Penalty λ value", "100")
    frame = user.workspace.basis.frame
    assert frame.top < 2 * np.abs(user.fit.weights[1:]).max() < 0.1
    assert (pixels_of(user.workspace.basis.grab()) != before).any()
    assert_as_drawn_from_nothing(user)


def test_tick_labels_follow_from_one_example_to_the_next(user):
    for title in ("Stochastic noise", "Stopping early", "Moons", "Sine"):
        user.example(title)
        assert_as_drawn_from_nothing(user)


def test_a_picked_column_survives_an_edit_straight_after_it(user, table):
    x, y = noisy_sine(200_000)
    user.drop(table(x=x, y=y, s=x / 9))
    for _ in range(3):
        QTest.keyClick(user.find("σ"), Key.Key_Down)
    QTest.keyClick(user.find("Noise"), Key.Key_Down)
    user.settle()
    assert user.find("σ").currentText() == "s"
    project = user.store.fitter.final.project
    assert (project.roles.sigma, project.options.noise) == (2, "equal")


def test_bands_are_painted_where_they_are_predicted(line):
    predicted = line.store.fitter.final.predict_intervals(5.3)
    y, confidence, prediction = (
        predicted.y[0],
        predicted.confidence[0, 0],
        predicted.prediction[0, 0],
    )
    line.wheel(line.canvas.viewport(), -3)
    assert has_colour_near(line, 5.3, y, LIGHT.exact)
    assert colour_at(line, 5.3, confidence + 0.25) == tinted(0.085, 0.2)
    assert colour_at(line, 5.3, confidence - 0.25) == tinted(0.085)
    assert colour_at(line, 5.3, prediction + 0.25) == tinted(0.085)
    assert colour_at(line, 5.3, prediction - 0.25) == tinted()
    line.choose("Prediction band")
    assert colour_at(line, 5.3, confidence - 0.25) == tinted()


def test_error_bars_reach_one_sigma(line):
    for band in ("Confidence band", "Prediction band"):
        line.choose(band)
    assert not has_colour_near(line, 6, 9.3, "#8f949e")
    line.pick("σ", "s")
    assert has_colour_near(line, 6, 9.3, "#8f949e")
    assert not has_colour_near(line, 6, 9.9, "#8f949e")


def test_the_grid_lies_under_the_ticks(line):
    for band in ("Confidence band", "Prediction band"):
        line.choose(band)
    picture = pixels_of(line.canvas.grab())
    for x in (2, 4, 6, 8):
        place = line.pixel(x, -0.6)
        assert picture[place.y(), place.x() - 1 : place.x() + 2].sum(axis=1).min() < 750
        assert colour_at(line, x + 0.5, -0.6) == tinted()


def test_the_legend_names_each_line_in_its_colour(user):
    def legend():
        top = user.pixel(0, user.canvas.frame.top).y()
        return pixels_of(user.canvas.grab())[:top]

    def has(colour):
        return (np.abs(legend() - rgb(colour)).sum(axis=2) < 60).sum() > 15

    assert (has(LIGHT.exact), has(LIGHT.muted), has(LIGHT.descent)) == (True, True, False)
    user.press("Step")
    assert has(LIGHT.descent)


def test_residuals_and_their_sticks_are_painted(line):
    miss = line.store.fitter.final.residuals.values[3]
    assert has_colour_near(line, 6, miss, LIGHT.point, line.workspace.pages["Residuals"])
    assert not has_colour_near(line, 6, 8 - miss / 2, "#6793f2")
    line.choose("Residual sticks")
    assert has_colour_near(line, 6, 8 - miss / 2, "#6793f2")


def test_the_basis_plot_draws_the_terms_of_the_table(user):
    user.example("Why scaling matters")
    weights, basis = user.fit.weights, user.workspace.basis
    assert weights[1] < 0
    for power, colour in enumerate(series_colours(LIGHT, 2), 1):
        assert has_colour_near(user, 8, weights[power] * 8**power, colour, basis)


def test_far_from_zero_equation_table_and_plot_are_all_in_z(user, table):
    x = np.arange(2020.0, 2030)
    z = (x - x.mean()) / x.std()
    user.drop(table(x=x, y=1 - 2 * z + 3 * z**2 + 0.01 * np.cos(7 * x)))
    user.pick("Basis", "Polynomial")
    user.type("Count value", "2")
    rows = user.cells(user.find("Weights"))
    assert [row[0][-2:] for row in rows[1:]] == [" z", "z²"]
    assert [parse_number(row[1]) for row in rows] == pytest.approx([1, -2, 3], abs=0.02)
    assert "z = (x − 2024.5)" in user.window.results.equation.text()
    assert has_colour_near(user, 2028, -2 * z[8], series_colours(LIGHT, 2)[0], user.workspace.basis)
    user.press("Scale features")
    assert "z" not in user.window.results.equation.text() + user.cells(user.find("Weights"))[1][0]


def test_a_diverged_run_is_marked_at_the_edge_and_stays_inside_the_other_plots(user):
    user.example("A rate too large")
    user.choose_from("Speed", "100×")
    user.press("Run")
    user.until(lambda: user.message)
    user.tab("Residuals")
    top, bottom = (user.pixel(0, y).y() for y in (user.canvas.frame.top, user.canvas.frame.bottom))
    orange = np.abs(pixels_of(user.canvas.grab()) - rgb(LIGHT.descent)).sum(axis=2) < 60
    assert orange[top : top + 12, 500:].sum() + orange[bottom - 12 : bottom].sum() > 20
    model, coefficients = user.fit.predictor, user.player.shown.coefficients
    points = user.data.base.points
    misses = points.y - model.predict(points.x, coefficients)
    slope = model.weights(coefficients)[1] * points.x[0]
    for plot, values in (
        (user.workspace.pages["Residuals"], misses),
        (user.workspace.basis, slope),
    ):
        assert plot.frame.bottom <= values.min() <= values.max() <= plot.frame.top


def test_a_minimum_below_the_cost_plot_has_no_line(user):
    def widest_blue():
        picture = pixels_of(user.workspace.cost.grab())
        return ((picture[..., 2] - picture[..., 0]) > 50).sum(axis=1).max()

    assert widest_blue() > 100
    user.example("Overfitting")
    assert widest_blue() < 100


def test_zero_has_a_place_on_a_logarithmic_axis(user, table):
    x = np.r_[0, np.geomspace(0.01, 100, 9)]
    user.drop(table(x=x, y=1 / (1 + x) + 0.3 * (x == 0)))
    frame = user.canvas.frame
    assert 0 < frame.across(0.0) < frame.across(0.01) - 30
    assert np.diff(frame.across(x[1:]), 2) == pytest.approx(0, abs=1e-6)
    assert has_colour_near(user, 0, 1.3, LIGHT.point, reach=3)
    assert user.canvas.axes["bottom"].ticks[0][1] == "0"


def test_pins_show_what_differs_and_compare_only_like_with_like(line):
    line.press("Pin")
    line.press("Bias")
    now, pin = line.cells(line.find("Pinned fits"))
    assert (now[0], pin[0]) == ("Now: no bias", "Polynomial, degree 1")
    assert float(pin[1]) < float(now[1])
    line.press("Select")
    line.click(2, 4)
    line.press("Exclude")
    now, pin = line.cells(line.find("Pinned fits"))
    assert (now[0], pin[:5]) == ("Now: no bias, 5 points", ["6 points (other points)", *"––2–"])


def test_picking_the_other_axis_swaps_the_columns(line):
    line.pick("x", "y")
    assert (line.find("x").currentText(), line.find("y").currentText()) == ("y", "x")
    line.pick("y", "y")
    assert (line.store.project.roles.x, line.store.project.roles.y) == ((0,), 1)
