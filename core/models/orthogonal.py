"""Error bars in x as well as y: orthogonal distance regression."""

from dataclasses import dataclass, replace

import numpy as np

from core.data.points import Sample
from core.functions.predictor import Fit
from core.inference.scatter import Scatter
from core.models.likelihood import Reweighting, Solution
from core.models.normal import Normal
from core.numerics.arrays import EPSILON, Floats

MOST_ROUNDS = 200
_EXACT, _ROUGH = 1e-8, 3e-3  # the RMS change in δ, in error bars
_SLOPE_STEP = 1e-4  # of σx, for a central difference
_MOST_HALVINGS = 8
STALLED = "The fit with errors in x did not converge; the curve may bend within one error bar."


@dataclass(frozen=True)
class Orthogonal(Normal):
    """Minimises Σ ((y − f(x + δ)) / σy)² + (δ / σx)², by Gauss–Newton with every δ eliminated.

    Each round fits the points (x + δ, y + f′δ), with the variance σy² + f′²σx².
    """

    reweights = True

    @np.errstate(over="ignore", invalid="ignore")  # a step that overflows is not taken
    def reweight(self, start: Reweighting) -> Solution:
        tolerance = _EXACT if start.is_exact else _ROUGH
        last, shifts = start.plain, Shifts(start.sample, start.plain.fit)
        for _ in range(MOST_ROUNDS):
            working = shifts.working()
            last = start.refit(working, start.lam, last)
            if shifts.step(last.fit) <= tolerance**2 * working.count:
                return replace(last, working=working)
        fit = replace(last.fit, converged=False, notices=(*last.fit.notices, STALLED))
        return replace(last, fit=fit, working=working)

    def _error_bars(self, fit: Fit, sample: Sample, unit_sigma: float) -> Scatter:
        assert sample.sigma_x is not None
        across = _slopes(fit, sample.x[0], sample.sigma_x) * sample.sigma_x / unit_sigma
        weight = 1 / (1 / sample.weight + across**2)
        return super()._error_bars(fit, replace(sample, weight=weight), unit_sigma)


class Shifts:
    """The δ of a sample's points, as the rounds go by."""

    def __init__(self, sample: Sample, fit: Fit) -> None:
        assert sample.sigma_x is not None
        self._sample, self._sigma_x = sample, sample.sigma_x
        self._sigma_y = sample.unit_sigma / np.sqrt(sample.weight)
        self._shifts: Floats = np.zeros(len(sample.y))
        self._fitted, self._slopes = fit.predict(sample.x), _slopes(fit, sample.x[0], self._sigma_x)

    def working(self) -> Sample:
        """What the next round fits."""
        sample, shifts = self._sample, self._shifts
        y = sample.y + self._slopes * shifts
        return replace(sample.with_sd(self._sd), x=sample.x + shifts, y=y)

    def step(self, fit: Fit) -> float:
        """Move towards the fit of `working`. Returns the squared change, in error bars."""
        sample, shifts, sigma_x, sigma_y = self._sample, self._shifts, self._sigma_x, self._sigma_y
        x = sample.x[0] + shifts
        fitted, slopes = fit.predict(x[None]), _slopes(fit, x, sigma_x)
        moved = np.abs(fitted - self._fitted) / self._sd
        misses = sample.y + slopes * shifts - fitted
        wanted = slopes * sigma_x**2 * misses / (sigma_y**2 + (slopes * sigma_x) ** 2)
        steps, self._fitted = _downhill(fit, sample, sigma_y, shifts, wanted - shifts, fitted)
        self._shifts = shifts + steps
        self._slopes = _slopes(fit, sample.x[0] + self._shifts, sigma_x)
        change = moved + np.abs(steps) / np.where(sigma_x > 0, sigma_x, 1.0)
        return float(change @ change)

    @property
    def _sd(self) -> Floats:
        return np.hypot(self._sigma_y, self._slopes * self._sigma_x)


def _slopes(fit: Fit, x: Floats, sigma_x: Floats) -> Floats:
    """0 where the curve has none."""
    step = np.maximum(_SLOPE_STEP * sigma_x, 1e-7 * fit.predictor.domain.length)
    step = np.maximum(step, 4 * EPSILON * np.abs(x))
    low, high = x - step, x + step
    slopes: Floats = (fit.predict(high[None]) - fit.predict(low[None])) / (high - low)
    return np.nan_to_num(slopes)


def _downhill(
    fit: Fit, sample: Sample, sigma_y: Floats, shifts: Floats, steps: Floats, fitted: Floats
) -> tuple[Floats, Floats]:
    """The steps in δ, each halved until it lowers its own point's term; and the curve there."""
    assert sample.sigma_x is not None
    sigma_x = np.where(sample.sigma_x > 0, sample.sigma_x, 1.0)
    before = ((sample.y - fitted) / sigma_y) ** 2 + (shifts / sigma_x) ** 2
    rows, fitted = np.arange(len(steps)), fitted.copy()
    for _ in range(_MOST_HALVINGS):
        trial = shifts[rows] + steps[rows]
        values = fit.predict(sample.x[:, rows] + trial)
        after = ((sample.y[rows] - values) / sigma_y[rows]) ** 2 + (trial / sigma_x[rows]) ** 2
        # It must gain a part of what it would on a line, so that δ cannot swing across a bend.
        lower = after <= before[rows] * (1 + 1e-9) + 1e-12 - (steps[rows] / sigma_x[rows]) ** 2 / 2
        fitted[rows[lower]] = values[lower]
        rows = rows[~lower]
        if not len(rows):
            break
        steps[rows] /= 2
    steps[rows] = 0.0
    return steps, fitted
