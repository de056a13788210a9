"""Warnings about a nonlinear fit: convergence, bounds and identifiability."""

from typing import NamedTuple

import numpy as np

from core.functions.equation.predictor import EquationPredictor
from core.numerics.arrays import Floats, Mask

_FAR = 10  # times the range of the data
_NO_EFFECT = "There is no standard error for {}: a small change moves no fitted value."
_HUGE = 1e30  # a parameter this large suggests an input that is far from zero


class Diagnostics(NamedTuple):
    """Each mask has one entry a parameter."""

    on_lower: Mask
    on_upper: Mask
    no_effect: Mask  # its Jacobian column is zero
    collinear: Mask  # its column is a combination of others
    correlated: Mask  # almost perfectly correlated with another
    converged: bool
    too_few_points: bool


def notices(predictor: EquationPredictor, values: Floats, diagnostics: Diagnostics) -> list[str]:
    found = []
    if not diagnostics.converged:
        found.append(
            "The fit did not converge: its parameters were still moving. The equation may not "
            "suit these data; starting values or bounds may help."
        )
    for side, on_bound in (("lower", diagnostics.on_lower), ("upper", diagnostics.on_upper)):
        for index in np.flatnonzero(on_bound):
            name, value = predictor.terms[index], values[index]
            found.append(f"{name} is on its {side} bound, {value:g}, and so has no standard error.")
    if diagnostics.too_few_points:
        return [*found, "There are fewer points than parameters, so many curves fit as well."]
    for chosen, message in (
        (diagnostics.no_effect, _NO_EFFECT),
        (
            diagnostics.collinear,
            "The data cannot tell {} apart. Lock one, or simplify the equation.",
        ),
        (diagnostics.correlated, "The data can barely tell {} apart, so their values mean little."),
    ):
        if chosen.any():
            found.append(message.format(_listed(np.array(predictor.terms)[chosen].tolist())))
    if not diagnostics.converged or (np.abs(values) > _HUGE).any():
        found += _far_from_zero(predictor)
    return found


def _far_from_zero(predictor: EquationPredictor) -> list[str]:
    """Advise shifting inputs such as dates, on which the a of a*exp(-x/tau) overflows."""
    domain = predictor.domain
    return [
        f"{name} is far from zero. It may help to write ({name} - {least:.12g}) in its place."
        for name, least, greatest in zip(
            predictor.bound.variables, domain.least, domain.greatest, strict=True
        )
        if least > _FAR * (greatest - least)
    ]


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
