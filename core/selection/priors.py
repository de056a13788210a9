"""Log priors of the models of a curve, against 0 for a law that is met in many fields.

Simpler is likelier; a law of one field is less likely, above all where the name of x is from
another; and each term or power that is added to a model costs the same.
"""

import math

from core.functions.bases import Basis, LogSpline
from core.functions.laws import Law
from core.functions.laws.inputs import input_kind

_SMOOTH, _EFFECTIVE_PARAMETER = -0.8, -0.15
_ALIKE = 1.0  # like terms have like widths, which the range of each does not know
_LINE, _CONSTANT = 2.5, 4.0
_ENOUGH_POINTS = 18  # fewer cannot rule a curve out, so a line is favoured less
_RARE, _OTHER_FIELD, _ADDITION = -2.5, -2.0, -1.5
_SHAPE = -0.75  # for each nonlinear parameter of a term after the first
_DEGREE = -2.5  # for each beyond the parabola: such curves swing, and seldom mean anything


def of_polynomial(degree: int, points: int) -> float:
    if degree > 1:
        return _SHAPE + _DEGREE * (degree - 2)
    return (_CONSTANT, _LINE)[degree] * min(points / _ENOUGH_POINTS, 1.0) ** 2


def of_smooth(basis: Basis, edf: float) -> float:
    """It includes the choice of the count and of λ. A logarithm of x is an addition."""
    return _SMOOTH + _EFFECTIVE_PARAMETER * edf + (_ADDITION if isinstance(basis, LogSpline) else 0)


def of_law(law: Law, degree: int, terms: int, x_name: str, is_dilution: bool) -> float:
    """The terms may come in any order, and each order is the same curve."""
    kind = input_kind(x_name)
    prior = 0.0 if law.common else _RARE
    prior += _SHAPE * max(len(law.ranges) // terms - 1, 0)
    if law.input and (law.input != kind if kind else is_dilution and law.input == "time"):
        prior += _OTHER_FIELD
    additions = max(degree - law.usual_degree, 0) + (terms > 1)
    further = _ALIKE if len(law.ranges) > terms else _ADDITION
    prior += further * max(terms - 2, 0)
    return prior + _ADDITION * additions + math.lgamma(terms + 1)
