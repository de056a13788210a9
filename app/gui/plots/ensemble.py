"""Many curves in place of a band: drawn from the posterior, or refitted to fresh samples."""

import numpy as np

from app.gui.plots.frame import Frame
from app.gui.plots.marks import Curve, Curves, Mark
from app.gui.theme import Theme, faded
from app.pipeline import Analysis
from core.functions.predictor import Fit
from core.numerics.caching import cached_on_data
from core.selection.resampling import REFITS, fresh_draws, refits
lazy from core.inference.posterior import posterior_scores

CURVES = REFITS
_OPACITY, _WIDTH = 0.3, 1.0


def curve_colour(theme: Theme) -> str:
    return faded(theme.exact, _OPACITY)


def posterior_curves(analysis: Analysis, theme: Theme, frame: Frame) -> list[Mark]:
    x = frame.xs(spacing=2.5)
    scores = posterior_scores(analysis.fit, analysis.uncertainty, x[None], CURVES)
    y = analysis.model.likelihood.mean(scores)
    return [Curves(x, y, [curve_colour(theme)] * CURVES, _WIDTH)] if np.isfinite(y).any() else []


def refitted_curves(analysis: Analysis, theme: Theme, frame: Frame) -> list[Mark]:
    """With their mean."""
    domain = analysis.fit.predictor.domain
    x, fits = frame.xs(domain.least[0], domain.greatest[0], 2.5), _refits(analysis)
    if not fits or len(x) < 2:
        return []
    y = analysis.model.likelihood.mean(np.array([fit.predict(x[None]) for fit in fits]))
    mean = Curve(x, y.mean(axis=0), theme.text, 1.8, dashed=True)
    return [Curves(x, y, [curve_colour(theme)] * len(fits), _WIDTH), mean]


@cached_on_data(1)
def _refits(analysis: Analysis) -> list[Fit]:
    project, population = analysis.project, analysis.project.source.population
    assert population
    draws = fresh_draws(population, analysis.model.bias, project.names)
    return refits(analysis.model, draws, analysis.fit)
