"""The right-hand panel for an equation and for groups, and the Groups tab."""

from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from app.gui.widgets.side import focus_chain
from core.groups import Difference, GroupsResult
from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import CONTROL, LEFT, Key

X = np.linspace(0, 10, 14)


def open_runs(user, table, heights, wild=None, failing=False):
    noise = np.random.default_rng(1).normal(0, 0.02, (len(heights), len(X)))
    y = np.outer(heights, np.exp(-X / 3)) + noise
    if wild:
        y[wild] += 1.5
    t, y, run = np.tile(X, len(heights)), y.ravel(), np.repeat(range(len(heights)), len(X))
    if failing:
        t, y, run = [*t, 1], [*y, ""], [*run, len(heights)]
    user.drop(table(t=t, v=y, run=[f"r{k}" for k in run]))
    user.pick("Group", "run")
    user.pick("Basis", "Equation")
    user.type("Formula", "a*exp(-x/tau)")
    user.return_to_window()


def click_title(user, table, column):
    header = table.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(column) + 15, 8)
    QTest.mouseClick(header.viewport(), LEFT, pos=place)
    user.settle()


def first_column(user, table):
    return [row[0] for row in user.cells(table)]


def test_an_equations_parameters_come_first_and_a_basiss_figures_do(user):
    results, weights = user.window.results, user.window.weights

    def parameters_lead():
        stops = list(focus_chain(user.window))
        is_above = weights.y() < results.y()
        assert is_above == (stops.index(weights.table) < stops.index(results.pin))
        return is_above

    assert not parameters_lead() and "Log-likelihood" in results.figures
    user.example("A decay, by its equation")
    assert parameters_lead() and list(results.figures) == ["R²", "RMS error", "Test error"]
    assert "time in which" in weights.table.model().index(1, 0).data(3)
    user.press("More", results)
    assert "Log-likelihood" in results.figures
    user.press("Copy equation")
    assert "exp(" in QGuiApplication.clipboard().text()
    user.press("Copy report")
    assert "<table" in QGuiApplication.clipboard().mimeData().html()
    user.undo()
    assert not parameters_lead()


def test_a_few_groups_are_listed_under_each_parameter(user, table):
    open_runs(user, table, [2, 5])
    weights = user.find("Weights")
    rows = user.cells(weights)
    assert [row[0] for row in rows] == ["a", "r0", "r1", "τ", "r0", "r1", "half life", "r0", "r1"]
    assert [float(row[1]) for row in rows[1:3]] == pytest.approx([2, 5], abs=0.05)
    assert user.inked(weights, user.store.view.theme.group_colour(1)) > 60
    user.click_cell(weights, 2)
    assert user.find("Group of the figures").currentText() == "r1"
    user.press("Intervals")
    assert all(" to " in row[2] for row in user.cells(weights) if row[1])
    user.press("+ Quantity")
    user.type("Quantity 1", "a*tau")
    lines = user.window.weights.quantities.answers[0].text().splitlines()
    assert [line[:3] for line in lines] == ["r0:", "r1:"]
    assert_as_drawn_from_nothing(user)


def test_the_share_tick_outlasts_retyping(user, table):
    open_runs(user, table, [2, 5])
    user.click_cell(user.find("Parameters"), 1, 3)
    user.type("Formula", "b*exp(-x/tau) + c")
    assert user.store.project.spec.function.parameter("tau").shared
    user.pick("Group", "None")
    assert user.find("Parameters").model().columnCount() == 3


def test_puromycin_with_km_shared(user, reference_data):
    user.drop(reference_data / "lab" / "Puromycin.csv")
    user.pick("Group", "state")
    user.choose_law("Michaelis")
    user.click_cell(user.find("Parameters"), 1, 3)
    assert (
        user.window.weights.equation.text().replace("\u00a0", " ") == "rate = Vmax·conc/(Km + conc)"
    )
    assert user.cells(user.find("Weights")) == [
        ["Vmax", "", ""],
        ["treated", "208.6", "5.8"],
        ["untreated", "166.6", "5.8"],
        ["Km", "0.0580", "0.0059"],
    ]
    assert "Km may be the same (p\u00a0=\u00a00.21)" in user.find("Differences").text()
    assert_as_drawn_from_nothing(user)


def test_the_sentence_on_differences_is_never_that_of_an_earlier_fit(user, table, monkeypatch):
    gate = Event()

    def differences(groups):
        assert gate.wait(20)
        return [Difference(groups.results[0].terms[0], 50.0, 1e-5), Difference("tau", 1.0, 0.3)]

    gate.set()
    monkeypatch.setattr(GroupsResult, "differences", property(differences))
    open_runs(user, table, [2, 5])
    label = user.find("Differences")
    assert label.text().replace("\u00a0", " ").splitlines() == [
        "a differs (p < 0.001);", "τ may be the same (p = 0.3).",
    ]  # fmt: skip
    gate.clear()
    user.window.model.formula.use("b*exp(-x/tau)")
    user.until(lambda: user.store.fitter.final and "differs" not in label.text(), seconds=5)
    gate.set()
    user.settle()
    assert label.text().startswith("b differs")


def test_notices_and_buttons_name_their_group(user, table):
    open_runs(user, table, [2, 5], wild=(1, 6), failing=True)
    results = user.window.results
    assert "“r2” has no fit" in results.notices.text()
    user.pick("Noise", "Equal")
    user.pick("Group of the figures", "r1")
    assert results.outlier_notice.text() == "r1: An outlier distorts the fit: line 22."
    user.press("Exclude")
    assert [each.data.count for each in user.store.analysis.of_each_group] == [14, 13]
    assert "no points" in user.cells(user.tab("Groups"))[2][-1]


def test_one_value_is_read_off_every_group_and_a_column_off_one(user, table):
    open_runs(user, table, [2, 5], failing=True)
    user.type("Read at y", "1")
    rows = user.cells(user.find("Readings"))
    assert [float(row[1]) for row in rows[:2]] == pytest.approx(3 * np.log([2, 5]), abs=0.06)
    assert rows[2] == ["r2", "", "no fit"] and not user.find("Group to read off")
    user.press("Copy table")
    assert QGuiApplication.clipboard().text().splitlines()[2].startswith("r1\t4.8")
    QGuiApplication.clipboard().setText("1\n3\n")
    user.find("Read at y").selectAll()
    user.key(Key.Key_V, CONTROL, on=user.find("Read at y"))
    assert user.cells(user.find("Readings"))[1][2] == "out of range"
    user.pick("Group to read off", "r1")
    assert float(user.cells(user.find("Readings"))[1][1]) == pytest.approx(1.53, abs=0.05)


def test_many_groups_are_one_table_to_sort_copy_and_export(user, table, save_as):
    heights = [9, 100, 3, 20, 5, 6, 7, 8, 4, 11, 12]
    open_runs(user, table, heights)
    sheet, names = user.find("Results of the groups"), [f"r{k}" for k in range(11)]
    assert first_column(user, sheet) == names
    assert first_column(user, user.find("Weights")) == ["a", "τ", "half life"]
    click_title(user, sheet, 2)
    rising = [names[k] for k in np.argsort(heights)]
    assert first_column(user, sheet) == rising
    click_title(user, sheet, 2)
    user.click_cell(sheet, 0)
    assert user.find("Group of the parameters").currentText() == "r1"
    user.key(Key.Key_Down, on=sheet)
    assert user.store.analysis.group_name == "r3"
    user.key(Key.Key_C, CONTROL, on=sheet)
    titles, *rows = QGuiApplication.clipboard().text().replace('"', "").splitlines()
    assert [row.split("\t")[0] for row in rows] == rising[::-1] and "half_life" in titles
    assert_as_drawn_from_nothing(user)
    user.choose_from("Vary", "run")
    assert first_column(user, sheet) == names
    path = save_as("groups.csv")
    user.press("Export groups")
    assert len(path.read_text().splitlines()) == 12
    user.pick("Group", "None")
    assert user.workspace.tab == "Residuals" and user.workspace.cost.isVisible()


def test_present_keeps_the_parameters_and_names_the_group(user, table):
    open_runs(user, table, [2, 5])
    user.choose("Present")
    assert user.find("Weights", user.window.lesson).shown_rows() >= 6
    assert user.window.lesson.group.text() == "r0"
