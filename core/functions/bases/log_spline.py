"""B-splines in the logarithm of x, for doses and other amounts that span decades."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from core.data.domain import Domain
from core.data.points import LARGEST_VALUE
from core.functions.bases.basis import number, setting
from core.functions.bases.spline import Spline
from core.functions.function import Setting
from core.numerics.arrays import Floats, Mask
lazy from core.data.compression import PanelLimits

_OFFSET_TIP = "Added to x before the logarithm; automatically, the least positive x if one is 0."
_PANELS = 8  # between two knots, over which the logarithm is as good as a polynomial


@dataclass(frozen=True)
class LogSpline(Spline):
    name = "log-spline"
    label = "Spline in log x"
    formula = "Σ wⱼ Bⱼ(ln(x + x₀))"

    offset: float | None = setting(
        None, Setting("Offset", _OFFSET_TIP, (1e-6, 1), (0, LARGEST_VALUE), in_x=True)
    )

    @staticmethod
    def offset_for(x: Floats) -> float:
        """0 for positive x; otherwise enough to put the least x a usual step above zero."""
        least = float(x.min())
        if least > 0:
            return 0.0
        return float(f"{x.min(where=x > least, initial=x.max()) - least or 1:.2g}") - least

    def automatic(self, name: str, domain: Domain) -> float:
        return self.offset_for(np.append(domain.probe[0], domain.low[0]))

    def adjusted(self, name: str, value: Any) -> Self:
        if name == "offset":
            return replace(self, offset=value)
        return replace(super().adjusted(name, value), offset=self.offset)

    def defined(self, x: Floats, names: tuple[str, ...]) -> Mask | None:
        return None if self.offset is None else x[0] + self.offset > 0

    def knots(self, domain: Domain) -> Floats:
        return np.exp(super().knots(domain)) - self._offset(domain)

    def panel_limits(self, domain: Domain) -> PanelLimits:
        cuts = np.exp(self._warped_knots(domain, _PANELS)) - self._offset(domain)
        return PanelLimits(knots=tuple(cuts.tolist()))

    def note(self, name: str, domain: Domain) -> str:
        return ""

    def warped(self, x: Floats, domain: Domain) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):  # below the data it has no value
            logarithms = np.log(x + self._offset(domain))
        return np.where(np.isfinite(logarithms), logarithms, np.nan)

    def warped_formula(self, domain: Domain) -> str:
        return f"log(x + {number(self._offset(domain))})"

    def _offset(self, domain: Domain) -> float:
        return self.automatic("offset", domain) if self.offset is None else self.offset
