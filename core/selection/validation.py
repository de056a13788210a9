"""Validation curves: the training, leave-one-out and test errors along one setting."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from core.data.population import NoisyCurve, Population
from core.data.sampling import preview_sample
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.bases import Basis
from core.functions.function import Function
from core.functions.screening import where_defined
from core.models import LAMBDA, Model
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint
from core.selection.resampling import Draw, decompose_error, fresh_draws, refits

POINTS = "points"
_MOST_POINTS = 4000
_SAMPLE_SIZES = np.unique(np.geomspace(3, 1000, 22).round())


@dataclass(frozen=True, eq=False)
class Validation:
    """Errors by name, at each of `values`; NaN where one is undefined."""

    setting: str
    values: Floats
    errors: dict[str, Floats]


def varied_settings(function: Function, population: Population | None = None) -> list[str]:
    names = [name for name in ("count", "width") if name in function.settings()]
    return [*names, LAMBDA, *([POINTS] if population else [])] if function.is_linear else []


def validate(problem: FitProblem, setting: str) -> Validation:
    """The likelihood's errors before any reweighting: `training`, `left out` and maybe `test`."""
    model, population, own = problem.model, problem.population, _own_draw(problem)
    values = _values(problem, setting, own.sample.count)
    errors = np.full((len(values), 3), np.nan)
    for index, value in enumerate(values.tolist()):
        checkpoint(index / len(values))
        varied, drawn = _varied(model, population, setting, value)
        draw = Draw.of(drawn, model.bias, problem.names) if drawn and setting == POINTS else own
        with suppress(FitError):
            fit = varied.solve(draw.sample, draw.domain).fit
            training, left_out = model.likelihood.validation_errors(fit, draw.sample)
            test = (
                population.test_error(fit.predict(population.test_points.x))
                if population
                else np.nan
            )
            errors[index] = training, left_out or np.nan, test
    names = ("training", "left out", "test")[: 3 if population else 2]
    return Validation(setting, values, dict(zip(names, errors.T, strict=False)))


def bias_and_variance(problem: FitProblem, setting: str) -> Validation:
    """Over refits to fresh samples: `bias²`, `variance`, their `sum`, and the `test` loss."""
    model, population = problem.model, problem.population
    assert isinstance(population, NoisyCurve)
    population = replace(population, count=min(population.count, _MOST_POINTS))
    values, draws = _values(problem, setting, population.count), list[Draw]()
    errors = np.full((len(values), 3), np.nan)
    for index, value in enumerate(values.tolist()):
        checkpoint(index / len(values))
        varied, drawn = _varied(model, population, setting, value)
        if drawn and (setting == POINTS or not draws):
            draws = fresh_draws(drawn, model.bias, problem.names)
        if fits := refits(varied, draws):
            errors[index] = decompose_error(fits, population)
    bias, variance, test = errors.T
    parts = {"bias²": bias, "variance": variance, "sum": bias + variance, "test": test}
    return Validation(setting, values, parts)


def _own_draw(problem: FitProblem) -> Draw:
    function = problem.model.function
    data = where_defined(problem.data, function, problem.names)
    sample, domain = problem.quick_sample(data, _MOST_POINTS)
    if data.count > _MOST_POINTS and not function.panel_limits(domain):
        sample = preview_sample(data, _MOST_POINTS)
    return Draw(sample, domain)


def _varied(
    model: Model, population: Population | None, setting: str, value: float
) -> tuple[Model, Population | None]:
    if setting == POINTS and population:
        return model, replace(population, count=int(value))
    return model.with_setting(setting, value), population


def _values(problem: FitProblem, setting: str, points: int) -> Floats:
    basis, inputs = problem.model.function, problem.data.inputs
    assert isinstance(basis, Basis)
    if setting == LAMBDA:
        return 10.0 ** np.arange(-12, 2.1, 0.5)
    if setting == POINTS:
        return np.union1d(_SAMPLE_SIZES, [min(points, _MOST_POINTS)])
    offered, present = basis.settings()[setting], getattr(basis, setting)
    if not offered.whole:
        return np.array([float(f"{value:.2g}") for value in np.geomspace(*offered.usual, 24)])
    most = min(max(min(points, 20), int(1.5 * present) + 2), int(offered.allowed[1]))
    largest = max(basis.size(inputs), 120)
    bases = [basis.adjusted(setting, round(count)) for count in np.linspace(0, most, 26)]
    small = [getattr(each, setting) for each in bases if each.size(inputs) <= largest]
    return np.unique([*small, present]).astype(float)
