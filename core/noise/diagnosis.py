"""Auto: find which noise an ordinary least-squares fit has, and the covariance that follows."""

import math
from dataclasses import replace

import numpy as np

from core.data.survey import Survey
from core.functions.predictor import Fit
from core.inference.scatter import place_of
from core.inference.uncertainty import Uncertainty
from core.noise.correlation import fit_length, neighbour_correlations
from core.noise.linearised import Linearised
from core.noise.outliers import find_outliers
from core.noise.variance import VarianceFit, fit_power, fit_smooth
from core.numerics.arrays import TINY, Floats
from core.numerics.autoregression import correlated_gram

POWERS = {"proportional": 1.0, "counts": 0.5}
# The log evidence, over that of equal noise, at which each kind is decisive. By simulation they
# raise a false alarm on 2 or 3 data sets in 100 between them.
_DECISIVE = {"proportional": 2.4, "counts": 2.4, "varying": 3.4, "correlated": 2.0}
_STRICTER = 0.4  # with each e-fold of points beyond 15, which show a true correlation more plainly
_WORTH_FITTING = 1.3  # a score test's z; below this no kind comes near to decisive
_FEWEST_DOF, _MANY = 6, 500
_TOLERANCE = 0.05  # relative, in an sd or in ℓ
_LEAST_DOF = 4.0  # of a correlated fit's intervals


def diagnose(
    fit: Fit, textbook: Uncertainty, survey: Survey, unit_sigma: float, error_bars: bool
) -> Uncertainty:
    """`textbook`, unless the residuals decisively contradict it.

    Error bars state how the noise varies, so with them only a correlation is looked for.
    """
    problem = Linearised.of(fit, survey.runs.sample(unit_sigma))
    if problem.dof < _FEWEST_DOF:
        return textbook
    equal, gaps = problem.refit(), np.diff(survey.runs.ranks).astype(float)
    leverages = equal.leverages()
    variances = {} if error_bars else _variance_fits(problem, equal.residuals, leverages)
    evidence = {kind: found.evidence for kind, found in variances.items()}
    if (
        survey.data.inputs == 1
        and _correlation_score(problem, equal.residuals, gaps) > _WORTH_FITTING
    ):
        correlated = fit_length(problem, gaps, _TOLERANCE)
        evidence["correlated"] = correlated.evidence - _STRICTER * math.log(max(len(gaps) / 15, 1))
    margins = {kind: value - equal.evidence - _DECISIVE[kind] for kind, value in evidence.items()}
    kind = max(margins, key=margins.__getitem__, default="")
    if not kind or margins[kind] < max(_outlier_margin(problem, equal.residuals), 0.0):
        return textbook
    if kind == "correlated":
        rho = math.exp(-1 / correlated.length)
        noise, length = math.sqrt(correlated.variance), correlated.length
        independent = textbook.dof * (1 - rho) / (1 + rho)
        dof = max(independent, _LEAST_DOF)
        noise_dof = max(textbook.dof * (1 - rho**2) / (1 + rho**2), 2 * _LEAST_DOF)
        found = replace(textbook, noise=noise, dof=dof, noise_dof=noise_dof, kind=kind)
        return replace(found, mixing=_sandwich(fit, found, survey, unit_sigma, length))
    scatter, variance, _, parameters, _ = variances[kind]
    dof = problem.dof / (1 + parameters)
    found = Uncertainty(textbook.scale, math.sqrt(variance), dof, dof, scatter, kind)
    return replace(found, mixing=_sandwich(fit, found, survey, unit_sigma, None))


def _variance_fits(
    problem: Linearised, residuals: Floats, leverages: Floats
) -> dict[str, VarianceFit]:
    if _variance_score(problem, residuals, leverages) < _WORTH_FITTING:
        return {}
    y = problem.sample.y
    powers = POWERS if y.min() >= 0 or y.max() <= 0 else {}
    found = {kind: fit_power(problem, power, _TOLERANCE) for kind, power in powers.items()}
    best = max(found.values(), key=lambda each: each.evidence, default=None)
    explains = best and _variance_score(problem, best.residuals, leverages) < _WORTH_FITTING
    if explains and len(y) >= _MANY:
        return found
    return found | {"varying": fit_smooth(problem)}


def _variance_score(problem: Linearised, residuals: Floats, leverages: Floats) -> float:
    """The largest z, of the residuals' sizes against the size of ŷ and slow waves along x."""
    sizes = np.sqrt(np.abs(residuals) / np.sqrt(np.maximum(1 - leverages, 0.01)))
    along = place_of(problem.sample.x, problem.fitted)
    ranks = np.argsort(np.argsort(along, kind="stable")) / len(along)
    level = np.abs(problem.fitted)
    trends = np.vstack(
        [np.cos(np.pi * np.arange(1, 4)[:, None] * ranks), level / (level.max() or 1)]
    )
    trends -= trends.mean(axis=1, keepdims=True)
    scores = trends @ sizes / (np.linalg.norm(trends, axis=1) * sizes.std() + TINY)
    # With many points a mild pattern is plain, so a higher bar loses nothing and saves the fits.
    return float(np.abs(scores).max()) - (1.0 if len(sizes) >= _MANY else 0.0)


def _correlation_score(problem: Linearised, residuals: Floats, gaps: Floats) -> float:
    """The z of the correlation of neighbours, less what fitting alone takes away."""
    next_to = gaps == 1
    design, count = problem.design, int(next_to.sum())
    variance = float(residuals @ residuals) / problem.dof + TINY
    observed = residuals[1:] * residuals[:-1] / variance
    expected = -np.einsum("ij,ij->j", design[:, 1:], design[:, :-1])
    return float((observed - expected) @ next_to) / math.sqrt(count * problem.dof / len(residuals))


def _outlier_margin(problem: Linearised, residuals: Floats) -> float:
    """The log evidence that a few wild points, and not another kind of noise, are the trouble."""
    found = find_outliers(residuals, problem.dof, lambda rows: problem.design[:, rows])
    prior = len(found.positions) * (math.log(len(residuals)) + 2)
    return (
        problem.dof * math.log(found.rss_ratio) / 2
        - float(np.log(np.abs(found.misses)).sum())
        - prior
    )


def _sandwich(
    fit: Fit, found: Uncertainty, survey: Survey, unit_sigma: float, length: float | None
) -> Floats:
    """M with M Mᵀ = Z Σ Zᵀ + s² (I − Z Zᵀ), for Z = Fᵀ Φᵀ √W. The second term is the penalty's."""
    sample, ranks = survey.spread.sample(unit_sigma), survey.spread.ranks
    edges = np.concatenate([ranks[:1] - 0.5, (ranks[1:] + ranks[:-1]) / 2, ranks[-1:] + 0.5])
    counts = np.diff(edges)  # how many points each row stands for
    features = fit.predictor.design(sample.x, fit.coefficients)
    design = fit.covariance_factor.T @ features * np.sqrt(sample.weight * counts)
    if length is None:
        fitted = fit.predictor.predict_from(features, sample.x, fit.coefficients)
        noisy = design * found.scatter.at(sample.x, fitted)
        middle: Floats = noisy @ noisy.T
    else:
        # A row's mean noise has the long-run variance of the points that it stands for.
        noisy = design * np.sqrt(np.tanh(counts / 2 / length) / math.tanh(0.5 / length))
        middle = correlated_gram(
            noisy, neighbour_correlations((counts[1:] + counts[:-1]) / 2, length)
        )
    unseen, axes = np.linalg.eigh(np.eye(len(design)) - design @ design.T)
    prior = (axes * np.maximum(unseen, 0.0)) @ axes.T if fit.lam else 0.0
    squares, axes = np.linalg.eigh(middle * (found.noise / found.scale) ** 2 + prior)
    return np.asarray(axes * np.sqrt(np.maximum(squares, 0.0)))
