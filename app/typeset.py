"""A fit's equation and terms, as plain text to read."""

import numpy as np

from app.analysis import Analysis
from app.numbers import short, to_place
from core.arrays import Floats
from core.bases import Polynomial
from core.model import BIAS, LinearModel
from core.span import Span, symbols

_MOST_SPELLED_TERMS = 11
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TOLERATED_MISS = 1e-3  # of the curve's range: under a pixel


def subscripted(text: str) -> str:
    return text.translate(_SUBSCRIPTS)


def weight_names(analysis: Analysis) -> list[str]:
    """w₀, w₁, …; an equation's parameters have names of their own."""
    model = analysis.fit.model
    if not isinstance(model, LinearModel):
        return model.terms
    return [subscripted(f"w{j + (not model.bias)}") for j in range(model.size)]


def equation_lines(analysis: Analysis) -> list[str]:
    """The equation, then any definitions that it needs."""
    model, classes = analysis.fit.model, analysis.project.roles.classes
    if not isinstance(model, LinearModel):
        return ["y = " + analysis.project.choice.describe().split("=")[-1].strip()]
    definitions: list[str] = []
    if isinstance(model.basis, Polynomial) and model.size <= _MOST_SPELLED_TERMS:
        right, definitions = _polynomial(model, model.basis, analysis)
    elif model.size == model.bias:
        right = "w₀" if model.bias else "0"
    else:
        general = model.basis.formula if model.span.inputs == 1 else "Σ wⱼ φⱼ(x₁, x₂, …)"
        right = "w₀ + " * model.bias + general.replace(
            ", …", "" if model.span.inputs == 2 else ", …"
        )
    return [f"p = σ({right})" if classes else f"y = {right}", *definitions]


def _polynomial(model: LinearModel, basis: Polynomial, analysis: Analysis) -> tuple[str, list[str]]:
    """In plain powers if a few digits of them give the curve; else in the centred form."""
    fit, span = analysis.fit, model.span
    x = np.column_stack([span.probe[:, :: span.probe.shape[1] // 32 + 1], span.low, span.high])
    design = model.design(x)
    curve = fit.coefficients @ design
    allowed = _TOLERATED_MISS * (np.ptp(curve) or np.abs(curve).max())
    forms = (
        ("x", fit.weights, model.change("plain", "solve"), range(4, 7)),
        (
            "z",
            model.shown_weights(fit.coefficients),
            model.change("centred", "solve"),
            range(4, 18),
        ),
    )
    for letter, weights, to_solve, tried in forms:
        for digits in tried:
            rounded = np.array([float(f"{weight:.{digits}g}") for weight in weights])
            with np.errstate(over="ignore", invalid="ignore"):
                close = np.abs(to_solve @ rounded @ design - curve).max() <= allowed
            if close or digits == 17:
                names = [BIAS] * model.bias + basis.term_names(span, letter)
                return _sum(weights, names, digits), _centring(span) if letter == "z" else []
    raise AssertionError("17 digits are always accepted")


def _sum(weights: Floats, names: list[str], digits: int) -> str:
    """Spaces inside a term do not break, so that a long sum wraps between terms."""
    text = ""
    for weight, name in zip(weights.tolist(), names, strict=True):
        term = short(abs(weight), digits) + ("" if name == BIAS else f"\u00a0{name}")
        sign = (" −\u00a0" if weight < 0 else " +\u00a0") if text else "−" * (weight < 0)
        text += sign + term if weight else ""
    return text or "0"


def _centring(span: Span) -> list[str]:
    lines = []
    for z, x, mean, sd in zip(
        symbols(span.inputs, "z"), symbols(span.inputs), span.mean, span.sd, strict=True
    ):
        offset = to_place(abs(mean), sd * 1e-5)
        offset = offset.rstrip("0").rstrip(".") if "." in offset and "e" not in offset else offset
        top = f"({subscripted(x)} {'−' if mean > 0 else '+'} {offset})" if mean else subscripted(x)
        lines.append(f"{subscripted(z)} = {top} / {short(sd, 6)}")
    return lines
