"""The base class of the basis families."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from core.data.domain import Domain
from core.errors import FitError
from core.functions.function import Function, Setting
from core.numerics.arrays import EPSILON, Floats

MOST_FUNCTIONS = 200
MOST_FEATURES = 1000

# A form is one of three sets of functions with the same span: well-conditioned ones to solve in,
# the centred ones that mean scaling starts from, and the plain ones that are reported.
Form = Literal["solve", "centred", "plain"]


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
class Basis(Function):
    """Functions φⱼ whose weighted sum is fitted. Their values are (functions, points)."""

    is_linear = True
    formula: ClassVar[str]  # the sum that follows w₀
    standardised: ClassVar[bool] = False  # bounded families are only centred
    levels_off: ClassVar[bool] = False  # whether it is flat outside the range of the data
    has_fixed_terms: ClassVar[bool] = False  # whether its plain terms are the same on any data
    penalised_difference: ClassVar[int] = 0  # 0 penalises the weights themselves

    def __post_init__(self) -> None:
        for name, offered in self.settings().items():
            value, (low, high) = getattr(self, name), offered.allowed
            is_number = isinstance(value, Integral if offered.whole else Real)
            if not is_number and not (value is None and offered.in_x):
                wanted = "a whole number" if offered.whole else "a number"
                raise FitError(
                    f"The {name} of the {self.name} basis must be {wanted}, not {value!r}."
                )
            if value is not None and not low <= value <= high:
                raise FitError(
                    f"The {name} of the {self.name} basis must be from {low:g} to {high:g}, "
                    f"not {value:g}."
                )

    @abstractmethod
    def size(self, inputs: int) -> int:
        """How many features there are, the bias aside."""

    @abstractmethod
    def values(self, x: Floats, domain: Domain) -> Floats:
        """The functions of the solve form at `x`, one a row."""

    def some_values(self, x: Floats, domain: Domain, functions: slice) -> Floats:
        """These rows of `values`, where every other row is 0."""
        return self.values(x, domain)[functions]

    def overlap(self, domain: Domain) -> int:
        """How many consecutive functions hold all those that are not 0 at any one x."""
        return self.size(domain.inputs)

    def first_reaching(self, x: Floats, domain: Domain) -> Floats:
        """Where that run starts at each x of a lone input. It is to be rounded down and clipped."""
        return np.zeros(len(x))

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

    def centres(self, domain: Domain, axis: int = 0) -> Floats:
        """The centre μⱼ of each function along one input; empty if they have none."""
        return np.empty(0)

    def knots(self, domain: Domain) -> Floats:
        """The x at which the pieces of the functions join; empty if they are not piecewise."""
        return np.empty(0)

    def change(self, source: Form, target: Form, domain: Domain) -> Floats:
        """The matrix that takes [w₀, w₁, …] from one form to another."""
        return np.eye(self.size(domain.inputs) + 1)

    def rounding(self, domain: Domain) -> Floats | float:
        """How far rounding may move the values of each function."""
        return 2 * EPSILON

    def check_names(self, names: tuple[str, ...]) -> None:
        inputs = len(names)
        if inputs > self.most_inputs:
            most = "one input" if self.most_inputs == 1 else f"{self.most_inputs} inputs at most"
            raise FitError(f"The {self.name} basis takes {most}, not {inputs}.")
        if self.size(inputs) > MOST_FEATURES:
            raise FitError(
                f"That makes {self.size(inputs):,} features; the limit is {MOST_FEATURES:,}."
            )

    def title(self) -> str:
        return f"{self.label} basis"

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


def number(value: float) -> str:
    """A constant for a formula, at full precision."""
    text = repr(float(value))
    return f"({text})" if math.copysign(1, value) < 0 else text


def shifted(symbol: str, by: float) -> str:
    """`symbol` minus a constant, for a formula."""
    return symbol if by == 0 else f"({symbol} {'-' if by > 0 else '+'} {abs(float(by))!r})"
