"""A likelihood says how y scatters about the function: its link, loss, residuals and metrics."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.data.survey import Survey
from core.descent.linear import LinearObjective
from core.descent.objective import Objective
from core.functions.predictor import Fit
from core.inference.metrics import Metrics
from core.inference.scatter import Scatter, place_of
from core.inference.uncertainty import Uncertainty
from core.noise.outliers import NONE
from core.numerics.arrays import Floats, Indices
from core.solvers.scaling import Scaling
lazy from core.inference.profile import Profiler
lazy from core.noise.linearised import Linearised


@dataclass(frozen=True, eq=False)
class Solution:
    """What the solvers return. For most likelihoods `weighted` is `fit`."""

    fit: Fit
    objective: Objective  # what descent minimises
    weighted: Fit  # the last fit of a reweighted problem, whose leverages apply
    factors: Floats | float = 1.0  # what reweighting multiplied the points' weights by
    uncertainty: Uncertainty | None = None  # where it does not follow from the RSS
    working: Sample | None = None  # what `fit` is the least-squares fit of, if not the points
    scatter: Scatter | None = None  # the error bars of `working`, at any x
    scatter_parameters: float = 0.0
    correlation_length: float | None = None
    scaling: Scaling | None = None  # of a basis's features
    profiler: Callable[[], Profiler] | None = None  # where `fit` is a part of a joint fit


# Solves a sample at a λ (None is automatic), starting from a solution of nearly the same problem.
Refit = Callable[[Sample, float | None, Solution], Solution]


@dataclass(frozen=True, eq=False)
class Reweighting:
    """What a likelihood needs to go on from the unweighted solution."""

    sample: Sample  # every point
    solved: Sample  # the same, or with its far points pulled in
    plain: Solution  # of `solved`
    lam: float | None
    refit: Refit
    survey: Survey
    is_linear: bool  # if not, each refit has a new Jacobian
    is_preview: bool = False

    @property
    def is_exact(self) -> bool:
        """Whether to iterate to many digits, and not just to a small share of a standard error."""
        return self.lam == 0 and self.sample.count <= FEW_POINTS and not self.is_preview

    def linearised(self) -> Linearised | None:
        """The plain fit's problem on the survey; None if it leaves no noise to estimate."""
        problem = Linearised.of(self.plain.fit, self.survey.runs.sample(self.sample.unit_sigma))
        has_noise = problem.dof >= 2 and self.plain.fit.loss > self.sample.rounding_squares
        return problem if has_noise else None


@dataclass(frozen=True, eq=False)
class Residuals:
    """y − ŷ of the fitted points, with their ranges, so that no plot has to find those."""

    against: Floats  # x; for several inputs, the prediction
    values: Floats
    extent: tuple[float, float]  # of `against`
    largest: float  # in size

    @staticmethod
    def of(sample: Sample, fitted: Floats) -> Residuals:
        against, values = place_of(sample.x, fitted), sample.y - fitted
        extent = float(against.min()), float(against.max())
        return Residuals(against, values, extent, float(max(values.max(), -values.min())))


class Assessment(NamedTuple):
    solution: Solution
    uncertainty: Uncertainty = Uncertainty()
    metrics: Metrics | None = None
    residuals: Residuals | None = None
    outliers: Indices = NONE.positions  # those that distort the fit, among the fitted points


@dataclass(frozen=True)
class Likelihood(ABC):
    """A new kind of noise is a subclass, usually of `Normal`."""

    name: ClassVar[str]  # as an option, and in projects
    symbol: ClassVar[str]  # for the mean, as in y = … or p = …
    loss_name: ClassVar[str]
    loss_formula: ClassVar[str]
    error_name: ClassVar[str]  # of `validation_errors`
    objective: ClassVar[type[LinearObjective]]
    is_least_squares: ClassVar[bool]  # and so it can be solved in one step, on compressed data
    reweights: ClassVar[bool] = False
    resists_outliers: ClassVar[bool] = False
    takes_error_bars: ClassVar[bool] = False

    @property
    def is_weighted(self) -> bool:
        """Whether its sums of squares weight the points unequally."""
        return False

    def mean(self, scores: Floats) -> Floats:
        """The inverse link: from the function's values to the scale of y."""
        return scores

    def mean_slope(self, mean: Floats) -> Floats | float:
        """The derivative of `mean` by the score."""
        return 1.0

    def reweight(self, start: Reweighting) -> Solution:
        """Go on from the unweighted solution to this likelihood's."""
        return start.plain

    def summarise(self, solution: Solution, sample: Sample) -> Assessment:
        """As much of `assess` as needs no pass over the points; `sample` may be compressed."""
        return Assessment(solution)

    def with_error_bars(self, found: Assessment, survey: Survey, unit_sigma: float) -> Assessment:
        """Add what the points' error bars say of a new point's noise."""
        return found

    def diagnosed(self, found: Assessment, survey: Survey, unit_sigma: float) -> Assessment:
        """Add what the residuals say of the noise. It leaves the standard errors as they are."""
        return found

    @abstractmethod
    def solve_ridge(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        """The minimum of the mean loss plus (λ/2) Σ wⱼ². A λ of None is automatic."""

    @abstractmethod
    def solve_lasso(
        self, scaling: Scaling, sample: Sample, lam: float | None, warm_start: Fit | None
    ) -> Fit:
        """Likewise with (λ/2) Σ |wⱼ|, for λ > 0."""

    @abstractmethod
    def assess(self, solution: Solution, sample: Sample) -> Assessment:
        """`sample` is every point."""

    @abstractmethod
    def validation_errors(self, fit: Fit, sample: Sample) -> tuple[float, float | None]:
        """The error on the fitted points, and on each one left out."""


def scores_and_variances(solution: Solution, sample: Sample) -> tuple[Floats, Floats]:
    """At each point: the function's value, and φᵀA⁻¹φ of the last reweighted problem."""
    fit = replace(solution.fit, covariance_factor=solution.weighted.covariance_factor)
    return fit.predict_with_variance(sample.x)
