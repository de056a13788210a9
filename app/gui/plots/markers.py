"""How data points are placed and styled. It is a value, so a drawing of points can be memoised."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.gui.plots.cloud import Group
from app.gui.plots.frame import Extent
from app.gui.plots.marks import Shape, Symbol
from app.gui.theme import Theme, faded
from core.data.points import Points
from core.functions.predictor import Fit
from core.numerics.arrays import Floats, Mask
from core.solvers.logistic import sigmoid


@dataclass(frozen=True)
class Markers:
    theme: Theme
    classes: bool
    size: float
    shades: Extent | None = None  # the range of y that colours the points of a surface
    fit: Fit | None = None  # places points of three or more inputs, at their predictions

    def places(self, points: Points) -> tuple[Floats, Floats]:
        """The horizontal and vertical coordinates, in data units."""
        if len(points.x) <= 2:
            return points.x[0], points.y if len(points.x) == 1 else points.x[1]
        if self.fit is None:
            return np.full(len(points), np.nan), points.y
        return _predicted(self.fit, points, self.classes), points.y

    def symbol(self, label: int, size: float) -> Symbol:
        if not self.classes:
            return Symbol(self.theme.point, size=size)
        shape: Shape = "t1" if label else "o"
        return Symbol(self.theme.classes[label], self.theme.paper, size + 1.5, shape, 0.9)

    def groups(self, points: Points, used: Mask, left_out: Mask) -> list[Group]:
        x, y = self.places(points)
        groups = []
        for label in (0, 1) if self.classes else (0,):
            own, symbol = points.y == label if self.classes else True, self.symbol(label, self.size)
            if left_out.any():
                edge = symbol.fill if self.classes else self.theme.faint
                hollow = Symbol(None, edge, self.size + 0.5, symbol.shape)
                groups.append(Group(x, y, hollow, left_out & own))
            groups.append(self._decorated(Group(x, y, symbol, used & own), points))
        return groups

    def _decorated(self, group: Group, points: Points) -> Group:
        if self.shades:
            low, high = self.shades
            outlined = Symbol(self.theme.point, "#ffffff", self.size)
            return group._replace(symbol=outlined, shades=(points.y - low) / (high - low))
        if points.sigma is None or len(points.x) > 1:
            return group
        ends = points.y - points.sigma, points.y + points.sigma
        return group._replace(sticks=(*ends, faded(self.theme.point, 0.55)))


@lru_cache(maxsize=2)
def _predicted(fit: Fit, points: Points, classes: bool) -> Floats:
    scores = fit.predict(points.x)
    return sigmoid(scores) if classes else scores
