"""Fit a model to a dataset, by the quickest route that is exact, with previews on the way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from core.data.dataset import Dataset, whole_sample
from core.data.domain import Domain
from core.data.points import Points, Sample
from core.data.population import Population
from core.data.sampling import (
    FEW_POINTS,
    compressed_sample,
    domain_of,
    preview_sample,
    quick_sample,
)
from core.data.survey import Survey
from core.errors import FitError
from core.functions.bases import Basis
from core.functions.predictor import Fit
from core.functions.screening import check_magnitudes, undefined_notice, where_defined
from core.inference.metrics import finite
from core.inference.uncertainty import FEWEST_DOF, Rival, Uncertainty
from core.models import NOISES, Auto, Model, Normal, Ridge
from core.models.candidate import Candidate
from core.models.likelihood import Assessment, Solution
from core.result import FitResult
lazy from core.data.binning import searched_rows
lazy from core.data.compression import compress

PREVIEW_POINTS = 1500
_WORTH_A_PREVIEW = 30  # points for each function squared, which take two solves' time to compress
_TEMPERING = 3.0  # no listed model is the truth, so the evidence between them is too sure
_MOST_SCATTER = 1.5  # times the winner's; a rival with more is kept in the list only by its prior
_FEWEST_FOR_NOISE = 8
_LEAST_WEIGHT = 0.02  # of a rival, beside the winner's


@dataclass(frozen=True, eq=False)
class FitProblem:
    model: Model
    data: Dataset
    names: tuple[str, ...]  # of the inputs, for formulas
    level: float = 0.95
    notices: tuple[str, ...] = ()  # on the rows that are not usable
    candidates: tuple[Candidate, ...] = ()  # of a search; the bands allow for them if the first won
    population: Population | None = None  # that the points were drawn from

    @property
    def _extent(self) -> tuple[float, ...]:
        """A basis covers the whole population, however few its points are."""
        is_whole = self.population and not self.data.base_rows.fit_range
        return self.population.extent if self.population and is_whole else ()

    def with_best(self, candidates: tuple[Candidate, ...]) -> FitProblem:
        return replace(self._as(candidates[0]), candidates=candidates)

    def _as(self, best: Candidate) -> FitProblem:
        model = self.model
        likelihood = model.likelihood
        if isinstance(likelihood, Normal) and any(each.noise for each in (best, *self.candidates)):
            likelihood = NOISES[best.noise or Auto.name](
                likelihood.error_bars, likelihood.absolute_sigma
            )
        model = replace(
            model, function=best.function, likelihood=likelihood, penalty=Ridge(best.lam)
        )
        return replace(self, model=model, candidates=())

    def quick_sample(self, data: Dataset, most: int = FEW_POINTS) -> tuple[Sample, Domain]:
        compressible = self.model.likelihood.is_least_squares
        return quick_sample(data, compressible, self.model.bias, self.names, most, self._extent)

    def solve(self) -> FitResult:
        """The final result. Raises FitError if there is none."""
        *_, last = self.stages()
        return last

    def screened(self) -> tuple[Dataset, tuple[str, ...]]:
        """The points at which the function has a value, and notices. Raises FitError for none."""
        data = where_defined(self.data, self.model.function, self.names)
        notices = self.notices + undefined_notice(self.data, data)
        if not data.count:
            raise FitError(" ".join(["There are no points to fit.", *notices]))
        check_magnitudes(data, self.names)
        if data.edited.sigma_x is not None and data.inputs > 1:
            raise FitError("Error bars in x need a curve of one input.")
        return data, notices

    def stages(
        self,
        pause: Callable[[], None] | None = None,
        anchor: Fit | None = None,
        plain: Fit | None = None,
        is_lazy: bool = False,
    ) -> Iterator[FitResult]:
        """Ever better results. There are previews only with `pause`, which precedes a long pass.

        While a point is dragged, `anchor` is the fit from before: its domain is held, and no
        result is final. `plain` is an equation's least-squares fit, if that is known. With
        `is_lazy`, the noise is diagnosed only when something needs it.
        """
        model, likelihood = self.model, self.model.likelihood
        data, notices = self.screened()
        survey = Survey(data)
        points, held = partial(whole_sample, data), anchor.predictor.domain if anchor else None

        def result(
            found: Assessment, final: bool = False, later: Callable[[], Assessment] | None = None
        ) -> FitResult:
            found = _with_truth(found, self.population) if self.population else found
            return FitResult(
                model, data, self.level, *found, final, notices, self.candidates, completed=later
            )

        def domain_for(sample: Sample) -> Domain:
            return held or domain_of(sample, model.bias, self.names, self._extent)

        start, limits, many = None, None, data.count > FEW_POINTS
        if many and data.inputs == 1 and likelihood.is_least_squares and model.function.is_linear:
            coarse, domain = self.quick_sample(data)
            domain = held or domain
            limits = model.panel_limits(data.count, domain)
        if limits:
            compression = compress(data.base_rows)
            if pause and _is_slow_to_refine(data, model) and not compression.is_refined_for(limits):
                yield result(Assessment(model.solve(coarse, domain, points, anchor)))
            sample = compressed_sample(data, compression.refined_for(limits))
            solution: Solution = model.solve(sample, domain, points, anchor)
            if pause and likelihood.reweights:
                yield result(Assessment(solution))
            elif pause:
                found = likelihood.summarise(solution, sample)
                found = likelihood.with_error_bars(found, survey, sample.unit_sigma)
                yield result(likelihood.diagnosed(found, survey, sample.unit_sigma))
                if anchor:
                    return  # a pass over every point would only hold up the drag
        elif many and pause:
            share = preview_sample(data, PREVIEW_POINTS)
            with suppress(FitError):  # a share may lack what the whole has, such as a rare class
                yield result(Assessment(model.solve(share, domain_for(share), None, anchor)))
        if many and pause:
            pause()
        if plain:
            domain, solution = plain.predictor.domain, model.solution_of(plain, points)
        elif not limits:
            domain = domain_for(points())
            start = model.starting_sample(points(), domain)
            solution = model.solve(start, domain, points, anchor)
        solution = model.reweight(points(), domain, solution, survey, anchor is not None, start)
        found, unit_sigma = likelihood.assess(solution, points()), points().unit_sigma
        found = likelihood.with_error_bars(found, survey, unit_sigma)

        def completed() -> Assessment:
            whole = likelihood.diagnosed(found, survey, unit_sigma)
            if rivals := tuple(self._rivals(whole)):
                return whole._replace(uncertainty=replace(whole.uncertainty, rivals=rivals))
            return whole

        if is_lazy and not self.population:
            yield result(found, anchor is None, cache(completed))
        else:
            yield result(completed(), anchor is None)

    def _rivals(self, winner: Assessment) -> Iterator[Rival]:
        """The plausible runners-up, each with its own noise; on many points, fitted to bins."""
        model, is_many = self.model, self.data.count > FEW_POINTS
        if not self.candidates or (
            is_many and not (self.data.inputs == 1 and model.likelihood.is_least_squares)
        ):
            return
        best, *others = self.candidates
        if (model.function, model.penalty) != (best.function, Ridge(best.lam)):
            return
        for candidate in others:
            weight = (candidate.probability / best.probability) ** (1 / _TEMPERING)
            if weight < _LEAST_WEIGHT:
                continue
            problem = self._as(candidate)
            if is_many:
                rows = searched_rows(self.data).sample
                bins = Dataset.of(Points(rows.x, rows.y, rows.weight**-0.5))
                problem = replace(
                    problem, model=replace(problem.model, likelihood=Auto(True)), data=bins
                )
            with suppress(FitError):
                result = problem.solve()
                fits_as_well = is_many or _scatter(result) <= _MOST_SCATTER * _scatter(winner)
                if fits_as_well and result.uncertainty.dof >= FEWEST_DOF:
                    yield Rival(weight, result.fit, result.uncertainty)


def _is_slow_to_refine(data: Dataset, model: Model) -> bool:
    """Whether compressing the data again takes much longer than the solve of a preview."""
    assert isinstance(model.function, Basis)
    return data.count > _WORTH_A_PREVIEW * model.function.size(data.inputs) ** 2


def _with_truth(found: Assessment, population: Population) -> Assessment:
    """With the test error; and with the true noise, where too few points leave it unknown."""
    fit, uncertainty = found.solution.fit, found.uncertainty
    if found.metrics is None:
        return found
    if fit.lam and not population.has_classes and found.metrics.count < _FEWEST_FOR_NOISE:
        uncertainty = Uncertainty(population.noise, population.noise)
    error = finite(float(population.test_error(fit.predict(population.test_points.x))))
    return found._replace(uncertainty=uncertainty, metrics=replace(found.metrics, test_error=error))


def _scatter(found: FitResult | Assessment) -> float:
    """The sd of the plain residuals."""
    assert found.residuals
    values = found.residuals.values
    return float(np.linalg.norm(values) / max(len(values) - found.solution.fit.edf, 1) ** 0.5)
