"""How data points are placed and styled. These are values, so a drawing of points is memoised."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from app.gui.plots.captions import Key
from app.gui.plots.cloud import Group
from app.gui.plots.frame import Extent
from app.gui.plots.marks import Shape, Symbol
from app.gui.theme import MOST_OVERLAID, Theme, faded
from core.data.points import Points
from core.functions.predictor import Fit
from core.models import Likelihood
from core.numerics.arrays import Floats, Mask
from core.numerics.caching import cached_on_data
lazy from core.data.replicates import replicate_means

_SHAPES: tuple[Shape, ...] = ("o", "s", "t1", "d", "t", "p", "t2", "star")
_BEHIND = 0.3  # the opacity of a group's points while another is in front


@dataclass(frozen=True)
class Markers:
    """Plain dots, with their error bars."""

    theme: Theme
    size: float
    predicted_by: tuple[Fit, Likelihood] | None  # places points of three or more inputs
    means: bool  # replicates are drawn as their mean ± sd

    def places(self, points: Points) -> tuple[Floats, Floats]:
        """The horizontal and vertical coordinates, in data units."""
        if len(points.x) <= 2:
            return points.x[0], points.y if len(points.x) == 1 else points.x[1]
        if self.predicted_by is None:
            return np.full(len(points), np.nan), points.y
        return _predicted(points, *self.predicted_by), points.y

    def keys(self, labels: tuple[str, ...]) -> list[Key]:
        return [Key("Mean ± sd" if self.means else "Data", Symbol(self.theme.point))]

    def groups(self, points: Points, used: Mask, left_out: Mask) -> list[Group]:
        filled = self._filled(points, used, Symbol(self.theme.point, size=self.size))
        return [self._hollow(points, left_out), filled] if left_out.any() else [filled]

    def _hollow(self, points: Points, left_out: Mask) -> Group:
        return Group(
            *self.places(points), Symbol(None, self.theme.faint, self.size + 0.5), left_out
        )

    def _filled(self, points: Points, used: Mask, symbol: Symbol) -> Group:
        ink = faded(symbol.fill or "", 0.55 * QColor(symbol.fill or "").alphaF())
        if self.means:
            x, mean, sd = replicate_means(points.x[0][used], points.y[used])
            return Group(x, mean, symbol, sticks=(mean - sd, mean + sd, ink))
        group, bars = Group(*self.places(points), symbol, used), self._bars(points)
        return group._replace(sticks=(*bars, ink), reach=points.sigma_x) if bars else group

    def _bars(self, points: Points) -> tuple[Floats, Floats] | None:
        if points.sigma is None or len(points.x) > 1:
            return None
        return points.y - points.sigma, points.y + points.sigma


@dataclass(frozen=True)
class GroupMarkers(Markers):
    """A shape and a colour for each group; of many, only for the one in front."""

    count: int
    front: int | None

    def groups(self, points: Points, used: Mask, left_out: Mask) -> list[Group]:
        groups = [self._hollow(points, left_out)] if left_out.any() else []
        behind = [index for index in range(self.count) if index != self.front]
        if self.count > MOST_OVERLAID:
            plain = Symbol(faded(self.theme.faint, _BEHIND), size=self.size - 1)
            groups.append(Group(*self.places(points), plain, used & (points.group != self.front)))
            behind = []
        for index in behind if self.front is None else [*behind, self.front]:
            symbol = group_symbol(self.theme, index, self.size, self.front not in (None, index))
            groups.append(self._filled(points, used & (points.group == index), symbol))
        return groups


def group_symbol(theme: Theme, index: int, size: float = 7.0, is_behind: bool = False) -> Symbol:
    colour = theme.group_colour(index)
    fill = faded(colour, _BEHIND) if is_behind else colour
    return Symbol(fill, size=size, shape=_SHAPES[index % len(_SHAPES)])


@dataclass(frozen=True)
class ShadedMarkers(Markers):
    """Coloured by y, on the scale of a surface."""

    extent: Extent

    def _filled(self, points: Points, used: Mask, symbol: Symbol) -> Group:
        (low, high), outlined = self.extent, Symbol(self.theme.point, "#ffffff", self.size)
        return Group(*self.places(points), outlined, used, (points.y - low) / (high - low))


class ClassMarkers(Markers):
    """A shape and a colour for each class."""

    def keys(self, labels: tuple[str, ...]) -> list[Key]:
        names = [str(k) if name == str(k) else f"{k}: {name}" for k, name in enumerate(labels)]
        return [Key(f"Class {name}", self._symbol(k, 7.0)) for k, name in enumerate(names)]

    def groups(self, points: Points, used: Mask, left_out: Mask) -> list[Group]:
        (x, y), groups = self.places(points), []
        for label in (0, 1):
            own, symbol = points.y == label, self._symbol(label, self.size)
            if left_out.any():
                hollow = Symbol(None, symbol.fill, self.size + 0.5, symbol.shape)
                groups.append(Group(x, y, hollow, left_out & own))
            groups.append(Group(x, y, symbol, used & own))
        return groups

    def _symbol(self, label: int, size: float) -> Symbol:
        colour = self.theme.classes[label]
        return Symbol(colour, self.theme.paper, size + 1.5, "t1" if label else "o", 0.9)


@cached_on_data(1)
def _predicted(points: Points, fit: Fit, likelihood: Likelihood) -> Floats:
    return likelihood.mean(fit.predict(points.x))
