"""A fit's equation and terms, as plain text to read."""

import re
import unicodedata

import numpy as np

from app.analysis import Analysis
from app.numbers import short, to_place, with_error
from core.arrays import Floats
from core.bases import Custom, Polynomial
from core.bases.basis import Form
from core.bases.polynomial import SUBSCRIPTS, SUPERSCRIPTS
from core.formula import parse_formula
from core.formula.tree import summands
from core.model import BIAS, LinearModel
from core.span import Span, symbols

_MOST_SPELLED_TERMS = 11
_MOST_PLAIN_DIGITS = 6
GREEK = {
    spelled.capitalize() if letter.isupper() else spelled: letter
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
    for spelled in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_TOLERATED_MISS = 1e-3  # of the curve's range: under a pixel


def subscripted(text: str) -> str:
    return text.translate(SUBSCRIPTS)


def weight_names(analysis: Analysis) -> list[str]:
    """w₀, w₁, …; an equation's parameters have names of their own."""
    model = analysis.fit.model
    if not isinstance(model, LinearModel):
        return model.terms
    return [subscripted(f"w{j + (not model.bias)}") for j in range(model.size)]


def equation_lines(analysis: Analysis) -> list[str]:
    """The equation, then any definitions that it needs."""
    model, project = analysis.fit.model, analysis.project
    if not isinstance(model, LinearModel):
        return ["y = " + readable(project.choice.describe().split("=")[-1])]
    basis, few = model.basis, model.size <= _MOST_SPELLED_TERMS
    definitions: list[str] = []
    if isinstance(basis, Polynomial) and few:
        right, definitions = _polynomial(model, basis, analysis)
    elif isinstance(basis, Custom) and few:
        names = [t if t == BIAS else readable(f"({t})" if _is_a_sum(t) else t) for t in model.terms]
        right = _sum(
            analysis.fit.weights, names, _digits(analysis, model, "plain", analysis.fit.weights)
        )
    elif model.size == model.bias:
        right = "w₀" if model.bias else "0"
    else:
        inputs = ", ".join(map(subscripted, symbols(model.span.inputs)[:3])) + ", …" * (
            model.span.inputs > 3
        )
        right = "w₀ + " * model.bias + (
            basis.formula if model.span.inputs == 1 else f"Σ wⱼ φⱼ({inputs})"
        )
    if model.span.inputs > 1 and project.names != symbols(model.span.inputs):
        named = (
            f"{subscripted(x)}\u00a0=\u00a0{name[:24]}"
            for x, name in zip(symbols(model.span.inputs), project.names[:12], strict=False)
        )
        definitions.append(", ".join(named))
    return [f"p = σ({right})" if project.roles.classes else f"y = {right}", *definitions]


def parameter_lines(analysis: Analysis) -> list[str]:
    """An equation's fitted values; the weights of a basis are too many to list."""
    if isinstance(analysis.fit.model, LinearModel):
        return []
    rows = zip(analysis.fit.model.terms, analysis.fit.weights, analysis.errors, strict=True)
    return [f"{readable(name)} = {with_error(value, error)}" for name, value, error in rows]


def readable(formula: str) -> str:
    """Typed text with the signs of print: a·exp(−x²/τ)."""
    text = re.sub(
        r"(?:\^|\*\*)\s*(\d+)(?![\d.^eE])", lambda m: m[1].translate(SUPERSCRIPTS), formula
    )
    text = re.sub(r"[^\W\d]\w*", lambda m: GREEK.get(m[0], m[0]), text.strip().replace("**", "^"))
    return re.sub(r"(?<!\d[eE])-", "−", re.sub(r"\s*\*\s*", "·", text))


def _is_a_sum(term: str) -> bool:
    tree = parse_formula(term)
    return len(summands(tree)) > 1 or term.lstrip()[:1] in "-−0123456789."


def _digits(analysis: Analysis, model: LinearModel, form: Form, weights: Floats) -> int:
    """The fewest with which these weights give the curve."""
    span = model.span
    x = span.probe[:, :: span.probe.shape[1] // 32 + 1]
    design, to_solve = model.design(x), model.change(form, "solve")
    curve = analysis.fit.coefficients @ design
    allowed = _TOLERATED_MISS * (np.ptp(curve) or np.abs(curve).max())
    for digits in range(4, 17):
        rounded = np.array([float(f"{weight:.{digits}g}") for weight in weights])
        with np.errstate(over="ignore", invalid="ignore"):
            if np.abs(to_solve @ rounded @ design - curve).max() <= allowed:
                return digits
    return 17


def _polynomial(model: LinearModel, basis: Polynomial, analysis: Analysis) -> tuple[str, list[str]]:
    """In plain powers if a few digits of them give the curve; else in the centred form."""
    span, weights, letter = model.span, analysis.fit.weights, "x"
    digits = _digits(analysis, model, "plain", weights)
    if digits > _MOST_PLAIN_DIGITS:
        weights, letter = model.shown_weights(analysis.fit.coefficients), "z"
        digits = _digits(analysis, model, "centred", weights)
    names = [BIAS] * model.bias + basis.term_names(span, letter)
    return _sum(weights, names, digits), centring(span) if letter == "z" else []


def _sum(weights: Floats, names: list[str], digits: int) -> str:
    """Spaces inside a term do not break, so that a long sum wraps between terms."""
    text = ""
    for weight, name in zip(weights.tolist(), names, strict=True):
        term = short(abs(weight), digits) + ("" if name == BIAS else f"\u00a0{name}")
        sign = (" −\u00a0" if weight < 0 else " +\u00a0") if text else "−" * (weight < 0)
        text += sign + term if weight else ""
    return text or "0"


def centring(span: Span) -> list[str]:
    lines = []
    for z, x, mean, sd in zip(
        symbols(span.inputs, "z"), symbols(span.inputs), span.mean, span.sd, strict=True
    ):
        offset = to_place(abs(mean), sd * 1e-5)
        offset = offset.rstrip("0").rstrip(".") if "." in offset and "e" not in offset else offset
        top = f"({subscripted(x)} {'−' if mean > 0 else '+'} {offset})" if mean else subscripted(x)
        lines.append(f"{subscripted(z)} = {top} / {short(sd, 6)}")
    return lines
