"""`fit`: from arrays to a result, with the command line's options."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from core.data.dataset import Dataset
from core.data.inputs import as_classes, as_column, as_groups, as_inputs
from core.data.points import Points
from core.descent.optimisers import OPTIMISERS, Stochastic
from core.descent.settings import DescentSettings
from core.errors import FitError
from core.fitting import FitProblem
from core.formula.inputs import symbols
from core.functions.bases import Basis, Polynomial
from core.functions.equation import Equation, Parameter
from core.functions.function import Function
from core.groups import GroupsProblem, GroupsResult
from core.models import MOST_LAMBDA, PENALTIES, Huber, Model, Ridge, check_noise, likelihood_for
from core.models.candidate import Candidate
from core.numerics.caching import clear_cache
from core.result import FitResult
lazy from core.selection.best import best_models
lazy from core.selection.groups import best_models_of_groups

Auto = Literal["auto"]
AnyModel = Function | type[Basis] | str | None


@overload
def fit(
    x: ArrayLike, y: ArrayLike, model: AnyModel = None, *, group: None = None, **options: Any
) -> FitResult: ...


@overload
def fit(
    x: ArrayLike, y: ArrayLike, model: AnyModel = None, *, group: ArrayLike, **options: Any
) -> GroupsResult: ...


def fit(  # type: ignore[misc]  # the overloads leave out the options, which are the same in both
    x: ArrayLike,
    y: ArrayLike,
    model: AnyModel = None,
    *,
    group: ArrayLike | None = None,
    share: Iterable[str] = (),
    sigma: ArrayLike | None = None,
    sigma_x: ArrayLike | None = None,
    absolute_sigma: bool = False,
    noise: str = "auto",
    range: tuple[float, float] | None = None,
    lam: float | Auto | None = None,
    penalty: str = "ridge",
    bias: bool = True,
    scale: bool = True,
    robust: bool = False,
    classify: bool = False,
    positive: object = None,
    start: Mapping[str, float] | None = None,
    bound: Mapping[str, tuple[float, float]] | None = None,
    fix: Mapping[str, float] | None = None,
    variable: str | None = None,
    solver: str = "exact",
    learning_rate: float | Auto = "auto",
    steps: int | None = None,
    batch_size: int | None = None,
    random_start: bool = False,
    level: float = 0.95,
) -> FitResult | GroupsResult:
    """Fit y, of shape (points,), to x, of shape (points,) or (points, inputs).

    `model` is a basis, such as `Gaussian(count=9)`; an equation as text; a family, such as
    `Spline`, to search; or None, to search them all. Points with a missing value are left out, and
    a notice says so. Raises FitError, with the cause, for data or options that give no fit.

    With `group`, a label for each point, the model is fitted to each group, and the parameters in
    `share` have one value in all.
    """
    columns, labels = as_inputs(x).copy(), ()
    classify = classify or positive is not None
    if classify:
        y, labels = as_classes(y, positive)
    count = columns.shape[1]
    _require(sigma_x is None or sigma is not None, "sigma_x needs sigma")
    bars = [
        as_column(values if np.ndim(values) else np.full(count, values), name, count)
        for name, values in (("sigma", sigma), ("sigma_x", sigma_x))
        if values is not None
    ]
    members, groups = (None, ()) if group is None else as_groups(group, count)
    share = [share] if isinstance(share, str) else list(share)
    _require(not share or group is not None, "share needs group")
    data = Dataset.of(Points(columns, as_column(y, "y", count), *bars, group=members))
    data = data.limited_to(None if range is None else (min(range), max(range)))
    names = symbols(data.inputs)

    if isinstance(model, str):
        model = _equation(model, start or {}, bound or {}, fix or {}, share, variable)
        model.check_settings(names)
    else:
        _require(
            not (start or bound or fix or share or variable),
            "start, bound, fix, share and variable need an equation",
        )
    is_family = isinstance(model, type) and issubclass(model, Basis)
    _require(model is None or is_family or isinstance(model, Function), f"{model!r} is no model")
    _require(penalty in tuple(PENALTIES), f"penalty is {' or '.join(PENALTIES)}")
    is_as_searched = lam is None and penalty == Ridge.name
    if isinstance(model, Function) and not model.is_linear:
        plain = is_as_searched and bias and scale and not classify
        _require(plain, "an equation takes no lam, penalty, bias, scale or classify")
    _require(not robust or noise in ("auto", Huber.name), "robust is a noise, so takes no other")
    noise = Huber.name if robust else noise
    _require(
        not classify or (noise == "auto" and not bars), "classes take no noise, robust or sigma"
    )
    check_noise(noise, len(bars))
    _require(not absolute_sigma or sigma is not None, "absolute_sigma needs sigma")
    _require(lam in (None, "auto") or _within(lam, 0, MOST_LAMBDA), "lam is 0 to 1e100, or 'auto'")
    _require(_within(level, 0, 100) and level not in (0, 1, 100), "level is such as 0.95 or 95")
    descent = _descent(solver, learning_rate, steps, batch_size, random_start)

    likelihood = likelihood_for(classify, noise, len(bars), absolute_sigma)
    function = model if isinstance(model, Function) else Polynomial(1)
    chosen = Model(function, likelihood, Ridge(function.default_lambda), bias, scale)
    problem = FitProblem(chosen, data, names, level / 100 if level > 1 else level, _skipped(data))
    try:
        if not isinstance(model, Function) and data.count:
            family = model.name if model else None
            problem = problem.with_best(
                _searched(problem, groups, family, is_as_searched and scale)
            )
        if not is_as_searched:
            given = None if lam is None or lam == "auto" else float(lam)
            problem = replace(
                problem, model=replace(problem.model, penalty=PENALTIES[penalty](given))
            )

        def finished(result: FitResult) -> FitResult:
            result = replace(result, classes=labels) if labels else result
            return result.descend(descent, steps) if descent else result

        if group is None:
            return finished(problem.solve())
        return GroupsProblem(problem, groups).solve().each(finished)
    finally:
        clear_cache(data.base)


def _searched(
    problem: FitProblem, groups: tuple[str, ...], family: str | None, laws: bool
) -> tuple[Candidate, ...]:
    # These are large, and load on first use.
    if groups:
        return best_models_of_groups(GroupsProblem(problem, groups).parts(), family, laws)
    return best_models(problem, family, laws)


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise FitError(f"Wrong call: {rule}.")


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, int | float | np.number) and low <= float(value) <= high


def _equation(
    text: str,
    start: Mapping[str, float],
    bound: Mapping[str, tuple[float, float]],
    fix: Mapping[str, float],
    share: list[str],
    variable: str | None,
) -> Equation:
    _require(not start.keys() & fix.keys(), "a parameter takes start or fix, not both")
    values, unbounded = {**start, **fix}, (-math.inf, math.inf)
    parameters = (
        Parameter(name, values.get(name), *bound.get(name, unbounded), name in fix, name in share)
        for name in dict.fromkeys([*values, *bound, *share])
    )
    return Equation(text, tuple(parameters), variable)


def _descent(
    solver: str, rate: float | Auto, steps: int | None, batch_size: int | None, random_start: bool
) -> DescentSettings | None:
    _require(solver in ("exact", *OPTIMISERS), f"solver is exact, {', '.join(OPTIMISERS)}")
    _require(batch_size is None or solver == Stochastic.name, "batch_size needs solver stochastic")
    if solver == "exact":
        given = rate != "auto" or steps is not None or random_start
        _require(not given, "learning_rate, steps and random_start need a solver of descent")
        return None
    _require(rate == "auto" or (_within(rate, 0, math.inf) and rate), "learning_rate is above 0")
    _require(steps is None or _within(steps, 0, math.inf), "steps is 0 or more")
    _require(batch_size is None or _within(batch_size, 1, math.inf), "batch_size is 1 or more")
    method = Stochastic(int(batch_size)) if batch_size else OPTIMISERS[solver]()
    return DescentSettings(method, None if rate == "auto" else rate, random_start)


def _skipped(data: Dataset) -> tuple[str, ...]:
    rows = np.flatnonzero(~data.base.usable)
    if not len(rows):
        return ()
    listed = ", ".join(map(str, rows[:5].tolist())) + (", …" if len(rows) > 5 else "")
    cause = "a value is missing or past the limits, or sigma is not positive"
    return (f"Skipped {len(rows):,} of {len(data.base.points):,} rows, where {cause}: {listed}.",)
