"""Choose the ridge penalty λ by maximising the evidence (marginal likelihood)."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import EPSILON, GRAM_RESOLUTION, TINY, Floats
from core.solvers.scaling import Scaling

FEWEST_POINTS = 10  # below this the evidence is erratic
FEW_POINTS_LAMBDA = 1e-3  # the default for few points: a close fit that does not oscillate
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
    return decompose(scaling.factor.T, reduced.target, reduced.floor, reduced.count, order, bias)


def automatic_lambda(spectrum: Spectrum) -> float:
    count = spectrum.count
    if count < FEWEST_POINTS or not spectrum.signal.any():
        return FEW_POINTS_LAMBDA
    top = np.ceil(np.log10(2 * spectrum.squares.max() / count))
    step = 0.25
    exponents = np.arange(top - 20, top + 4, step)
    for _ in range(4):
        a = count / 2 * 10.0**exponents
        allowed = spectrum.edf(a) <= count - 1
        best = exponents[np.where(allowed, spectrum.evidence(a), -np.inf).argmax()]
        step /= 8
        exponents = best + step * np.arange(-8, 9)
    return float(10.0**best)


def blended_lambda(automatic: float, count: int) -> float:
    """Move geometrically from FEW_POINTS_LAMBDA to `automatic` over ten more points."""
    share = min(max(count - FEWEST_POINTS, 0) / FEWEST_POINTS, 1.0)
    return float(automatic**share * FEW_POINTS_LAMBDA ** (1 - share))
