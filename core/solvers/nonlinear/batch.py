"""Fit one equation to many small samples at once, where the minimum is beyond doubt.

One pool of guesses is screened against every sample, and a few starts of each are refined side by
side. A sample whose starts disagree, or whose fit is weak, is left to the full search.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.data.stack import Stacks
from core.functions.equation.binding import BoundEquation
from core.functions.equation.predictor import EquationPredictor
from core.functions.predictor import Fit
from core.numerics.arrays import Floats, Indices, Mask
from core.numerics.progress import checkpoint
from core.solvers.nonlinear.fitting import Minimum, covariances, fit_at
from core.solvers.nonlinear.levenberg_marquardt import DAMPING
from core.solvers.nonlinear.projection import Projection
from core.solvers.nonlinear.refitting import Refitted, Refitter
from core.solvers.nonlinear.search import EXACT, ROUGH, guess_count
from core.solvers.nonlinear.separation import Separation, separate
from core.solvers.nonlinear.starting_values import draw_guesses
from core.solvers.nonlinear.subsampling import pooled_sample
from core.solvers.nonlinear.symmetries import canonical_forms

_FEWEST_SAMPLES, _MOST_ROWS = 8, 500  # otherwise the full search costs little more
# The ranks of the guesses that are refined, by the number of nonlinear parameters.
_RANKS = ([0], [0, 8], [0, 4, 24], [0, 1, 3, 6, 12, 24, 48, 96])
_AGREEING = 0.6  # the share of the starts that must reach the best minimum
_SAME_RSS = 1e-4  # relative, between rough minima
_LEAST_F = 20.0  # of the fit against a constant; noise alone has many minima
_POOLED_ROWS = 2000
_STEPS = 30
_INDEPENDENT = 1e-9  # a guess with a column that is more nearly collinear is passed over


@np.errstate(all="ignore")  # wild trials overflow, and are dropped for it
def fit_batch(
    bound: BoundEquation, samples: Sequence[Sample], domains: Sequence[Domain]
) -> list[Fit | None]:
    """None for each sample that needs the full search."""
    separation, fits = separate(bound), list[Fit | None]([None] * len(samples))
    size = len(separation.linear) + len(separation.nonlinear)
    small = [
        index
        for index, sample in enumerate(samples)
        if size + 1 < sample.count <= _MOST_ROWS and sample.correlation is None
    ]
    is_simple = size and len(separation.nonlinear) < len(_RANKS) and not separation.has_kinks
    if len(small) < _FEWEST_SAMPLES or not is_simple:
        return fits
    chosen = [samples[index] for index in small]
    refitter = Refitter(bound, Stacks(chosen))
    sure, (values, rss, _) = _minima(refitter, chosen)
    if not len(sure):
        return fits
    triangles = refitter.triangles(values, sure, range(values.shape[1]), refitter.free(values))
    for row, covariance in enumerate(covariances(np.nan_to_num(triangles[:, :-1, :-1]))):
        index, minimum = small[sure[row]], Minimum(values[row] + 0.0, float(rss[row]), True)
        predictor = EquationPredictor(bound, domains[index])
        fit = fit_at(minimum, covariance, predictor, samples[index].count, refitter.limits)
        fits[index] = fit if fit.notices == bound.notices else None
    return fits


def _minima(refitter: Refitter, samples: list[Sample]) -> tuple[Indices, Refitted]:
    """The samples whose minimum is beyond doubt, and those minima."""
    separation, starts = refitter.separation, _starts(refitter.separation, samples)
    count, each, _ = starts.shape
    values = np.tile(refitter.limits.start, (count * each, 1))
    values[:, refitter.nonlinear] = np.concatenate(starts)
    rough = refitter.refit(values, np.arange(count).repeat(each), ROUGH, None, DAMPING, _STEPS)
    rss = rough.rss.reshape(count, each)
    rounding = 1000 * np.array([sample.rounding_squares for sample in samples])
    agrees = rss <= (rss.min(axis=1) * (1 + _SAME_RSS) + rounding)[:, None]
    is_sure = (agrees.mean(axis=1) >= _AGREEING) & _is_strong(refitter, samples, rss.min(axis=1))
    if not np.isnan(separation.limits.start).all():  # the user's start may select another minimum
        is_sure &= agrees[:, -1]
    sure = np.flatnonzero(is_sure)
    if not len(sure):
        return sure, rough
    values, rss, converged = refitter.refit(
        rough.values[sure * each + rss[sure].argmin(axis=1)], sure, EXACT
    )
    if refitter.nonlinear:
        values[:, refitter.nonlinear], values[:, refitter.linear] = canonical_forms(
            separation,
            refitter.problem(values, sure).solve,
            values[:, refitter.nonlinear],
            values[:, refitter.linear],
            rounding[sure],
        )
    return sure[converged], Refitted(values[converged], rss[converged], converged[converged])


def _is_strong(refitter: Refitter, samples: list[Sample], rss: Floats) -> Mask:
    size = len(refitter.linear) + len(refitter.nonlinear)
    total, counts = np.array([(sample.centred_squares, sample.count) for sample in samples]).T
    is_strong = (total - rss) * (counts - size) > _LEAST_F * size * rss
    return np.asarray(np.isfinite(rss) & (is_strong | (not refitter.nonlinear)))


def _starts(separation: Separation, samples: list[Sample]) -> Floats:
    """(samples, starts, nonlinear). If the user gave starting values, the last has them."""
    if not separation.nonlinear:
        return np.empty((len(samples), 1, 0))
    random, ranks = np.random.default_rng(0), _RANKS[len(separation.nonlinear)]
    pooled = pooled_sample(samples, _POOLED_ROWS)
    guesses, given = (
        draw_guesses(separation, pooled, guess_count(separation), random),
        separation.limits.start,
    )
    designs = defaultdict(list)
    for index, sample in enumerate(samples):
        designs[sample.x.tobytes(), sample.weight.tobytes()].append(index)
    starts = np.empty((len(samples), len(ranks), len(given)))
    for members in designs.values():
        checkpoint()
        rss = _screened(separation, [samples[index] for index in members], guesses)
        best = np.argpartition(rss, ranks[-1])[:, : ranks[-1] + 1]
        order = np.take_along_axis(rss, best, axis=1).argsort(axis=1)
        starts[members] = guesses[np.take_along_axis(best, order[:, ranks], axis=1)]
    if np.isnan(given).all():
        return starts
    return np.hstack([starts, np.where(np.isnan(given), starts[:, :1], given)])


def _screened(separation: Separation, samples: list[Sample], guesses: Floats) -> Floats:
    """The RSS, (samples, guesses), of samples with the same x and weights, by matrix products."""
    if separation.linear_limits.any or len(samples) == 1:
        return np.array([Projection(separation, each).solve(guesses).rss for each in samples])
    x, root = samples[0].x, np.sqrt(samples[0].weight)
    known = separation.bound.input_values(x)
    known.update(zip(separation.nonlinear, guesses.T[:, :, None], strict=True))
    shape = len(guesses), len(root)
    parts = np.stack([np.broadcast_to(part, shape) * root for part in separation.parts(known)], 2)
    usable = np.isfinite(parts).all(axis=(1, 2))
    parts[~usable] = 0.0
    y, offset = np.array([sample.y for sample in samples]) * root, parts[:, :, -1]
    rss = np.vecdot(y, y)[:, None] - 2 * y @ offset.T + np.vecdot(offset, offset)
    axes, triangles = np.linalg.qr(parts[:, :, :-1])
    sizes = np.linalg.norm(triangles, axis=1)
    usable &= (np.abs(triangles.diagonal(0, 1, 2)) > _INDEPENDENT * sizes).all(axis=1)
    for axis in np.moveaxis(axes, 2, 0):
        rss -= np.square(y @ axis.T - np.vecdot(axis, offset))
    return np.asarray(np.where(usable & np.isfinite(rss), rss, np.inf))
