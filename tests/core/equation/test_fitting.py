from dataclasses import replace

import numpy as np
import pytest
from scipy import special
from scipy.optimize import curve_fit, lsq_linear

from benchmarks.equations import fitted, noisy_points
from core.data.points import Points
from core.errors import FitError
from core.formula import evaluate, parse_formula
from core.functions.equation import Equation, Parameter
from core.inference.uncertainty import curve_uncertainty
from core.numerics.progress import Cancelled, watched_by

DECAY = "a*exp(-x/tau) + c"
X = np.linspace(0, 10, 80)
POINTS = noisy_points(DECAY, X, [5, 2, 1])
TIGHT = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14}


def decay(x, a, tau, c):
    return a * np.exp(-x / tau) + c


@pytest.mark.parametrize("count", [80, 60_000])
def test_error_bars_and_bands_agree_with_scipy(count):
    x = np.linspace(0, 10, count)
    points = replace(noisy_points(DECAY, x, [5, 2, 1]), sigma=0.1 + x / 20)
    fit = fitted(Equation(DECAY), points)
    values, covariance = curve_fit(decay, x, points.y, [5, 2, 1], points.sigma, **TIGHT)
    uncertainty = curve_uncertainty(fit, points.sample())
    assert fit.weights == pytest.approx(values, rel=1e-7)
    assert uncertainty.errors(fit) == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-5)
    at_zero = np.array([1, 0, 1])
    variance = uncertainty.scale**2 * fit.predict_with_variance(np.zeros((1, 1)))[1]
    assert variance == pytest.approx([at_zero @ covariance @ at_zero], rel=1e-5)


@pytest.mark.parametrize(
    ("parameter", "side"), [(Parameter("tau", low=3), "lower"), (Parameter("c", high=0.5), "upper")]
)
def test_a_parameter_on_its_bound(parameter, side):
    equation = Equation(DECAY, (parameter,))
    fit = fitted(equation, POINTS)
    bounds = np.array([(p.low, p.high) for p in map(equation.parameter, fit.predictor.terms)]).T
    values = curve_fit(decay, X, POINTS.y, [5, 4, 0], bounds=bounds, **TIGHT)[0]
    assert fit.weights == pytest.approx(values, rel=1e-6)
    assert np.isnan(fit.unscaled_errors).tolist() == [
        n == parameter.name for n in fit.predictor.terms
    ]
    assert fit.edf == 2 and f"{parameter.name} is on its {side} bound" in fit.notices[0]


def test_bounded_weights_agree_with_scipy():
    equation = Equation(
        "a + b*x + c*x^2 + d*x^3 + g*x^4", tuple(Parameter(n, low=-0.2, high=0.5) for n in "abcdg")
    )
    random = np.random.default_rng(0)
    for _ in range(200):
        x = random.uniform(-1, 2, 12)
        columns = np.vander(x, 5, increasing=True)
        y = columns @ random.normal(0, 0.5, 5) + random.normal(0, 0.3, 12)
        reference = lsq_linear(columns, y, (-0.2, 0.5), method="bvls").x
        assert fitted(equation, Points(x[None], y)).weights == pytest.approx(reference, abs=1e-8)


def test_a_locked_parameter():
    fit = fitted(Equation(DECAY, (Parameter("c", 0.9, locked=True),)), POINTS)
    values = curve_fit(lambda x, a, tau: decay(x, a, tau, 0.9), X, POINTS.y, **TIGHT)[0]
    assert fit.weights == pytest.approx([*values, 0.9])
    assert np.isnan(fit.unscaled_errors[2]) and fit.edf == 2 and not fit.notices


def test_parameters_that_cannot_be_told_apart():
    fit = fitted(Equation("a*exp(b - x/tau) + c"), POINTS)
    plain = fitted(Equation(DECAY), POINTS)
    assert fit.unscaled_errors == pytest.approx(
        [np.nan] * 2 + [*plain.unscaled_errors[1:]], nan_ok=True
    )
    assert fit.edf == 3 and "cannot tell a and b apart" in fit.notices[0]


def test_a_fit_that_cannot_converge_says_so():
    fit = fitted(Equation(DECAY), replace(POINTS, x=POINTS.x + 2000))
    assert not fit.converged
    assert "did not converge" in fit.notices[0] and "(x - 2000)" in fit.notices[-1]


def test_constant_data_say_nothing_of_a_rate():
    fit = fitted(Equation(DECAY), replace(POINTS, y=np.full(80, 0.1)))
    assert fit.predict(POINTS.x) == pytest.approx(0.1)
    assert np.isnan(fit.unscaled_errors[1])


@pytest.mark.parametrize("count", [1, 2])
def test_the_first_clicks(count):
    points = POINTS[np.array([10, 30][:count])]
    fit = fitted(Equation(DECAY), points)
    assert fit.predict(points.x) == pytest.approx(points.y)
    assert "fewer points than parameters" in fit.notices[0]


def test_a_start_picks_a_peak():
    peak = "a*exp(-(x - m)^2)"
    points = Points(X[None], np.exp(-((X - 2) ** 2)) + 3 * np.exp(-((X - 8) ** 2)))
    fit = fitted(Equation(peak, (Parameter("m", 2.5),)), points)
    assert fit.weights == pytest.approx([1, 2], rel=1e-4) and "closer fit" in fit.notices[0]
    assert fitted(Equation(peak), points).weights == pytest.approx([3, 8], rel=1e-4)


@pytest.mark.parametrize("start", [0, -1, 1e9])
def test_a_hopeless_start_is_set_aside(start):
    fit = fitted(Equation(DECAY, (Parameter("tau", start),)), POINTS)
    assert fit.weights == pytest.approx(fitted(Equation(DECAY), POINTS).weights)
    assert "led to no minimum" in fit.notices[0]


def test_a_warm_refit_matches_a_search():
    moved = replace(POINTS, y=POINTS.y + (np.arange(80) == 9))
    warm = fitted(Equation(DECAY), moved, fitted(Equation(DECAY), POINTS))
    cold = fitted(Equation(DECAY), moved)
    assert warm.weights == pytest.approx(cold.weights, rel=1e-7)
    assert cold.weights.tolist() == fitted(Equation(DECAY), moved).weights.tolist()


def test_parts_and_the_written_form_give_the_curve():
    fit = fitted(Equation("f(t) = x - e*exp(-t/lambda)"), POINTS)
    positions, parts = fit.predictor.parts(POINTS.x, fit.coefficients, weighted=True)
    assert positions == [0, 1]
    assert parts.sum(axis=0) == pytest.approx(fit.predict(POINTS.x))
    shapes = fit.predictor.parts(POINTS.x, fit.coefficients, weighted=False)[1]
    assert shapes[:, 0].tolist() == [1, 1]
    definitions, terms, _ = fit.predictor.symbolic(fit.coefficients)
    values = {"x": X} | {name: evaluate(parse_formula(text), {}) for name, text in definitions}
    total = sum(weight * evaluate(parse_formula(term), values) for weight, term in terms)
    assert total == pytest.approx(fit.predict(POINTS.x))


def test_an_equation_that_never_has_a_value():
    with pytest.raises(FitError, match="a value at every point"):
        fitted(Equation("sqrt(-1 - a^2)*x"), POINTS)


def test_a_search_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        fitted(Equation(DECAY), POINTS)


@pytest.mark.parametrize(("name", "function"), [("np.tanh", np.tanh), ("erf", special.erf)])
def test_an_edge(name, function):
    x = np.linspace(400, 700, 80)
    fit = fitted(
        Equation(f"a*{name}((x-m)/w)"), Points(x[None], 3 * function((x - 520) / 12), None)
    )
    assert fit.weights == pytest.approx([3, 520, 12])
