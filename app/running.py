"""Start descent on an analysis, and say in words how it is going."""

import math

from app.analysis import Analysis
from app.numbers import short
from app.project import Descent
from core.descent import Course
from core.history import Run
from core.objective import SquaredError


def course_of(analysis: Analysis, settings: Descent) -> Course | None:
    objective = analysis.objective
    return None if objective is None else Course(objective, settings.method, settings.rate)


def start_run(course: Course, settings: Descent, seed: int = 0) -> Run:
    weights = course.random_weights(seed) if settings.random_start else None
    return Run.start(course, course.moment(weights))


def stable_rate(course: Course) -> float:
    """The automatic rate, rounded down to two digits."""
    rate = course.method.automatic_rate(course.objective)
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit + 1e-9) * unit:.2g}")


def stability(course: Course) -> str:
    limit = course.method.stable_below(course.objective)
    if limit is None:
        return ""
    sharp = isinstance(course.objective, SquaredError)
    return f"{'Diverges above' if sharp else 'Sure to settle below'} {short(limit)}"


def divergence(run: Run) -> str:
    course = run.course
    limit = course.method.stable_below(course.objective)
    beyond = f" above {short(limit)}" if limit and course.rate > limit else ""
    return (
        f"Descent diverged at step {run.steps[-1]:,}: the learning rate {short(course.rate)} is "
        f"too large, and{beyond} each step overshoots by more than it gains. "
        f"A rate of {short(stable_rate(course))} is stable."
    )


def outcome(run: Run) -> str:
    """Nothing while a run is simply under way."""
    steps, gap = f"{run.steps[-1]:,} step{'s' * (run.steps[-1] != 1)}", short(run.gap, 2)
    if run.stop == "diverged":
        return divergence(run)
    if run.stop == "converged":
        return f"Converged after {steps}."
    if run.hovers():
        return f"After {steps} it only hovers, {gap} above the minimum. A lower rate gets closer."
    return f"Stopped after {steps}, {gap} above the minimum." if run.stop else ""
