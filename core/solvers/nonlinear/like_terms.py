"""Start a typed sum of like terms, such as peaks, by growing it one term at a time."""

from collections import defaultdict

import numpy as np

from core.formula import Expression, Name, Program, names_in, substitute
from core.functions.laws.ranges import Span
from core.numerics.arrays import Floats
from core.solvers.nonlinear.growth import longer
from core.solvers.nonlinear.projection import Projection
from core.solvers.nonlinear.separable import Cube, Sum, Target, Trial
from core.solvers.nonlinear.separation import Separation

_POOL = 600
_STEPS, _TOLERANCE = 15, 1e-4
_TAILS = 0.02  # the share of the guesses, at each end, that lie outside the range searched


def grown_start(problem: Projection, position: Floats, guesses: Floats) -> Floats | None:
    """`position` with its like terms found afresh; None if there are none.

    The other terms keep their shapes from `position`. `guesses` is (guesses, nonlinear).
    """
    separation, sample = problem.separation, problem.sample
    terms = _like_terms(separation)
    if len(terms) < 2 or len(sample.x) > 1 or separation.in_steps:
        return None
    indices = np.array([[separation.nonlinear.index(n) for n in own] for own in terms.values()])
    drawn = guesses[: _POOL // len(terms), indices].reshape(-1, indices.shape[1])
    ends = np.quantile(drawn, [_TAILS, 1 - _TAILS], axis=0).T.tolist()
    cube = Cube([Span(low, high, False) for low, high in ends])
    if not cube.exists or len(sample.y) <= len(separation.bound.parameters):
        return None
    pool = np.column_stack([cube.position(values, axis) for axis, values in enumerate(drawn.T)])

    known = separation.bound.input_values(sample.x) | dict(
        zip(separation.nonlinear, position, strict=True)
    )
    *columns, offset = separation.parts.stacked(known, len(sample.y))
    others = np.array([c for n, c in enumerate(columns) if n not in terms]).reshape(-1, len(offset))
    y = sample.y - offset
    target = Target(sample.x[0], y / (np.abs(y).max() or 1.0), np.sqrt(sample.weight), others)
    first, names = next(iter(terms.items()))
    program = Program([separation.columns[first]])
    empty = Sum(program, tuple(names), cube, lambda x: separation.bound.input_values(x[None]), 0)

    def grow(sign: float) -> Trial:
        trial = Trial(empty, np.empty(0), len(others))
        for _ in terms:
            trials = target.refine(longer(target, trial, pool, sign), _STEPS, _TOLERANCE)
            trial = _closest(target, trials)
        return trial

    found = position.copy()
    grown = _closest(target, [grow(1.0), grow(-1.0), grow(0.0)])
    found[indices] = cube.values(grown.position.reshape(indices.shape))
    return separation.limits.clip(found)


def _closest(target: Target, trials: list[Trial]) -> Trial:
    rss = np.square(target.solve(trials).residuals).sum(axis=1)
    return trials[int(np.nan_to_num(rss, nan=np.inf).argmin())]


def _like_terms(separation: Separation) -> dict[int, list[str]]:
    """The most columns that differ only in parameters of their own: each one's, by its position."""
    owned = [[n for n in names_in(c) if n in separation.nonlinear] for c in separation.columns]
    everywhere = [*names_in(separation.offset), *(name for own in owned for name in own)]
    kinds: dict[Expression, dict[int, list[str]]] = defaultdict(dict)
    for index, (column, own) in enumerate(zip(separation.columns, owned, strict=True)):
        if own and all(everywhere.count(name) == 1 for name in own):
            shape = substitute(column, {name: Name(str(n)) for n, name in enumerate(own)})
            kinds[shape][index] = own
    return max(kinds.values(), key=len, default={})
