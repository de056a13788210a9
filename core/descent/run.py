"""A run of descent: its thinned history, which outlives changes of data and settings."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from core.descent.objective import Objective
from core.descent.problem import (
    MOST_STEPS,
    DescentProblem,
    OptimiserState,
    StepBatch,
    Stop,
    next_kept,
)
from core.numerics.arrays import Floats
from core.numerics.progress import part_of_work


class Record(NamedTuple):
    state: OptimiserState
    coefficients: Floats  # unlike scaled weights, these mean the same curve after a change
    segment: int  # how many changes came before it


@dataclass(eq=False)
class Run:
    problem: DescentProblem
    records: list[Record] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    costs: list[float] = field(default_factory=list)
    stop: Stop | None = None
    _segment: int = 0
    _switched_at: int = 0
    _first_cost: float = 0.0
    _last_is_kept: bool = True

    @staticmethod
    def start(problem: DescentProblem, state: OptimiserState) -> Run:
        run = Run(problem, _first_cost=state.cost)
        run._append([state])
        return run

    def copy(self) -> Run:
        return replace(self, records=self.records[:], steps=self.steps[:], costs=self.costs[:])

    @property
    def last(self) -> Record:
        return self.records[-1]

    @property
    def gap(self) -> float:
        return max(self.costs[-1] - self.problem.objective.minimum, 0.0)

    @property
    def has_ended(self) -> bool:
        """Whether more steps would be of no use."""
        return self.stop not in (None, "steps")

    @property
    def is_current(self) -> bool:
        """Whether the last record was made on the present problem."""
        return self.last.segment == self._segment

    def next_batch(self, until: int, seconds: float) -> BatchRequest:
        return BatchRequest(
            self.problem, self.last, self.is_current, until, seconds, self._first_cost
        )

    def extend(self, batch: StepBatch) -> None:
        self.stop, kept = batch.stop, batch.kept
        if not self._last_is_kept or batch.last.step == self.steps[-1]:
            self._truncate(len(self.records) - 1)
        ends_kept = bool(kept) and kept[-1].step == batch.last.step
        self._append(kept if ends_kept else [*kept, batch.last])
        bounded = not self.problem.objective.is_quadratic
        if bounded and not self.has_ended and self._is_unstable() and self._oscillates():
            self.stop = "diverged"  # such a cost need not blow up, but it never settles
        step = batch.last.step
        self._last_is_kept = not step or next_kept(step - 1, self.problem.objective.size) == step

    def switch(self, problem: DescentProblem) -> None:
        """Carry on from the present curve, with other data or settings."""
        old = self.problem
        rescaled = problem.objective.scaling_name != old.objective.scaling_name
        if problem.method != old.method or rescaled:
            last = self.last
            self.records[-1] = last._replace(state=last.state._replace(buffers=()))
        self.problem, self.stop = problem, None
        self._segment, self._switched_at = self._segment + 1, self.steps[-1]

    @property
    def is_unchanged(self) -> bool:
        """Whether `switch` has never been called."""
        return self._segment == 0

    def weights(self, objective: Objective, upto: int | None = None) -> Floats:
        """The path in that objective's scaled weights, one row a record."""
        coefficients = np.array([record.coefficients for record in self.records[:upto]])
        return objective.from_coefficients(coefficients)

    def index_at(self, step: float) -> int:
        """The last record at or before `step`."""
        return max(bisect_right(self.steps, step) - 1, 0)

    def rewind(self, index: int) -> None:
        """Forget what came after this record."""
        self._truncate(index + 1)
        self.stop, self._last_is_kept = None, True

    @property
    def is_diverging(self) -> bool:
        """Also before the cost has grown large enough to stop the run."""
        quadratic = self.problem.objective.is_quadratic
        growing = len(self.costs) > 1 and self.costs[-1] > max(self.costs[0], self.costs[-2])
        return self.stop == "diverged" or (quadratic and growing and self._is_unstable())

    def has_stalled(self) -> bool:
        return not self.has_ended and not self.is_diverging and self._oscillates()

    def _is_unstable(self) -> bool:
        limit = self.problem.method.stable_below(self.problem.objective)
        return limit is not None and self.problem.rate > limit

    def _oscillates(self) -> bool:
        """Whether the cost has long gone up and down without coming nearer the minimum."""
        step = self.steps[-1]
        if step < 400 or step < 4 * self._switched_at:
            return False
        early, late = self.index_at(step / 4), self.index_at(step / 2)
        gaps = np.array(self.costs[early:]) - self.problem.objective.minimum
        before, after = gaps[: late - early], gaps[late - early :]
        if min(len(before), len(after)) < 20:
            return False
        return bool((np.diff(after) > 0).mean() > 0.05 and after.mean() > 0.7 * before.mean())

    def finish(self, until: int = MOST_STEPS) -> None:
        while self.stop is None:
            with part_of_work(self.steps[-1], max(until, 1)):
                self.extend(self.next_batch(until, 0.003).compute())

    def _append(self, states: list[OptimiserState]) -> None:
        weights = np.array([state.weights for state in states])
        with np.errstate(over="ignore", invalid="ignore"):
            coefficients = self.problem.objective.to_coefficients(weights)
        self.records += map(Record, states, coefficients, repeat(self._segment))
        self.steps += [state.step for state in states]
        self.costs += [state.cost for state in states]

    def _truncate(self, length: int) -> None:
        del self.records[length:], self.steps[length:], self.costs[length:]


class BatchRequest(NamedTuple):
    """The next steps of a run. It is immutable, so any thread may compute it."""

    problem: DescentProblem
    record: Record
    current: bool  # whether the record was made on this problem
    until: int
    seconds: float
    first_cost: float

    def compute(self) -> StepBatch:
        start, first_cost = self.record.state, self.first_cost
        if not self.current:
            weights = self.problem.objective.from_coefficients(self.record.coefficients)
            start = self.problem.state(weights, start.step, start.buffers)
            first_cost = max(first_cost, start.cost)
        return self.problem.advance(start, self.until, self.seconds, first_cost)
