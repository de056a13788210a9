"""What a press, a drag and a release do on the canvas, for each tool."""

from dataclasses import replace
from typing import Protocol

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer

from app.gui.plots.cloud import MOST_DOTS
from app.gui.plots.frame import Frame
from app.gui.plots.scenes import Scene
from app.gui.state.store import Store
from core.data.dataset import RowSet
from core.data.points import Points
from core.functions.equation import Equation
from core.functions.equation.peaks import with_peak
from core.numerics.arrays import Floats, Indices

REACH = 7.0  # pixels within which a press takes hold of a point
SPRAY_RADIUS = 22.0
_PEAK_WIDTH = 12.0  # pixels, at which a first peak starts
_SLACK = 4.0  # pixels that a click may slip before it is a drag


def rows_within(scene: Scene, frame: Frame, box: QRectF) -> tuple[Indices, Floats]:
    """The rows drawn inside a box of pixels, and their pixels as two rows."""
    left, right = frame.x_at(np.array([box.left(), box.right()]))
    top, bottom = frame.y_at(np.array([box.top(), box.bottom()]))
    data, rows, pixels = scene.project.data, [], []
    for points in (data.base.points, data.edited):
        x, y = scene.markers.places(points)
        found = np.flatnonzero((x >= left) & (x <= right))
        found = found[(y[found] >= bottom) & (y[found] <= top)]
        found = found if points is data.edited else found[data.base_rows.shown[found]]
        rows.append(data.edited_rows[found] if points is data.edited else found)
        pixels.append([frame.across(x[found]), frame.down(y[found])])
    return np.concatenate(rows), np.hstack(pixels)


def row_at(scene: Scene, frame: Frame, place: QPointF) -> int | None:
    reach = QPointF(REACH, REACH)
    rows, pixels = rows_within(scene, frame, QRectF(place - reach, place + reach))
    distances = np.hypot(pixels[0] - place.x(), pixels[1] - place.y())
    return int(rows[distances.argmin()]) if (distances <= REACH).any() else None


class Surface(Protocol):
    """What a gesture needs of the canvas."""

    store: Store

    @property
    def frame(self) -> Frame: ...
    def scene_now(self) -> Scene: ...
    def holds(self, place: QPointF) -> bool: ...
    def show_selection_box(self, box: QRectF | None) -> None: ...


class Gesture:
    """From a press to its release. On its own it leaves the drag to the view box."""

    pans = True

    def __init__(self, canvas: Surface, place: QPointF) -> None:
        self.canvas, self.store = canvas, canvas.store
        self.start = self.last = place
        self.dragging = False

    def move(self, place: QPointF) -> None:
        self.dragging = self.dragging or (place - self.start).manhattanLength() > _SLACK
        if self.dragging:
            self.drag(place)
            self.last = place

    def release(self) -> None:
        if not self.dragging:
            self.click()
        self.store.end_gesture()

    def drag(self, place: QPointF) -> None:
        pass

    def click(self) -> None:
        pass

    def points_at(self, across: Floats, down: Floats, label: float) -> Points:
        frame, project = self.canvas.frame, self.store.project
        x, y = frame.x_at(across), frame.y_at(down)
        if project.data.inputs == 2:
            return Points(np.stack([x, y]), np.full(len(x), label))
        return Points(x[None], (y > 0.5) * 1.0 if project.roles.classes else y)

    def add(self, across: Floats, down: Floats, label: int, name: str) -> None:
        points, project = self.points_at(across, down, label), self.store.project
        data = project.data.added(points.x, points.y, self.store.front_group)
        self.store.edit(project.with_data(data), name)


class Pointing(Gesture):
    """A click adds a point. A drag moves the point under it, or else the view."""

    def __init__(self, canvas: Surface, place: QPointF, label: int) -> None:
        super().__init__(canvas, place)
        self._label = label
        self._row = row_at(canvas.scene_now(), canvas.frame, place)
        self._offset: QPointF | None = None
        self.pans = self._row is None

    def drag(self, place: QPointF) -> None:
        project, frame = self.store.project, self.canvas.frame
        if self._row is None:
            return
        point = project.data.point(self._row)
        if self._offset is None:
            x, y = self.canvas.scene_now().markers.places(point)
            self._offset = QPointF(frame.across(x)[0], frame.down(y)[0]) - self.start
            self.store.begin_gesture()
            self.store.fitter.hold_domain()
        to = place + self._offset
        across, down = np.clip([[to.x()], [to.y()]], 0, [[frame.width], [frame.height]])
        moved = replace(
            self.points_at(across, down, float(point.y[0])),
            sigma=point.sigma,
            sigma_x=point.sigma_x,
        )
        self.store.edit(project.with_data(project.data.moved(self._row, moved)), "Move point")

    def click(self) -> None:
        project = self.store.project
        # In a dense cloud there is always a point under the cursor.
        if project.is_drawable and (self._row is None or project.data.count > MOST_DOTS):
            self.add(
                np.array([self.start.x()]), np.array([self.start.y()]), self._label, "Add point"
            )


class ChoosingGroup(Gesture):
    def __init__(self, canvas: Surface, place: QPointF, group: int) -> None:
        super().__init__(canvas, place)
        self._group = group

    def click(self) -> None:
        self.store.toggle_group(self._group)


class AddingPeak(Gesture):
    def click(self) -> None:
        project, analysis = self.store.project, self.store.fitter.current
        equation, frame = project.spec.function, self.canvas.frame
        if analysis and isinstance(equation, Equation) and project.data.inputs == 1:
            x, beside = frame.x_at(self.start.x() + np.array([0, _PEAK_WIDTH])).tolist()
            height = float(frame.y_at(self.start.y())) - float(analysis.predict(x))
            values = dict(zip(analysis.terms, analysis.weights.tolist(), strict=True))
            changed = with_peak(equation, project.names, values, (height, x, beside - x))
            self.store.edit(project.with_spec(replace(project.spec, function=changed)), "Add peak")


class Spraying(Gesture):
    pans = False

    def __init__(self, canvas: Surface, place: QPointF, label: int) -> None:
        super().__init__(canvas, place)
        self._label, self._random = label, np.random.default_rng()
        self._timer = QTimer(self.store, interval=45)
        self._timer.timeout.connect(self._spray_once)
        self._timer.start()
        self.store.begin_gesture()
        self._spray_once()

    def move(self, place: QPointF) -> None:
        far = (place - self.start).manhattanLength() > SPRAY_RADIUS
        self.last = place
        if far:
            self._spray_once()

    def release(self) -> None:
        self._timer.stop()
        self._timer.deleteLater()
        super().release()

    def _spray_once(self) -> None:
        self.start = self.last
        if self.canvas.holds(self.last):
            across, down = self._random.normal(0, SPRAY_RADIUS / 2, (2, 2))
            self.add(across + self.last.x(), down + self.last.y(), self._label, "Spray")


class Selecting(Gesture):
    pans = False

    def __init__(self, canvas: Surface, place: QPointF, extends: bool) -> None:
        super().__init__(canvas, place)
        self._kept = self.store.view.selection if extends else RowSet()

    def drag(self, place: QPointF) -> None:
        self.canvas.show_selection_box(QRectF(self.start, place))

    def click(self) -> None:
        row = row_at(self.canvas.scene_now(), self.canvas.frame, self.start)
        rows = np.array([] if row is None else [row], dtype=np.int64)
        toggled = self._kept.minus(rows) if self._kept.holds(rows).any() else self._kept.plus(rows)
        self.store.set_view(selection=toggled)

    def release(self) -> None:
        if self.dragging:
            box = QRectF(self.start, self.last).normalized()
            rows, _ = rows_within(self.canvas.scene_now(), self.canvas.frame, box)
            self.canvas.show_selection_box(None)
            self.store.set_view(selection=self._kept.plus(rows))
        super().release()
