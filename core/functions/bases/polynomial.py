"""Every monomial up to a total degree, solved as Chebyshev polynomials on the data's range.

Without a bias the polynomials must vanish at the origin, so each function is then its first
input times a function of one degree less.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, reduce
from itertools import combinations_with_replacement
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.data.domain import Domain
from core.formula.inputs import symbols
from core.functions.bases.basis import (
    MOST_FEATURES,
    Basis,
    Form,
    SymbolicForm,
    count_setting,
    number,
    shifted,
)
from core.numerics.arrays import Floats, Indices
lazy from core.data.compression import PanelLimits
lazy from core.numerics.double_double import DoubleDouble

MOST_DEGREE = 30
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class _Variable(NamedTuple):
    """t = (x − centre)·gain, with powers or Chebyshev polynomials of t."""

    centre: float
    gain: float
    lead_gain: float  # scales the leading x of a model without a bias
    chebyshev: bool

    def doubles(self, k: int) -> bool:
        """Whether Pₖ₊₁ = 2t·Pₖ − Pₖ₋₁, and not t·Pₖ."""
        return self.chebyshev and k > 0


@dataclass(frozen=True)
class Polynomial(Basis):
    name = "polynomial"
    label = "Polynomial"
    formula = "Σ wⱼ xʲ"
    default_lambda = 0.0
    most_inputs = MOST_FEATURES
    standardised = has_fixed_terms = True

    count: int = count_setting(3, "The degree: the highest power of x.", MOST_DEGREE)

    @property
    def shown_form(self) -> Form:
        return "centred"

    def size(self, inputs: int) -> int:
        return math.comb(self.count + inputs, inputs) - 1

    def title(self) -> str:
        names = ("Constant", "Straight line", "Parabola", "Cubic")
        return names[self.count] if self.count < len(names) else self.describe()

    def describe(self) -> str:
        return f"Polynomial, degree {self.count}" if self.count else "Constant"

    def note(self, name: str, domain: Domain) -> str:
        return "the degree"

    def term_names(self, domain: Domain, letter: str = "x") -> list[str]:
        names = [name.translate(SUBSCRIPTS) for name in symbols(domain.inputs, letter)]
        return [
            "".join(name + (str(k).translate(SUPERSCRIPTS) if k > 1 else "") for name, k in parts)
            for parts in self._factors(names)
        ]

    def values(self, x: Floats, domain: Domain) -> Floats:
        return self._stacked(x, domain, "solve")

    def shown_values(self, x: Floats, domain: Domain) -> Floats:
        return self._stacked(x, domain, "centred")

    def precise_values(self, x: Floats, domain: Domain) -> list[DoubleDouble]:
        return self._functions([DoubleDouble.of(row) for row in x], domain, "solve")

    def change(self, source: Form, target: Form, domain: Domain) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self._change(source, target, domain, float)

    def precise_change(self, source: Form, target: Form, domain: Domain) -> NDArray[np.object_]:
        """In Decimal, to the precision of the present decimal context."""
        return self._change(source, target, domain, Decimal)

    def panel_limits(self, domain: Domain) -> PanelLimits:
        # A panel's rule is exact to degree 7. Zeros near the ends are spaced as 1/count².
        return PanelLimits(4 * domain.length / self.count**2 if self.count > 7 else math.inf)

    def symbolic(self, weights: Floats, domain: Domain) -> SymbolicForm:
        names = symbols(domain.inputs, "z")
        centred = zip(names, symbols(domain.inputs), domain.mean, domain.sd, strict=True)
        definitions = [(z, f"{shifted(x, mean)}/{number(sd)}") for z, x, mean, sd in centred]
        terms = [
            "*".join(name if k == 1 else f"{name}^{k}" for name, k in parts)
            for parts in self._factors(list(names))
        ]
        return SymbolicForm(definitions, list(zip(weights.tolist(), terms, strict=True)))

    def symbolic_as_solved(self, weights: Floats, domain: Domain) -> SymbolicForm:
        """Chebyshev polynomials, by the same operations as `values`."""
        inputs, variables = symbols(domain.inputs), _variables(domain, "solve")
        leads, exponents = _layout(self.count, domain.inputs, domain.bias)
        definitions, closed_forms, powers = [], [], []
        for x, variable in zip(inputs, variables, strict=True):
            t, suffix = f"t{x[1:]}", f"_{x[1:]}".rstrip("_")
            powers_of = ["1", t, *(f"T{k}{suffix}" for k in range(2, exponents.max() + 1))]
            definitions.append((t, f"{shifted(x, variable.centre)}*{number(variable.gain)}"))
            # Within [−1, 1] the cosh is 1; beyond it the cosine is ±1.
            within, beyond = f"acos(min(max({t}, -1), 1))", f"acosh(max(abs({t}), 1))"
            for k, name in enumerate(powers_of[2:], 2):
                definitions.append((name, f"2*{t}*{powers_of[k - 1]} - {powers_of[k - 2]}"))
                closed_forms.append((name, f"cos({k}*{within})*cosh({k}*{beyond})"))
            powers.append(powers_of)
        terms = []
        for lead, row in zip(leads[1:].tolist(), exponents[1:].tolist(), strict=True):
            factors = [powers_of[k] for powers_of, k in zip(powers, row, strict=True) if k]
            if lead >= 0:
                factors.append(f"({inputs[lead]}*{number(variables[lead].lead_gain)})")
            terms.append("*".join(factors))
        weighted = list(zip(weights.tolist(), terms, strict=True))
        return SymbolicForm(definitions, weighted, tuple(closed_forms))

    def _factors(self, names: list[str]) -> list[list[tuple[str, int]]]:
        exponents = _exponents(self.count, len(names))[1:].tolist()
        return [[(n, k) for n, k in zip(names, row, strict=True) if k] for row in exponents]

    def _stacked(self, x: Floats, domain: Domain, form: Form) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):  # far outside the data
            functions = self._functions(list(x), domain, form)
        return np.array(functions) if functions else np.empty((0, x.shape[1]))

    def _functions[Values: (Floats, DoubleDouble)](
        self, x: list[Values], domain: Domain, form: Form
    ) -> list[Values]:
        variables = _variables(domain, form)
        powers: list[list[Values]] = []
        for values, variable in zip(x, variables, strict=True):
            t = (values - variable.centre) * variable.gain
            twice, powers_of = t + t, [t * 0.0 + 1.0, t]
            for k in range(1, self.count):
                if variable.doubles(k):
                    powers_of.append(twice * powers_of[k] - powers_of[k - 1])
                else:
                    powers_of.append(t * powers_of[k])
            powers.append(powers_of)
        leads, exponents = _layout(self.count, domain.inputs, domain.bias)
        functions = []
        for lead, row in zip(leads[1:].tolist(), exponents[1:].tolist(), strict=True):
            factors = [powers_of[k] for powers_of, k in zip(powers, row, strict=True) if k]
            if lead >= 0:
                factors.append(x[lead] * variables[lead].lead_gain)
            functions.append(reduce(mul, factors))
        return functions

    def _change(
        self, source: Form, target: Form, domain: Domain, kind: Callable[[float], Any]
    ) -> NDArray[Any]:
        leads, exponents = _layout(self.count, domain.inputs, domain.bias)
        pairs = list(zip(_variables(domain, source), _variables(domain, target), strict=True))
        gains = [kind(old.lead_gain) / kind(new.lead_gain) for old, new in pairs]
        matrix = (leads[:, None] == leads) * np.array([*gains, kind(1)])[leads]
        for powers, (old, new) in zip(exponents.T, pairs, strict=True):
            matrix = matrix * _expand(old, new, self.count, kind)[np.ix_(powers, powers)]
        return np.asarray(matrix)


def _variables(domain: Domain, form: Form) -> list[_Variable]:
    if form == "plain":
        return [_Variable(0.0, 1.0, 1.0, False)] * domain.inputs
    if form == "centred":
        centred = zip(domain.mean.tolist(), domain.sd.tolist(), strict=True)
        return [_Variable(mean, 1 / sd, 1 / sd, False) for mean, sd in centred]
    ends = zip(domain.low.tolist(), domain.high.tolist(), strict=True)
    return [_Variable((a + b) / 2, 2 / (b - a), 1 / max(-a, b), True) for a, b in ends]


@lru_cache(maxsize=16)
def _expand(old: _Variable, new: _Variable, degree: int, kind: Callable[[float], Any]) -> Any:
    """Column k holds the old polynomial of degree k in terms of the new ones."""
    ratio = kind(old.gain) / kind(new.gain)
    shift = (kind(new.centre) - kind(old.centre)) * kind(old.gain)
    up = ratio * np.array([kind(0.5 if new.doubles(k) else 1) for k in range(degree)])
    down = ratio * kind(0.5 if new.chebyshev else 0)
    columns = [np.array([kind(1)] + [kind(0)] * degree)]
    for k in range(degree):
        last = columns[k]
        times_t = last * shift
        times_t[1:] += up * last[:-1]
        times_t[:-1] += down * last[1:]
        columns.append(2 * times_t - columns[k - 1] if old.doubles(k) else times_t)
    return np.stack(columns, axis=1)


@lru_cache(maxsize=64)
def _exponents(degree: int, inputs: int) -> Indices:
    """Shape (monomials, inputs), in the order 1, x₁, x₂, x₁², x₁x₂, x₂², …"""
    return np.array(
        [
            np.bincount(np.array(chosen, dtype=np.int64), minlength=inputs)
            for total in range(degree + 1)
            for chosen in combinations_with_replacement(range(inputs), total)
        ]
    )


@lru_cache(maxsize=64)
def _layout(degree: int, inputs: int, bias: bool) -> tuple[Indices, Indices]:
    """Each function's leading input (−1 for none), and the exponents that remain."""
    exponents = _exponents(degree, inputs).copy()
    leads = np.full(len(exponents), -1)
    if not bias:
        leads[1:] = (exponents[1:] > 0).argmax(axis=1)
        exponents[np.arange(1, len(exponents)), leads[1:]] -= 1
    return leads, exponents
