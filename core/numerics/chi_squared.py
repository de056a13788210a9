"""The χ² distribution, without SciPy."""

import math

import numpy as np


def upper_tail(value: float, dof: float) -> float:
    """P(χ² > value): the regularised incomplete gamma function, by series or continued fraction."""
    a, x = dof / 2, value / 2
    if x <= 0:
        return 1.0
    front, terms = math.exp(a * math.log(x) - x - math.lgamma(a)), int(120 + 9 * math.sqrt(a))
    if x < a + 1:
        return 1 - front / a * (1 + float(np.cumprod(x / (a + np.arange(1, terms))).sum()))
    rest = 0.0
    for k in range(terms if front else 0, 0, -1):
        rest = k * (a - k) / (x + 2 * k + 1 - a + rest)
    return front / (x + 1 - a + rest)
