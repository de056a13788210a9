"""The words beside an equation's parameters, and the equation above them."""

from dataclasses import replace

import numpy as np
import pytest

from app.document.generated import generated
from app.document.model_spec import ModelSpec
from app.pipeline import analyse
from app.report.headline import short_equation, whole_equation
from app.report.meanings import meaning_in
from app.report.parameters import entries_of
from core import Polynomial
from core.formula import declared_result, names_in, parse_formula
from core.functions.equation import Equation, Parameter
from core.functions.laws import LAWS
from core.functions.laws.sums import PEAKS, every_sum, seasons

X = np.linspace(1, 9, 60)


def fitted(function, x="x", y="y"):
    project = generated("made", "", {x: X, y: 3 * X / (2 + X) + np.sin(40 * X) / 99})
    return analyse(replace(project, spec=ModelSpec.of(function)))


def locked(text):
    """With all but c locked, so that it is quick to fit."""
    names = [name for name in names_in(parse_formula(text)) if name not in ("x", "c", "pi")]
    return Equation(text, tuple(Parameter(n, 1.0 + k, locked=True) for k, n in enumerate(names)))


def test_every_parameter_and_quantity_of_every_law_has_a_meaning():
    for law in (*LAWS.values(), *every_sum()):
        names = names_in(parse_formula(law.text(3))).keys() - {"x", "pi"}
        for name in (*names, *map(declared_result, law.derived)):
            assert meaning_in(law, name).sentence, (law.name, name)


@pytest.mark.parametrize(
    ("text", "x", "y", "expected"),
    [
        ("Vmax*x/(Km + x)", "conc (mM)", "rate [1/s]", "rate = Vmax·conc/(Km + conc)"),
        ("a*exp(-b*x)", "1/T", "log(k)", "log(k) = a·exp(−b·x)"),
        ("a*x + b", "a", "b", "y = a·x + b"),
        ("f(t) = a + 2t", "Sepal.Width", "y", "y = a + 2·Sepal.Width"),
        ("a*x + b", "decimal date", "a very long name for a column", "y = a·x + b"),
    ],
)
def test_the_equation_takes_the_columns_names_where_they_read_well(text, x, y, expected):
    analysis = fitted(Equation(text), x, y)
    assert whole_equation(analysis) == expected == short_equation(analysis).replace("\u00a0", " ")


def test_a_long_equation_is_kept_short():
    peaks, waves = (fitted(locked(law.text(0))) for law in (PEAKS[0].law(6), seasons(6)))
    assert short_equation(peaks).replace("\u00a0", " ") == "y = Σ aᵢ·gauss(x, μᵢ, σᵢ) + c"
    assert len(short_equation(waves)) < 100 and short_equation(waves).endswith("… +\u00a0c")
    assert "b6" in whole_equation(waves)


def test_each_peak_is_followed_by_its_own_width_and_area():
    entries = entries_of(fitted(locked(PEAKS[0].law(2).text(0))))
    assert [each.term for each in entries][:6] == ["a1", "mu1", "sigma1", "FWHM1", "area1", "a2"]
    assert (entries[1].meaning.word, entries[3].tie, entries[-1].tie) == ("centre", "locked", "")


def test_a_straight_line_has_a_slope_and_an_intercept():
    assert [e.label for e in entries_of(fitted(Polynomial(1)))] == ["w₀  intercept", "w₁  slope"]
    for text, words in (("p*x + q", ["slope", "intercept"]), ("p*x^2 + q", ["", ""])):
        assert [each.meaning.word for each in entries_of(fitted(Equation(text)))] == words
