"""The cost as a landscape, with descent's path across it."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from app.gui.plots.captions import TOP_RIGHT, Note
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Area, Dots, Image, Mark, Path, Symbol, contour_lines, rgb_of, rgba
from app.gui.plots.plot import Plot
from app.gui.shield import shielded
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import Theme, faded
from app.report.numbers import short
from core.descent.landscape import Plane
from core.descent.run import Run
from core.numerics.arrays import Floats

_LEVELS = 12
_ARROW = 30.0  # pixels


@dataclass(frozen=True, eq=False)
class _Slice:
    """A plane, chosen for one forecast and then held still."""

    plane: Plane
    titles: tuple[str, str]
    forecast: Run


@shielded
class LandscapePlot(Plot):
    pair = Observable[tuple[int, int] | None]()  # two weights; None for the path's main directions

    def __init__(self, store: Store, player: Player) -> None:
        self._slice: _Slice | None = None
        super().__init__("Landscape", partial(Worker, store.jobs))
        self._store, self._player = store, player
        self._slice_of = lru_cache(1)(_slice)
        self._pressed = QPointF()
        self._contours, self._ahead = self.layer(cached=True), self.layer(cached=True)
        self._path, self._note = self.layer(), self.layer()
        self.box.setMouseEnabled(True, True)
        self.setToolTip("Contours of the cost. Click anywhere to start descent there.")
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.redraw_with(self._draw, lazy=True)

    def _draw(self) -> None:
        forecast, theme = self._player.forecast, self._store.view.theme
        if forecast is None or forecast.problem.objective.size < 2:
            self._slice = None
            self.set_axes(theme, "", "", bare=True)
            for layer in (self._contours, self._ahead, self._path):
                layer.put()
            self._note.put(Note("A landscape needs descent on two weights or more", theme.faint))
            return
        if forecast.problem is not self._player.problem:
            return  # a new forecast is on its way
        plane_slice = self._slice_of(forecast, self.pair)
        plane, objective = plane_slice.plane, forecast.problem.objective
        self.set_axes(theme, *plane_slice.titles)
        if plane_slice is not self._slice:
            self._slice, self.follows_data = plane_slice, True
            self._frame_the_path()
        self._contours.set(_contours, plane, theme, slow=not objective.is_quadratic)
        kind = "True surface" if objective.size == 2 else "Slice through the minimum"
        condition = "∞" if objective.condition == np.inf else short(objective.condition)
        note = Note(
            f"{kind} · condition number {condition}", theme.muted, TOP_RIGHT, 10, theme.paper
        )
        self._note.put(note)
        run = self._player.run
        faint = faded(theme.descent, 0.3 if run else 0.7)
        self._ahead.set(_trail, plane, forecast, None, faint)
        self._path.put(*_progress(plane, run or forecast, self._player.index, theme, self.frame))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        place, plane_slice = self.place(event), self._slice
        clicked = (event.position() - self._pressed).manhattanLength() <= 4 and self.holds(place)
        if clicked and plane_slice and plane_slice.forecast.problem is self._player.problem:
            at = np.array([self.frame.x_at(place.x()), self.frame.y_at(place.y())])
            self._player.start_from(plane_slice.plane.weights(at))

    def _resized(self) -> None:
        super()._resized()
        if self.follows_data:
            self._frame_the_path()

    def _frame_the_path(self) -> None:
        """With one scale on both axes, so that a round bowl looks round."""
        if self._slice is None:
            return
        plane, forecast = self._slice.plane, self._slice.forecast
        sane = np.array(forecast.costs) <= 4 * forecast.costs[0]
        places = np.vstack([_places(plane, forecast, None)[sane], plane.minimum])
        # On a whole surface that is not convex, the room is for its other minima.
        share = 0.22 if plane.objective.is_convex else 1.8 if plane.objective.size == 2 else 0.7
        spare = share * float(np.ptp(places, axis=0).max()) or 1.0
        x, y = (
            (low - spare, high + spare)
            for low, high in zip(places.min(0), places.max(0), strict=True)
        )
        self.set_range(*self.frame.squared(x, y))


def _slice(forecast: Run, pair: tuple[int, int] | None) -> _Slice:
    objective = forecast.problem.objective
    # Local minima lie along a nonlinear weight, so it gets the longer axis.
    across_first = (1, 0) if objective.nonlinear_names == objective.names[1:] else (0, 1)
    chosen = across_first if objective.size == 2 else pair
    if chosen is None or chosen[0] == chosen[1] or max(chosen) >= objective.size:
        plane = Plane.of_path(objective, forecast.weights(objective))
        return _Slice(plane, ("main direction of the path", "second direction"), forecast)
    suffix = objective.scaling_name and f" ({objective.scaling_name})"
    across, up = (objective.names[index] + suffix for index in chosen)
    return _Slice(Plane.of_weights(objective, *chosen), (across, up), forecast)


def _places(plane: Plane, run: Run, upto: int | None) -> Floats:
    return plane.project(run.weights(plane.objective, upto))


def _contours(plane: Plane, theme: Theme, frame: Frame) -> list[Mark]:
    objective = plane.objective
    x, y = frame.grid(3 if objective.is_quadratic else 9 if objective.is_convex else 4)
    heights = plane.heights(x, y)
    depth = np.sqrt(np.maximum(heights, 0))  # contours at even steps of this are evenly spaced
    known = depth[np.isfinite(depth)] if np.isfinite(depth).any() else np.zeros(1)
    shares = (np.arange(1, _LEVELS + 1) / _LEVELS) ** 1.6
    if objective.is_convex:
        top = float(known.max()) or 1.0
        levels, high = top * shares, np.sqrt(depth / top)
    else:  # by rank, so that neither a pole nor a deep basin hides the shallow ones
        levels = np.quantile(known, shares)
        high = np.sqrt(np.searchsorted(np.sort(known), depth) / len(known))
    shades = np.where(np.isfinite(depth), 254 * (1 - high), 255)  # 255 is clear
    colours = rgba(rgb_of(theme.exact), 0.03 + 0.36 * np.linspace(0, 1, 255) ** 1.5)
    return [
        Image(shades.astype(np.uint8), colours, sampled=True),
        Path(*contour_lines(x, y, depth, levels.tolist()), faded(theme.exact, 0.4), 0),
        Dots(plane.minimum[0], plane.minimum[1], Symbol(theme.exact, None, 9, "x")),
    ]


def _trail(plane: Plane, run: Run, upto: int | None, colour: str, frame: Frame) -> list[Mark]:
    x, y = _places(plane, run, upto).T
    return [Path(x, y, colour, 1.5), Dots(x[:40], y[:40], Symbol(colour, size=4))]


def _progress(plane: Plane, run: Run, index: int, theme: Theme, frame: Frame) -> list[Mark]:
    if run.problem.objective is not plane.objective:
        return []
    record = run.records[index]
    x, y = plane.project(plane.objective.from_coefficients(record.coefficients)).tolist()
    marks = _trail(plane, run, index + 1, theme.descent, frame)
    downhill = -plane.project(record.state.gradient) * [1, -1]
    length = float(np.hypot(*downhill))
    if 0 < length < np.inf and not (
        run.has_ended and run.stop != "diverged" and record is run.last
    ):
        along = downhill / length
        outline = np.array(
            [(0, 0.7), (22, 0.7), (22, 4), (_ARROW, 0), (22, -4), (22, -0.7), (0, -0.7)]
        )
        across, down = (outline @ np.array([along, [-along[1], along[0]]])).T
        marks.append(Area(across + frame.across(x), down + frame.down(y), theme.text))
    return [*marks, Dots(x, y, Symbol(theme.descent, theme.paper, 10))]
