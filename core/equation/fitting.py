"""Fit an equation, and say how far each parameter can be trusted."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from core.arrays import Floats, Mask
from core.equation.marquardt import Outcome
from core.equation.model import EquationModel
from core.equation.projection import DEPENDENT, Projection, lengths, weighted_triangles
from core.equation.reading import read_equation
from core.equation.search import Found, polish, search
from core.equation.separation import Limits, Separation, separate
from core.equation.settings import Equation
from core.errors import FitError
from core.model import Fit
from core.points import Sample
from core.span import Span

_ENTANGLED = 0.9999  # a correlation
_NOT_CONVERGED = (
    "The fit did not converge: its parameters were still moving. The equation may not suit these "
    "data; starting values or bounds may help."
)


@dataclass(frozen=True, eq=False)
class EquationFit(Fit):
    history: tuple[float, ...] = ()  # J at each step of the search that won
    converged: bool = True
    part_names: tuple[str, ...] = ()  # the text of each row of `model.parts`


def fit_equation(
    equation: Equation, sample: Sample, span: Span, warm: Fit | None = None
) -> EquationFit:
    """With `warm`, a fit of this equation to nearly the same data, there is no search."""
    separation = separate(read_equation(equation, span.names))
    with np.errstate(all="ignore"):  # wild trials overflow, and are dropped for it
        found = _from_warm(separation, sample, warm) or search(separation, sample)
        return _described(separation, sample, span, found)


def _from_warm(separation: Separation, sample: Sample, warm: Fit | None) -> Found | None:
    if warm is None or warm.model.terms != list(separation.reading.parameters):
        return None
    position = warm.weights[[warm.model.terms.index(name) for name in separation.searched]]
    outcome = polish(Projection(separation, sample), separation.limits.clip(position))
    return outcome and Found(outcome)


def _described(separation: Separation, sample: Sample, span: Span, found: Found) -> EquationFit:
    reading, outcome = separation.reading, found.outcome
    model, names = EquationModel(reading, span), np.array(reading.parameters)
    values, limits = _values(separation, outcome), Limits(reading, model.terms)
    locked = np.array([name in reading.locked for name in model.terms])
    on_bound = ~locked & ((values <= limits.low) | (values >= limits.high))
    free = ~locked & ~on_bound

    def fill(block: Floats, rows: slice) -> None:
        block[0] = model.design(sample.x[:, rows], values) * free[:, None]

    triangle = weighted_triangles(sample, 1, len(values), fill)[0]
    if not np.isfinite(triangle).all():
        raise FitError("The equation overflows on these data. Shift or rescale x.")
    spread, idle, tangled = _spread(triangle)
    errors = np.where(idle | tangled, np.nan, lengths(spread.T))
    errors[np.isinf(errors)] = np.nan
    noise = (outcome.rss / max(sample.count - spread.shape[1], 1)) ** 0.5
    vague = _vague(spread / errors[:, None], noise * errors > np.abs(values))
    notices = [*reading.notices, *found.notices, *[_NOT_CONVERGED] * (not outcome.converged)]
    for name, value, low in zip(
        names[on_bound], values[on_bound], limits.low[on_bound], strict=True
    ):
        side = "lower" if value == low else "upper"
        notices.append(f"{name} is on its {side} bound, {value:g}, and so has no standard error.")
    for chosen, message in (
        (
            idle & free,
            "A small change in {} does not move the curve at these points: no standard error.",
        ),
        (tangled, "The data cannot tell {} apart. Lock one of them, or simplify the equation."),
        (vague, "The data can barely tell {} apart, so their values mean little."),
    ):
        if chosen.any():
            notices.append(message.format(_listed(names[chosen].tolist())))
    return EquationFit(
        model,
        values,
        spread,
        values,
        errors,
        lam=0.0,
        cost=outcome.rss / sample.count,
        loss=outcome.rss,
        edf=float(spread.shape[1]),
        notices=tuple(notices),
        history=tuple((outcome.costs[np.isfinite(outcome.costs)] / sample.count).tolist()),
        converged=outcome.converged,
        part_names=model.part_names,
    )


def _values(separation: Separation, outcome: Outcome) -> Floats:
    known = dict(separation.reading.locked)
    known.update(zip(separation.searched, outcome.position, strict=True))
    known.update(zip(separation.linear, outcome.weights, strict=True))
    return np.array([known[name] for name in separation.reading.parameters], float)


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


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
