"""What every basis family is.

A family is a frozen dataclass whose fields are its settings. Controls, command-line options and
project files are all made from those fields.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from core.data.compression import PanelLimits
from core.data.domain import Domain
from core.errors import FitError
from core.numerics.arrays import EPSILON, Floats, Mask

MOST_FUNCTIONS = 200
MOST_FEATURES = 1000

# Weights multiply one of three sets of functions: well-conditioned ones to solve in, the ones that
# mean scaling starts from, and the plain ones that are reported.
Form = Literal["solve", "centred", "plain"]


@dataclass(frozen=True)
class Setting:
    """How a numeric field is offered. A slider runs over `usual`; `allowed` may be typed."""

    label: str
    tip: str
    usual: tuple[float, float]
    allowed: tuple[float, float]
    whole: bool = False
    in_x: bool = False  # it is in the units of x, and `usual` is in multiples of their range


def setting(default: float | None, offered: Setting) -> Any:
    return field(default=default, metadata={"setting": offered})


def count_setting(
    default: int, tip: str = "How many basis functions there are, the bias aside.", most: int = 0
) -> Any:
    most = most or MOST_FUNCTIONS
    return setting(default, Setting("Count", tip, (0, min(most, 50)), (0, most), whole=True))


class SymbolicForm(NamedTuple):
    """A model as formulas: the sum of weight × term, after some named definitions."""

    definitions: list[tuple[str, str]]
    terms: list[tuple[float, str]]
    closed_forms: tuple[tuple[str, str], ...] = ()  # to replace definitions that Excel cannot take


@dataclass(frozen=True)
class Basis(ABC):
    name: ClassVar[str]
    label: ClassVar[str]
    formula: ClassVar[str]  # the sum that follows w₀
    default_lambda: ClassVar[float | None] = None  # None is automatic
    most_inputs: ClassVar[int] = 1
    standardised: ClassVar[bool] = False  # bounded families are only centred
    levels_off: ClassVar[bool] = False  # outside the data, whatever they do
    penalised_difference: ClassVar[int] = 0  # 0 penalises the weights themselves

    def __post_init__(self) -> None:
        for name, offered in self.settings().items():
            value, (low, high) = getattr(self, name), offered.allowed
            if value is not None and not low <= value <= high:
                raise FitError(
                    f"The {name} of the {self.name} basis must be from {low:g} to {high:g}, "
                    f"not {value:g}."
                )

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {f.name: f.metadata["setting"] for f in fields(cls) if "setting" in f.metadata}

    @abstractmethod
    def size(self, inputs: int) -> int:
        """How many features there are, the bias aside."""

    @abstractmethod
    def values(self, x: Floats, domain: Domain) -> Floats:
        """The functions of the solve form at `x`, one a row."""

    @abstractmethod
    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        """The model with these weights of `shown_form`, the bias aside."""

    def symbolic_as_solved(self, weights: Floats, domain: Domain) -> SymbolicForm:
        """The model with these weights of the solve form, which is longer but keeps its digits."""
        return self.symbolic(weights, domain)

    @property
    def shown_form(self) -> Form:
        """The form that is drawn, and exported unless it loses digits."""
        return "plain"

    def shown_values(self, x: Floats, domain: Domain) -> Floats:
        return self.values(x, domain)

    def term_names(self, domain: Domain) -> list[str]:
        return [f"φ{j + 1}" for j in range(self.size(domain.inputs))]

    def change(self, source: Form, target: Form, domain: Domain) -> Floats:
        """The matrix that takes [w₀, w₁, …] from one form to another."""
        return np.eye(self.size(domain.inputs) + 1)

    def rounding(self, domain: Domain) -> Floats | float:
        """How far rounding may move the values of each function."""
        return 2 * EPSILON

    def defined(self, x: Floats, names: tuple[str, ...]) -> Mask | None:
        """Where every function has a value; None if that is everywhere."""
        return None

    def check_names(self, names: tuple[str, ...]) -> None:
        """Refuse inputs that this basis cannot take."""
        inputs = len(names)
        if inputs > self.most_inputs:
            most = "one input" if self.most_inputs == 1 else f"{self.most_inputs} inputs at most"
            raise FitError(f"The {self.name} basis takes {most}, not {inputs}.")
        if self.size(inputs) > MOST_FEATURES:
            raise FitError(
                f"That makes {self.size(inputs):,} features; the limit is {MOST_FEATURES:,}."
            )

    def panel_limits(self, domain: Domain) -> PanelLimits | None:
        """What a summary must meet; None if only the points themselves will do."""
        return None

    def describe(self) -> str:
        values = ((f.name, getattr(self, f.name)) for f in fields(self))
        shown = [
            value if isinstance(value, str) else f"{name} {value:.4g}"
            for name, value in values
            if value is not None
        ]
        return ", ".join([self.label, *shown])

    def note(self, name: str, domain: Domain) -> str:
        """A few words beside a setting, such as what it comes to in the units of x."""
        return ""

    def automatic(self, name: str, domain: Domain) -> float:
        """The value that a setting comes to when it is None."""
        raise NotImplementedError

    def adjusted(self, name: str, value: Any) -> Self:
        """This basis with one setting changed, and the others moved if they must."""
        return type(self)(**{**vars(self), name: value})


def number(value: float) -> str:
    """A constant for a formula, at full precision."""
    text = repr(float(value))
    return f"({text})" if math.copysign(1, value) < 0 else text


def shifted(symbol: str, by: float) -> str:
    """`symbol` minus a constant, for a formula."""
    return symbol if by == 0 else f"({symbol} {'-' if by > 0 else '+'} {abs(float(by))!r})"
