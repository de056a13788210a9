"""Two inputs: a map in colour, with contours."""

from abc import abstractmethod
from functools import cached_property, lru_cache

import numpy as np

from app.gui.plots.captions import Key, colour_bar
from app.gui.plots.frame import Extent, Frame, Scale, grid_points, padded
from app.gui.plots.markers import ClassMarkers, ShadedMarkers
from app.gui.plots.marks import Bytes, Image, Mark, Path, contour_lines, rgb_of, rgba
from app.gui.plots.scenes.base import Scene, y_range
from app.gui.theme import PRINT, Theme, faded, viridis
from core.data.domain import Domain
from core.functions.bases import Basis
from core.functions.predictor import LinearPredictor, Predictor
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data

_MAP_CELLS = 400_000  # grid points × features that a frame can afford
_BAR_ROOM = 30.0  # pixels
_LOGITS = [-2.197, -1.099, 1.099, 2.197]  # of the probabilities 0.1, 0.25, 0.75 and 0.9


class PlaneScene(Scene):
    def titles(self) -> tuple[str, str]:
        return self.project.names[0], self.project.names[1]

    def scales(self) -> tuple[Scale, Scale]:
        first, second = self.project.x_columns
        return self._scale(0, first, self.view.log_x), self._scale(1, second, self.view.log_y)

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        x, y = self.data_ends()
        return (padded(x, 0.07, 0.07), padded(y, 0.07, 0.07)) if len(x) else ((-3, 3), (-3, 3))

    def backdrop(self, frame: Frame) -> list[Mark]:
        fit = self.analysis and self.analysis.fit
        return self.map(frame, fit.predictor, fit.coefficients) if fit else []

    def map(self, frame: Frame, predictor: Predictor, coefficients: Floats) -> list[Mark]:
        x, y, scores = _scores(frame, predictor, coefficients)
        shares, colours, levels, ink = self._colouring(scores)
        cells = np.where(np.isfinite(scores), np.clip(shares, 0, 1) * 254, 255).astype(np.uint8)
        contours = Path(*contour_lines(x, y, scores, levels), ink, 0)
        return [Image(cells, colours, sampled=True), contours]

    @abstractmethod
    def _colouring(self, scores: Floats) -> tuple[Floats, Bytes, list[float], str]:
        """Each score's place from 0 to 1 among 255 colours; the contours' levels and colour."""


class SurfaceScene(PlaneScene):
    @cached_property
    def markers(self) -> ShadedMarkers:
        return ShadedMarkers(
            self.theme, super().markers.size, None, False, y_range(self.project.data.base)
        )

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        """On paper the colour bar clears the points, however small the plot is."""
        x, (low, high) = super().extent(frame)
        if not frame.for_print:
            return x, (low, high)
        highest = padded(self.data_ends()[1], 0, 0)[1]
        share = min(_BAR_ROOM / frame.height, 0.5)
        return x, (low, max(high, low + (highest - low) / (1 - share)))

    def keys(self) -> list[Key]:
        return []

    def colour_key(self, frame: Frame) -> list[Mark]:
        return colour_bar(self.project.mean_title, self.markers.extent, self.theme, frame)

    def _colouring(self, scores: Floats) -> tuple[Floats, Bytes, list[float], str]:
        low, high = self.markers.extent
        levels, colours = np.linspace(low, high, 11).tolist(), rgba(viridis()[:255], 0.82)
        return (scores - low) / (high - low), colours, levels, faded("#ffffff", 0.5)


class BoundaryScene(PlaneScene):
    marker_type = ClassMarkers

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        """Inputs of like size share one scale, so that a ring looks round."""
        x, y = super().extent(frame)
        return frame.squared(x, y) if 1 / 3 < (x[1] - x[0]) / (y[1] - y[0]) < 3 else (x, y)

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        x, y = contour_lines(*_scores(frame, predictor, coefficients), [0.0])
        inside = predictor.domain.covers(np.stack([x, y]))
        near = inside | np.roll(inside, 1) | np.roll(inside, -1)
        beyond = Path(np.where(inside, np.nan, x), y, colour, 1.5, dashed=True)
        return [beyond, Path(np.where(near, x, np.nan), y, colour, 2.4)]

    def keys(self) -> list[Key]:
        boundary = Key("Boundary" if self.theme is PRINT else "Exact boundary", self.theme.exact)
        return [*super().keys(), boundary] if self.analysis else super().keys()

    def _colouring(self, scores: Floats) -> tuple[Floats, Bytes, list[float], str]:
        shares = self.project.model.likelihood.mean(scores)
        return shares, _class_colours(self.theme), _LOGITS, faded(self.theme.text, 0.13)


@lru_cache(maxsize=2)
def _class_colours(theme: Theme) -> Bytes:
    lean = np.linspace(-1, 1, 255)
    return rgba(np.where(lean[:, None] < 0, *map(rgb_of, theme.classes)), 0.3 * np.abs(lean) ** 1.1)


def _scores(
    frame: Frame, predictor: Predictor, coefficients: Floats
) -> tuple[Floats, Floats, Floats]:
    """A grid's x and y, and the function there as (rows, columns)."""
    spacing = min(max((frame.width * frame.height * len(coefficients) / _MAP_CELLS) ** 0.5, 6), 14)
    x, y = frame.grid(spacing)
    if isinstance(predictor, LinearPredictor):
        design = _grid_design(predictor.domain, predictor.basis, frame, spacing)
        with np.errstate(over="ignore", invalid="ignore"):
            scores: Floats = coefficients @ design
    else:
        scores = predictor.predict(grid_points(x, y), coefficients)
    return x, y, scores.reshape(len(y), len(x))


@cached_on_data(4)
def _grid_design(domain: Domain, basis: Basis, frame: Frame, spacing: float) -> Floats:
    """Cached, so that a frame of descent or of a drag costs one product."""
    return LinearPredictor(basis, domain).design(grid_points(*frame.grid(spacing)))
