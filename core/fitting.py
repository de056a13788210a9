"""Fit a model to a dataset, by the quickest route that is exact, with previews on the way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from core.data.compression import compress
from core.data.dataset import Dataset, whole_sample
from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import (
    FEW_POINTS,
    compressed_sample,
    domain_of,
    preview_sample,
    quick_sample,
)
from core.data.survey import Survey
from core.errors import FitError
from core.functions.predictor import Fit
from core.functions.screening import check_magnitudes, undefined_notice, where_defined
from core.models import NOISES, Model, Normal
from core.models.candidate import Candidate, rival_fits
from core.models.likelihood import Assessment, Solution
from core.result import FitResult

_PREVIEW_POINTS = 1500


@dataclass(frozen=True, eq=False)
class FitProblem:
    model: Model
    data: Dataset
    names: tuple[str, ...]  # of the inputs, for formulas
    level: float = 0.95
    notices: tuple[str, ...] = ()  # on the rows that are not usable
    candidates: tuple[Candidate, ...] = ()  # of a search; the bands allow for them if the first won

    def with_best(self, candidates: tuple[Candidate, ...]) -> "FitProblem":
        best, model = candidates[0], self.model
        likelihood = model.likelihood
        if best.noise and isinstance(likelihood, Normal):
            likelihood = NOISES[best.noise](likelihood.error_bars, likelihood.absolute_sigma)
        model = replace(model, function=best.function, likelihood=likelihood)
        return replace(self, model=model.with_lambda(best.lam), candidates=candidates)

    def quick_sample(self, data: Dataset, most: int = FEW_POINTS) -> tuple[Sample, Domain]:
        compressible = self.model.likelihood.is_least_squares
        return quick_sample(data, compressible, self.model.bias, self.names, most)

    def solve(self) -> FitResult:
        """The final result. Raises FitError if there is none."""
        *_, last = self.stages()
        return last

    def stages(
        self, pause: Callable[[], None] | None = None, anchor: Fit | None = None
    ) -> Iterator[FitResult]:
        """Ever better results. There are previews only with `pause`, which precedes a long pass.

        While a point is dragged, `anchor` is the fit from before: its domain is held, and no
        result is final.
        """
        model, likelihood = self.model, self.model.likelihood
        data = where_defined(self.data, model.function, self.names)
        notices = self.notices + undefined_notice(self.data, data)
        if not data.count:
            raise FitError(" ".join(["There are no points to fit.", *notices]))
        check_magnitudes(data, self.names)
        if data.edited.sigma_x is not None and data.inputs > 1:
            raise FitError("Error bars in x need a curve of one input.")
        survey = Survey(data)
        points, held = partial(whole_sample, data), anchor.predictor.domain if anchor else None

        def result(found: Assessment, final: bool = False) -> FitResult:
            return FitResult(model, data, self.level, *found, final, notices, self.candidates)

        def domain_for(sample: Sample) -> Domain:
            return held or domain_of(sample, model.bias, self.names, None)

        start, limits, many = None, None, data.count > FEW_POINTS
        if many and data.inputs == 1 and likelihood.is_least_squares and model.function.is_linear:
            coarse, domain = self.quick_sample(data)
            domain = held or domain
            limits = model.panel_limits(data.count, domain)
        if limits:
            compression = compress(data.base_rows)
            if pause and not compression.is_refined_for(limits):
                yield result(Assessment(model.solve(coarse, domain, points, anchor)))
            sample = compressed_sample(data, compression.refined_for(limits))
            solution: Solution = model.solve(sample, domain, points, anchor)
            if pause and likelihood.reweights:
                yield result(Assessment(solution))
            elif pause:
                found = likelihood.summarise(solution, sample)
                yield result(likelihood.with_noise(found, survey, sample.unit_sigma))
                if anchor:
                    return  # a pass over every point would only hold up the drag
        elif many and pause:
            share = preview_sample(data, _PREVIEW_POINTS)
            with suppress(FitError):  # a share may lack what the whole has, such as a rare class
                yield result(Assessment(model.solve(share, domain_for(share), None, anchor)))
        if many and pause:
            pause()
        if not limits:
            domain = domain_for(points())
            start = model.starting_sample(points(), domain)
            solution = model.solve(start, domain, points, anchor)
        solution = model.reweight(points(), domain, solution, survey, anchor is not None, start)
        found = likelihood.with_noise(
            likelihood.assess(solution, points()), survey, points().unit_sigma
        )
        if rivals := rival_fits(model, self.candidates, solution.working or points(), found):
            found = found._replace(uncertainty=replace(found.uncertainty, rivals=rivals))
        yield result(found, anchor is None)
