"""Fit the groups jointly, and give each its own result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import FEW_POINTS, preview_sample
from core.data.survey import Survey
from core.descent.equation import EquationObjective
from core.errors import FitError
from core.fitting import PREVIEW_POINTS, FitProblem
from core.functions.equation import Equation, bind_equation
from core.functions.equation.binding import BoundEquation
from core.functions.predictor import Fit
from core.groups.apart import Group, plain_fits
from core.groups.noise import Weighted, diagnosed, weighted
from core.groups.profile import JointProfiler, joint_profilers
from core.groups.result import Outcome
from core.inference.profile import Profiler
from core.models import Auto, Normal
from core.models.likelihood import Assessment, Solution
from core.numerics.arrays import Floats
from core.result import FitResult, expected_sample
from core.solvers.nonlinear.fitting import fit_equation
from core.solvers.nonlinear.joint import JointFit
from core.solvers.nonlinear.subsampling import pooled_sample

_FEW_GROUPS = 6  # up to here each group's own fit is a start for the shared parameters
_OUTER = (0.1, 0.9)  # beyond that, these quantiles of them are


def stages_jointly(
    parts: list[FitProblem], bound: BoundEquation, pause: Callable[[], None] | None
) -> Iterator[list[Outcome]]:
    """As `FitProblem.stages`."""
    own = len(bound.unlocked) - len(bound.shared)
    screened = [Group.of(replace(part, notices=()), own) for part in parts]
    if pause and any(isinstance(g, Group) and g.sample.count > FEW_POINTS for g in screened):
        shares = [
            g._replace(sample=preview_sample(g.data, PREVIEW_POINTS)) if isinstance(g, Group) else g
            for g in screened
        ]
        with suppress(FitError):
            yield _outcomes(parts[0], bound, shares, False)
        pause()
    yield _outcomes(parts[0], bound, screened, True)


def typical_values(joint: JointFit, fits: Sequence[Fit | None]) -> Floats:
    """Starts for shared parameters, from the groups' own fits; the sound ones, if there are any."""
    known = [fit for fit in fits if fit]
    values = np.array([fit.weights for fit in [f for f in known if _is_sound(f)] or known])
    starts = [np.median(values, axis=0)] if known else []
    if known:
        starts += list(values if len(fits) <= _FEW_GROUPS else np.quantile(values, _OUTER, axis=0))
    if len(fits) <= _FEW_GROUPS or not any(map(_is_sound, known)):
        pooled = pooled_sample(joint.weighted, FEW_POINTS)
        domain = Domain.of(pooled, names=joint.domains[0].names)
        with suppress(FitError):
            starts.append(fit_equation(joint.bound.equation, pooled, domain).weights)
    if not starts:
        raise FitError("No shared values give the equation a value in every group.")
    return np.array(starts)


def _is_sound(fit: Fit) -> bool:
    return fit.converged and bool(np.isfinite(fit.unscaled_errors).any()) and not fit.notices


def _outcomes(
    problem: FitProblem, bound: BoundEquation, screened: list[Group | FitError], final: bool
) -> list[Outcome]:
    failed = {n: each for n, each in enumerate(screened) if isinstance(each, FitError)}
    groups = {n: each for n, each in enumerate(screened) if isinstance(each, Group)}
    enough = {n: each for n, each in groups.items() if each.sample.count >= len(bound.unlocked)}
    alone = dict(zip(enough, plain_fits(bound.equation, [*enough.values()]), strict=True))
    failed |= {n: each for n, each in alone.items() if isinstance(each, FitError)}
    groups = {n: each for n, each in groups.items() if n not in failed}
    results: dict[int, Outcome] = dict(failed)
    if groups:
        fits = [fit if isinstance(fit := alone.get(n), Fit) else None for n in groups]
        joint = _joint_fit(bound, [*groups.values()], fits)
        found = _results(problem, joint, [*groups.values()], final)
        results |= zip(groups, found, strict=True)
    return [results[index] for index in range(len(screened))]


def _joint_fit(bound: BoundEquation, groups: list[Group], alone: list[Fit | None]) -> JointFit:
    samples, domains = [each.sample for each in groups], [each.domain for each in groups]
    joint = JointFit(bound, samples, domains, [], np.empty(0))
    typical = typical_values(joint, alone)
    joint = replace(joint, values=np.array([fit.weights if fit else typical[0] for fit in alone]))
    joint = joint.sharing([*map(bound.parameters.index, bound.shared)], typical)
    # A group with no sound fit of its own gave no start, so it is searched now that it needs less.
    doubtful = [index for index, fit in enumerate(alone) if not (fit and _is_sound(fit))]
    if not doubtful or len(bound.shared) == len(bound.unlocked):
        return joint
    values = joint.values.copy()
    searched = plain_fits(_held(joint).for_other_data(), [groups[n] for n in doubtful])
    for index, fit in zip(doubtful, searched, strict=True):
        if isinstance(fit, Fit):
            values[index] = fit.weights
    return joint.restarted(values)


def _held(joint: JointFit) -> Equation:
    """With the shared parameters locked at their joint values."""
    names, values = joint.bound.parameters, joint.values[0].tolist()
    return joint.bound.equation.locking({names[index]: values[index] for index in joint.shared})


def _results(
    problem: FitProblem, plain: JointFit, groups: list[Group], final: bool
) -> list[FitResult]:
    model, likelihood = problem.model, problem.model.likelihood
    assert isinstance(likelihood, Normal)
    surveys = [Survey(group.data) for group in groups]
    noise = weighted(likelihood, plain, surveys) if final else Weighted(plain, False)
    held, found = bind_equation(_held(noise.joint), problem.names), list[Assessment]()

    @cache
    def profilers() -> list[JointProfiler]:
        return _profilers(noise.joint, found, likelihood, problem.level)

    def profiler(group: int) -> Profiler:
        return profilers()[group]

    for index, (_, _, sample, _) in enumerate(groups):
        solution = _solution(noise, index, sample, held)
        if not final:
            found.append(Assessment(solution))
            continue
        assessed = likelihood.assess(replace(solution, profiler=partial(profiler, index)), sample)
        found.append(likelihood.with_error_bars(assessed, surveys[index], sample.unit_sigma))
    if isinstance(likelihood, Auto) and likelihood.diagnoses(found[0].uncertainty):
        every = [each.uncertainty for each in found]
        every = diagnosed(plain, every, surveys, likelihood.error_bars)
        found[:] = map(likelihood.under, found, every, surveys, strict=True)
    return [
        FitResult(model, group.data, problem.level, *each, final, problem.notices + group.notices)
        for group, each in zip(groups, found, strict=True)
    ]


def _solution(noise: Weighted, group: int, points: Sample, held: BoundEquation) -> Solution:
    """Descent moves only the group's own parameters, so its objective has the others locked."""
    fit, sample = noise.joint.fits[group], noise.joint.samples[group]
    fit = replace(fit, notices=fit.notices + noise.notices)
    factors: Floats | float = 1.0
    solved = sample
    if noise.factors:
        solved = points.reweighted(factors := noise.factors[group])
        rss = solved.weighted_squares(solved.y - fit.predict(solved.x))
        fit = replace(fit, loss=rss, cost=rss / solved.count)
    return Solution(
        fit,
        EquationObjective(fit, lambda: solved, held),
        replace(fit) if noise.factors else fit,
        factors,
        noise.uncertainty(group),
        sample if noise.is_working else None,
        noise.scatter,
        noise.scatter_parameters,
        noise.correlation_length,
    )


def _profilers(
    joint: JointFit, found: list[Assessment], likelihood: Normal, level: float
) -> list[JointProfiler]:
    with np.errstate(over="ignore"):  # the error of a parameter that has no effect
        factors = [f.uncertainty.scale * f.uncertainty.factor(f.solution.fit) for f in found]
    samples = [
        expected_sample(sample, each.solution.fit, each.uncertainty, likelihood) or sample
        for sample, each in zip(joint.samples, found, strict=True)
    ]
    quantile = found[0].uncertainty.quantile(level)
    return joint_profilers(replace(joint, samples=samples), factors, quantile)
