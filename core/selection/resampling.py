"""Refits of one model to fresh samples of a known population, and its bias and variance."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.data.population import NoisyCurve, Population
from core.data.sampling import domain_of
from core.errors import FitError
from core.functions.predictor import Fit
from core.models import Model
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint

REFITS = 20


@dataclass(frozen=True, eq=False)
class Draw:
    sample: Sample
    domain: Domain

    @staticmethod
    def of(population: Population, bias: bool, names: tuple[str, ...]) -> Draw:
        sample = population.draw().sample()
        return Draw(sample, domain_of(sample, bias, names, population.extent))


def fresh_draws(
    population: Population, bias: bool, names: tuple[str, ...], count: int = REFITS
) -> list[Draw]:
    return [Draw.of(population.resampled(n + 1), bias, names) for n in range(count)]


def refits(model: Model, draws: Sequence[Draw], warm_start: Fit | None = None) -> list[Fit]:
    """Unweighted, as the population's noise is equal. A sample that has no fit is left out."""
    fits = []
    for draw in draws:
        checkpoint()
        with suppress(FitError):
            start = None if model.function.is_linear else warm_start
            fits.append(model.solve(draw.sample, draw.domain, None, start).fit)
    return fits


class Decomposition(NamedTuple):
    """Means over x. The first two and the noise's variance add up to the last."""

    bias_squared: float
    variance: float
    test_loss: float


def decompose_error(fits: Sequence[Fit], population: NoisyCurve) -> Decomposition:
    test = population.test_points
    curves: Floats = np.array([fit.predict(test.x) for fit in fits])
    with np.errstate(over="ignore", invalid="ignore"):
        bias, variance = curves.mean(axis=0) - test.y, curves.var(axis=0)
        return Decomposition(
            *(float(np.mean(each)) for each in (bias**2, variance, population.test_loss(curves)))
        )
