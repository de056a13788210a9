"""A named law: an equation with customary names, and what is known of its parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from core.functions.laws.inputs import absolute_zero
from core.functions.laws.ranges import Extent, Range

NO_BASELINE, MOST_DEGREE = -1, 3
BASELINE_NAMES = ("c", "m", "m2", "m3")  # by power
_BASELINE_TERMS = (" + c", " + m*t", " + m2*t^2", " + m3*t^3")


@dataclass(frozen=True, eq=False)
class Law:
    """In `formula`, x is the input, and t is x measured from any convenient origin.

    Every parameter without a range is a linear weight. A polynomial baseline may follow the
    formula; its degree is NO_BASELINE where there is none. The law is not named unless each of
    `positive` is so. Those are formulas of the parameters, and of the fields of x's Extent.
    """

    name: str
    formula: str
    ranges: Mapping[str, Range] = field(default_factory=dict)
    derived: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    constant: Literal["never", "optional", "usual", "always"] = "optional"
    common: bool = False  # met in many fields, and so likelier before the data are seen
    input: Literal["time", "amount", "other", ""] = ""  # what x usually is, if that is known
    on_slope: str = "{} on a slope"
    on_curve: str = "{} on a curve"
    in_kelvin: bool = False  # t is measured from absolute zero
    units: Mapping[str, str] = field(default_factory=dict)  # those that no column gives
    also_called: str = ""

    def origin(self, extent: Extent, x_name: str) -> float:
        return absolute_zero(x_name) if self.in_kelvin else extent.origin

    @property
    def usual_degree(self) -> int:
        return 0 if self.constant in ("usual", "always") else NO_BASELINE

    @property
    def degrees(self) -> tuple[int, ...]:
        """Of the baselines with which it is tried."""
        return {"never": (NO_BASELINE,), "always": (0,)}.get(self.constant, (NO_BASELINE, 0))

    def title(self, degree: int) -> str:
        return ("{}", self.on_slope, self.on_curve)[min(max(degree, 0), 2)].format(self.name)

    def text(self, degree: int, origin: float = 0.0) -> str:
        shifted = f"(x {'-' if origin > 0 else '+'} {repr(abs(origin)).removesuffix('.0')})"
        return re.sub(r"\bt\b", shifted if origin else "x", self.formula + baseline(degree))


def baseline(degree: int) -> str:
    return "".join(reversed(_BASELINE_TERMS[: degree + 1]))
