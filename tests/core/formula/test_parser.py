import random

import pytest

from core.formula import (
    Binary,
    Call,
    FormulaError,
    Name,
    Negate,
    Number,
    declared_inputs,
    derivative,
    evaluate,
    format_formula,
    input_spellings,
    names_in,
    parse_formula,
    parse_terms,
)


def test_the_tree():
    decay = Call("exp", (Negate(Name("x")),))
    assert parse_formula("2exp(-x)") == Binary("*", Number(2), decay)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("x**2", "x^2"),
        ("2x", "2*x"),
        ("0x + 2j", "0*x + 2*j"),
        ("2(x+1)(x-1)", "2*(x + 1)*(x - 1)"),
        ("a(1-x)", "a*(1 - x)"),
        ("sin(2 pi x)", "sin(2*pi*x)"),
        ("sin(2πx)", "sin(2*pi*x)"),
        ("cos(ωt + φ₀)", "cos(ω*t + φ0)"),
        ("LN(x) + arctan[x]", "log(x) + atan(x)"),
        ("3x² − x⁻¹", "3*x^2 - x^(-1)"),
        ("x₁²x₂", "x1^2*x2"),
        ("a·b×c÷d", "a*b*c/d"),
        ("y = lambda*x + if", "lambda*x + if"),
        ("f(x) = √(x)", "sqrt(x)"),
        ("-x^2", "-(x^2)"),
        ("2^3^x", "2^(3^x)"),
        ("x^-2*a", "(x^(-2))*a"),
        ("x^2 exp(-x)", "(x^2)*exp(-x)"),
        ("a e^(-x)", "a*exp(-x)"),
        ("2e^x + 2e3 + 1.e-2x + .5", "2*exp(x) + 2000 + 0.01*x + 0.5"),
        ("pow(x, 3)", "x^3"),
        ("007 +\n x", "7 + x"),
        ("(1/2)x", "1/2*x"),
    ],
)
def test_reads_as_people_type(typed, meant):
    tree = parse_formula(typed)
    assert tree == parse_formula(meant) == parse_formula(format_formula(tree))


@pytest.mark.parametrize(
    ("text", "marked", "cause"),
    [
        ("", "", "empty"),
        ("y =", "=", "missing"),
        ("a*x +", "+", "missing after"),
        ("a + * x", "*", "missing before"),
        ("exp(x", "(", "never closed"),
        ("x)", ")", "never opened"),
        ("exp[x)", ")", "does not match"),
        ("gamma(x)", "gamma", "no function"),
        ("np.log1p(x)", "np.log1p", "no function called log1p"),
        ("a*np.inf", ".", "no meaning"),
        ("2 sin x", "sin", "needs brackets"),
        ("1 + max(x)", "max(x)", "two values"),
        ("0,5*x", ",", "decimals"),
        ("x 2", "2", "operator"),
        ("x^2/2s^2", "2s^2", "could mean"),
        ("e^-2x", "-2x", "could mean"),
        ("log(y) = x", "log(y)", "before “=”"),
        ("y = x = 2", "=", "only one"),
        ("x + 9^9^9^9", "9^9^9", "too large"),
        ("x + 1e999", "1e999", "too large"),
        ("x*sqrt(-1)", "sqrt(-1)", "no value"),
        ("x.real", ".", "no meaning"),
        ("x + 'a'", "'", "no meaning"),
        ("(" * 51 + "x" + ")" * 51, "(", "50 levels"),
        ("-" * 1999 + "x", "-", "50 levels"),
        ("x^" * 999 + "x", "^", "50 levels"),
        ("x+" * 1000 + "z", "z", "2,000"),
    ],
    ids=lambda value: value[:16],
)
def test_errors_are_marked_in_place(text, marked, cause):
    with pytest.raises(FormulaError, match=cause) as caught:
        parse_formula(text)
    assert text[caught.value.start : caught.value.end] == marked


@pytest.mark.parametrize("module", ["np", "numpy", "math", "scipy.special"])
def test_python_module_names_are_dropped(module):
    text = "a*#tanh(2*#pi*x) + #e**x - #maximum(x, #erf (x))".replace("#", f"{module}.")
    assert parse_formula(text) == parse_formula("a*tanh(2*pi*x) + exp(1)^x - max(x, erf(x))")


def test_formulas_at_the_limits_work():
    assert evaluate(parse_formula("abs(" * 50 + "x" + ")" * 50), {"x": -2.0}) == 2
    assert evaluate(derivative(parse_formula("x+" * 999 + "x"), "x"), {"x": 2.0}) == 1000


def test_e_is_eulers_number_only_under_a_varying_power():
    assert list(names_in(parse_formula("a*e^(b*x) + pi"))) == ["a", "b", "x"]
    assert list(names_in(parse_formula("x/e^2 + min"))) == ["x", "e", "min"]


def test_terms_keep_their_text():
    terms = parse_terms("1/x, max(x, 0);  (x+1)²,")
    assert [term.text for term in terms] == ["1/x", "max(x, 0)", "(x+1)²"]


def test_declared_inputs():
    assert declared_inputs("V(t) = a*t") == ["t"]
    assert declared_inputs("y = a*t") == []


def test_columns_go_by_their_natural_names():
    spellings = input_spellings(("Time (s)", "decimal date", "Time (ms)", "x1"))
    assert [spellings[name] for name in ("time_s", "decimal_date", "x3", "x1")] == [0, 1, 2, 3]
    assert "time" not in spellings


def test_any_text_is_read_or_refused():
    generator, read = random.Random(0), 0
    pieces = [*"xxae12.+-*/^()[],= ²π_#\\\0½", "sin(", "max(", "**", "⁻¹"]
    for _ in range(10_000):
        text = "".join(generator.choices(pieces, k=generator.randint(1, 7)))
        try:
            printed = format_formula(parse_formula(text))
        except FormulaError as error:
            assert 0 <= error.start <= error.end <= len(text)
        else:
            read += 1
            assert format_formula(parse_formula(printed)) == printed
    assert read > 300
