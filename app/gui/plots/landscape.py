"""The cost as a landscape, with descent's path across it."""

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from app.gui.jobs import Lane
from app.gui.player import Player
from app.gui.plots.captions import TOP_RIGHT, Note
from app.gui.plots.frame import Frame
from app.gui.plots.marks import (
    Area,
    Dots,
    Image,
    Mark,
    Path,
    Symbol,
    contour_lines,
    rgb_of,
    rgba,
)
from app.gui.plots.plot import Plot
from app.gui.reactive import Observable
from app.gui.shield import shielded
from app.gui.store import Store
from app.gui.theme import Theme, faded
from app.numbers import short
from app.typeset import weight_names
from core.arrays import Floats
from core.history import Run
from core.landscape import Plane
from core.objective import CrossEntropy

_LEVELS = 12
_ARROW = 30.0  # pixels


@dataclass(frozen=True, eq=False)
class _Survey:
    """A plane, chosen for one forecast and then held still."""

    plane: Plane
    titles: tuple[str, str]
    forecast: Run


@shielded
class LandscapePlot(Plot):
    pair = Observable[tuple[int, int] | None]()  # two weights; None for the path's main directions

    def __init__(self, store: Store, player: Player) -> None:
        self._survey: _Survey | None = None
        super().__init__("Landscape", partial(Lane, store.jobs))
        self._store, self._player = store, player
        self._survey_of = lru_cache(1)(_survey)
        self._pressed = QPointF()
        self._ground, self._ahead = self.layer(cached=True), self.layer(cached=True)
        self._path, self._note = self.layer(), self.layer()
        self.box.setMouseEnabled(True, True)
        self.setToolTip("Contours of the cost. Click anywhere to start descent there.")
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.redraw_with(self._draw, lazy=True)

    def _draw(self) -> None:
        forecast, analysis = self._player.forecast, self._store.analysis
        theme = self._store.view.theme
        if analysis is None or forecast is None or forecast.course.objective.size < 2:
            self._survey = None
            self.dress(theme, "", "", bare=True)
            for layer in (self._ground, self._ahead, self._path):
                layer.put()
            self._note.put(Note("A landscape needs descent on two weights or more", theme.faint))
            return
        if forecast.course is not self._player.course:
            return  # a new forecast is on its way
        survey = self._survey_of(forecast, self.pair, tuple(weight_names(analysis)))
        plane, objective = survey.plane, forecast.course.objective
        self.dress(theme, *survey.titles)
        if survey is not self._survey:
            self._survey, self.follows_data = survey, True
            self._frame_the_path()
        self._ground.set(_ground, plane, theme, slow=isinstance(objective, CrossEntropy))
        kind = "True surface" if objective.size == 2 else "Slice through the minimum"
        condition = "∞" if objective.condition == np.inf else short(objective.condition)
        note = Note(
            f"{kind} · condition number {condition}", theme.muted, TOP_RIGHT, 10, theme.paper
        )
        self._note.put(note)
        run = self._player.run
        faint = faded(theme.descent, 0.3 if run else 0.7)
        self._ahead.set(_trail, plane, forecast, None, faint)
        self._path.put(*_journey(plane, run or forecast, self._player.index, theme, self.frame))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        place, survey = self.place(event), self._survey
        clicked = (event.position() - self._pressed).manhattanLength() <= 4 and self.holds(place)
        if clicked and survey and survey.forecast.course is self._player.course:
            at = np.array([self.frame.x_at(place.x()), self.frame.y_at(place.y())])
            self._player.start_from(survey.plane.weights(at))

    def _resized(self) -> None:
        super()._resized()
        if self.follows_data:
            self._frame_the_path()

    def _frame_the_path(self) -> None:
        """With one scale on both axes, so that a round bowl looks round."""
        if self._survey is None:
            return
        plane, forecast = self._survey.plane, self._survey.forecast
        sane = np.array(forecast.costs) <= 4 * forecast.costs[0]
        places = np.vstack([_places(plane, forecast, None)[sane], plane.minimum])
        spare = 0.22 * float(np.ptp(places, axis=0).max()) or 1.0
        x, y = (
            (low - spare, high + spare)
            for low, high in zip(places.min(0), places.max(0), strict=True)
        )
        self.look_at(*self.frame.squared(x, y))


def _survey(forecast: Run, pair: tuple[int, int] | None, names: tuple[str, ...]) -> _Survey:
    objective = forecast.course.objective
    chosen = (0, 1) if objective.size == 2 else pair
    if chosen is None or chosen[0] == chosen[1] or max(chosen) >= objective.size:
        plane = Plane.of_path(objective, forecast.weights(objective))
        return _Survey(plane, ("main direction of the path", "second direction"), forecast)
    across, up = (names[index] + " (scaled)" * objective.scaling.on for index in chosen)
    return _Survey(Plane.of_weights(objective, *chosen), (across, up), forecast)


def _places(plane: Plane, run: Run, upto: int | None) -> Floats:
    return plane.place(run.weights(plane.objective, upto))


def _ground(plane: Plane, theme: Theme, frame: Frame) -> list[Mark]:
    x, y = frame.grid(9 if isinstance(plane.objective, CrossEntropy) else 3)
    depth = np.sqrt(plane.heights(x, y))  # contours at even steps of this are evenly spaced
    top = float(depth.max()) or 1.0
    low = 1 - np.sqrt(depth / top)
    colours = rgba(rgb_of(theme.exact), 0.03 + 0.36 * np.linspace(0, 1, 256) ** 1.5)
    levels = (top * (np.arange(1, _LEVELS + 1) / _LEVELS) ** 1.6).tolist()
    return [
        Image((255 * np.nan_to_num(low)).astype(np.uint8), colours, sampled=True),
        Path(*contour_lines(x, y, depth, levels), faded(theme.exact, 0.4), 0),
        Dots(plane.minimum[0], plane.minimum[1], Symbol(theme.exact, None, 9, "x")),
    ]


def _trail(plane: Plane, run: Run, upto: int | None, colour: str, frame: Frame) -> list[Mark]:
    x, y = _places(plane, run, upto).T
    return [Path(x, y, colour, 1.5), Dots(x[:40], y[:40], Symbol(colour, size=4))]


def _journey(plane: Plane, run: Run, index: int, theme: Theme, frame: Frame) -> list[Mark]:
    if run.course.objective is not plane.objective:
        return []
    record = run.records[index]
    x, y = plane.place(plane.objective.scaling.from_solve @ record.coefficients).tolist()
    marks = _trail(plane, run, index + 1, theme.descent, frame)
    downhill = -plane.place(record.moment.gradient) * [1, -1]
    length = float(np.hypot(*downhill))
    if 0 < length < np.inf and not (run.stop == "converged" and record is run.last):
        along = downhill / length
        outline = np.array(
            [(0, 0.7), (22, 0.7), (22, 4), (_ARROW, 0), (22, -4), (22, -0.7), (0, -0.7)]
        )
        across, down = (outline @ np.array([along, [-along[1], along[0]]])).T
        marks.append(Area(across + frame.across(x), down + frame.down(y), theme.text))
    return [*marks, Dots(x, y, Symbol(theme.descent, theme.paper, 10))]
