"""Present, and enlarging one plot."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from app.document.examples import SINE
from app.gui.plots.plot import Plot
from app.gui.theme import LIGHT
from tests.app.gui.fresh import assert_as_drawn_from_nothing
from tests.app.gui.user import LEFT, PLAIN, Key


def plots(user):
    return {each.accessibleName() for each in user.window.findChildren(Plot) if each.isVisible()}


def double_click(user, widget, place):
    """Through the window, which sends all four of a double-click's events."""
    QTest.mouseDClick(user.window.windowHandle(), LEFT, PLAIN, widget.mapTo(user.window, place))
    user.settle()


def present(user, width=1280, height=720):
    user.key(Key.Key_F11)
    assert user.window.isFullScreen()
    user.window.resize(width, height)
    user.settle()


def layout_of(user):
    """The place of each visible control, in the order of the Tab key."""
    found, widget = [], user.window.nextInFocusChain()
    while widget is not user.window:
        if widget.isVisible() and widget.accessibleName() and widget.focusPolicy().value & 1:
            found.append(
                (widget.accessibleName(), widget.mapTo(user.window, QPoint()), widget.size())
            )
        widget = widget.nextInFocusChain()
    return found


@pytest.mark.parametrize("key", [Key.Key_Escape, Key.Key_F11])
def test_leaving_present_restores_the_window(user, key):
    before = layout_of(user)
    user.key(Key.Key_F11)
    assert user.window.isFullScreen()
    assert user.find("Count") and user.find("Run")
    assert not any(map(user.find, ("Noise", "Weights", "Method", "Degree")))
    user.key(key)
    assert not user.window.isFullScreen()
    assert layout_of(user) == before


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_present_is_large_and_clips_nothing(user, size):
    ink = user.inked(user.canvas, LIGHT.point)
    present(user, *size)
    user.example("Sine")
    assert user.store.view.presenting and user.window.size().toTuple() == size
    assert user.inked(user.canvas, LIGHT.point) > 1.5 * ink * (size[1] / 720) ** 2
    assert user.window.lesson.figures["RMS error"].text() == user.window.results.shown("rmse")
    assert user.window.menuBar().isVisible()
    for widget in user.window.lesson.findChildren(QWidget):
        if widget.isVisible() and not widget.children():
            assert widget.visibleRegion().boundingRect() == widget.rect()
            assert widget.height() >= widget.minimumSizeHint().height()
    assert user.workspace.tabs.sizeHint().width() <= user.workspace.tabs.width()


def test_gestures_land_where_they_are_aimed_in_present(user):
    present(user, 1920, 1080)
    user.click(8, -1)
    assert user.point(100) == pytest.approx((8, -1), abs=0.02)
    user.slide("Count", 0.2, 0.5)
    assert user.store.project.spec.basis.count == 25


def test_an_example_names_the_controls_that_stay(user):
    present(user)
    user.workspace.open_example(replace(SINE, controls=("Width", "Bias")))
    user.settle()
    assert all(map(user.find, ("Width", "Bias", "Sample")))
    assert not any(map(user.find, ("Count", "Basis", "Run", "Cost")))
    user.example("Moons")
    assert user.find("Run") and user.find("Cost")
    assert_as_drawn_from_nothing(user)


@pytest.mark.parametrize("name", ["Canvas", "Basis functions", "Cost", "Validation"])
def test_a_double_click_on_an_axis_enlarges_the_plot_and_changes_nothing(user, name):
    page = user.tab("Validation")
    plot = page if name == "Validation" else user.find(name)
    before, size, project = plots(user), plot.size(), user.store.project
    double_click(user, plot, QPoint(20, 40))
    assert plots(user) == {plot.accessibleName()}
    assert plot.height() > 0.85 * user.workspace.height()
    double_click(user, plot, QPoint(20, 40))
    assert (plots(user), plot.size()) == (before, size)
    assert user.store.project is project and user.player.run is None


def test_a_double_click_on_a_tab_enlarges_its_page(user):
    tabs = user.workspace.tabs
    double_click(user, tabs, tabs.tabRect(0).center())
    assert plots(user) == {"Residuals"}
    double_click(user, tabs, tabs.tabRect(0).center())
    assert len(plots(user)) == 4


def test_a_double_click_inside_the_canvas_is_two_clicks(new_user):
    twice, doubly = new_user(), new_user()
    twice.click(8, -1)
    twice.click(8, -1)
    double_click(doubly, doubly.canvas, doubly.pixel(8, -1))
    assert doubly.data.count == twice.data.count > 100
    assert len(plots(doubly)) == 4


def test_the_keyboard_enlarges_each_plot_in_turn(user):
    for name in ("Canvas", "Basis functions", "Cost", "Residuals"):
        user.key(Key.Key_E, on=user.window.focusWidget())
        assert plots(user) == {name}
    user.key(Key.Key_Escape, on=user.window.focusWidget())
    assert len(plots(user)) == 4 and user.canvas.hasFocus()
