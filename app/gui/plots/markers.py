"""How data points are placed and styled. These are values, so a drawing of points is memoised."""

from dataclasses import dataclass

import numpy as np

from app.gui.plots.captions import Key
from app.gui.plots.cloud import Group
from app.gui.plots.frame import Extent
from app.gui.plots.marks import Symbol
from app.gui.theme import Theme, faded
from core.data.points import Points
from core.functions.predictor import Fit
from core.models import Likelihood
from core.numerics.arrays import Floats, Mask
from core.numerics.caching import cached_on_data


@dataclass(frozen=True)
class Markers:
    """Plain dots, with their error bars."""

    theme: Theme
    size: float
    predicted_by: tuple[Fit, Likelihood] | None  # places points of three or more inputs

    def places(self, points: Points) -> tuple[Floats, Floats]:
        """The horizontal and vertical coordinates, in data units."""
        if len(points.x) <= 2:
            return points.x[0], points.y if len(points.x) == 1 else points.x[1]
        if self.predicted_by is None:
            return np.full(len(points), np.nan), points.y
        return _predicted(points, *self.predicted_by), points.y

    def keys(self, labels: tuple[str, ...]) -> list[Key]:
        return [Key("Data", Symbol(self.theme.point))]

    def groups(self, points: Points, used: Mask, left_out: Mask) -> list[Group]:
        x, y = self.places(points)
        hollow = Group(x, y, Symbol(None, self.theme.faint, self.size + 0.5), left_out)
        filled = self._styled(Group(x, y, Symbol(self.theme.point, size=self.size), used), points)
        return [hollow, filled] if left_out.any() else [filled]

    def _styled(self, group: Group, points: Points) -> Group:
        if points.sigma is None or len(points.x) > 1:
            return group
        ends = points.y - points.sigma, points.y + points.sigma
        return group._replace(sticks=(*ends, faded(self.theme.point, 0.55)), reach=points.sigma_x)


@dataclass(frozen=True)
class ShadedMarkers(Markers):
    """Coloured by y, on the scale of a surface."""

    extent: Extent

    def _styled(self, group: Group, points: Points) -> Group:
        (low, high), outlined = self.extent, Symbol(self.theme.point, "#ffffff", self.size)
        return group._replace(symbol=outlined, shades=(points.y - low) / (high - low))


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
