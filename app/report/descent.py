"""How a run of descent is going, in words."""

import math

from app.report.numbers import short
from core.descent.problem import DescentProblem
from core.descent.run import Run

_RESTS = {
    "converged": "Converged after {steps}.",
    "equivalent": "Converged after {steps}, to other values that fit equally well.",
    "lower": "After {steps} it is below the fit's cost. Its values would make a better start.",
    "local": "Stuck in a local minimum after {steps}, {gap} above the best fit.",
    "plateau": "Stuck on a plateau after {steps}, {gap} above the best fit.",
}


def stable_rate(problem: DescentProblem) -> float:
    """The automatic rate, rounded down to two digits."""
    rate = problem.method.automatic_rate(problem.objective)
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit + 1e-9) * unit:.2g}")


def stability(problem: DescentProblem) -> str:
    limit = problem.method.stable_below(problem.objective)
    if limit is None:
        return ""
    if not problem.objective.is_convex:
        return f"Unstable at the fit above {short(limit)}"
    sharp = problem.objective.is_quadratic
    return f"{'Diverges above' if sharp else 'Sure to settle below'} {short(limit)}"


def divergence(run: Run) -> str:
    problem = run.problem
    if not problem.objective.is_convex:
        return (
            f"Descent diverged at step {run.steps[-1]:,}: at the learning rate "
            f"{short(problem.rate)} it overshoots the minimum, or steps to where the equation has "
            "no value. The automatic rate shortens such steps."
        )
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
    if run.stop in _RESTS:
        return _RESTS[run.stop].format(steps=steps, gap=gap)
    if run.has_stalled():
        last = run.last.state
        if run.is_current and run.problem.objective.is_in_another_basin(
            last.weights, last.cost, last.gradient
        ):
            return f"After {steps} it hovers about a local minimum, {gap} above the best fit."
        return f"After {steps} it only hovers, {gap} above the minimum. A lower rate gets closer."
    return f"Stopped after {steps}, {gap} above the minimum." if run.stop else ""
