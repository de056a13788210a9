"""Automatic λ for curves: the one with the greatest evidence."""

from dataclasses import dataclass

import numpy as np

from core.numerics.arrays import Floats
from core.solvers.scaling import Scaling

FEWEST_POINTS = 10  # below this the evidence is erratic
GENTLE_LAMBDA = 1e-3  # follows a handful of points without swinging between them


def log_evidence(freedom: int, misfit: Floats, complexity: Floats) -> Floats:
    """Up to a constant, from the two costs of a spectrum."""
    return np.asarray(-(freedom * np.log(np.maximum(misfit, 1e-300)) + complexity) / 2)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The penalised features in the directions where they decouple."""

    squares: Floats  # their squared singular values
    signal: Floats  # the squared projection of y on each
    floor: float  # the RSS that no weights remove
    count: int
    unpenalised: int  # how many weights λ leaves alone, the bias among them

    def costs(self, a: Floats) -> tuple[Floats, Floats]:
        """RSS + a‖w‖², and Σ ln(1 + d²/a), for each a = mλ/2."""
        ratios = 1 + self.squares / a[:, None]
        return self.floor + (self.signal / ratios).sum(axis=1), np.log(ratios).sum(axis=1)

    def evidence(self, a: Floats) -> Floats:
        return log_evidence(self.count - self.unpenalised, *self.costs(a))

    def edf(self, a: Floats) -> Floats:
        return np.asarray(self.unpenalised + (self.squares / (self.squares + a[:, None])).sum(1))


def spectrum(scaling: Scaling) -> Spectrum:
    reduction = scaling.reduction
    features, target = scaling.factor, reduction.target
    # Summing the columns from the right undoes a difference: its inverse, without the cost.
    for _ in range(reduction.predictor.basis.penalised_difference):
        features = np.cumsum(features[:, :0:-1], axis=1)[:, ::-1]
    free = scaling.unpenalised[0]
    if free.size:
        others = np.linalg.qr(scaling.factor @ free, mode="complete")[0][:, free.shape[1] :]
        features, target = others.T @ features, others.T @ target
    left, singular, _ = np.linalg.svd(features)
    signal = (left.T @ target) ** 2
    floor = reduction.floor + float(signal[len(singular) :].sum())
    unpenalised = free.shape[1] + reduction.predictor.bias
    return Spectrum(singular**2, signal[: len(singular)], floor, reduction.count, unpenalised)


def automatic_lambda(spectrum: Spectrum) -> float:
    count = spectrum.count
    if count < FEWEST_POINTS or not spectrum.signal.any():
        return GENTLE_LAMBDA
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


def eased_lambda(automatic: float, count: int) -> float:
    """From the gentle λ to the evidence's over ten more clicks, so that the curve does not jump."""
    share = min(max(count - FEWEST_POINTS, 0) / FEWEST_POINTS, 1.0)
    return float(automatic**share * GENTLE_LAMBDA ** (1 - share))
