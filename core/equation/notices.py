"""Plain sentences about what is wrong with a fit."""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Mask
from core.equation.model import EquationModel

_FAR = 10  # times the range of the data


class Troubles(NamedTuple):
    """Each mask has one entry a parameter."""

    on_lower: Mask
    on_upper: Mask
    idle: Mask  # it has no effect
    tangled: Mask  # others can stand in for it
    vague: Mask  # another nearly can
    converged: bool
    too_few_points: bool


def notices(model: EquationModel, values: Floats, troubles: Troubles) -> list[str]:
    found = []
    if not troubles.converged:
        found.append(
            "The fit did not converge: its parameters were still moving. The equation may not "
            "suit these data; starting values or bounds may help."
        )
    for side, on_bound in (("lower", troubles.on_lower), ("upper", troubles.on_upper)):
        for place in np.flatnonzero(on_bound):
            name, value = model.terms[place], values[place]
            found.append(f"{name} is on its {side} bound, {value:g}, and so has no standard error.")
    if troubles.too_few_points:
        return [*found, "There are fewer points than parameters, so many curves fit as well."]
    for chosen, message in (
        (troubles.idle, "There is no standard error for {}: a small change moves no fitted value."),
        (troubles.tangled, "The data cannot tell {} apart. Lock one, or simplify the equation."),
        (troubles.vague, "The data can barely tell {} apart, so their values mean little."),
    ):
        if chosen.any():
            found.append(message.format(_listed(np.array(model.terms)[chosen].tolist())))
    if not troubles.converged or (np.abs(values) > 1e30).any():
        found += _far_from_zero(model)
    return found


def _far_from_zero(model: EquationModel) -> list[str]:
    """On dates, the a of a*exp(-x/tau) is too large for any float."""
    span = model.span
    return [
        f"{name} is far from zero. It may help to write ({name} - {least:.12g}) in its place."
        for name, least, greatest in zip(
            model.reading.variables, span.least, span.greatest, strict=True
        )
        if least > _FAR * (greatest - least)
    ]


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
