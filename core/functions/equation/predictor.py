"""An equation placed on the data. Its coefficients are its parameters, locked ones included."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from core.data.domain import Domain
from core.formula import (
    Expression,
    Name,
    Negate,
    Program,
    derivative,
    format_formula,
    names_in,
    substitute,
)
from core.formula.inputs import symbols
from core.formula.tree import ONE, factors, summands
from core.functions.bases.basis import Form, SymbolicForm, number
from core.functions.equation.binding import BoundEquation
from core.functions.predictor import Predictor
from core.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class EquationPredictor(Predictor):
    bound: BoundEquation
    domain: Domain

    @cached_property
    def terms(self) -> list[str]:
        return list(self.bound.parameters)

    def predict(self, x: Floats, coefficients: Floats) -> Floats:
        return np.asarray(self._run(_compiled(self.bound).value, x, coefficients)[0])

    def design(self, x: Floats, coefficients: Floats) -> Floats:
        slopes = self._run(_compiled(self.bound).slopes, x, coefficients)
        slopes[~np.isfinite(slopes)] = 0.0  # 0 × ∞, where a curve has gone flat
        return slopes

    def parts(
        self, x: Floats, coefficients: Floats, weighted: bool, form: Form = "plain"
    ) -> tuple[list[int], Floats]:
        compiled = _compiled(self.bound)
        program = compiled.parts if weighted else compiled.shapes
        return compiled.positions, self._run(program, x, coefficients)

    def symbolic(self, coefficients: Floats) -> SymbolicForm:
        """A parameter whose name means something else in a formula gains an underscore."""
        bound, inputs = self.bound, symbols(self.domain.inputs)
        renamed = {name: Name(inputs[position]) for name, position in bound.inputs.items()}
        definitions = []
        for name, value in zip(bound.parameters, coefficients.tolist(), strict=True):
            spare = name
            while spare in (*inputs, "e") or (spare != name and spare in bound.parameters):
                spare += "_"
            renamed[name] = Name(spare)
            definitions.append((spare, number(value)))
        terms = summands(substitute(bound.expression, renamed))
        return SymbolicForm(
            definitions, [(float(sign), format_formula(term)) for sign, term in terms]
        )

    def _run(self, program: Program, x: Floats, coefficients: Floats) -> Floats:
        values = self.bound.input_values(x)
        values.update(zip(self.bound.parameters, coefficients, strict=True))
        results = program.stacked(values, x.shape[1])
        results[np.isinf(results)] = np.nan  # unlike infinity, this passes through sums quietly
        return results


class _Compiled:
    def __init__(self, bound: BoundEquation) -> None:
        expression, parameters = bound.expression, bound.parameters
        self.value = Program([expression])
        self.slopes = Program([derivative(expression, name) for name in parameters])
        parts: list[Expression] = []
        shapes: list[Expression] = []
        self.positions: list[int] = []
        for sign, term in summands(expression):
            named = [name for name in names_in(term) if name in parameters]
            multipliers = [node for power, node in factors(term) if power > 0]
            weights = [name for name in named if _is_weight(name, term, multipliers)]
            parts.append(term if sign > 0 else Negate(term))
            shapes.append(substitute(term, dict.fromkeys(weights[:1], ONE)))
            choices = [parameters.index(name) for name in weights + named] or [0]
            self.positions.append(next((c for c in choices if c not in self.positions), choices[0]))
        self.parts, self.shapes = Program(parts), Program(shapes)


def _is_weight(name: str, term: Expression, multipliers: list[Expression]) -> bool:
    return Name(name) in multipliers and name not in names_in(derivative(term, name))


_compiled = lru_cache(maxsize=8)(_Compiled)
