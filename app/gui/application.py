"""Run the window."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
lazy from pyqtgraph.util.garbage_collector import GarbageCollector

from app.gui.qt_setup import start_qt
lazy from app.gui.error_log import report_faults_to
lazy from app.gui.window import Window
lazy from app.system_libraries import FOR_WINDOW, with_advice


def tune_interpreter() -> object:
    """Set up thread switching and garbage collection. Keep the result while the window lives."""
    sys.setswitchinterval(0.0003)  # a worker may keep the painter waiting for the GIL no longer
    gc.freeze()
    # Qt's objects must be freed on the GUI thread, so collection runs from a timer there.
    return GarbageCollector(interval=1.0)


def _exit_without_a_display(kind: QtMsgType, context: object, message: str) -> None:
    """Exit with a plain message, where Qt would abort with advice to reinstall."""
    if kind == QtMsgType.QtFatalMsg:
        cause = with_advice("the display cannot be reached.", FOR_WINDOW)
        print("basisfit:", cause, file=sys.stderr, flush=True)
        os._exit(1)


def run(content: Path | bytes | tuple[Path, ...] | None) -> int:
    gc.disable()  # starting makes many objects and no garbage
    qInstallMessageHandler(_exit_without_a_display)
    application = start_qt()
    qInstallMessageHandler(None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # unsaved work is already on disk
    window = Window()
    report_faults_to(window.store)
    window.show()
    window.documents.start(content)
    collector = tune_interpreter()
    status = application.exec()
    del collector
    return status
