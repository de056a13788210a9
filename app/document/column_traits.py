"""What a column's values say about its part in a fit. Only the first rows are looked at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.document.table import Column
from core.numerics.arrays import Floats, median

_ROWS = 2000
_FEWEST_STEPS = 4  # fewer levels are evenly spaced by chance
_EVEN = 0.03  # the share by which rounding may change a step
_MOSTLY = 0.7
_SHORTEST_SWEEP = 4


@dataclass(frozen=True, eq=False)
class Traits:
    column: Column

    @cached_property
    def head(self) -> Floats:
        return self.column.values[:_ROWS]

    @cached_property
    def _known(self) -> Floats:
        return self.head[np.isfinite(self.head)]

    @cached_property
    def _levels(self) -> tuple[Floats, Floats]:
        levels, counts = np.unique(self._known, return_counts=True)
        return levels, counts.astype(float)

    @property
    def level_count(self) -> int:
        return len(self._levels[0])

    @property
    def missing_share(self) -> float:
        return 1 - len(self._known) / max(len(self.head), 1)

    @cached_property
    def is_constant(self) -> bool:
        values = self.column.values
        if len(values) < 2 or self.level_count > 1:
            return False
        return bool(np.fmin.reduce(values) == np.fmax.reduce(values))

    @property
    def is_whole(self) -> bool:
        return self.column.kind == "number" and bool((self._known == self._known.round()).all())

    @property
    def is_numbering(self) -> bool:
        """Whether it numbers the rows, or blocks of rows, from 0 or 1."""
        levels, blocks = self._levels[0], 1 + np.count_nonzero(np.diff(self.head))
        if len(levels) < 2 or levels[0] not in (0, 1) or not (np.diff(levels) == 1).all():
            return False
        is_rising = bool((np.diff(self.head) >= 0).all())
        return is_rising or blocks == len(levels) <= len(self.head) / 2

    @property
    def has_blocks(self) -> bool:
        """Whether most rows repeat the one before."""
        return bool(2 * np.count_nonzero(np.diff(self.head)) < len(self.head))

    @cached_property
    def is_swept(self) -> bool:
        """Whether it runs one way, or does so again and again, or to and fro."""
        steps = np.sign(np.diff(self._known))
        steps = steps[steps != 0]
        if len(steps) < 2:
            return False
        against = min((steps > 0).sum(), (steps < 0).sum())
        restarts = np.count_nonzero(steps[1:] != steps[:-1])
        is_sawtooth = restarts >= 2 * against - 1 and against * _SHORTEST_SWEEP < len(steps)
        return bool(not against or (is_sawtooth and against > 1) or restarts * 20 < len(steps))

    @property
    def is_replicated(self) -> bool:
        """Whether its values repeat by design: equally often, or in blocks of rows."""
        counts = self._levels[1]
        if self.level_count < 3 or median(counts) < 2:
            return False
        is_balanced = bool((counts == median(counts)).mean() > _MOSTLY)
        return is_balanced or (self.has_blocks and self.level_count * 3 < len(self._known))

    @cached_property
    def is_regular(self) -> bool:
        """Whether it was laid out in equal steps or ratios. Counts also come in equal steps."""
        levels = self._levels[0]
        if len(levels) < _FEWEST_STEPS or not (self.is_swept or self.is_replicated):
            return False
        with np.errstate(over="ignore", invalid="ignore"):
            return _has_even_steps(levels) or _has_even_steps(np.log(levels[levels > 0]))

    def is_within(self, low: float, high: float) -> bool:
        levels = self._levels[0]
        return self.is_whole and bool(len(levels)) and low <= levels[0] and levels[-1] <= high

    def is_fixed_by(self, other: Traits) -> bool:
        """Whether it has one value for each of the other's."""
        order = np.argsort(other.head, kind="stable")
        keys, values = other.head[order], self.head[order]
        is_same_key = keys[1:] == keys[:-1]
        return bool(is_same_key.mean() > 0.5 and (values[1:] == values[:-1])[is_same_key].all())

    def is_rescaled(self, other: Traits) -> bool:
        """Whether it is the other in another unit, or from another origin."""
        known = np.isfinite(self.head) & np.isfinite(other.head)
        with np.errstate(all="ignore"):
            own, theirs = (np.diff(each.head[known]) for each in (self, other))
            return bool((own @ theirs) ** 2 > (1 - _EVEN**2) * (own @ own) * (theirs @ theirs))

    def moves_with(self, other: Traits) -> bool:
        """Whether it only rises, or only falls, as the other rises."""
        known = np.isfinite(self.head) & np.isfinite(other.head)
        order = np.argsort(other.head[known], kind="stable")
        steps = np.diff(self.head[known][order])
        return bool((steps >= 0).all() or (steps <= 0).all())


def _has_even_steps(levels: Floats) -> bool:
    steps = np.diff(levels)
    if len(levels) < _FEWEST_STEPS:
        return False
    usual = median(steps)
    return bool((np.abs(steps - usual) <= _EVEN * usual).mean() > _MOSTLY)
