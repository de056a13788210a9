"""The search among bases: unpenalised polynomials, and penalised families by hill climbing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import logarithmic_axes
from core.errors import FitError
from core.functions.bases import (
    FAMILIES,
    Basis,
    Fourier,
    Gaussian,
    LogSpline,
    Polynomial,
    Sigmoid,
    Spline,
)
from core.functions.predictor import Fit
from core.models import Model, Ridge
from core.numerics.arrays import Floats
from core.numerics.progress import checkpoint
from core.selection import priors
from core.selection.noises import Noise
from core.selection.ranking import Entry
from core.selection.scoring import Penalised, Scorer

FEWEST_FOR_SMOOTH = 5  # different x
_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 19, 24, 30, 38, 48, 60, 76, 96, 124, 160, 200)
_SPLINE_COUNTS = (12, 20, 32, 56, 104, 200)
_HARMONICS = (1, 3, 5, 7, 11, 15, 23, 35)
_MOST_DOSES = 15
_MOST_PLAIN_DEGREE = 10
_EXACT_DEGREE = 5  # polynomials up to this degree are compared down to rounding error
_MOST_FEATURES = 300  # more would make the search slow
_HOPELESS = 5.0  # a loss in log evidence after which no stronger correlation is tried
_SLIGHT = 0.3  # a gain in log evidence that is not worth more functions


@dataclass(frozen=True, eq=False)
class _BasisCurve:
    function: Basis
    lam: float
    size: float
    sample: Sample
    domain: Domain
    noise: Noise

    @property
    def kind(self) -> tuple[str, int]:
        """The constant, the line and the other plain polynomials are kinds of their own."""
        return self.function.name, -1 if self.lam else min(self.function.size(1), 2)

    def predict(self, x: Floats) -> Floats:
        return self._fit.predict(x)

    @cached_property
    def _fit(self) -> Fit:
        penalty = Ridge(self.lam if self.noise.correlation or not self.lam else None)
        return (
            Model(self.function, penalty=penalty)
            .solve(self.noise.weigh(self.sample), self.domain)
            .fit
        )


def polynomials(scorer: Scorer, domain: Domain, distinct: int) -> list[Entry]:
    """Each unpenalised degree that leaves the data something to say."""
    sample, bias = scorer.sample, int(domain.bias)
    sizes = [Polynomial(k).size(domain.inputs) + bias for k in range(_MOST_PLAIN_DEGREE + 1)]
    most = min(distinct, scorer.count - 1, max(2 * distinct / 3, 5), _MOST_FEATURES)
    sizes = [n for k, n in enumerate(sizes) if not k or n <= (most if k > 1 else distinct)]
    sizes = sizes[:1] if bias and not np.ptp(sample.y) else sizes
    columns = Polynomial(len(sizes) - 1).values(sample.x, domain)
    columns = np.vstack([np.ones(scorer.count), columns]) if bias else columns
    evidence = scorer.nested(columns, sizes, sizes[: _EXACT_DEGREE + 1][-1])
    if bias and len(sizes) > 1 and scorer.count > 2:  # a line is as likely through the origin
        through = scorer.nested(sample.x / np.abs(sample.x).max(), [domain.inputs], sizes[1])[0]
        evidence[1] = np.logaddexp(evidence[1], through)
    if len(sizes) > 1:  # a constant says that nothing happens, which a drift belies
        evidence[0, [noise.correlation > 0 for noise in scorer.noises]] = -np.inf
    if scorer.count == len(sizes) == 2:  # two points are joined
        evidence[0] = -np.inf
    evidence += np.c_[[priors.of_polynomial(k, scorer.count) for k in range(len(sizes))]]
    curves = (
        partial(_BasisCurve, Polynomial(k), 0.0, n, sample, domain) for k, n in enumerate(sizes)
    )
    return [entry for pair in zip(evidence, curves, strict=True) for entry in scorer.entries(*pair)]


@dataclass(eq=False)
class Family:
    """Bases from simple to flexible."""

    make: Callable[[int], Basis]
    sizes: Sequence[int]
    per_edf: float  # the size to start from, for each effective parameter
    index: int | None = None  # of the best size so far

    def climb(self, scorer: Scorer, domain: Domain, edf: float, noises: Sequence[int]) -> Entry:
        """By turns over the size and the noise. Correlations are tried until they stop helping."""
        tried: dict[tuple[int, int], Penalised] = {}

        def score(index: int, noise: int) -> float:
            if (index, noise) not in tried:
                checkpoint()
                tried[index, noise] = scorer.penalised(self.make(self.sizes[index]), domain, noise)
            return tried[index, noise].evidence - _SLIGHT * index

        def best_size(index: int, noise: int) -> int:
            for step in (1, -1):
                while 0 <= index + step < len(self.sizes):
                    if score(index + step, noise) <= score(index, noise):
                        break
                    index += step
            return index

        index = self.index
        if index is None:
            index = int(np.abs(np.log(np.divide(self.sizes, self.per_edf * edf))).argmin())
        white = [n for n in noises if not scorer.noises[n].correlation] or noises[:1]
        noise = max(white, key=partial(score, index))
        index = best_size(index, noise)
        noise = max(white, key=partial(score, index))
        for other in noises:
            if scorer.noises[other].correlation:
                if score(index, other) < score(index, noise) - _HOPELESS:
                    break
                noise = max(noise, other, key=partial(score, index))
        self.index = index = best_size(index, noise)
        score(index, noise)
        evidence, edf, lam = tried[index, noise]
        basis, chosen = self.make(self.sizes[index]), scorer.noises[noise]
        if chosen.correlation:  # a flexible curve and a correlation cannot be fitted together
            lam = Scorer(scorer.sample, [chosen]).lambda_for(basis, domain, edf)
        curve = _BasisCurve(basis, lam, edf, scorer.sample, domain, chosen)
        return Entry(evidence + priors.of_smooth(basis, edf), chosen, curve)


def smooth(basis: Basis, scorer: Scorer, domain: Domain) -> Entry:
    """One penalised basis, under its best noise."""
    return Family(lambda _: basis, [0], 1.0, 0).climb(
        scorer, domain, 1.0, range(len(scorer.noises))
    )


def families(
    x: Floats, domain: Domain, distinct: int, name: str | None, period: float | None = None
) -> list[Family]:
    """Those that a search tries, or those of one name. `period` is that of a wave in the data."""
    if distinct < FEWEST_FOR_SMOOTH or domain.is_a_point:
        return []
    found = [
        *(_curves(x, domain, distinct, name) if domain.inputs == 1 else _surfaces(domain, distinct))
    ]
    if period:
        most = max(distinct * period / domain.length / 2, 1)
        found.append(
            Family(partial(Fourier, period=period), [n for n in _HARMONICS if n <= most], 0.1)
        )
    return [f for f in found if f.sizes and name in (None, f.make(f.sizes[0]).name)]


def defaults(name: str, scorer: Scorer, domain: Domain) -> Basis:
    """For a family that has nothing to search on these data."""
    basis = FAMILIES[name]()
    basis.check_names(domain.names)
    defined = basis.defined(scorer.sample.x, domain.names)
    if defined is not None and not defined.all():
        raise FitError(f"The {basis.name} basis has no value at some of these points.")
    return basis


def _curves(x: Floats, domain: Domain, distinct: int, name: str | None) -> Iterator[Family]:
    def up_to(most: float, sizes: Sequence[int] = _COUNTS) -> list[int]:
        return [size for size in sizes if size <= most]

    splines = up_to(max(0.8 * distinct, 12), _SPLINE_COUNTS)
    is_dilution = not name and distinct <= _MOST_DOSES and logarithmic_axes(x[0], x[0])[0]
    if not is_dilution:  # on a linear axis its points would be one crowd and a few strays
        yield Family(Spline, splines, 2)
        yield Family(partial(Gaussian, width=1.6), up_to(2 * distinct), 1.8)
    if name or is_dilution or _spans_decades(np.append(x, domain.least)):
        yield Family(
            partial(LogSpline, offset=LogSpline.offset_for(np.append(x, domain.least))), splines, 2
        )
    if name:
        yield Family(Polynomial, up_to(distinct / 2, (4, 6, 8, 12)), 1)
        yield Family(Sigmoid, up_to(distinct), 1.5)
        # With a period well beyond the data, harmonics are a smooth curve of limited bandwidth.
        yield Family(partial(Fourier, period=3 * domain.length), up_to(min(distinct, 60)), 1.1)


def _surfaces(domain: Domain, distinct: int) -> Iterator[Family]:
    def family(make: Callable[[int], Basis], sizes: Sequence[int]) -> Family:
        most = min(3 * distinct, _MOST_FEATURES)
        return Family(make, [n for n in sizes if make(n).size(domain.inputs) <= most], 0.3)

    yield family(Polynomial, (1, 2, 3, 4, 6, 8))
    if domain.inputs == 2:
        yield family(Gaussian, (3, 4, 5, 7, 10, 13, 17))
        yield family(partial(Gaussian, width=1.6), (4, 6, 8, 10, 13, 17))


def _spans_decades(x: Floats) -> bool:
    """Whether x is never negative, and its positive values span more than a decade."""
    positive = x[x > 0]
    return bool(x.min() >= 0 and len(positive) and positive.max() > 10 * positive.min())
