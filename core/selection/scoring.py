"""The evidence for one model, on a scale that every model of the same data shares."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.functions.bases import Basis, Polynomial
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import EPSILON, Floats, triangular_factor
from core.solvers.evidence import FEWEST_POINTS, GENTLE_LAMBDA, Spectrum, log_evidence
from core.solvers.logistic import solve_logistic
from core.solvers.reduction import reduce_problem
from core.solvers.scaling import Scaling

_RESOLUTION = 1e-12  # a Gram matrix cannot tell a smaller share of Σy² from none
_SHARP_DEGREE = 5  # polynomials up to this are told apart right down to rounding
_PENALTIES = np.logspace(-13, 2, 46)  # as shares of the largest squared singular value
_NEARBY = np.logspace(-0.2, 0.2, 9)
_SHARP_PEAK = 40  # with more features than this, the evidence peaks between those penalties
_GENTLE = np.array([GENTLE_LAMBDA / 2])


class Score(NamedTuple):
    evidence: float
    edf: float


class _Free(NamedTuple):
    """Unpenalised weights, and the squares that they explain."""

    rank: Floats | int
    signal: Floats | float


class CurveScorer:
    """Gives up the solver's last digits for speed: one small eigenproblem a model.

    Rows are weighted, centred if there is a bias, and scaled so that Σy² = 1.
    """

    def __init__(self, sample: Sample, domain: Domain) -> None:
        unit = float(np.abs(sample.y).max()) or 1.0
        sample = replace(sample, y=sample.y / unit, unexplained=sample.unexplained / unit / unit)
        total = sample.centred_squares if domain.bias else sample.squares
        total = max(total, sample.rounding_squares) or 1.0
        self.sample, self.domain = sample, domain
        self._root = np.sqrt(sample.weight)
        self._share = sample.weight / sample.weight.sum()
        self._freedom = sample.count - domain.bias
        self._y = (sample.y - domain.bias * sample.mean(sample.y)) * self._root / total**0.5
        self._unexplained = sample.unexplained / total
        self._rounding = sample.rounding_squares / total or 1.0
        self._resolution = max(self._rounding, _RESOLUTION)

    def polynomials(self, degree: int) -> Floats:
        """The evidence for each unpenalised polynomial up to `degree`, from one decomposition."""
        rss, signal, rank = self._nested(Polynomial(degree))
        sizes = [Polynomial(k).size(self.domain.inputs) for k in range(degree + 1)]
        floor = np.where(np.arange(degree + 1) <= _SHARP_DEGREE, self._rounding, self._resolution)
        # A trend often dwarfs the curvature, so each has a prior of its own.
        linear = np.minimum(sizes, self.domain.inputs)
        trend = _Free(rank[linear], signal[linear])
        curvature = _Free(rank[sizes] - trend.rank, signal[sizes] - trend.signal)
        return self._evidence(np.maximum(rss[sizes], floor), 0.0, trend, curvature)

    def __call__(self, basis: Basis, lam: float | None) -> Score:
        if lam == 0:
            rss, explained, rank = (nested[-1] for nested in self._nested(basis))
            evidence = self._evidence(
                np.maximum(rss, self._resolution), 0.0, _Free(rank, explained)
            )
            return Score(float(evidence), float(rank) + self.domain.bias)
        spectrum, signal = self._spectrum(basis)
        if spectrum.count < FEWEST_POINTS:
            a, misfit, complexity = self._best_penalty(spectrum, spectrum.count * _GENTLE)
        else:
            largest = spectrum.squares.max(initial=EPSILON)
            a, misfit, complexity = self._best_penalty(spectrum, largest * _PENALTIES)
            if len(spectrum.squares) > _SHARP_PEAK:
                a, misfit, complexity = self._best_penalty(spectrum, a * _NEARBY)
        trend = _Free(spectrum.unpenalised - self.domain.bias, signal)
        return Score(float(self._evidence(misfit, complexity, trend)), float(spectrum.edf(a)[0]))

    def _best_penalty(self, spectrum: Spectrum, a: Floats) -> tuple[Floats, Floats, Floats]:
        """The one of `a` that the solver would choose, and its two costs."""
        misfit, complexity = spectrum.costs(a)
        misfit = np.maximum(misfit, self._resolution)
        best = log_evidence(spectrum.count - spectrum.unpenalised, misfit, complexity).argmax()
        return a[best, None], misfit[best], complexity[best]

    def _evidence(self, misfit: Floats, complexity: Floats | float, *groups: _Free) -> Floats:
        """Each group of unpenalised weights gets Zellner's g-prior, or it would have no scale.

        g is the most evident one that is at least as vague as a single point, because the fit
        does not shrink these weights.
        """
        noise = misfit / np.maximum(self._freedom - sum(group.rank for group in groups), 1)
        for rank, signal in groups:
            g = np.maximum(signal / np.maximum(rank, 1) / noise, self.sample.count + 1)
            misfit, complexity = misfit + signal / g, complexity + rank * np.log(g)
        return log_evidence(self._freedom, misfit, np.asarray(complexity))

    def _weighted(self, values: Floats) -> Floats:
        if self.domain.bias:
            values = values - (values @ self._share)[:, None]
        return values * self._root

    def _nested(self, basis: Basis) -> tuple[Floats, Floats, Floats]:
        """The RSS, explained squares and rank of the first 0, 1, 2, … features."""
        values = basis.values(self.sample.x, self.domain)
        features, used = self._weighted(values), np.ones(len(values), dtype=bool)
        least = 1e-10 * np.linalg.norm(values * self._root, axis=1)
        while True:
            stack = np.zeros((used.sum() + 1, max(len(self._y), len(values) + 1)))
            stack[:-1, : len(self._y)], stack[-1, : len(self._y)] = features[used], self._y
            triangle = triangular_factor(stack.T)
            independent = np.abs(triangle.diagonal()[:-1]) > least[used]
            if independent.all():
                break
            used[used] = independent
        squares = triangle[:, -1] ** 2
        rank = np.append(0, np.cumsum(used))
        rss = np.cumsum(squares[::-1])[::-1] + self._unexplained
        return rss[rank], np.append(0, np.cumsum(squares))[rank], rank

    def _spectrum(self, basis: Basis) -> tuple[Spectrum, float]:
        """Also the squares explained by the directions that λ leaves alone."""
        features = self._weighted(basis.shown_values(self.sample.x, self.domain))
        if basis.standardised:
            sds = np.sqrt(features**2 @ np.ones(len(self._y)) / self.sample.count)
            features /= np.where(sds > 1e-13, sds, 1.0)[:, None]
        # Running sums undo a difference, and each leaves one direction unpenalised.
        y, signal, free = self._y, 0.0, int(self.domain.bias)
        for _ in range(min(basis.penalised_difference, len(features))):
            features = np.cumsum(features[::-1], axis=0)[::-1]
            trend, features = features[0], features[1:]
            squares = trend @ trend
            if squares > _RESOLUTION * self.sample.count:
                features = features - (features @ trend / squares)[:, None] * trend
                slope = y @ trend / squares
                y, signal, free = y - slope * trend, signal + slope**2 * squares, free + 1
        squares, axes = np.linalg.eigh(features @ features.T)
        squares = np.maximum(squares, EPSILON * squares.max(initial=EPSILON))
        explained = (features @ y @ axes) ** 2 / squares
        floor = float(y @ y - explained.sum()) + self._unexplained
        return Spectrum(squares, explained, floor, self.sample.count, free), signal


class ClassScorer:
    """Laplace's approximation, as the solver works it out for its automatic λ."""

    def __init__(self, sample: Sample, domain: Domain) -> None:
        self.sample, self.domain = sample, domain
        self._one_class = bool(sample.y.min() == sample.y.max())

    def __call__(self, basis: Basis, lam: float | None) -> Score:
        if self._one_class:
            return Score(0.0, 1.0)
        if basis.penalised_difference and not self.overlap(Polynomial(1)):
            basis = Polynomial(1)  # the unpenalised trend separates the classes by itself
        fit = solve_logistic(self._scaling(basis), self.sample, None)
        # The solver leaves a spline's trend without a prior; this one spreads the scores by ±2.
        free = max(basis.penalised_difference - self.domain.bias, 0)
        return Score(fit.evidence - free / 2 * math.log(4 * self.sample.count), fit.edf)

    def overlap(self, basis: Basis) -> bool:
        """Whether no boundary of this basis separates the classes."""
        return not (
            self._one_class or solve_logistic(self._scaling(basis), self.sample, 0.0).separated
        )

    def _scaling(self, basis: Basis) -> Scaling:
        return Scaling(reduce_problem(LinearPredictor(basis, self.domain), self.sample), on=True)
