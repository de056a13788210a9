"""Fit one model to each group."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from core.data.groups import split
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.equation import Equation, bind_equation
from core.groups.result import Difference, GroupsResult, Outcome
lazy from core.groups.apart import stages_apart
lazy from core.groups.differences import differences
lazy from core.groups.sharing import stages_jointly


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

    def stages(
        self, pause: Callable[[], None] | None = None, is_dragging: bool = False
    ) -> Iterator[GroupsResult]:
        """Ever better results, as `FitProblem.stages`."""
        parts, function, inputs = self.parts(), self.whole.model.function, self.whole.names
        function.check_names(inputs)
        if not self.whole.data.count or not parts:
            raise FitError(" ".join(["There are no points to fit.", *self.whole.notices]))
        bound = bind_equation(function, inputs) if isinstance(function, Equation) else None
        if bound and bound.shared:
            stages = stages_jointly(parts, bound, pause)
        else:
            stages = stages_apart(parts, pause, is_dragging)
        for outcomes in stages:
            if all(isinstance(each, FitError) for each in outcomes):
                raise FitError(_no_fit(self.names, outcomes))
            test = partial(_differences, parts, outcomes)
            yield GroupsResult(self.names, tuple(outcomes), bound.shared if bound else (), test)


def _no_fit(names: tuple[str, ...], outcomes: list[Outcome]) -> str:
    return f"No group has a fit. “{names[0]}”: {outcomes[0]}"


def _differences(parts: list[FitProblem], outcomes: list[Outcome]) -> list[Difference]:
    return differences(parts, outcomes)
