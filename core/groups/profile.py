"""Profile intervals over a joint fit: every group's parameters are refitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from core.functions.equation.binding import BoundEquation
from core.inference.profile import Profiler
from core.numerics.arrays import Floats, Indices, triangular_factor
from core.solvers.nonlinear.joint import JointFit, JointProblem, Members
from core.solvers.nonlinear.levenberg_marquardt import Slack
from core.solvers.nonlinear.profile import profile_intervals
from core.solvers.nonlinear.refitting import Refitter

# Walks × groups that are refitted. With more, the shared parameters are so well known that the
# other groups' RSS is taken as a quadratic in them, which keeps the cost linear in the groups.
_MOST_REFITS, _FEWEST_WALKS = 150, 3
_TOLERANCE = 1e-12


@dataclass(frozen=True, eq=False)
class JointProfiler(Profiler):
    joint: JointFit
    group: int
    every: list[JointProfiler]  # of each group

    @property
    def companions(self) -> Sequence[Profiler]:
        return self.every

    def _along_trace(self, gradient: Floats, reach: float, rise: float) -> None:
        """The rise is spread over all the groups, so one group's trace does not show it."""

    def _can_replace(self, index: int, gradient: Floats) -> bool:
        shared = self.joint.shared
        return index not in shared or not np.delete(gradient, shared).any()

    def _walk(
        self,
        profilers: Sequence[Profiler],
        bound: BoundEquation,
        values: Floats,
        index: int,
        widths: Floats,
    ) -> Floats:
        joint, count = self.joint, len(self.joint.samples)
        is_shared, remainder = index in joint.shared, None
        groups = np.array([each.group for each in profilers if isinstance(each, JointProfiler)])
        shared = [each for each in joint.shared if each != index]
        held = Refitter(bound, joint.stacks, [*shared, index])
        if is_shared:  # one walk serves all
            members, values, widths = (
                [Members(held, np.arange(count)[None])],
                values[:1],
                widths[:1],
            )
        elif count * max(len(groups), _FEWEST_WALKS) > _MOST_REFITS or count == 1:
            members, remainder = [Members(held, groups[:, None])], _remainders(joint)[groups]
        else:
            others = (groups[:, None] + np.arange(1, count)) % count
            rest = Members(Refitter(joint.bound, joint.stacks, shared), others)
            members = [Members(held, groups[:, None]), rest]
        moved = slice(None) if is_shared else slice(1)

        def refit(
            at: Floats, states: Floats, fits: Indices, slack: Slack | None
        ) -> tuple[Floats, Floats]:
            states[:, moved, index] = at[:, None]
            own = [each._replace(samples=each.samples[fits]) for each in members]
            rest = None if remainder is None else remainder[fits]
            problem = JointProblem(own, shared, states, joint.size, rest)
            return problem.minimise(_TOLERANCE, slack).rss, problem.values

        states = joint.values[np.hstack([each.samples for each in members])]
        setting = bound.equation.parameter(bound.parameters[index])
        ends = profile_intervals(refit, states, values[:, index], widths, setting)
        return np.broadcast_to(ends, (len(profilers), 2))


def joint_profilers(joint: JointFit, factors: list[Floats], quantile: float) -> list[JointProfiler]:
    """`factors` are those of the covariances that the intervals use."""
    joint, every = joint.on(joint.weighted), list[JointProfiler]()
    for group, parts in enumerate(zip(joint.fits, joint.samples, factors, strict=True)):
        every.append(JointProfiler(*parts, quantile, joint, group, every))
    return every


def _remainders(joint: JointFit) -> Floats:
    """For each group, the `remainder` of a JointProblem that stands for all the others."""
    width = len(joint.shared) + 1
    blocks = joint.triangles[:, -width:, -width:]
    empty: Floats = np.zeros((width, width))

    def joined(triangle: Floats, block: Floats) -> Floats:
        return triangular_factor(np.vstack([triangle, block]))

    before, after = ([*accumulate(each, joined, initial=empty)] for each in (blocks, blocks[::-1]))
    found = np.concatenate([before[:-1], after[-2::-1]], axis=1)
    found[:, :, -1] += found[:, :, :-1] @ joint.values[0, joint.shared]
    return found
