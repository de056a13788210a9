import sys
import weakref

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QMessageBox

from app.gui import documents
from app.gui.error_log import report_faults_to
from app.gui.state.preferences import recent
from app.io.project_file import load_project
from core.data.compression import compress
from core.numerics.progress import checkpoint
from tests.app.gui.user import CONTROL, LEFT, Key
from tests.support import noisy_sine

X, Y = noisy_sine()


def test_a_file_opens_safe_from_stray_clicks_and_says_when_it_is_edited(user, table, fit):
    path = table(time=X, signal=Y, other=X * Y)
    written = path.read_bytes()
    user.drop(path)
    assert user.fit.weights.tolist() == fit(path)["values"]
    assert user.find("x").property("flag")
    assert recent("files") == [str(path)]
    user.click(4, 1.8)
    assert user.data.count == 60
    user.press("Points")
    user.click(4, 1.8)
    user.drag(user.point(3), (2, 0.6))
    assert user.window.data.edits.text() == "edited: 1 added, 1 moved"
    user.press("Revert")
    assert (user.data.changes(), path.read_bytes()) == ({}, written)
    user.pick("y", "other")
    assert user.canvas.axes["left"].label.toPlainText().strip() == "other"


@pytest.mark.parametrize("content", [b"", b"just\nwords\n", bytes(range(256)) * 9])
def test_a_bad_file_gets_a_message_and_the_work_stays(user, tmp_path, content):
    user.click(6, 1.5)
    before = user.store.project
    (tmp_path / "bad.csv").write_bytes(content)
    user.drop(tmp_path / "bad.csv")
    assert user.message.startswith("Cannot open bad.csv. ")
    assert user.store.project is before


def test_only_true_ambiguity_asks(user, table):
    user.drop(table(day=["03/04/2025", "04/04/2025", "06/04/2025"], y=[0, 1, 3]))
    dialog = user.window.findChild(QDialog)
    assert "03/04/2025" in dialog.verdict.text()
    assert not dialog.open_button.isEnabled()
    user.pick("Date order", "Day first", dialog)
    QTest.mouseClick(dialog.open_button, LEFT)
    user.settle()
    assert np.diff(user.data.base.points.x[0]).tolist() == [1, 2]


def test_import_options_list_the_tables_mark_what_is_left_out_and_transpose(user, tmp_path):
    peaks = "".join(f"{k},{k / 4},900\n" for k in range(1, 101))
    trace = "".join(f"{k / 10},{k * k}\n" for k in range(200))
    path = tmp_path / "run.csv"
    path.write_text(f"[Peaks]\nPeak,Centre,Area\n{peaks}\n[Trace]\nTime,Signal\n{trace}")
    user.window.documents.show_import(path)
    user.settle()
    dialog = user.window.findChild(QDialog)
    assert dialog.verdict.text().startswith("100 rows of numbers left out")
    picker = user.find("Table", dialog)
    assert [picker.itemText(at) for at in (1, 2)] == ["Peaks (100 × 3)", "Trace (200 × 2)"]
    assert "  3 left out  1,0.25,900" in dialog.raw.toPlainText()
    user.pick("Table", "Peaks", dialog)
    assert "305 left out  19.9,39601" in dialog.raw.toPlainText()
    user.pick("Series", "In rows", dialog)
    assert "2 rows read" in dialog.verdict.text()
    user.pick("Series", "In columns", dialog)
    QTest.mouseClick(dialog.open_button, LEFT)
    user.settle()
    assert user.data.count == 100


def test_reload_keeps_the_settings_and_open_can_be_undone(user, table):
    sine = user.store.project
    user.drop(table(x=X, y=Y))
    user.pick("Basis", "Sigmoid")
    table(x=X[:30], y=Y[:30])
    user.return_to_window()
    user.key(Key.Key_F5)
    assert (user.data.count, user.store.project.spec.family) == (30, "sigmoid")
    for _ in range(3):
        user.undo()
    assert user.store.project is sine


def test_pasted_cells_with_two_labels_are_offered_as_classes(user):
    QGuiApplication.clipboard().setText("dose\tdied\n1\t0\n2\t1\n3\t0\n4\t1\n5\t1\n")
    user.key(Key.Key_V, CONTROL)
    user.press("Fit two classes")
    assert user.store.fitter.final.metrics.confusion is not None


def test_discarded_projects_leave_nothing_allocated(user, table):
    arrays = []
    for seed in range(3):
        x, y = noisy_sine(40_000, seed)
        user.drop(table(x=x, y=y))
        user.pick("Basis", "Spline")
        compressed = compress(user.data.base_rows).points.y
        arrays += map(weakref.ref, (user.data.base.points.y, compressed))
        del compressed
        user.store.saved.mark_disposable(user.store.project)
    assert [array() is None for array in arrays[1::2]] == [True, True, False]  # though undoable
    user.example("Sine")
    user.store.undo_stack.clear()
    user.until(lambda: all(array() is None for array in arrays), seconds=5)


def test_slow_reading_shows_progress_and_can_be_cancelled(user, table, monkeypatch):
    def endless(*_):
        while True:
            checkpoint(0.5)
            QTest.qSleep(2)

    monkeypatch.setattr(documents, "read_source", endless)
    user.window.documents.open(table(x=X, y=Y))
    user.until(user.window.status.cancel.isVisible)
    assert user.window.status.progress.value() == 50
    user.press("Cancel")
    assert user.data.count == 100


def test_save_and_reopen(user, new_user, save_as):
    user.click(6, 1.5)
    user.press("Pin")
    path = save_as("work").with_suffix(".basisfit")
    assert user.window.isWindowModified()
    user.key(Key.Key_S, CONTROL)
    assert not user.window.isWindowModified()
    other = new_user()
    other.drop(path)
    assert np.array_equal(other.fit.weights, user.fit.weights)
    assert len(other.store.pins) == 1


def answer(user, button):
    box = next(box for box in user.window.findChildren(QMessageBox) if box.isVisible())
    QTest.mouseClick(box.button(button), LEFT)
    user.settle()


def test_closing_asks_about_unsaved_work_even_if_something_else_is_open(user, save_as):
    user.click(6, 1.5)
    user.example("Peaks")
    assert not user.window.close()
    answer(user, QMessageBox.StandardButton.Cancel)
    assert (user.window.isVisible(), user.data.count) == (True, 101)
    path = save_as("work.basisfit")
    user.window.close()
    answer(user, QMessageBox.StandardButton.Save)
    assert (user.window.isVisible(), load_project(path).data.count) == (False, 101)


def test_discarded_work_does_not_come_back(user, new_user, home):
    user.click(6, 1.5)
    user.until(lambda: list(home.glob("unsaved/*/state.zip")))
    user.window.close()
    answer(user, QMessageBox.StandardButton.Discard)
    assert not user.window.isVisible()
    assert not new_user().window.documents.autosave.has_abandoned_work()


def test_two_windows_keep_their_work_apart(user, new_user, home):
    user.click(6, 1.5)
    other = new_user()
    other.window.documents.start(None)
    other.click(7, -1)
    user.until(lambda: len(list(home.glob("unsaved/*/state.zip"))) == 2)
    assert other.data.count == 101


def test_an_unexpected_error_is_shown_and_logged(user, home, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_faults_to(user.store)
    sys.excepthook(KeyError, KeyError("surprise"), None)
    assert "surprise" in user.message
    assert "KeyError: 'surprise'" in (home / "errors.log").read_text()
    assert user.data.count == 100


def test_the_clipboard_gets_code_and_figures(user):
    user.choose("Copy as Python")
    assert "def predict(x)" in QGuiApplication.clipboard().text()
    user.choose("Copy as an Excel formula")
    assert QGuiApplication.clipboard().text().startswith("=")
    user.choose("Copy figure")
    assert QGuiApplication.clipboard().image().width() == 2100


def test_closing_waits_for_an_export(user, save_as):
    user.example("A rate just right")
    animation = save_as("descent.gif")
    user.window.commands.named["Descent as a GIF"].trigger()
    user.window.close()
    user.until(user.window.isHidden)
    assert Image.open(animation).n_frames >= 6


def test_the_animation_and_a_table_are_saved(user, save_as):
    user.example("A rate just right")
    animation = save_as("descent.gif")
    user.choose("Descent as a GIF")
    assert Image.open(animation).n_frames >= 6
    points = save_as("points.csv")
    user.choose("Points and residuals as CSV")
    assert len(points.read_text().splitlines()) == 31
