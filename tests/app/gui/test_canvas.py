import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from app.gui.theme import LIGHT
from tests.app.gui.user import CONTROL, PLAIN, RIGHT, SHIFT, Key


def test_it_opens_on_a_fitted_sine_with_all_four_views_drawn(user):
    assert user.data.count == 100
    assert user.fit.predict(np.array([[np.pi / 2]])) == pytest.approx(1, abs=0.15)
    assert user.inked(user.canvas, LIGHT.exact) > 500
    assert user.inked(user.canvas, LIGHT.point) > 1000
    assert user.inked(user.workspace.basis, "#21918c") > 100
    assert user.inked(user.workspace.cost, "#ef9651") > 100
    assert "Space" in user.workspace.hint.hint.text() and "Click" in user.window.status.hint.text()


def test_zero_one_and_two_points(user):
    user.press("Clear")
    assert (user.store.analysis, user.window.results.shown("r_squared")) == (None, "–")
    frame = user.canvas.frame
    user.click(2, 1)
    assert user.fit.predict(np.array([[0.0, 9.0]])) == pytest.approx([1, 1], abs=0.02)
    assert "undetermined" in user.window.results.notices.text()
    user.click(6, -1)
    assert user.fit.predict(np.array([[2.0, 6.0]])) == pytest.approx([1, -1], abs=0.03)
    assert user.canvas.frame == frame


def test_a_drag_refits_live_holds_the_range_and_is_one_undo_step(user):
    before, seen = user.store.project, []
    domain = user.fit.predictor.domain

    def look():
        seen.append(user.store.analysis.fit)

    user.drag(user.point(99), (12.7, 0.5), (12.9, 1.4), meanwhile=look)
    assert seen[0].predict(np.array([[12.5]])) < seen[1].predict(np.array([[12.5]]))
    assert seen[1].predictor.domain is domain
    assert user.fit.predictor.domain.high[0] == pytest.approx(12.9, abs=0.03)
    assert user.window.data.edits.text() == "edited: 1 moved"
    user.undo()
    assert user.store.project is before
    user.key(Key.Key_Z, CONTROL | SHIFT)
    assert user.point(99) == pytest.approx((12.9, 1.4), abs=0.03)


def test_right_click_removes_and_undo_covers_clear(user):
    user.click(*user.point(10), RIGHT)
    user.click(6, 1.5, RIGHT)  # nothing is there
    assert user.data.changes() == {"removed": 1}
    user.press("Clear")
    user.undo()
    assert user.data.count == 99


def test_spraying_adds_many_points_in_one_step(user):
    user.press("Spray")
    user.drag((1, -1), (2, -1), (3, -1), (4, -1))
    assert len(user.data.edited) >= 8
    assert np.abs(user.data.edited.y + 1).max() < 1
    user.undo()
    assert user.data.count == 100


def test_zoom_pan_and_fit_view(user):
    whole = user.canvas.frame
    user.wheel(user.canvas.viewport(), 3, user.pixel(2, 0.5))
    assert user.canvas.frame.right - user.canvas.frame.left < 0.7 * (whole.right - whole.left)
    assert float(user.canvas.frame.across(2.0)) == pytest.approx(float(whole.across(2.0)), abs=1)
    left = user.canvas.frame.left
    user.drag((5, 1), (4, 1))
    assert user.canvas.frame.left == pytest.approx(left + 1, abs=0.05)
    assert user.workspace.basis.frame.left == user.canvas.frame.left
    user.press("Fit view")
    assert (user.canvas.frame, user.data.count) == (whole, 100)


def test_the_wheel_over_an_axis_zooms_that_axis_alone(user):
    whole = user.canvas.frame
    user.wheel(user.canvas.viewport(), 2, user.pixel(6, whole.bottom) + QPoint(0, 14))
    frame = user.canvas.frame
    assert frame.right - frame.left == pytest.approx(0.85**2 * (whole.right - whole.left))
    assert (frame.bottom, frame.top) == pytest.approx((whole.bottom, whole.top))


def test_a_trackpad_pans_with_two_fingers_and_zooms_with_a_pinch(user):
    whole, viewport, at = user.canvas.frame, user.canvas.viewport(), QPointF(user.pixel(2, 0.5))
    moved, phase = QPoint(30, 0), Qt.ScrollPhase.ScrollUpdate
    scroll = QWheelEvent(at, at, moved, moved * 2, Qt.MouseButton.NoButton, PLAIN, phase, False)
    QApplication.sendEvent(viewport, scroll)
    panned = user.canvas.frame
    assert panned.across(2.0) == pytest.approx(whole.across(2.0) + 30, abs=0.1)
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(viewport, QNativeGestureEvent(kind, device, 2, at, at, at, 0.5, at))
    frame, across = user.canvas.frame, at.x() - user.canvas.box.scenePos().x()
    assert frame.right - frame.left < 0.7 * (whole.right - whole.left)
    assert frame.x_at(across) == pytest.approx(panned.x_at(across), abs=0.02)


def test_pyqtgraph_items_do_the_drawing_and_outlive_a_change(user):
    def items():
        return {item for item in user.canvas.scene().items() if item.isVisible()}

    before = items()
    for kind in (pg.PlotCurveItem, pg.ScatterPlotItem, pg.LegendItem):
        assert any(isinstance(item, kind) for item in before)
    user.type("Count value", "14")
    assert items() == before


def test_hovering_gives_coordinates_and_the_bell(user):
    plain = user.inked(user.canvas, LIGHT.exact)
    user.hover(4.7, 1.0)
    words = user.window.status.coordinates.text().split()
    assert [float(words[2]), float(words[5])] == pytest.approx([4.7, 1], abs=0.03)
    assert user.inked(user.canvas, LIGHT.exact) > plain + 30


def test_select_exclude_and_bring_back(user):
    user.press("Select")
    user.drag((-0.2, 1.45), (3.1, -1.4))
    assert len(user.store.view.selection) == 25
    user.press("Exclude")
    assert (user.store.fitter.final.metrics.count, user.data.changes()) == (75, {"excluded": 25})
    user.press("Include all")
    assert user.data.count == 100
    user.click(*user.point(3))
    user.click(*user.point(60), modifier=SHIFT)
    user.press("Fit only this range")
    assert user.data.count == 58
    user.type("Fit to", "100")
    assert user.data.count == 97


def test_logarithmic_axes_keep_real_units(user, table):
    x = np.geomspace(1, 1e4, 30)
    user.drop(table(x=x, y=x**0.5))
    assert user.store.view.log_x
    user.choose("Logarithmic y")
    user.press("Points")
    user.click(10, 50)
    assert user.point(30) == pytest.approx((10, 50), rel=0.03)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (2e7 + np.arange(21), np.sin(2e7 + np.arange(21))),
        ([0, 1, 2], [0, 1, 1e30]),
        ([0, 1e130, 2e130], [0, 1e-100, 3e-100]),
    ],
)
def test_the_curve_stays_drawn_with_large_values(user, table, x, y):
    user.drop(table(x=x, y=y))
    assert user.inked(user.canvas, LIGHT.exact) > 500


def test_many_points_are_a_density_image_and_can_still_be_dragged(user, table):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, 50_000)
    user.drop(table(x=np.append(x, 5), y=np.append(np.sin(x) + random.normal(0, 0.1, 50_000), 3)))
    assert user.inked(user.canvas, "#80858f") > 2000
    user.press("Points")
    user.drag((5, 3), (6, 2.5))
    assert user.point(50_000) == pytest.approx((6, 2.5), abs=0.03)
    assert user.store.fitter.final.metrics.loo_rmse == pytest.approx(0.1, abs=0.005)


def test_two_classes_are_clicked_onto_a_plane(user):
    user.press("Clear")
    user.pick("Fit", "Two classes")
    for x, y in ((-2, 0), (-1, 1), (-1, -1)):
        user.click(x, y)
    assert "one class" in user.window.results.notices.text()
    user.click(2, 0, modifier=SHIFT)
    user.press("Add class 1")
    user.click(1, 1)
    assert user.data.edited.y.tolist() == [0, 0, 0, 1, 1]
    assert user.window.results.shown("accuracy") == "100.0%"
    assert user.inked(user.canvas, LIGHT.exact) > 300
    user.pick("Basis", "Polynomial")
    assert "separation" in user.window.results.notices.text()
    user.press("Use λ = 0.001")
    assert not user.fit.separated
