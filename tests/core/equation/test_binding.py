import math

import numpy as np
import pytest

from core.errors import FitError
from core.functions.equation import Equation, Parameter, bind_equation


@pytest.mark.parametrize(
    ("equation", "titles", "variables", "parameters"),
    [
        (Equation("a*exp(-x/tau) + c"), ("c",), ("x",), ("a", "tau", "c")),
        (Equation("a*exp(-t/tau)"), ("x",), ("t",), ("a", "tau")),
        (Equation("a*exp(-t/tau)", variable="tau"), ("x",), ("tau",), ("a", "t")),
        (Equation("f(w) = t*w"), ("x",), ("w",), ("t",)),
        (Equation("a*exp(-lambda*time)"), ("Time (s)",), ("time",), ("a", "lambda")),
        (Equation("a*x^4 + d*x + e"), ("x",), ("x",), ("a", "d", "e")),
        (Equation("a*e^(k x) + pi"), ("x",), ("x",), ("a", "k")),
        (Equation("z = a*x + b*y"), ("x", "y"), ("x", "y"), ("a", "b")),
        (Equation("f(y) = a*y"), ("x",), ("y",), ("a",)),
        (Equation("f(t) = sin(f*t)"), ("x",), ("t",), ("f",)),
        (Equation("a*x1*dose^b"), ("age", "dose"), ("x1", "dose"), ("a", "b")),
    ],
)
def test_inputs_and_parameters(equation, titles, variables, parameters):
    bound = bind_equation(equation, titles)
    assert (bound.variables, bound.parameters) == (variables, parameters)


@pytest.mark.parametrize(
    ("equation", "said"),
    [
        (Equation("a*x/e"), "Euler"),
        (Equation("ax^2 + b*x"), "write a*x"),
        (Equation("x*exp(-time)"), "time is fitted as a parameter"),
        (Equation("a*x", (Parameter("q", 1),)), "ignored: q"),
        (Equation("a*x", variable="q"), "q cannot be the input"),
    ],
)
def test_a_doubtful_reading_is_said(equation, said):
    (notice,) = bind_equation(equation, ("time",)).notices
    assert said in notice


@pytest.mark.parametrize(
    ("equation", "cause"),
    [
        (Equation("mx + c"), r"Write m\*x"),
        (Equation("a + b"), "no input"),
        (Equation("2x"), "no parameter"),
        (Equation("a*x", (Parameter("a", locked=True),)), "needs a value"),
        (Equation("a*x", (Parameter("a", 3, high=2),)), "outside its bounds"),
        (Equation("a*x", (Parameter("a", math.nan),)), "finite"),
        (Equation("a*x", (Parameter("a", low=2, high=1),)), "lower bound"),
    ],
)
def test_refusals(equation, cause):
    with pytest.raises(FitError, match=cause):
        bind_equation(equation, ("x",))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("y = 1e-9*(exp((x - y*5)/Vt) - 1)", "y"),
        ("a*x + b*y", "y"),
        ("f(x) = a*x + y", "y"),
        ("I(V) = a*exp(V - I*R)", "I"),
        ("T = a*T + b", "T"),
    ],
)
def test_the_result_cannot_be_on_the_right(text, name):
    with pytest.raises(FitError, match=f"^{name} is the result") as caught:
        bind_equation(Equation(text), ("x",))
    assert caught.value.start == text.rindex(name)


def test_x_is_not_a_parameter_among_several_inputs():
    with pytest.raises(FitError, match="2 inputs"):
        bind_equation(Equation("a*x + x2"), ("p", "q"))


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a*log(x) + b", [2]),
        ("a*log(x/b)", [2]),
        ("a*x^b", [0, 2]),
        ("a*x^n", [-2, 0, 2]),
        ("exp(-(x/tau)^b)", [0, 2]),
        ("1/(1 + (c/x)^b)", [0, 2]),
        ("a/x", [-2, 2]),
        ("log(x - c)", [-2, 0, 2]),
        ("a/(x - c)^2 + sqrt(-b)", [-2, 0, 2]),
    ],
)
def test_the_domain(text, kept):
    x = np.array([-2.0, 0, 2])
    bound = bind_equation(Equation(text, (Parameter("n", 2, locked=True),)), ("x",))
    assert x[bound.defined(x[None])].tolist() == kept
