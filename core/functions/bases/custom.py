"""Basis functions that the user types."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from core.data.domain import Domain
from core.data.points import LARGEST_VALUE
from core.formula import FormulaError, Program, format_formula, input_spellings, parse_terms
from core.formula.inputs import symbols
from core.formula.tree import Call, Expression, Name, Number, names_in, substitute
from core.functions.bases.basis import MOST_FEATURES, Basis, Form, SymbolicForm, number, shifted
from core.numerics.arrays import Floats, Mask
from core.numerics.caching import cached_on_data
lazy from core.formula.calculus import rounding_error

_LEAST_SCALE = 1e8  # a term's scale is at least this many times its rounding error

_parsed = lru_cache(maxsize=16)(parse_terms)


@dataclass(frozen=True)
class Custom(Basis):
    name = "custom"
    label = "Custom"
    formula = "Σ wⱼ φⱼ(x)"
    default_lambda = 0.0
    most_inputs = MOST_FEATURES
    standardised = has_fixed_terms = True

    terms: str = "x, x^2"

    def __post_init__(self) -> None:
        _parsed(self.terms)

    def size(self, inputs: int) -> int:
        return len(_parsed(self.terms))

    def term_names(self, domain: Domain) -> list[str]:
        return [term.text for term in _parsed(self.terms)]

    def check_names(self, names: tuple[str, ...]) -> None:
        super().check_names(names)
        _resolved(self.terms, names)

    def defined(self, x: Floats, names: tuple[str, ...]) -> Mask:
        return np.asarray(_usable(_plain_values(self.terms, x, names)).all(axis=0))

    def shown_values(self, x: Floats, domain: Domain) -> Floats:
        values = _plain_values(self.terms, x, domain.names)
        values[np.isinf(values)] = np.nan  # unlike infinity, NaN sums without a warning
        return values

    def values(self, x: Floats, domain: Domain) -> Floats:
        centres, scales, _ = _statistics(domain, self.terms)
        with np.errstate(over="ignore"):  # far outside the data
            return (self.shown_values(x, domain) - centres[:, None]) / scales[:, None]

    def change(self, source: Form, target: Form, domain: Domain) -> Floats:
        centres, scales, _ = _statistics(domain, self.terms)
        matrix = np.eye(len(scales) + 1)
        if source == "solve" != target:
            matrix[0, 1:], matrix[1:, 1:] = -centres / scales, np.diag(1 / scales)
        elif target == "solve" != source:
            matrix[0, 1:], matrix[1:, 1:] = centres, np.diag(scales)
        return matrix

    def rounding(self, domain: Domain) -> Floats:
        _, scales, rounding = _statistics(domain, self.terms)
        return rounding / scales

    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        terms = map(format_formula, _resolved(self.terms, domain.names)[0])
        return SymbolicForm([], list(zip(weights.tolist(), terms, strict=True)))

    def symbolic_as_solved(self, weights: Floats, domain: Domain) -> SymbolicForm:
        centres, scales, _ = _statistics(domain, self.terms)
        parts = zip(self.symbolic(weights, domain).terms, centres, scales, strict=True)
        return SymbolicForm(
            [], [(w, f"{shifted(f'({t})', c)}/{number(s)}") for (w, t), c, s in parts]
        )


class _TermStatistics(NamedTuple):
    centres: Floats
    scales: Floats
    rounding: Floats


@lru_cache(maxsize=16)
def _resolved(text: str, names: tuple[str, ...]) -> tuple[list[Expression], Program]:
    """The terms with their inputs renamed to x, or x1, x2, …, and their compiled program."""
    inputs = symbols(len(names))
    meanings: dict[str, Expression] = {"e": Call("exp", (Number(1.0),))}
    meanings |= {name: Name(inputs[index]) for name, index in input_spellings(names).items()}
    for term in _parsed(text):
        for name, node in names_in(term.expression).items():
            if name not in meanings:
                raise FormulaError(
                    f"{name} is not an input. Terms may use {', '.join(inputs)} or a column's "
                    "name; to fit a parameter, use an equation.",
                    node.start,
                    node.end,
                )
    terms = [substitute(term.expression, meanings) for term in _parsed(text)]
    return terms, Program(terms)


def _plain_values(text: str, x: Floats, names: tuple[str, ...]) -> Floats:
    return _resolved(text, names)[1].stacked(_inputs(x), x.shape[1])


def _inputs(x: Floats) -> dict[str, Floats]:
    return dict(zip(symbols(len(x)), x, strict=True))


def _usable(values: Floats) -> Mask:
    return np.abs(values) < LARGEST_VALUE


@cached_on_data(8)
def _statistics(domain: Domain, text: str) -> _TermStatistics:
    x = domain.probe
    if domain.inputs == 1:  # a steep term is greatest at an end, which the probe may miss
        x = np.column_stack([x, domain.least, domain.greatest])
    terms, values = _resolved(text, domain.names)[0], _plain_values(text, x, domain.names)
    centres, scales, rounding = np.zeros((3, len(terms)))
    for j, (term, row) in enumerate(zip(terms, values, strict=True)):
        usable = _usable(row)
        if usable.any():
            errors = np.broadcast_to(rounding_error(term, _inputs(x)), row.shape)
            centres[j] = row[usable].mean() if domain.bias else 0.0
            rounding[j] = _root_mean_square(errors[usable])
            scales[j] = _root_mean_square(row[usable] - centres[j])
    scales = np.maximum(scales, _LEAST_SCALE * rounding)
    return _TermStatistics(centres, np.where(scales > 1 / LARGEST_VALUE, scales, 1.0), rounding)


def _root_mean_square(values: Floats) -> float:
    return float(np.hypot.reduce(values, initial=0.0) / len(values) ** 0.5)
