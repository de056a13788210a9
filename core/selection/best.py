"""Find best fit: rank models by their evidence."""

from dataclasses import replace

import numpy as np

from core.data.binning import MOST_ROWS_OF_SURFACE
from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import preview_sample
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.bases import FAMILIES, Polynomial
from core.functions.screening import check_magnitudes
from core.models.candidate import Candidate
from core.selection.curves import CurveSearch
lazy from core.selection.classes import rank_class_models


def best_models(
    problem: FitProblem, family: str | None = None, laws: bool = True
) -> tuple[Candidate, ...]:
    """The winner first. Laws are tried unless a family is named, or there is to be no bias."""
    check_search(problem, family)
    model = problem.model
    if model.likelihood.is_least_squares:
        with np.errstate(all="ignore"):  # wild trials overflow, and are dropped for it
            ranked = CurveSearch(problem, family, laws and not family and model.bias).run()
    else:
        found = rank_class_models(*class_sample(problem), family)
        ranked = [(Candidate(basis, lam), evidence) for basis, lam, evidence in found]
    return with_probabilities(ranked)


def check_search(problem: FitProblem, family: str | None) -> None:
    if not problem.data.count:
        raise FitError("There are no points to fit.")
    if family not in (None, *FAMILIES):
        raise FitError(f"The search needs one of these bases: {', '.join(FAMILIES)}.")
    check_magnitudes(problem.data, problem.names)
    Polynomial(1).check_names(problem.names)  # past this limit no model can use every input


def class_sample(problem: FitProblem) -> tuple[Sample, Domain]:
    sample = preview_sample(problem.data, MOST_ROWS_OF_SURFACE)
    return sample, Domain.of(sample, problem.model.bias, problem.names)


def with_probabilities(ranked: list[tuple[Candidate, float]]) -> tuple[Candidate, ...]:
    """From each one's log evidence, best first."""
    odds = np.exp([evidence - ranked[0][1] for _, evidence in ranked])
    shares = (odds / odds.sum()).tolist()
    return tuple(replace(c, probability=p) for (c, _), p in zip(ranked, shares, strict=True))
