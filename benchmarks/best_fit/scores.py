"""The figures that the parts share."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np

from core import FitResult
from core.numerics.arrays import Floats

WORST_RATIO = 1e6


def winner(result: FitResult) -> str:
    return result.law or result.model.function.describe()


def rms(errors: Floats) -> float:
    """Infinite if any error is undefined."""
    with np.errstate(over="ignore"):
        return float(np.sqrt(np.mean(errors**2))) if np.isfinite(errors).all() else np.inf


def squared_ratio(errors: Floats, peer_errors: Floats) -> float:
    """Capped, so that an undefined prediction leaves a geometric mean finite."""
    return min(rms(errors) / rms(peer_errors), WORST_RATIO**0.5) ** 2


def share(values: Iterable[float | None]) -> str:
    """The mean of those that apply, as a percentage."""
    known = [value for value in values if value is not None]
    return f"{fmean(known):.0%}" if known else "–"
