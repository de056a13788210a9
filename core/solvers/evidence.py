"""Choose the ridge penalty λ from the evidence (marginal likelihood) and a prior."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import EPSILON, GRAM_RESOLUTION, TINY, Floats
from core.solvers.scaling import Scaling

FEWEST_POINTS = 10  # with fewer, a fit need not leave a whole degree of freedom for the noise
FEW_POINTS_LAMBDA = 1e-3  # for points on which every λ gives the same fit
# The prior on log₁₀(a/d²), the ratio of noise to signal along a direction with singular value d,
# is normal. These were set by simulation.
_USUAL_NOISE = -2.5  # its mean: low, so that a few points are followed
_PRIOR_WIDENING = 1 / 3  # its variance per degree of freedom, so that many points overrule it
_USUAL_DIRECTIONS = 6  # d is the geometric mean over this many, as one alone can dwarf the rest
_WEAKEST_DIRECTION = 1e-8  # of the greatest d²; a weaker one, as from near ties, counts as this
_EXPONENTS = np.arange(
    -20, 4.1, 0.25
)  # of a over the greatest d², from rounding error to a flat fit
_NEGLIGIBLE = 12.0  # a log density this far below the peak does not move the median
_FINE_STEPS = 128
_EDF_TOLERANCE = 1e-9
_SVD_RESOLUTION = 1e-22  # the smallest relative sum of squares that an SVD resolves


def log_evidence(freedom: int, misfit: Floats, complexity: Floats) -> Floats:
    """The log evidence up to a constant, from the two values of `Spectrum.costs`."""
    return np.asarray(-(freedom * np.log(np.maximum(misfit, TINY)) + complexity) / 2)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The singular value decomposition of the penalised features, which serves every λ."""

    squares: Floats  # their squared singular values
    signal: Floats  # the squared projection of y on each singular vector
    floor: float  # the RSS that no weights remove
    count: int
    unpenalised: int  # the number of unpenalised weights, including the bias
    trend_signal: float  # the sum of squares that they explain, without the bias

    def costs(self, a: Floats) -> tuple[Floats, Floats]:
        """RSS + a‖w‖², and Σ ln(1 + d²/a), for each a = mλ/2."""
        ratios = 1 + self.squares / a[:, None]
        return self.floor + (self.signal / ratios).sum(axis=1), np.log(ratios).sum(axis=1)

    def evidence(self, a: Floats) -> Floats:
        return log_evidence(self.count - self.unpenalised, *self.costs(a))

    def edf(self, a: Floats) -> Floats:
        return np.asarray(self.unpenalised + (self.squares / (self.squares + a[:, None])).sum(1))


def decompose(
    features: Floats,
    y: Floats,
    floor: float,
    count: int,
    order: int,
    bias: bool,
    gram: bool = False,
) -> Spectrum:
    """The spectrum of `features`, (weights, rows), under a penalty on differences of this order.

    Rows are weighted, and centred if there is a bias; `floor` is the RSS outside them. With `gram`
    the Gram matrix's eigenvalues replace the SVD, which is faster but has half the digits.
    """
    trends, trend_signal = 0, 0.0
    # Each cumulative sum inverts one difference and leaves an unpenalised trend to project out.
    for _ in range(min(order, len(features))):
        features = np.cumsum(features[::-1], axis=0)[::-1]
        trend, features = features[0], features[1:]
        norm = trend @ trend
        if norm > (GRAM_RESOLUTION if gram else _SVD_RESOLUTION) * count:
            features = features - (features @ trend / norm)[:, None] * trend
            slope = y @ trend / norm
            y, trend_signal, trends = y - slope * trend, trend_signal + slope**2 * norm, trends + 1
    if gram:
        squares, axes = np.linalg.eigh(features @ features.T)
        squares = np.maximum(squares, EPSILON * squares.max(initial=EPSILON))
        signal = (features @ y @ axes) ** 2 / squares
        floor += float(y @ y - signal.sum())
    else:
        left, singular, _ = np.linalg.svd(features.T)
        squares = singular[: len(y) - trends] ** 2
        signal, outside = np.split((y @ left) ** 2, [len(squares)])
        floor += float(outside.sum())
    return Spectrum(squares, signal, floor, count, trends + bias, trend_signal)


def spectrum(scaling: Scaling) -> Spectrum:
    reduced, predictor = scaling.reduction, scaling.reduction.predictor
    order, bias = predictor.basis.penalised_difference, predictor.bias
    if not order and scaling.is_identity:  # the reduction is that decomposition already
        squares, signal = reduced.singular**2, reduced.target**2
        return Spectrum(squares, signal, reduced.floor, reduced.count, int(bias), 0.0)
    return decompose(scaling.factor.T, reduced.target, reduced.floor, reduced.count, order, bias)


def automatic_lambda(spectrum: Spectrum) -> float:
    """The posterior median of λ.

    On few points the evidence is nearly level from a close fit to a flat one, so its maximum is
    erratic. On many it has a sharp peak, and the median lies there.
    """
    count, freedom = spectrum.count, spectrum.count - spectrum.unpenalised
    if freedom < 1 or not spectrum.squares.any() or not spectrum.signal.any():
        return FEW_POINTS_LAMBDA
    strongest = np.sort(spectrum.squares)[-min(_USUAL_DIRECTIONS, freedom) :]
    top = strongest[-1]
    usual = _USUAL_NOISE + np.log10(np.maximum(strongest / top, _WEAKEST_DIRECTION)).mean()

    def log_posterior(exponents: Floats) -> Floats:
        prior = -((exponents - usual) ** 2) / (2 * _PRIOR_WIDENING * freedom)
        return np.asarray(spectrum.evidence(top * 10.0**exponents) + prior)

    coarse = log_posterior(_EXPONENTS)
    likely = np.flatnonzero(coarse >= coarse.max() - _NEGLIGIBLE)
    low, high = _EXPONENTS.take([likely[0] - 1, likely[-1] + 1], mode="clip")
    exponents = np.linspace(low, high, _FINE_STEPS)
    fine = log_posterior(exponents)
    mass = np.exp(fine - fine.max())
    a = top * 10.0 ** np.interp(mass.sum() / 2, mass.cumsum() - mass / 2, exponents)
    # The cube leaves almost no freedom to two or three points, which the curve should meet.
    most_edf = count - min(count / FEWEST_POINTS, 1) ** 3
    return 2 * _within_edf(spectrum, float(a), most_edf) / count


def _within_edf(spectrum: Spectrum, a: float, most: float) -> float:
    """The least penalty from `a` up that has at most this edf."""
    # edf is convex in a, so Newton's method does not overshoot.
    while (excess := spectrum.edf(np.array([a]))[0] - most) > _EDF_TOLERANCE:
        sums = spectrum.squares + a
        a += float(a * excess / ((spectrum.squares / sums) @ (a / sums)))
    return a
