"""Fit one model to each group."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from core.data.groups import split
from core.errors import FitError
from core.fitting import FitProblem
from core.groups.result import GroupsResult
from core.numerics.progress import checkpoint
from core.result import FitResult


@dataclass(frozen=True, eq=False)
class GroupsProblem:
    whole: FitProblem  # whose points have a `group`, which is a position in `names`
    names: tuple[str, ...]

    def parts(self) -> list[FitProblem]:
        """Each group alone."""
        return [replace(self.whole, data=data) for data in split(self.whole.data, len(self.names))]

    def solve(self) -> GroupsResult:
        """Raises FitError only if no group has a fit."""
        *_, last = self.stages()
        return last

    def stages(self, pause: Callable[[], None] | None = None) -> Iterator[GroupsResult]:
        """Ever better results, as `FitProblem.stages`."""
        results: list[FitResult | FitError] = []
        for part in self.parts():
            checkpoint(len(results) / len(self.names))
            try:
                results.append(part.solve())
            except FitError as error:
                results.append(error)
        if all(isinstance(each, FitError) for each in results):
            raise FitError(str(results[0]) if results else "There are no points to fit.")
        yield GroupsResult(self.names, tuple(results))
