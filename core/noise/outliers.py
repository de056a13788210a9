"""Points so far from the others' fit that chance cannot explain them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Floats, Indices, median, triangular_factor
from core.numerics.student import two_sided_quantile

MEDIAN_DEVIATION = 0.6744897501960817  # of the standard normal distribution
_FALSE_ALARMS = 1e-3  # the share of clean data sets that get an outlier
_SUSPECT = 2.5  # robust sds
_MANY, _FAR = 200, 4.0  # among so many points, an outlier is over so many robust sds away
_MOST_SHARE = 0.2  # of the degrees of freedom; more are noise of another kind
_MOST_SUSPECTS = 20_000  # bounds the memory of their design
_FEWEST_DOF = 5
_MOST_ROUNDS = 8
_INFLATION = 1.2  # of the RSS
_UNDETERMINED = 1e-9  # the share of a direction that the other points hold


class Outliers(NamedTuple):
    positions: Indices
    misses: Floats  # from the fit without them, in that fit's noise sds
    rss_ratio: float  # with them, over without
    shift: float  # how far they move the fit, in standard errors

    @property
    def distort(self) -> bool:
        return self.rss_ratio > _INFLATION or self.shift > 1


NONE = Outliers(np.empty(0, dtype=np.intp), np.empty(0), 1.0, 0.0)


def find_outliers(residuals: Floats, dof: float, design: Callable[[Indices], Floats]) -> Outliers:
    """Delete the suspects together, so that none masks another, and test each by Bonferroni's t.

    `design` gives Fᵀφ at some positions, weighted as the residuals are.
    """
    count, rss = len(residuals), float(residuals @ residuals)
    if dof < _FEWEST_DOF or not rss:
        return NONE
    largest = float(max(residuals.max(), -residuals.min()))
    robust = median(np.abs(residuals[:: count // 20_000 + 1])) / MEDIAN_DEVIATION
    if count >= _MANY and largest < _FAR * robust:
        return NONE
    # A far point at the edge drags the fit with it, so the largest is suspect whatever its size.
    limit = min(_SUSPECT * robust, largest)
    suspects = np.flatnonzero((residuals >= limit) | (residuals <= -limit))
    by_size = np.argsort(-np.abs(residuals[suspects]), kind="stable")
    suspects = suspects[by_size[: min(int(_MOST_SHARE * dof), _MOST_SUSPECTS)]]
    columns = design(suspects)
    if len(suspects) < len(columns):  # only their inner products matter
        columns = triangular_factor(columns)
    for _ in range(_MOST_ROUNDS):
        if not len(suspects):
            break
        held, axes = np.linalg.eigh(np.eye(len(columns)) - columns @ columns.T)
        rotated = axes.T @ columns / np.sqrt(np.maximum(held, _UNDETERMINED))[:, None]
        pull = rotated @ residuals[suspects]
        deleted, freedom = residuals[suspects] + pull @ rotated, dof - len(suspects)
        rest = max(rss - float(residuals[suspects] @ deleted), 1e-14 * rss)
        misses = deleted / np.sqrt(rest / freedom * (1 + (rotated**2).sum(axis=0)))
        # Each further outlier is picked from what the others leave, and so needs a stricter test.
        chance = _FALSE_ALARMS / count / min(len(suspects), 10) ** 2
        far = np.abs(misses) > two_sided_quantile(1 - chance, int(freedom))
        if far.all():
            order, shift = np.argsort(suspects), float(np.sqrt(pull @ pull * freedom / rest))
            return Outliers(suspects[order], misses[order], rss / rest, shift)
        far |= np.abs(misses) > median(np.abs(misses)) if len(far) < 20 else False
        suspects, columns = suspects[far], columns[:, far]
    return NONE
