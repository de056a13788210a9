"""Find best fit: rank models by their evidence."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from core.bases import FAMILIES, Basis, Gaussian, Polynomial, Sigmoid
from core.bases.basis import MOST_FEATURES
from core.evidence import Spectrum, spectrum
from core.logistic import solve_logistic
from core.model import LinearModel
from core.points import Sample
from core.reduction import reduce_problem
from core.scaling import Scaling
from core.span import Span


@dataclass(frozen=True)
class Candidate:
    basis: Basis
    lam: float | None  # None is automatic
    evidence: float  # its natural logarithm


def rank_models(
    sample: Sample, span: Span, classes: bool = False, families: Collection[str] | None = None
) -> list[Candidate]:
    """The most evident model, then its runners-up."""
    bases: list[Basis] = [Polynomial(n) for n in range(min(7, max(sample.count - 2, 2)))]
    bases += [family(n) for family in (Gaussian, Sigmoid) for n in (4, 8, 16)]
    names = FAMILIES if families is None else families
    bases = [b for b in bases if b.name in names] or [FAMILIES[name]() for name in names]
    found = [
        _candidate(basis, sample, span, classes)
        for basis in bases
        if span.inputs <= basis.most_inputs and basis.size(span.inputs) <= MOST_FEATURES
    ]
    return sorted(found, key=lambda candidate: -candidate.evidence)[:8]


def _candidate(basis: Basis, sample: Sample, span: Span, classes: bool) -> Candidate:
    reduction = reduce_problem(LinearModel(basis, span), sample)
    scaling = Scaling(reduction, on=True)
    if classes:
        return Candidate(basis, None, solve_logistic(scaling, sample, None).evidence)
    if basis.default_lambda == 0:
        ones = np.ones(len(reduction.target))
        floor = reduction.floor + sample.rounding_squares
        found = Spectrum(ones, reduction.target**2, floor, sample.count, span.bias)
    else:
        found = spectrum(scaling)
    evidence = float(found.evidence(np.logspace(-16, 6, 45)).max())
    return Candidate(basis, basis.default_lambda, evidence - math.log1p(len(reduction.target)))
