import gc
import threading
from threading import Event

import pytest
from PySide6.QtCore import QEvent, QStandardPaths
from PySide6.QtWidgets import QFileDialog

from app.gui.qt_setup import start_qt
from app.gui.state import fitter, searcher
from app.gui.state.reactive import Redraw
from core.numerics.progress import checkpoint
from tests.app.gui.user import User


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Settings and unsaved work go here, never to the real user's folder."""
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def new_user(qapp, qtbot, home, monkeypatch):
    monkeypatch.setattr(Redraw, "interval", 0)  # so that no test waits for the numbers
    users, threads = [], threading.active_count()
    start_qt()
    gc.disable()  # as in the application, Qt's objects are freed on the GUI thread alone

    def make(*state):
        users.append(User(*state))
        return users[-1]

    yield make
    for user in users:
        user.leave()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(0)
    gc.enable()
    assert threading.active_count() <= threads


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    """Answers the next file dialogs with this name."""

    def answer(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    return answer


@pytest.fixture
def hold(monkeypatch):
    """Makes a background function wait until the returned event is set."""
    gate = Event()

    def held(name):
        module = fitter if hasattr(fitter, name) else searcher
        work = getattr(module, name)

        def waiting(*arguments):
            while not gate.wait(0.002):
                checkpoint()
            return work(*arguments)

        monkeypatch.setattr(module, name, waiting)
        return gate

    yield held
    gate.set()
