"""Derived quantities: formulas of the parameters, such as `half_life = ln(2)*tau`."""

import math
import unicodedata
from dataclasses import dataclass

import numpy as np

from core.formula import (
    CONSTANTS,
    Expression,
    FormulaError,
    declared_result,
    derivative,
    evaluate,
    names_in,
    parse_formula,
)
from core.functions.predictor import Fit
from core.numerics.arrays import Floats

_STEPS = np.linspace(0, 1, 257)
_FAR_STEPS = np.append(0.0, np.geomspace(1e-3, 1e100, 1024))


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    formula: Expression
    values: dict[str, float]  # of all the parameters, in order

    @staticmethod
    def of(text: str, fit: Fit) -> Quantity:
        """A basis's weights are w0, w1, …. Raises FormulaError for any other name."""
        names = [unicodedata.normalize("NFKC", name) for name in fit.predictor.weight_names]
        formula = parse_formula(text)
        for name, node in names_in(formula).items():
            if name not in names and name not in CONSTANTS:
                listed = ", ".join(names if len(names) <= 8 else [*names[:2], "…", names[-1]])
                message = f"“{name}” is not a parameter. They are: {listed}."
                raise FormulaError(message, node.start, node.end)
        values = dict(zip(names, fit.weights.tolist(), strict=True))
        return Quantity(quantity_name(text), formula, values)

    @property
    def value(self) -> float:
        return float(evaluate(self.formula, self.values))

    def gradient(self) -> Floats:
        used = names_in(self.formula)
        slopes = (
            evaluate(derivative(self.formula, name), self.values) if name in used else 0.0
            for name in self.values
        )
        return np.fromiter(slopes, float)

    def range_over(self, index: int, ends: Floats) -> tuple[float, float]:
        """Its least and greatest values as one parameter goes from its estimate to each end."""
        name = list(self.values)[index]
        value, reached = self.values[name], []
        for end in ends.tolist():
            far = math.copysign(abs(value) or 1.0, end) * _FAR_STEPS
            along = {
                **self.values,
                name: value + (far if math.isinf(end) else (end - value) * _STEPS),
            }
            values = evaluate(self.formula, along)
            slopes = evaluate(derivative(self.formula, name), along) * math.copysign(1, end - value)
            slopes = np.broadcast_to(slopes, values.shape)
            # Across a pole it moves against its slope.
            against = (np.diff(values) * slopes[1:] < 0) & (slopes[1:] * slopes[:-1] > 0)
            if (broken := against | ~np.isfinite(values[1:])).any():
                last = int(broken.argmax())
                values = np.append(values[: last + 1], math.copysign(math.inf, slopes[last]))
            elif math.isinf(end):  # its limit there: a constant, zero or infinity
                change = abs(values[-1] - values[-100])
                if change > 1e-3 * abs(values[-1]):
                    grows = abs(values[-1]) > abs(values[-100])
                    values = np.append(
                        values, math.copysign(math.inf, values[-1]) if grows else 0.0
                    )
            reached.append(values)
        return float(np.concatenate(reached).min()), float(np.concatenate(reached).max())


def quantity_name(text: str) -> str:
    """What is left of `=`; or else the formula itself."""
    return declared_result(text) or " ".join(text.split())
