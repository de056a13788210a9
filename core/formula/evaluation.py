"""Evaluate formulas on arrays. Outside a function's domain the value is NaN, with no warning."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from core.formula.tree import Binary, Call, Expression, Name, Number, fold
from core.numerics.arrays import Floats
from core.numerics.special import erf, erfc

Values = Mapping[str, Floats | float]
Operation = Callable[..., Floats]


def _step(values: Floats) -> Floats:
    return np.heaviside(values, 1.0)


CONSTANTS = {"pi": math.pi, "e": math.e}  # a value given for e takes its place
FUNCTIONS: dict[str, Operation] = {
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "asinh": np.arcsinh,
    "acosh": np.arccosh,
    "erf": erf,
    "erfc": erfc,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "fmod": np.fmod,
    "step": _step,
}
_OPERATORS: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
}


def operation(node: Expression) -> Operation:
    """The numpy function that an operator or call node applies to its children."""
    if isinstance(node, Binary):
        return _OPERATORS[node.operator]
    return FUNCTIONS[node.function] if isinstance(node, Call) else np.negative


class Program:
    """Formulas compiled to one list of steps, with common subexpressions evaluated once."""

    def __init__(self, expressions: Sequence[Expression]) -> None:
        self._slots: dict[Hashable, int] = {}
        self._numbers: dict[int, Floats] = {}
        self._names: dict[int, str] = {}
        self._steps: list[tuple[int, Operation, list[int]]] = []
        self._results = [fold(expression, self._slot) for expression in expressions]

    def __len__(self) -> int:
        return len(self._results)

    def __call__(self, values: Values) -> list[Floats]:
        """Each result has the shape that the values it uses broadcast to."""
        results = dict(self._numbers)
        for slot, name in self._names.items():
            results[slot] = np.asarray(values[name] if name in values else CONSTANTS[name], float)
        with np.errstate(all="ignore"):
            for slot, apply, arguments in self._steps:
                results[slot] = apply(*[results[argument] for argument in arguments])
        return [results[slot] for slot in self._results]

    def stacked(self, values: Values, count: int) -> Floats:
        """The results as an array of shape (formulas, count)."""
        rows = np.empty((len(self._results), count))
        for row, result in zip(rows, self(values), strict=True):
            row[:] = result
        return rows

    def _slot(self, node: Expression, arguments: list[int]) -> int:
        key = (operation(node), *arguments) if arguments else node
        if key not in self._slots:
            slot = self._slots[key] = len(self._slots)
            if isinstance(node, Number):
                self._numbers[slot] = np.asarray(node.value, float)
            elif isinstance(node, Name):
                self._names[slot] = node.name
            elif isinstance(node, Binary) and node.operator == "^" and node.right == Number(2):
                self._steps.append((slot, np.square, arguments[:1]))
            else:
                self._steps.append((slot, operation(node), arguments))
        return self._slots[key]


def evaluate(expression: Expression, values: Values) -> Floats:
    return Program([expression])(values)[0]
