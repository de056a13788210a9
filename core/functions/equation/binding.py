"""Decide which of an equation's names are inputs and which are parameters."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from core.errors import FitError
from core.formula import FormulaError, input_spellings
from core.formula.inputs import symbols
from core.formula.parser import declared_inputs, declared_result, parse_formula
from core.formula.tree import Expression, Name, Number, names_in, substitute
from core.numerics.arrays import Floats, Mask
lazy from core.functions.equation.definedness import where_defined
lazy from core.functions.equation.settings import Equation

_USUAL_INPUTS = ("t", "X", "time", "T", "S", "z", "r", "u", "v", "θ", "theta", "q", "s", "f")


@dataclass(frozen=True, eq=False)
class BoundEquation:
    equation: Equation
    expression: Expression
    inputs: dict[str, int]  # each name that stands for an input, with the input's position
    variables: tuple[str, ...]  # the name of each input
    parameters: tuple[str, ...]  # in order of appearance
    candidates: tuple[str, ...]  # the names that `Equation.variable` may choose from
    notices: tuple[str, ...]  # warnings that a name may have been misread

    @cached_property
    def locked(self) -> dict[str, float]:
        settings = map(self.equation.parameter, self.parameters)
        return {p.name: p.start for p in settings if p.locked and p.start is not None}

    @cached_property
    def unlocked(self) -> tuple[str, ...]:
        return tuple(name for name in self.parameters if name not in self.locked)

    @property
    def shared(self) -> tuple[str, ...]:
        """Those that are fitted with one value for every group."""
        return tuple(name for name in self.unlocked if self.equation.parameter(name).shared)

    @cached_property
    def unlocked_expression(self) -> Expression:
        """The equation with its locked parameters as numbers."""
        return substitute(self.expression, {k: Number(v) for k, v in self.locked.items()})

    def input_values(self, x: Floats) -> dict[str, Floats]:
        return {name: x[position] for name, position in self.inputs.items()}

    def defined(self, x: Floats) -> Mask:
        """The points at which the equation can have a value."""
        if not x.size:
            return np.ones(0, dtype=bool)
        inside = where_defined(self.unlocked_expression, self.input_values(x))
        return np.broadcast_to(inside, x.shape[1]).copy()


@lru_cache(maxsize=16)
def bind_equation(equation: Equation, names: tuple[str, ...]) -> BoundEquation:
    """`names` are the titles of the input columns."""
    expression = parse_formula(equation.text)
    used, spellings = names_in(expression), input_spellings(names)
    result = declared_result(equation.text)
    input_names = (equation.variable, *declared_inputs(equation.text), *spellings)
    for name, node in used.items():
        if name == result or (name == "y" and name not in input_names):
            message = (
                f"{name} is the result, so it cannot also be on the right. "
                f"Solve the equation for {name}, or give the parameter another name."
            )
            raise FormulaError(message, node.start, node.end)
    if len(names) == 1:
        inputs = {_single_input(equation, used, spellings): 0}
    else:
        inputs = _several_inputs(equation, used, spellings, len(names))
    parameters = tuple(name for name in used if name not in inputs)
    if not parameters:
        message = "The equation has no parameter to fit. Add one, such as the a of a*x."
        raise FormulaError(message, 0, len(equation.text))
    for name in parameters:
        equation.parameter(name).check()
    called = {position: name for name, position in inputs.items()}
    variables = tuple(called.get(i, symbol) for i, symbol in enumerate(symbols(len(names))))
    candidates = tuple(used) if len(names) == 1 else ()
    notices = _naming_notices(equation, parameters, variables, spellings)
    return BoundEquation(equation, expression, inputs, variables, parameters, candidates, notices)


def _single_input(equation: Equation, used: dict[str, Name], spellings: dict[str, int]) -> str:
    for name in (equation.variable, *declared_inputs(equation.text), *spellings):
        if name in used:
            return name
    for name, node in used.items():
        if _looks_like_a_product(name):
            message = f"{name} is read as one name, so there is no x. Write {name[0]}*x."
            raise FormulaError(message, node.start, node.end)
    for name in _USUAL_INPUTS:
        if name in used:
            return name
    for name, node in used.items():
        if len(name) == 2 and name[1] in _USUAL_INPUTS:
            message = f"{name} is read as one name, so there is no input. Write {'*'.join(name)}."
            raise FormulaError(message, node.start, node.end)
    message = "The equation has no input. Call it x, or begin with its name, as in f(w) = a*w."
    raise FormulaError(message, 0, len(equation.text))


def _several_inputs(
    equation: Equation, used: dict[str, Name], spellings: dict[str, int], count: int
) -> dict[str, int]:
    declared = declared_inputs(equation.text)
    if len(declared) == count:
        spellings = {name: i for i, name in enumerate(declared)} | spellings
    inputs = {name: spellings[name] for name in used if name in spellings}
    advice = f"There are {count} inputs: call them x1, x2, … or by their columns' names."
    if "x" in used and "x" not in inputs:
        raise FormulaError(advice, used["x"].start, used["x"].end)
    if not inputs:
        raise FitError(f"The equation uses no input. {advice}")
    return inputs


def _looks_like_a_product(name: str) -> bool:
    return len(name) == 2 and name[1] == "x" and name not in ("dx", "Δx")


def _naming_notices(
    equation: Equation,
    parameters: tuple[str, ...],
    variables: tuple[str, ...],
    spellings: dict[str, int],
) -> tuple[str, ...]:
    found = []
    if equation.variable is not None and equation.variable not in variables:
        found.append(f"{equation.variable} cannot be the input; it is {', '.join(variables)}.")
    for name in parameters:
        if name == "e" and "d" not in parameters:
            found.append("e is fitted as a parameter. For Euler's number, write exp(1).")
        elif name in spellings and name != "x1":
            found.append(f"{name} is fitted as a parameter; the input is {variables[0]}.")
        elif _looks_like_a_product(name):
            found.append(f"{name} is fitted as one parameter. For a product, write {name[0]}*x.")
    if unused := [p.name for p in equation.parameters if p.name not in parameters]:
        found.append(f"Not in the equation's parameters, and so ignored: {', '.join(unused)}.")
    return tuple(found)
