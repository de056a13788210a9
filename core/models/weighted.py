"""Normal noise of unequal size, by iteratively reweighted least squares."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.data.survey import Survey
from core.inference.scatter import PowerScatter
from core.models.likelihood import Refit, Solution
from core.models.normal import Normal
from core.noise.linearised import Linearised
from core.noise.variance import fit_power, fit_smooth, power_scatter

_MOST_ROUNDS = 60
_EXACT = 1e-8  # relative, in the sds
_ROUGH = 0.02  # enough with a penalty or many points: the fit moves by that share of its error


@dataclass(frozen=True)
class _Weighted(Normal):
    reweights = True
    takes_error_bars = False

    def reweight(
        self, sample: Sample, plain: Solution, lam: float | None, refit: Refit, survey: Survey
    ) -> Solution:
        problem = Linearised.of(plain.fit, survey.runs.sample(sample.unit_sigma))
        if problem.dof < 1 or plain.fit.loss <= sample.rounding_squares:
            return plain
        return self._weighted(sample, problem, plain, lam, refit)

    @abstractmethod
    def _weighted(
        self, sample: Sample, problem: Linearised, plain: Solution, lam: float | None, refit: Refit
    ) -> Solution: ...


@dataclass(frozen=True)
class _Power(_Weighted):
    """sd ∝ |ŷ| to a power. This is the quasi-likelihood fit with the identity link."""

    power: ClassVar[float]

    def _weighted(
        self, sample: Sample, problem: Linearised, plain: Solution, lam: float | None, refit: Refit
    ) -> Solution:
        tolerance = _ROUGH if lam != 0 or sample.count > FEW_POINTS else _EXACT
        start = fit_power(problem, self.power, tolerance / 10).scatter
        assert isinstance(start, PowerScatter)
        sd, last, change, share = start.at(sample.x, sample.y), plain, math.inf, 1.0
        for _ in range(_MOST_ROUNDS):
            working = sample.with_sd(sd)
            last = refit(working, lam, last)
            fitted = last.fit.predict(sample.x)
            scatter = power_scatter(self.power, sample.y, fitted)
            steps = np.log(scatter.at(sample.x, fitted) / sd)
            earlier, change = change, math.sqrt(float(steps @ steps) / len(steps))
            if change < tolerance or share < _ROUGH:
                break
            share /= 2 if change > 0.9 * earlier else 1  # it swings to and fro
            sd = sd * np.exp(share * steps)
        return replace(last, working=working, scatter=scatter)


@dataclass(frozen=True)
class Proportional(_Power):
    name, power = "proportional", 1.0


@dataclass(frozen=True)
class Counts(_Power):
    name, power = "counts", 0.5


@dataclass(frozen=True)
class Varying(_Weighted):
    """ln sd is a smooth function of x."""

    name = "varying"

    def _weighted(
        self, sample: Sample, problem: Linearised, plain: Solution, lam: float | None, refit: Refit
    ) -> Solution:
        scatter, _, _, parameters = fit_smooth(problem)
        fitted = sample.y if len(sample.x) == 1 else plain.fit.predict(sample.x)
        working = sample.with_sd(scatter.at(sample.x, fitted))
        last = refit(working, lam, plain)
        return replace(last, working=working, scatter=scatter, scatter_parameters=parameters)
