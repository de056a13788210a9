"""What every scene has: titles, scales, markers, a legend, and marks under and over the points."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from app.document.project import Project
from app.document.table import Column
from app.gui.plots.captions import BOTTOM_LEFT, Key, Note
from app.gui.plots.cloud import dot_size
from app.gui.plots.frame import CALENDAR, LINEAR, LOG, Extent, Frame, LogWithZero, Scale, padded
from app.gui.plots.markers import Markers
from app.gui.plots.marks import Mark, Symbol
from app.gui.state.view import View
from app.gui.theme import Theme
from app.pipeline import Analysis
from core.data.dataset import BasePoints
from core.data.points import LARGEST_VALUE, Points
from core.functions.predictor import Predictor
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data


@dataclass(frozen=True)
class Scene(ABC):
    project: Project
    analysis: Analysis | None
    view: View
    marker_type: ClassVar[type[Markers]] = Markers
    shows_inputs: ClassVar[bool] = True  # and so has room for other fits, and for the fit range

    @property
    def theme(self) -> Theme:
        return self.view.theme

    @property
    def colour(self) -> str:
        """Of the fit."""
        return self.theme.exact

    @cached_property
    def markers(self) -> Markers:
        data, analysis = self.project.data, None if self.shows_inputs else self.analysis
        size = dot_size(len(data.base.points) + len(data.edited))
        means = self.view.means and data.inputs == 1 and not self.project.roles.classes
        predicted_by = (analysis.fit, analysis.model.likelihood) if analysis else None
        return self.marker_type(self.theme, size, predicted_by, means)

    @abstractmethod
    def titles(self) -> tuple[str, str]: ...

    def scales(self) -> tuple[Scale, Scale]:
        return LINEAR, LINEAR

    @abstractmethod
    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        """The view that shows all the data."""

    def backdrop(self, frame: Frame) -> list[Mark]:
        """What lies under the points."""
        return []

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        """A fit, drawn over the points."""
        return []

    def fit_lines(self, frame: Frame) -> list[Mark]:
        fit = self.analysis.fit if self.analysis else None
        return self.line(frame, fit.predictor, fit.coefficients, self.colour) if fit else []

    def keys(self) -> list[Key]:
        return self.markers.keys(self.project.labels) + self._left_out_keys()

    def colour_key(self, frame: Frame) -> list[Mark]:
        """What stands in the legend's place, where colours are a scale."""
        return []

    def _left_out_keys(self) -> list[Key]:
        rows, hollow = self.project.data.base_rows, Symbol(None, self.theme.faint, 6.5)
        return [Key("Left out", hollow)] if len(rows.excluded) or rows.fit_range else []

    def overlay(self, frame: Frame) -> list[Mark]:
        """A note of the points that a logarithmic axis has no place for."""
        logged = [axis for axis, scale in enumerate(self.scales()) if _is_logarithmic(scale)]
        hidden = sum(signs.negative for axis in logged for signs in self._signs(axis))
        text = f"{hidden:,} negative value{'s' if hidden > 1 else ''} cannot be shown on this axis"
        return [Note(text, self.theme.muted, BOTTOM_LEFT, 11, self.theme.paper)] if hidden else []

    def _scale(self, axis: int, column: Column, logarithmic: bool) -> Scale:
        if column.kind == "date" or not logarithmic:
            return linear_scale(column)
        base, edited = self._signs(axis)
        if not (base.zero or edited.zero):
            return LOG
        # From the file's own values where it has some, so that a drag does not move the axis.
        least, greatest = base.positive or edited.positive or (1.0, 10.0)
        return LogWithZero(least / 1.25, 0.1 * max(math.log10(greatest) - math.log10(least), 1))

    def _signs(self, axis: int) -> tuple[_Signs, _Signs]:
        data = self.project.data
        return _signs(data.base.points, axis), _signs(data.edited, axis)

    def data_ends(self) -> tuple[Floats, Floats]:
        """Values in view units that reach as far as the data do."""
        data, places, ends = self.project.data, self.markers.places, []
        shown = data.base_rows.shown
        pairs = zip(places(data.base.points), places(data.edited), strict=True)
        for scale, (base, edited) in zip(self.scales(), pairs, strict=True):
            seen = shown & (base >= 0) if _is_logarithmic(scale) else shown
            values = base if seen.all() else base[seen]
            extremes = [values.min(), values.max()] if len(values) else []
            ends.append(scale.to_view(np.concatenate([extremes, edited])))
        return ends[0], ends[1]


def linear_scale(column: Column) -> Scale:
    return CALENDAR if column.kind == "date" else LINEAR


@cached_on_data(1)
def y_range(base: BasePoints) -> Extent:
    return padded(base.points.y[base.usable], 0, 0)


class _Signs(NamedTuple):
    negative: int  # the count of them
    zero: bool
    positive: Extent | None


@cached_on_data(2)
def _signs(points: Points, axis: int) -> _Signs:
    values = [*points.x, points.y][axis]
    positive = values[(values > 0) & (values < LARGEST_VALUE)]
    extent = (float(positive.min()), float(positive.max())) if len(positive) else None
    return _Signs(int((values < 0).sum()), bool((values == 0).any()), extent)


def _is_logarithmic(scale: Scale) -> bool:
    return scale is LOG or isinstance(scale, LogWithZero)
