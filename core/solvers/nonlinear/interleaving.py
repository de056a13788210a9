"""Run several searches of one equation in turn, so that their minimisations share numpy calls.

A search is a generator. It yields each minimisation that it needs, and is sent the results.
"""

from collections import defaultdict
from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from core.data.stack import Stacks
from core.errors import FitError
from core.numerics.arrays import Floats
from core.numerics.progress import part_of_work
from core.solvers.nonlinear.levenberg_marquardt import DAMPING, Problem, TrialResult, minimise_sets
from core.solvers.nonlinear.projection import Projection
from core.solvers.nonlinear.stacked import StackedProjection


class Request(NamedTuple):
    """The arguments of `minimise`."""

    problem: Projection
    starts: Floats
    steps: int
    tolerance: float
    damping: float = DAMPING

    @property
    def kind(self) -> tuple[int, float, float, int]:
        """Those of one kind are minimised together. Padding a sample would change its rounding."""
        return self.steps, self.tolerance, self.damping, len(self.problem.sample.y)


type Task[Found] = Generator[Request, list[TrialResult], Found]


def run_together[Found](tasks: Sequence[Task[Found]]) -> list[Found | FitError]:
    """What each returns or raises, which is what it would alone."""
    ended: dict[int, Found | FitError] = {}
    waiting: dict[tuple[int, float, float, int], dict[int, Request]] = defaultdict(dict)

    def resume(index: int, results: list[TrialResult] | None) -> None:
        try:
            with part_of_work(len(ended), len(tasks)):
                request = next(tasks[index]) if results is None else tasks[index].send(results)
            waiting[request.kind][index] = request
        except StopIteration as stop:
            ended[index] = stop.value
        except FitError as error:
            ended[index] = error

    for index in range(len(tasks)):
        resume(index, None)
    while waiting:
        requests = waiting.pop(min(waiting))  # the longest wait for the others to catch up
        with part_of_work(len(ended), len(tasks)):
            found = _minimise_together(list(requests.values()))
        for index, results in zip(requests, found, strict=True):
            resume(index, results)
    return [ended[index] for index in range(len(tasks))]


def _minimise_together(requests: list[Request]) -> list[list[TrialResult]]:
    first, sets = requests[0], [each.starts for each in requests]
    problem: Problem = first.problem
    separation = first.problem.separation
    if len(requests) > 1:
        stacks = Stacks([each.problem.sample for each in requests])
        owners = np.arange(len(sets)).repeat([len(starts) for starts in sets])
        problem = StackedProjection(separation, stacks, owners, {}, is_reproducible=True)
    return minimise_sets(
        problem, sets, first.steps, first.tolerance, first.damping, separation.has_kinks
    )
