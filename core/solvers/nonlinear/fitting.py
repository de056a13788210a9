"""Fit an equation, and say how far each parameter can be trusted."""

from dataclasses import dataclass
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
from core.solvers.nonlinear.diagnostics import Diagnostics, notices
from core.solvers.nonlinear.levenberg_marquardt import TrialResult
from core.solvers.nonlinear.projection import DEPENDENT, Projection, lengths, weighted_triangles
from core.solvers.nonlinear.search import Found, polish, search
from core.solvers.nonlinear.separation import Limits, Separation, separate

_ENTANGLED = 0.9999  # a correlation


@dataclass(frozen=True, eq=False)
class EquationFit(Fit):
    history: tuple[float, ...] = ()  # J at each step of the search that won
    converged: bool = True
    part_names: tuple[str, ...] = ()  # the text of each row of `model.parts`


def fit_equation(
    equation: Equation, sample: Sample, domain: Domain, warm: Fit | None = None
) -> EquationFit:
    """With `warm`, a fit of this equation to nearly the same data, there is no search."""
    separation = separate(bind_equation(equation, domain.names))
    with np.errstate(all="ignore"):  # wild trials overflow, and are dropped for it
        found = _from_warm(separation, sample, warm) or search(separation, sample)
        return _described(separation, sample, domain, found)


def _from_warm(separation: Separation, sample: Sample, warm: Fit | None) -> Found | None:
    if warm is None or warm.predictor.terms != list(separation.bound.parameters):
        return None
    position = warm.weights[[warm.predictor.terms.index(name) for name in separation.searched]]
    outcome = polish(Projection(separation, sample), separation.limits.clip(position))
    return None if outcome is None else Found(outcome)


def _described(separation: Separation, sample: Sample, domain: Domain, found: Found) -> EquationFit:
    bound, outcome = separation.bound, found.outcome
    predictor = EquationPredictor(bound, domain)
    values, limits = _values(separation, outcome), Limits(bound, predictor.terms)
    unlocked = np.array([name not in bound.locked for name in predictor.terms])
    on_lower, on_upper = unlocked & (values <= limits.low), unlocked & (values >= limits.high)
    free = unlocked & ~on_lower & ~on_upper
    covariance_factor, idle, tangled = _spread(
        _slopes(separation, predictor, sample, values) * free
    )
    errors = lengths(covariance_factor.T)
    errors[idle | tangled | np.isinf(errors)] = np.nan
    noise = (outcome.rss / max(sample.count - covariance_factor.shape[1], 1)) ** 0.5
    vague = _vague(covariance_factor / errors[:, None], noise * errors > np.abs(values))
    too_few = bool(sample.count < free.sum())
    diagnostics = Diagnostics(
        on_lower, on_upper, idle & free, tangled, vague, outcome.converged, too_few
    )
    return EquationFit(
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
        history=tuple((outcome.costs[np.isfinite(outcome.costs)] / sample.count).tolist()),
        converged=outcome.converged,
        part_names=predictor.part_names,
    )


def _values(separation: Separation, outcome: TrialResult) -> Floats:
    known = dict(separation.bound.locked)
    known.update(zip(separation.searched, outcome.position, strict=True))
    known.update(zip(separation.linear, outcome.weights, strict=True))
    return np.array([known[name] + 0.0 for name in separation.bound.parameters])  # not −0


def _slopes(
    separation: Separation, predictor: EquationPredictor, sample: Sample, values: Floats
) -> Floats:
    """R of the weighted Jacobian. A weight that is only rounding gives its term no slopes."""

    def fill(block: Floats, rows: slice) -> None:
        block[0] = predictor.design(sample.x[:, rows], values)

    triangle = weighted_triangles(sample, 1, len(values), fill)[0]
    if not np.isfinite(triangle).all():
        raise FitError("The equation overflows on these data. Shift or rescale x.")
    linear = np.array([name in separation.linear for name in predictor.terms])
    rounding = linear & (np.abs(values) * lengths(triangle) < DEPENDENT * sample.squares**0.5)
    if values[rounding].any():
        return _slopes(separation, predictor, sample, np.where(rounding, 0.0, values))
    return np.asarray(triangle)


def _spread(triangle: Floats) -> tuple[Floats, Mask, Mask]:
    """F with FFᵀ = A⁺; the parameters with no effect; and those that others can stand in for."""
    sizes = lengths(triangle)
    idle = sizes < 1e-290
    sizes[idle] = np.inf
    _, singular, right = np.linalg.svd(triangle / sizes)
    seen = singular > DEPENDENT * singular[0]
    tangled = (lengths(right[~seen]) > 1e-6) & ~idle
    return right[seen].T / singular[seen] / sizes[:, None], idle, tangled


def _vague(directions: Floats, uncertain: Mask) -> Mask:
    """Parameters that are each less than their error, because another can nearly undo them."""
    vague = np.zeros(len(uncertain), bool)
    for pair in combinations(np.flatnonzero(uncertain), 2):
        vague[list(pair)] |= abs(directions[pair[0]] @ directions[pair[1]]) > _ENTANGLED
    return vague
