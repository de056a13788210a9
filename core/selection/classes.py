"""Find best fit for classes: hill-climb each family by evidence, and rank the best of each."""

import math
from typing import NamedTuple

from core.data.domain import Domain
from core.data.points import Sample
from core.errors import FitError
from core.functions.bases import FAMILIES, Basis, Gaussian, Polynomial, Sigmoid, Spline
from core.functions.function import Function
from core.functions.predictor import LinearPredictor
from core.numerics.progress import checkpoint
from core.solvers.logistic import ClassFit, solve_logistic
from core.solvers.reduction import reduce_problem
from core.solvers.scaling import Scaling

_LINE = Polynomial(1)
_MOST_FEATURES = 100  # more would make the search slow
_FEATURES_PER_POINT = 3  # more add nothing that the points can tell apart
_SLIGHT_LOSS = 0.03  # in log loss; a penalty that costs a line less than this is dropped


# A family's log prior is a − b·ln(count), which is 0 for a line. They were set by simulation, so
# that a straight boundary mostly gets one.
_PRIORS = {Polynomial.name: (0.0, 1.5), Sigmoid.name: (-1.0, 0.5)}
_USUAL_PRIOR = (0.0, 0.5)


class _Sequence(NamedTuple):
    """Models of one family, simplest first."""

    models: list[Basis]
    patience: int = 0  # so many models without a gain end the climb; 0 tries them all
    listed: int = 1  # how many of its models differ enough to be listed


def rank_class_models(
    sample: Sample, domain: Domain, family: str | None = None
) -> list[tuple[Basis, float | None, float]]:
    """(basis, λ or None for automatic, log evidence with the prior), best first.

    A named family with nothing to try on these data gives its defaults.
    """
    if family is not None and family not in FAMILIES:
        raise FitError(f"The search needs one of these bases: {', '.join(FAMILIES)}.")
    _LINE.check_names(domain.names)  # past this limit no model can use every input
    sequences = _sequences(sample, domain, family)
    if family is not None and not sequences:
        sequences = [_Sequence([_defaults(family, sample, domain)])]
    if sample.y.min() == sample.y.max():  # nothing can be ranked; fitting says why
        return [(sequences[0].models[0], None, 0.0)]
    found = [each for sequence in sequences for each in _climb(sequence, sample, domain)]
    return sorted(found, key=lambda each: -each[2])


def class_prior(function: Function) -> float:
    level, charge = _PRIORS.get(function.name, _USUAL_PRIOR)
    return level - charge * math.log(getattr(function, "count", 1))


def class_evidence(basis: Function, sample: Sample, domain: Domain) -> float:
    assert isinstance(basis, Basis)
    return solve_logistic(_scaling(basis, sample, domain), sample, None).evidence


def _scaling(basis: Basis, sample: Sample, domain: Domain) -> Scaling:
    return Scaling(reduce_problem(LinearPredictor(basis, domain), sample), on=True)


def _sequences(sample: Sample, domain: Domain, family: str | None) -> list[_Sequence]:
    most = min(_FEATURES_PER_POINT * sample.count, _MOST_FEATURES)

    def feasible(kind: type[Polynomial | Gaussian | Sigmoid | Spline], *counts: int) -> list[Basis]:
        if domain.inputs > kind.most_inputs:
            return []
        return [kind(count) for count in counts if kind(count).size(domain.inputs) <= most]

    counts = (4, 6, 9, 14, 22, 36) if domain.inputs == 1 else (3, 4, 5, 7, 10)
    sequences = [
        # A symmetrical boundary gains nothing from an odd degree.
        _Sequence([_LINE, *feasible(Polynomial, 2, 3, 4, 6, 8)], patience=2, listed=3),
        _Sequence(feasible(Gaussian, *counts)),
        _Sequence(feasible(Sigmoid, *counts), patience=0 if family else 2),
    ]
    # A spline's slope has no prior, so its evidence compares only with that of other splines.
    if family == Spline.name:
        sequences.append(_Sequence(feasible(Spline, *counts)))
    return [each for each in sequences if each.models and family in (None, each.models[0].name)]


def _defaults(family: str, sample: Sample, domain: Domain) -> Basis:
    basis = FAMILIES[family]()
    basis.check_names(domain.names)
    defined = basis.defined(sample.x, domain.names)
    if defined is not None and not defined.all():
        raise FitError(f"The {family} basis has no value at some of these points.")
    return basis


def _climb(
    sequence: _Sequence, sample: Sample, domain: Domain
) -> list[tuple[Basis, float | None, float]]:
    """The best models of a sequence, tried in order until the evidence stops rising."""
    tried: list[tuple[Basis, float | None, float]] = []
    for basis in sequence.models:
        checkpoint()
        scaling = _scaling(basis, sample, domain)
        fit = solve_logistic(scaling, sample, None)
        lam = 0.0 if basis == _LINE and _needs_no_penalty(fit, scaling, sample) else None
        tried.append((basis, lam, fit.evidence + class_prior(basis)))
        evidence = [each[2] for each in tried]
        if fit.separated or max(evidence) not in evidence[-sequence.patience :]:
            break
    return sorted(tried, key=lambda each: -each[2])[: sequence.listed]


def _needs_no_penalty(penalised: ClassFit, scaling: Scaling, sample: Sample) -> bool:
    """Whether ordinary logistic regression has a solution, and one close to the penalised fit."""
    plain = solve_logistic(scaling, sample, 0.0, penalised.coefficients)
    return not plain.separated and penalised.loss - plain.loss < _SLIGHT_LOSS * sample.count
