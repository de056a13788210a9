"""Compare a window that has been used with one drawn from nothing for the same state."""

import tempfile
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QSlider,
    QSplitter,
    QTableView,
    QWidget,
)

from app.gui.panels.column_picker import ColumnPicker
from app.gui.plots.plot import Plot
from tests.app.gui.user import User, pixels_of

# What the user has chosen that is neither in the project nor in the View.
CHOICES = {
    "window.data": ["confirmed"],
    "window.model.formula": ["wants_bounds"],
    "window.weights": ["wants_intervals"],
    "window.weights.quantities": ["adding"],
    "player": ["speed", "earlier_runs"],
    "workspace": ["enlarged"],
    "workspace.basis": ["slice_input"],
    "workspace.cost": ["cost_style"],
    "canvas": ["follows_data"],
}


def assert_as_drawn_from_nothing(user):
    """The used window is read off the screen, so that a region never repainted counts too."""
    user.player.pause()
    user.workspace.banner.hide()
    QTest.mouseMove(user.window.status, QPoint(1, 1))
    for widget in (user.canvas, user.window.weights.table, *user.workspace.pages.values()):
        QApplication.sendEvent(widget, QEvent(QEvent.Type.Leave))
    for picker in user.window.findChildren(ColumnPicker):  # a formula that is half typed
        picker.is_typing = False
    user.canvas.setFocus()
    user.settle()
    used = _pictures(user), _contents(user)
    twin = User(user.store.project, user.store.view)
    try:
        _imitate(twin, user)
        fresh = _pictures(twin), _contents(twin)
    finally:
        twin.leave()
        user.return_to_window()
    unlike = [pair for pair in zip_longest(used[1], fresh[1]) if pair[0] != pair[1]]
    assert not unlike, f"used, then fresh: {unlike[:2]}"
    assert used[0].keys() == fresh[0].keys()
    for name, picture in used[0].items():
        other = fresh[0][name]
        assert picture.shape == other.shape, name
        if (np.abs(picture - other) > 8).any():
            path = Path(tempfile.mkdtemp(prefix="stale-")) / "used-fresh-difference.png"
            options = np.vstack([picture, other, 255 - np.abs(picture - other)])
            Image.fromarray(options.astype(np.uint8)).save(path)
            raise AssertionError(f"{name} is stale: see {path}")


def _part(user, path):
    for name in path.split("."):
        user = getattr(user, name)
    return user


def _imitate(twin, user):
    for path, names in CHOICES.items():
        for name in names:
            setattr(_part(twin, path), name, getattr(_part(user, path), name))
    _imitate_descent(twin, user)
    twin.settle()
    twin.workspace.show_tab(user.workspace.tab)
    page, model = (each.workspace.pages[user.workspace.tab] for each in (twin, user))
    for name in {"setting", "pair", "sorting"} & set(vars(type(model))):
        setattr(page, name, getattr(model, name))
    for panel in ("results", "read_off"):
        _imitate_controls(getattr(twin.window, panel), getattr(user.window, panel))
    twin.window.resize(user.window.size())
    twin.settle()
    for own, other in zip(*(u.window.findChildren(QSplitter) for u in (twin, user)), strict=True):
        own.setSizes(other.sizes())
    twin.settle()
    moved = [(twin.canvas, user.canvas)] + [(page, model)] * (
        not getattr(model, "follows_data", True)
    )
    for own, other in moved:
        frame = other.frame
        own.move_to((frame.left, frame.right), (frame.bottom, frame.top))
    twin.store.set_view(**vars(replace(user.store.view)))
    twin.settle()


def _imitate_descent(twin, user):
    """A run is history, and is handed over; the forecast is worked out afresh."""
    player = user.player
    twin.player.seed = player.seed
    twin.player.forecast_again()
    twin.settle()
    assert (twin.player.forecast is None) == (player.forecast is None)
    if player.forecast:
        shared = min(len(player.forecast.costs), len(twin.player.forecast.costs)) - 1
        assert twin.player.forecast.costs[:shared] == player.forecast.costs[:shared]
    # The clock cuts a forecast short, and sets the step at which an oscillation is noticed.
    if player.run or (player.forecast and player.forecast.stop in (None, "diverged")):
        assert np.array_equal(twin.fit.coefficients, user.fit.coefficients)
        twin.store.fitter.analysis = user.store.analysis
        for name in ("problem", "forecast", "run", "_cursor"):
            setattr(twin.player, name, getattr(player, name))


def _imitate_controls(panel, model):
    for kind in (QAbstractButton, QLineEdit):
        for own, other in zip(panel.findChildren(kind), model.findChildren(kind), strict=True):
            if kind is QLineEdit:
                own.setText(other.text())
            elif own.isChecked() != other.isChecked():
                own.click()


def _pictures(user):
    screen = user.window.screen().grabWindow(user.window.winId())
    plots = (plot for plot in user.window.findChildren(Plot) if plot.isVisible())
    return {
        plot.accessibleName(): pixels_of(
            screen.copy(plot.rect().translated(plot.mapTo(user.window, QPoint())))
        )
        for plot in plots
    }


def _contents(user):
    """What every visible control and label says. A formula that was refused is left out."""
    found = []
    formula = user.window.model.formula
    for widget in user.window.centralWidget().findChildren(QWidget):
        if widget.isVisible() and widget not in (formula.entry, formula.error):
            said = _content(user, widget)
            if said is not None:
                found.append((widget.accessibleName(), widget.isEnabled(), said))
    return found


def _content(user, widget):
    if isinstance(widget, QLabel | QLineEdit):
        return widget.text()
    if isinstance(widget, QAbstractButton):
        return widget.text(), widget.isChecked()
    if isinstance(widget, QComboBox):
        return widget.currentText(), [widget.itemText(k) for k in range(widget.count())]
    if isinstance(widget, QSlider):
        return widget.value(), widget.minimum(), widget.maximum(), widget.danger
    return user.cells(widget) if isinstance(widget, QTableView) else None
