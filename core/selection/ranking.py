"""Rank fitted curves by evidence, dropping those that fail a check of common sense."""

from bisect import insort
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from core.data.points import Sample
from core.formula.inputs import symbols
from core.functions.function import Function
from core.numerics.arrays import Floats
from core.selection.noises import Noise

MOST_LISTED = 6
_SWING = 0.35  # of the range of y: how far beyond it a curve may go between points
_BETWEEN, _EVEN = np.c_[[0.3, 0.7]], 500  # that is checked so far along each gap, and on a grid
_X_PER_PARAMETER = 3  # with fewer values of x, a fast wave can pass through any of them
_UNSEEN_TRAVEL = 1.0  # up and down between those points, in ranges of y


class Curve(Protocol):
    @property
    def function(self) -> Function: ...

    @property
    def lam(self) -> float:
        """That gives it its size."""

    @property
    def size(self) -> float:
        """The effective number of parameters."""

    @property
    def kind(self) -> Hashable:
        """Curves of one kind are not worth listing twice."""

    def predict(self, x: Floats) -> Floats:
        """For x of shape (inputs, points)."""


class Entry(NamedTuple):
    evidence: float
    noise: Noise
    curve: Curve


def ranked(
    entries: Iterable[Entry], sample: Sample, is_wanted: Callable[[Curve], bool] = lambda _: True
) -> Iterator[Entry]:
    """Best first. The checks take a solve, so each entry is checked only when its turn comes."""
    pending = sorted(((entry, False) for entry in entries), key=lambda each: each[0].evidence)
    while pending:
        entry, is_checked = pending.pop()
        if not is_wanted(entry.curve):
            continue
        if is_checked:
            yield entry
        elif (lost := lost_evidence(entry, sample)) < np.inf:
            checked = entry._replace(evidence=entry.evidence - lost)
            insort(pending, (checked, True), key=lambda each: each[0].evidence)


def leader(entries: list[Entry], sample: Sample) -> Entry:
    return next(ranked(entries, sample), None) or max(entries, key=lambda entry: entry.evidence)


def shortlist(entries: list[Entry], sample: Sample) -> list[Entry]:
    best = listed(lambda is_wanted: ranked(entries, sample, is_wanted))
    return best or [leader(entries, sample)]


def listed(best_first: Callable[[Callable[[Curve], bool]], Iterable[Entry]]) -> list[Entry]:
    """The best of each kind. The best basis, and the best penalised one, always have a place.

    `best_first` gives the entries whose curves pass a test, which changes as the list fills.
    """
    found: list[Entry] = []

    def is_wanted(curve: Curve) -> bool:
        bases = [e.curve for e in found if e.curve.function.is_linear]
        rivals = bases if curve.lam == 0 else [basis for basis in bases if basis.lam != 0]
        has_room = len(found) < MOST_LISTED - 1 or (curve.function.is_linear and not rivals)
        return has_room and all(curve.kind != entry.curve.kind for entry in found)

    for entry in best_first(is_wanted):
        found += [entry]
    return found


def lost_evidence(entry: Entry, sample: Sample) -> float:
    """What the checks take away; all, for a curve that swings far where there are no points."""
    x, noise = sample.x, entry.noise
    defined = entry.curve.function.defined(x, symbols(len(x)))
    if defined is not None and not defined.all():
        return np.inf
    if len(x) == 1 and sample.count > 2:
        y = noise.inliers(sample.y)
        between = np.append(
            x[:, :-1] + np.diff(x) * _BETWEEN, np.linspace(x[0, 0], x[0, -1], _EVEN)
        )
        curve = entry.curve.predict(np.sort(between)[None])
        reach = _SWING * np.ptp(y) + sample.rounding_squares**0.5
        if not (y.min() - reach <= curve.min() and curve.max() <= y.max() + reach):
            return np.inf
        if np.count_nonzero(np.diff(x[0])) < _X_PER_PARAMETER * entry.curve.size:
            seen = np.abs(np.diff(entry.curve.predict(x))).sum()
            if np.abs(np.diff(curve)).sum() - seen > _UNSEEN_TRAVEL * np.ptp(y) + reach:
                return np.inf
    return 0.0 if noise.is_plain else noise.unsuitability(sample, entry.curve.predict(x))
