"""The fitted equation as one Excel formula.

Excel has no local names and no infinity, and reads only 15 digits of a number.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from app.io.export.listing import ExportError, Listing
from core.formula import FUNCTIONS, Binary, Call, Expression, Number, evaluate, fold, substitute
from core.formula.evaluation import operation
from core.formula.printing import Style, format_formula
from core.formula.tree import with_children

_MOST_CHARACTERS = 8192
_SERIAL_1970 = 25569  # Excel's serial number of 1970-01-01
_DIGITS_SHARE = 0.01  # of the tolerance: what rounding to 15 digits may lose at the probe
_HUGE = "9E+307"  # stands for infinity

# Operations that give ±_HUGE where IEEE arithmetic gives ±∞. Other errors stay errors.
_SATURATING = {
    "+": "IFERROR({1}+{2},SIGN({1}/2+{2}/2)*∞)",
    "-": "IFERROR({1}-{2},SIGN({1}/2-{2}/2)*∞)",
    "*": "IFERROR({1}*{2},SIGN({1})*SIGN({2})*∞)",
    "/": "IFERROR({1}/{2},IF({2}<0,-∞,∞)/SIGN({1}))",
    "^": "IFERROR(IF(ABS({1})<∞,{1}^{2},NA()),"
    "IF({2}=0,1,IF({1}<0,(-1)^{2},1)*IF((ABS({1})>1)=({2}>0),∞,0)))",
    "exp": "IFERROR(EXP({0}),SIGN({0})*∞)",
    "sinh": "IFERROR(SINH({0}),SIGN({0})*∞)",
    "cosh": "IFERROR(COSH({0}),SIGN({0})^2*∞)",
    "log": "IF({0}=0,-∞,IF({0}<∞,LN({0}),∞))",
    "log10": "IF({0}=0,-∞,IF({0}<∞,LOG10({0}),∞))",
    "log2": "IF({0}=0,-∞,IF({0}<∞,LOG({0},2),∞))",
}
_FINITE_AT_INFINITY = ("exp", "atan", "tanh", "erf", "erfc", "min", "max", "step")


class _Part(NamedTuple):
    plain: Expression  # an error where the value is infinite
    saturated: Expression  # the same object, if the value cannot be infinite
    constant: float  # NaN if it varies


def as_excel(formula: Listing) -> str:
    """The inputs are in A2, B2 and so on."""
    known: dict[str, Expression] = {}
    for name, value in (formula.definitions | formula.closed_forms).items():
        known[name] = substitute(value, known)
    total = substitute(formula.total, known)
    names = {"pi": "PI()", "e": "EXP(1)"}
    for index, (x, dated) in enumerate(zip(formula.inputs, formula.dated, strict=True)):
        cell = f"{_column_letters(index)}2"
        names[x] = f"({cell}-{_SERIAL_1970})" if dated else cell
    calls = {name: f"{name.upper()}({{}})" for name in FUNCTIONS}
    calls |= {"log": "LN({})", "log2": "LOG({},2)", "step": "IF({}>=0,1,0)"}
    calls["fmod"] = "(SIGN({1})*MOD(ABS({1}),ABS({2})))"
    calls |= {f"saturating {name}": text.replace("∞", _HUGE) for name, text in _SATURATING.items()}
    number = _rounded if _survives_rounding(total, formula) else _exact
    # In Excel a leading minus binds tighter than a power: -x^2 is (-x)^2.
    style = Style(number, names.__getitem__, calls, negation="-({})", checked=_short_enough)
    text = format_formula(fold(total, _guarded).plain, style)
    return _short_enough(f"=1/(1+EXP(-MAX({text},-700)))" if formula.classes else f"={text}")


def _short_enough(text: str) -> str:
    text = text.replace(" ", "")
    if len(text) > _MOST_CHARACTERS:
        raise ExportError(
            f"This fit needs a formula of {len(text):,} characters or more, and Excel takes "
            f"{_MOST_CHARACTERS:,}. Lower the count, or export the curve as CSV."
        )
    return text


def _rounded(value: float) -> str:
    return f"{value:.15g}"


def _exact(value: float) -> str:
    """As a sum of two numbers, if 15 digits do not hold it."""
    rest = value - float(_rounded(value))
    return f"({_rounded(value)}{rest:+.3g})" if rest else _rounded(value)


def _survives_rounding(total: Expression, formula: Listing) -> bool:
    def rounded(node: Expression, new: list[Expression]) -> Expression:
        return (
            Number(float(_rounded(node.value)))
            if isinstance(node, Number)
            else with_children(node, new)
        )

    inputs = dict(zip(formula.inputs, formula.probe, strict=True))
    exact, near = evaluate(total, inputs), evaluate(fold(total, rounded), inputs)
    return np.allclose(near, exact, 0, _DIGITS_SHARE * formula.tolerance, equal_nan=True)


def _guarded(node: Expression, inner: list[_Part]) -> _Part:
    """Saturate only beneath an operation that can make a finite value of an infinite one."""
    if not inner:
        return _Part(node, node, node.value if isinstance(node, Number) else math.nan)
    name = node.operator if isinstance(node, Binary) else getattr(node, "function", "")
    last = inner[-1].constant
    with np.errstate(all="ignore"):
        constant = float(operation(node)(*(np.float64(part.constant) for part in inner)))
    infinite = [part.saturated is not part.plain for part in inner]
    arguments = tuple(part.saturated for part in inner)
    saturated = with_children(node, arguments)
    overflows = {
        "+": all(infinite),
        "-": all(infinite),
        "*": any(infinite),
        "/": any(infinite) or not abs(last) > 0,
        "^": any(infinite) or not 0 < last <= 2,
    }.get(name, name in _SATURATING)
    # x^0 is constant too, but Excel has no 0^0.
    if overflows and (not math.isfinite(constant) or (name, last) == ("^", 0)):
        saturated = Call(f"saturating {name}", arguments)
    elif not any(infinite):
        return _Part(saturated, saturated, constant)
    if name == "^" and not last > 0 and (any(infinite) or not (last < 0 or inner[0].constant > 0)):
        return _Part(replace(saturated), saturated, constant)  # ∞^-1, 2^-∞ and 0^0 are finite
    operands = [part.plain for part in inner]
    if name == "/" or name in _FINITE_AT_INFINITY:
        start = int(name == "/")
        operands[start:] = arguments[start:]
    return _Part(with_children(node, operands), saturated, constant)


def _column_letters(index: int) -> str:
    return (_column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
