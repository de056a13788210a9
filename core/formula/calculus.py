"""Exact derivatives of formulas, and the rounding error that follows from them."""

import sys
from functools import cache, reduce

import numpy as np

from core.formula.evaluation import Values, evaluate, operation
from core.formula.parser import parse_formula
from core.formula.tree import (
    ONE,
    ZERO,
    Binary,
    Call,
    Expression,
    Name,
    Negate,
    Number,
    children,
    fold,
    with_children,
)
from core.numerics.arrays import EPSILON, Floats

# The partial derivatives of each operation f(u) or f(u, v).
_PARTIALS = {
    "+": "1; 1",
    "-": "1; -1",
    "*": "v; u",
    "/": "1/v; -f/v",
    # The floor under u makes the slope of 0^v zero, not 0 × ∞.
    "^": f"v*u^(v - 1); f*log(max(u, {sys.float_info.min}))",
    "exp": "f",
    "log": "1/u",
    "log10": "1/(u*log(10))",
    "log2": "1/(u*log(2))",
    "sqrt": "0.5/f",
    "sin": "cos(u)",
    "cos": "-sin(u)",
    "tan": "1 + f^2",
    "asin": "1/sqrt(1 - u^2)",
    "acos": "-1/sqrt(1 - u^2)",
    "atan": "1/(1 + u^2)",
    "sinh": "cosh(u)",
    "cosh": "sinh(u)",
    "tanh": "1/cosh(u)^2",
    "asinh": "1/sqrt(u^2 + 1)",
    "acosh": "1/sqrt(u^2 - 1)",
    "erf": "2/sqrt(pi)*exp(-u^2)",
    "erfc": "-2/sqrt(pi)*exp(-u^2)",
    "abs": "2*step(u) - 1",
    "min": "step(v - u); 1 - step(v - u)",
    "max": "step(u - v); 1 - step(u - v)",
    "fmod": "1; (f - u)/v",
    "step": "0",
}


def derivative(expression: Expression, name: str) -> Expression:
    def chain_rule(node: Expression, inner: list[Expression]) -> Expression:
        if all(change == ZERO for change in inner):
            return ONE if node == Name(name) else ZERO
        paths = zip(_partials(node), inner, strict=True)
        return reduce(_plus, (_times(partial, change) for partial, change in paths))

    return fold(expression, chain_rule)


def simplified(expression: Expression) -> Expression:
    """Without its sums with 0 and its products with 0 and 1."""
    return fold(expression, _rebuilt)


def rounding_error(expression: Expression, values: Values) -> Floats:
    """A first-order bound on the error from rounding every number and operation."""

    def with_error(node: Expression, inner: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
        arguments = [value for value, _ in inner]
        value = operation(node)(*arguments) if inner else evaluate(node, values)
        error = EPSILON / 2 * np.abs(value)
        known = {"f": value, **dict(zip("uv", arguments, strict=False))}
        for partial, (_, inherited) in zip(_rules(node), inner, strict=False):
            propagated = np.abs(evaluate(partial, known)) * inherited
            error = error + np.where(np.isfinite(propagated), propagated, 0.0)
        return value, error

    with np.errstate(all="ignore"):
        return fold(expression, with_error)[1]


def _rules(node: Expression) -> list[Expression]:
    if isinstance(node, Binary):
        return _parsed(node.operator)
    return _parsed(node.function) if isinstance(node, Call) else [Negate(ONE)]


@cache
def _parsed(name: str) -> list[Expression]:
    return [parse_formula(partial) for partial in _PARTIALS[name].split(";")]


def _partials(node: Expression) -> list[Expression]:
    known = {"f": node, **dict(zip("uv", children(node), strict=False))}

    def filled(part: Expression, new: list[Expression]) -> Expression:
        return known.get(part.name, part) if isinstance(part, Name) else _rebuilt(part, new)

    return [fold(rule, filled) for rule in _rules(node)]


def _rebuilt(node: Expression, new: list[Expression]) -> Expression:
    match with_children(node, new):
        case Binary("+", left, right):
            return _plus(left, right)
        case Binary("*", left, right):
            return _times(left, right)
        case Binary("-", Number(left), Number(right)):
            return Number(left - right)
        case Negate(Number(0)) | Binary("/", Number(0), _):
            return ZERO
        case Binary("^", base, Number(1)):
            return base
        case other:
            return other


def _plus(left: Expression, right: Expression) -> Expression:
    if left == ZERO:
        return right
    return left if right == ZERO else Binary("+", left, right)


def _times(left: Expression, right: Expression) -> Expression:
    if ZERO in (left, right):
        return ZERO
    if left == ONE:
        return right
    return left if right == ONE else Binary("*", left, right)
