"""The interactive plot of the data and the fit."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from app.gui.plots import overlays
from app.gui.plots.captions import Note
from app.gui.plots.cloud import QUICK_POINTS
from app.gui.plots.frame import Panels, padded
from app.gui.plots.marks import Area, Dots, Symbol
from app.gui.plots.scene_plot import DescentCurve, ScenePlot
from app.gui.plots.scenes import CurveScene, GroupsScene, PanelsScene, Scene, scene_of
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import faded
from app.report.numbers import coordinate, to_place
from core.data.dataset import RowSet, used_rows
from core.data.points import Points
lazy from app.gui.plots.tools import (
    SPRAY_RADIUS,
    AddingPeak,
    ChoosingGroup,
    Gesture,
    Pointing,
    Selecting,
    Spraying,
    row_at,
)

_CURSORS = {"pan": Qt.CursorShape.OpenHandCursor, "select": Qt.CursorShape.ArrowCursor}


class Canvas(ScenePlot):
    pointed = Signal(str)  # the cursor's coordinates
    lit_row = Observable[int | None]()  # the point whose row of Φ is pointed at
    _pointer = Observable[QPointF | None]()  # while it hovers
    _selection_box = Observable[QRectF | None]()  # while it is dragged out

    def __init__(self, store: Store, player: Player) -> None:
        self.store, self._player = store, player
        super().__init__("Canvas", partial(Worker, store.jobs))
        self.box.setMouseEnabled(True, True)
        self._batch, self._guides, self._note = (
            self.layer(),
            self.layer(),
            self.layer(anchored=True),
        )
        self._hover = self.layer()
        self._gesture: Gesture | None = None
        self._press: QMouseEvent | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleDescription("The data and the fit. Arrow keys pan; plus and minus zoom.")
        store.data_replaced.connect(self._reset_for_new_data)
        self.show_all()
        self.redraw_with(self._draw)
        self.redraw_with(self._draw_hover)

    def scene_now(self) -> Scene:
        return scene_of(self.store.project, self.store.analysis, self.store.view)

    def show_all(self) -> None:
        self.follows_data = True
        self.fit_view(self.scene_now())

    def reveal(self, point: Points) -> None:
        """Show all the data, if this point is outside the view."""
        x, y = self.scene_now().markers.places(point)
        if not self.holds(QPointF(self.frame.across(x)[0], self.frame.down(y)[0])):
            self.show_all()

    def reveal_reading(self) -> None:
        """Widen the view to take in the place that is being read off."""
        x, analysis, f = self.store.view.read_at, self.store.analysis, self.frame
        if x is None or analysis is None or isinstance(f.x_scale, Panels):
            return
        across = f.x_scale.to_view(x)
        up = f.y_scale.to_view(float(analysis.predict(x)))
        if not (f.left <= across <= f.right and f.bottom <= up <= f.top):
            self.move_to(
                padded(np.r_[f.left, f.right, across], 0.03, 0.03),
                padded(np.r_[f.bottom, f.top, up]),
            )

    def show_selection_box(self, box: QRectF | None) -> None:
        self._selection_box = box

    def descending(self) -> DescentCurve | None:
        run, record = self._player.run, self._player.shown
        if run is None or record is None:
            return None
        return DescentCurve(
            run.problem.objective.fit.predictor, record.coefficients, record.state.step
        )

    def _draw(self) -> None:
        store, scene = self.store, self.scene_now()
        view, analysis = store.view, store.analysis
        if scene.scales() != (self.frame.x_scale, self.frame.y_scale):
            self.show_all()
        self.present(scene, store.pins, self.descending())

        selection = view.selection, faded(view.theme.exact, 0.3)
        batch = self._batch_rows(), faded(view.theme.descent, 0.5)
        for layer, (rows, colour) in ((self.halos, selection), (self._batch, batch)):
            if rows:
                inputs = scene.markers, store.project.data, rows, colour
                layer.set(overlays.halos, *inputs, slow=len(rows) > QUICK_POINTS)
            else:
                layer.put()
        if analysis and isinstance(scene, CurveScene):
            self._guides.set(overlays.guides, analysis, view)
        else:
            self._guides.put()
        note = Note(
            self._reason_for_no_curve(), view.theme.muted, size=15, backing=view.theme.paper
        )
        self._note.put(*[note] if note.text else [])
        self._show_cursor(None)

    def _show_cursor(self, group: int | None) -> None:
        usual = _CURSORS.get(self.store.view.tool, Qt.CursorShape.CrossCursor)
        wanted = usual if group is None else Qt.CursorShape.PointingHandCursor
        if self._gesture is None and self.viewport().cursor().shape() != wanted:
            self.viewport().setCursor(wanted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, view, project = self.place(event), self.store.view, self.store.project
        if self._gesture:
            return
        self.setFocus()
        self._pointer = None
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        inside = self.holds(place)
        group = self._group_at(place)
        edits = inside and view.tool in ("points", "spray") and project.data.inputs <= 2
        edits = edits and group is None and not isinstance(self.scene_now(), PanelsScene)
        self.follows_data = self.follows_data and not edits
        if event.button() == Qt.MouseButton.RightButton:
            row = row_at(self.scene_now(), self.frame, place) if edits else None
            if row is not None:
                self.store.edit(
                    project.with_data(project.data.removed(np.array([row]))), "Remove point"
                )
        elif event.button() != Qt.MouseButton.LeftButton:
            self._gesture = Gesture(self, place)
        elif group is not None:
            self._gesture = ChoosingGroup(self, place, group)
        elif inside and view.tool == "select":
            self._gesture = Selecting(self, place, shift)
        elif inside and view.tool == "peak":
            self._gesture = AddingPeak(self, place)
        elif edits and view.tool == "spray" and project.is_drawable:
            self._gesture = Spraying(self, place, view.label ^ shift)
        else:
            self._gesture = (
                Pointing(self, place, view.label ^ shift) if edits else Gesture(self, place)
            )

        self._press = event.clone()  # the view box gets it if a pan follows

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self.place(event)
        if self._gesture:
            self._gesture.move(place)
            if self._gesture.pans and self._gesture.dragging:
                if self._press:
                    super().mousePressEvent(self._press)
                self._press = None
                super().mouseMoveEvent(event)
        hovering = self.holds(place) and (not self._gesture or self.store.view.tool == "spray")
        group = None if self._gesture else self._group_at(place)
        hovering = hovering and group is None
        if hovering or self._pointer is not None:
            self._pointer = place if hovering else None
        self._show_cursor(group)
        if group is not None:
            self.pointed.emit(self.store.project.group_title(group))
        else:
            self.pointed.emit(self._coordinates(place) if self.holds(place) else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._gesture and self._press is None:
            super().mouseReleaseEvent(event)
        self._end_gesture()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.pointed.emit("")

    def _group_at(self, place: QPointF) -> int | None:
        """The one whose panel, or whose entry in the legend, is here."""
        scene = self.scene_now() if self.store.project.group_names else None
        if (
            isinstance(scene, PanelsScene)
            and self.holds(place)
            and self.store.view.tool != "select"
        ):
            x, y = float(self.frame.x_at(place.x())), float(self.frame.y_at(place.y()))
            return scene.group_at(x, y)
        if isinstance(scene, GroupsScene) and (key := self.key_at(place)) is not None:
            return next(iter(scene.listed_groups[key:]), None)
        return None

    def _end_gesture(self) -> None:
        gesture, self._gesture = self._gesture, None
        if gesture:
            gesture.release()

    def _reset_for_new_data(self) -> None:
        if self._gesture:
            self._gesture.dragging = True  # so that letting go is not a click on the new data
            self._end_gesture()
        self._pointer = None
        self.pointed.emit("")
        self.forget_points()
        self.setFocus()
        self.show_all()

    def _resized(self) -> None:
        super()._resized()
        if self.follows_data and self.store.project.data.inputs == 2:
            self.show_all()

    def _draw_hover(self) -> None:
        place, box, colour = self._pointer, self._selection_box, self.store.view.theme.exact
        if self.lit_row is not None:
            lit = self.store.project.data, RowSet(np.array([self.lit_row])), faded(colour, 0.55)
            self._hover.set(overlays.halos, self.scene_now().markers, *lit)
            return
        if place is None:
            outline = box and Area.box(
                box.topLeft(), box.bottomRight(), faded(colour, 0.08), colour
            )
            self._hover.put(*[outline] if outline else [])
            return
        view, analysis, scene = self.store.view, self.store.analysis, self.scene_now()
        data = scene.project.data
        picks = view.tool not in ("pan", "peak") and len(data.base.points) <= QUICK_POINTS
        if view.tool == "spray":
            ring = Symbol(None, view.theme.muted, 2 * SPRAY_RADIUS, edge_width=1)
            self._hover.put(Dots(self.frame.x_at(place.x()), self.frame.y_at(place.y()), ring))
        elif picks and (row := row_at(scene, self.frame, place)) is not None:
            rows = RowSet(np.array([row]))
            self._hover.set(overlays.halos, scene.markers, data, rows, faded(colour, 0.3))
        elif analysis and isinstance(scene, CurveScene):
            self._hover.set(overlays.bell, analysis, place, view.theme)
        else:
            self._hover.put()

    def _coordinates(self, place: QPointF) -> str:
        project, frame = self.store.project, self.frame
        x, x_next = frame.x_at(np.array([place.x(), place.x() + 1])).tolist()
        y, y_next = frame.y_at(np.array([place.y(), place.y() - 1])).tolist()
        x_step, y_step = max(x_next - x, 1e-300), max(y_next - y, 1e-300)
        if isinstance(frame.x_scale, Panels):
            return ""
        if project.data.inputs > 2:
            return f"predicted = {to_place(x, x_step)}    actual = {to_place(y, y_step)}"
        across, up = [*project.x_columns, project.y_column][:2]
        return (
            f"{across.name[:24]} = {coordinate(x, across, x_step)}    "
            f"{up.name[:24]} = {coordinate(y, up, y_step)}"
        )

    def _batch_rows(self) -> RowSet | None:
        """The mini-batch of the step that is shown."""
        run, record, analysis = self._player.run, self._player.shown, self.store.analysis
        if not (run and record and record.state.step and analysis):
            return None
        objective = run.problem.objective
        batch = run.problem.method.batch(objective, record.state.step - 1)
        if batch is None or objective is not analysis.objective:
            return None
        return RowSet(np.sort(used_rows(analysis.data)[batch[:1000]]))

    def _reason_for_no_curve(self) -> str:
        """Why there is no curve."""
        project, failure = self.store.project, self.store.fitter.failure
        if self.store.analysis or failure is None:
            return ""
        if len(project.data.base.points) or len(project.data.edited):
            return str(failure.error)
        if project.data.inputs == 2:
            return "Click to add a point\nShift-click adds one of the other class"
        return "Click anywhere to add a point\nor drop a data file here"
