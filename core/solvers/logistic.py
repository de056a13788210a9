"""Logistic regression by Newton's method, and automatic λ by Laplace's approximation."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.points import Sample
from core.errors import FitError
from core.functions.predictor import Fit
from core.numerics.arrays import TINY, Floats, triangular_factor
from core.solvers.design import Design
from core.solvers.evidence import spectrum
from core.solvers.ridge import Whitening, whitening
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
_LOGISTIC_VARIANCE = math.pi**2 / 3  # of the noise that, added to a logit, decides the class
# R², the logits' share of that sum's variance, has a beta prior. Both were set by simulation.
_SIGNAL_SHAPE = 0.25  # its first shape; small, so that noise can get a flat fit
_PRIOR_POINTS = 50  # the second, which doubts steep logits, falls from 1 to a half by this count
_SEARCH_DECADES = (-12.0, 4.0)  # about the λ at which R² is a half
_MOST_STEPS = 200
_WARM_START_ABOVE = 8000  # with more points, Newton's method starts from the fit of a subsample
_SUBSAMPLE_SLACK = 0.1  # in m·J; sampling alone moves its minimum by a half for each weight
_TYPICAL_LAMBDA = 1e-5  # whitens the features before λ is chosen
_EIGENVALUE_FLOOR = 1e-16  # relative to the largest; keeps the Hessian invertible
_SMALLEST_CURVATURE = 1e-280  # keeps that floor from underflowing
_ZERO_COST = 1e-10  # a J below this means that the classes are separated
_COST_TOLERANCE = 1e-15  # relative; a smaller Newton decrement is rounding
_LONG_STEP = 1e-8  # squared and relative; a step at a true minimum is shorter
_ROUNDING = 1e-12  # a change in cost (relative) or in log evidence that is only noise
_LEAST_MARGIN = 1e-6  # a point nearer the boundary than this is not counted as correct


def sigmoid(scores: Floats) -> Floats:
    small = np.exp(-np.abs(scores))
    return np.asarray(np.where(scores >= 0, 1.0, small) / (1 + small))


def cross_entropy(scores: Floats, labels: Floats) -> Floats:
    """Each point's loss; exact at extreme scores."""
    return np.maximum(scores * (1 - 2 * labels), 0) + np.log1p(np.exp(-np.abs(scores)))


def check_classes(sample: Sample) -> None:
    if sample.y.min() == sample.y.max():
        raise FitError("Every point is of one class. A boundary needs points of both.")


@dataclass(frozen=True, eq=False)
class ClassFit(Fit):
    evidence: float = -math.inf  # its logarithm, with the prior of λ; only for automatic λ


def solve_logistic(
    scaling: Scaling, sample: Sample, lam: float | None, near: Floats | None = None
) -> ClassFit:
    """Minimise J for 0/1 labels, from coefficients `near`; `lam` None is automatic."""
    check_classes(sample)
    axes = whitening(scaling, _TYPICAL_LAMBDA if lam is None else lam)
    newton = _Newton(axes, Design(scaling.reduction.predictor, axes.solve, sample))
    start = None if near is None else newton.warm_start(near)
    minimum = _most_probable(newton, scaling) if lam is None else newton.minimise(lam, start)
    if not minimum.diverges or (minimum.lam > 0 and not scaling.unpenalised[0].size):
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


class Derivatives(NamedTuple):
    """The summed loss and its derivatives, without the penalty."""

    position: Floats
    loss: float
    gradient: Floats
    hessian: Floats
    all_correct: bool


class _Minimum(NamedTuple):
    lam: float
    position: Floats
    total: float  # m·J
    derivatives: Derivatives  # at the last iterate, a negligible step from `position`
    curvatures: Floats  # the Hessian's eigenvalues
    axes: Floats  # and its eigenvectors
    diverges: bool
    evidence: float = -math.inf  # as in ClassFit


@dataclass(frozen=True, eq=False)
class _Newton:
    """Damped Newton's method in whitened coordinates, where the Hessian is well conditioned."""

    axes: Whitening
    design: Design

    @cached_property
    def _penalty(self) -> Floats:
        return np.asarray(self.design.sample.count * self.axes.penalised.T @ self.axes.penalised)

    @cached_property
    def _log_penalty(self) -> float:
        triangle = triangular_factor(self.axes.penalised.T)
        return float(np.log(np.abs(np.diag(triangle)) + TINY).sum())

    def minimise(
        self, lam: float, start: Derivatives | None = None, slack: float = 0.0
    ) -> _Minimum:
        """It may stop once a step would gain less than `slack` in m·J."""
        penalty, count = lam * self._penalty, self.design.sample.count
        point = start or loss_derivatives(self.design, self._first_guess(lam))
        diverges = True
        for _ in range(_MOST_STEPS):
            gradient = point.gradient + penalty @ point.position
            curvatures, axes = np.linalg.eigh(point.hessian + penalty)
            floor = _EIGENVALUE_FLOOR * curvatures.max(initial=_SMALLEST_CURVATURE)
            curvatures = np.maximum(curvatures, floor)
            step = -axes @ (gradient @ axes / curvatures)
            total, decrement = self._total(point, lam), float(-gradient @ step) / 2
            if (lam == 0 and point.all_correct) or total < _ZERO_COST * count:
                break
            if decrement <= _COST_TOLERANCE * total + slack:
                # Long steps on a flat cost mean quasi-complete separation.
                diverges = bool(step @ step > _LONG_STEP * (1 + point.position @ point.position))
                break
            trial = loss_derivatives(self.design, point.position + step)
            while self._total(trial, lam) > total * (1 + _ROUNDING):
                step /= 4
                trial = loss_derivatives(self.design, point.position + step)
            point = trial
        return _Minimum(lam, point.position + step, total, point, curvatures, axes, diverges)

    def warm_start(self, coefficients: Floats) -> Derivatives | None:
        """The derivatives at these coefficients; None if they fit no better than zero weights."""
        orthogonal, triangle = np.linalg.qr(self.axes.solve)
        derivatives = loss_derivatives(
            self.design, np.linalg.solve(triangle, coefficients @ orthogonal)
        )
        return derivatives if derivatives.loss < math.log(2) * self.design.sample.count else None

    def evidence(self, minimum: _Minimum) -> float:
        """Its logarithm at a λ > 0, by Laplace's approximation."""
        count = self.design.sample.count
        prior = len(self.axes.penalised) * math.log(count * minimum.lam) / 2 + self._log_penalty
        return prior - minimum.total - float(np.log(minimum.curvatures).sum()) / 2

    def fit(self, minimum: _Minimum) -> ClassFit:
        factor = minimum.axes / np.sqrt(minimum.curvatures)  # FFᵀ is the inverse Hessian
        hessian = minimum.derivatives.hessian
        return ClassFit(
            self.design.predictor,
            self.axes.solve @ minimum.position,
            self.axes.solve @ factor,
            self.axes.weights(minimum.position),
            self.axes.unscaled_errors(factor),
            minimum.lam,
            minimum.total / self.design.sample.count,
            minimum.derivatives.loss,
            float(np.vdot(factor, hessian @ factor)) if minimum.lam else len(factor),
            self.axes.notices,
            evidence=minimum.evidence,
        )

    def _total(self, derivatives: Derivatives, lam: float) -> float:
        penalised = self.axes.penalised @ derivatives.position
        return derivatives.loss + self.design.sample.count * lam / 2 * float(penalised @ penalised)

    def _first_guess(self, lam: float) -> Floats:
        sample = self.design.sample
        if sample.count > _WARM_START_ABOVE:
            rows = np.sort(np.random.default_rng(0).integers(sample.count, size=sample.count // 10))
            subsample = Sample(sample.x[:, rows], sample.y[rows], sample.weight[rows], len(rows))
            slack = _SUBSAMPLE_SLACK if lam > 0 else 0.0  # only a full descent shows separation
            newton = _Newton(self.axes, replace(self.design, sample=subsample))
            rough = newton.minimise(lam, slack=slack)
            if lam > 0 or not rough.diverges:
                return rough.position
        return np.zeros(self.axes.solve.shape[1])


def loss_derivatives(design: Design, position: Floats) -> Derivatives:
    loss, all_correct = 0.0, True
    gradient, hessian = np.zeros(len(position)), np.zeros((len(position),) * 2)
    for features, rows in design:
        signs = 1 - 2 * design.sample.y[rows]
        margins = signs * (position @ features)  # positive on the wrong side
        small = np.exp(-np.abs(margins))
        large = 1 / (1 + small)
        loss += float(np.maximum(margins, 0).sum() + np.log1p(small).sum())
        gradient += features @ (signs * large * np.where(margins > 0, 1.0, small))
        weighted = features * (np.sqrt(small) * large)
        hessian += weighted @ weighted.T
        all_correct = all_correct and bool(margins.max() < -_LEAST_MARGIN)
    return Derivatives(position, loss, gradient, hessian, all_correct)


def _most_probable(newton: _Newton, scaling: Scaling) -> _Minimum:
    """The posterior mode of ln λ: hill-climb over decades, then refine by parabolas.

    The evidence alone keeps rising as λ → 0 wherever the basis can separate the points.
    """
    features = spectrum(scaling)
    # Each weight has prior variance 1/(mλ), so at this λ the logits vary as much as the noise.
    even = (float(features.squares.sum()) or 1.0) / features.count**2 / _LOGISTIC_VARIANCE
    signal, noise = _SIGNAL_SHAPE, 1 / (1 + features.count / _PRIOR_POINTS)
    # The flat prior of each unpenalised weight favours large logits by a factor of their scale.
    noise += features.unpenalised / 2
    found: dict[float, _Minimum] = {}

    def evidence(exponent: float) -> float:
        if exponent not in found:
            nearest = min(found, key=lambda known: abs(known - exponent), default=None)
            start = None if nearest is None else found[nearest].derivatives
            minimum = newton.minimise(even * 10.0**exponent, start)
            prior = -signal * math.log1p(10.0**exponent) - noise * math.log1p(10.0**-exponent)
            found[exponent] = minimum._replace(evidence=newton.evidence(minimum) + prior)
        return found[exponent].evidence

    low, high = _SEARCH_DECADES
    # Start from a small λ: a second, lower peak may lie where the fit is flat.
    best = -2.0
    for step in (1.0, -1.0):
        while low <= best + step <= high and evidence(best) < evidence(best + step):
            best += step
    for step in (1.0, 0.1):
        if low < best < high:
            before, here, after = (evidence(best + k * step) for k in (-1, 0, 1))
            curvature = 2 * here - before - after
            if curvature > _ROUNDING:
                best += round(step * float(np.clip((after - before) / (2 * curvature), -2, 2)), 4)
    evidence(best)
    return found[max(found, key=evidence)]
