"""The rival accounts of the noise under which models are scored."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.data.binning import pulled_in
from core.data.points import Sample
from core.data.sampling import logarithmic_axes
from core.models import Correlated, Huber, Normal
from core.models.weighted import Varying
from core.noise.linearised import LinearProblem
from core.noise.outliers import MEDIAN_DEVIATION, find_outliers
from core.noise.variance import POWERS, fit_smooth, power_scatter
from core.numerics.arrays import TINY, Floats, Mask

# Minus the log prior of each kind, beside equal and independent noise.
_UNEQUAL_COST, _CORRELATED_COST = 2.5, 3.0
_OUTLIER_COST = 3.0  # for each one, besides that of saying which it is
_CORRELATIONS = (0.3, 0.55, 0.72, 0.83, 0.9, 0.95, 0.98)  # of neighbours
_FEWEST_STRETCHES = 5  # noise must average out: a slower drift is a part of the curve
_FEWEST_TO_CORRELATE, _FEWEST_TO_VARY, _FEWEST_FOR_OUTLIERS = 20, 15, 8
_FEWEST_FOR_POWERS = 7
_RUNS = 2.5  # the z of the runs test
_SCAN = 0.8  # sds beyond the greatest that chance usually gives
_ALIKE, _INDEPENDENT = 0.7, 0.4  # a robust sd over the RMS; a correlation of neighbours
_WILD = 4.0  # robust sds
_MOST_WILD = 0.15  # of the points
_LEAST_CONTRAST = 2.0  # sds that differ by a smaller factor are as good as equal


@dataclass(frozen=True, eq=False)
class Noise:
    kind: str
    sd: Floats  # of each row, over its error bar
    cost: float = 0.0
    correlation: float = 0.0

    @property
    def is_unequal(self) -> bool:
        return self.kind in (*POWERS, Varying.name)

    @property
    def is_plain(self) -> bool:
        """Whether it cannot stand in for the curve, and so needs no check."""
        return not (self.is_unequal or self.correlation)

    def unsuitability(self, sample: Sample, fitted: Floats) -> float:
        """The log evidence that a curve loses, if this noise was doing its work for it.

        The sds came from another curve, and a power's must be this curve's own. Nor may large sds
        excuse a miss that is plain to see, as any is unless y is drawn on a logarithmic axis.
        """
        residuals, lost = (sample.y - fitted) * np.sqrt(sample.weight), 0.0
        if self.correlation:
            return 0.0 if _is_autoregressive(residuals / self.sd, self.correlation) else math.inf
        if self.kind in POWERS:
            own = power_scatter(POWERS[self.kind], sample.y, fitted).at(sample.x, fitted)
            own_cost, cost = (
                len(sd) * np.log(np.linalg.norm(residuals / sd) + TINY) + np.log(sd).sum()
                for sd in (own, self.sd)
            )
            lost = max(float(own_cost - cost), 0.0)
        if len(sample.x) > 1 or (
            self.kind in POWERS and logarithmic_axes(sample.x[0], sample.y)[1]
        ):
            return lost
        return math.inf if _has_pattern(sample.x[0], residuals / self.sd) else lost

    def inliers(self, y: Floats) -> Floats:
        return y[self.sd == 1] if self.kind == Huber.name else y

    def weigh(self, sample: Sample) -> Sample:
        """With this noise's weights, whose mean is 1, and not its correlation."""
        if self.kind == Normal.name:
            return sample
        return sample.with_rows(sample.x, sample.y, sample.weight / self.sd**2)


def equal_noise(sample: Sample) -> Noise:
    return Noise(Normal.name, np.ones(len(sample.y)))


def first_noises(sample: Sample, kinds: set[str]) -> list[Noise]:
    """What can be guessed before any fit."""
    y, noises = sample.y, [equal_noise(sample)]
    tame = pulled_in(y)
    if Huber.name in kinds and (tame != y).any():
        misses = np.where(tame != y, y - np.median(y), 0.0)
        noises += _outliers(misses, float(np.median(np.abs(np.diff(tame)))), misses != 0)
    sizes = np.abs(y)
    if len(sample.x) == 1 and len(y) > _FEWEST_TO_VARY:
        padded = np.pad(sizes, 1, "edge")
        sizes = np.median([padded[:-2], sizes, padded[2:]], axis=0)
    noises += _powers(y, sizes, kinds)[:1]
    return _restricted(noises, kinds)


def noises_about(sample: Sample, fitted: Floats, kinds: set[str]) -> list[Noise]:
    """From the residuals of a good fit."""
    count, root = len(fitted), np.sqrt(sample.weight)
    noises = [equal_noise(sample), *_powers(sample.y, fitted, kinds)]
    residuals = (sample.y - fitted) * root
    if Huber.name in kinds:
        scale = float(np.median(np.abs(residuals))) / MEDIAN_DEVIATION
        noises += _outliers(residuals, scale, np.abs(residuals) > _WILD * scale)
    if Varying.name in kinds and count >= _FEWEST_TO_VARY and residuals.any():
        problem = LinearProblem(sample, root[None] / np.linalg.norm(root), fitted)
        found = fit_smooth(problem)
        sd = found.scatter.at(sample.x, fitted)
        if sd.max() > _LEAST_CONTRAST * sd.min():
            occam = problem.refit(sd).evidence - found.evidence
            noises.append(Noise(Varying.name, sd, _UNEQUAL_COST + 1 + occam))
    return _restricted(noises, kinds)


def with_correlations(noises: list[Noise], sample: Sample, kinds: set[str]) -> list[Noise]:
    """Replicates of a few x are not a series, so there no correlation is looked for.

    Nor is it with unequal noise: a correlation would carry the shape of the sds into any curve.
    """
    count = len(sample.y)
    is_series = len(sample.x) == 1 and np.count_nonzero(np.diff(sample.x[0])) > 0.8 * count
    if Correlated.name not in kinds or not is_series or count < _FEWEST_TO_CORRELATE:
        return noises
    return noises + [
        replace(noise, cost=noise.cost + _CORRELATED_COST, correlation=rho)
        for noise in noises
        if noise.kind in (Normal.name, Huber.name)
        for rho in _CORRELATIONS
        if -_FEWEST_STRETCHES / math.log(rho) < count
    ]


def outliers_from(sample: Sample, columns: Floats, kinds: set[str]) -> list[Noise]:
    """The points that a model with these columns misses by more than chance allows."""
    root = np.sqrt(sample.weight)
    axes = np.linalg.qr((columns * root).T)[0].T
    residuals = sample.y * root - axes @ (sample.y * root) @ axes
    found = find_outliers(residuals, len(root) - len(axes), lambda rows: axes[:, rows])
    misses = np.zeros(len(root))
    misses[found.positions] = found.misses
    return _outliers(misses, 1.0, misses != 0) if Huber.name in kinds else []


def _restricted(noises: list[Noise], kinds: set[str]) -> list[Noise]:
    """Equal noise stays unless the user chose an unequal one, and there is an estimate of it."""
    return ([] if Normal.name in kinds else [n for n in noises if n.is_unequal][:1]) or noises


def _powers(y: Floats, fitted: Floats, kinds: set[str]) -> list[Noise]:
    """Noise is in proportion only to what never is zero, and counts are never negative."""
    is_too_few = Normal.name in kinds and len(y) < _FEWEST_FOR_POWERS
    if y.min() < 0 < y.max() or not y.any() or is_too_few:
        return []
    found = []
    for kind, power in POWERS.items():
        sd = power_scatter(power, y, fitted).at(y[None], fitted)
        if kind in kinds and (y.all() or power < 1) and sd.max() > _LEAST_CONTRAST * sd.min():
            found.append(Noise(kind, sd, _UNEQUAL_COST))
    return found


def _outliers(misses: Floats, scale: float, is_wild: Mask) -> list[Noise]:
    """Each outlier gets an sd of its own miss, which takes its pull away."""
    count, wild = len(misses), int(is_wild.sum())
    if count < _FEWEST_FOR_OUTLIERS or not 0 < wild <= max(_MOST_WILD * count, 1):
        return []
    scale = max(scale, 1e-9 * float(np.abs(misses).max()))
    sd = np.where(is_wild, np.maximum(np.abs(misses) / scale, 1.0), 1.0)
    which = math.lgamma(count + 1) - math.lgamma(wild + 1) - math.lgamma(count - wild + 1)
    return [Noise(Huber.name, sd, which + wild * _OUTLIER_COST)]


def _is_autoregressive(residuals: Floats, rho: float) -> bool:
    """Its innovations are alike and independent; a missed jump or bend gives ones that are not."""
    innovations = residuals[1:] - rho * residuals[:-1]
    squares, chance = float(innovations @ innovations), 1 / math.sqrt(len(innovations))
    usual = (
        float(np.median(np.abs(innovations)))
        / MEDIAN_DEVIATION
        / (math.sqrt(squares) * chance + TINY)
    )
    lagged = float(innovations[1:] @ innovations[:-1]) / (squares + TINY)
    return usual > _ALIKE - chance and lagged < _INDEPENDENT + chance


def _has_pattern(x: Floats, residuals: Floats) -> bool:
    """By the runs test, and by the largest mean over a stretch of x. Replicates are pooled."""
    starts = np.flatnonzero(np.append(True, np.diff(x) > 0))
    pooled = np.add.reduceat(residuals, starts) / np.sqrt(np.diff(starts, append=len(x)))
    count, signs = len(pooled), np.sign(pooled)
    sums = np.append(0.0, np.cumsum(pooled)) / (np.sqrt(np.mean(pooled**2)) + TINY)
    lengths = 2 ** np.arange(2, count.bit_length())
    scan = max((np.abs(sums[n:] - sums[:-n]).max() / n**0.5 for n in lengths), default=0.0)
    runs = signs[1:] @ signs[:-1] / count**0.5
    return bool(runs > _RUNS or scan > math.sqrt(2 * math.log(count)) + _SCAN)
