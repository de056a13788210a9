"""Variable projection of many samples at once."""

from dataclasses import dataclass

from core.data.stack import Stack, Stacks
from core.numerics.arrays import Floats, Indices
from core.solvers.nonlinear.projection import Linearisation, LinearSolution, Projector
from core.solvers.nonlinear.separation import Limits, Separation


@dataclass(frozen=True, eq=False)
class StackedProjection:
    """Each trial has its own sample, and its own held values."""

    separation: Separation
    stacks: Stacks
    samples: Indices  # of each trial
    held: dict[str, Floats]
    is_reproducible: bool = False  # as in Projector

    @property
    def limits(self) -> Limits:
        return self.separation.limits

    def solve(self, trials: Floats, which: Indices) -> LinearSolution:
        def work(stack: Stack, places: Indices) -> LinearSolution:
            return self._on(stack, which[places]).solve(trials[places])

        return LinearSolution(*self.stacks.map(work, self.samples[which]))

    def linearise(self, trials: Floats, which: Indices) -> Linearisation:
        def work(stack: Stack, places: Indices) -> Linearisation:
            return self._on(stack, which[places]).linearise(trials[places])

        return Linearisation(*self.stacks.map(work, self.samples[which]))

    def _on(self, stack: Stack, which: Indices) -> Projector:
        held = {name: values[which, None] for name, values in self.held.items()}
        return Projector(self.separation, stack, held, self.is_reproducible)
