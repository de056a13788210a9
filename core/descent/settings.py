"""How descent is to be run."""

from dataclasses import dataclass, field

from core.descent.objective import Objective
from core.descent.optimisers import Batch, Optimiser
from core.descent.problem import DescentProblem
from core.descent.run import Run


@dataclass(frozen=True)
class DescentSettings:
    method: Optimiser = field(default_factory=Batch)
    rate: float | None = None  # None is automatic
    random_start: bool = False

    def problem(self, objective: Objective) -> DescentProblem:
        return DescentProblem(objective, self.method, self.rate)

    def start(self, problem: DescentProblem, seed: int = 0) -> Run:
        weights = problem.random_weights(seed) if self.random_start else None
        return Run.start(problem, problem.state(weights))
