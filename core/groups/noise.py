"""One noise for a joint fit: each kind's own estimate, made from the residuals of all groups."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.data.survey import Survey
from core.errors import FitError
from core.inference.metrics import NO_FREEDOM
from core.inference.scatter import Scatter
from core.inference.uncertainty import Uncertainty
from core.models import Correlated, Huber, Likelihood, huber
from core.models.correlated import mean_spacing, with_correlation_length
from core.models.orthogonal import MOST_ROUNDS, STALLED, Orthogonal, Shifts
from core.models.weighted import Counts, Proportional, Varying, reweight_by_power
from core.noise.correlation import fit_length, gaps_between
from core.noise.diagnosis import find_noise, sandwich
from core.noise.linearised import LinearProblem, orthonormal_axes
from core.noise.variance import POWERS, first_sds, fit_smooth
from core.numerics.arrays import Floats
from core.solvers.nonlinear.joint import JointFit

_FEWEST_SURVEYED, _MOST_SURVEYED = 3, 16  # groups, from which the shape of the noise is estimated
_EXACT, _ROUGH = 1e-7, 1e-3  # the change at which reweighting stops, for few points and for many
_LENGTH_ROUNDS, _LENGTH_TOLERANCE = 8, 1e-3  # the second is in ln ℓ


class Weighted(NamedTuple):
    """`joint` is a plain least-squares fit of its samples, and has the noise's errors."""

    joint: JointFit
    is_working: bool = True  # whether those samples stand for the points in the metrics too
    factors: Sequence[Floats] = ()  # that made a robust fit
    noise: float | None = None  # of a new point, where that is not the scale of the errors
    scatter: Scatter | None = None
    scatter_parameters: float = 0.0
    correlation_length: float | None = None
    notices: tuple[str, ...] = ()

    def uncertainty(self, group: int) -> Uncertainty:
        joint, dof = self.joint, self.joint.dof
        if dof < NO_FREEDOM:
            return Uncertainty()
        ratio = joint.samples[group].unit_sigma / joint.unit_sigma
        scale = 0.0 if _is_exact(joint) else math.sqrt(joint.rss / dof)
        return Uncertainty(scale * ratio, (self.noise or scale) * ratio, dof)


def weighted(likelihood: Likelihood, plain: JointFit, surveys: Sequence[Survey]) -> Weighted:
    """Go on from the unweighted joint fit to the likelihood's own."""
    if not likelihood.reweights or plain.dof < 2 or _is_exact(plain):
        return Weighted(plain, is_working=False)
    if type(likelihood) not in _KINDS:
        raise FitError(f"Parameters cannot be shared under {likelihood.name} noise.")
    return _KINDS[type(likelihood)](likelihood, plain, surveys)


def diagnosed(
    joint: JointFit, textbook: list[Uncertainty], surveys: Sequence[Survey], error_bars: bool
) -> list[Uncertainty]:
    """Auto's intervals for each group, as `diagnose` gives them for one."""
    problem, groups = _linearised(joint, surveys)
    gaps = _joined([np.diff(surveys[group].runs.ranks) for group in groups])
    rival = find_noise(problem, gaps, error_bars)
    if rival is None:
        return textbook
    found, middles = [], []
    for fit, own, survey, sample in zip(joint.fits, textbook, surveys, joint.samples, strict=True):
        own = rival.uncertainty(own)
        found.append(replace(own, noise=own.noise * sample.unit_sigma / joint.unit_sigma))
        mixing = sandwich(fit, found[-1], survey, sample.unit_sigma, rival)
        middles.append(mixing @ mixing.T)
    # The noise of every group bears on the shared parameters.
    common = [(slice(len(each) - joint.shared_rank, None),) * 2 for each in middles]
    total = sum(middle[block] for middle, block in zip(middles, common, strict=True))
    for group, (middle, block) in enumerate(zip(middles, common, strict=True)):
        middle[block] = total
        squares, axes = np.linalg.eigh(middle)
        found[group] = replace(found[group], mixing=axes * np.sqrt(np.maximum(squares, 0.0)))
    return found


def _power(likelihood: Likelihood, plain: JointFit, surveys: Sequence[Survey]) -> Weighted:
    samples, last = plain.samples, plain
    x, y = np.hstack([each.x for each in samples]), np.hstack([each.y for each in samples])

    def refit(sd: Floats) -> Floats:
        nonlocal last
        last = last.on(list(map(Sample.with_sd, samples, _split(sd, samples), strict=True)))
        return _fitted(last)

    power = POWERS[likelihood.name]
    sd = first_sds(power, x, y, _fitted(plain))
    scatter = reweight_by_power(power, x, y, sd, refit, _tolerance(plain))
    return Weighted(last, scatter=scatter)


def _varying(likelihood: Likelihood, plain: JointFit, surveys: Sequence[Survey]) -> Weighted:
    found = fit_smooth(_linearised(plain, surveys)[0])
    pairs = zip(plain.samples, plain.fits, strict=True)
    working = [own.with_sd(found.scatter.at(own.x, fit.predict(own.x))) for own, fit in pairs]
    return Weighted(plain.on(working), scatter=found.scatter, scatter_parameters=found.parameters)


def _correlated(likelihood: Likelihood, plain: JointFit, surveys: Sequence[Survey]) -> Weighted:
    """One ℓ for all. The noise of one group is independent of that of another."""
    last, length, ordered = plain, math.nan, [sample.in_order() for sample in plain.samples]
    for _ in range(_LENGTH_ROUNDS):
        problem, groups = _linearised(last, surveys)
        gaps = [gaps_between(surveys[n].runs.points.x[0], mean_spacing(ordered[n])) for n in groups]
        again = fit_length(problem, _joined(gaps), _LENGTH_TOLERANCE / 10).length
        if abs(math.log(again / length)) < _LENGTH_TOLERANCE:
            break
        last, length = last.on([with_correlation_length(each, again) for each in ordered]), again
    return Weighted(last, correlation_length=length)


def _robust(likelihood: Likelihood, plain: JointFit, surveys: Sequence[Survey]) -> Weighted:
    """It ends on Huber's pseudo-observations, whose plain fit has his estimate and his errors."""
    samples, last = plain.samples, plain
    y, weight = np.hstack([[each.y, each.weight] for each in plain.weighted])
    rounding = math.sqrt(plain.rounding_squares / len(y))
    sizes = np.abs(y - (fitted := _fitted(plain))) * np.sqrt(weight)
    for _ in range(huber.MOST_ROUNDS):
        scale = max(huber.robust_scale(sizes), rounding)
        factors = huber.weight_factors(sizes, scale)
        last = last.on(list(map(Sample.reweighted, samples, _split(factors, samples), strict=True)))
        earlier, sizes = sizes, np.abs(y - (fitted := _fitted(last))) * np.sqrt(weight)
        if np.abs(sizes - earlier).mean() <= _tolerance(plain) * scale or scale <= rounding:
            break
    errors = huber.huber_uncertainty(sizes, scale, plain.count - plain.dof)
    stretch = errors.scale * math.sqrt(plain.dof) / (np.linalg.norm(factors * sizes) or 1.0)
    pseudo = _split(fitted + stretch * factors * (y - fitted), samples)
    joint = last.on([replace(each, y=own) for each, own in zip(samples, pseudo, strict=True)])
    return Weighted(joint, False, _split(factors, samples), scale)


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows is not taken
def _orthogonal(likelihood: Likelihood, plain: JointFit, surveys: Sequence[Survey]) -> Weighted:
    last, shifts = plain, list(map(Shifts, plain.samples, plain.fits, strict=True))
    for _ in range(MOST_ROUNDS):
        last = last.on([each.working() for each in shifts])
        if (
            sum(map(Shifts.step, shifts, last.fits, strict=True))
            <= _tolerance(plain) ** 2 * plain.count
        ):
            return Weighted(last)
    return Weighted(replace(last, converged=False), notices=(STALLED,))


_KINDS: dict[type[Likelihood], Callable[[Likelihood, JointFit, Sequence[Survey]], Weighted]] = {
    Proportional: _power,
    Counts: _power,
    Varying: _varying,
    Correlated: _correlated,
    Huber: _robust,
    Orthogonal: _orthogonal,
}


def _linearised(joint: JointFit, surveys: Sequence[Survey]) -> tuple[LinearProblem, list[int]]:
    """The problem on a bounded number of groups, one after another; and which those are."""
    rows = min(joint.count / len(surveys), FEW_POINTS)
    count = min(max(int(FEW_POINTS / rows), _FEWEST_SURVEYED), _MOST_SURVEYED, len(surveys))
    groups = np.linspace(0, len(surveys) - 1, count).round().astype(int).tolist()
    samples = [surveys[group].runs.sample(joint.unit_sigma) for group in groups]
    x = np.hstack([each.x for each in samples])
    y, weight = np.hstack([[each.y, each.weight] for each in samples])
    own, shared, fitted, done = [], [], [], 0
    for group, sample in zip(groups, samples, strict=True):
        fit, ratio = joint.fits[group], joint.samples[group].unit_sigma / joint.unit_sigma
        design = ratio * fit.covariance_factor.T @ fit.predictor.design(sample.x, fit.coefficients)
        first, done = len(design) - joint.shared_rank, done + len(sample.y)
        own.append(np.pad(design[:first], [(0, 0), (done - len(sample.y), len(y) - done)]))
        shared.append(design[first:])
        fitted.append(fit.predict(sample.x))
    design = np.vstack([*own, np.hstack(shared)]) * np.sqrt(weight)
    design = orthonormal_axes(design, len(design)).T @ design
    return LinearProblem(Sample(x, y, weight, len(y)), design, np.hstack(fitted)), groups


def _joined(gaps: Sequence[np.typing.ArrayLike]) -> Floats:
    """With an infinite gap between groups."""
    return np.hstack([np.append(each, np.inf) for each in gaps])[:-1]


def _fitted(joint: JointFit) -> Floats:
    pairs = zip(joint.fits, joint.samples, strict=True)
    return np.hstack([fit.predict(sample.x) for fit, sample in pairs])


def _split(values: Floats, samples: Sequence[Sample]) -> list[Floats]:
    return np.split(values, np.cumsum([len(each.y) for each in samples[:-1]], dtype=int))


def _tolerance(joint: JointFit) -> float:
    return _EXACT if joint.count <= FEW_POINTS else _ROUGH


def _is_exact(joint: JointFit) -> bool:
    return joint.rss <= joint.rounding_squares
