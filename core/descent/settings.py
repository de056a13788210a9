"""How descent is to be run."""

from dataclasses import dataclass, field

import numpy as np

from core.descent.objective import Objective
from core.descent.optimisers import Batch, Optimiser
from core.descent.problem import DescentProblem
from core.descent.run import Run


@dataclass(frozen=True)
class DescentSettings:
    method: Optimiser = field(default_factory=Batch)
    rate: float | None = None  # None is automatic
    random_start: bool = False
    seed: int = 0  # of the first random start

    def problem(self, objective: Objective) -> DescentProblem:
        return DescentProblem(objective, self.method, self.rate)

    def start(self, problem: DescentProblem, seed: int = 0) -> Run:
        random = np.random.default_rng(self.seed + seed)
        weights = problem.objective.random_start(random) if self.random_start else None
        return Run.start(problem, problem.state(weights))
