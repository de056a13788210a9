"""Fit an equation, and estimate the covariance of its parameters."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.errors import FitError
from core.functions.equation.binding import bind_equation
from core.functions.equation.predictor import EquationPredictor
from core.functions.equation.settings import Equation
from core.functions.predictor import Fit
from core.numerics.arrays import Floats, Mask
from core.numerics.qr import COLLINEAR, blocked_qr
from core.solvers.nonlinear.diagnostics import Diagnostics, notices
from core.solvers.nonlinear.interleaving import Task, run_together
from core.solvers.nonlinear.levenberg_marquardt import TrialResult
from core.solvers.nonlinear.projection import Projection, column_norms
from core.solvers.nonlinear.search import SearchResult, polish, search
from core.solvers.nonlinear.separation import Limits, Separation, separate
from core.solvers.nonlinear.symmetries import canonical_form

_HIGH_CORRELATION = 0.9999  # above this, two parameters are reported as barely distinguishable
_ZERO_NORM = 1e-290  # the reciprocal of a smaller column norm could overflow
_NULL_TOLERANCE = 1e-6  # a parameter with a larger null-space component is collinear


class Minimum(NamedTuple):
    values: Floats  # of every parameter
    rss: float
    converged: bool
    notices: tuple[str, ...] = ()


class Covariance(NamedTuple):
    factor: Floats  # F, with F Fᵀ = (JᵀJ)⁺
    no_effect: Mask  # the zero columns of J
    collinear: Mask


def fit_equation(
    equation: Equation, sample: Sample, domain: Domain, warm: Fit | None = None
) -> Fit:
    """`warm`, a fit of this equation to nearly the same data, replaces the global search."""
    with np.errstate(all="ignore"):  # wild trials overflow, and are dropped for it
        (fit,) = run_together([_fitting(equation, sample, domain, warm)])
    if isinstance(fit, FitError):
        raise fit
    return fit


@np.errstate(all="ignore")
def fit_each(
    equation: Equation, samples: Sequence[Sample], domains: Sequence[Domain]
) -> list[Fit | FitError]:
    """As `fit_equation` on each sample, but far quicker on small ones."""
    pairs = zip(samples, domains, strict=True)
    return run_together([_fitting(equation, sample, domain, None) for sample, domain in pairs])


def _fitting(equation: Equation, sample: Sample, domain: Domain, warm: Fit | None) -> Task[Fit]:
    separation, found = separate(bind_equation(equation, domain.names)), None
    if warm and warm.predictor.terms == list(separation.bound.parameters):
        found = _polished(
            separation, sample, dict(zip(warm.predictor.terms, warm.weights, strict=True))
        )
    elif all(each.locked or each.start is None for each in equation.parameters):
        found = _polished(separation, sample, dict(equation.found))
        found = found if found and found.outcome.converged else None
    found = found or (yield from search(separation, sample))
    return _build_fit(separation, sample, domain, found)


@np.errstate(all="ignore")
def fit_from_found(equation: Equation, sample: Sample, domain: Domain) -> Fit | None:
    """The minimum that `equation.found` leads to, with like terms in their usual order."""
    separation = separate(bind_equation(equation, domain.names))
    found = _polished(separation, sample, dict(equation.found))
    if found is None or any(p.start is not None and not p.locked for p in equation.parameters):
        return None
    outcome = canonical_form(Projection(separation, sample), found.outcome)
    return _build_fit(separation, sample, domain, SearchResult(outcome))


def _polished(
    separation: Separation, sample: Sample, known: dict[str, float]
) -> SearchResult | None:
    if not known or not known.keys() >= set(separation.nonlinear):
        return None
    position = np.array([known[name] for name in separation.nonlinear])
    outcome = polish(Projection(separation, sample), separation.limits.clip(position))
    return None if outcome is None else SearchResult(outcome)


def _build_fit(separation: Separation, sample: Sample, domain: Domain, found: SearchResult) -> Fit:
    bound, outcome = separation.bound, found.outcome
    predictor = EquationPredictor(bound, domain)
    values, limits = (_values(separation, outcome), Limits.of(bound, predictor.terms))
    unlocked = np.array([name in bound.unlocked for name in predictor.terms])
    free = unlocked & (values > limits.low) & (values < limits.high)
    jacobian = _jacobian_factor(separation, predictor, sample, values) * free
    minimum = Minimum(values, outcome.rss, outcome.converged, found.notices)
    return fit_at(minimum, covariances(jacobian[None])[0], predictor, sample.count, limits)


def fit_at(
    minimum: Minimum,
    covariance: Covariance,
    predictor: EquationPredictor,
    count: int,
    limits: Limits,
    pooled_noise: float | None = None,
) -> Fit:
    """`count` is of the points. `pooled_noise` is that of a joint fit, of which this is a part."""
    (values, rss, converged, found), (factor, no_effect, collinear) = minimum, covariance
    bound = predictor.bound
    unlocked = np.array([name in bound.unlocked for name in predictor.terms])
    on_lower, on_upper = unlocked & (values <= limits.low), unlocked & (values >= limits.high)
    free = unlocked & ~on_lower & ~on_upper
    errors = column_norms(factor.T)
    errors[no_effect | collinear | np.isinf(errors)] = np.nan
    noise = pooled_noise or (rss / max(count - factor.shape[1], 1)) ** 0.5
    correlated = _highly_correlated(factor / errors[:, None], noise * errors > np.abs(values))
    too_few = pooled_noise is None and count < np.count_nonzero(free)
    diagnostics = Diagnostics(
        on_lower, on_upper, no_effect & free, collinear, correlated, converged, bool(too_few)
    )
    return Fit(
        predictor,
        values,
        factor,
        values,
        errors,
        lam=0.0,
        cost=rss / count,
        loss=rss,
        edf=float(factor.shape[1]),
        notices=(*bound.notices, *found, *notices(predictor, values, diagnostics)),
        converged=converged,
    )


def _values(separation: Separation, outcome: TrialResult) -> Floats:
    known = dict(separation.bound.locked)
    known.update(zip(separation.nonlinear, outcome.position, strict=True))
    known.update(zip(separation.linear, outcome.weights, strict=True))
    return np.array([known[name] + 0.0 for name in separation.bound.parameters])  # not −0


def _jacobian_factor(
    separation: Separation, predictor: EquationPredictor, sample: Sample, values: Floats
) -> Floats:
    """R of the weighted Jacobian, with linear parameters at rounding level set to 0."""

    def fill(block: Floats, rows: slice) -> None:
        block[:] = predictor.design(sample.x[:, rows], values)

    triangle = blocked_qr(
        np.zeros((len(values), len(values))), sample.weight, fill, sample.correlation
    )
    if not np.isfinite(triangle).all():
        raise FitError("The equation overflows on these data. Shift or rescale x.")
    linear = np.array([name in separation.linear for name in predictor.terms])
    effects = np.abs(values) * column_norms(triangle)
    rounding = linear & (effects < COLLINEAR * sample.squares**0.5)
    if values[rounding].any():
        return _jacobian_factor(separation, predictor, sample, np.where(rounding, 0.0, values))
    return triangle


def covariances(triangles: Floats) -> list[Covariance]:
    """From the R of each of several weighted Jacobians."""
    sizes = column_norms(triangles)
    no_effect = sizes < _ZERO_NORM
    sizes[no_effect] = np.inf
    _, singular, right = np.linalg.svd(triangles / sizes[:, None])
    seen = singular > COLLINEAR * singular[:, :1]
    collinear = (column_norms(right * ~seen[:, :, None]) > _NULL_TOLERANCE) & ~no_effect
    factors = right.mT / np.where(seen, singular, np.inf)[:, None] / sizes[:, :, None]
    kept = (factor[:, :rank] for factor, rank in zip(factors, seen.sum(axis=1), strict=True))
    return list(map(Covariance, kept, no_effect, collinear, strict=True))


def _highly_correlated(directions: Floats, uncertain: Mask) -> Mask:
    """Which `uncertain` parameters are almost perfectly correlated with another of them."""
    correlated = np.zeros(len(uncertain), bool)
    for pair in combinations(np.flatnonzero(uncertain), 2):
        correlated[list(pair)] |= abs(directions[pair[0]] @ directions[pair[1]]) > _HIGH_CORRELATION
    return correlated
