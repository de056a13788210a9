"""Profile intervals, derived quantities, unknowns and errors in x, against independent values."""

import numpy as np
import pytest
from scipy import optimize, stats

from core import FitError, Gaussian, Polynomial, Spline, fit
from core.functions.equation import Parameter
from core.solvers.nonlinear.profile import profile_intervals

# Marske's biochemical oxygen demand, from Bates and Watts (1988).
DAYS, DEMAND = np.array([1, 2, 3, 4, 5, 7.0]), np.array([8.3, 10.3, 19, 16, 15.6, 19.8])
# Pearson's points (1901), with York's weights (1966).
PEARSON_X = np.array([0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4])
PEARSON_Y = np.array([5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5])
YORK_SX = np.array([1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1]) ** -0.5
YORK_SY = np.array([1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]) ** -0.5
X = np.linspace(0.5, 10, 20)
NORMAL = np.random.default_rng(0).normal(size=20)


def test_profile_intervals_equal_the_published_ones():
    intervals = fit(DAYS, DEMAND, "A*(1-exp(-k*x))").intervals
    assert intervals == pytest.approx(
        np.array([[14.04936, 38.45620], [0.131398, 1.808170]]), rel=4e-6
    )


@pytest.mark.parametrize("absolute", [False, True])
def test_the_rss_at_each_end_is_the_threshold(absolute):
    def curve(p):
        return p[0] / (1 + (X / p[1]) ** p[2])

    y, sigma = curve([10, 7, 2]) + 0.3 * NORMAL, 0.2 + X / 50
    result = fit(X, y, "top/(1 + (x/ec50)^n)", sigma=sigma, absolute_sigma=absolute)
    least = result.metrics.chi_squared
    wanted = (
        least + stats.norm.isf(0.025) ** 2
        if absolute
        else least * (1 + stats.t.isf(0.025, 17) ** 2 / 17)
    )
    for index, ends in enumerate(result.intervals):
        for end in ends:
            found = optimize.least_squares(
                lambda rest, i=index, end=end: (curve(np.insert(rest, i, end)) - y) / sigma,
                np.delete(result.weights, index),
            )
            assert 2 * found.cost == pytest.approx(wanted, rel=1e-6)


def test_a_limit_that_the_data_do_not_give_is_infinite_or_the_bound():
    y = 10 * X / (60 + X) + 0.06 * NORMAL
    result = fit(X, y, "V*x/(K + x)")
    assert (result.intervals[:, 0] > 0).all()
    assert result.intervals[:, 1].tolist() == [np.inf, np.inf]
    assert fit(X, y, "V*x/(K + x)", bound={"K": (0, 5000)}).intervals[1, 1] == 5000
    assert result.derive("1/K").interval == pytest.approx((0, 1 / result.intervals[1, 0]))


def test_many_points_give_nearly_the_linear_interval():
    x = np.linspace(0, 10, 50_000)
    result = fit(
        x, 5 * np.exp(-x / 2) + np.random.default_rng(1).normal(0, 0.1, len(x)), "a*exp(-x/tau)"
    )
    found = result.intervals.T
    assert found == pytest.approx(
        result.weights + np.outer([-1.96, 1.96], result.std_errors),
        abs=0.02 * result.std_errors.min(),
    )


@pytest.mark.parametrize(
    ("formula", "equation"),
    [
        ("q = ln(2)/k", "A*(1-exp(-ln(2)/q*x))"),
        ("q = A*k", "q/k*(1-exp(-k*x))"),
        ("q = A/k", "A*(1-exp(-A/q*x))"),
    ],
)
def test_a_derived_quantity_equals_the_parameter_of_a_rewritten_equation(formula, equation):
    derived, rewritten = (
        fit(DAYS, DEMAND, "A*(1-exp(-k*x))").derive(formula),
        fit(DAYS, DEMAND, equation),
    )
    index = rewritten.terms.index("q")
    assert derived[:2] == pytest.approx(
        (rewritten.weights[index], rewritten.std_errors[index]), rel=1e-6
    )
    assert derived.interval == pytest.approx(rewritten.intervals[index], rel=1e-5)


def test_a_formula_of_a_basis_has_the_delta_method_error():
    y = 3 - 2 * X + 0.2 * X**2 + 0.2 * NORMAL
    weights, covariance = np.polyfit(X, y, 2, cov=True)
    gradient = np.array([weights[1] / 2 / weights[0] ** 2, -1 / 2 / weights[0], 0])
    vertex, error = -weights[1] / 2 / weights[0], np.sqrt(gradient @ covariance @ gradient)
    result = fit(X, y, Polynomial(2))
    found = result.derive("vertex = -w1/(2*w2)")
    assert found[:2] == pytest.approx((vertex, error))
    assert found.interval == pytest.approx(stats.t.interval(0.95, 17, vertex, error))
    with pytest.raises(FitError, match="They are: w0, w1, w2"):
        result.derive("2*tau")


def test_a_quantity_is_unbounded_past_a_pole_and_ignores_locked_parameters():
    flat = fit(X, 0.01 * X + NORMAL - np.polyval(np.polyfit(X, NORMAL, 1), X), Polynomial(1))
    assert flat.derive("1/w1").interval == pytest.approx((1 / flat.intervals[1, 1], np.inf))
    locked = fit(DAYS, DEMAND, "A*(1-exp(-k*x))", fix={"A": 20})
    assert locked.derive("A*k").interval == pytest.approx(20 * locked.intervals[1])


def test_unknowns_on_a_line_have_fiellers_limits():
    y = 1 + 2 * X + 0.5 * NORMAL
    result, (slope, level), t = (
        fit(X, y, Polynomial(1)),
        np.polyfit(X - X.mean(), y, 1),
        stats.t.isf(0.025, 18),
    )
    spread = (t * result.metrics.noise_sd) ** 2
    *found, beyond = result.unknowns([3.0, 12.0, 20.3, 99.0])
    for wanted, unknown in zip([3.0, 12.0, 20.3], found, strict=True):
        for own, ends in ((0, unknown.confidence), (1, unknown.prediction)):
            rise, squares = wanted - level, 20 * X.var()
            roots = np.roots(
                [slope**2 - spread / squares, -2 * slope * rise, rise**2 - spread * (own + 1 / 20)]
            )
            assert ends[0] == pytest.approx(np.sort(roots) + X.mean(), rel=1e-8)
    assert not len(beyond.x)


def test_an_unknown_on_a_plateau_has_no_upper_limit():
    (unknown,) = fit(DAYS, DEMAND, "A*(1-exp(-k*x))").unknowns(18)
    assert 0 < unknown.prediction[0, 0] < unknown.confidence[0, 0] < unknown.x[0]
    assert unknown.confidence[0, 1] == np.inf


@pytest.mark.parametrize("model", [Polynomial(1), "a + b*x"])
def test_errors_in_x_give_yorks_line(model):
    result = fit(PEARSON_X, PEARSON_Y, model, sigma=YORK_SY, sigma_x=YORK_SX, absolute_sigma=True)
    assert result.weights == pytest.approx([5.4799102, -0.4805334], abs=1e-7)
    assert result.std_errors == pytest.approx([0.294971, 0.057985], abs=1e-6)
    assert result.metrics.chi_squared == pytest.approx(11.866353, abs=1e-6)
    assert result.residuals.values == pytest.approx(PEARSON_Y - result.predict(PEARSON_X))


@pytest.mark.parametrize(
    ("model", "curve"),
    [
        ("a*exp(-x/tau) + c", lambda p, x: p[0] * np.exp(-x / p[1]) + p[2]),
        (Polynomial(2), lambda p, x: p[0] + p[1] * x + p[2] * x**2),
    ],
)
def test_errors_in_x_equal_a_fit_over_every_shift(model, curve):
    x, y = X + 0.2 * NORMAL[::-1], 9 * np.exp(-X / 4) + 1 + 0.1 * NORMAL
    result = fit(x, y, model, sigma=0.1, sigma_x=0.2, absolute_sigma=True)
    expected = optimize.least_squares(
        lambda p: np.append((y - curve(p, x + p[3:])) / 0.1, p[3:] / 0.2),
        np.append(fit(x, y, model).weights, 0 * x),
        jac="3-point", xtol=1e-15, ftol=1e-15, gtol=1e-15,
    )  # fmt: skip
    errors = np.sqrt(np.diag(np.linalg.inv(expected.jac.T @ expected.jac)))
    assert result.weights == pytest.approx(expected.x[:3], rel=1e-6)
    assert result.std_errors == pytest.approx(errors[:3], rel=1e-5)
    assert result.metrics.chi_squared == pytest.approx(2 * expected.cost, rel=1e-7)


@pytest.mark.parametrize("model", [Gaussian(9), Spline(9)])
@pytest.mark.parametrize("count", [60, 5000])
def test_errors_in_x_converge_for_a_penalised_basis(model, count):
    true_x, random = np.linspace(0, 10, count), np.random.default_rng(2)
    x, y = true_x + random.normal(0, 0.1, count), np.sin(true_x) + random.normal(0, 0.05, count)
    result = fit(x, y, model, sigma=0.05, sigma_x=0.1)
    assert result.fit.converged
    assert result.predict(true_x) == pytest.approx(np.sin(true_x), abs=0.2)


def test_a_profile_whose_search_runs_out_of_steps_has_no_limit(monkeypatch):
    def refit(at, states, fits, slack):
        return (at / 1000) ** 2, states

    asked = refit, np.zeros((1, 1)), np.zeros(1), np.ones((1, 2)), Parameter("a")
    assert profile_intervals(*asked)[0] == pytest.approx([-1000, 1000])
    monkeypatch.setattr("core.solvers.nonlinear.profile._MOST_STEPS", 3)
    assert profile_intervals(*asked).tolist() == [[-np.inf, np.inf]]
