"""Find the points at which an equation has no value, before its parameters are known.

This is sign analysis: parameters are assumed positive, and a subexpression that holds one is
tracked only as a sign, zero, infinity or NaN. So a/x fails at 0 and (x/c)^b below it, while
1/(1 + (c/x)^b) keeps its limit at 0 and log(x - c) is left to the search.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from core.formula import Binary, Call, Expression, Name, evaluate, fold
from core.formula.evaluation import operation
from core.numerics.arrays import Floats, Mask


class _Part(NamedTuple):
    values: Floats
    exact: bool  # it holds no parameter


def where_defined(expression: Expression, inputs: Mapping[str, Floats]) -> Mask:
    def combine(node: Expression, inner: list[_Part]) -> _Part:
        if isinstance(node, Name) and node.name != "pi" and node.name not in inputs:
            return _Part(np.ones(()), False)
        if not inner:
            return _Part(evaluate(node, inputs), True)
        if all(part.exact for part in inner):
            return _Part(operation(node)(*(part.values for part in inner)), True)
        return _Part(_propagate_sign(node, inner), False)

    with np.errstate(all="ignore"):
        return np.asarray(np.isfinite(fold(expression, combine).values))


def _propagate_sign(node: Expression, inner: list[_Part]) -> Floats:
    signs = [_sign(part.values) for part in inner]
    if isinstance(node, Binary) and node.operator == "^":
        signs[1] = inner[1].values if inner[1].exact else signs[1] / 2
    values = _sign(operation(node)(*signs))
    if isinstance(node, Call) or (isinstance(node, Binary) and node.operator in "+-"):
        values = np.where(np.isfinite(values), 1.0, values)  # the parameters decide its sign
    # A subexpression without an input cannot rule out particular points.
    return values if values.ndim or np.isfinite(values) else np.ones(())


def _sign(values: Floats) -> Floats:
    return np.where(np.isfinite(values), np.sign(values), values)
