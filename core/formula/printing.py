"""Write a tree as text: by default, text that reads back as the same formula."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from core.formula.tree import Binary, Call, Expression, Name, Number, fold

_SUM, _PRODUCT, _POWER, _ATOM = range(4)

_Printed = tuple[str, int]  # the text, and the precedence of its outermost operator


@dataclass(frozen=True)
class Style:
    """How another language spells formulas. The strings are templates for `str.format`.

    A call's template gets the list of arguments, and then each one as an operand.
    """

    number: Callable[[float], str] = lambda value: repr(value).removesuffix(".0")
    name: Callable[[str], str] = str
    calls: Mapping[str, str] = field(default_factory=dict)
    power: str = "{}^{}"
    quotient: str | None = None  # for a language in which a quotient needs no brackets
    times: str = "*"
    negation: str = "-{}"
    brackets: str = "({})"
    checked: Callable[[str], str] = str  # sees the text of each call, and may refuse it


_TYPED = Style()


def format_formula(expression: Expression, style: Style = _TYPED) -> str:
    printed: _Printed = fold(expression, partial(_printed, style))
    return printed[0]


def _printed(style: Style, node: Expression, inner: list[_Printed]) -> _Printed:
    def bracketed(operand: int, precedence: int) -> str:
        text, own = inner[operand]
        return text if own >= precedence else style.brackets.format(text)

    if isinstance(node, Number):
        text = style.number(float(node.value))
        return text, _PRODUCT if text.startswith("-") or " " in text else _ATOM
    if isinstance(node, Name):
        return style.name(node.name), _ATOM
    if isinstance(node, Call):
        template = style.calls.get(node.function, node.function + "({})")
        operands = (bracketed(index, _ATOM) for index in range(len(inner)))
        return style.checked(template.format(", ".join(t for t, _ in inner), *operands)), _ATOM
    if not isinstance(node, Binary):
        return style.negation.format(bracketed(0, _POWER)), _PRODUCT
    if node.operator == "^":
        return style.power.format(bracketed(0, _ATOM), bracketed(1, _ATOM)), _POWER
    if node.operator == "/" and style.quotient:
        return style.quotient.format(inner[0][0], inner[1][0]), _POWER
    if node.operator in "+-":
        return f"{bracketed(0, _SUM)} {node.operator} {bracketed(1, _PRODUCT)}", _SUM
    sign = style.times if node.operator == "*" else "/"
    return bracketed(0, _PRODUCT) + sign + bracketed(1, _POWER), _PRODUCT
