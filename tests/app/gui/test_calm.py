"""The window as a whole: how much is on it, that nothing is clipped or covered, and its keys."""

import re
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

from app.gui.theme import with_minus
from tests.app.gui.user import CONTROL, Key

X = np.linspace(-5, 5, 30)


def visible(user, kind):
    return [
        each
        for each in user.window.findChildren(QWidget)
        if isinstance(each, kind) and each.isVisible()
    ]


def tabs(bar):
    return [index for index in range(bar.count()) if bar.isTabVisible(index)]


def test_the_opening_screen_has_no_more_controls_than_the_first_release(user):
    controls = visible(user, QAbstractButton | QComboBox | QLineEdit | QSlider)
    assert len(controls) + sum(len(tabs(bar)) for bar in visible(user, QTabBar)) <= 49


def test_run_stays_in_one_place(user, table):
    def place():
        return user.find("Run").mapTo(user.window, QPoint())

    first = place()
    for change in (
        lambda: user.pick("Method", "Stochastic"),
        lambda: user.example("Moons"),
        lambda: user.drop(table(x=X, y=np.exp(X / 4))),
    ):
        change()
        assert place() == first


def test_a_menu_has_an_arrow(user):
    user.tab("Validation")
    menus = [b for b in visible(user, QToolButton) if b.menu() or b.text() == "Export"]
    assert len(menus) == 5 and all(each.property("drops") for each in menus)


def test_boxes_and_tabs_show_all_their_text(user, table):
    user.drop(table(day=np.arange(19000, 19030).astype("M8[D]"), y=np.sin(X)))
    user.pick("Basis", "Gaussian")
    user.type("Penalty λ value", "1.23456e-100")
    user.type("Width value", "0.00123456")
    user.type("Learning rate value", "1.23456e-10")
    user.choose("Fit only this range")
    user.press("Pin")
    user.tab("Validation")
    for box in visible(user, QLineEdit):
        assert box.fontMetrics().horizontalAdvance(box.text()) + 16 <= box.width(), box.text()
    assert user.workspace.tabs.width() >= user.workspace.tabs.sizeHint().width()


def test_legends_stand_above_their_plots(user):
    user.press("Pin")
    user.player.seek(20)
    for plot in (user.canvas, user.workspace.basis, user.tab("Validation")):
        places = (QPoint(x, y) for x in range(0, 600, 6) for y in range(-40, 40, 3))
        heights = [at.y() for at in places if plot.key_at(at.toPointF()) is not None]
        assert heights and max(heights) <= 0


def test_classes_have_no_residual_plot(user):
    user.example("Moons")
    assert user.workspace.tab == "Validation" and 0 not in tabs(user.workspace.tabs)
    user.example("Sine")
    assert user.workspace.tab == "Residuals"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("-1.5e-7 to -.2", "−1.5e−7 to −.2"),
        ("(-3, -∞)", "(−3, −∞)"),
        ("run-1.csv on 2024-06-01, --3", "run-1.csv on 2024-06-01, --3"),
    ],
)
def test_only_signs_become_a_minus(text, shown):
    assert with_minus(text) == shown


def test_no_number_on_screen_has_a_hyphen(user, table):
    user.drop(table(x=X, y=-3e-5 * X - 1e-4 + 1e-6 * np.sin(9 * X)))
    user.press("More")
    user.type("Read at y", "0")
    points = user.tab("Points")
    texts = [each.text() for each in visible(user, QLabel | QLineEdit)]
    texts += [cell or "" for row in user.cells(points) for cell in row]
    assert sum("−" in text for text in texts) > 20
    assert not [text for text in texts if re.search(r"(^|[\s\de])-\d", text)]


def test_shortcuts_work_from_a_box(user):
    box = user.find("Count value")
    user.type("Count value", "12")
    user.key(Key.Key_Z, CONTROL, on=box)
    assert user.store.project.spec.function.count == 9
    user.key(Key.Key_V, on=box)
    assert user.store.view.tool == "select" and box.text() == "9"
    box.selectAll()
    QTest.keyClicks(box, "7 ")
    assert user.store.project.spec.function.count == 7 and user.player.running
    user.player.pause()
    user.key(Key.Key_Escape, on=box)
    assert user.canvas.hasFocus()


def test_a_formula_keeps_its_letters_and_its_own_undo(user):
    user.pick("Basis", "Equation")
    user.return_to_window()
    user.type("Formula", "a*sin(x) + f")
    box = user.find("Formula")
    QTest.keyClicks(box, "p")
    QTest.keyClick(box, Key.Key_Z, CONTROL)
    assert "p" not in box.text() and user.store.project.spec.function.text == "a*sin(x) + f"
    user.type("Formula", "a*x")
    user.key(Key.Key_Z, CONTROL, on=box)
    assert user.store.project.spec.function.text == "a*sin(x) + f"


def test_backspace_deletes_the_selection(user):
    user.key(Key.Key_A, CONTROL)
    user.key(Key.Key_Backspace)
    assert user.data.count == 0


def test_no_shortcut_is_one_of_those_of_macos(new_user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        named = new_user().window.commands.named
    keys = {each.toString() for action in named.values() for each in action.shortcuts()}
    assert not keys & {"Ctrl+M", "Ctrl+H", "Ctrl+Space", "Ctrl+Tab", "Ctrl+,", "F11"}
    assert named["The mathematics of this fit"].shortcuts() and named["Present"].shortcuts()


def test_undo_and_redo_appear_with_the_first_edit_and_in_their_true_state(user):
    assert not user.find("Undo")
    user.press("Bias")
    assert user.find("Undo").isEnabled() and not user.find("Redo").isEnabled()
    user.press("Undo")
    assert user.find("Redo").isEnabled() and not user.find("Undo").isEnabled()


def test_the_verdict_on_the_rivals_is_whole_at_every_width(user, reference_data):
    user.drop(reference_data / "lab" / "LakeHuron.csv")
    label = user.workspace.hint.rivals.verdict
    for width in range(1270, 1290):
        user.window.resize(width, 720)
        user.settle()
        assert (
            0 < label.fontMetrics().horizontalAdvance(label.text()) <= label.contentsRect().width()
        )
