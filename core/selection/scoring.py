"""The log evidence of a model, comparable between all models of the same data."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.functions.bases import Basis, Polynomial
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import EPSILON, GRAM_RESOLUTION, Floats, triangular_factor
from core.solvers.evidence import (
    FEW_POINTS_LAMBDA,
    FEWEST_POINTS,
    Spectrum,
    decompose,
    log_evidence,
)
from core.solvers.logistic import solve_logistic
from core.solvers.reduction import reduce_problem
from core.solvers.scaling import CONSTANT_SD, Scaling

_EXACT_DEGREE = 5  # polynomials up to this degree are compared down to rounding error
_PENALTIES = np.logspace(-13, 2, 46)  # as fractions of the largest squared singular value
_NEARBY = np.logspace(-0.2, 0.2, 9)
_SHARP_PEAK = 40  # with more features than this, the evidence peaks between those penalties
_GENTLE = np.array([FEW_POINTS_LAMBDA / 2])
_RANK_TOLERANCE = 1e-10  # a feature with a smaller independent part is dropped


class Score(NamedTuple):
    evidence: float
    edf: float


class _Unpenalised(NamedTuple):
    """Unpenalised weights, and the squares that they explain."""

    rank: Floats | int
    signal: Floats | float


class CurveScorer:
    """Least-squares evidence from one small eigenproblem a model: faster, with fewer digits.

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
        self._dof = sample.count - domain.bias
        self._y = (sample.y - domain.bias * sample.mean(sample.y)) * self._root / total**0.5
        self._unexplained = sample.unexplained / total
        self._rounding = sample.rounding_squares / total or 1.0
        self._resolution = max(self._rounding, GRAM_RESOLUTION)

    def polynomials(self, degree: int) -> Floats:
        """The evidence for each unpenalised polynomial up to `degree`, from one decomposition."""
        rss, signal, rank = self._nested(Polynomial(degree))
        sizes = [Polynomial(k).size(self.domain.inputs) for k in range(degree + 1)]
        floor = np.where(np.arange(degree + 1) <= _EXACT_DEGREE, self._rounding, self._resolution)
        # A trend often dwarfs the curvature, so each has a prior of its own.
        linear = np.minimum(sizes, self.domain.inputs)
        trend = _Unpenalised(rank[linear], signal[linear])
        curvature = _Unpenalised(rank[sizes] - trend.rank, signal[sizes] - trend.signal)
        return self._evidence(np.maximum(rss[sizes], floor), 0.0, trend, curvature)

    def __call__(self, basis: Basis, lam: float | None) -> Score:
        if lam == 0:
            rss, signal, rank = (nested[-1] for nested in self._nested(basis))
            misfit = np.maximum(rss, self._resolution)
            evidence = self._evidence(misfit, 0.0, _Unpenalised(rank, signal))
            return Score(float(evidence), float(rank) + self.domain.bias)
        spectrum = self._spectrum(basis)
        if spectrum.count < FEWEST_POINTS:
            a, misfit, complexity = self._best_penalty(spectrum, spectrum.count * _GENTLE)
        else:
            largest = spectrum.squares.max(initial=EPSILON)
            a, misfit, complexity = self._best_penalty(spectrum, largest * _PENALTIES)
            if len(spectrum.squares) > _SHARP_PEAK:
                a, misfit, complexity = self._best_penalty(spectrum, a * _NEARBY)
        trend = _Unpenalised(spectrum.unpenalised - self.domain.bias, spectrum.trend_signal)
        return Score(float(self._evidence(misfit, complexity, trend)), float(spectrum.edf(a)[0]))

    def _best_penalty(self, spectrum: Spectrum, a: Floats) -> tuple[Floats, Floats, Floats]:
        """The element of `a` with the greatest evidence, and its misfit and complexity."""
        misfit, complexity = spectrum.costs(a)
        misfit = np.maximum(misfit, self._resolution)
        best = log_evidence(spectrum.count - spectrum.unpenalised, misfit, complexity).argmax()
        return a[best, None], misfit[best], complexity[best]

    def _evidence(
        self, misfit: Floats, complexity: Floats | float, *groups: _Unpenalised
    ) -> Floats:
        """The log evidence, with Zellner's g-prior on each group of unpenalised weights.

        g is the empirical Bayes estimate, but at least count + 1, as these weights are not shrunk.
        """
        noise = misfit / np.maximum(self._dof - sum(group.rank for group in groups), 1)
        for rank, signal in groups:
            g = np.maximum(signal / np.maximum(rank, 1) / noise, self.sample.count + 1)
            misfit, complexity = misfit + signal / g, complexity + rank * np.log(g)
        return log_evidence(self._dof, misfit, np.asarray(complexity))

    def _weighted(self, values: Floats) -> Floats:
        if self.domain.bias:
            values = values - (values @ self._share)[:, None]
        return values * self._root

    def _nested(self, basis: Basis) -> tuple[Floats, Floats, Floats]:
        """The RSS, explained squares and rank of the first 0, 1, 2, … features."""
        values = basis.values(self.sample.x, self.domain)
        features, used = self._weighted(values), np.ones(len(values), dtype=bool)
        least = _RANK_TOLERANCE * np.linalg.norm(values * self._root, axis=1)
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

    def _spectrum(self, basis: Basis) -> Spectrum:
        y, floor, count = self._y, self._unexplained, self.sample.count
        order, bias = basis.penalised_difference, self.domain.bias
        return decompose(self._features(basis), y, floor, count, order, bias, gram=True)

    def _features(self, basis: Basis) -> Floats:
        features = self._weighted(basis.shown_values(self.sample.x, self.domain))
        if basis.standardised:
            sds = np.sqrt(features**2 @ np.ones(len(self._y)) / self.sample.count)
            features /= np.where(sds > CONSTANT_SD, sds, 1.0)[:, None]
        return features


class ClassScorer:
    """The evidence of a logistic model, by Laplace's approximation at the automatic λ."""

    def __init__(self, sample: Sample, domain: Domain) -> None:
        self.sample, self.domain = sample, domain
        self._one_class = bool(sample.y.min() == sample.y.max())

    def __call__(self, basis: Basis, lam: float | None) -> Score:
        if self._one_class:
            return Score(0.0, 1.0)
        if basis.penalised_difference and not self.overlap(Polynomial(1)):
            basis = Polynomial(1)  # the unpenalised trend separates the classes by itself
        fit = solve_logistic(self._scaling(basis), self.sample, None)
        # The solver gives a spline's trend no prior; this one has an sd of 2 in the logits.
        free = max(basis.penalised_difference - self.domain.bias, 0)
        return Score(fit.evidence - free / 2 * math.log(4 * self.sample.count), fit.edf)

    def overlap(self, basis: Basis) -> bool:
        """Whether no boundary of this basis separates the classes."""
        return not (
            self._one_class or solve_logistic(self._scaling(basis), self.sample, 0.0).separated
        )

    def _scaling(self, basis: Basis) -> Scaling:
        return Scaling(reduce_problem(LinearPredictor(basis, self.domain), self.sample), on=True)
