"""Work is on disk, or the user is told that it is not."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QSysInfo
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QMessageBox

from app.gui import exports
from app.io import limits
from app.io.project_file import load_project
from app.io.recovery import keep, recover
from tests.app.gui.test_files import X, Y, answer
from tests.app.gui.user import CONTROL, LEFT, Key

BUTTON = QMessageBox.StandardButton


def save(user):
    user.return_to_window()
    user.key(Key.Key_S, CONTROL)


@pytest.fixture
def saved(user, save_as):
    """The path of the user's project, which has one added point."""
    user.click(6, 1.5)
    path = save_as("work.basisfit")
    save(user)
    return path


@pytest.fixture
def worked(user, table):
    """A user with a table, a pin and then an added point."""
    user.drop(table(x=X, y=Y, other=X * Y))
    user.press("Pin")
    user.press("Points")
    user.click(4, 1.8)
    return user


@pytest.mark.parametrize("reopened", [False, True])
def test_a_state_that_was_saved_over_is_unsaved(user, saved, home, reopened):
    if reopened:
        user.drop(saved)
    user.choose("Select all")
    user.key(Key.Key_Delete)
    save(user)
    assert load_project(saved).data.count == 0
    user.undo()
    assert user.window.isWindowModified()
    user.until(lambda: list(home.glob("unsaved/*/state.zip")))
    assert not user.window.close()
    answer(user, BUTTON.Save)
    assert load_project(saved).data.count == 101


def test_a_state_whose_file_has_gone_is_unsaved(user, new_user, saved):
    new_user()
    saved.unlink()
    user.return_to_window()
    assert user.window.isWindowModified()
    assert not user.window.close()
    answer(user, BUTTON.Save)
    assert load_project(saved).data.count == 101


def test_saving_removes_the_unsaved_copy(user, save_as, home):
    user.click(6, 1.5)
    user.until(lambda: list(home.glob("unsaved/*/state.zip")))
    save_as("work.basisfit")
    save(user)
    user.until(lambda: not list(home.glob("unsaved/*")), seconds=5)


def test_two_windows_do_not_overwrite_each_other(user, new_user, saved, save_as):
    other = new_user()
    other.drop(saved)
    other.press("Pin")
    save(other)
    theirs = saved.read_bytes()
    user.return_to_window()
    user.click(7, -1)
    save(user)
    assert "work.basisfit has changed" in user.message
    assert user.window.isWindowModified()
    copy = save_as("mine.basisfit")
    user.press("Save as…")
    assert (saved.read_bytes(), load_project(copy).data.count) == (theirs, 102)
    assert not user.window.isWindowModified()


def test_a_project_on_standard_input_opens_as_unsaved(new_user, saved):
    user = new_user()
    user.window.documents.start(saved.read_bytes())
    user.settle()
    assert (user.data.count, user.window.isWindowModified()) == (101, True)


def test_two_quick_saves_do_not_conflict(user, saved):
    user.click(7, -1)
    for _ in range(2):
        user.window.commands.named["Save"].trigger()
    user.settle()
    assert (user.message, user.window.isWindowModified()) == ("", False)


def test_other_columns_say_what_they_drop_and_the_search_leaves_it_said(worked, hold):
    before, gate = worked.store.project, hold("with_best")
    picker = worked.find("y")
    QTest.keyClick(picker, Key.Key_Down)
    assert worked.store.project.y_column.name == "other"
    gate.set()
    worked.settle()
    assert worked.message == "Changing the columns dropped 1 pin and your edits (1 added)."
    worked.press("Undo", worked.workspace.banner)
    assert worked.store.project is before


def test_reloading_the_same_points_keeps_everything(worked):
    worked.key(Key.Key_F5)
    assert (worked.data.changes(), len(worked.store.pins), worked.message) == ({"added": 1}, 1, "")
    assert worked.window.isWindowModified()
    assert worked.store.unsaved() == [worked.store.project]


def test_reloading_other_points_keeps_the_pins_and_names_the_rest(worked, table, save_as):
    worked.press("Pin")
    before = worked.store.project
    table(other=X[:30], x=X[:30], y=Y[:30])
    worked.key(Key.Key_F5)
    assert worked.message == "Reading data.csv again dropped 1 pin and your edits (1 added)."
    assert [pin.data.count for pin in worked.store.pins] == [30]
    path = save_as("work.basisfit")
    save(worked)
    assert np.array_equal(load_project(path).pins[0].data.base.points.y, Y[:30])
    assert worked.store.unsaved() == [before]
    worked.press("Undo", worked.workspace.banner)
    assert worked.store.project is before


@pytest.mark.parametrize("y", ["y", "other"])
def test_import_options_keep_the_work_or_say_so(worked, y):
    worked.window.documents.show_import()
    worked.settle()
    dialog = worked.window.findChild(QDialog)
    worked.pick("y column", y, dialog)
    QTest.mouseClick(dialog.open_button, LEFT)
    worked.settle()
    if y == "y":
        assert (worked.data.changes(), len(worked.store.pins)) == ({"added": 1}, 1)
    else:
        assert "dropped 1 pin and your edits (1 added)" in worked.message


def add_point(user, x, y):
    """Without waiting for the fit."""
    QTest.mouseClick(user.canvas.viewport(), LEFT, pos=user.pixel(x, y))


def ask(user, command):
    user.window.commands.named[command].trigger()


@pytest.fixture
def fitting(user, hold):
    """The event that lets the fit of 101 points end."""
    hold("analyse")
    gate = hold("analyse_in_stages")
    add_point(user, 6, 1.5)
    return gate


def test_each_export_during_a_fit_has_the_project_of_its_time(user, fitting, save_as):
    first = save_as("first.csv")
    ask(user, "Points and residuals as CSV")
    add_point(user, 7, -1)
    second = save_as("second.csv")
    ask(user, "Points and residuals as CSV")
    fitting.set()
    user.settle()
    rows = [sum(line[0].isdigit() for line in p.read_text().splitlines()) for p in (first, second)]
    assert rows == [101, 102]


def test_a_figure_has_the_pins_and_view_of_its_time(user, hold, monkeypatch):
    def spy(self, content, *_):
        seen.append(content)

    seen = []
    monkeypatch.setattr(exports.Exports, "_render", spy)
    user.press("Pin")
    hold("analyse")
    gate, view = hold("analyse_in_stages"), user.store.view
    add_point(user, 6, 1.5)
    ask(user, "Copy figure")
    for _ in range(2):
        QTest.keyClick(user.canvas, Key.Key_Z, CONTROL)
    user.store.set_view(sticks=True)
    gate.set()
    user.settle()
    assert not user.store.pins
    assert [(len(each.pins), each.view) for each in seen] == [(1, view)]


def test_two_animations_are_both_written(user, save_as):
    user.example("A rate just right")
    paths = []
    for name in ("first.gif", "second.gif"):
        paths.append(save_as(name))
        ask(user, "Descent as a GIF")
    user.settle()
    assert all(path.exists() for path in paths)


def test_cancelling_one_export_leaves_the_next(user, fitting, save_as):
    first = save_as("first.csv")
    ask(user, "Points and residuals as CSV")
    ask(user, "Copy as an Excel formula")
    QGuiApplication.clipboard().clear()
    status, waiting = user.window.status, user.store.fitter.finishing.jobs[0]
    while not waiting.cancelled:  # the live fit is offered first
        user.until(status.cancel.isVisible)
        QTest.mouseClick(status.cancel, LEFT)
        QTest.qWait(1)
    fitting.set()
    user.settle()
    assert not first.exists()
    assert QGuiApplication.clipboard().text().startswith("=")


@pytest.mark.parametrize("name", ["points.csv", "missing/points.csv"])
def test_quitting_waits_for_an_export_and_stays_if_it_fails(user, hold, save_as, name):
    hold("analyse")
    gate = hold("analyse_in_stages")
    QTest.keyClick(user.find("Bias"), Key.Key_Space)
    path = save_as(name)
    ask(user, "Points and residuals as CSV")
    assert not user.window.close()
    gate.set()
    if path.parent.exists():
        user.until(user.window.isHidden)
        assert path.exists()
    else:
        user.settle()
        QTest.qWait(250)
        assert user.message.startswith("Cannot write")


@pytest.mark.parametrize(
    "lock", ["", "1\npython\nelsewhere\n\n\n", "1\npython\n{host}\nanother-machine\n\n"]
)
def test_work_of_an_unknown_owner_is_copied_once_and_left_in_place(worked, new_user, home, lock):
    folder = home / "unsaved" / "abc"
    folder.mkdir(parents=True)
    keep(worked.store.project, folder)
    lock = lock.format(host=QSysInfo.machineHostName())
    folder.with_suffix(".lock").write_text(lock)

    def start():
        user = new_user()
        user.window.documents.start(None)
        user.settle()
        return user

    user = start()
    assert (user.data.count, user.window.isWindowModified()) == (61, True)
    assert "may be open elsewhere" in user.message
    user.window.close()
    answer(user, BUTTON.Discard)
    assert (recover(folder).data.count, folder.with_suffix(".lock").read_text()) == (61, lock)
    assert start().data.count == 100
    keep(worked.store.project, folder)  # its owner is alive after all
    assert start().data.count == 61


def test_what_is_saved_opens_whatever_its_size(
    user, new_user, home, save_as, monkeypatch, tmp_path
):
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    user.click(6, 1.5)
    user.until(lambda: list(home.glob("unsaved/*/state.zip")))
    assert recover(next(home.glob("unsaved/*/state.zip")).parent).data.count == 101
    path = save_as("work.basisfit")
    save(user)
    other = new_user()
    other.drop(path)
    assert other.data.count == 101
    shutil.unpack_archive(path, tmp_path / "members", "zip")
    compressed = shutil.make_archive(str(tmp_path / "compressed"), "zip", tmp_path / "members")
    other.drop(compressed)
    assert "larger than the limit" in other.message
