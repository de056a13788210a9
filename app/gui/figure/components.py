"""The terms of a sum, or the weighted functions of a basis, drawn under its curve."""

import numpy as np

from app.gui.plots.frame import Frame
from app.gui.plots.marks import Curves, Mark
from app.gui.theme import PRINT
from app.pipeline import Analysis
from app.report.typeset import shown_form
from core.numerics.arrays import Floats

COLOUR = PRINT.faint
WIDTH = 0.9
_SAMPLES = 400


def component_values(analysis: Analysis, x: Floats | None = None) -> Floats:
    """As (components, points). Each stands on the constant term, so that peaks sit on it."""
    fit, domain = analysis.fit, analysis.fit.predictor.domain
    across = np.linspace(domain.least[0], domain.greatest[0], _SAMPLES)
    x, form = across if x is None else x, shown_form(analysis)
    varies = np.ptp(fit.predictor.parts(across[None], fit.coefficients, True, form)[1], axis=1) != 0
    parts = fit.predictor.parts(x[None], fit.coefficients, True, form)[1][varies]
    return np.asarray(parts + (fit.predict(x[None]) - parts.sum(axis=0)))


def component_curves(analysis: Analysis, frame: Frame) -> list[Mark]:
    domain = analysis.fit.predictor.domain
    x = frame.xs(domain.least[0], domain.greatest[0])
    if len(x) < 3:
        return []
    values = component_values(analysis, x)
    return [Curves(x, values, [COLOUR] * len(values), WIDTH)]
