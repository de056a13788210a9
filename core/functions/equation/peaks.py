"""Add a peak to an equation."""

import re
from dataclasses import replace
from itertools import count

import numpy as np

from core.functions.equation.binding import bind_equation
from core.functions.equation.settings import Equation
from core.functions.laws import origin_in
from core.functions.laws.sums import PEAKS

_SHARE = 0.5  # the Lorentzian share of a new Voigt peak


def with_peak(
    equation: Equation, inputs: tuple[str, ...], values: dict[str, float], peak: tuple[float, ...]
) -> Equation:
    """`values` are its fitted parameters, and `peak` is a height, a place and a width.

    A sum of peaks gains one of its own kind, at their usual width; another equation, a Gaussian.
    """
    named, (height, x, width) = equation.law, peak
    for terms in PEAKS:
        old = len(named.law.ranges) // len(terms.single.ranges) if named else 0
        if named and 0 < old < terms.most and named.law is terms.law(old):
            own = ["a", *terms.single.ranges]
            names = {name: f"{name}1" for name in own if old == 1}
            values = {names.get(name, name): value for name, value in values.items()}
            width = float(np.median([abs(values[f"{own[2]}{n + 1}"]) for n in range(old)]))
            new = {
                f"{n}{old + 1}": v for n, v in zip(own, (height, x, width, _SHARE), strict=False)
            }
            return Equation(
                terms.law(old + 1).text(named.degree, origin_in(equation.text)),
                tuple(replace(p, name=names.get(p.name, p.name)) for p in equation.parameters),
                found=tuple((values | new).items()),
            )
    variable = bind_equation(equation, inputs).variables[0]
    used = set(re.findall(r"\w+", equation.text))
    names_of = ([f"{name}{n}" for name in ("a", "mu", "sigma")] for n in count(1))
    a, mu, sigma = next(names for names in names_of if not used & set(names))
    text = f"{equation.text.rstrip()} + {a}*gauss({variable}, {mu}, {sigma})"
    return replace(
        equation, text=text, found=(*values.items(), (a, height), (mu, x), (sigma, width))
    )
