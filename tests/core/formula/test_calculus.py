import math

import numpy as np
import pytest

from core.formula import FUNCTIONS, derivative, evaluate, parse_formula

X = np.linspace(0.11, 0.93, 9)
ENDINGS = {"min": ", 0.4", "max": ", 0.4", "fmod": ", a^2/3", "acosh": " + 1"}
CALLS = [f"{name}(a*x{ENDINGS.get(name, '')})" for name in FUNCTIONS]


@pytest.mark.parametrize(
    "name", [name for name in FUNCTIONS if hasattr(math, name) and name != "fmod"]
)
def test_functions_agree_with_the_standard_library(name):
    places = X + 1 if name == "acosh" else X
    values = evaluate(parse_formula(f"{name}(x)"), {"x": places})
    assert values == pytest.approx([getattr(math, name)(x) for x in places], rel=1e-14)


@pytest.mark.parametrize(("name", "tolerance"), [("erf", 1e-15), ("erfc", 3e-15)])
def test_the_error_function_keeps_its_digits_in_the_tails(name, tolerance):
    x = np.random.default_rng(0).uniform(-7, 26, 20_000)
    x = np.concatenate([x, np.geomspace(1e-300, 1, 2000), [0, 1e300, np.inf, -np.inf, np.nan]])
    values = evaluate(parse_formula(f"{name}(x)"), {"x": x})
    np.testing.assert_allclose(values, list(map(getattr(math, name), x)), rtol=tolerance)


def test_step_is_one_from_zero():
    assert evaluate(parse_formula("step(x)"), {"x": np.array([-1, 0, 1])}).tolist() == [0, 1, 1]


def test_outside_the_domain_there_is_no_value_and_no_warning():
    values = evaluate(parse_formula("log(x)"), {"x": np.array([-1.0, 0.0, 1.0])})
    assert np.isfinite(values).tolist() == [False, False, True]


@pytest.mark.parametrize(
    "text", [*CALLS, "x^a", "a^x", "(a*x)^a", "(x - a)^2/a", "-a/(a - x^3)", "max(x, a^2)"]
)
def test_derivatives_agree_with_differences(text):
    tree = parse_formula(text)
    above, below = (evaluate(tree, {"x": X, "a": 0.9 + step}) for step in (1e-6, -1e-6))
    exact = evaluate(derivative(tree, "a"), {"x": X, "a": 0.9})
    np.testing.assert_allclose(exact, (above - below) / 2e-6, rtol=1e-6, atol=1e-9)


def test_a_power_of_zero_has_a_slope():
    assert evaluate(derivative(parse_formula("x^b + b"), "b"), {"x": 0.0, "b": 0.5}) == 1
