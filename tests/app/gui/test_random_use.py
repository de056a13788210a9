"""A seeded walk through every feature. BASISFIT_RANDOM_STEPS and _SEEDS make it longer."""

import json
import os
import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QScrollArea,
    QSlider,
)

from app.document.examples import EXAMPLES
from app.gui.plots.plot import Plot
from app.gui.theme import with_minus
from app.gui.widgets.formula_edit import FormulaEdit
from app.gui.widgets.readout import Readout
from app.io.project_file import save_project
from app.report.metrics import metrics_for
from core.data.dataset import used_rows
from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import LEFT, PLAIN, RIGHT, SHIFT, Key
from tests.support import noisy_sine

STEPS = int(os.environ.get("BASISFIT_RANDOM_STEPS", "120"))
NUMBERS = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "12",
    "0,5",
    "1e-4",
    "1e9",
    "-1",
    "1e-300",
    "1e300",
    "",
    "?",
    "1;2",
    "0 to 2",
    "1 2",
]
FORMULAS = [
    "a*x+b",
    "a*exp(-t/tau)",
    "a*x^b",
    "x, x^2",
    "1/x, log(x)",
    "sqrt(-x)",
    "a*x1+b*x2",
    "((",
    "0",
]
OPENS_A_DIALOG = (
    "Open",
    "Save",
    "Quit",
    "Import",
    "Figure",
    "Report",
    "Descent as",
    "Gestures",
    "The math",
)


def visible(user, kind):
    return [
        each for each in user.window.findChildren(kind) if each.isVisible() and each.isEnabled()
    ]


def spot(choose, widget):
    return QPoint(choose.randrange(widget.width()), choose.randrange(widget.height()))


def poke_a_plot(user, choose, files):
    viewport = choose.choice([user.canvas] * 3 + visible(user, Plot)).viewport()
    start, modifier = spot(choose, viewport), choose.choice([PLAIN, PLAIN, SHIFT])
    button = choose.choice([LEFT] * 4 + [RIGHT])
    if user.data.count and choose.random() < 0.3 and user.data.inputs < 3:
        place = user.point(int(choose.choice(used_rows(user.data))))
        on_screen = (
            np.abs([user.canvas.frame.across(place[0]), user.canvas.frame.down(place[1])]).max()
            < 2000
        )
        start = user.pixel(*place) if on_screen else start
    QTest.mousePress(viewport, button, modifier, start)
    for _ in range(choose.choice([0, 0, 2])):
        QTest.mouseMove(viewport, spot(choose, viewport))
    QTest.mouseRelease(viewport, button, modifier, start)
    QTest.mouseMove(viewport, spot(choose, viewport))


def turn_the_wheel(user, choose, files):
    user.wheel(choose.choice(visible(user, Plot)).viewport(), choose.choice([-300, -2, 1, 3, 300]))


def move_a_slider(user, choose, files):
    slider = choose.choice(visible(user, QSlider) or [user.window.status])
    QTest.mouseClick(slider, LEFT, pos=spot(choose, slider))


def pick_an_item(user, choose, files):
    QTest.keyClick(
        choose.choice(visible(user, QComboBox) or [user.canvas]),
        choose.choice([Key.Key_Up, Key.Key_Down]),
    )
    user.settle()
    if popup := QApplication.activePopupWidget():
        QTest.keyClick(popup, Key.Key_Escape)


def pick_a_law(user, choose, files):
    if user.find("Basis") and user.data.inputs == 1 and not user.store.project.labels:
        user.choose_law(choose.choice(["decay", "gaussian peak", "dose", "Two Lor", "seasons"]))


def pick_lasso(user, choose, files):
    if user.find("Penalty"):
        user.pick("Penalty", "Lasso")
        user.return_to_window()


def make_groups(user, choose, files):
    if choose.random() < 0.3:
        user.drop(choose.choice(files[1:3]))
    if picker := user.find("Group"):
        user.pick("Group", picker.itemText(picker.count() - 1))
        user.return_to_window()


def click_a_table(user, choose, files):
    tables = [each for each in visible(user, Readout) if each.cells.rowCount()]
    if tables:
        table = choose.choice(tables)
        part = choose.choice([table, table.horizontalHeader()]).viewport()
        QTest.mouseClick(part, LEFT, pos=spot(choose, part))


def type_something(user, choose, files):
    entry = choose.choice(visible(user, QLineEdit) + visible(user, FormulaEdit))
    entry.setFocus()
    entry.selectAll()
    QTest.keyClicks(
        entry, choose.choice(FORMULAS if entry.accessibleName() == "Formula" else NUMBERS)
    )
    QTest.keyClick(entry, Key.Key_Return)


def press_a_button(user, choose, files):
    places = [*user.window.findChildren(QScrollArea), user.workspace]
    buttons = [b for b in visible(user, QAbstractButton) if any(p.isAncestorOf(b) for p in places)]
    button = choose.choice(buttons)
    if menu := getattr(button, "menu", lambda: None)():
        menu.aboutToShow.emit()
        choose.choice(menu.actions() or [menu.menuAction()]).trigger()
    elif button.accessibleName() not in ("Options", "Export groups"):
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))


def give_a_command(user, choose, files):
    named = user.window.commands.named
    names = [
        n for n in named if not n.startswith(OPENS_A_DIALOG) and "CSV" not in n and "theme" not in n
    ]
    named[choose.choice(names)].trigger()


def open_something(user, choose, files):
    if choose.random() < 0.4:
        user.drop(*choose.choices(files, k=choose.choice([1, 1, 1, 2])))
    else:
        user.window.workspace.open_example(
            choose.choice([e for group in EXAMPLES.values() for e in group])
        )


MOVES = {
    poke_a_plot: 6,
    pick_lasso: 2,
    make_groups: 1,
    click_a_table: 1,
    turn_the_wheel: 1,
    move_a_slider: 3,
    pick_an_item: 4,
    pick_a_law: 1,
    type_something: 3,
    press_a_button: 5,
    give_a_command: 7,
    open_something: 1,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("BASISFIT_RANDOM_SEEDS", "3"))))
def test_random_use_breaks_nothing(user, table, tmp_path, command, seed):
    x, y = noisy_sine(4000)
    files = [
        table("few.csv", x=[0, 0, 1], y=[1, "", 2]),
        table("many.csv", x=x, y=y, s=x / 9, kind=np.where(y + np.sin(99 * x) > 1.3, "a", "b")),
        table("runs.csv", t=np.arange(120) % 10, v=y[:120], run=np.arange(120) // 10),
        table(
            "wide.csv",
            day=np.arange(19000, 19040).astype("M8[D]"),
            a=x[:40],
            b=y[:40],
            c=x[40:80] - 4,
        ),
    ]
    choose, start = random.Random(seed), user.store.project
    for step in range(STEPS):
        choose.choices(list(MOVES), list(MOVES.values()))[0](user, choose, files)
        user.settle()
        if step % 10 == 9:
            user.player.pause()
            user.settle()
            check_what_is_shown(user, command, tmp_path / "now.basisfit")
            assert_as_drawn_from_nothing(user)
    user.player.pause()
    while user.store.undo_stack.canUndo():
        user.store.undo_stack.undo()
    user.settle()
    assert user.store.project is start
    assert user.store.fitter.final.metrics.count == 100


def check_what_is_shown(user, command, path):
    texts = [label.text() for label in visible(user, QLabel)]
    texts += [cell for row in user.cells(user.window.weights.table) for cell in row]
    assert not {"nan", "inf", "-inf", "−inf"} & {
        word for text in texts for word in text.lower().split()
    }
    final = user.store.fitter.final
    assert final or user.store.fitter.failure.project.has_same_fit_as(user.store.project)
    if final:
        for metric in metrics_for(final.project):
            wanted = with_minus(metric.text(final.metrics))
            assert not metric.main or user.window.results.shown(metric.field) == wanted
        save_project(user.store.project, path)
        printed = command(path, "--json")
        assert printed.out, printed.err
        record = json.loads(printed.out)
        own = record["groups"][final.group] if final.groups else record
        assert own["cost"] == pytest.approx(final.metrics.cost, rel=1e-12, abs=0)
