"""What tells pinned fits apart, and whether their metrics can be compared."""

from collections.abc import Sequence

import numpy as np

from app.pipeline import Analysis
from app.report.numbers import short
from core.functions.equation import Equation


def descriptions(fits: Sequence[Analysis], brief: bool = False) -> list[str]:
    """Each fit's model, then the settings and data in which it differs from another.

    `brief` also leaves out the parts of the model that all of them share.
    """
    models, details = [_model(fit) for fit in fits], [_details(fit) for fit in fits]
    found = []
    for predictor, own in zip(models, details, strict=True):
        differing = [part for part in own if not all(part in other for other in details)]
        telling = [part for part in predictor if not all(part in other for other in models)]
        shown = telling if brief and (telling or differing) else predictor
        found.append(", ".join([*shown, *differing]))
    return found


def why_not_comparable(one: Analysis, other: Analysis) -> str:
    """Empty if both have the same points, weights and likelihood."""
    a, b = one.data, other.data
    edited = [data.edited[data.edited_used] for data in (a, b)]
    if not (
        one.project.source is other.project.source
        and np.array_equal(a.base_rows.used, b.base_rows.used)
        and np.array_equal(edited[0].x, edited[1].x)
        and np.array_equal(edited[0].y, edited[1].y)
    ):
        return "other points"
    if one.project.roles.error_bars != other.project.roles.error_bars or not np.array_equal(
        edited[0].precision(), edited[1].precision()
    ):
        return "other error bars"
    return "" if _weighting(one) == _weighting(other) else "another loss"


def _weighting(fit: Analysis) -> str:
    likelihood = fit.model.likelihood
    if likelihood.resists_outliers:
        return "robust"
    return (
        f"{likelihood.name} noise"
        if likelihood.reweights and fit.data.edited.sigma_x is None
        else ""
    )


def _model(fit: Analysis) -> list[str]:
    function = fit.model.function
    parts = function.describe().split(", ") if function.settings() else [function.describe()]
    parts = [fit.law] if fit.law else parts
    penalty = f"{fit.model.penalty.name} λ {short(fit.fit.lam, 2)}"
    return [*parts, penalty] if fit.fit.lam else parts


def _details(fit: Analysis) -> list[str]:
    project = fit.project
    function = project.spec.function
    parts = []
    if isinstance(function, Equation):
        for p in function.parameters:
            if p.start is not None:
                parts.append(f"{p.name} {'=' if p.locked else 'from'} {short(p.start)}")
            parts += [f"{p.name} ≥ {short(p.low)}"] if p.low > -np.inf else []
            parts += [f"{p.name} ≤ {short(p.high)}"] if p.high < np.inf else []
    else:
        parts += [] if project.options.bias else ["no bias"]
        parts += [] if project.options.scale else ["unscaled"]
    parts += filter(None, [_weighting(fit)])
    for symbol, column in zip(("σ", "σx"), project.error_bar_columns, strict=False):
        parts.append(f"{symbol} = {column.name}")
    parts.append(f"{fit.data.count:,} points")
    if moved := fit.data.changes().get("moved"):
        parts.append(f"{moved:,} moved")
    return parts
