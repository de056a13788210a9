"""The variable in which a fit's terms are shown, shared by the equation, table and basis plot."""

from functools import lru_cache

import numpy as np

from app.pipeline import Analysis
from core.functions.bases import Polynomial
from core.functions.bases.basis import Form
from core.functions.predictor import BIAS, Fit, LinearPredictor, Predictor
from core.numerics.arrays import Floats

MOST_DIGITS = 17
_MOST_PLAIN_DIGITS = 6
_TOLERATED_MISS = 1e-3  # of the curve's range: under a pixel


def shown_form(analysis: Analysis) -> Form:
    """Plain, but for a scaled polynomial so far from zero that its powers of x cancel."""
    predictor = analysis.fit.predictor
    if not (isinstance(predictor, LinearPredictor) and isinstance(predictor.basis, Polynomial)):
        return "plain"
    domain = predictor.domain
    far = (np.maximum(domain.least, -domain.greatest) > domain.greatest - domain.least).any()
    if far and predictor.basis.count > 1 and analysis.project.options.scale:
        return "centred" if digits_needed(analysis.fit, "plain") > _MOST_PLAIN_DIGITS else "plain"
    return "plain"


def term_names(predictor: Predictor, form: Form) -> list[str]:
    if (
        form == "centred"
        and isinstance(predictor, LinearPredictor)
        and isinstance(predictor.basis, Polynomial)
    ):
        return [BIAS] * predictor.bias + predictor.basis.term_names(predictor.domain, "z")
    return predictor.terms


def weights_in(predictor: Predictor, coefficients: Floats, form: Form) -> Floats:
    if not isinstance(predictor, LinearPredictor):
        return coefficients
    return (predictor.plain_weights if form == "plain" else predictor.shown_weights)(coefficients)


def estimates(analysis: Analysis) -> tuple[Floats, Floats]:
    """The weights and their standard errors, in the shown form."""
    fit, form = analysis.fit, shown_form(analysis)
    if form == "plain":
        return fit.weights, analysis.errors
    spread = np.hypot.reduce(
        weights_in(fit.predictor, fit.covariance_factor, form), axis=1, initial=0.0
    )
    errors = np.where(np.isnan(analysis.errors), np.nan, analysis.uncertainty.scale * spread)
    return weights_in(fit.predictor, fit.coefficients, form), errors


def parts_in(
    predictor: Predictor, x: Floats, coefficients: Floats, form: Form, weighted: bool
) -> tuple[list[int], Floats]:
    """As `Model.parts`, in this form."""
    if not isinstance(predictor, LinearPredictor) or form == predictor.basis.shown_form:
        return predictor.parts(x, coefficients, weighted)
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
        values = predictor.change(form, "solve").T @ predictor.design(x)
        if weighted:
            values *= weights_in(predictor, coefficients, form)[:, None]
    return list(range(predictor.bias, predictor.size)), values[int(predictor.bias) :]


@lru_cache(maxsize=2)
def digits_needed(fit: Fit, form: Form) -> int:
    """The fewest with which the weights give the curve; over MOST_DIGITS if none do."""
    predictor = fit.predictor
    assert isinstance(predictor, LinearPredictor)
    weights = fit.weights if form == "plain" else weights_in(predictor, fit.coefficients, form)
    x = predictor.domain.probe[:, :: predictor.domain.probe.shape[1] // 32 + 1]
    design, to_solve = predictor.design(x), predictor.change(form, "solve")
    curve = fit.coefficients @ design
    allowed = _TOLERATED_MISS * (np.ptp(curve) or np.abs(curve).max())
    for digits in range(4, MOST_DIGITS + 1):
        rounded = np.array([float(f"{weight:.{digits}g}") for weight in weights])
        with np.errstate(over="ignore", invalid="ignore"):
            if np.abs(to_solve @ rounded @ design - curve).max() <= allowed:
                return digits
    return MOST_DIGITS + 1
