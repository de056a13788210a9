import math

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget


def test_an_error_in_an_override_is_reported_and_survived(qtbot):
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
