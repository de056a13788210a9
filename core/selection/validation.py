"""Compare settings: the best fit, and the error along one setting."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from app.document.project import ModelSpec, Project
from core.data.dataset import Dataset
from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import check_magnitudes, preview_sample, quick_sample, where_defined
from core.errors import FitError
from core.functions.bases import Custom, Polynomial, Spline
from core.inference.metrics import class_metrics, leave_one_out_error
from core.models.huber import winsorised
from core.models.solving import solve, solve_robustly
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint
from core.solvers.evidence import FEWEST_POINTS
from core.solvers.logistic import ClassFit

LAMBDA = "lambda"
_SEARCHED_POINTS = 4000
_LOGARITHM_PRIOR = -2.0  # a polynomial in log x must be clearly better to win


class Ranked(NamedTuple):
    spec: ModelSpec
    evidence: float  # its logarithm, beside the winner's


def rank(project: Project, family: str | None = None) -> list[Ranked]:
    """The best models for these data, the winner first."""
    from core.selection import rank_models  # not needed for a start on an example

    if not project.data.count:
        raise FitError("There are no points to fit.")
    check_magnitudes(project, project.data)
    sample, domain = quick_sample(project, project.data, _SEARCHED_POINTS)
    if project.options.robust and not project.roles.classes:
        sample = _without_outliers(project, domain)
    found = rank_models(sample, domain, project.roles.classes, [family] if family else None)
    ranked = [Ranked(ModelSpec(each.basis, each.lam), each.evidence) for each in found]
    if family is None and domain.least[0] > 0 and spans_decades(project.data):
        logged = replace(sample, x=np.log(sample.x))
        for each in rank_models(
            logged, Domain.of(logged, domain.bias), project.roles.classes, [Polynomial.name]
        ):
            if (degree := each.basis.size(1)) and each.lam == 0:
                terms = ", ".join("log(x)" + f"^{k + 1}" * bool(k) for k in range(degree))
                ranked.append(Ranked(ModelSpec(Custom(terms)), each.evidence + _LOGARITHM_PRIOR))
    ranked.sort(key=lambda each: -each.evidence)
    return [Ranked(spec, evidence - ranked[0].evidence) for spec, evidence in ranked[: len(found)]]


def spans_decades(data: Dataset) -> bool:
    """Whether a lone x is positive, and most of it would crowd into one end of a linear axis."""
    x = data.base.points.x[0, :: len(data.base.points) // 2000 + 1]
    x = x[np.isfinite(x)]
    if data.inputs > 1 or len(x) < 6 or x.min() <= 0:
        return False
    low, middle, high = np.percentile(x, [15, 50, 85])
    return bool(middle > 4 * low and high > 5 * middle)


def _without_outliers(project: Project, domain: Domain) -> Sample:
    """Judged against a robust fit that is supple enough to follow most shapes."""
    sample = preview_sample(project.data, _SEARCHED_POINTS)
    curve = domain.inputs == 1 and sample.count >= FEWEST_POINTS
    basis = (
        Spline(int(np.clip(sample.count // 4, 6, 40)))
        if curve
        else Polynomial(1 + (domain.inputs == 2))
    )
    pilot = project.with_spec(ModelSpec.of(basis)).with_options(scale=True)
    plain = solve(pilot, sample, domain, lambda: sample)
    return winsorised(sample, solve_robustly(pilot, sample, domain, plain).fit)


def with_ranked(project: Project, ranked: Ranked) -> Project:
    """The search works on scaled features, so its λ means nothing without them."""
    return project.with_spec(ranked.spec).with_options(scale=True)


def with_best(project: Project) -> Project:
    """A table with nothing to fit still opens, so that its columns can be chosen."""
    try:
        return with_ranked(project, rank(project)[0])
    except FitError:
        return project.with_spec(ModelSpec.of(Polynomial(1)))


@dataclass(frozen=True, eq=False)
class Validation:
    """RMS errors, or log losses for classes; NaN where one is undefined."""

    setting: str
    values: Floats
    training: Floats
    left_out: Floats


def varied_settings(project: Project) -> list[str]:
    basis = project.spec.basis
    if basis is None:
        return []
    return [name for name in ("count", "width") if name in basis.settings()] + [LAMBDA]


def with_setting(project: Project, setting: str, value: float) -> Project:
    basis = project.spec.basis
    if setting == LAMBDA or basis is None:
        return project.with_lambda(value)
    whole = basis.settings()[setting].whole
    return project.with_function(basis.adjusted(setting, round(value) if whole else value))


def validate(project: Project, setting: str) -> Validation:
    """Of the plain least-squares fit, even where the project's own is robust."""
    data = where_defined(project)
    sample, domain = quick_sample(project, data, _SEARCHED_POINTS)
    basis = project.spec.basis
    if data.count > _SEARCHED_POINTS and basis and not basis.panel_limits(domain):
        sample = preview_sample(data, _SEARCHED_POINTS)
    values = _values(project, setting, sample.count)
    errors = np.full((len(values), 2), np.nan)
    for index, value in enumerate(values.tolist()):
        checkpoint(index / len(values))
        errors[index] = _errors(with_setting(project, setting, value), sample, domain)
    return Validation(setting, values, errors[:, 0], errors[:, 1])


def _values(project: Project, setting: str, points: int) -> Floats:
    basis = project.spec.basis
    if setting == LAMBDA or basis is None:
        return 10.0 ** np.arange(-12, 2.1, 0.5)
    offered, present = basis.settings()[setting], getattr(basis, setting)
    if not offered.whole:
        return np.array([float(f"{value:.2g}") for value in np.geomspace(*offered.usual, 24)])
    most = min(max(min(points, 20), int(1.5 * present) + 2), int(offered.allowed[1]))
    largest = max(basis.size(project.data.inputs), 120)
    counts = [basis.adjusted(setting, round(count)) for count in np.linspace(0, most, 26)]
    small = [getattr(b, setting) for b in counts if b.size(project.data.inputs) <= largest]
    return np.unique([*small, present]).astype(float)


def _errors(project: Project, sample: Sample, domain: Domain) -> tuple[float, float]:
    try:
        fit = solve(project, sample, domain, lambda: sample).fit
    except FitError:
        return np.nan, np.nan
    fitted, variance = fit.predict_with_variance(sample.x)
    if isinstance(fit, ClassFit):
        left_out = class_metrics(fit, sample, fitted, variance).loo_log_loss
        return fit.loss / sample.count, left_out or np.nan
    training = (fit.loss / sample.count) ** 0.5
    if len(sample.y) < sample.count:  # a summary: so many points have much the same leverage
        return training, training / (1 - fit.edf / sample.count)
    return training, leave_one_out_error(sample, sample.y - fitted, variance) or np.nan
