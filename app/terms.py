"""The variable in which a fit's terms are shown, shared by the equation, table and basis plot."""

from functools import lru_cache

import numpy as np

from app.analysis import Analysis
from core.arrays import Floats
from core.bases import Polynomial
from core.bases.basis import Form
from core.model import BIAS, Fit, LinearModel, Model

MOST_DIGITS = 17
_MOST_PLAIN_DIGITS = 6
_TOLERATED_MISS = 1e-3  # of the curve's range: under a pixel


def shown_form(analysis: Analysis) -> Form:
    """Plain, but for a scaled polynomial so far from zero that its powers of x cancel."""
    model = analysis.fit.model
    if not (isinstance(model, LinearModel) and isinstance(model.basis, Polynomial)):
        return "plain"
    span = model.span
    far = (np.maximum(span.least, -span.greatest) > span.greatest - span.least).any()
    if far and model.basis.count > 1 and analysis.project.options.scale:
        return "centred" if digits_needed(analysis.fit, "plain") > _MOST_PLAIN_DIGITS else "plain"
    return "plain"


def term_names(model: Model, form: Form) -> list[str]:
    if form == "centred" and isinstance(model, LinearModel) and isinstance(model.basis, Polynomial):
        return [BIAS] * model.bias + model.basis.term_names(model.span, "z")
    return model.terms


def weights_in(model: Model, coefficients: Floats, form: Form) -> Floats:
    if not isinstance(model, LinearModel):
        return coefficients
    return (model.plain_weights if form == "plain" else model.shown_weights)(coefficients)


def estimates(analysis: Analysis) -> tuple[Floats, Floats]:
    """The weights and their standard errors, in the shown form."""
    fit, form = analysis.fit, shown_form(analysis)
    if form == "plain":
        return fit.weights, analysis.errors
    spread = np.hypot.reduce(weights_in(fit.model, fit.spread, form), axis=1, initial=0.0)
    errors = np.where(np.isnan(analysis.errors), np.nan, analysis.uncertainty.scale * spread)
    return weights_in(fit.model, fit.coefficients, form), errors


def parts_in(
    model: Model, x: Floats, coefficients: Floats, form: Form, weighted: bool
) -> tuple[list[int], Floats]:
    """As `Model.parts`, in this form."""
    if not isinstance(model, LinearModel) or form == model.basis.shown_form:
        return model.parts(x, coefficients, weighted)
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
        values = model.change(form, "solve").T @ model.design(x)
        if weighted:
            values *= weights_in(model, coefficients, form)[:, None]
    return list(range(model.bias, model.size)), values[int(model.bias) :]


@lru_cache(maxsize=2)
def digits_needed(fit: Fit, form: Form) -> int:
    """The fewest with which the weights give the curve; over MOST_DIGITS if none do."""
    model = fit.model
    assert isinstance(model, LinearModel)
    weights = fit.weights if form == "plain" else weights_in(model, fit.coefficients, form)
    x = model.span.probe[:, :: model.span.probe.shape[1] // 32 + 1]
    design, to_solve = model.design(x), model.change(form, "solve")
    curve = fit.coefficients @ design
    allowed = _TOLERATED_MISS * (np.ptp(curve) or np.abs(curve).max())
    for digits in range(4, MOST_DIGITS + 1):
        rounded = np.array([float(f"{weight:.{digits}g}") for weight in weights])
        with np.errstate(over="ignore", invalid="ignore"):
            if np.abs(to_solve @ rounded @ design - curve).max() <= allowed:
                return digits
    return MOST_DIGITS + 1
