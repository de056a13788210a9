"""A person at the window: everything goes in as mouse and key events."""

import time

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from app.document.examples import EXAMPLES
from app.gui.window import Window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
Key = Qt.Key


def pixels_of(pixmap):
    """Rows of red, green and blue."""
    image = pixmap.toImage()
    pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
    return pixels[..., 2::-1].astype(int)


def rgb(colour):
    return np.array(list(bytes.fromhex(colour[-6:])))


class User:
    def __init__(self, *state):
        self.window = Window(*state)
        self.window.resize(1280, 720)
        self.window.show()
        self.store, self.player = self.window.store, self.window.player
        self.workspace, self.canvas = self.window.workspace, self.window.workspace.canvas
        self.return_to_window()

    @property
    def data(self):
        return self.store.project.data

    @property
    def fit(self):
        return self.store.fitter.final.fit

    @property
    def message(self):
        banner = self.workspace.banner
        return banner.text.text() if banner.isVisible() else ""

    def return_to_window(self):
        self.window.activateWindow()
        QTest.qWaitForWindowActive(self.window)
        self.settle()

    def until(self, condition, seconds=30):
        end = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < end, [w.jobs for w in self.store.jobs.workers if w.jobs]
            QApplication.processEvents()
            time.sleep(0.001)

    def settle(self):
        for _ in range(8):  # a change of size climbs one layout at each turn
            QApplication.processEvents()
            self.until(lambda: self.player.running or not self.store.jobs.busy)

    def find(self, name, within=None):
        """The visible widget with this accessible name."""
        widgets = (within or self.window).findChildren(QWidget)
        found = [each for each in widgets if each.accessibleName() == name and each.isVisible()]
        return found[0] if found else None

    def press(self, name, within=None):
        widget = self.find(name, within)
        assert widget, f"no {name} to press"  # QTest would abort
        QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
        self.settle()

    def key(self, key, modifier=PLAIN, on=None):
        target = on or self.canvas
        target.setFocus()
        QTest.keyClick(target, key, modifier)
        self.settle()

    def undo(self):
        self.key(Key.Key_Z, CONTROL)

    def type(self, name, text):
        entry = self.find(name)
        entry.setFocus()
        entry.selectAll()
        QTest.keyClicks(entry, text)
        self.key(Key.Key_Return, on=entry)

    def pick(self, name, label, within=None):
        picker = self.find(name, within)
        assert picker, f"no {name} to pick from"
        QTest.mouseClick(picker, LEFT)
        view = picker.view()
        view.setCurrentIndex(
            picker.model().index(picker.findText(label, Qt.MatchFlag.MatchStartsWith), 0)
        )
        QTest.keyClick(view, Key.Key_Return)
        self.settle()

    def slide(self, name, *shares):
        slider = self.find(name)
        self._drag(slider, [QPoint(round(share * (slider.width() - 1)), 8) for share in shares])

    def choose(self, command):
        self.window.commands.named[command].trigger()
        self.settle()

    def choose_from(self, name, text):
        """From the menu of a link."""
        menu = self.find(name).menu()
        menu.popup(QPoint())
        action = next(action for action in menu.actions() if action.text().startswith(text))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.settle()

    def choose_law(self, words):
        self.pick("Basis", "Named law")
        QTest.keyClicks(self.window.model.laws.search, words)
        self.key(Key.Key_Return, on=self.window.model.laws.search)

    def example(self, title):
        self.window.workspace.open_example(
            next(e for group in EXAMPLES.values() for e in group if e.title == title)
        )
        self.settle()

    def tab(self, title):
        tabs = self.workspace.tabs
        index = next(index for index in range(tabs.count()) if tabs.tabText(index) == title)
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(index).center())
        self.settle()
        return self.workspace.pages[title]

    def drop(self, *paths):
        carried = QMimeData()
        carried.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, carried, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)
        self.settle()

    def pixel(self, x, y, plot=None):
        plot = plot or self.canvas
        place = QPointF(float(plot.frame.across(x)), float(plot.frame.down(y)))
        return ((plot.box.scenePos() + place) * plot.magnification).toPoint()

    def point(self, row):
        """Where a point is on the canvas, in data units."""
        return tuple(
            float(v[0]) for v in self.canvas.scene_now().markers.places(self.data.point(row))
        )

    def click(self, x, y, button=LEFT, modifier=PLAIN, plot=None):
        QTest.mouseClick((plot or self.canvas).viewport(), button, modifier, self.pixel(x, y, plot))
        self.settle()

    def hover(self, x, y):
        QTest.mouseMove(self.canvas.viewport(), self.pixel(x, y))
        self.settle()

    def drag(self, *places, plot=None, meanwhile=None):
        pixels = [self.pixel(x, y, plot) for x, y in places]
        self._drag((plot or self.canvas).viewport(), pixels, meanwhile)

    def wheel(self, widget, notches, at=None):
        at, phase = QPointF(at or widget.rect().center()), Qt.ScrollPhase.NoScrollPhase
        turn, button = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        QApplication.sendEvent(
            widget,
            QWheelEvent(at, widget.mapToGlobal(at), QPoint(), turn, button, PLAIN, phase, False),
        )
        self.settle()

    def click_cell(self, table, row, column=0):
        middle = table.visualRect(table.model().index(row, column)).center()
        QTest.mouseClick(table.viewport(), LEFT, pos=middle)
        self.settle()

    def cells(self, table):
        model = table.model()
        columns = range(model.columnCount())
        return [
            [model.index(r, c).data() for c in columns] for r in range(min(model.rowCount(), 50))
        ]

    def inked(self, widget, colour):
        """How many of its pixels have about this colour."""
        return int((np.abs(pixels_of(widget.grab()) - rgb(colour)).sum(axis=2) < 60).sum())

    def leave(self):
        self.store.saved.mark_disposable(*self.store.unsaved())
        self.window.close()
        self.window.deleteLater()

    def _drag(self, widget, pixels, meanwhile=None):
        QTest.mousePress(widget, LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            QTest.mouseMove(widget, pixel)
            if self.store.view.tool == "spray":  # it goes on editing, so the window never rests
                QTest.qWait(60)
            else:
                self.settle()
            if meanwhile:
                meanwhile()
        QTest.mouseRelease(widget, LEFT, pos=pixels[-1])
        self.settle()
