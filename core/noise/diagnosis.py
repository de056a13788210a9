"""Auto: find which noise an ordinary least-squares fit has, and the covariance that follows."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.survey import Survey
from core.functions.predictor import Fit
from core.inference.scatter import place_of
from core.inference.uncertainty import Uncertainty
from core.noise.correlation import CorrelationFit, fit_length, neighbour_correlations
from core.noise.linearised import Linearised, LinearProblem
from core.noise.outliers import find_outliers
from core.noise.variance import POWERS, VarianceFit, fit_power, fit_smooth
from core.numerics.arrays import TINY, Floats
lazy from core.numerics.autoregression import correlated_gram

# The log evidence, over that of equal noise, at which each kind is decisive. By simulation they
# raise a false alarm on 2 or 3 data sets in 100 between them.
_DECISIVE = {"proportional": 2.4, "counts": 2.4, "varying": 3.4, "correlated": 2.0}
_STRICTER = 0.4  # with each e-fold of points beyond 15, which show a true correlation more plainly
_WORTH_FITTING = 1.3  # a score test's z; below this no kind comes near to decisive
_FEWEST_DOF, _MANY = 6, 500
_TOLERANCE = 0.05  # relative, in an sd or in ℓ
_LEAST_DOF = 3.0  # of a correlated fit's intervals


class NoiseFit(NamedTuple):
    margin: float  # in log evidence, beyond what is decisive
    kinds: tuple[str, ...]  # the stronger first; none for equal noise
    unequal: VarianceFit | None = None
    correlated: CorrelationFit | None = None

    def uncertainty(self, textbook: Uncertainty) -> Uncertainty:
        """With fewer degrees of freedom, since the noise was estimated."""
        kind, second = (*self.kinds, "")[:2]
        found = replace(textbook, kind=kind, second_kind=second)
        if self.unequal:
            scatter, variance, _, parameters, _ = self.unequal
            dof = textbook.dof / (1 + parameters)
            found = replace(found, noise=math.sqrt(variance), dof=dof, scatter=scatter)
        if self.correlated:
            rho = math.exp(-1 / self.correlated.length)
            found = replace(
                found,
                noise=math.sqrt(self.correlated.variance),
                dof=max(found.dof * (1 - rho) / (1 + rho), _LEAST_DOF),
                noise_dof=max(found.dof * (1 - rho**2) / (1 + rho**2), 2 * _LEAST_DOF),
            )
        return found


def diagnose(
    fit: Fit, textbook: Uncertainty, survey: Survey, unit_sigma: float, error_bars: bool
) -> Uncertainty:
    """`textbook`, unless the residuals decisively contradict it."""
    problem = Linearised.of(fit, survey.runs.sample(unit_sigma))
    rival = find_noise(problem, np.diff(survey.runs.ranks).astype(float), error_bars)
    if rival is None:
        return textbook
    found = rival.uncertainty(textbook)
    return replace(found, mixing=sandwich(fit, found, survey, unit_sigma, rival))


def find_noise(problem: LinearProblem, gaps: Floats, error_bars: bool) -> NoiseFit | None:
    """None for equal noise. `gaps` are between the ranks of neighbouring rows.

    Error bars state how the noise varies, so with them only a correlation is looked for.
    """
    if problem.dof < _FEWEST_DOF:
        return None
    equal, is_series = problem.refit(), len(problem.sample.x) == 1 and (gaps == 1).any()
    leverages = equal.leverages()
    # The residuals of a flexible curve show patterns by chance more often.
    to_beat = equal.evidence + 2 * max(len(problem.design) - 3, 0) / len(leverages)
    correlation_cost = _DECISIVE["correlated"] + _STRICTER * math.log(max(len(gaps) / 15, 1))

    def correlation(residuals: Floats, sd: Floats | None) -> CorrelationFit | None:
        if not is_series or _correlation_score(problem, residuals, gaps) < _WORTH_FITTING:
            return None
        return fit_length(problem, gaps, _TOLERANCE, sd)

    rivals = [NoiseFit(max(_outlier_margin(problem, equal.residuals), 0.0), ())]
    alone = -math.inf
    if correlated := correlation(equal.residuals, None):
        alone = correlated.evidence - correlation_cost - to_beat
        rivals.append(NoiseFit(alone, ("correlated",), None, correlated))
    variances = {} if error_bars else _variance_fits(problem, equal.residuals, leverages)
    margins = {kind: each.evidence - _DECISIVE[kind] - to_beat for kind, each in variances.items()}
    if margins and margins[kind := max(margins, key=margins.__getitem__)] > 0:
        rivals.append(NoiseFit(margins[kind], (kind,), variances[kind]))
        sd = variances[kind].scatter.at(problem.sample.x, problem.fitted)
        if both := correlation(variances[kind].residuals, sd):
            gain = both.evidence - problem.refit(sd).evidence - correlation_cost
            kinds = (kind, "correlated") if margins[kind] > alone else ("correlated", kind)
            rivals.append(NoiseFit(margins[kind] + gain, kinds, variances[kind], both))
    best = max(rivals, key=lambda rival: rival.margin)
    return best if best.kinds else None


def _variance_fits(
    problem: LinearProblem, residuals: Floats, leverages: Floats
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


def _variance_score(problem: LinearProblem, residuals: Floats, leverages: Floats) -> float:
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


def _correlation_score(problem: LinearProblem, residuals: Floats, gaps: Floats) -> float:
    """The z of the correlation of neighbours, less what fitting alone takes away."""
    next_to = gaps == 1
    design, count = problem.design, int(next_to.sum())
    variance = float(residuals @ residuals) / problem.dof + TINY
    observed = residuals[1:] * residuals[:-1] / variance
    expected = -np.einsum("ij,ij->j", design[:, 1:], design[:, :-1])
    return float((observed - expected) @ next_to) / math.sqrt(count * problem.dof / len(residuals))


def _outlier_margin(problem: LinearProblem, residuals: Floats) -> float:
    """The log evidence that a few wild points, and not another kind of noise, are the trouble."""
    found = find_outliers(residuals, problem.dof, lambda rows: problem.design[:, rows])
    prior = len(found.positions) * (math.log(len(residuals)) + 2)
    return (
        problem.dof * math.log(found.rss_ratio) / 2
        - float(np.log(np.abs(found.misses)).sum())
        - prior
    )


def sandwich(
    fit: Fit, found: Uncertainty, survey: Survey, unit_sigma: float, rival: NoiseFit
) -> Floats:
    """M with M Mᵀ = Z Σ Zᵀ + s² (I − Z Zᵀ), for Z = Fᵀ Φᵀ √W. The second term is the penalty's."""
    sample, ranks = survey.spread.sample(unit_sigma), survey.spread.ranks
    edges = np.concatenate([ranks[:1] - 0.5, (ranks[1:] + ranks[:-1]) / 2, ranks[-1:] + 0.5])
    counts = np.diff(edges)  # how many points each row stands for
    design = fit.design_along(fit.covariance_factor, sample.x) * np.sqrt(sample.weight * counts)
    noisy = design
    if rival.unequal:
        noisy = design * rival.unequal.scatter.at(sample.x, fit.predict(sample.x))
    if rival.correlated:
        # A row's mean noise has the long-run variance of the points that it stands for.
        length = rival.correlated.length
        noisy = noisy * np.sqrt(np.tanh(counts / 2 / length) / math.tanh(0.5 / length))
        rho = neighbour_correlations((counts[1:] + counts[:-1]) / 2, length)
        middle = correlated_gram(noisy, rho)
    else:
        middle = noisy @ noisy.T
    unseen, axes = np.linalg.eigh(np.eye(len(design)) - design @ design.T)
    prior = (axes * np.maximum(unseen, 0.0)) @ axes.T if fit.lam else 0.0
    squares, axes = np.linalg.eigh(middle * (found.noise / found.scale) ** 2 + prior)
    return np.asarray(axes * np.sqrt(np.maximum(squares, 0.0)))
