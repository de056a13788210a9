"""One least-squares fit of several samples, in which some parameters are shared.

Levenberg–Marquardt moves the shared parameters, and at each trial every sample's own are refitted
and projected out. The Jacobian is block-angular, so the cost is linear in the samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.data.stack import Stacks
from core.errors import FitError
from core.functions.equation.binding import BoundEquation
from core.functions.equation.predictor import EquationPredictor
from core.functions.predictor import Fit
from core.numerics.arrays import EPSILON, Floats, Indices, triangular_factor
from core.solvers.nonlinear.fitting import Covariance, Minimum, covariances, fit_at
from core.solvers.nonlinear.levenberg_marquardt import DAMPING, Ends, Slack, minimise_all
from core.solvers.nonlinear.projection import Linearisation, column_norms
from core.solvers.nonlinear.refitting import Refitted, Refitter
from core.solvers.nonlinear.search import FINE, ROUGH
from core.solvers.nonlinear.separation import Limits
from core.solvers.nonlinear.subsampling import stratified_sample

_STEPS = 100
_NEAR_DAMPING = 1e-6
_INNER = 0.01  # the tolerance of the samples' own fits, over that of the whole
_LEAP = 4.0  # times a sample's RSS at the last trial
_MOST_TRIALS = 100  # starts × samples that are followed to their minima
_MOST_RESTARTS = 4
_BETTER = 1e-4  # relative, in a sample's RSS
_COUPLED = 1e-6  # of a shared parameter's effect, that an own one must be able to take over


class Members(NamedTuple):
    """Samples that are refitted alike."""

    refitter: Refitter
    samples: Indices  # (trials, members)


class JointProblem:
    """`values`, (trials, members, parameters), follows the best that each trial has reached.

    Further samples may be stood for by a `remainder`: for each trial, R of the Jacobian by the
    shared parameters and of the residuals, where those parameters are 0.
    """

    def __init__(
        self,
        members: Sequence[Members],
        shared: list[int],
        values: Floats,
        size: float,
        remainder: Floats | None = None,
    ) -> None:
        """`size` is the norm of all the y."""
        self._members, self._shared, self._remainder = members, shared, remainder
        bound = members[0].refitter.bound
        self.limits = Limits.of(bound, [bound.parameters[index] for index in shared])
        self.values, self.rss = values.copy(), np.full(values.shape[:2], np.inf)
        self._least, self._rounding = np.full(len(values), np.inf), 8 * EPSILON * size
        self._tolerance = FINE

    def minimise(self, tolerance: float, slack: Slack | None = None) -> Ends:
        self._tolerance = _INNER * tolerance
        starts = self.limits.clip(self.values[:, 0, self._shared])
        return minimise_all(self, starts, _STEPS, tolerance, _NEAR_DAMPING, slack)

    def linearise(self, trials: Floats, which: Indices) -> Linearisation:
        count, width = len(which), len(self._shared) + 1
        values, rss = self.values[which], self.rss[which]
        values[:, :, self._shared] = trials[:, None]
        blocks, done = [], 0
        for refitter, samples in self._members:
            own, flat = slice(done, done := done + samples.shape[1]), samples[which].ravel()
            found = self._refitted(refitter, values[:, own], flat, rss[:, own].ravel())
            values[:, own] = found.values.reshape(count, -1, values.shape[2])
            rss[:, own] = found.rss.reshape(count, -1)
            triangles = _triangles(refitter, found.values, flat, self._shared)
            blocks.append(triangles[:, -width:, -width:].reshape(count, -1, width))
        total = rss.sum(axis=1)
        if self._remainder is not None:
            blocks.append(rest := self._remainder[which])
            rest[:, :, -1] -= np.vecdot(rest[:, :, :-1], trials[:, None])
            total += np.vecdot(rest[:, :, -1], rest[:, :, -1])
        stacked = np.concatenate(blocks, axis=1)
        usable = np.isfinite(total) & np.isfinite(stacked).all(axis=(1, 2))
        stacked[~usable], total[~usable] = 0.0, np.inf
        better = total <= self._least[which] + self._rounding * np.sqrt(total)
        kept = which[better & usable]
        for held, new in ((self.values, values), (self.rss, rss), (self._least, total)):
            held[kept] = new[better & usable]
        triangle = _reduced(stacked)
        jacobian, target = triangle[:, :-1, :-1], triangle[:, :-1, -1]
        return Linearisation(trials[:, :0], total, jacobian, target, np.full(count, self._rounding))

    def _refitted(
        self, refitter: Refitter, values: Floats, samples: Indices, before: Floats
    ) -> Refitted:
        """One whose RSS leaps had run to a degenerate limit, and starts again from the median."""
        found = refitter.refit(np.concatenate(values), samples, self._tolerance)
        lost = np.flatnonzero(found.rss > _LEAP * before + self._rounding**2)
        if not len(lost) or values.shape[1] == 1:
            return found
        typical = np.median(values, axis=1)[lost // values.shape[1]]
        again = refitter.refit(typical, samples[lost], self._tolerance, None, DAMPING)
        better = again.rss < found.rss[lost] * (1 - _BETTER)
        for held, new in zip(found, again, strict=True):
            held[lost[better]] = new[better]
        return found


@dataclass(frozen=True, eq=False)
class JointFit:
    bound: BoundEquation
    samples: Sequence[Sample]  # whose error bars compare, through their `unit_sigma`
    domains: Sequence[Domain]
    shared: list[int]  # positions among the parameters
    values: Floats  # (samples, parameters)
    rss: float = np.inf  # of `weighted`
    converged: bool = False

    @cached_property
    def unit_sigma(self) -> float:
        return float(np.median([sample.unit_sigma for sample in self.samples]))

    @cached_property
    def weighted(self) -> list[Sample]:
        """The samples, with their weights on one scale."""
        return [sample.in_units_of(self.unit_sigma) for sample in self.samples]

    @cached_property
    def stacks(self) -> Stacks:
        return Stacks(self.weighted)

    @cached_property
    def size(self) -> float:
        return float(sum(sample.squares for sample in self.weighted) ** 0.5)

    @cached_property
    def rounding_squares(self) -> float:
        return sum(sample.rounding_squares for sample in self.weighted)

    @property
    def count(self) -> int:
        return sum(sample.count for sample in self.samples)

    @cached_property
    def dof(self) -> int:
        ranks = sum(each.factor.shape[1] - self.shared_rank for each in self._covariances)
        return int(self.count - ranks - self.shared_rank)

    @property
    def shared_rank(self) -> int:
        """So many columns, the last of each covariance factor, are common to all the samples."""
        return int(self._shared_covariance.factor.shape[1])

    def on(self, samples: Sequence[Sample], tolerance: float = FINE) -> JointFit:
        """The fit of nearly the same samples."""
        return replace(self, samples=samples)._from(self.shared, self.values[None], tolerance)

    def sharing(
        self,
        shared: list[int],
        typical: Floats,
        tolerance: float = FINE,
        slack: Slack | None = None,
    ) -> JointFit:
        """From these values, and each of `typical`, (starts, parameters), for the shared ones.

        A sample's own parameters may have several minima, so they are tried from `typical` too.
        """
        if any(len(sample.y) > FEW_POINTS for sample in self.samples):
            random = np.random.default_rng(0)
            shares = [stratified_sample(sample, FEW_POINTS // 2, random) for sample in self.samples]
            rough = replace(self, samples=shares).sharing(shared, typical, ROUGH)
            return self._from(shared, rough.values[None], tolerance, slack)
        refitter, starts = Refitter(self.bound, self.stacks, shared), []
        for each in typical:
            own = self.values.copy()
            own[:, shared] = each[shared]
            starts.append(_best_of(refitter, [own, np.broadcast_to(each, own.shape)]))
        starts.sort(key=lambda start: start.rss.sum())
        followed = [start.values for start in starts[: max(_MOST_TRIALS // len(self.samples), 1)]]
        joint = self._from(shared, np.array(followed), tolerance, slack)
        for _ in range(_MOST_RESTARTS):
            others = [np.median(joint.values, axis=0), self.values]
            earlier, joint = joint, self._restarted(joint, others, tolerance, slack)
            if joint is earlier:
                break
        return joint

    def restarted(self, values: Floats) -> JointFit:
        """Each sample's own parameters are tried from these values too."""
        return self._restarted(self, [values], FINE)

    @cached_property
    @np.errstate(all="ignore")
    def fits(self) -> list[Fit]:
        """Each sample's part, in the units of its own weights. Its `edf` is its leverages' sum."""
        noise, fits = (self.rss / max(self.dof, 1)) ** 0.5, []
        limits = Limits.of(self.bound, list(self.bound.parameters))
        for index, (sample, covariance) in enumerate(
            zip(self.samples, self._covariances, strict=True)
        ):
            ratio, triangle = sample.unit_sigma / self.unit_sigma, self.triangles[index]
            rss = float(triangle[:, -1] @ triangle[:, -1]) * ratio**2
            edf = float(np.square(triangle[:, :-1] @ covariance.factor[self._order]).sum())
            fit = fit_at(
                Minimum(self.values[index] + 0.0, rss, self.converged),
                covariance._replace(factor=covariance.factor / ratio),
                EquationPredictor(self.bound, self.domains[index]),
                sample.count,
                limits,
                noise * ratio,
            )
            fits.append(replace(fit, edf=edf))
        return fits

    @cached_property
    @np.errstate(all="ignore")
    def triangles(self) -> Floats:
        """Each sample's R of the Jacobian, with the shared columns last, and of the residuals."""
        refitter = Refitter(self.bound, self.stacks, self.shared)
        used = Refitter(self.bound, self.stacks).free(self.values)[:, self._order]
        triangles = refitter.triangles(self.values, np.arange(len(used)), self._order, used)
        if not np.isfinite(triangles).all():
            raise FitError("The equation overflows on these data. Shift or rescale x.")
        return triangles

    @cached_property
    def _order(self) -> list[int]:
        return [n for n in range(self.values.shape[1]) if n not in self.shared] + self.shared

    @cached_property
    def _shared_covariance(self) -> Covariance:
        own = len(self._order) - len(self.shared)
        triangle = _reduced(np.concatenate(self.triangles[:, own:, own:])[None])
        factor, unseen, collinear = covariances(triangle[:, :-1, :-1])[0]
        # One whose effect the own parameters can take over is collinear with them.
        has_effect = self.triangles[:, :, own:-1].any(axis=(0, 1))
        return Covariance(factor, unseen & ~has_effect, collinear | (unseen & has_effect))

    @cached_property
    @np.errstate(all="ignore")
    def _covariances(self) -> list[Covariance]:
        """The inverse of a block triangle: own parameters follow the shared ones' errors."""
        count, common = len(self._order) - len(self.shared), self._shared_covariance
        back, found = np.argsort(self._order), []
        for triangle, own in zip(
            self.triangles, covariances(self.triangles[:, :count, :count]), strict=True
        ):
            block, cross, rank = triangle[:count, :count], triangle[:count, count:-1], own.factor
            coupling = rank @ ((block @ rank).T @ cross)
            factor = np.zeros((len(back), rank.shape[1] + self.shared_rank))
            factor[:count] = np.hstack([rank, -coupling @ common.factor])
            factor[count:, rank.shape[1] :] = common.factor
            effects = np.abs(coupling) * column_norms(block)[:, None]
            lost = (effects > _COUPLED * column_norms(cross))[:, common.collinear].any(axis=1)
            no_effect = np.append(own.no_effect, common.no_effect)
            collinear = np.append(own.collinear | lost, common.collinear)
            found.append(Covariance(factor[back], no_effect[back], collinear[back]))
        return found

    @np.errstate(all="ignore")  # wild trials overflow, and are dropped for it
    def _from(
        self, shared: list[int], starts: Floats, tolerance: float, slack: Slack | None = None
    ) -> JointFit:
        every = np.tile(np.arange(len(self.samples)), (len(starts), 1))
        members = Members(Refitter(self.bound, self.stacks, shared), every)
        problem = JointProblem([members], shared, starts, self.size)
        ends = problem.minimise(tolerance, slack)
        best = int(ends.rss.argmin())
        if not np.isfinite(ends.rss[best]):
            raise FitError("No shared values give the equation a value in every group.")
        converged = bool(ends.converged[best] or members.refitter.separation.has_kinks)
        values, rss = problem.values[best], float(problem.rss[best].sum())
        return replace(self, shared=shared, values=values, rss=rss, converged=converged)

    def _restarted(
        self, joint: JointFit, others: list[Floats], tolerance: float, slack: Slack | None = None
    ) -> JointFit:
        """`joint` is of the same samples, and is returned if none of them does better."""
        refitter, options = Refitter(self.bound, self.stacks, joint.shared), []
        for values in others:
            options.append(np.broadcast_to(values, joint.values.shape).copy())
            options[-1][:, joint.shared] = joint.values[:, joint.shared]
        now, new = _best_of(refitter, [joint.values]), _best_of(refitter, options)
        better = new.rss < now.rss * (1 - _BETTER) - tolerance * joint.rss
        if not better.any():
            return joint
        starts = np.where(better[:, None], new.values, joint.values)
        return self._from(joint.shared, starts[None], tolerance, slack)


@np.errstate(all="ignore")
def _best_of(refitter: Refitter, starts: list[Floats]) -> Refitted:
    """For each sample, the best rough minimum from these (samples, parameters)."""
    samples = np.arange(len(starts[0]))
    found = refitter.refit(np.vstack(starts), np.tile(samples, len(starts)), ROUGH, None, DAMPING)
    rss = found.rss.reshape(len(starts), -1)
    best = (rss <= rss.min(axis=0) * (1 + _BETTER)).argmax(axis=0) * len(samples) + samples
    return Refitted(found.values[best], found.rss[best], found.converged[best])


def _triangles(refitter: Refitter, values: Floats, samples: Indices, shared: list[int]) -> Floats:
    columns, used = [*refitter.linear, *refitter.nonlinear, *shared], refitter.free(values)
    used[:, shared] = True
    return refitter.triangles(values, samples, columns, used[:, columns])


def _reduced(stacked: Floats) -> Floats:
    """R of each. Starting from zeros leaves a zero column's row empty."""
    count, _, width = stacked.shape
    return triangular_factor(np.concatenate([np.zeros((count, width, width)), stacked], axis=1))
