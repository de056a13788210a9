"""The log evidence of a curve, on one scale for every model and every noise.

It is the likelihood, less the logarithm of how much the data narrow each parameter from its prior:
Zellner's g-prior for linear weights, their range for nonlinear ones, and the penalty for a basis.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.functions.bases import Basis
from core.numerics.arrays import EPSILON, GRAM_RESOLUTION, TINY, Floats, triangular_factor
from core.numerics.autoregression import whiten
from core.selection.noises import Noise
from core.selection.ranking import Curve, Entry
from core.solvers.evidence import Spectrum, decompose
from core.solvers.scaling import CONSTANT_SD

_PENALTIES = np.logspace(-13, 2, 61)  # as fractions of the largest squared singular value
_NEARBY = np.logspace(-0.12, 0.12, 7)
_RANK_TOLERANCE = 1e-10  # a feature with a smaller independent part is dropped
_CONVERGED = 1e-16  # the relative RSS that a nonlinear fit of exact data reaches
_COARSER = 1e3  # times the least RSS under other noise, so that an exact fit has equal noise
_RIDGE = 1e-13


class Penalised(NamedTuple):
    evidence: float
    edf: float
    lam: float


class Scorer:
    """Scores under several noises at once. Each score includes the noise's prior."""

    def __init__(
        self,
        sample: Sample,
        noises: Sequence[Noise],
        absolute: bool = False,
        resolution: float = 0.0,
    ) -> None:
        """With `absolute` the error bars are the noise. No RSS counts as less than `resolution`."""
        self.sample, self.noises, self.count = sample, list(noises), len(sample.y)
        self._unit = float(np.abs(sample.y).max()) or 1.0
        weighed = [noise.weigh(sample) for noise in noises]
        self._roots = np.sqrt([each.weight for each in weighed])
        self._rho = np.outer([noise.correlation for noise in noises], np.arange(self.count) > 0)
        log_determinants = (np.log(self._roots) - np.log1p(-(self._rho**2)) / 2).sum(axis=1)
        self._base = log_determinants - [noise.cost for noise in noises]
        scales = np.exp(2 * log_determinants / self.count)
        self._resolution = resolution / self._unit**2 * scales
        sds = np.array([each.unit_sigma for each in weighed]) / self._unit
        self._known = sds**2 if absolute else None
        # What is left of Σy² after nothing, after its level, and after its trend.
        x = sample.x[0] - sample.x[0, 0]
        trend = np.array([np.ones(self.count), x / (np.abs(x).max() or 1.0), sample.y / self._unit])
        padded = np.pad(self._whitened(trend), [(0, 0), (0, 0), (0, 3)])
        squares = triangular_factor(padded.mT)[:, :, -1] ** 2
        self._totals = np.cumsum(squares[:, ::-1], axis=1)[:, ::-1].T
        rounding = self.count * EPSILON**2 * self._totals[0] + (64 * EPSILON) ** 2 * self._totals[1]
        # Whitening shrinks a smooth y, but not its rounding.
        rounding = np.maximum(rounding, rounding[0] * scales / scales[0])
        self._rounding = np.where(rounding > 0, rounding, 1.0)
        self._coarser = np.where([noise.is_plain for noise in noises], 1.0, _COARSER)

    def parametric(self, columns: Floats, slopes: Floats, residuals: Floats) -> Floats:
        """By Laplace's approximation. `slopes` are along each nonlinear parameter's whole range."""
        linear, nonlinear = len(columns), len(slopes)
        columns = columns / (np.abs(columns).max(axis=1, keepdims=True) + TINY)
        stack = self._whitened(np.vstack([columns, slopes / self._unit, residuals / self._unit]))
        gram = stack @ stack.mT
        gram[:, range(linear), range(linear)] *= 1 + _RIDGE
        gram[:, range(linear), range(linear)] += TINY
        cross = gram[:, :linear, linear:]
        rest = gram[:, linear:, linear:] - cross.mT @ np.linalg.solve(
            gram[:, :linear, :linear], cross
        )
        rss = self._floored(rest[:, -1, -1], _CONVERGED)
        variance = self._variance(rss, linear + nonlinear)
        information = np.linalg.eigvalsh(rest[:, :-1, :-1]).clip(0) / variance[:, None]
        complexity = np.log1p(information / (2 * math.pi)).sum(axis=1)
        return self._evidence(rss, variance, complexity, linear)

    def nested(self, columns: Floats, sizes: Sequence[int], exact: int) -> Floats:
        """For the first so many columns, as (sizes, noises); to rounding, up to `exact` columns."""
        used = np.ones(len(columns), dtype=bool)
        while True:
            stack = self._whitened(np.vstack([columns[used], self.sample.y / self._unit]))
            stack = np.pad(stack, [(0, 0), (0, 0), (0, max(len(columns) + 1 - self.count, 0))])
            triangles = triangular_factor(stack.mT)
            parts = np.abs(triangles[0].diagonal()[:-1])
            independent = parts > _RANK_TOLERANCE * np.linalg.norm(stack[0, :-1], axis=1)
            if independent.all():
                break
            used[used] = independent
        left = np.cumsum(triangles[:, ::-1, -1] ** 2, axis=1)[:, ::-1]
        found = []
        for size in sizes:
            rank = int(used[:size].sum())
            rss = self._floored(left[:, rank], GRAM_RESOLUTION if size > exact else 0.0)
            found.append(self._evidence(rss, self._variance(rss, rank), 0.0, rank))
        return np.array(found)

    def penalised(self, basis: Basis, domain: Domain, noise: int) -> Penalised:
        """Under one noise, at the λ of greatest evidence that leaves the noise some freedom.

        Correlated noise has fewer independent values, of which the curve may take half.
        """
        count, which = self.count, slice(noise, noise + 1)
        spectrum = self._spectrum(basis, domain, self._roots[noise], self._rho[noise])
        rho = self._rho[noise, -1]
        most = count * (1 - rho) / (1 + rho) / 2 if rho else count - 1
        a = spectrum.squares.max(initial=EPSILON) * _PENALTIES
        for _ in range(2):
            misfit, complexity = spectrum.costs(a)
            misfit, edf = self._floored(misfit, GRAM_RESOLUTION, which), spectrum.edf(a)
            variance = self._variance(misfit, spectrum.unpenalised, which)
            scores = self._evidence(misfit, variance, complexity, spectrum.unpenalised, which)
            best = int(np.where(edf <= max(most, edf[-1]), scores, -np.inf).argmax())
            found = Penalised(float(scores[best]), float(edf[best]), float(2 * a[best] / count))
            a = a[best] * _NEARBY
        return found

    def lambda_for(self, basis: Basis, domain: Domain, edf: float) -> float:
        """That gives this edf under the first noise, without a correlation."""
        spectrum = self._spectrum(basis, domain, self._roots[0], np.zeros(self.count))
        a = spectrum.squares.max(initial=EPSILON) * _PENALTIES
        return float(2 * np.exp(np.interp(-edf, -spectrum.edf(a), np.log(a))) / self.count)

    def _spectrum(self, basis: Basis, domain: Domain, root: Floats, rho: Floats) -> Spectrum:
        values = basis.shown_values(self.sample.x, domain)
        stack = np.vstack([np.ones(self.count), values, self.sample.y / self._unit]) * root
        stack = whiten(stack, rho) if rho[-1] else stack
        if domain.bias:
            stack -= np.outer(stack @ stack[0] / (stack[0] @ stack[0]), stack[0])
        features, y = stack[1:-1], stack[-1]
        if basis.standardised:
            sds = np.sqrt(np.einsum("ij,ij->i", features, features) / self.count)
            features /= np.where(sds > CONSTANT_SD, sds, 1.0)[:, None]
        order = basis.penalised_difference
        return decompose(features, y, 0.0, self.count, order, domain.bias, gram=True)

    def entries(self, evidence: Floats, curve_under: Callable[[Noise], Curve]) -> list[Entry]:
        """For the best noise; and, in case that proves not to suit, the best plain one."""
        others = np.where([noise.is_plain for noise in self.noises], evidence, -np.inf)
        return [
            Entry(float(evidence[n]), self.noises[n], curve_under(self.noises[n]))
            for n in dict.fromkeys([int(evidence.argmax()), int(others.argmax())])
            if evidence[n] > -np.inf
        ]

    def _whitened(self, values: Floats) -> Floats:
        """As (noises, values, rows)."""
        stack, rho = values * self._roots[:, None], self._rho
        if (correlated := rho[:, -1] > 0).any():
            stack[correlated] = whiten(stack[correlated], rho[correlated, None])
        return np.asarray(stack)

    def _floored(self, rss: Floats, resolution: float, which: slice = slice(None)) -> Floats:
        floor = self._rounding[which] + resolution * self._totals[1, which]
        return np.asarray(np.maximum(rss, floor * self._coarser[which] + self._resolution[which]))

    def _variance(self, rss: Floats, parameters: int, which: slice = slice(None)) -> Floats:
        return rss / max(self.count - parameters, 1) if self._known is None else self._known[which]

    def _evidence(
        self,
        rss: Floats,
        variance: Floats,
        complexity: Floats | float,
        linear: int,
        which: slice = slice(None),
    ) -> Floats:
        """One weight is as vague as y's level, one as its spread, and the rest as its bends.

        Each g is the empirical Bayes estimate, but no less than the points, as nothing is shrunk.
        """
        total = self.count * np.log(variance) + rss / variance + complexity
        for squares, rank in zip(self._totals, (linear > 0, linear > 1, linear - 2), strict=True):
            if rank > 0:
                signal = np.maximum(squares[which] - rss, 0.0) / variance
                g = np.maximum(signal / rank, self.count + 1)
                total = total + rank * np.log(g) + signal / g
        return np.asarray(np.where(np.isnan(total), -np.inf, self._base[which] - total / 2))
