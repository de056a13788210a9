"""Logistic regression by Newton's method, and automatic λ by Laplace's approximation."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.errors import FitError
from core.functions.predictor import Fit
from core.numerics.arrays import Floats, triangular_factor
from core.solvers.design import Design
from core.solvers.evidence import FEWEST_POINTS, GENTLE_LAMBDA
from core.solvers.ridge import Whitening, directions
from core.solvers.scaling import Scaling

_SEPARATION_NOTICE = (
    "The classes show separation: a boundary splits them so cleanly that, at λ = 0, the weights "
    "grow without end and have no errors. Use λ > 0."
)
_THRESHOLD_NOTICE = (
    "The classes show separation by one threshold. A spline's λ does not punish a straight line, "
    "so its weights grow without end and have no errors. Use another basis with λ > 0."
)
_SEPARATED_LAMBDA = 1e-9  # stands in for λ → 0
_SEARCH_DECADES = (-9.0, 3.0)
_MOST_STEPS = 200
_WARM_ABOVE = 8000  # more points than this start from the fit of a share of them


def sigmoid(scores: Floats) -> Floats:
    small = np.exp(-np.abs(scores))
    return np.asarray(np.where(scores >= 0, 1.0, small) / (1 + small))


def cross_entropy(scores: Floats, labels: Floats) -> Floats:
    """Each point's loss; exact at extreme scores."""
    return np.maximum(scores * (1 - 2 * labels), 0) + np.log1p(np.exp(-np.abs(scores)))


@dataclass(frozen=True, eq=False)
class ClassFit(Fit):
    separated: bool = False
    evidence: float = -math.inf  # its logarithm, by Laplace's approximation; only for λ > 0


def solve_logistic(
    scaling: Scaling, sample: Sample, lam: float | None, near: Floats | None = None
) -> ClassFit:
    """The minimum of J for labels 0 and 1.

    `lam` None chooses λ by evidence. `near` are coefficients to start from.
    """
    if sample.y.min() == sample.y.max():
        raise FitError("Every point is of one class. A boundary needs points of both.")
    if lam is None and sample.count < FEWEST_POINTS:
        lam = GENTLE_LAMBDA
    axes = directions(scaling, 1e-5 if lam is None else lam)
    newton = _Newton(axes, Design(scaling.reduction.predictor, axes.solve, sample))
    start = None if near is None else newton.slope_at(near)
    minimum = _most_evident(newton) if lam is None else newton.minimise(lam, start)
    if not minimum.runs_away or (minimum.lam > 0 and not scaling.unpenalised[0].size):
        return newton.fit(minimum)
    unknown = np.full(len(axes.solve), np.nan)
    if minimum.lam > 0:
        fit = newton.fit(minimum)
        return replace(fit, unscaled_errors=unknown, notices=(_THRESHOLD_NOTICE,), separated=True)
    fit = solve_logistic(Scaling(scaling.reduction, on=True), sample, _SEPARATED_LAMBDA)
    return replace(
        fit,
        unscaled_errors=unknown,
        lam=0.0,
        cost=fit.loss / sample.count,
        edf=axes.solve.shape[1],
        notices=(_SEPARATION_NOTICE, *axes.notices),
        separated=True,
    )


class _Derivatives(NamedTuple):
    """The summed loss and its derivatives, without the penalty."""

    position: Floats
    loss: float
    gradient: Floats
    hessian: Floats
    all_right: bool


class _Minimum(NamedTuple):
    lam: float
    position: Floats
    total: float  # m·J
    slope: _Derivatives  # a negligible step away
    curvatures: Floats
    axes: Floats
    runs_away: bool

    @property
    def covariance_factor(self) -> Floats:
        return self.axes / np.sqrt(self.curvatures)


@dataclass(frozen=True, eq=False)
class _Newton:
    """Works along directions that make the features orthonormal: that Hessian is safe to form."""

    axes: Whitening
    design: Design

    @cached_property
    def _penalty(self) -> Floats:
        return np.asarray(self.design.sample.count * self.axes.penalised.T @ self.axes.penalised)

    @cached_property
    def _log_penalty(self) -> float:
        triangle = triangular_factor(self.axes.penalised.T)
        return float(np.log(np.abs(np.diag(triangle)) + 1e-300).sum())

    def minimise(self, lam: float, start: _Derivatives | None = None) -> _Minimum:
        penalty = lam * self._penalty
        slope = start or self._slope(self._first_guess(lam))
        runs_away = True
        for _ in range(_MOST_STEPS):
            gradient = slope.gradient + penalty @ slope.position
            curvatures, axes = np.linalg.eigh(slope.hessian + penalty)
            curvatures = np.maximum(curvatures, 1e-16 * curvatures.max(initial=1e-280))
            step = -axes @ (gradient @ axes / curvatures)
            total, gain = self._total(slope, lam), float(-gradient @ step) / 2
            if (lam == 0 and slope.all_right) or total < 1e-10 * self.design.sample.count:
                break
            if gain <= 1e-15 * total:
                # A flat cost under steps that stay long: some points are separated for good.
                runs_away = bool(step @ step > 1e-8 * (1 + slope.position @ slope.position))
                break
            trial = self._slope(slope.position + step)
            while self._total(trial, lam) > total * (1 + 1e-12):
                step /= 4
                trial = self._slope(slope.position + step)
            slope = trial
        return _Minimum(lam, slope.position + step, total, slope, curvatures, axes, runs_away)

    def slope_at(self, coefficients: Floats) -> _Derivatives | None:
        """None where they are no better a start than zero."""
        orthogonal, triangle = np.linalg.qr(self.axes.solve)
        slope = self._slope(np.linalg.solve(triangle, coefficients @ orthogonal))
        return slope if slope.loss < math.log(2) * self.design.sample.count else None

    def evidence(self, minimum: _Minimum) -> float:
        if minimum.lam == 0:
            return -math.inf
        count = self.design.sample.count
        prior = len(self.axes.penalised) * math.log(count * minimum.lam) / 2 + self._log_penalty
        return prior - minimum.total - float(np.log(minimum.curvatures).sum()) / 2

    def fit(self, minimum: _Minimum) -> ClassFit:
        covariance_factor = minimum.covariance_factor
        return ClassFit(
            self.design.predictor,
            self.axes.solve @ minimum.position,
            self.axes.solve @ covariance_factor,
            self.axes.weights(minimum.position),
            self.axes.unscaled_errors(covariance_factor),
            minimum.lam,
            minimum.total / self.design.sample.count,
            minimum.slope.loss,
            float(np.vdot(covariance_factor, minimum.slope.hessian @ covariance_factor))
            if minimum.lam
            else len(covariance_factor),
            self.axes.notices,
            evidence=self.evidence(minimum),
        )

    def _total(self, slope: _Derivatives, lam: float) -> float:
        penalised = self.axes.penalised @ slope.position
        return slope.loss + self.design.sample.count * lam / 2 * float(penalised @ penalised)

    def _first_guess(self, lam: float) -> Floats:
        sample = self.design.sample
        if sample.count > _WARM_ABOVE:
            rows = np.sort(np.random.default_rng(0).integers(sample.count, size=sample.count // 10))
            share = Sample(sample.x[:, rows], sample.y[rows], sample.weight[rows], len(rows))
            rough = _Newton(self.axes, replace(self.design, sample=share)).minimise(lam)
            if lam > 0 or not rough.runs_away:
                return rough.position
        return np.zeros(self.axes.solve.shape[1])

    def _slope(self, position: Floats) -> _Derivatives:
        loss, all_right = 0.0, True
        gradient, hessian = np.zeros(len(position)), np.zeros((len(position),) * 2)
        for features, rows in self.design:
            signs = 1 - 2 * self.design.sample.y[rows]
            errors = signs * (position @ features)  # positive on the wrong side
            small = np.exp(-np.abs(errors))
            large = 1 / (1 + small)
            loss += float(np.maximum(errors, 0).sum() + np.log1p(small).sum())
            gradient += features @ (signs * large * np.where(errors > 0, 1.0, small))
            weighted = features * (np.sqrt(small) * large)
            hessian += weighted @ weighted.T
            all_right = all_right and bool(errors.max() < -1e-6)
        return _Derivatives(position, loss, gradient, hessian, all_right)


def _most_evident(newton: _Newton) -> _Minimum:
    """Walk the decades of λ uphill, then close in by parabolas."""
    found: dict[float, _Minimum] = {}

    def evidence(exponent: float) -> float:
        if exponent not in found:
            nearest = min(found, key=lambda known: abs(known - exponent), default=None)
            start = None if nearest is None else found[nearest].slope
            found[exponent] = newton.minimise(10.0**exponent, start)
        return newton.evidence(found[exponent])

    low, high = _SEARCH_DECADES
    # Starting with a light penalty: under a heavy one the evidence is flat and shows no way.
    best = -4.0
    for step in (1.0, -1.0):
        while low <= best + step <= high and evidence(best) < evidence(best + step):
            best += step
    for step in (1.0, 0.1):
        if low < best < high:
            before, here, after = (evidence(best + k * step) for k in (-1, 0, 1))
            bend = 2 * here - before - after
            if bend > 1e-12:
                best += round(step * float(np.clip((after - before) / (2 * bend), -2, 2)), 4)
    evidence(best)
    return found[max(found, key=evidence)]
