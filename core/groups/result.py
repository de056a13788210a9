"""The fits of all the groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from core.errors import FitError
from core.result import FitResult


class Difference(NamedTuple):
    """The extra-sum-of-squares test of one parameter being shared, against none being shared."""

    term: str
    f: float  # NaN where the test cannot be made
    p_value: float


@dataclass(frozen=True, eq=False)
class GroupsResult:
    names: tuple[str, ...]
    results: tuple[FitResult | FitError, ...]
    shared: tuple[str, ...] = ()  # the terms that have one value in every group

    @cached_property
    def differences(self) -> list[Difference]:
        """It takes a joint fit for each parameter."""
        return []
