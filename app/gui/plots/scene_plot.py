"""A plot that shows a scene. `Canvas` adds mouse input to it, and `Figure` exports it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF

from app.gui.plots.captions import Key
from app.gui.plots.cloud import MOST_DOTS, QUICK_POINTS, cloud
from app.gui.plots.ensemble import refitted_curves
from app.gui.plots.frame import Frame
from app.gui.plots.markers import Markers
from app.gui.plots.marks import Area, Bars, Curve, Dots, Mark, Symbol
from app.gui.plots.plot import Plot
from app.gui.plots.scenes import CurveScene, Scene
from app.gui.plots.scenes.plane import PlaneScene
from app.gui.state.jobs import Worker
from app.gui.theme import faded
from app.pipeline import Analysis
from core.data.dataset import BaseRows, Dataset
from core.data.population import FormulaPopulation
from core.functions.predictor import Predictor
from core.numerics.arrays import Floats, Indices
lazy from app.report.pins import descriptions


@dataclass(frozen=True, eq=False)
class DescentCurve:
    predictor: Predictor
    coefficients: Floats
    step: int


class ScenePlot(Plot):
    def __init__(
        self, name: str, make_worker: Callable[[], Worker] | None = None, for_print: bool = False
    ) -> None:
        super().__init__(name, make_worker, for_print)
        self._backdrop, self._outside, self._sticks = self.layer(), self.layer(), self.layer()
        self._refits, self._truth = self.layer(), self.layer(cached=True)
        self.halos = self.layer()
        self._base_points, self._edited_points = self.layer(cached=True), self.layer()
        self._rings = self.layer()
        self._exact, self._descent = self.layer(), self.layer()
        self._overlay = self.layer(anchored=True)
        self.keys: list[Key] = []  # a figure lays out its own legend

    def fit_view(self, scene: Scene) -> None:
        self.set_range(*scene.extent(self.frame), *scene.scales())

    def present(
        self, scene: Scene, pins: Sequence[Analysis] = (), descending: DescentCurve | None = None
    ) -> None:
        theme, analysis = scene.theme, scene.analysis
        self.set_axes(theme, *scene.titles())
        self._present_points(scene)
        moving_map = descending if isinstance(scene, PlaneScene) else None
        self._backdrop.set(_backdrop, scene, moving_map)
        self._present_truth(scene)
        colours = theme.pin_colours(len(pins))
        fits = [*pins, analysis] if analysis else pins
        self._exact.set(_fits, scene, tuple(zip(pins, colours, strict=True)))
        if descending:
            self._descent.set(_descent, scene, descending)
        else:
            self._descent.put()
        if scene.view.sticks and isinstance(scene, CurveScene):
            self._sticks.set(_sticks, scene)
        else:
            self._sticks.put()
        keys = scene.keys() if scene.project.data.count else []
        if analysis and not self.frame.for_print and len(_outliers(scene)):
            self._rings.set(_rings, scene)
            keys += [Key("Outlier", _ring(scene, 3))] if keys else []
        else:
            self._rings.put()
        if scene.shows_inputs and keys:
            keys += map(Key, descriptions(fits) if pins else (), colours, strict=False)
            keys += [Key(f"Descent, step {descending.step:,}", theme.descent)] if descending else []
        self.keys = keys
        if not self.for_print:
            self.set_header(keys, *scene.colour_key(self.frame), size=12, keeps_room=True)
        self._overlay.set(_overlay, scene)

    def _present_truth(self, scene: Scene) -> None:
        curve = scene if isinstance(scene, CurveScene) else None
        if curve and curve.truth:
            self._truth.set(_truth, curve.truth, scene.theme.truth)
        else:
            self._truth.put()
        if curve and curve.analysis and curve.shows == "refits":
            self._refits.set(refitted_curves, curve.analysis, scene.theme, slow=True)
        else:
            self._refits.put()

    def _present_points(self, scene: Scene) -> None:
        # Points that a formula cannot reach are drawn as left out, like excluded ones.
        analysis, data = scene.analysis, scene.project.data
        if analysis and analysis.project.data is data and not analysis.groups:
            data = analysis.data
        many = len(data.base.points) > QUICK_POINTS
        if scene.markers.means:  # of edited points and others together
            self._base_points.set(_all_points, scene.markers, data, slow=many)
            self._edited_points.put()
        else:
            self._base_points.set(_base_points, scene.markers, data.base_rows, slow=many)
            self._edited_points.set(_edited_points, scene.markers, data)
        if data.base_rows.fit_range and scene.shows_inputs:
            self._outside.set(_outside, data.base_rows.fit_range, faded(scene.theme.muted, 0.1))
        else:
            self._outside.put()

    def forget_points(self) -> None:
        """Remove the points at once, since those of the next data may be slow to draw."""
        self._base_points.clear()
        self._refits.clear()


def _backdrop(scene: Scene, descending: DescentCurve | None, frame: Frame) -> list[Mark]:
    if descending and isinstance(scene, PlaneScene):
        return scene.map(frame, descending.predictor, descending.coefficients)
    return scene.backdrop(frame)


def _truth(population: FormulaPopulation, colour: str, frame: Frame) -> list[Mark]:
    x = frame.xs(population.low, population.high)
    return [Curve(x, population.mean(x[None]), colour, 1.6)]


def _overlay(scene: Scene, frame: Frame) -> list[Mark]:
    return [*(scene.colour_key(frame) if frame.for_print else []), *scene.overlay(frame)]


def _base_points(markers: Markers, base_rows: BaseRows, frame: Frame) -> list[Mark]:
    left_out = base_rows.shown & ~base_rows.used
    return cloud(markers.groups(base_rows.base.points, base_rows.used, left_out), frame)


def _all_points(markers: Markers, data: Dataset, frame: Frame) -> list[Mark]:
    used = np.concatenate([data.base_rows.used, data.edited_used])
    shown = np.concatenate([data.base_rows.shown, np.ones(len(data.edited), dtype=bool)])
    return cloud(markers.groups(data.base.points.joined(data.edited), used, shown & ~used), frame)


def _edited_points(markers: Markers, data: Dataset, frame: Frame) -> list[Mark]:
    if not len(data.edited):
        return []
    return cloud(markers.groups(data.edited, data.edited_used, ~data.edited_used), frame)


def _fits(scene: Scene, pins: Sequence[tuple[Analysis, str]], frame: Frame) -> list[Mark]:
    lines = (scene.line(frame, a.fit.predictor, a.fit.coefficients, colour) for a, colour in pins)
    return [mark for line in lines for mark in line] + scene.fit_lines(frame)


def _descent(scene: Scene, descending: DescentCurve, frame: Frame) -> list[Mark]:
    return scene.line(frame, descending.predictor, descending.coefficients, scene.theme.descent)


def _ring(scene: Scene, margin: float) -> Symbol:
    return Symbol(None, scene.theme.danger, scene.markers.size + margin, edge_width=1.6)


def _outliers(scene: Scene) -> Indices:
    assert scene.analysis is not None
    return np.concatenate([each.outliers for each in scene.view.shown_fits(scene.analysis)])


def _rings(scene: Scene, frame: Frame) -> list[Mark]:
    assert scene.analysis is not None
    points = scene.analysis.project.data.points(_outliers(scene)[:MOST_DOTS])
    return [Dots(*scene.markers.places(points), _ring(scene, 9))]


def _sticks(scene: Scene, frame: Frame) -> list[Mark]:
    analysis = scene.analysis
    if analysis is None or analysis.residuals is None:
        return []
    x, misses = analysis.residuals.against, analysis.residuals.values
    seen = np.flatnonzero((x >= frame.x_at(0)) & (x <= frame.x_at(frame.width)))
    if len(seen) > MOST_DOTS:
        return []
    fitted = analysis.predict(x[seen])
    return [Bars(x[seen], fitted, fitted + misses[seen], faded(scene.theme.exact, 0.6))]


def _outside(limits: tuple[float, float], colour: str, frame: Frame) -> list[Mark]:
    low, high = np.clip(np.nan_to_num(frame.across(np.array(limits))), 0, frame.width).tolist()
    return [
        Area.box(QPointF(start, 0), QPointF(end, frame.height), colour)
        for start, end in ((0, low), (high, frame.width))
    ]
