"""The fitted equation as LaTeX that stays within the page."""

import re
import unicodedata

from app.io.export.listing import Listing
from app.report.typeset import GREEK
from core.formula import FUNCTIONS, Binary, Expression, Name, fold
from core.formula.printing import Style, format_formula
from core.formula.tree import with_children

_LINE = 58  # digits that fit across the article class's page, beside “= +”
# Text with about as many characters as the typeset formula is digits wide.
_WIDTHS = Style(
    lambda value: repr(value).removesuffix(".0").replace("e", "×10^"),
    lambda name: "0" * round(sum(1.6 if c.isupper() or c in "mw" else 1.1 for c in name)),
    {"abs": "|{}|"},
    times="··",
)


def as_latex(formula: Listing) -> str:
    operators = {"log": "ln", "log10": "log_{10}", "log2": "log_{2}", "step": "operatorname{H}"}
    operators |= {name: f"arc{name[1:]}" for name in ("asin", "acos", "atan")}
    operators |= {
        name: f"operatorname{{{name}}}" for name in ("asinh", "acosh", "erf", "erfc", "fmod")
    }
    calls = {
        name: "\\"
        + operators.get(name, name).replace("{", "{{").replace("}", "}}")
        + r"\left({}\right)"
        for name in FUNCTIONS
    } | {"sqrt": r"\sqrt{{{}}}", "abs": r"\left|{}\right|"}
    style = Style(
        _latex_number,
        _latex_name,
        calls,
        power="{}^{{{}}}",
        quotient=r"\frac{{{}}}{{{}}}",
        times=r" \cdot ",
        brackets=r"\left({}\right)",
    )
    parts = _Parts(formula)
    terms = [f"{sign} {_grouped(sign, parts.narrowed(t), style)}" for sign, t in formula.terms]
    total = " \\\\\n  &\\quad ".join(terms or ["0"]).removeprefix("+ ")
    definitions = {name: parts.narrowed(value) for name, value in formula.definitions.items()}
    rows = [r"p &= \frac{1}{1 + e^{-y}}"] if formula.classes else []
    rows.append(f"y &= {total}")
    for name, value in (parts.named | definitions).items():
        rows.append(f"{_latex_name(name)} &= {format_formula(value, style)}")
    body = " \\\\\n  ".join(rows)
    comments = "".join(f"% {line}\n" for line in formula.remarks)
    return f"{comments}{{\\allowdisplaybreaks\n\\begin{{align*}}\n  {body}\n\\end{{align*}}}}"


class _Parts:
    """Names the parts of a formula that is too wide, since a bracket or fraction cannot break."""

    def __init__(self, formula: Listing) -> None:
        self.named: dict[str, Expression] = {}
        self._room = _LINE - max(_width(Name(name)) for name in ("s1", *formula.definitions))
        self._stem = "s"
        while any(name.rstrip("0123456789") == self._stem for name in formula.definitions):
            self._stem += "s"

    def narrowed(self, expression: Expression) -> Expression:
        return fold(expression, self._narrowed)

    def _narrowed(self, node: Expression, inner: list[Expression]) -> Expression:
        for index in sorted(range(len(inner)), key=lambda index: -_width(inner[index])):
            too_wide = _width(with_children(node, inner)) > self._room
            if too_wide and not isinstance(inner[index], Name):
                name = f"{self._stem}{len(self.named) + 1}"
                self.named[name], inner[index] = inner[index], Name(name)
        return with_children(node, inner)


def _width(expression: Expression) -> int:
    return len(format_formula(expression, _WIDTHS))


def _grouped(sign: str, term: Expression, style: Style) -> str:
    is_sum = isinstance(term, Binary) and term.operator in "+-"
    text = format_formula(term, style)
    return style.brackets.format(text) if is_sum and sign == "-" else text


def _latex_number(value: float) -> str:
    digits, _, exponent = repr(value).removesuffix(".0").partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def _latex_name(name: str) -> str:
    stem = re.sub(r"[0-9]+(_[0-9]+)?$", "", name)
    subscript = f"_{{{name[len(stem) :].replace('_', ',')}}}" if stem != name else ""
    for spelled, letter in GREEK.items():
        if stem in (spelled, letter):
            return f"\\{spelled}{subscript}"
    escaped = stem.replace("_", r"\_")
    if not stem.isascii():  # pdfLaTeX knows few other letters, so they go by their Unicode names
        escaped = re.sub(
            r"[^\x00-\x7f]",
            lambda c: unicodedata.name(c[0], "?").split(" LETTER ")[-1].title().replace(" ", ""),
            escaped,
        )
    return (escaped if len(stem) == 1 else rf"\mathrm{{{escaped}}}") + subscript
