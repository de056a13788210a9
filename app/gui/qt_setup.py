"""Start Qt, for the window or for a figure alone."""

import os
import sys

from PySide6.QtGui import QIcon, QPixmapCache
from PySide6.QtWidgets import QApplication

from app import VERSION
from app.gui.theme import font
from resources import FOLDER


def start_qt() -> QApplication:
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        application = QApplication(sys.argv[:1])
    if application.applicationName() != "BasisFit":
        application.setApplicationName("BasisFit")
        application.setApplicationVersion(VERSION)
        application.setDesktopFileName("basisfit")
        application.setWindowIcon(QIcon(str(FOLDER / "basisfit.svg")))
        application.setStyle("Fusion")
        application.setFont(font())
        QPixmapCache.setCacheLimit(150_000)  # kB; the default would not hold one layer at 4K
    return application


def start_qt_without_display() -> QApplication:
    # Windows and macOS need no display, and there the offscreen platform lacks their fonts.
    if QApplication.instance() is None and sys.platform not in ("win32", "darwin"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return start_qt()
