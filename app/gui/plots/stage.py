"""A plot that shows a scene. The canvas adds the hand to it, and a figure prints it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from app.analysis import Analysis
from app.gui.jobs import Lane
from app.gui.plots.captions import Key, Legend
from app.gui.plots.cloud import MOST_DOTS, QUICK_POINTS, cloud
from app.gui.plots.frame import Frame
from app.gui.plots.marks import Mark, Shade, Sticks
from app.gui.plots.plot import Plot
from app.gui.plots.scenes import CurveScene, ParityScene, PlaneScene, Scene
from app.gui.theme import faded
from app.numbers import short
from core.arrays import Floats
from core.model import Model


class Descending(NamedTuple):
    model: Model
    coefficients: Floats
    step: int


def pin_label(pin: Analysis) -> str:
    lam = f", λ {short(pin.fit.lam, 2)}" if pin.fit.lam else ""
    return pin.project.choice.describe() + lam


class Stage(Plot):
    def __init__(
        self, name: str, make_lane: Callable[[], Lane] | None = None, for_print: bool = False
    ) -> None:
        super().__init__(name, make_lane, for_print)
        self._backdrop, self._outside, self._sticks = self.layer(), self.layer(), self.layer()
        self.halos = self.layer()
        self._standing, self._placed = self.layer(cached=True), self.layer()
        self._pins, self._exact, self._descent = self.layer(), self.layer(), self.layer()
        self._legend = self.layer()

    def fit_view(self, scene: Scene) -> None:
        self.look_at(*scene.extent(self.frame), *scene.scales())

    def present(
        self, scene: Scene, pins: Sequence[Analysis] = (), descending: Descending | None = None
    ) -> None:
        theme, analysis, view = scene.theme, scene.analysis, scene.view
        fit = analysis.fit if analysis else None
        self.dress(theme, *scene.titles())
        self._present_points(scene)

        self._exact.keep_picture(bool(descending))
        self._backdrop.keep_picture(bool(descending) and not isinstance(scene, PlaneScene))
        if descending and analysis and isinstance(scene, PlaneScene):
            self._backdrop.set(lambda f: scene.map(f, descending.coefficients, descending.model))
        else:
            bands = view.confidence_band, view.prediction_band
            self._backdrop.set(scene.backdrop, (analysis, theme, bands, type(scene)))
        self._exact.set(
            partial(_fits, scene, [analysis], [theme.exact]) if analysis else None, (fit, theme)
        )
        self._descent.set(descending and (lambda f: scene.line(f, *descending[:2], theme.descent)))
        colours = theme.pin_colours(len(pins))
        self._pins.set(partial(_fits, scene, pins, colours) if pins else None, (*pins, theme))
        sticks = view.sticks and isinstance(scene, CurveScene)
        self._sticks.set(partial(_sticks, scene) if sticks else None, (sticks, analysis, theme))

        keys = scene.keys() if scene.project.data.count else []
        if not isinstance(scene, ParityScene) and keys:
            keys += [Key(pin_label(pin), colour) for pin, colour in zip(pins, colours, strict=True)]
            keys += [Key(f"Descent, step {descending.step:,}", theme.descent)] if descending else []
        self._legend.put(Legend(keys, theme), *scene.overlay())

    def _present_points(self, scene: Scene) -> None:
        # Points that a formula cannot reach are drawn as left out, like excluded ones.
        analysis, data = scene.analysis, scene.project.data
        data = analysis.data if analysis and analysis.project.data is data else data
        standing, placed = data.standing, data.placed
        moves_with = analysis and analysis.fit if isinstance(scene, ParityScene) else None
        looks = scene.theme, scene.dot_size, moves_with

        def draw_standing(frame: Frame) -> list[Mark]:
            left_out = standing.shown & ~standing.used
            return cloud(scene.groups(standing.base.points, standing.used, left_out), frame)

        def draw_placed(frame: Frame) -> list[Mark]:
            return cloud(scene.groups(placed, data.placed_used, ~data.placed_used), frame)

        many = len(standing.base.points) > QUICK_POINTS
        self._standing.set(draw_standing, (standing, looks), slow=many)
        self._placed.set(draw_placed if len(placed) else None, (data, looks))
        limits, colour = standing.fit_range, faded(scene.theme.muted, 0.1)
        shaded = limits and not isinstance(scene, ParityScene)
        self._outside.set(
            partial(_outside, limits, colour) if limits and shaded else None, (limits, colour)
        )

    def forget_points(self) -> None:
        """Other data are coming: the old picture must not linger while theirs is made."""
        self._standing.set(None)


def _fits(scene: Scene, fits: Sequence[Analysis], colours: list[str], frame: Frame) -> list[Mark]:
    return [
        mark
        for each, colour in zip(fits, colours, strict=True)
        for mark in scene.line(frame, each.fit.model, each.fit.coefficients, colour)
    ]


def _sticks(scene: Scene, frame: Frame) -> list[Mark]:
    analysis = scene.analysis
    if analysis is None or analysis.residuals is None:
        return []
    x, misses = analysis.residuals.against, analysis.residuals.values
    seen = np.flatnonzero((x >= frame.x_at(0)) & (x <= frame.x_at(frame.width)))
    if len(seen) > MOST_DOTS:
        return []
    fitted = analysis.predict(x[None, seen]).y
    return [Sticks(x[seen], fitted, fitted + misses[seen], faded(scene.theme.exact, 0.6))]


def _outside(limits: tuple[float, float], colour: str, frame: Frame) -> list[Mark]:
    low, high = np.clip(np.nan_to_num(frame.across(np.array(limits))), 0, frame.width).tolist()
    return [
        Shade.box(QPointF(start, 0), QPointF(end, frame.height), colour)
        for start, end in ((0, low), (high, frame.width))
    ]
