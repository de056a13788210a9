"""Lasso and the choice of a label, in the window."""

import numpy as np

from app.report.pins import descriptions
from tests.app.gui.user import pixels_of, rgb


def test_lasso_removes_functions_as_lambda_is_dragged(user):
    user.example("Sine")
    user.press("Pin")
    ridge = user.store.analysis
    user.pick("Penalty", "Lasso")
    user.slide("Penalty λ", 0.3, 0.5, 0.78)
    table, removed = user.find("Weights"), user.fit.removed
    assert 0 < len(removed) < len(user.fit.weights) - 1
    assert [i for i, row in enumerate(user.cells(table)) if row[1:] == ["0"]] == list(removed)
    faded = [i for i in range(len(user.fit.weights)) if table.cells.fields[0].colour(i)]
    assert faded == list(removed)
    assert "no standard errors" in user.window.results.notices.text()
    assert user.find("Intervals") is None
    old, new = descriptions([ridge, user.store.analysis])
    assert "ridge λ" in old and "lasso λ" in new
    user.return_to_window()
    user.undo()
    user.undo()
    assert user.find("Penalty").currentText() == "Ridge λ" and not user.fit.removed


def test_lasso_starts_from_an_automatic_lambda_and_the_search_goes_back_to_ridge(user):
    user.example("A rate too large")
    user.pick("Penalty", "Lasso")
    assert user.find("Automatic Penalty λ").isChecked() and user.fit.lam > 0
    user.press("Find best fit")
    assert user.find("Penalty").currentText() == "Ridge λ" and user.store.project.has_winner


def test_a_step_is_the_one_that_the_step_tab_foretells(user):
    user.example("Sine")
    user.pick("Penalty", "Lasso")
    user.type("Penalty λ value", "0.1")
    step = user.tab("Step")
    foretold = [row[-1] for row in user.cells(step.table)]
    user.press("Step")
    assert [row[1] for row in user.cells(step.table)] == foretold and "0" in foretold
    assert "shrink" in step.rule.text()


def test_the_landscape_has_the_diamond_only_for_penalised_weights(user):
    user.example("Sine")
    user.pick("Penalty", "Lasso")
    user.type("Penalty λ value", "0.02")
    plot, ink = user.tab("Landscape"), user.store.view.theme.text

    def inked(pair):
        plot.pair = pair
        user.settle()
        return user.inked(plot, ink)

    assert inked((2, 4)) > inked((0, 2)) + 40


def test_a_diverging_run_arcs_to_both_sides_of_its_line(user):
    user.example("A rate too large")
    plot = user.tab("Landscape")
    for _ in range(3):
        user.press("Step")
    pixels = pixels_of(plot.viewport().grab())
    down, across = np.nonzero(np.abs(pixels - rgb(user.store.view.theme.descent)).sum(axis=2) < 60)
    start, end = (user.pixel(*at, plot) for at in ((0, 0), user.player.problem.objective.solution))
    line = end - start
    aside = (across - start.x()) * line.y() - (down - start.y()) * line.x()
    aside = aside / np.hypot(line.x(), line.y())
    assert aside.min() < -15 and aside.max() > 15


def test_a_label_is_picked_only_where_there_are_several(user, table):
    random, kind = np.random.default_rng(0), np.arange(60) % 3
    a, b, c = random.normal(size=(3, 60)) + 2 * kind
    names = np.array(["ash", "birch", "cedar"])[kind]
    user.drop(table(a=a, b=b, c=c, wet=np.arange(60) % 2, tree=names))
    assert user.find("Class") is None
    user.pick("Fit", "Two classes")
    assert user.find("Class") is None
    user.pick("y", "tree")
    assert user.store.project.labels == ("the rest", "ash")
    user.pick("Class", "cedar")
    assert (user.data.base.points.y == (kind == 2)).all()
    assert user.store.analysis.metrics.accuracy > 0.8
    user.choose("Reload")
    assert user.find("Class").currentText() == "cedar"
    user.pick("y", "wet")
    assert user.find("Class") is None and user.store.project.labels == ("0", "1")
