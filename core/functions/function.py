"""What a basis and an equation have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from core.data.domain import Domain
from core.numerics.arrays import Floats, Mask
lazy from core.data.compression import PanelLimits
lazy from core.functions.laws import NamedLaw


@dataclass(frozen=True)
class Setting:
    """How a numeric field is offered. A slider runs over `usual`; `allowed` may be typed."""

    label: str
    tip: str
    usual: tuple[float, float]
    allowed: tuple[float, float]
    whole: bool = False
    in_x: bool = False  # it is in the units of x, and `usual` is in multiples of their range


@dataclass(frozen=True)
class Function(ABC):
    """Its fields are its settings, from which controls, options and project files are made."""

    name: ClassVar[str]
    label: ClassVar[str]
    is_linear: ClassVar[bool]  # in its weights; only then has it a bias and a penalty
    default_lambda: ClassVar[float | None] = None  # None is automatic
    most_inputs: ClassVar[int] = 1

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        """The numeric ones."""
        return {f.name: f.metadata["setting"] for f in fields(cls) if "setting" in f.metadata}

    def adjusted(self, name: str, value: Any) -> Self:
        """A copy with one setting changed, and the others moved if they must be."""
        return type(self)(**{**vars(self), name: value})

    @abstractmethod
    def describe(self) -> str: ...

    def has_parts(self, names: tuple[str, ...]) -> bool:
        """Whether it sums functions that are worth drawing one by one."""
        return True

    def for_other_data(self) -> Self:
        """Without what it knew of the data that it was fitted to."""
        return self

    @abstractmethod
    def title(self) -> str:
        """A short name, for a list of rival curves."""

    @property
    def law(self) -> NamedLaw | None:
        return None

    @abstractmethod
    def check_names(self, names: tuple[str, ...]) -> None:
        """Raise FitError if it cannot take inputs with these names."""

    def defined(self, x: Floats, names: tuple[str, ...]) -> Mask | None:
        """Where it has a value, for x of shape (inputs, points); None if that is everywhere."""
        return None

    def panel_limits(self, domain: Domain) -> PanelLimits | None:
        """What compressed data must meet to give the same fit; None if none will."""
        return None
