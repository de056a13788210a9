"""The fitted equation as Python, C, an Excel formula or LaTeX, at full precision."""

import json
import re
from collections.abc import Callable

import numpy as np

from app.document.project import Project
from app.io.export.excel import as_excel
from app.io.export.latex import as_latex
from app.io.export.listing import Listing
from app.pipeline import Analysis
from app.report.numbers import short
from core.data.dataset import whole_sample
from core.formula import CONSTANTS, FUNCTIONS, Binary, Expression, Number, parse_formula
from core.formula.inputs import symbols
from core.formula.printing import Style, format_formula
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import EPSILON

_TOLERANCE = 1e-9  # of the range of y
_ROUNDING = 1e-13  # of the largest weight


def as_code(analysis: Analysis, language: str) -> str:
    return _WRITERS[language](listing_of(analysis))


def listing_of(analysis: Analysis) -> Listing:
    fit, project, domain = analysis.fit, analysis.project, analysis.fit.predictor.domain
    definitions, terms, closed_forms = fit.predictor.symbolic(fit.coefficients)
    terms = _without_removed(terms, fit.removed)
    y = whole_sample(analysis.data).y
    tolerance = _TOLERANCE * float(np.ptp(y) or abs(y[0]))
    return Listing(
        symbols(project.data.inputs),
        {name: parse_formula(text) for name, text in definitions},
        [("-" if weight < 0 else "+", _weighted(abs(weight), text)) for weight, text in terms],
        project.roles.classes,
        _remarks(analysis) + _rounding_remarks(analysis, tolerance),
        [column.kind == "date" for column in project.x_columns],
        {name: parse_formula(text) for name, text in closed_forms},
        np.column_stack([domain.probe, domain.least, domain.greatest]),
        tolerance,
    )


def _without_removed(
    terms: list[tuple[float, str]], removed: tuple[int, ...]
) -> list[tuple[float, str]]:
    """A term stays if it has a weight in the form that is written, which may be another."""
    rounding = _ROUNDING * max((abs(weight) for weight, _ in terms), default=0.0)
    return [term for i, term in enumerate(terms) if i not in removed or abs(term[0]) > rounding]


def _weighted(weight: float, text: str) -> Expression:
    if text == "1":
        return Number(weight)
    term = parse_formula(text, limited=False)  # it may be longer than as it was typed
    return term if weight == 1 else Binary("*", Number(weight), term)


def _remarks(analysis: Analysis) -> list[str]:
    """Users' text is quoted, with every line break escaped, so that it stays in its comment."""
    project, domain = analysis.project, analysis.fit.predictor.domain
    remarks = [f"Data: {_quoted(project.source.table.name)}, {analysis.data.count} points"]
    remarks[0] += f" ({project.edits})" if project.edits else ""
    if analysis.groups:
        remarks.append(f"Group: {_quoted(analysis.group_name)} only")
    penalty = f"{analysis.model.penalty.name} " if analysis.lam else ""
    model = _quoted(project.spec.function.describe())
    remarks.append(f"Model: {model}, {penalty}lambda = {short(analysis.lam)}")
    for index, (symbol, column) in enumerate(
        zip(symbols(domain.inputs), project.x_columns, strict=True)
    ):
        days = ", in days since 1970-01-01" if column.kind == "date" else ""
        limits = f"{domain.least[index]:.15g} to {domain.greatest[index]:.15g}"
        remarks.append(f"{symbol} is {_quoted(column.title)}{days}; fitted from {limits}")
    return [*remarks, f"The result is {_result(project)}"]


def _rounding_remarks(analysis: Analysis, tolerance: float) -> list[str]:
    """A remark, if rounding in the fit's own sum exceeds the tolerance."""
    predictor, sizes = analysis.fit.predictor, np.abs(analysis.fit.coefficients)
    if not isinstance(predictor, LinearPredictor):
        return []
    rounding = EPSILON * (sizes @ np.abs(predictor.design(predictor.domain.probe))).max()
    remark = f"Rounding moves the sum, as in BasisFit itself, by about {rounding:.0e}"
    return [remark] if rounding > tolerance else []


def _result(project: Project) -> str:
    title = _quoted(project.y_column.title)
    return (
        f"the probability that {title} is {_quoted(project.labels[1])}"
        if project.roles.classes
        else title
    )


def _quoted(text: str) -> str:
    return json.dumps("".join(c if c.isprintable() else " " for c in text), ensure_ascii=False)


def _identifiers(formula: Listing) -> Callable[[str], str]:
    """Names that neither language reserves. A letter, with or without digits, stays as it is."""
    safe = {name: name for name in formula.inputs}
    for index, name in enumerate(formula.definitions):
        brief = name != "y" and re.fullmatch(r"[A-Za-z]([0-9]+(_[0-9]+)?)?", name)
        safe[name] = name if brief else f"p_{name}" if name.isascii() else f"p{index}_"
    return lambda name: safe[name] if name in safe else repr(CONSTANTS[name])


def _python(formula: Listing) -> str:
    calls = {name: f"np.{function.__name__}({{}})" for name, function in FUNCTIONS.items()}
    calls["step"] = "np.heaviside({}, 1.0)"
    calls |= {name: f"np.vectorize(math.{name}, otypes=[float])({{}})" for name in ("erf", "erfc")}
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
    if any("(math." in line for line in body):
        head += ["", "import math"]
    # An infinite part may still give a finite result, as in 1/(1 + exp(x)).
    head += ["", "import numpy as np", "", "", '@np.errstate(over="ignore", divide="ignore")']
    return "\n".join([*head, f"def predict({inputs}):", *_indented(body)])


def _c(formula: Listing) -> str:
    calls = {
        name: f"{'f' if name in ('abs', 'min', 'max') else ''}{name}({{}})" for name in FUNCTIONS
    }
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


_WRITERS: dict[str, Callable[[Listing], str]] = {
    "python": _python,
    "c": _c,
    "excel": as_excel,
    "latex": as_latex,
}


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
