"""How a run of descent is going, in words."""

import math

from app.report.numbers import short
from core.descent.objective import SquaredError
from core.descent.problem import DescentProblem
from core.descent.run import Run


def stable_rate(problem: DescentProblem) -> float:
    """The automatic rate, rounded down to two digits."""
    rate = problem.method.automatic_rate(problem.objective)
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit + 1e-9) * unit:.2g}")


def stability(problem: DescentProblem) -> str:
    limit = problem.method.stable_below(problem.objective)
    if limit is None:
        return ""
    sharp = isinstance(problem.objective, SquaredError)
    return f"{'Diverges above' if sharp else 'Sure to settle below'} {short(limit)}"


def divergence(run: Run) -> str:
    problem = run.problem
    limit = problem.method.stable_below(problem.objective)
    beyond = f" above {short(limit)}" if limit and problem.rate > limit else ""
    return (
        f"Descent diverged at step {run.steps[-1]:,}: the learning rate {short(problem.rate)} is "
        f"too large, and{beyond} each step overshoots by more than it gains. "
        f"A rate of {short(stable_rate(problem))} is stable."
    )


def outcome(run: Run) -> str:
    """A sentence on how the run ended or stalled; empty while it is under way."""
    steps, gap = f"{run.steps[-1]:,} step{'s' if run.steps[-1] != 1 else ''}", short(run.gap, 2)
    if run.stop == "diverged":
        return divergence(run)
    if run.stop == "converged":
        return f"Converged after {steps}."
    if run.has_stalled():
        return f"After {steps} it only hovers, {gap} above the minimum. A lower rate gets closer."
    return f"Stopped after {steps}, {gap} above the minimum." if run.stop else ""
