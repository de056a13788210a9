"""A real process is killed, and the next window finds the work whole."""

import subprocess
import sys
import time

import numpy as np

from app.io.project_file import load_project
from tests.conftest import ROOT

EDITING = """
import sys
from PySide6.QtCore import QStandardPaths
QStandardPaths.writableLocation = lambda _: sys.argv[1]
from app.gui.application import tune_interpreter
from app.gui.qt_setup import start_qt
from tests.app.gui.user import User
start_qt()
collector, user = tune_interpreter(), User()
user.click(6, 1.5)
user.example("Peaks")
user.press("Clear")
for k in range(10_000):
    user.click(0.2 + k % 38 / 4, k // 38 / 4 - 1.5)
    print(user.data.count, flush=True)
"""
SAVING = """
import sys, pathlib, numpy
from app.io.project_file import save_project
from app.document.generated import generated
x = numpy.arange(500_000.0)
for k in range(10_000):
    save_project(generated("Work", "", {"x": x, "y": x + k}), pathlib.Path(sys.argv[1]))
    print(k, flush=True)
"""


def kill_when(script, argument, ready):
    command = [sys.executable, "-c", script, str(argument)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            return next(int(line) for line in process.stdout if ready(int(line)))
        finally:
            process.kill()


def test_killed_during_edits(new_user, home):
    seen = {}

    def a_second_after_the_tenth_click(count):
        return count >= 10 and time.monotonic() - seen.setdefault("at", time.monotonic()) > 1.5

    kill_when(EDITING, home, a_second_after_the_tenth_click)
    user = new_user()
    user.window.documents.start(None)
    user.settle()
    x = user.data.edited.x[0]
    assert len(x) >= 10
    assert np.allclose(x, 0.2 + np.arange(len(x)) % 38 / 4, atol=0.02)
    assert user.window.isWindowModified()
    user.undo()
    assert (user.store.project.source.table.name, user.data.count) == ("Sine", 101)
    assert len(list(home.glob("unsaved/*/state.zip"))) == 2


def test_killed_during_a_save(tmp_path):
    path = tmp_path / "work.basisfit"

    def writing(saves):
        end = time.monotonic() + 1
        while time.monotonic() < end:
            if any(tmp_path.glob("*.part")):
                return True
        return False

    saves = kill_when(SAVING, path, writing)
    points = load_project(path).data.base.points
    assert points.y[0] >= saves
    assert np.array_equal(points.y, points.x[0] + points.y[0])
