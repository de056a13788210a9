"""The cost as a landscape, with descent's path across it."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from app.gui.plots.captions import TOP_LEFT, Note
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Area, Dots, Image, Mark, Path, Symbol, contour_lines, rgb_of, rgba
from app.gui.plots.plot import Plot
from app.gui.state.jobs import Worker
from app.gui.state.player import Player
from app.gui.state.reactive import Observable
from app.gui.state.store import Store
from app.gui.theme import Theme, faded
from app.gui.widgets.controls import add_choice
from app.report.numbers import short
from core.descent.landscape import Plane
from core.descent.run import Run
from core.numerics.arrays import Floats

_LEVELS = 12
# Outlines in pixels, along the way that they point and across it.
_ARROW = np.array([(0, 0.7), (22, 0.7), (22, 4), (30, 0), (22, -4), (22, -0.7), (0, -0.7)])
_HEAD = np.array([(0, 0), (-9, 3.5), (-9, -3.5)])
_BEND = 0.2  # how far the arc of a step strays from its chord, over the chord's length
_ALONG = np.linspace(0, 1, 33)
_MOST_ARCS = 8
_MOST_LISTED_WEIGHTS = 40


@dataclass(frozen=True, eq=False)
class _Slice:
    """A plane, chosen for one forecast and then held still."""

    plane: Plane
    titles: tuple[str, str]
    forecast: Run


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

    def list_options(self, menu: QMenu) -> None:
        choose, problem = partial(setattr, self, "pair"), self._player.problem
        if problem is None:
            return
        add_choice(menu, "The path's two main directions", self.pair is None, partial(choose, None))
        for axis, title in enumerate(("Weight across", "Weight up")):
            submenu, kept = menu.addMenu(title), (self.pair or (0, 1))[1 - axis]
            for index, name in enumerate(problem.objective.names[:_MOST_LISTED_WEIGHTS]):
                other = int(index == 0) if kept == index else kept
                pair = (other, index) if axis else (index, other)
                add_choice(submenu, name, self.pair == pair, partial(choose, pair))

    def _draw(self) -> None:
        forecast, theme = self._player.forecast, self._store.view.theme
        if forecast is None or forecast.problem.objective.size < 2:
            self._slice = None
            self.set_axes(theme, "", "", bare=True)
            self.set_header([])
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
        note = Note(f"{kind} · condition number {condition}", theme.muted, TOP_LEFT, 10)
        self.set_header([], note, size=10)
        self._note.put()
        run = self._player.run
        faint = faded(theme.descent, 0.3 if run else 0.7)
        trail = _overshoots if objective.is_convex and forecast.is_diverging else _trail
        self._ahead.set(trail, plane, forecast, None, faint)
        shown, index = run or forecast, self._player.index
        if shown.problem.objective is objective:
            taken = trail(plane, shown, index + 1, theme.descent, self.frame)
            self._path.put(*taken, *_present(plane, shown, index, theme, self.frame))
        else:
            self._path.put()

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
        if (outline := plane.penalty_outline) is not None:
            places = np.vstack([places, outline.T])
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
    outline = plane.penalty_outline
    return [
        Image(shades.astype(np.uint8), colours, sampled=True),
        Path(*contour_lines(x, y, depth, levels.tolist()), faded(theme.exact, 0.4), 0),
        *([] if outline is None else [Path(outline[0], outline[1], theme.text, 1.5, True)]),
        Dots(plane.minimum[0], plane.minimum[1], Symbol(theme.exact, None, 9, "x")),
    ]


def _trail(plane: Plane, run: Run, upto: int | None, colour: str, frame: Frame) -> list[Mark]:
    x, y = _places(plane, run, upto).T
    return [Path(x, y, colour, 1.5), Dots(x[:40], y[:40], Symbol(colour, size=4))]


def _overshoots(plane: Plane, run: Run, upto: int | None, colour: str, frame: Frame) -> list[Mark]:
    """Steps as arrows that arc to their left: straight, they would all lie on one line."""
    places = _places(plane, run, upto)
    seen = np.flatnonzero([_is_in_view(at, frame) for at in places])
    # Where they grow slowly, a few that are spread out show it, and all would merge.
    starts = seen[seen < len(places) - 1]
    starts = starts[:: (len(starts) // _MOST_ARCS) | 1]  # odd, to have both directions
    marks: list[Mark] = [Dots(places[seen, 0], places[seen, 1], Symbol(colour, size=4))]
    for start, end in zip(places[starts], places[starts + 1], strict=True):
        chord = end - start
        left = 4 * _BEND * np.array([-chord[1], chord[0]])
        x, y = (start + np.outer(_ALONG, chord) + np.outer(_ALONG * (1 - _ALONG), left)).T
        marks.append(Path(x, y, colour, 1.5))
        if _is_in_view(end, frame):
            marks += _pointing(_HEAD, end, chord - left, colour, frame)
    return marks


def _is_in_view(at: Floats, frame: Frame) -> bool:
    return bool(0 <= frame.across(at[0]) <= frame.width and 0 <= frame.down(at[1]) <= frame.height)


def _pointing(
    outline: Floats, at: Floats, towards: Floats, colour: str, frame: Frame
) -> list[Mark]:
    """An outline in pixels, turned to point this way from this place."""
    length = float(np.hypot(*towards))
    if not 0 < length < np.inf:
        return []
    along = towards / length * [1, -1]
    across, down = (outline @ np.array([along, [-along[1], along[0]]])).T
    return [Area(across + frame.across(at[0]), down + frame.down(at[1]), colour)]


def _present(plane: Plane, run: Run, index: int, theme: Theme, frame: Frame) -> list[Mark]:
    """Where the run is, and the way downhill from there."""
    record, objective = run.records[index], plane.objective
    at = plane.project(objective.from_coefficients(record.coefficients))
    dot = Dots(float(at[0]), float(at[1]), Symbol(theme.descent, theme.paper, 10))
    if run.has_ended and run.stop != "diverged" and record is run.last:
        return [dot]
    downhill = -plane.project(objective.subgradient(record.state.weights, record.state.gradient))
    return [*_pointing(_ARROW, at, downhill, theme.text, frame), dot]
