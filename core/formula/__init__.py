"""Formulas: parsed into an expression tree, then evaluated, differentiated or printed."""

from core.formula.inputs import input_spellings
from core.formula.parser import declared_inputs, declared_result, parse_formula, parse_terms
from core.formula.tree import (
    Binary,
    Call,
    Expression,
    Name,
    Negate,
    Number,
    fold,
    names_in,
    substitute,
)
lazy from core.formula.calculus import derivative, rounding_error
lazy from core.formula.evaluation import CONSTANTS, FUNCTIONS, Program, evaluate
lazy from core.formula.printing import format_formula
lazy from core.formula.tokens import FormulaError

__all__ = [
    "CONSTANTS",
    "FUNCTIONS",
    "Binary",
    "Call",
    "Expression",
    "FormulaError",
    "Name",
    "Negate",
    "Number",
    "Program",
    "declared_inputs",
    "declared_result",
    "derivative",
    "evaluate",
    "fold",
    "format_formula",
    "input_spellings",
    "names_in",
    "parse_formula",
    "parse_terms",
    "rounding_error",
    "substitute",
]
