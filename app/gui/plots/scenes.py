"""How data and fits look on the canvas: as a curve, on a plane, or as predicted against actual.

A scene is immutable, so its drawings may be made on any thread, for the screen or for a figure.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from app.document.project import Project
from app.document.table import Column
from app.gui.plots.captions import BOTTOM_LEFT, Key, Note, colour_bar
from app.gui.plots.cloud import dot_size
from app.gui.plots.frame import CALENDAR, LINEAR, LOG, Extent, Frame, LogWithZero, Scale
from app.gui.plots.markers import Markers
from app.gui.plots.marks import (
    Bytes,
    Curve,
    Image,
    Mark,
    Path,
    Symbol,
    band,
    contour_lines,
    edge_arrows,
    level_line,
    rgb_of,
    rgba,
    upright_line,
)
from app.gui.plots.plot import padded
from app.gui.state.store import View
from app.gui.theme import PRINT, Theme, faded, viridis
from app.pipeline import Analysis
from app.report.numbers import percent
from core.data.dataset import BasePoints
from core.data.domain import Domain
from core.data.points import LARGEST_VALUE, Points
from core.functions.bases import Basis
from core.functions.predictor import LinearPredictor, Predictor
from core.numerics.arrays import Floats
from core.solvers.logistic import sigmoid

_LEAST_DOF = 2  # with less freedom than this a band would fill the whole canvas
_CROWDED = 1200  # points, among which the curve needs a halo to be seen
_MAP_CELLS = 400_000  # grid points × features that a frame can afford


@dataclass(frozen=True)
class Scene(ABC):
    project: Project
    analysis: Analysis | None
    view: View

    @property
    def theme(self) -> Theme:
        return self.view.theme

    @property
    def classes(self) -> bool:
        return self.project.roles.classes

    @property
    def y_title(self) -> str:
        title = self.project.y_column.title
        return f"p({title} = {self.project.labels[1]})" if self.classes else title

    @abstractmethod
    def titles(self) -> tuple[str, str]: ...

    @abstractmethod
    def scales(self) -> tuple[Scale, Scale]: ...

    @cached_property
    def markers(self) -> Markers:
        data = self.project.data
        surface = data.inputs == 2 and not self.classes
        return Markers(
            self.theme,
            self.classes,
            dot_size(len(data.base.points) + len(data.edited)),
            _y_range(data.base) if surface else None,
            self.analysis.fit if self.analysis and data.inputs > 2 else None,
        )

    def places(self, points: Points) -> tuple[Floats, Floats]:
        return self.markers.places(points)

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        """The view that shows all the data, with room above for the legend."""
        x, y = self._ends()
        x_extent = padded(x, 0.03, 0.03) if np.isfinite(x).any() else (0.0, 10.0)
        if self.classes:
            return x_extent, (-0.1, 1.19)
        return x_extent, padded(y, 0.12, 0.24) if np.isfinite(y).any() else (-2.0, 2.0)

    def backdrop(self, frame: Frame) -> list[Mark]:
        """What lies under the points."""
        return []

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        """A fit, drawn over the points."""
        return []

    def keys(self) -> list[Key]:
        data = self.project.data
        left_out = len(data.base_rows.excluded) or data.base_rows.fit_range
        hollow = [Key("Left out", Symbol(None, self.theme.faint, 6.5))] if left_out else []
        if not self.classes:
            return [Key("Data", self.markers.symbol(0, 6.0)), *hollow]
        names = self.project.labels
        return [
            Key(f"Class {k}" + f": {name}" * (name != str(k)), self.markers.symbol(k, 7.0))
            for k, name in enumerate(names)
        ] + hollow

    def overlay(self, frame: Frame) -> list[Mark]:
        """A note of the points that a logarithmic axis has no place for."""
        logged = [axis for axis, scale in enumerate(self.scales()) if _is_logarithmic(scale)]
        hidden = sum(signs.negative for axis in logged for signs in self._signs(axis))
        text = f"{hidden:,} negative value{'s' if hidden > 1 else ''} cannot be shown on this axis"
        return [Note(text, self.theme.muted, BOTTOM_LEFT, 11, self.theme.paper)] if hidden else []

    def _scale(self, axis: int, column: Column, logarithmic: bool) -> Scale:
        if scale_of(column, logarithmic) is not LOG:
            return scale_of(column, False)
        base, edited = self._signs(axis)
        if not (base.zero or edited.zero):
            return LOG
        # From the file's own values where it has some, so that a drag does not move the axis.
        least, greatest = base.positive or edited.positive or (1.0, 10.0)
        decades = math.log10(greatest) - math.log10(least)
        return LogWithZero(least / 1.25, 0.1 * max(decades, 1))

    def _signs(self, axis: int) -> tuple["_Signs", "_Signs"]:
        data = self.project.data
        return _signs(data.base.points, axis), _signs(data.edited, axis)

    def _ends(self) -> tuple[Floats, Floats]:
        """Values in view units that reach as far as the data do."""
        data, ends = self.project.data, []
        shown = data.base_rows.shown
        pairs = zip(self.places(data.base.points), self.places(data.edited), strict=True)
        for scale, (base_rows, edited) in zip(self.scales(), pairs, strict=True):
            seen = shown & (base_rows >= 0) if _is_logarithmic(scale) else shown
            values = base_rows if seen.all() else base_rows[seen]
            reach = [values.min(), values.max()] if len(values) else []
            ends.append(scale.to_view(np.concatenate([reach, edited])))
        return ends[0], ends[1]


class _Signs(NamedTuple):
    negative: int  # how many values are
    zero: bool
    positive: Extent | None


@lru_cache(maxsize=8)
def _signs(points: Points, axis: int) -> _Signs:
    values = [*points.x, points.y][axis]
    positive = values[(values > 0) & (values < LARGEST_VALUE)]
    extent = (float(positive.min()), float(positive.max())) if len(positive) else None
    return _Signs(int((values < 0).sum()), bool((values == 0).any()), extent)


def _is_logarithmic(scale: Scale) -> bool:
    return scale is LOG or isinstance(scale, LogWithZero)


def scale_of(column: Column, logarithmic: bool) -> Scale:
    return CALENDAR if column.kind == "date" else LOG if logarithmic else LINEAR


def scene_of(project: Project, analysis: Analysis | None, view: View) -> Scene:
    kind = {1: CurveScene, 2: PlaneScene}.get(project.data.inputs, ParityScene)
    return kind(project, analysis, view)


class CurveScene(Scene):
    def titles(self) -> tuple[str, str]:
        return self.project.names[0], self.y_title

    def scales(self) -> tuple[Scale, Scale]:
        y = LINEAR if self.classes else self._scale(1, self.project.y_column, self.view.log_y)
        return self._scale(0, self.project.x_columns[0], self.view.log_x), y

    def backdrop(self, frame: Frame) -> list[Mark]:
        analysis = self.analysis
        if analysis is None:
            return []
        predictor, spacing = analysis.fit.predictor, 2.5 if len(analysis.fit.weights) < 40 else 1
        low, high = predictor.domain.least[0], predictor.domain.greatest[0]
        x = frame.xs(low, high, spacing) if predictor.levels_off else frame.xs(spacing=spacing)
        marks = self.bands(frame, x, x[None])
        if self.classes:
            across = frame.xs()
            scores = analysis.fit.predict(across[None])
            turns = np.flatnonzero(scores[:-1] * scores[1:] < 0)[:20]
            share = scores[turns] / (scores[turns] - scores[turns + 1])
            thresholds = across[turns] + share * (across[turns + 1] - across[turns])
            marks.append(level_line(frame, 0.5, self.theme.faint))
            marks += [upright_line(frame, x, self.theme.exact) for x in thresholds.tolist()]
        return marks

    def bands(self, frame: Frame, along: Floats, x: Floats) -> list[Mark]:
        if self.analysis is None or len(along) < 2 or self.analysis.uncertainty.dof < _LEAST_DOF:
            return []
        predicted, colour = self.analysis.predict(x), self.theme.exact
        bands = (
            (self.view.prediction_band, predicted.prediction, 0.085),
            (self.view.confidence_band, predicted.confidence, 0.2),
        )
        areas = (band(frame, along, ends, faded(colour, alpha)) for on, ends, alpha in bands if on)
        return [area for each in areas for area in each]

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        least, greatest = predictor.domain.least[0], predictor.domain.greatest[0]
        before, within = frame.xs(high=least), frame.xs(least, greatest)
        x = np.concatenate([before, within, frame.xs(low=greatest)])
        y = predictor.predict(x[None], coefficients)
        y = sigmoid(y) if self.classes else y
        inside = slice(len(before), len(before) + len(within))
        beyond, x_in, y_in = y.copy(), x[inside], y[inside]
        beyond[inside] = np.nan
        marks: list[Mark] = [Curve(x, beyond, colour, 1.6, dashed=True), Curve(x_in, y_in, colour)]
        if self.project.data.count > _CROWDED and colour == self.theme.exact:
            marks.insert(0, Curve(x_in, y_in, faded(self.theme.paper, 0.8), 4.6))
        if frame.for_print and colour != self.theme.descent:
            return marks
        return marks + edge_arrows(frame, x_in, y_in, colour)

    def keys(self) -> list[Key]:
        analysis, view = self.analysis, self.view
        if analysis is None:
            return super().keys()
        bands = view.confidence_band + (view.prediction_band and not self.classes)
        text = "Probability" if self.classes else "Fit" if self.theme is PRINT else "Exact fit"
        if bands and analysis.uncertainty.dof < _LEAST_DOF:
            text += ", too few points for bands"
        elif bands and np.isfinite(analysis.uncertainty.scale):
            text += f", {percent(self.project.options.level)} band{'s' * (bands > 1)}"
        threshold = [Key("Threshold, p = ½", self.theme.exact, dashed=True)] * self.classes
        return [*super().keys(), Key(text, self.theme.exact), *threshold]


class PlaneScene(Scene):
    def titles(self) -> tuple[str, str]:
        return self.project.names[0], self.project.names[1]

    def scales(self) -> tuple[Scale, Scale]:
        first, second = self.project.x_columns
        return self._scale(0, first, self.view.log_x), self._scale(1, second, self.view.log_y)

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        """Inputs of like size share one scale, so that a ring looks round."""
        x, y = (
            padded(ends, 0.07, above) if len(ends) else (-3.0, 3.0)
            for ends, above in zip(self._ends(), (0.07, 0.15), strict=True)
        )
        wide, tall = x[1] - x[0], y[1] - y[0]
        return frame.squared(x, y) if self.classes and 1 / 3 < wide / tall < 3 else (x, y)

    def backdrop(self, frame: Frame) -> list[Mark]:
        return self.map(frame, self.analysis.fit.coefficients) if self.analysis else []

    def map(
        self, frame: Frame, coefficients: Floats, predictor: Predictor | None = None
    ) -> list[Mark]:
        """The probability or the surface in colour, with contours."""
        assert self.analysis is not None
        x, y, heights = _heights(frame, predictor or self.analysis.fit.predictor, coefficients)
        if self.classes:
            shares, table = sigmoid(heights), _class_colours(self.theme)
            levels, colour = [-2.197, -1.099, 1.099, 2.197], faded(self.theme.text, 0.13)
        else:
            low, high = _y_range(self.project.data.base)
            shares, table = (heights - low) / (high - low), rgba(viridis()[:255], 0.82)
            levels, colour = np.linspace(low, high, 11).tolist(), faded("#ffffff", 0.5)
        cells = np.where(np.isfinite(heights), np.clip(shares, 0, 1) * 254, 255).astype(np.uint8)
        image = Image(cells, table, sampled=True)
        return [image, Path(*contour_lines(x, y, heights, levels), colour, 0)]

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        if not self.classes:
            return []
        x, y = contour_lines(*_heights(frame, predictor, coefficients), [0.0])
        inside = predictor.domain.covers(np.stack([x, y]))
        near = inside | np.roll(inside, 1) | np.roll(inside, -1)
        return [
            Path(np.where(inside, np.nan, x), y, colour, 1.5, dashed=True),
            Path(np.where(near, x, np.nan), y, colour, 2.4),
        ]

    def keys(self) -> list[Key]:
        if not self.classes:
            return []
        return [
            *super().keys(),
            *[Key("Boundary" if self.theme is PRINT else "Exact boundary", self.theme.exact)]
            * bool(self.analysis),
        ]

    def overlay(self, frame: Frame) -> list[Mark]:
        shades = self.markers.shades
        bar = colour_bar(self.y_title, shades, self.theme, frame) if shades else []
        return [*bar, *super().overlay(frame)]


class ParityScene(Scene):
    def titles(self) -> tuple[str, str]:
        actual = self.project.y_column.title
        if self.classes:
            return self.y_title, f"actual {actual}"
        return f"predicted {actual}", f"actual {actual}"

    def scales(self) -> tuple[Scale, Scale]:
        return LINEAR, LINEAR

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        ends = np.array(_y_range(self.project.data.base))
        return padded(ends, 0.08, 0.08), padded(ends, 0.12, 0.24)

    def backdrop(self, frame: Frame) -> list[Mark]:
        if self.classes:
            return [upright_line(frame, 0.5, self.theme.exact)]
        ends = np.array([frame.left, frame.right])
        return [Path(ends, ends, self.theme.exact, 1.6)]

    def keys(self) -> list[Key]:
        text = "Threshold, p = ½" if self.classes else "Predicted = actual"
        return [*super().keys(), Key(text, self.theme.exact, dashed=self.classes)]


@lru_cache(maxsize=2)
def _y_range(base: BasePoints) -> Extent:
    return padded(base.points.y[base.usable], 0, 0)


@lru_cache(maxsize=2)
def _class_colours(theme: Theme) -> Bytes:
    lean = np.linspace(-1, 1, 255)
    colours = np.where(lean[:, None] < 0, *map(rgb_of, theme.classes))
    return rgba(colours, 0.3 * np.abs(lean) ** 1.1)


def _heights(
    frame: Frame, predictor: Predictor, coefficients: Floats
) -> tuple[Floats, Floats, Floats]:
    spacing = max((frame.width * frame.height * len(coefficients) / _MAP_CELLS) ** 0.5, 6.0)
    x, y = frame.grid(min(spacing, 14.0))
    if isinstance(predictor, LinearPredictor):
        design = _grid_design(predictor.basis, predictor.domain, frame, min(spacing, 14.0))
        with np.errstate(over="ignore", invalid="ignore"):
            heights: Floats = coefficients @ design
    else:
        heights = predictor.predict(grid_points(x, y), coefficients)
    return x, y, heights.reshape(len(y), len(x))


@lru_cache(maxsize=6)
def _grid_design(basis: Basis, domain: Domain, frame: Frame, spacing: float) -> Floats:
    """Kept, so that a frame of descent or of a drag costs one product."""
    return LinearPredictor(basis, domain).design(grid_points(*frame.grid(spacing)))


def grid_points(x: Floats, y: Floats) -> Floats:
    return np.stack([np.tile(x, len(y)), np.repeat(y, len(x))])
