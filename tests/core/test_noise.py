"""Each kind of noise against statsmodels and SciPy, and what Auto finds."""

import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from benchmarks import coverage
from core import Custom, FitError, Fourier, Gaussian, Polynomial, Sigmoid, Spline, fit
from core.numerics.arrays import stable_order
from core.numerics.chi_squared import upper_tail

X = np.sort(np.random.default_rng(1).uniform(1, 10, 80))
TRUTH = 2 + X + 0.3 * X**2
NORMAL = np.random.default_rng(2).normal(size=80)
QUADRATICS = [Polynomial(2), Custom("x, x^2"), "a + b*x + c*x^2"]


def drifting(x, length, random):
    rho, noise = np.exp(-np.diff(x) / length), random.normal(size=len(x))
    for index, each in enumerate(rho, 1):
        noise[index] = each * noise[index - 1] + np.sqrt(1 - each**2) * noise[index]
    return noise


def glm(y, design, family):
    with warnings.catch_warnings(action="ignore"):  # it dislikes the identity link
        return sm.GLM(y, design, family(sm.families.links.Identity())).fit(
            scale="X2", use_t=True, tol=1e-13, tol_criterion="params"
        )


@pytest.mark.parametrize("model", QUADRATICS)
@pytest.mark.parametrize(
    ("noise", "power", "family"),
    [("proportional", 1, sm.families.Gamma), ("counts", 0.5, sm.families.Poisson)],
)
def test_noise_that_grows_with_the_curve_equals_a_glm(model, noise, power, family):
    y = TRUTH + 0.15 * TRUTH**power * NORMAL
    expected, result = glm(y, np.vander(X, 3, True), family), fit(X, y, model, noise=noise)
    assert result.weights == pytest.approx(expected.params, rel=1e-7)
    assert result.std_errors == pytest.approx(expected.bse, rel=1e-7)
    assert result.intervals == pytest.approx(expected.conf_int(), rel=1e-6)
    at, row = 4.0, np.array([1, 4, 16])
    variance = row @ expected.cov_params() @ row + expected.scale * (row @ expected.params) ** (
        2 * power
    )
    reach = np.ptp(result.predict_intervals(at).prediction) / 2
    assert reach == pytest.approx(stats.t.isf(0.025, 77) * variance**0.5, rel=1e-6)
    assert result.noise == noise


def test_a_nonlinear_curve_with_proportional_noise_equals_a_log_link():
    y = 50 * np.exp(-0.6 * X) * (1 + 0.1 * NORMAL)
    family = sm.families.Gamma(sm.families.links.Log())
    expected = sm.GLM(y, np.vander(X, 2, True), family).fit(tol=1e-13)
    result = fit(X, y, "exp(a + b*x)", noise="proportional")
    assert result.weights == pytest.approx(expected.params, rel=1e-6)
    assert result.std_errors == pytest.approx(expected.bse, rel=1e-6)


@pytest.mark.parametrize("model", QUADRATICS)
def test_correlated_noise_equals_gls_at_the_reml_length(model):
    y, design = TRUTH + drifting(X, 0.5, np.random.default_rng(3)), np.vander(X, 3, True)

    def gls(log_length):
        matrix = np.exp(-np.abs(X[:, None] - X) / np.exp(log_length))
        return sm.GLS(y, design, matrix).fit(), matrix

    def restricted_deviance(log_length):
        found, matrix = gls(log_length)
        determinants = (
            np.linalg.slogdet(matrix)[1] - np.linalg.slogdet(found.normalized_cov_params)[1]
        )
        return 77 * np.log(found.scale) + determinants

    best = optimize.minimize_scalar(restricted_deviance, bounds=(-4, 2), options={"xatol": 1e-9}).x
    shuffled = np.random.default_rng(0).permutation(80)
    result, expected = fit(X[shuffled], y[shuffled], model, noise="correlated"), gls(best)[0]
    assert result.solution.correlation_length == pytest.approx(np.exp(best), rel=1e-4)
    assert result.weights == pytest.approx(expected.params, rel=1e-5)
    assert result.std_errors == pytest.approx(expected.bse, rel=1e-4)
    assert result.intervals == pytest.approx(expected.conf_int(), rel=1e-3)
    assert result.metrics.log_likelihood == pytest.approx(expected.llf, rel=1e-5)
    assert result.metrics.r_squared == pytest.approx(expected.rsquared, rel=1e-4)
    assert result.residuals.values == pytest.approx((y - expected.fittedvalues)[shuffled], abs=1e-4)


def test_varying_noise_follows_the_true_scatter():
    x, random = np.linspace(0, 10, 1500), np.random.default_rng(4)
    sd = 0.1 + np.exp(-((x - 6) ** 2) / 2)
    result = fit(x, x + sd * random.normal(size=1500), Polynomial(1), noise="varying")
    assert result.predict_intervals(x[50:-50]).sd == pytest.approx(sd[50:-50], rel=0.25)


@pytest.mark.parametrize("noise", ["proportional", "counts", "varying", "correlated", "outliers"])
@pytest.mark.parametrize(
    "model", [Gaussian(9), Sigmoid(6), Spline(8), Fourier(3), Polynomial(3), "a*exp(b*x) + c"]
)
def test_every_noise_fits_every_function_on_awkward_data(noise, model):
    x = np.repeat([0, 0.1, 0.3, 1, 2, 3, 4, 6, 8, 10], 3)
    truth = 40 * np.exp(-0.5 * x)
    for y in (np.random.default_rng(5).poisson(truth), truth + NORMAL[:30], -truth + 0 * x):
        result = fit(x, y, model, noise=noise)
        assert np.sqrt(np.mean((result.predict(x) - y) ** 2)) < 8
        assert np.isfinite(result.predict_intervals(x).prediction).all()


@pytest.mark.parametrize("noise", ["auto", "proportional", "varying", "correlated", "outliers"])
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_handful_of_points_is_fitted_under_any_noise(noise, count):
    result = fit(X[:count], (TRUTH + 0.01 * NORMAL)[:count], Polynomial(1), noise=noise)
    assert result.predict(X[:count]) == pytest.approx(TRUTH[:count], rel=0.05)


@pytest.mark.parametrize("noise", ["proportional", "counts", "correlated"])
def test_descent_reaches_the_weighted_fit(noise):
    x = np.linspace(1, 10, 80)
    y = 2 + x + 0.3 * x**2 + drifting(x, 0.2, np.random.default_rng(3))
    exact = fit(x, y, Polynomial(2), noise=noise)
    for solver, tolerance in (("momentum", 1e-3), ("stochastic", 0.05)):
        descended = fit(x, y, Polynomial(2), noise=noise, solver=solver, steps=20_000)
        assert descended.predict(6.0) == pytest.approx(exact.predict(6.0), rel=tolerance)


@pytest.mark.parametrize(
    ("noise", "family"), [("proportional", sm.families.Gamma), ("counts", sm.families.Poisson)]
)
def test_many_points_agree_with_the_glm_to_a_small_share_of_an_error(noise, family):
    random = np.random.default_rng(6)
    x = random.uniform(1, 10, 40_000)
    y = (2 + x + 0.3 * x**2) * (1 + 0.1 * random.normal(size=len(x)))
    expected, result = glm(y, np.vander(x, 3, True), family), fit(x, y, Polynomial(2), noise=noise)
    assert np.abs((result.weights - expected.params) / expected.bse).max() < 0.03
    assert result.std_errors == pytest.approx(expected.bse, rel=0.02)


@pytest.mark.parametrize("count", [400, 60_000])
@pytest.mark.parametrize("kind", ["proportional", "varying", "correlated"])
def test_auto_keeps_ordinary_values_and_gives_the_true_sandwich_interval(kind, count):
    x, random = np.linspace(1, 10, count), np.random.default_rng(7)
    truth, design, step = 3 * x**2, np.vander(x, 3, True), x[1] - x[0]
    sd = {"proportional": 0.1 * truth, "varying": 0.2 + 3 * np.exp(-((x - 5) ** 2))}.get(
        kind, 1 + 0 * x
    )
    noise = drifting(x, 3 * step, random) if kind == "correlated" else random.normal(size=count)
    result, ordinary = (
        fit(x, truth + sd * noise, Polynomial(2)),
        sm.OLS(truth + sd * noise, design).fit(),
    )
    assert result.noise == kind
    assert result.weights == pytest.approx(ordinary.params, rel=1e-8)
    assert result.std_errors == pytest.approx(ordinary.bse, rel=1e-8)
    true_errors = np.linalg.norm(np.linalg.pinv(design) * sd, axis=1)
    true_errors /= np.sqrt(np.tanh(1 / 6)) if kind == "correlated" else 1
    assert np.ptp(result.intervals, axis=1) / 2 / 1.96 == pytest.approx(true_errors, rel=0.2)


def test_auto_allows_for_noise_that_both_grows_and_drifts():
    x, design = np.linspace(1, 10, 600), np.vander(np.linspace(1, 10, 600), 3, True)
    sd, length = 0.2 * x**2, 3 * (x[1] - x[0])
    result = fit(x, 3 * x**2 + sd * drifting(x, length, np.random.default_rng(9)), Polynomial(2))
    assert {result.noise, result.uncertainty.second_kind} == {"proportional", "correlated"}
    loads = np.linalg.pinv(design) * sd
    true_errors = np.sqrt(np.diag(loads @ np.exp(-np.abs(x[:, None] - x) / length) @ loads.T))
    assert np.ptp(result.intervals, axis=1) / 2 / 1.96 == pytest.approx(true_errors, rel=0.25)


def test_auto_gives_the_textbook_intervals_on_equal_noise():
    result, expected = (
        fit(X, TRUTH + NORMAL, Polynomial(2)),
        sm.OLS(TRUTH + NORMAL, np.vander(X, 3, True)).fit(),
    )
    assert result.noise == "equal"
    assert result.intervals == pytest.approx(expected.conf_int(), rel=1e-9)


@pytest.mark.parametrize("noise", list(coverage.NOISES))
def test_intervals_hold_the_truth_in_a_short_simulation(noise, monkeypatch):
    monkeypatch.setattr(coverage, "SHAPES", {k: coverage.SHAPES[k] for k in ("line", "parabola")})
    found = coverage.mean(trial for _, trial in coverage.trials(noise, (100, 300), 30, seed=0))
    assert min(found.parameters, found.confidence) >= (0.88 if "AR" in noise else 0.92)
    assert 0.91 <= found.prediction.min() <= found.prediction.max() <= 0.98
    assert noise != "equal" or (found.other_noise < 0.03 and found.width < 1.1)


def test_a_new_point_has_the_error_bar_of_its_neighbours():
    sigma = np.where(np.arange(80) == 0, 1e-3, X)
    result = fit(X, TRUTH + sigma * NORMAL, Polynomial(2), sigma=sigma, absolute_sigma=True)
    bands = result.predict_intervals(X)
    noise = np.sqrt(np.ptp(bands.prediction, axis=0) ** 2 - np.ptp(bands.confidence, axis=0) ** 2)
    assert noise / 2 / stats.norm.isf(0.025) == pytest.approx(sigma, rel=1e-6)
    chi_squared = np.sum((result.residuals.values / sigma) ** 2)
    assert (result.metrics.chi_squared, result.metrics.dof) == pytest.approx((chi_squared, 77))
    assert result.metrics.p_value == pytest.approx(stats.chi2.sf(chi_squared, 77), rel=1e-9)


@pytest.mark.parametrize("dof", [0.4, 1, 8, 77.5, 3000, 1e6])
def test_the_chi_squared_tail_equals_scipy(dof):
    for value in stats.chi2.isf([1 - 1e-9, 0.9, 0.5, 0.3, 1e-3, 1e-40, 1e-250], dof):
        assert upper_tail(value, dof) == pytest.approx(stats.chi2.sf(value, dof), rel=1e-7, abs=0)


@pytest.mark.parametrize("rows", [[0], [40], [10, 11], [5, 30, 31, 79]])
@pytest.mark.parametrize("model", [Polynomial(2), "a + b*x^c"])
def test_wild_points_are_named_and_still_fitted(rows, model):
    y = TRUTH + 0.3 * NORMAL
    y[rows] -= 12
    result = fit(X, y, model)
    assert result.outliers.tolist() == rows
    assert result.data.count == 80
    assert fit(X, y, model, noise="outliers").outliers.tolist() == rows


def test_clean_or_growing_noise_has_no_outliers():
    random = np.random.default_rng(8)
    for count in (8, 15, 40, 300) * 25:
        x = np.geomspace(0.1, 10, count)
        for sd in (1, 0.3 * x if count > 15 else 1):
            assert not len(fit(x, 3 * x + sd * random.normal(size=count), Polynomial(1)).outliers)


@pytest.mark.parametrize("values", [[], [1.0], [2.0, 2.0, 1.0], np.round(NORMAL), NORMAL, X])
def test_replicates_keep_the_order_of_their_rows(values):
    assert stable_order(np.array(values)).tolist() == np.argsort(values, kind="stable").tolist()


def test_a_noise_that_error_bars_rule_out_is_refused():
    with pytest.raises(FitError, match="Error bars set the weights"):
        fit(X, TRUTH, Polynomial(1), sigma=1.0, noise="counts")
    with pytest.raises(FitError, match="noise is one of: auto, equal"):
        fit(X, TRUTH, Polynomial(1), noise="pink")
