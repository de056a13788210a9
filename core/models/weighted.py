"""Normal noise of unequal size, by iteratively reweighted least squares."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.inference.scatter import Scatter
from core.models.likelihood import Reweighting, Solution
from core.models.normal import Normal
from core.numerics.arrays import Floats
lazy from core.noise.variance import POWERS, fit_power, fit_smooth, power_scatter

_MOST_ROUNDS = 60
_EXACT = 1e-8  # relative, in the sds
_ROUGH = 0.02  # the fit then moves by about that share of its error


@dataclass(frozen=True)
class _Power(Normal):
    """sd ∝ |ŷ| to a power. This is the quasi-likelihood fit with the identity link."""

    reweights, takes_error_bars = True, False

    def reweight(self, start: Reweighting) -> Solution:
        sample, last, problem = start.sample, start.plain, start.linearised()
        if problem is None:
            return last
        power = POWERS[self.name]
        tolerance = _EXACT if start.is_exact else _ROUGH
        sd = fit_power(problem, power, tolerance / 2).scatter.at(sample.x, sample.y)
        working = sample

        def refit(sds: Floats) -> Floats:
            nonlocal last, working
            working = sample.with_sd(sds)
            last = start.refit(working, start.lam, last)
            return last.fit.predict(sample.x)

        scatter = reweight_by_power(power, sample.x, sample.y, sd, refit, tolerance)
        return replace(last, working=working, scatter=scatter)


def reweight_by_power(
    power: float,
    x: Floats,
    y: Floats,
    sd: Floats,
    refit: Callable[[Floats], Floats],
    tolerance: float,
) -> Scatter:
    """Call `refit`, from sds to fitted values, until the sds settle."""
    change, share = math.inf, 1.0
    for _ in range(_MOST_ROUNDS):
        fitted = refit(sd)
        scatter = power_scatter(power, y, fitted)
        steps = np.log(scatter.at(x, fitted) / sd)
        earlier, change = change, math.sqrt(float(steps @ steps) / len(steps))
        if change < tolerance or share < _ROUGH:
            break
        share /= 2 if change > 0.9 * earlier else 1  # it swings to and fro
        sd = sd * np.exp(share * steps)
    return scatter


@dataclass(frozen=True)
class Proportional(_Power):
    name = "proportional"


@dataclass(frozen=True)
class Counts(_Power):
    name = "counts"


@dataclass(frozen=True)
class Varying(Normal):
    """ln sd is a smooth function of x."""

    name = "varying"
    reweights, takes_error_bars = True, False

    def reweight(self, start: Reweighting) -> Solution:
        sample, plain, problem = start.sample, start.plain, start.linearised()
        if problem is None:
            return plain
        found = fit_smooth(problem)
        fitted = sample.y if len(sample.x) == 1 else plain.fit.predict(sample.x)
        working = sample.with_sd(found.scatter.at(sample.x, fitted))
        last = start.refit(working, start.lam, plain)
        return replace(
            last, working=working, scatter=found.scatter, scatter_parameters=found.parameters
        )
