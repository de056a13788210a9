"""Fit an equation, and estimate the covariance of its parameters."""

from itertools import combinations

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.errors import FitError
from core.functions.equation.binding import bind_equation
from core.functions.equation.predictor import EquationPredictor
from core.functions.equation.settings import Equation
from core.functions.predictor import Fit
from core.numerics.arrays import Floats, Mask
from core.numerics.qr import blocked_qr
from core.solvers.nonlinear.diagnostics import Diagnostics, notices
from core.solvers.nonlinear.levenberg_marquardt import TrialResult
from core.solvers.nonlinear.projection import COLLINEAR, Projection, column_norms
from core.solvers.nonlinear.search import SearchResult, polish, search
from core.solvers.nonlinear.separation import Limits, Separation, separate

_HIGH_CORRELATION = 0.9999  # above this, two parameters are reported as barely distinguishable
_ZERO_NORM = 1e-290  # the reciprocal of a smaller column norm could overflow
_NULL_TOLERANCE = 1e-6  # a parameter with a larger null-space component is collinear


def fit_equation(
    equation: Equation, sample: Sample, domain: Domain, warm: Fit | None = None
) -> Fit:
    """`warm`, a fit of this equation to nearly the same data, replaces the global search."""
    separation = separate(bind_equation(equation, domain.names))
    with np.errstate(all="ignore"):  # wild trials overflow, and are dropped for it
        found = None
        if warm and warm.predictor.terms == list(separation.bound.parameters):
            found = _polished(
                separation, sample, dict(zip(warm.predictor.terms, warm.weights, strict=True))
            )
        elif all(each.locked or each.start is None for each in equation.parameters):
            found = _polished(separation, sample, dict(equation.found))
            found = found if found and found.outcome.converged else None
        found = found or search(separation, sample)
        return _build_fit(separation, sample, domain, found)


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
    unlocked = np.array([name not in bound.locked for name in predictor.terms])
    on_lower, on_upper = unlocked & (values <= limits.low), unlocked & (values >= limits.high)
    free = unlocked & ~on_lower & ~on_upper
    jacobian = _jacobian_factor(separation, predictor, sample, values) * free
    covariance_factor, no_effect, collinear = _covariance_factor(jacobian)
    errors = column_norms(covariance_factor.T)
    errors[no_effect | collinear | np.isinf(errors)] = np.nan
    noise = (outcome.rss / max(sample.count - covariance_factor.shape[1], 1)) ** 0.5
    uncertain = noise * errors > np.abs(values)
    correlated = _highly_correlated(covariance_factor / errors[:, None], uncertain)
    too_few = bool(sample.count < free.sum())
    diagnostics = Diagnostics(
        on_lower, on_upper, no_effect & free, collinear, correlated, outcome.converged, too_few
    )
    return Fit(
        predictor,
        values,
        covariance_factor,
        values,
        errors,
        lam=0.0,
        cost=outcome.rss / sample.count,
        loss=outcome.rss,
        edf=float(covariance_factor.shape[1]),
        notices=(*bound.notices, *found.notices, *notices(predictor, values, diagnostics)),
        converged=outcome.converged,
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


def _covariance_factor(triangle: Floats) -> tuple[Floats, Mask, Mask]:
    """F with FFᵀ = (RᵀR)⁺, and masks of the zero columns and the collinear columns of R."""
    sizes = column_norms(triangle)
    no_effect = sizes < _ZERO_NORM
    sizes[no_effect] = np.inf
    _, singular, right = np.linalg.svd(triangle / sizes)
    seen = singular > COLLINEAR * singular[0]
    collinear = (column_norms(right[~seen]) > _NULL_TOLERANCE) & ~no_effect
    return right[seen].T / singular[seen] / sizes[:, None], no_effect, collinear


def _highly_correlated(directions: Floats, uncertain: Mask) -> Mask:
    """Which `uncertain` parameters are almost perfectly correlated with another of them."""
    correlated = np.zeros(len(uncertain), bool)
    for pair in combinations(np.flatnonzero(uncertain), 2):
        correlated[list(pair)] |= abs(directions[pair[0]] @ directions[pair[1]]) > _HIGH_CORRELATION
    return correlated
