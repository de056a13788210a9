"""Every export gives the fit's own values across the data, and LaTeX stays on the page."""

import shutil
import subprocess

import numpy as np
import pytest

from app.document.generated import generated
from app.document.model_spec import ModelSpec, Options
from app.io.export.code import as_code
from app.io.export.listing import ExportError
from app.pipeline import analyse
from core.errors import FitError
from core.functions.bases import Custom, Fourier, Gaussian, Polynomial, Sigmoid, Spline
from core.functions.equation import Equation, Parameter
from core.numerics.arrays import EPSILON
from tests.app.io.languages import RUNNERS, run_excel

TOLERANCE = 1e-9  # of the range of y
LANGUAGES = [name for name in RUNNERS if name != "c" or shutil.which("cc")]
SPREADS = {
    "even": lambda random, count: random.uniform(-3, 8, count),
    "log-spaced": lambda random, count: random.permutation(np.geomspace(1, 1000, count)),
    "skewed": lambda random, count: random.lognormal(0, 1.5, count),
    "years": lambda random, count: random.uniform(1990, 2020, count),
    "timestamps": lambda random, count: 1.7e12 + random.uniform(0, 5000, count),
    "tiny": lambda random, count: -1e-4 * random.exponential(1, count),
}
FAMILIES = [
    lambda random, x: Polynomial(int(random.integers([31, 11, 7][len(x) - 1]))),
    lambda random, x: Gaussian(int(random.integers(1, 40 / len(x) ** 2)), _width(random)),
    lambda random, x: Sigmoid(int(random.integers(1, 40)), _width(random)),
    lambda random, x: Spline(int(random.integers(6, 40)), int(random.integers(6))),
    lambda random, x: Fourier(int(random.integers(1, 20)), np.ptp(x) * 10 ** random.uniform(-3, 1)),
    lambda random, x: Custom("x1, x1^2, sqrt(abs(x1)), erf(x1), 1/(1 + exp(x1))"),
]


def _width(random):
    return 10 ** random.uniform(-1.3, 0.7)


def fitted(function, x, y, lam=0.0, classes=False, **options):
    columns = {f"x{i + 1}": row for i, row in enumerate(np.atleast_2d(x))} | {"y": y}
    spec = ModelSpec(function, lam)
    return analyse(generated("", "", columns, classes, spec=spec, options=Options(**options)))


def random_case(seed):
    random, family = np.random.default_rng(seed), max(seed % 8 - 2, 0)
    inputs = random.choice([[1, 1, 2, 3], [1, 2], [1], [1], [1], [1, 2]][family])
    x = np.array([SPREADS[name](random, 100) for name in random.choice(list(SPREADS), inputs)])
    y = np.sin(x.argsort().argsort() / 15).sum(axis=0) + random.normal(0, 0.3, 100)
    classes, bias = random.random(2) < [0.25, 0.6]
    y = 1.0 * (y > np.median(y)) if classes else y + random.choice([0, 50])
    basis, lam = FAMILIES[family](random, x), random.choice([0, 0, 1e-6, 0.1])
    return fitted(basis, x, y, float(lam), bool(classes), bias=bool(bias)), x, y


def own_rounding(analysis, x):
    """How far rounding moves the fit's own sum: much, if its terms are huge and cancel."""
    fit = analysis.fit
    return EPSILON * (np.abs(fit.coefficients) @ np.abs(fit.predictor.design(x))).max()


def misses(analysis, x, folder):
    """By language. Excel may refuse a formula for its length."""
    found = {}
    for language in LANGUAGES:
        try:
            values = RUNNERS[language](as_code(analysis, language), x, folder)
        except ExportError as error:
            assert language == "excel" and "8,192" in str(error)
        else:
            found[language] = np.abs(values - analysis.predict(x.T)).max()
    return found


@pytest.mark.parametrize("seed", range(64))
def test_any_model(seed, tmp_path):
    try:
        analysis, x, y = random_case(seed)
    except FitError as error:
        assert "features overflow" in str(error)
        pytest.skip("the model is refused, so there is nothing to export")
    allowed = max(TOLERANCE * np.ptp(y), 5 * own_rounding(analysis, x))
    found = misses(analysis, x, tmp_path)
    assert all(miss <= allowed for miss in found.values()), found


@pytest.mark.parametrize(
    ("degree", "x", "bias"),
    [
        (8, np.linspace(2000, 2020, 100), False),
        (25, np.geomspace(1, 1000, 100), True),
        (30, np.linspace(-1.1, 7, 100), False),
        (2, 1.7e12 + np.geomspace(1, 1000, 100), True),
    ],
)
def test_hard_polynomials(degree, x, bias, tmp_path):
    y = np.log(x - x[0] + 1)
    analysis = fitted(Polynomial(degree), x, y, bias=bias)
    found = misses(analysis, x[None], tmp_path)
    assert list(found) == LANGUAGES
    assert all(miss <= TOLERANCE * np.ptp(y) for miss in found.values()), found
    beyond = x[0] + np.ptp(x) * np.array([[-0.5, 1.5]])
    for language in LANGUAGES:
        values = RUNNERS[language](as_code(analysis, language), beyond, tmp_path)
        assert values == pytest.approx(analysis.predict(beyond.T), rel=1e-6)


@pytest.mark.parametrize("slope", [0, 1])
@pytest.mark.parametrize("degree", range(2, 7))
def test_ordinary_polynomials_stay_in_centred_powers(degree, slope):
    x = np.linspace(2000, 2020, 50)
    text = as_code(fitted(Polynomial(degree), x, 50 + slope * np.sin(x)), "python")
    assert f"*z**{degree}.0" in text


def test_a_million_cycles(tmp_path):
    x = np.random.default_rng(0).uniform(3, 1e6, 200)
    found = misses(fitted(Fourier(20, 0.7), x, np.sin(x * 40 * np.pi / 0.7)), x[None], tmp_path)
    assert all(miss <= TOLERANCE for language, miss in found.items() if language != "excel")


def test_a_fit_whose_own_sum_is_inexact_says_so():
    x, y = np.linspace(0, 1, 100), np.random.default_rng(0).normal(size=100)
    assert "Rounding moves" in as_code(fitted(Sigmoid(20, 4), x, y), "c")
    assert "Rounding moves" not in as_code(fitted(Sigmoid(20, 4), x, y, 1e-6), "c")


def test_a_term_that_grows_past_the_typed_length(tmp_path):
    x = np.linspace(1, 2, 20)
    analysis = fitted(Custom("sqrt(" + "+".join(["1e9x"] * 150) + ")"), x, x)
    assert all(miss <= TOLERANCE for miss in misses(analysis, x[None], tmp_path).values())


def locked(text, **values):
    return Equation(text, tuple(Parameter(k, v, locked=True) for k, v in values.items()))


@pytest.mark.parametrize(
    "equation",
    [
        locked("a/(1 + exp(-k*(x - x0)))", k=2, x0=800),
        locked("a/(1 + (c/x)^b)", c=300, b=2.5),
        locked("a/(1 + (c/x)^b)", c=300, b=0.01),
        locked("a/(1 + (x/c)^b)", c=300, b=-1.5),
        locked("a/(1 + (x/c)^b)", c=30, b=400),
        locked("a*x^b", b=0),
        *map(
            Equation,
            [
                "a/cosh(2*(x - 500))^2",
                "a*tanh(sinh(500 - 2*x))",
                "a*(1 + 3*exp(800 - x))^-2",
                "a/(exp(x) + exp(x) + exp(x) - 2)",
                "a*exp(-300/x)",
                "a*atan(-300/(x - 500))",
                "a*exp(0.3*log(x))",
                "a/log10(2000/x)",
                "a*min(exp(x), 5) + max(log2(x), 1)",
                "a*(x/1000)^(x/1000)",
                "a*0.5^(300/x)",
                "a*erf(100/x) + erfc(x/300 - 1) + acosh(1 + x)",
            ],
        ),
    ],
    ids=lambda equation: equation.text,
)
def test_an_infinite_part_with_a_finite_result(equation, tmp_path):
    x = np.linspace(0, 1000, 101)
    analysis = fitted(equation, x, 1 + np.tanh(x - 800))
    found = misses(analysis, x[None], tmp_path)
    assert list(found) == LANGUAGES
    assert all(miss <= 2 * TOLERANCE for miss in found.values()), found


def test_excel_has_no_value_outside_the_domain():
    x = np.linspace(0, 10, 30)
    text = as_code(fitted(locked("a/(1 + exp((c/x)^b))", c=3, b=1.5), x, x), "excel")
    assert np.isnan(run_excel(text, np.array([[-1.0]])))


def test_excel_refuses_guards_that_multiply_past_its_length():
    x = np.linspace(1, 10, 30)
    with pytest.raises(ExportError, match="8,192"):
        as_code(fitted(Equation("a*" + "1/(1 + " * 45 + "x" + ")" * 45), x, x), "excel")


WIDE = [
    *(
        Spline(30),
        Spline(200),
        Spline(12, 5),
        Polynomial(30),
        Gaussian(60),
        Sigmoid(9),
        Fourier(40),
    ),
    Custom("x, sqrt(" + " + ".join(f"erf(x/{k}.123456789)" for k in range(1, 30)) + ")"),
    Equation("s1*x/(" + "*".join(f"(1 + x^2/{k}e9)" for k in range(1, 30)) + ") + WIDE_NAME"),
]


@pytest.mark.parametrize("function", WIDE, ids=lambda function: str(function)[:30])
def test_long_latex_is_whole(function, tmp_path):
    x = np.linspace(1, 1000, 400) / 7
    analysis = fitted(
        function, x, 1e-7 * np.sin(x / 9), 0 if isinstance(function, Equation) else 1e-6
    )
    text = as_code(analysis, "latex")
    assert RUNNERS["latex"](text, x[None]) == pytest.approx(analysis.predict(x[None].T), abs=1e-16)
    assert "allowdisplaybreaks" in text
    if not shutil.which("pdflatex"):
        pytest.skip("there is no pdflatex")
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "fit.tex").write_text(f"{start}\n{text}\n\\end{{document}}\n", encoding="utf-8")
    log = subprocess.check_output(["pdflatex", "-interaction=nonstopmode", "fit"], cwd=tmp_path)
    assert b"Overfull" not in log
