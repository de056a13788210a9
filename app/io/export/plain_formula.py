"""The fitted equation as a formula in the notation that BasisFit reads, at full precision."""

from dataclasses import replace

import numpy as np

from app.io.export.code import listing_of
from app.io.export.listing import Listing
from app.pipeline import Analysis
from core.formula import (
    Binary,
    Expression,
    Negate,
    Number,
    evaluate,
    fold,
    format_formula,
    parse_formula,
    substitute,
)
from core.formula.tokens import MOST_CHARACTERS
from core.formula.tree import with_children
from core.functions.bases import Polynomial
from core.functions.equation.predictor import EquationPredictor

_SPARE = 0.01  # of the tolerance, since the probe may miss the worst x


def as_plain_formula(analysis: Analysis) -> str:
    """One formula; or, if that would be too long to type, one after the names that it uses."""
    fit, predictor = analysis.fit, analysis.fit.predictor
    if isinstance(predictor, EquationPredictor):  # with the user's own names for the inputs
        values = dict(zip(predictor.terms, map(Number, fit.coefficients.tolist()), strict=True))
        return f"y = {_written(substitute(predictor.bound.expression, values))}"
    listing = listing_of(analysis)
    known: dict[str, Expression] = {}
    for name, value in (listing.definitions | listing.closed_forms).items():
        known[name] = substitute(value, known)
    result = "p = 1/(1 + exp(-({})))" if listing.classes else "y = {}"
    whole = _in_powers_of_x(analysis, listing) or substitute(listing.total, known)
    if len(text := result.format(_written(whole))) <= MOST_CHARACTERS:
        return text
    named = [f"{name} = {_written(value)}" for name, value in listing.definitions.items()]
    return "\n".join([*named, result.format(_written(listing.total))])


def _in_powers_of_x(analysis: Analysis, listing: Listing) -> Expression | None:
    """A polynomial of one input in plain powers, if they lose no digits that matter."""
    weights = analysis.weights
    is_curve = isinstance(analysis.model.function, Polynomial) and analysis.data.inputs == 1
    if not (is_curve and np.isfinite(weights).all()):
        return None
    terms = [
        ("+", parse_formula(f"{weight!r}" + {0: "", 1: "*x"}.get(power, f"*x^{power}")))
        for power, weight in enumerate(weights.tolist(), 0 if analysis.model.bias else 1)
        if weight
    ]
    total = replace(listing, terms=terms).total
    misses = evaluate(total, {"x": listing.probe[0]}) - analysis.fit.predict(listing.probe)
    return total if np.abs(misses).max() <= _SPARE * listing.tolerance else None


def _written(expression: Expression) -> str:
    return format_formula(fold(expression, _with_one_sign))


def _with_one_sign(node: Expression, inner: list[Expression]) -> Expression:
    """a + -2*x becomes a - 2*x."""
    if isinstance(node, Binary) and node.operator in "+-" and (opposite := _unsigned(inner[1])):
        return Binary("-" if node.operator == "+" else "+", inner[0], opposite)
    if isinstance(node, Negate) and (opposite := _unsigned(inner[0])):
        return opposite
    return with_children(node, inner)


def _unsigned(node: Expression) -> Expression | None:
    """Its negative, if it is written with a leading minus."""
    if isinstance(node, Number) and node.value < 0:
        return Number(-node.value)
    if isinstance(node, Negate):
        return node.operand
    if isinstance(node, Binary) and node.operator in "*/" and (left := _unsigned(node.left)):
        return Binary(node.operator, left, node.right)
    return None
