"""Whether the data determine a law well enough for it to be named."""

import numpy as np

from core.functions.laws import Law
from core.solvers.nonlinear.separable import Solved, Sum, Target, Trial

_EDGE = 1e-3  # a parameter this near the end of its range has not been found
_WIDEST = 0.5  # the greatest sd of the nonlinear parameters in any direction, over their ranges
_LEAST_EFFECT = 1e-5  # of their whole ranges in any direction, over the spread of y
_MOST_CANCELLING = 30.0  # the greatest size of one term, over that of y
_LEAST_SIGNAL = 6.0  # the norm of each term of a sum, in sds of the noise
_SHOWS, _FEWEST_SHOWN = 0.02, 3  # a term with a place reaches this share of its height at so many x


def is_determined(law: Law, trial: Trial, solved: Solved, target: Target) -> bool:
    """`solved` is of this trial alone, with the law's own columns first."""
    count, y = trial.model.sizes[0], target.y * target.root
    noise = np.linalg.norm(solved.residuals) / (len(y) - trial.size) ** 0.5
    sizes = np.abs(solved.weights) * np.linalg.norm(solved.columns, axis=1)
    if np.abs(trial.position - 0.5).max(initial=0) > 0.5 - _EDGE:
        return False
    if sizes.max() > _MOST_CANCELLING * np.linalg.norm(y):
        return False
    if isinstance(trial.model, Sum) and count > 1 and sizes[:count].min() < _LEAST_SIGNAL * noise:
        return False
    if any(each.role == "place" for each in law.ranges.values()):
        heights = np.abs(solved.columns[:count] / target.root)[
            :, np.append(True, np.diff(target.x) > 0)
        ]
        if (heights > _SHOWS * heights.max(axis=1, keepdims=True)).sum(
            axis=1
        ).min() < _FEWEST_SHOWN:
            return False
    if "step(" in law.formula or not law.ranges:  # they have no slopes
        return True
    weakest = np.linalg.svd(np.nan_to_num(solved.projected), compute_uv=False)[-1]
    return bool(weakest > max(noise / _WIDEST, _LEAST_EFFECT * np.std(y) * len(y) ** 0.5))
