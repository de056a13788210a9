"""The fitted equation as Python, C, an Excel formula or LaTeX, at full precision."""

import json
import keyword
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from app.analysis import Analysis
from app.numbers import short
from app.project import Project
from app.typeset import GREEK
from core.errors import BasisFitError
from core.formula import (
    CONSTANTS,
    FUNCTIONS,
    Binary,
    Expression,
    Name,
    Negate,
    Number,
    parse_formula,
    substitute,
)
from core.formula.printing import Style, format_formula
from core.span import symbols

_EXCEL_LENGTH = 8192
_EXCEL_1970 = 25569  # Excel's serial number of 1970-01-01


class ExportError(BasisFitError):
    """A fit cannot be written in this form."""


@dataclass(frozen=True)
class _Formula:
    """The sum of `terms`, after `definitions`; for classes, its sigmoid."""

    inputs: tuple[str, ...]
    definitions: dict[str, Expression]
    terms: list[tuple[str, Expression]]  # each with its sign
    classes: bool
    remarks: list[str]
    dated: list[bool] = field(default_factory=list)


def as_code(analysis: Analysis, language: str) -> str:
    fit, project = analysis.fit, analysis.project
    definitions, terms = fit.model.written(fit.coefficients)
    formula = _Formula(
        symbols(project.data.inputs),
        {name: parse_formula(text) for name, text in definitions},
        [("-" if weight < 0 else "+", _weighted(abs(weight), text)) for weight, text in terms],
        project.roles.classes,
        _remarks(analysis),
        [column.kind == "date" for column in project.x_columns],
    )
    return LANGUAGES[language](formula)


def _weighted(weight: float, text: str) -> Expression:
    if text == "1":
        return Number(weight)
    term = parse_formula(text)
    return term if weight == 1 else Binary("*", Number(weight), term)


def _remarks(analysis: Analysis) -> list[str]:
    """Users' text is quoted, with every line break escaped, so that it stays in its comment."""
    project, span = analysis.project, analysis.fit.model.span
    remarks = [f"Data: {_quoted(project.source.table.name)}, {analysis.data.count} points"]
    remarks[0] += f" ({project.edits})" * bool(project.edits)
    remarks.append(
        f"Model: {_quoted(project.choice.describe())}, lambda = {short(analysis.fit.lam)}"
    )
    for index, (symbol, column) in enumerate(
        zip(symbols(span.inputs), project.x_columns, strict=True)
    ):
        days = ", in days since 1970-01-01" * (column.kind == "date")
        limits = f"{span.least[index]:.15g} to {span.greatest[index]:.15g}"
        remarks.append(f"{symbol} is {_quoted(column.title)}{days}; fitted from {limits}")
    return [*remarks, f"The result is {_result(project)}"]


def _result(project: Project) -> str:
    title = _quoted(project.y_column.title)
    return (
        f"the probability that {title} is {_quoted(project.labels[1])}"
        if project.roles.classes
        else title
    )


def _quoted(text: str) -> str:
    return json.dumps("".join(c if c.isprintable() else " " for c in text), ensure_ascii=False)


def _identifiers(formula: _Formula) -> Callable[[str], str]:
    """Names that neither language reserves. A letter, with or without digits, stays as it is."""
    safe = {name: name for name in formula.inputs}
    for index, name in enumerate(formula.definitions):
        plain = name.isascii() and not keyword.iskeyword(name)
        brief = plain and name != "y" and (len(name) == 1 or name[1:].isdecimal())
        safe[name] = name if brief else f"p_{name}" if name.isascii() else f"p{index}_"
    return lambda name: safe[name] if name in safe else repr(CONSTANTS[name])


def _python(formula: _Formula) -> str:
    calls = {name: f"np.{function.__name__}({{}})" for name, function in FUNCTIONS.items()}
    calls["step"] = "np.heaviside({}, 1.0)"
    style = Style(repr, _identifiers(formula), calls, power="{}**{}")
    inputs = ", ".join(formula.inputs)
    body = [
        *(f"{x} = np.asarray({x}, dtype=float)" for x in formula.inputs),
        *(f"{style.name(n)} = {format_formula(e, style)}" for n, e in formula.definitions.items()),
        f"y = np.zeros(np.broadcast({inputs}).shape)",
        *(f"y {sign}= {format_formula(term, style)}" for sign, term in formula.terms),
        "return np.exp(-np.logaddexp(0.0, -y))" if formula.classes else "return y[()]",
    ]
    head = ['"""A fit made by BasisFit."""', "", *(f"# {line}" for line in formula.remarks)]
    return "\n".join(
        [*head, "", "import numpy as np", "", "", f"def predict({inputs}):", *_indented(body)]
    )


def _c(formula: _Formula) -> str:
    calls = {name: f"{'f' * (name in ('abs', 'min', 'max'))}{name}({{}})" for name in FUNCTIONS}
    calls["step"] = "({} >= 0.0 ? 1.0 : 0.0)"
    style = Style(repr, _identifiers(formula), calls, power="pow({}, {})")
    body = [
        *(
            f"const double {style.name(name)} = {format_formula(value, style)};"
            for name, value in formula.definitions.items()
        ),
        "double y = 0.0;",
        *(f"y {sign}= {format_formula(term, style)};" for sign, term in formula.terms),
        "return 1.0/(1.0 + exp(-y));" if formula.classes else "return y;",
    ]
    head = [f"// {line}" for line in ("A fit made by BasisFit.", *formula.remarks)]
    signature = f"double predict({', '.join(f'double {x}' for x in formula.inputs)})"
    return "\n".join([*head, "", "#include <math.h>", "", signature, "{", *_indented(body), "}"])


def _excel(formula: _Formula) -> str:
    """The inputs are in A2, B2 and so on."""
    known: dict[str, Expression] = {}
    for index, (x, dated) in enumerate(zip(formula.inputs, formula.dated, strict=True)):
        cell = Name(f"{_column_letters(index)}2")
        known[x] = Binary("-", cell, Number(_EXCEL_1970)) if dated else cell
    for name, value in formula.definitions.items():
        known[name] = substitute(value, known)
    calls = {name: f"{name.upper()}({{}})" for name in FUNCTIONS}
    calls |= {"log": "LN({})", "log2": "LOG({},2)", "step": "IF({}>=0,1,0)"}
    constants = {"pi": "PI()", "e": "EXP(1)"}
    # In Excel a leading minus binds tighter than a power: -x^2 is (-x)^2.
    style = Style(name=lambda n: constants.get(n, n), calls=calls, negation="-({})")
    total = format_formula(substitute(_total(formula), known), style).replace(" ", "")
    text = f"=1/(1+EXP(-MAX({total},-700)))" if formula.classes else f"={total}"
    if len(text) > _EXCEL_LENGTH:
        raise ExportError(
            f"This fit needs a formula of {len(text):,} characters, and Excel takes "
            f"{_EXCEL_LENGTH:,}. Lower the count, or export the curve as CSV."
        )
    return text


def _latex(formula: _Formula) -> str:
    operators = {"log": "ln", "log10": "log_{10}", "log2": "log_{2}", "step": "operatorname{H}"}
    operators |= {name: f"arc{name[1:]}" for name in ("asin", "acos", "atan")}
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
    terms = [f"{sign} {_grouped(sign, term, style)}" for sign, term in formula.terms] or ["0"]
    total = " \\\\\n  &\\quad ".join(terms).removeprefix("+ ")
    rows = [r"p &= \frac{1}{1 + e^{-y}}"] * formula.classes + [f"y &= {total}"]
    rows += [
        f"{_latex_name(n)} &= {format_formula(e, style)}" for n, e in formula.definitions.items()
    ]
    body = " \\\\\n  ".join(rows)
    comments = "".join(f"% {line}\n" for line in formula.remarks)
    return f"{comments}\\begin{{align*}}\n  {body}\n\\end{{align*}}"


LANGUAGES: dict[str, Callable[[_Formula], str]] = {
    "python": _python,
    "c": _c,
    "excel": _excel,
    "latex": _latex,
}


def _total(formula: _Formula) -> Expression:
    total: Expression | None = None
    for sign, term in formula.terms:
        if total is None:
            total = Negate(term) if sign == "-" else term
        else:
            total = Binary("-" if sign == "-" else "+", total, term)
    return total or Number(0.0)


def _grouped(sign: str, term: Expression, style: Style) -> str:
    is_sum = isinstance(term, Binary) and term.operator in "+-"
    text = format_formula(term, style)
    return style.brackets.format(text) if is_sum and sign == "-" else text


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _column_letters(index: int) -> str:
    return (_column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _latex_number(value: float) -> str:
    digits, _, exponent = repr(value).removesuffix(".0").partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits


def _latex_name(name: str) -> str:
    stem = name.rstrip("0123456789")
    subscript = f"_{{{name[len(stem) :]}}}" if stem != name else ""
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
