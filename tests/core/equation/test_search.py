from dataclasses import replace

import numpy as np
import pytest

from benchmarks.equations import COMMON_CASES, COMMON_EQUATIONS, Problem, fitted, noisy_points
from core.data.domain import Domain
from core.data.points import Points
from core.errors import FitError
from core.functions.equation import Equation
from core.solvers.nonlinear.fitting import fit_each, fit_equation


@pytest.fixture(scope="module")
def nist(reference_data):
    problems = [Problem.read(path) for path in (reference_data / "nist-nonlinear").glob("*.dat")]
    assert len(problems) == 27
    return problems


@pytest.mark.parametrize("start", [0, 1])
def test_nist_from_its_starts(nist, start):
    for problem in nist:
        fit = problem.fit(problem.starts[start])
        values, errors = problem.digits(fit)
        assert fit.converged and values >= 6, problem.name
        assert errors >= 4 or problem.name == "Lanczos1", problem.name


def test_nist_unaided(nist):
    missed = [problem.name for problem in nist if not problem.reached(problem.fit().loss)]
    assert len(missed) <= 2, missed


def in_other_units(name, values, scale):
    if name in ("tau", "tau1", "tau2", "x0", "ec50", "Km", "mu", "sigma", "gamma", "Ea"):
        return values[name] * scale
    if name == "a" and "b" in values:  # the power law
        return values[name] / scale ** values["b"]
    return values[name] / scale if name in ("k", "f") else values[name]


@pytest.mark.parametrize("label", COMMON_EQUATIONS)
def test_common_equations_at_any_scale(label):
    text, (low, high, values) = COMMON_EQUATIONS[label], COMMON_CASES[label]
    for seed, scale in enumerate(np.logspace(-9, 9, 7)):
        points = noisy_points(text, np.linspace(low, high, 200), values, seed)
        fit = fitted(Equation(text), replace(points, x=points.x * scale))
        true = dict(zip(fit.predictor.terms, values, strict=True))
        expected = [in_other_units(name, true, scale) for name in true]
        errors = fit.unscaled_errors * (fit.loss / (200 - fit.edf)) ** 0.5
        assert fit.converged and not fit.notices
        assert (np.abs(fit.weights - expected) < 5 * errors).all(), scale
        assert (errors < 0.3 * np.abs(fit.weights)).all(), scale


@pytest.mark.parametrize(
    ("text", "low", "high", "values"),
    [
        ("a*exp(-(x/tau)^b) + c", 0, 10, [3, 2, 0.6, 1]),
        ("v*x^n/(K^n + x^n)", 0, 1e-6, [3, 2.8, 2e-7]),
        ("a*exp(-b*exp(-c*x))", 0, 100, [30, 20, 0.1]),
        ("a*exp(-((x-m)/s)^2) + b*exp(-((x-n)/w)^2)", 400, 700, [3, 450, 3, 1, 610, 25]),
        ("a*sin(w*x + p) + c", 0, 10, [3, 140, 2, 1]),
        ("a*sin(2*pi*x/T + p) + c", 1.7e9, 1.701e9, [3, 86400, 2, 1]),
        ("a*exp(-x/tau) + c", 2000, 2024, [np.exp(250), 8, 1]),
        ("a/(1 + exp(b - k*x))", 1900, 2020, [3, 197, 0.1]),
        ("a*log(x - m)", 5, 50, [3, 4.5]),
        ("a*b^x", 0, 300, [3, 0.98]),
        ("a/(x^5*(exp(b/x) - 1))", 2e-7, 3e-6, [1e-16, 2.5e-6]),
        ("a + b*max(x - m, 0)", 0, 10, [3, 2, 6.1]),
        ("a + b*step(x - m)", 0, 10, [3, 2, 6.1]),
    ],
)
@pytest.mark.parametrize("count", [700, 30_000])
def test_other_equations_fit_as_well_as_the_truth(text, low, high, values, count):
    points = noisy_points(text, np.random.default_rng(1).uniform(low, high, count), values)
    fit = fitted(Equation(text), points)
    truth = fit.predictor.predict(points.x, np.array(values, float))
    assert fit.converged and fit.loss <= np.sum((points.y - truth) ** 2)


def test_searches_side_by_side_find_what_each_finds_alone():
    """Noise alone has many minima, so the least difference between the two would show."""
    x, random = np.repeat(np.geomspace(1e-3, 100, 8), 3)[None], np.random.default_rng(0)
    points = [Points(x, random.normal(100, 4, 24)) for _ in range(4)]
    points += [points[0][:20], Points(-x, points[0].y)]
    samples = [each.sample() for each in points]
    domains = [Domain.of(sample) for sample in samples]
    equation = Equation("a + b/(1 + (x/c)^h) + sqrt(x)/1000")
    *together, undefined = fit_each(equation, samples, domains)
    assert isinstance(undefined, FitError)
    for found, sample, domain in zip(together, samples, domains, strict=False):
        alone = fit_equation(equation, sample, domain)
        assert found.weights == pytest.approx(alone.weights, rel=1e-9)
        assert found.notices == alone.notices
