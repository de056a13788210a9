"""Validation curves: the training and leave-one-out errors along one setting."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from core.data.sampling import preview_sample
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.bases import Basis
from core.functions.function import Function
from core.functions.screening import where_defined
from core.models import LAMBDA
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint

_MOST_POINTS = 4000


@dataclass(frozen=True, eq=False)
class Validation:
    """The likelihood's errors at each of `values`; NaN where one is undefined."""

    setting: str
    values: Floats
    training: Floats
    left_out: Floats


def varied_settings(function: Function) -> list[str]:
    names = [name for name in ("count", "width") if name in function.settings()]
    return [*names, LAMBDA] if function.is_linear else []


def validate(problem: FitProblem, setting: str) -> Validation:
    """Of the fit before any reweighting."""
    model = problem.model
    assert isinstance(model.function, Basis)
    data = where_defined(problem.data, model.function, problem.names)
    sample, domain = problem.quick_sample(data, _MOST_POINTS)
    if data.count > _MOST_POINTS and not model.function.panel_limits(domain):
        sample = preview_sample(data, _MOST_POINTS)
    values = _values(model.function, setting, data.inputs, sample.count)
    errors = np.full((len(values), 2), np.nan)
    for index, value in enumerate(values.tolist()):
        checkpoint(index / len(values))
        with suppress(FitError):
            fit = model.with_setting(setting, value).solve(sample, domain).fit
            training, left_out = model.likelihood.validation_errors(fit, sample)
            errors[index] = training, left_out or np.nan
    return Validation(setting, values, errors[:, 0], errors[:, 1])


def _values(basis: Basis, setting: str, inputs: int, points: int) -> Floats:
    if setting == LAMBDA:
        return 10.0 ** np.arange(-12, 2.1, 0.5)
    offered, present = basis.settings()[setting], getattr(basis, setting)
    if not offered.whole:
        return np.array([float(f"{value:.2g}") for value in np.geomspace(*offered.usual, 24)])
    most = min(max(min(points, 20), int(1.5 * present) + 2), int(offered.allowed[1]))
    largest = max(basis.size(inputs), 120)
    bases = [basis.adjusted(setting, round(count)) for count in np.linspace(0, most, 26)]
    small = [getattr(each, setting) for each in bases if each.size(inputs) <= largest]
    return np.unique([*small, present]).astype(float)
