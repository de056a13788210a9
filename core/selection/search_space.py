"""The search space: sequences of models of one family, from simple to flexible, with priors.

Priors are natural logarithms, against 0 for a straight line. They were set on the tuning shapes of
benchmarks/best_fit.py.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from core.data.domain import Domain
from core.functions.bases import Basis, Fourier, Gaussian, Polynomial, Sigmoid, Spline
from core.selection.heuristics import Heuristics

_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 19, 24, 30, 38, 48, 60, 76, 96, 124, 160, 200)
_HARMONICS = (1, 2, 3, 5, 7, 11, 15, 23, 35)
_MOST_PLAIN_DEGREE = 10
_MOST_CYCLES = 1000
_MOST_PIECES = 100
_MOST_CURVE_FEATURES = 300  # more would make the search slow
_MOST_CLASS_FEATURES = 100


@dataclass(frozen=True)
class ModelSequence:
    """`make(size)` is a basis with automatic λ and log prior `prior − penalty·ln(size)`."""

    family: type[Basis]
    make: Callable[[int], Basis]
    sizes: Sequence[int]
    prior: float
    complexity_penalty: float = 1.0
    start: float | None = None  # the first size to try, per effective parameter; None tries all
    patience: int = 1  # hill climbing stops after this many sizes without improvement
    listed: int = 1  # how many of its models differ enough to be listed
    fallback: bool = False  # searched only if no earlier sequence was


def plain_priors(domain: Domain, count: int, distinct: int) -> dict[int, float]:
    """The log prior of each unpenalised degree; lower if few degrees of freedom remain."""
    priors = {0: -0.45}  # a little behind a line, so that two points are joined
    if domain.inputs <= distinct - domain.bias:
        priors[1] = 0.0
    most = min(distinct - domain.bias, max(2 * distinct / 3, 5), _MOST_CURVE_FEATURES)
    for degree in range(2, _MOST_PLAIN_DEGREE + 1):
        size = Polynomial(degree).size(domain.inputs)
        dof = count - domain.bias - size
        if size <= most and dof > 0:
            priors[degree] = -min(count / 6, 4.0) * math.log(degree) - size / dof
    return priors


def curve_sequences(
    heuristics: Heuristics, domain: Domain, distinct: int
) -> Iterator[ModelSequence]:
    """For one input with `distinct` different values."""
    splines = _up_to(max(0.7 * distinct, 8), (8, 12, 20, 32, 56, 104, 200))
    yield ModelSequence(Spline, partial(Spline, degree=5), splines, -2.5, 0.3)
    yield ModelSequence(
        Polynomial, Polynomial, _up_to(distinct / 2, (4, 6, 8, 12)), -1.5, 0.1, start=1
    )
    # With a period well beyond the data, harmonics are a smooth curve of limited bandwidth.
    waves = partial(Fourier, period=3 * domain.length)
    yield ModelSequence(Fourier, waves, _up_to(min(distinct, 60)), -3.5, 0.1, start=1.1)
    bumps = partial(Gaussian, width=2.0)
    yield ModelSequence(Gaussian, bumps, _up_to(1.3 * distinct), -4.0, 0.1, start=2.2)
    # Sigmoids suit a rough curve, which few points cannot tell from a smooth one.
    yield ModelSequence(
        Sigmoid, Sigmoid, _up_to(0.8 * distinct), -4.0, start=1.5, fallback=distinct < 40
    )

    tries = min(1 + distinct // 150, 3)
    steps = heuristics.best_pieces(0, min(distinct // 2, _MOST_PIECES), tries)
    yield ModelSequence(Spline, partial(Spline, degree=0), steps, -10.5, 1.5)
    segments = heuristics.best_pieces(1, min(distinct // 3, _MOST_PIECES), tries)
    yield ModelSequence(Spline, lambda pieces: Spline(pieces + 1, 1), segments, -6.5, 0.7)
    yield ModelSequence(Gaussian, lambda _: Gaussian(1, heuristics.best_width(Gaussian)), [1], -7.5)
    yield ModelSequence(Sigmoid, lambda _: Sigmoid(1, heuristics.best_width(Sigmoid)), [1], -7.5)
    if cycles := heuristics.strongest_wave(min(distinct / 3, _MOST_CYCLES)):
        # Harmonics mean something only where the data show the wave repeating.
        harmonics = max(distinct / cycles / 2, 1) if cycles >= 1.5 else 1
        yield ModelSequence(
            Fourier,
            lambda count: Fourier(count, domain.length / heuristics.tuned_cycles(cycles, count)),
            _up_to(harmonics, _HARMONICS),
            -6.0 - math.log(cycles),
            3.5,
            start=0,
            patience=2,  # a symmetrical wave has no even harmonics
        )


def general_sequences(domain: Domain, distinct: int, classes: bool) -> Iterator[ModelSequence]:
    """For classes, and for curves of several inputs."""
    most = min(3 * distinct, _MOST_CLASS_FEATURES if classes else _MOST_CURVE_FEATURES)

    def feasible(family: Callable[[int], Basis], sizes: Sequence[int]) -> list[int]:
        return [size for size in sizes if family(size).size(domain.inputs) <= most]

    degrees = [1, *feasible(Polynomial, (2, 3, 4, 6, 8))]
    # For curves the unpenalised polynomials compete too, and are preferred.
    prior, complexity_penalty = (0.0, 1.5) if classes else (-5.0, 0.3)
    yield ModelSequence(
        Polynomial, Polynomial, degrees, prior, complexity_penalty, start=0, patience=2, listed=3
    )
    if domain.inputs == 1:
        counts = feasible(Gaussian, (4, 6, 9, 14, 22, 36))
        yield ModelSequence(Gaussian, Gaussian, counts, -1.0)
        yield ModelSequence(Spline, Spline, counts[2::2], -1.0)
        yield ModelSequence(Sigmoid, Sigmoid, counts, -1.0, start=1.5)
    elif domain.inputs == 2:
        yield ModelSequence(Gaussian, Gaussian, feasible(Gaussian, (3, 4, 5, 7, 10, 13, 17)), -1.0)
        if not classes:
            wide = partial(Gaussian, width=1.6)
            yield ModelSequence(Gaussian, wide, feasible(wide, (4, 6, 8, 10, 13, 17)), -1.0)


def _up_to(most: float, sizes: Sequence[int] = _COUNTS) -> list[int]:
    return [size for size in sizes if size <= most]
