"""The formula box, and the table of starts, bounds and locks under it."""

import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QScrollArea

from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import CONTROL, Key

LONG = " + ".join(f"a{j}*cos({j}*x) + b{j}*sin({j}*x)" for j in range(1, 6))


def titles(table):
    return [field.title for field in table.model().fields]


def is_whole(entry):
    entry.verticalScrollBar().setValue(0)
    end = entry.textCursor()
    end.movePosition(end.MoveOperation.End)
    return entry.cursorRect(end).bottom() < entry.viewport().height()


def test_a_long_formula_wraps_and_a_short_one_gives_the_room_back(user):
    user.pick("Basis", "Equation")
    entry = user.find("Formula")
    one_line = entry.height()
    user.type("Formula", LONG)
    assert user.store.project.spec.function.text == LONG
    assert is_whole(entry) and entry.height() > 2 * one_line
    user.type("Formula", "bottom + (top - bottom)/(1 + x^h)")
    assert is_whole(entry) and entry.height() == one_line


def test_pasted_lines_become_one_and_a_fault_is_marked_where_it_is(user):
    user.pick("Basis", "Equation")
    entry = user.find("Formula")
    QGuiApplication.clipboard().setText("a*sin(x)\n+ $b")
    entry.selectAll()
    user.key(Key.Key_V, CONTROL, on=entry)
    user.key(Key.Key_Return, on=entry)
    assert entry.text() == "a*sin(x) + $b"
    assert [marked.cursor.selectedText() for marked in entry.extraSelections()] == ["$"]
    user.type("Formula", "a*sin(x)")
    assert not entry.extraSelections()
    user.key(Key.Key_Tab, on=entry)
    assert not entry.hasFocus() and entry.text() == "a*sin(x)"


def test_bounds_are_behind_a_link_until_one_is_set(user):
    user.example("A decay, by its equation")
    table = user.find("Parameters")
    assert titles(table) == ["", "start", "lock"]

    def retype(column, text):
        table.setCurrentIndex(table.model().index(1, column))
        editor = table.findChildren(QLineEdit)[-1]
        QTest.keyClicks(editor, text)
        user.key(Key.Key_Return, on=editor)

    user.press("Bounds")
    assert_as_drawn_from_nothing(user)
    retype(2, "50")
    assert user.fit.weights[1] == pytest.approx(50)
    retype(3, "7")
    assert "lower bound" in user.message and table.isVisible()
    user.window.model.formula.wants_bounds = False
    user.settle()
    assert titles(table) == ["", "start", "least", "most", "lock"] and not user.find("Bounds")


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("lab/Puromycin.csv", "state"),
        ("lab/ryegrass.csv", ""),
        ("lab/S.alba.csv", "Herbicide"),
        ("lab/Theoph.csv", "Subject"),
        ("real/co2_mm_mlo.csv", ""),
    ],
)
def test_usual_laws_fit_a_small_screen(user, reference_data, name, group):
    user.drop(reference_data / name)
    if group:
        user.pick("Group", group)
    for side in user.window.findChildren(QScrollArea):
        assert not side.isVisible() or side.widget().size() == side.viewport().size()
    weights = user.window.weights.table
    assert weights.shown_rows() == weights.cells.rowCount()
    user.key(Key.Key_End, on=user.find("Formula"))
    user.until(lambda: is_whole(user.find("Formula")), seconds=2)
