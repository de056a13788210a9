"""One input: a curve with its bands."""

import numpy as np

from app.gui.plots import ensemble
from app.gui.plots.captions import Key
from app.gui.plots.frame import LINEAR, Extent, Frame, Scale, padded
from app.gui.plots.markers import ClassMarkers
from app.gui.plots.marks import Curve, Mark, band, edge_arrows, level_line, upright_line
from app.gui.plots.scenes.base import Scene
from app.gui.theme import PRINT, faded
from app.report.numbers import percent
from core.data.population import FormulaPopulation
from core.functions.predictor import Predictor
from core.inference.uncertainty import FEWEST_DOF, SIDES
from core.numerics.arrays import Floats

_CROWDED = 1200  # points, among which the curve needs a halo to be seen
_MOST_THRESHOLDS = 20


class CurveScene(Scene):
    def titles(self) -> tuple[str, str]:
        return self.project.names[0], self.project.mean_title

    @property
    def shows(self) -> str:
        """How the uncertainty is shown; refits need a population to draw from."""
        is_possible = self.view.uncertainty != "refits" or self.project.source.population
        return self.view.uncertainty if is_possible else "bands"

    @property
    def truth(self) -> FormulaPopulation | None:
        population = self.project.source.population
        return population if isinstance(population, FormulaPopulation) else None

    @property
    def _has_freedom(self) -> bool:
        return self.analysis is not None and self.analysis.uncertainty.dof >= FEWEST_DOF

    def scales(self) -> tuple[Scale, Scale]:
        x = self._scale(0, self.project.x_columns[0], self.view.log_x)
        return x, self._scale(1, self.project.y_column, self.view.log_y)

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        x, y = self.data_ends()
        if self.truth:
            along = np.linspace(self.truth.low, self.truth.high, 200)
            x_scale, y_scale = self.scales()
            mean = self.truth.mean(along[None])
            x = np.append(x, x_scale.to_view(along))
            y = np.append(y, y_scale.to_view(mean + SIDES * self.truth.noise))
        x_extent = padded(x, 0.03, 0.03) if np.isfinite(x).any() else (0.0, 10.0)
        return x_extent, padded(y, 0.12, 0.12) if np.isfinite(y).any() else (-2.0, 2.0)

    def backdrop(self, frame: Frame) -> list[Mark]:
        if self.analysis is None or self.shows == "refits":
            return []
        if self.shows == "posterior":
            return (
                ensemble.posterior_curves(self.analysis, self.theme, frame)
                if self._has_freedom
                else []
            )
        predictor, spacing = (
            self.analysis.fit.predictor,
            2.5 if len(self.analysis.weights) < 40 else 1,
        )
        low, high = predictor.domain.least[0], predictor.domain.greatest[0]
        x = frame.xs(low, high, spacing) if predictor.levels_off else frame.xs(spacing=spacing)
        return self.bands(frame, x, x)

    def bands(self, frame: Frame, along: Floats, x: Floats) -> list[Mark]:
        """At `x`, of shape (points,) or (points, inputs), drawn against `along`."""
        if self.analysis is None or len(along) < 2 or not self._has_freedom:
            return []
        predicted, colour, marks = self.analysis.predict_intervals(x), self.colour, []
        if self.view.prediction_band:
            marks += band(frame, along, predicted.prediction, faded(colour, 0.085))
        if self.view.confidence_band:
            marks += band(frame, along, predicted.confidence, faded(colour, 0.2))
        return marks

    def line(
        self, frame: Frame, predictor: Predictor, coefficients: Floats, colour: str
    ) -> list[Mark]:
        least, greatest = predictor.domain.least[0], predictor.domain.greatest[0]
        before, within = frame.xs(high=least), frame.xs(least, greatest)
        x = np.concatenate([before, within, frame.xs(low=greatest)])
        y = self.project.model.likelihood.mean(predictor.predict(x[None], coefficients))
        inside = slice(len(before), len(before) + len(within))
        beyond, x_in, y_in = y.copy(), x[inside], y[inside]
        beyond[inside] = np.nan
        marks: list[Mark] = [Curve(x, beyond, colour, 1.6, dashed=True), Curve(x_in, y_in, colour)]
        if self.project.data.count > _CROWDED and colour == self.colour:
            marks.insert(0, Curve(x_in, y_in, faded(self.theme.paper, 0.8), 4.6))
        if frame.for_print and colour != self.theme.descent:
            return marks
        return marks + edge_arrows(frame, x_in, y_in, colour)

    def keys(self) -> list[Key]:
        keys = super().keys() + ([Key("Truth", self.theme.truth)] if self.truth else [])
        return keys + self._fit_keys() + self._ensemble_keys() if self.analysis else keys

    def _ensemble_keys(self) -> list[Key]:
        count, colour = ensemble.CURVES, ensemble.curve_colour(self.theme)
        if self.shows == "refits":
            return [Key(f"{count} refits", colour), Key("Their mean", self.theme.text, dashed=True)]
        assert self.analysis is not None
        is_drawn = self._has_freedom and np.isfinite(self.analysis.uncertainty.scale)
        return (
            [Key(f"{count} posterior curves", colour)]
            if self.shows == "posterior" and is_drawn
            else []
        )

    def _fit_keys(self) -> list[Key]:
        bands = self.view.confidence_band + self.view.prediction_band
        return [self._line_key("Fit" if self.theme is PRINT else "Exact fit", bands)]

    def _line_key(self, text: str, bands: int) -> Key:
        assert self.analysis is not None
        if self.shows != "refits" and bands and not self._has_freedom:
            text += (
                ", too few points for bands at λ = 0"
                if self.project.spec.basis
                else ", too few points for bands"
            )
        elif self.shows == "bands" and bands and np.isfinite(self.analysis.uncertainty.scale):
            text += f", {percent(self.analysis.level)} {'bands' if bands > 1 else 'band'}"
        return Key(text, self.theme.exact)


class ProbabilityScene(CurveScene):
    """Two classes: the probability of class 1, and where it passes a half."""

    marker_type = ClassMarkers

    def scales(self) -> tuple[Scale, Scale]:
        return super().scales()[0], LINEAR

    def extent(self, frame: Frame) -> tuple[Extent, Extent]:
        return super().extent(frame)[0], (-0.1, 1.1)

    def backdrop(self, frame: Frame) -> list[Mark]:
        if self.analysis is None:
            return []
        x = frame.xs()
        scores = self.analysis.fit.predict(x[None])
        turns = np.flatnonzero(scores[:-1] * scores[1:] < 0)[:_MOST_THRESHOLDS]
        share = scores[turns] / (scores[turns] - scores[turns + 1])
        thresholds = x[turns] + share * (x[turns + 1] - x[turns])
        lines = [upright_line(frame, each, self.theme.exact) for each in thresholds.tolist()]
        return [*super().backdrop(frame), level_line(frame, 0.5, self.theme.faint), *lines]

    def _fit_keys(self) -> list[Key]:
        threshold = Key("Threshold, p = ½", self.theme.exact, dashed=True)
        return [self._line_key("Probability", self.view.confidence_band), threshold]
