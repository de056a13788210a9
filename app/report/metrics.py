"""The labels and formats of the metrics, for the results panel and the report."""

from collections.abc import Callable
from typing import NamedTuple

from app.document.project import Project
from app.report.numbers import near_one, short
from core.inference.metrics import Metrics


class Metric(NamedTuple):
    field: str
    label: str
    tip: str
    main: bool = True  # the others are one click away
    style: Callable[[float | None], str] = short

    def text(self, metrics: Metrics) -> str:
        return self.style(getattr(metrics, self.field))


def _percent(share: float | None) -> str:
    return short(None) if share is None else f"{100 * share:.1f}%"


def _long(value: float | None) -> str:
    return short(value, 5)


_LIKELIHOOD = Metric(
    "log_likelihood", "Log-likelihood", "Of the data, given this fit.", style=_long
)
_EDF = Metric("edf", "Effective parameters", "How many weights are really free; λ lowers it.")
_CHI_SQUARED = Metric(
    "chi_squared_per_dof",
    "χ² per degree of freedom",
    "Near 1 if the error bars match the scatter.",
    False,
)
_WEIGHTED_LABELS = {
    "r_squared": "Weighted R²",
    "rmse": "Weighted RMS error",
    "loo_rmse": "Weighted leave-one-out",
    "beta": "β at the mean weight",
    "noise_sd": "s at the mean weight",
    "rss": "Weighted sum of squares",
}
_COMPARING = [
    Metric("aicc", "AICc", "Akaike's criterion for small samples; lower is better.", False, _long),
    Metric("bic", "BIC", "The Bayesian information criterion; lower is better.", False, _long),
    Metric("cost", "Cost J", "What the fit minimises: the mean loss plus the penalty.", False),
]
_CURVE = [
    Metric("r_squared", "R²", "The share of y's variance that the fit explains.", style=near_one),
    Metric("rmse", "RMS error", "The typical miss on the fitted points."),
    Metric("loo_rmse", "Leave-one-out error", "The typical miss on a point left out of the fit."),
    Metric("beta", "Noise precision β", "One over the noise's variance, by maximum likelihood."),
    _LIKELIHOOD,
    _EDF,
    Metric("noise_sd", "Noise estimate s", "The scatter's standard deviation.", False),
    Metric("rss", "Sum of squares", "The residual sum of squares.", False, _long),
]
_ESTIMATED = "on points left out one at a time, estimated by one Newton step."
_CLASSES = [
    Metric("accuracy", "Accuracy", "The share of points on their own side.", style=_percent),
    Metric("log_loss", "Log loss", "The mean cross-entropy; lower is better."),
    Metric("loo_accuracy", "Leave-one-out accuracy", f"Accuracy {_ESTIMATED}", style=_percent),
    Metric("loo_log_loss", "Leave-one-out log loss", f"Log loss {_ESTIMATED}"),
    _EDF,
    _LIKELIHOOD._replace(main=False),
]


def metrics_for(project: Project) -> list[Metric]:
    if project.roles.classes:
        return [*_CLASSES[:2], *_tested(project, "log loss"), *_CLASSES[2:], *_COMPARING]
    labels = _WEIGHTED_LABELS if project.model.likelihood.is_weighted else {}
    curve = [each._replace(label=labels.get(each.field, each.label)) for each in _CURVE]
    if not project.spec.basis:  # an equation's answer is its parameters
        curve[2:] = [each._replace(main=False) for each in curve[2:]]
    if labels:  # a weighted error can be far smaller than the misses that are seen
        curve[1:2] = _CURVE[1]._replace(field="plain_rmse"), curve[1]._replace(main=False)
    curve[2:2] = _tested(project, "RMS error")
    return [*curve, *([] if project.roles.sigma is None else [_CHI_SQUARED]), *_COMPARING]


def _tested(project: Project, error: str) -> list[Metric]:
    tip = f"The {error} on fresh points from the same truth."
    return [Metric("test_error", "Test error", tip)] if project.source.population else []
