"""The pickers of columns."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from tests.app.gui.user import LEFT, Key

HEAT = np.linspace(280, 380, 12)
RATE = 1e6 * np.exp(-5000 / HEAT + np.random.default_rng(0).normal(0, 0.01, 12))


@pytest.fixture
def rates(user, table):
    user.drop(table(T=HEAT, k=RATE, k_sd=RATE / 100, other=np.cos(HEAT)))
    return user


def test_formulas_are_searched_again_and_name_the_axes(rates):
    assert rates.find("σ").currentText() == "k_sd"
    for name, formula in (("x", "1/T"), ("y", "log(k)")):
        rates.pick(name, "Formula")
        rates.type(f"{name} formula", formula)
        assert rates.find(name).currentText() == formula and not rates.find(f"{name} formula")
    assert rates.find("σ").currentText() == "None"
    assert (rates.store.project.names, rates.store.project.mean_title) == (("1/T",), "log(k)")
    assert rates.fit.weights[1] == pytest.approx(-5000, rel=0.01)
    rates.choose("Reload")
    assert rates.store.project.roles.x == ("1/T",)


def test_a_wrong_formula_stays_to_be_mended_and_changes_nothing(rates):
    before = rates.store.project
    rates.pick("x", "Formula")
    rates.type("x formula", "1/heat")
    assert rates.find("x formula").text() == "1/heat" and rates.store.project is before
    rates.key(Key.Key_Escape, on=rates.find("x formula"))
    assert not rates.find("x formula") and rates.find("x").currentText() == "T"


def test_the_list_has_a_picture_of_each_column(rates):
    picker = rates.find("y")
    QTest.mouseClick(picker, LEFT)
    assert rates.inked(picker.view(), rates.store.view.theme.exact) > 20
    picker.hidePopup()


def test_one_column_opens_against_its_row(user, table):
    user.drop(table(v=RATE))
    assert (user.store.project.names, user.data.count) == (("row",), 12)
