"""A run of descent: its thinned history, which outlives changes of data and settings."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.descent import MOST_STEPS, Course, Moment, Stop, Stretch, next_kept
from core.objective import Objective, SquaredError
from core.progress import checkpoint


class Record(NamedTuple):
    moment: Moment
    coefficients: Floats  # unlike scaled weights, these mean the same curve after a change
    leg: int  # how many changes came before it


@dataclass(eq=False)
class Run:
    course: Course
    records: list[Record] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)
    stop: Stop | None = None
    _leg: int = 0
    _switched_at: int = 0
    _first_cost: float = 0.0
    _last_is_kept: bool = True

    @staticmethod
    def start(course: Course, moment: Moment) -> "Run":
        run = Run(course, _first_cost=moment.cost)
        run._append([moment])
        return run

    def copy(self) -> "Run":
        return replace(self, records=self.records[:], steps=self.steps[:], costs=self.costs[:])

    @property
    def last(self) -> Record:
        return self.records[-1]

    @property
    def gap(self) -> float:
        return max(self.costs[-1] - self.course.objective.minimum, 0.0)

    def next_stretch(self, until: int, seconds: float) -> "Plan":
        return Plan(
            self.course, self.last, self.last.leg == self._leg, until, seconds, self._first_cost
        )

    def extend(self, stretch: Stretch) -> None:
        self.stop, kept = stretch.stop, stretch.kept
        if not self._last_is_kept or stretch.last.step == self.steps[-1]:
            self._cut(len(self.records) - 1)
        ends_kept = bool(kept) and kept[-1].step == stretch.last.step
        self._append(kept if ends_kept else [*kept, stretch.last])
        bounded = not isinstance(self.course.objective, SquaredError)
        if bounded and self.stop != "converged" and self._is_past_its_limit() and self._wanders():
            self.stop = "diverged"  # cross-entropy cannot blow up, but it never settles
        step = stretch.last.step
        self._last_is_kept = not step or next_kept(step - 1, self.course.objective.size) == step

    def switch(self, course: Course) -> None:
        """Carry on from the present curve, with other data or settings."""
        if course.method != self.course.method or not _same_scaling(course, self.course):
            last = self.last
            self.records[-1] = last._replace(moment=last.moment._replace(memory=()))
        self.course, self.stop = course, None
        self._leg, self._switched_at = self._leg + 1, self.steps[-1]

    @property
    def is_unchanged(self) -> bool:
        """Whether it has kept to one course."""
        return self._leg == 0

    def weights(self, objective: Objective, upto: int | None = None) -> Floats:
        """The path in that objective's scaled weights, one row a record."""
        coefficients = np.array([record.coefficients for record in self.records[:upto]])
        return np.asarray(coefficients @ objective.scaling.from_solve.T)

    def index_at(self, step: float) -> int:
        """The last record at or before `step`."""
        return max(bisect_right(self.steps, step) - 1, 0)

    def rewind(self, index: int) -> None:
        """Forget what came after this record."""
        self._cut(index + 1)
        self.stop, self._last_is_kept = None, True

    @property
    def is_diverging(self) -> bool:
        """Also before the cost has grown large enough to stop the run."""
        sharp = isinstance(self.course.objective, SquaredError)
        growing = len(self.costs) > 1 and self.costs[-1] > max(self.costs[0], self.costs[-2])
        return self.stop == "diverged" or (sharp and growing and self._is_past_its_limit())

    def hovers(self) -> bool:
        return self.stop != "converged" and not self.is_diverging and self._wanders()

    def _is_past_its_limit(self) -> bool:
        limit = self.course.method.stable_below(self.course.objective)
        return limit is not None and self.course.rate > limit

    def _wanders(self) -> bool:
        """Whether the cost has long gone up and down without coming nearer the minimum."""
        step = self.steps[-1]
        if step < 400 or step < 4 * self._switched_at:
            return False
        early, late = self.index_at(step / 4), self.index_at(step / 2)
        gaps = np.array(self.costs[early:]) - self.course.objective.minimum
        before, after = gaps[: late - early], gaps[late - early :]
        if min(len(before), len(after)) < 20:
            return False
        return bool((np.diff(after) > 0).mean() > 0.05 and after.mean() > 0.7 * before.mean())

    def finish(self, until: int = MOST_STEPS) -> None:
        while self.stop is None:
            checkpoint(self.steps[-1] / max(until, 1))
            self.extend(self.next_stretch(until, 0.003).carry_out())

    def _append(self, moments: list[Moment]) -> None:
        weights = np.array([moment.weights for moment in moments])
        with np.errstate(over="ignore", invalid="ignore"):
            coefficients = weights @ self.course.objective.scaling.to_solve.T
        self.records += map(Record, moments, coefficients, repeat(self._leg))
        self.steps += [moment.step for moment in moments]
        self.costs += [moment.cost for moment in moments]

    def _cut(self, length: int) -> None:
        del self.records[length:], self.steps[length:], self.costs[length:]


class Plan(NamedTuple):
    """The next stretch of a run. It shares nothing that changes, so any thread may carry it out."""

    course: Course
    record: Record
    current: bool  # whether the record was made on this course
    until: int
    seconds: float
    first_cost: float

    def carry_out(self) -> Stretch:
        start = self.record.moment
        if not self.current:
            weights = self.course.objective.scaling.from_solve @ self.record.coefficients
            fits = len(start.memory) == self.course.method.remembers
            start = self.course.moment(weights, start.step, start.memory if fits else ())
        first_cost = self.first_cost if self.current else max(self.first_cost, start.cost)
        return self.course.advance(start, self.until, self.seconds, first_cost)


def _same_scaling(one: Course, other: Course) -> bool:
    return one.objective.scaling.on == other.objective.scaling.on
