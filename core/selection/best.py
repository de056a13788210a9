"""Find best fit on a dataset: choose the sample, allow for outliers, and try log x."""

from dataclasses import replace

import numpy as np

from core.data.dataset import Dataset
from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import preview_sample, spans_decades
from core.data.survey import Survey
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.bases import Custom, Polynomial, Spline
from core.functions.screening import check_magnitudes
from core.models import Model
from core.models.huber import winsorised
from core.selection.classes import rank_class_models
from core.selection.search import Candidate, rank_models
from core.solvers.evidence import FEWEST_POINTS

SEARCHED_POINTS = 4000
_LOGARITHM_PRIOR = -2.0  # a polynomial in log x must be clearly better to win


def best_models(problem: FitProblem, family: str | None = None) -> list[Candidate]:
    """The winner first, with the evidence of each relative to it. The features must be scaled."""
    data, likelihood = problem.data, problem.model.likelihood
    if not data.count:
        raise FitError("There are no points to fit.")
    check_magnitudes(data, problem.names)
    sample, domain = problem.quick_sample(data, SEARCHED_POINTS)
    if likelihood.resists_outliers:
        sample = _without_outliers(problem.model, data, domain)
    classes = not likelihood.is_least_squares
    found = _ranked(sample, domain, classes, family)
    wanted = len(found)
    if family is None and domain.least[0] > 0 and spans_decades(data):
        logged = replace(sample, x=np.log(sample.x))
        for each in _ranked(logged, Domain.of(logged, domain.bias), classes, Polynomial.name):
            if (degree := each.basis.size(1)) and each.lam == 0:
                terms = ", ".join(["log(x)", *(f"log(x)^{k}" for k in range(2, degree + 1))])
                found.append(Candidate(Custom(terms), 0.0, each.evidence + _LOGARITHM_PRIOR))
    found.sort(key=lambda each: -each.evidence)
    return [replace(each, evidence=each.evidence - found[0].evidence) for each in found[:wanted]]


def _ranked(sample: Sample, domain: Domain, classes: bool, family: str | None) -> list[Candidate]:
    if classes:
        return [Candidate(*each) for each in rank_class_models(sample, domain, family)]
    return rank_models(sample, domain, False, [family] if family else None)


def _without_outliers(model: Model, data: Dataset, domain: Domain) -> Sample:
    """Winsorised about a robust fit that is flexible enough to follow most shapes."""
    sample = preview_sample(data, SEARCHED_POINTS)
    if domain.inputs == 1 and sample.count >= FEWEST_POINTS:
        pilot = replace(model, function=Spline(int(np.clip(sample.count // 4, 6, 40))))
    else:
        pilot = replace(model, function=Polynomial(2 if domain.inputs == 2 else 1))
    pilot = replace(pilot, scale=True).with_lambda(pilot.function.default_lambda)
    robust = pilot.reweight(sample, domain, pilot.solve(sample, domain), Survey(data))
    return winsorised(sample, robust.fit.predict(sample.x))
