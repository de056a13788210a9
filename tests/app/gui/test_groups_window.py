"""Groups in the window: choosing them, bringing one forward, editing and saving."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import LEFT, Key

RANDOM = np.random.default_rng(4)
X = np.linspace(0, 10, 12)


def decay(height):
    return height * np.exp(-X / 3) + RANDOM.normal(0, 0.03, 12)


def long_table(table, count):
    y = np.concatenate([decay(2 + k) for k in range(count)])
    return table(t=np.tile(X, count), v=y, run=np.repeat([f"r{k}" for k in range(count)], 12))


def counts(user):
    return [each.data.count for each in user.store.analysis.of_each_group]


@pytest.fixture
def two(user, table):
    user.drop(long_table(table, 2))
    user.press("Fit each group")
    return user


def test_each_group_has_its_colour_and_the_legend_brings_one_forward(two):
    canvas, second = two.canvas, two.store.view.theme.group_colour(1)
    assert two.find("Group").currentText() == "run" and two.inked(canvas, second) > 300
    places = (QPointF(x, y) for y in range(-12, 0, 4) for x in range(4, 660, 8))
    place = next(each for each in places if canvas.key_at(each) == 0)
    for front in (0, None):
        QTest.mouseClick(canvas.viewport(), LEFT, pos=(place + canvas.box.scenePos()).toPoint())
        two.settle()
        assert two.store.view.group == front
        assert (two.inked(canvas, second) > 300) == (front is None)
    assert_as_drawn_from_nothing(two)


def test_edits_descent_and_saving_follow_the_group_in_front(two, save_as):
    two.key(Key.Key_BracketLeft)
    assert two.store.analysis.group_name == "r1"
    two.press("Points")
    two.click(5, 1.5)
    two.drag(two.point(2), (2, 0.6))
    two.press("Select")
    two.click(*two.point(0))
    two.choose("Exclude")
    assert counts(two) == [11, 13]
    two.press("Step")
    assert two.player.run.problem.objective is two.store.analysis.objective
    weights, path = two.fit.weights, save_as("a.basisfit")
    two.choose("Save")
    two.undo()
    assert counts(two) == [12, 13]
    two.drop(path)
    two.key(Key.Key_BracketLeft)
    assert counts(two) == [11, 13] and two.fit.weights == pytest.approx(weights)


def test_many_groups_are_panels_which_open_on_a_click(user, table):
    user.drop(long_table(table, 12))
    user.press("Fit each group")
    user.click(1.5, 1.5)
    assert user.store.analysis.group_name == "r5" and user.canvas.frame.right > 10
    user.press("All groups")
    assert (user.canvas.frame.right, user.canvas.frame.top) == (4, 3)
    assert_as_drawn_from_nothing(user)


def test_columns_are_added_as_groups_or_as_replicates(user, table):
    user.drop(table(t=X, **{f"OD {k}": decay(2) for k in (1, 2, 3)}))
    user.choose_from("More y columns", "All 3")
    assert counts(user) == [12] * 3 and user.store.project.mean_title == "OD"
    user.choose_from("More y columns", "As replicates")
    user.choose("Replicates as mean ± sd")
    assert counts(user) == [36]
    dots = user.canvas.scene_now().markers.groups(user.data.base.points, *np.ones((2, 36), bool))
    assert len(dots[-1].x) == 12
    user.pick("y", "OD 2")
    assert counts(user) == [12]


def test_dropped_files_are_groups_and_none_is_overwritten(user, table, tmp_path, save_as):
    files = [table(f"{k}.csv", t=X, v=decay(k)) for k in (1, 2, 3)]
    user.drop(table("10.csv", t=X, v=decay(1)), files[1])
    assert user.store.project.group_names == ("2.csv", "10.csv")
    user.drop(*files, tmp_path / "absent.csv")
    assert user.store.project.group_names == ("1.csv", "2.csv", "3.csv")
    assert "absent.csv" in user.message
    before = save_as("3.csv").read_bytes()
    user.choose("Weights as CSV")
    assert files[2].read_bytes() == before and "holds the data" in user.message
    table("2.csv", t=X[:9], v=decay(2)[:9])
    user.choose("Reload")
    assert counts(user) == [12, 9, 12]


def test_the_next_file_offers_to_keep_the_model(user, table):
    user.drop(table("1.csv", t=X, v=decay(1)))
    user.pick("Basis", "Sigmoid")
    user.drop(table("2.csv", t=X, v=decay(5)))
    user.press("Keep that model")
    project = user.store.project
    assert (project.source.table.name, project.spec.family) == ("2.csv", "sigmoid")


def test_exclude_takes_the_ringed_points_of_every_group(user, table):
    x = np.tile(np.arange(20.0), 2)
    y = 2 * x + np.random.default_rng(0).normal(0, 0.3, 40)
    y[[7, 31]] += 9, 30
    user.drop(table(x=x, y=y, run=np.repeat(["a", "b"], 20)))
    user.pick("Group", "run")
    notice = user.window.results.outlier_notice.text()
    assert "line 9" in notice and "line 33" in notice
    assert user.find("Differences").text().startswith(("intercept", "slope"))
    QTest.mouseClick(user.window.results.exclude, LEFT)
    assert user.data.base_rows.excluded.rows.tolist() == [7, 31]


@pytest.mark.parametrize("count", [14, 50])
def test_small_panels_have_ticks_that_stand_apart(user, table, count):
    x = np.tile([3.0, 5, 10, 15, 20, 25], count)
    user.drop(
        table(
            age=x,
            height=16 * x + np.sin(np.arange(len(x))),
            seed=np.arange(300, 300 + count).repeat(6),
        )
    )
    user.press("Fit each group")
    frame = user.canvas.frame
    places = np.array([place for place, _ in user.canvas.axes["bottom"].ticks])
    assert len(places) > 3 and np.diff(places).min() * frame.width / frame.right > 20
