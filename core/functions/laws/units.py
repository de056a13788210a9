"""The units of a law's parameters and derived quantities, by dimensional analysis."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from core.formula import (
    Binary,
    Call,
    Expression,
    Name,
    Number,
    declared_result,
    derivative,
    fold,
    names_in,
    parse_formula,
)
from core.functions.laws.law import Law, baseline
from core.numerics.arrays import Floats

_KEEPS_UNITS = ("abs", "min", "max")


class Dimension(NamedTuple):
    """The powers of the units of y and of x; NaN where a power is itself a parameter."""

    y: float
    x: float


@cache
def dimensions(law: Law, degree: int) -> dict[str, Dimension]:
    expression = parse_formula(law.formula + baseline(degree))
    known: dict[str, Floats] = {
        name: np.array([0.0, each.x_power]) for name, each in law.ranges.items()
    }
    known |= dict.fromkeys(("x", "t"), np.array([0.0, 1.0]))
    for name in [name for name in names_in(expression) if name not in known]:
        known[name] = np.array([1.0, 0.0]) - _powers(derivative(expression, name), known)
    for text in law.derived:
        known[str(declared_result(text))] = _powers(parse_formula(text), known)
    return {name: Dimension(*powers.tolist()) for name, powers in known.items()}


def _powers(expression: Expression, known: dict[str, Floats]) -> Floats:
    none = np.zeros(2)

    def combine(node: Expression, inner: list[Floats]) -> Floats:
        match node:
            case Name(name):
                return known.get(name, none)
            case Binary("*" | "/" as operator):
                return inner[0] + inner[1] * (1 if operator == "*" else -1)
            case Binary("^", _, Number(power)):
                return inner[0] * power
            case Binary("^"):
                return inner[0] * math.nan if inner[0].any() else none
            case Call("sqrt"):
                return inner[0] / 2
            case Call(function) if function not in _KEEPS_UNITS:
                return none
        return inner[0] if inner else none

    return fold(expression, combine)
