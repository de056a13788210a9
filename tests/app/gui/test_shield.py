import importlib
import inspect
import math
import pkgutil
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

import app.gui
from app.gui.shield import overrides, shielded


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="only Python 3.11 needs the shield")
def test_every_override_is_shielded():
    found = pkgutil.walk_packages(app.gui.__path__, "app.gui.")
    classes = [
        value
        for module in (importlib.import_module(each.name) for each in found)
        for value in vars(module).values()
        if inspect.isclass(value) and value.__module__ == module.__name__
    ]
    wrapped = {c: [hasattr(vars(c)[name], "__wrapped__") for name in overrides(c)] for c in classes}
    assert sum(map(len, wrapped.values())) > 30
    assert [c for c, methods in wrapped.items() if not all(methods)] == []


def test_an_error_in_an_override_is_reported_and_survived(qtbot):
    @shielded
    class Faulty(QWidget):
        def showEvent(self, event):
            math.log(0)

    widget = Faulty()
    qtbot.addWidget(widget)
    with qtbot.capture_exceptions() as reported:
        QTimer.singleShot(0, lambda: widget.show())
        qtbot.waitUntil(lambda: bool(reported))
    assert reported[0][0] is ValueError


def test_a_fault_in_a_fit_is_reported_and_the_window_lives(user, qtbot, monkeypatch):
    monkeypatch.setattr("core.fitting.check_magnitudes", lambda *_: 1 / 0)
    with qtbot.captureExceptions() as faults:
        user.press("Bias")
    assert [kind for kind, *_ in faults] == [ZeroDivisionError]
    monkeypatch.undo()
    user.undo()
    assert user.fit.predictor.bias
