"""Rivals, the menu of laws and added peaks, through the window."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import LEFT

X = np.linspace(0, 10, 120)
NOISE = np.random.default_rng(0).normal(0, 0.03, 120)
DECAY = 3 * np.exp(-X / 2) + 1 + NOISE


def bump(centre, width):
    return np.exp(-(((X - centre) / width) ** 2) / 2)


def chips(user):
    return [chip for chip in user.workspace.hint.rivals.chips if chip.isVisible()]


def test_a_file_opens_on_its_law_in_one_step_with_nothing_to_save(user, table):
    before = user.store.project
    user.drop(table(**{"t (s)": X, "U [mV]": DECAY}))
    assert user.find("Basis").currentText() == chips(user)[0].text() == "Exponential decay"
    names = [row[0] for row in user.cells(user.window.weights.table)]
    assert names == ["a (mV)", "τ (s)", "c (mV)", "half life (s)"]
    assert not user.workspace.basis.isVisible() and not user.window.isWindowModified()
    assert_as_drawn_from_nothing(user)
    user.undo()
    assert user.store.project is before and not chips(user)


def test_a_rival_is_one_click_away_and_so_is_the_winner(user, table):
    user.drop(table(x=X, y=DECAY))
    best = user.store.project
    user.press(chips(user)[-1].text())
    assert [chip.isChecked() for chip in chips(user)] == [False] * (len(chips(user)) - 1) + [True]
    assert user.store.project.spec != best.spec and not user.store.analysis.uncertainty.rivals
    user.press("Exponential decay")
    assert user.store.project.spec == best.spec


def test_a_tie_is_said_and_a_message_does_not_hide_it(user, table):
    x = np.arange(1.0, 7)
    user.drop(table(x=x, y=[8.3, 10.3, 19, 16, 15.6, 19.8], kind=list("ababab")))
    assert "groups" in user.message
    assert user.workspace.hint.rivals.verdict.text().startswith("The data cannot tell")
    assert user.workspace.banner.geometry().bottom() < user.workspace.hint.geometry().top()
    assert chips(user)


def test_find_best_fit_is_one_step_and_an_edit_of_the_points_ends_its_list(user):
    before = user.store.project
    user.press("Find best fit")
    assert chips(user)[0].text() == "Sine wave"
    user.click(4, 0)
    assert not chips(user) and user.store.analysis.law == "Sine wave"
    user.undo()
    user.undo()
    assert user.store.project is before


@pytest.mark.parametrize("touches", [False, True])
def test_a_first_fit_is_shown_and_is_replaced_only_if_untouched(user, table, hold, touches):
    gate = hold("with_best")
    user.window.documents.open(table(x=X, y=DECAY))
    user.until(lambda: user.store.project.source.measured and user.store.fitter.final)
    assert user.store.fitter.final.metrics.r_squared > 0.99
    if touches:
        QTest.mouseClick(user.find("Count"), LEFT)
    shown = user.store.project.spec
    gate.set()
    user.settle()
    assert (user.store.project.spec == shown) == touches


def test_the_basis_menu_reaches_the_laws_by_search_and_by_group(user, table):
    user.drop(table(x=X, y=5 * X / (2 + X) + NOISE))
    user.choose_law("dose-response rising")
    assert user.find("Basis").currentText() == "Rising dose–response"
    user.pick("Basis", "Named law")
    tree = user.window.model.laws.tree
    group = tree.topLevelItem(0)
    assert group.text(0) == "Decay"
    QTest.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(group.child(2)).center())
    user.settle()
    assert user.store.analysis.law == "Stretched exponential"


def test_a_click_adds_a_peak_there(user, table):
    user.drop(table(x=X, y=bump(2, 0.3) + 0.5 * bump(5, 0.3) + 0.3 * bump(8, 0.4) + NOISE))
    user.choose_law("gaussian peak")
    user.press("+ Peak")
    user.click(8.1, 0.3)
    assert user.store.analysis.law == "Two Gaussian peaks"
    assert user.fit.weights[[1, 4]] == pytest.approx([2, 8], abs=0.1)
    user.click(5.1, 0.5)
    assert user.store.fitter.final.metrics.rmse < 0.032
    user.type("Formula", "a*exp(-x/tau)")
    user.click(2, 1)
    assert user.store.project.spec.function.text == "a*exp(-x/tau) + a1*gauss(x, mu1, sigma1)"
    assert user.data.count == 120
