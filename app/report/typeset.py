"""A fit's equation and terms, as plain text to read."""

import re
import unicodedata

import numpy as np

from app.pipeline import Analysis
from app.report.noise import found_noise
from app.report.numbers import interval_text, percent, short, to_error, to_place, with_error
from core.data.domain import Domain
from core.formula import parse_formula
from core.formula.inputs import symbols
from core.formula.tree import summands
from core.functions.bases import Custom, Polynomial
from core.functions.bases.basis import Form
from core.functions.bases.polynomial import SUBSCRIPTS, SUPERSCRIPTS
from core.functions.predictor import BIAS, Fit, LinearPredictor
from core.numerics.arrays import Floats
from core.numerics.caching import cached_on_data

_MOST_SPELLED_TERMS = 11
_MOST_PLAIN_DIGITS, _MOST_DIGITS = 6, 17
_TOLERATED_MISS = 1e-3  # of the curve's range: under a pixel
GREEK = {
    spelled.capitalize() if letter.isupper() else spelled: letter
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
    for spelled in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}


def subscripted(text: str) -> str:
    return text.translate(SUBSCRIPTS)


def shown_form(analysis: Analysis) -> Form:
    """The form of the equation, the weights table and the basis plot alike.

    It is plain, but for a scaled polynomial so far from zero that its powers of x cancel, or
    under a penalty that removes powers of z, which the powers of x would hide.
    """
    function, domain = analysis.model.function, analysis.fit.predictor.domain
    if isinstance(function, Polynomial) and function.count > 1 and analysis.model.scale:
        if analysis.model.penalty.is_sparse and analysis.lam and domain.bias:
            return "centred"
        far = (np.maximum(domain.least, -domain.greatest) > domain.greatest - domain.least).any()
        if far and _digits_needed(analysis.fit, "plain") > _MOST_PLAIN_DIGITS:
            return "centred"
    return "plain"


def equation_lines(analysis: Analysis) -> list[str]:
    """The equation, then any definitions that it needs."""
    predictor, project = analysis.fit.predictor, analysis.project
    if not isinstance(predictor, LinearPredictor):
        return ["y = " + readable(project.spec.function.describe().split("=")[-1])]
    basis, form = predictor.basis, shown_form(analysis)
    letter, definitions = ("z", centring(predictor.domain)) if form == "centred" else ("x", [])
    few = isinstance(basis, Polynomial | Custom) and 0 < predictor.size <= _MOST_SPELLED_TERMS
    if few and (digits := _digits_needed(analysis.fit, form)) <= _MOST_DIGITS:
        names = predictor.terms_in(form)
        if isinstance(basis, Custom):
            names = [t if t == BIAS else readable(f"({t})" if _is_a_sum(t) else t) for t in names]
        right = _sum(analysis.estimates(form)[0], names, digits)
    elif predictor.size == predictor.bias:
        right = "w₀" if predictor.bias else "0"
    else:
        inputs = [*map(subscripted, symbols(predictor.domain.inputs, letter))]
        listed = ", ".join(inputs if len(inputs) <= 3 else [*inputs[:3], "…"])
        single = basis.formula.replace("xʲ", f"{letter}ʲ")
        right = single if len(inputs) == 1 else f"Σ wⱼ φⱼ({listed})"
        right = f"w₀ + {right}" if predictor.bias else right
    if predictor.domain.inputs > 1 and project.names != symbols(predictor.domain.inputs):
        named = (
            f"{subscripted(x)}\u00a0=\u00a0{name[:24]}"
            for x, name in zip(symbols(predictor.domain.inputs), project.names[:12], strict=False)
        )
        definitions.append(", ".join(named))
    return [f"p = σ({right})" if project.labels else f"y = {right}", *definitions]


def parameter_lines(analysis: Analysis) -> list[str]:
    """An equation's fitted values; the weights of a basis are too many to list."""
    if isinstance(analysis.fit.predictor, LinearPredictor):
        return []
    if found_noise(analysis):  # the standard errors would mislead
        named = zip(
            analysis.terms, analysis.weights.tolist(), analysis.intervals.tolist(), strict=True
        )
        return [
            f"{readable(name)} = {to_error(value, (high - low) / 4)} "
            f"({percent(analysis.level)}: {interval_text(low, high, value)})"
            for name, value, (low, high) in named
        ]
    rows = zip(analysis.fit.predictor.terms, analysis.fit.weights, analysis.std_errors, strict=True)
    return [f"{readable(name)} = {with_error(value, error)}" for name, value, error in rows]


def readable(formula: str) -> str:
    """Typed text with the signs of print: a·exp(−x²/τ)."""
    text = re.sub(
        r"(?:\^|\*\*)\s*(\d+)(?![\d.^eE])", lambda m: m[1].translate(SUPERSCRIPTS), formula
    )
    text = re.sub(
        r"\b[^\W\d_]+(?=\d*\b)", lambda m: GREEK.get(m[0], m[0]), text.strip().replace("**", "^")
    )
    return re.sub(r"(?<!\d[eE])-", "−", re.sub(r"\s*\*\s*", "·", text))


def _is_a_sum(term: str) -> bool:
    tree = parse_formula(term)
    return len(summands(tree)) > 1 or term.lstrip()[:1] in "-−0123456789."


@cached_on_data(2)
def _digits_needed(fit: Fit, form: Form) -> int:
    """The fewest with which the weights give the curve; over _MOST_DIGITS if none do."""
    predictor, probe = fit.predictor, fit.predictor.domain.probe
    assert isinstance(predictor, LinearPredictor)
    weights = fit.weights if form == "plain" else predictor.weights(fit.coefficients, form)
    design = predictor.design(probe[:, :: probe.shape[1] // 32 + 1])
    curve, to_solve = fit.coefficients @ design, predictor.change(form, "solve")
    allowed = _TOLERATED_MISS * (np.ptp(curve) or np.abs(curve).max())
    for digits in range(4, _MOST_DIGITS + 1):
        rounded = np.array([float(f"{weight:.{digits}g}") for weight in weights])
        with np.errstate(over="ignore", invalid="ignore"):
            if np.abs(to_solve @ rounded @ design - curve).max() <= allowed:
                return digits
    return _MOST_DIGITS + 1


def _sum(weights: Floats, names: list[str], digits: int) -> str:
    """Spaces inside a term do not break, so that a long sum wraps between terms."""
    text = ""
    for weight, name in zip(weights.tolist(), names, strict=True):
        term = short(abs(weight), digits) + ("" if name == BIAS else f"\u00a0{name}")
        sign = (" −\u00a0" if weight < 0 else " +\u00a0") if text else ("−" if weight < 0 else "")
        text += sign + term if weight else ""
    return text or "0"


def centring(domain: Domain) -> list[str]:
    lines = []
    for z, x, mean, sd in zip(
        symbols(domain.inputs, "z"), symbols(domain.inputs), domain.mean, domain.sd, strict=True
    ):
        offset = to_place(abs(mean), sd * 1e-5)
        offset = offset.rstrip("0").rstrip(".") if "." in offset and "e" not in offset else offset
        top = f"({subscripted(x)} {'−' if mean > 0 else '+'} {offset})" if mean else subscripted(x)
        lines.append(f"{subscripted(z)} = {top} / {short(sd, 6)}")
    return lines
