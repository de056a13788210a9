"""The fits of all the groups."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.data.inputs import group_name
from core.errors import FitError
from core.numerics.arrays import Floats
from core.result import FitResult
lazy from core.inference.profile import profile_together

Outcome = FitResult | FitError


class Difference(NamedTuple):
    """The extra-sum-of-squares test of one parameter being shared, against none being shared."""

    term: str
    f: float  # NaN where the test cannot be made
    p_value: float


@dataclass(frozen=True, eq=False, repr=False)
class GroupsResult:
    """`result[name]` is a group's own. Arrays have a row for each group, of NaN if it failed."""

    names: tuple[str, ...]
    results: tuple[Outcome, ...]
    shared: tuple[str, ...] = ()  # the terms that have one value in every group
    find_differences: Callable[[], list[Difference]] = list

    def __repr__(self) -> str:
        model = self._fitted[0].model.function.describe()
        return f"<GroupsResult: {model}, on {len(self.names):,} groups>"

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: object) -> FitResult:
        """Raises KeyError if there is no such group, and FitError if it has no fit."""
        if group_name(name) not in self.names:
            raise KeyError(name)
        result = self.results[self.names.index(group_name(name))]
        if isinstance(result, FitError):
            raise FitError(f"“{group_name(name)}” has no fit. {result}")
        return result

    @property
    def terms(self) -> list[str]:
        return self._fitted[0].terms

    @property
    def weights(self) -> Floats:
        return self._stacked(lambda result: result.weights)

    @property
    def std_errors(self) -> Floats:
        return self._stacked(lambda result: result.std_errors)

    @property
    def intervals(self) -> Floats:
        self.find_intervals()
        return self._stacked(lambda result: result.intervals)

    def each(self, change: Callable[[FitResult], FitResult]) -> GroupsResult:
        """With every result changed."""
        results = (change(r) if isinstance(r, FitResult) else r for r in self.results)
        return replace(self, results=tuple(results))

    def find_intervals(self) -> None:
        """Work out every group's profile intervals at once, which is far quicker than in turn."""
        profile_together([found for each in self._fitted if (found := each.profiler)])

    @cached_property
    def differences(self) -> list[Difference]:
        """For an equation it takes a joint fit for each parameter."""
        return self.find_differences()

    @property
    def _fitted(self) -> list[FitResult]:
        return [each for each in self.results if isinstance(each, FitResult)]

    def _stacked(self, read: Callable[[FitResult], Floats]) -> Floats:
        none = np.full_like(read(self._fitted[0]), np.nan)
        return np.array([none if isinstance(r, FitError) else read(r) for r in self.results])
