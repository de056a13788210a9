"""The basis plot, the picture of the design matrix, and Help's mathematics."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from app.gui.plots.basis import Landmarks
from app.gui.plots.layer import Layer
from app.gui.plots.marks import Curve, Curves
from app.gui.plots.matrix import MOST_ROWS, picture_boxes
from app.gui.theme import LIGHT, series_colours
from core.data.dataset import whole_sample
from tests.support import noisy_sine


@pytest.fixture
def drawn(user, monkeypatch):
    """The marks of one kind that the basis plot was last given."""
    given, put = {}, Layer.put

    def recording(layer, *marks):
        given[layer] = marks
        put(layer, *marks)

    monkeypatch.setattr(Layer, "put", recording)
    return lambda kind: [m for m in given[user.workspace.basis.layers[-1]] if type(m) is kind]


@pytest.mark.parametrize("family", ["Polynomial", "Gaussian", "Sigmoid", "Spline", "Fourier"])
def test_the_weighted_functions_and_the_bias_add_up_to_the_fit(user, drawn, family):
    user.pick("Basis", family)
    user.type("Count value", "6")
    (functions,), (bias,) = drawn(Curves), drawn(Curve)
    assert functions.y.sum(axis=0) + bias.y == pytest.approx(user.fit.predict(bias.x[None]))
    user.press("Bias")
    (functions,) = drawn(Curves)
    assert not drawn(Curve)
    assert functions.y.sum(axis=0) == pytest.approx(user.fit.predict(functions.x[None]))


def test_centres_and_knots_are_marked(user, drawn):
    user.type("Count value", "5")
    centres, knots = drawn(Landmarks)
    assert centres.x == pytest.approx(np.pi * np.arange(5))
    assert not len(knots.x)
    user.pick("Basis", "Spline")
    user.type("Count value", "5")
    centres, knots = drawn(Landmarks)
    assert knots.x == pytest.approx(2 * np.pi * np.arange(3))
    assert not len(centres.x)


def zero_the_weights(user, terms):
    analysis = user.store.analysis
    weights = analysis.weights.copy()
    weights[terms] = 0
    fit = replace(analysis.fit, coefficients=weights, weights=weights)
    user.store.fitter.analysis = replace(analysis, solution=replace(analysis.solution, fit=fit))
    user.settle()


def test_a_function_of_weight_zero_fades(user, drawn):
    user.choose_from("Basis options", "Plain")
    zero_the_weights(user, [3])
    pairs = zip(drawn(Curves)[0].colours, series_colours(LIGHT, 9), strict=True)
    assert [index for index, (shown, usual) in enumerate(pairs) if shown != usual] == [2]


def test_a_tile_of_weight_zero_fades(user):
    user.example("Moons")
    user.choose_from("Basis options", "Plain")
    before = user.inked(user.workspace.basis, LIGHT.classes[1])
    zero_the_weights(user, slice(2, None))
    assert user.inked(user.workspace.basis, LIGHT.classes[1]) < before / 10


def test_the_matrix_has_the_features_before_and_after_scaling(user):
    user.example("Overfitting")
    page = user.tab("Φ")
    plain, scaled = page.matrix.versions.values()
    assert plain == pytest.approx(np.vander(page.matrix.x, 10, increasing=True), abs=1e-9)
    assert scaled[:, 1:].mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert scaled[:, 1:].std(axis=0) == pytest.approx(1)
    user.press("Scale features")
    assert list(page.matrix.versions) == ["Φ"]


def test_pointing_at_a_cell_lights_its_point_and_its_function(user, table):
    x, y = noisy_sine(20_000)
    user.drop(table(x=x[::-1], y=y[::-1]))
    user.pick("Basis", "Gaussian")
    page = user.tab("Φ")
    assert len(page.matrix.rows) == MOST_ROWS
    assert (np.diff(page.matrix.x) > 0).all()
    box, unlit = picture_boxes(page.matrix, page.frame)[1], user.canvas.grab().toImage()
    cell = box.topLeft() + QPointF(box.width() * 3.5 / len(user.fit.weights), box.height() / 4)
    QTest.mouseMove(page.viewport(), (page.box.scenePos() + cell).toPoint())
    user.settle()
    assert user.store.view.lit_term == 3
    assert (x < user.point(user.canvas.lit_row)[0]).mean() == pytest.approx(0.25, abs=0.04)
    assert user.canvas.grab().toImage() != unlit
    user.tab("Residuals")
    assert (user.store.view.lit_term, user.canvas.lit_row) == (None, None)


def test_all_the_tabs_fit_a_small_window(user):
    user.press("Pin")
    user.tab("Landscape")
    assert user.workspace.tabs.sizeHint().width() <= user.workspace.tabs.width()


def test_help_gives_the_likelihood_with_this_fits_numbers(user):
    sample = whole_sample(user.data)
    squares = (user.fit.predict(sample.x) - sample.y) ** 2
    variance = squares.mean()
    log_likelihood = np.sum(-squares / (2 * variance) - np.log(2 * np.pi * variance) / 2)
    user.choose("The mathematics of this fit")
    page = user.find("The mathematics of this fit")
    for part in (
        f"E/2 = {squares.sum() / 2:.6g}",
        f"/m = {variance:.6g}",
        f"= {log_likelihood:.6g}",
        "∇J = (2/m)",
    ):
        assert part in page.toPlainText()
    assert "σ(a)" not in page.toPlainText()
    user.example("Pass or fail")
    for part in ("σ(a) = 1 / (1 + exp(−a))", "ln L = −E", "∇J = (1/m)"):
        assert part in page.toPlainText()
