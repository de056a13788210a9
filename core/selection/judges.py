"""The evidence for one model, on a scale that every model of the same data shares."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import EPSILON, Floats, triangular_factor
from core.bases import Basis, Polynomial
from core.evidence import FEWEST_POINTS, GENTLE_LAMBDA, Spectrum, log_evidence
from core.logistic import solve_logistic
from core.model import LinearModel
from core.points import Sample
from core.reduction import reduce_problem
from core.scaling import Scaling
from core.span import Span

_RESOLUTION = 1e-12  # a Gram matrix cannot tell a smaller share of Σy² from none
_SHARP_DEGREE = 5  # polynomials up to this are told apart right down to rounding
_PENALTIES = 10.0 ** np.arange(-12, 3, 0.25)  # as shares of the largest squared singular value


class Verdict(NamedTuple):
    evidence: float
    edf: float


class CurveJudge:
    """Gives up the solver's last digits for speed: one small eigenproblem a model.

    Rows are weighted, centred if there is a bias, and scaled so that Σy² = 1.
    """

    def __init__(self, sample: Sample, span: Span) -> None:
        unit = float(np.abs(sample.y).max()) or 1.0
        sample = replace(sample, y=sample.y / unit, unexplained=sample.unexplained / unit / unit)
        total = sample.centred_squares if span.bias else sample.squares
        total = max(total, sample.rounding_squares) or 1.0
        self.sample, self.span = sample, span
        self._root = np.sqrt(sample.weight)
        self._share = sample.weight / sample.weight.sum()
        self._freedom = sample.count - span.bias
        self._y = (sample.y - span.bias * sample.mean(sample.y)) * self._root / total**0.5
        self._unexplained = sample.unexplained / total
        self._rounding = sample.rounding_squares / total or 1.0
        self._resolution = max(self._rounding, _RESOLUTION)

    def polynomials(self, degree: int) -> Floats:
        """The evidence for each unpenalised polynomial up to `degree`, from one decomposition."""
        rss, signal, rank = self._nested(Polynomial(degree))
        sizes = [Polynomial(k).size(self.span.inputs) for k in range(degree + 1)]
        floor = np.where(np.arange(degree + 1) <= _SHARP_DEGREE, self._rounding, self._resolution)
        return self._evidence(np.maximum(rss[sizes], floor), 0.0, signal[sizes], rank[sizes])

    def __call__(self, basis: Basis, lam: float | None) -> Verdict:
        if lam == 0:
            rss, signal, rank = (last[-1] for last in self._nested(basis))
            return Verdict(float(self._evidence(max(rss, self._resolution), 0, signal, rank)), rank)
        spectrum, signal = self._spectrum(basis)
        if spectrum.count < FEWEST_POINTS:
            a = np.array([spectrum.count * GENTLE_LAMBDA / 2])
        else:
            a = spectrum.squares.max(initial=EPSILON) * _PENALTIES
        misfit, complexity = spectrum.costs(a)
        misfit = np.maximum(misfit, self._resolution)
        best = log_evidence(spectrum.count - spectrum.unpenalised, misfit, complexity).argmax()
        free = spectrum.unpenalised - self.span.bias
        evidence = self._evidence(misfit[best], complexity[best], signal, free)
        return Verdict(float(evidence), float(spectrum.edf(a[best, None])[0]))

    def _evidence(self, misfit: Floats, complexity: Floats, signal: Floats, free: Floats) -> Floats:
        """`free` unpenalised weights, which explain `signal`, get Zellner's g-prior.

        Without a prior their evidence would have no scale. g is the most evident one that is at
        least as vague as a single point, because the fit does not shrink these weights.
        """
        noise = misfit / np.maximum(self._freedom - free, 1)
        g = np.maximum(signal / np.maximum(free, 1) / noise, self.sample.count + 1)
        return log_evidence(self._freedom, misfit + signal / g, complexity + free * np.log(g))

    def _weighted(self, values: Floats) -> Floats:
        if self.span.bias:
            values = values - (values @ self._share)[:, None]
        return values * self._root

    def _nested(self, basis: Basis) -> tuple[Floats, Floats, Floats]:
        """The RSS, explained squares and rank of the first 0, 1, 2, … features."""
        values = basis.values(self.sample.x, self.span)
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
        features = self._weighted(basis.shown_values(self.sample.x, self.span))
        if basis.standardised:
            sds = np.sqrt(features**2 @ np.ones(len(self._y)) / self.sample.count)
            features /= np.where(sds > 1e-13, sds, 1.0)[:, None]
        # Running sums undo a difference, and each leaves one direction unpenalised.
        y, signal, free = self._y, 0.0, int(self.span.bias)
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


class ClassJudge:
    """Laplace's approximation, as the solver works it out for its automatic λ."""

    def __init__(self, sample: Sample, span: Span) -> None:
        self.sample, self.span = sample, span
        self._one_class = bool(sample.y.min() == sample.y.max())

    def __call__(self, basis: Basis, lam: float | None) -> Verdict:
        if self._one_class:
            return Verdict(0.0, 1.0)
        fit = solve_logistic(self._scaling(basis), self.sample, None)
        # The solver leaves a spline's trend without a prior; this one spreads the scores by ±2.
        free = max(basis.penalised_difference - self.span.bias, 0)
        return Verdict(fit.evidence - free / 2 * math.log(4 * self.sample.count), fit.edf)

    def overlap(self, basis: Basis) -> bool:
        """Whether no boundary of this basis separates the classes."""
        return not (
            self._one_class or solve_logistic(self._scaling(basis), self.sample, 0.0).separated
        )

    def _scaling(self, basis: Basis) -> Scaling:
        return Scaling(reduce_problem(LinearModel(basis, self.span), self.sample), on=True)
