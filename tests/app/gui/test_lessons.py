"""A known truth, many curves and the lessons, through the window."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from app.gui.theme import LIGHT
from app.io.opening import load_project
from app.io.project_file import save_project
from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import LEFT


def error_on_fresh(user):
    return user.store.fitter.final.metrics.test_error


def test_a_new_sample_keeps_the_model_the_view_and_the_pins(user):
    user.example("Overfitting")
    user.press("Pin")
    user.type("Count value", "3")
    before, frame = user.store.project, user.canvas.frame
    user.press("New sample")
    after = user.store.project
    assert (after.spec, user.canvas.frame) == (before.spec, frame)
    assert (after.data.base.points.y != before.data.base.points.y).all()
    assert user.store.pins[0].data.base is after.data.base and not user.message
    assert_as_drawn_from_nothing(user)
    user.undo()
    assert user.store.project is before


def test_a_new_sample_says_that_it_drops_edits(user):
    user.click(4, 1.2)
    user.press("New sample")
    assert user.message == "A new sample dropped your edits (1 added)."
    user.press("Undo", user.workspace.banner)
    assert user.data.count == 101


def test_the_truth_the_points_and_the_noise_are_typed_and_saved(user, tmp_path):
    user.type("True curve", "x/4")
    user.type("Number of points", "500")
    user.type("Noise of the sample", "0,5")
    points = user.data.base.points
    assert (len(points), np.std(points.y - points.x[0] / 4)) == (500, pytest.approx(0.5, rel=0.1))
    assert float(user.window.results.shown("test_error")) == pytest.approx(0.5, rel=0.03)
    user.type("True curve", "a*x")
    assert "parameters such as a" in user.message and user.data.base.points is points
    save_project(user.store.project, tmp_path / "a.basisfit")
    opened = load_project(tmp_path / "a.basisfit")
    assert opened.source.population == user.store.project.source.population


def test_measured_data_have_no_truth(user, table):
    user.drop(table(x=np.arange(20.0), y=np.arange(20.0) % 7))
    assert user.find("Sample") is None and error_on_fresh(user) is None
    assert not user.window.commands.named["Refits on new samples"].isEnabled()
    assert not user.inked(user.canvas, LIGHT.truth)


def test_a_click_on_the_validation_plot_sets_the_number_of_points(user):
    user.example("Overfitting, cured by more data")
    plot = user.workspace.pages["Validation"]
    assert user.inked(plot, LIGHT.truth)
    QTest.mouseClick(plot.viewport(), LEFT, pos=user.pixel(1000, 0.3, plot))
    user.settle()
    assert (user.data.count, error_on_fresh(user)) == (1000, pytest.approx(0.25, rel=0.02))


def test_one_choice_shows_bands_posterior_curves_or_refits(user):
    user.example("Overfitting, cured by λ")
    legends = []
    for choice in ("Posterior curves", "Refits on new samples", "Bands"):
        user.choose(choice)
        keys = user.canvas.scene_now().keys()
        legends.append([key.text for key in keys[2:]])
        assert_as_drawn_from_nothing(user)
    assert legends == [
        ["Exact fit", "20 posterior curves"],
        ["Exact fit", "20 refits", "Their mean"],
        ["Exact fit, 95% bands"],
    ]


def test_bands_come_with_the_first_clicks(user):
    user.choose("Clear")
    for count, x in enumerate(np.linspace(1, 9, 10), 1):
        user.click(x, np.sin(x))
        assert count < 2 or user.canvas.scene_now().keys()[-1].text.endswith("95% bands")
