from fractions import Fraction

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import gmean, norm
from sklearn.linear_model import Ridge

from core.functions.bases import Custom, Fourier, Gaussian, Polynomial, Sigmoid, Spline
from core.solvers.refinement import can_refine, refine
from tests.support import (
    BUILT_IN,
    family_name,
    monomials,
    noisy_sine,
    penalty_matrix,
    ridge,
    sample_of,
    scaled_features,
)

X, Y = noisy_sine()
SAMPLE = sample_of(X, Y)


@pytest.mark.parametrize("basis", BUILT_IN, ids=family_name)
@pytest.mark.parametrize("lam", [0.0, 1e-6, 0.05])
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("bias", [True, False])
def test_fits_equal_the_reference(basis, lam, scale, bias):
    features = scaled_features(basis, X, bias, scale)
    penalty = penalty_matrix(basis, features.shape[1])
    if isinstance(basis, Spline):
        design = np.column_stack([np.full(60, float(bias)), features])
        stack = np.vstack([design, np.sqrt(30 * lam) * np.pad(penalty, [(0, 0), (1, 0)])])
        solution = np.linalg.lstsq(stack, np.pad(Y, (0, len(penalty))))[0]
        expected, weights = design @ solution, solution[1:]
    else:
        reference = Ridge(alpha=30 * lam, fit_intercept=bias, solver="svd").fit(features, Y)
        expected, weights = reference.predict(features), reference.coef_
    fit = ridge(basis, SAMPLE, lam, bias=bias, scale=scale)
    assert fit.predict(X[None]) == pytest.approx(expected, abs=1e-9)
    cost = np.mean((expected - Y) ** 2) + lam / 2 * np.sum((penalty @ weights) ** 2)
    assert fit.cost == pytest.approx(cost, rel=1e-9)


@pytest.mark.parametrize("bias", [True, False])
def test_several_inputs_equal_the_reference(bias):
    random = np.random.default_rng(1)
    x = random.normal([[3], [-10], [0]], [[1], [4], [0.1]], (3, 80))
    y = x[0] * x[1] + random.normal(size=80)
    features = scaled_features(Polynomial(3), x, bias)
    expected = Ridge(alpha=0.4, fit_intercept=bias).fit(features, y).predict(features)
    fit = ridge(Polynomial(3), sample_of(x, y), 0.01, bias=bias)
    assert fit.predict(x) == pytest.approx(expected, abs=1e-9)
    plain = monomials(x, 3) @ fit.weights[int(bias) :] + bias * fit.weights[0]
    assert plain == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("basis", [Polynomial(6), Gaussian(9), Spline(9)], ids=family_name)
@pytest.mark.parametrize("scale", [True, False])
def test_undetermined_weights_are_where_a_vanishing_penalty_leads(basis, scale):
    sample = sample_of([0, 1, 1, 4, 5], [1, 0, 2, 3, 1])
    fit, limit = ridge(basis, sample, scale=scale), ridge(basis, sample, 1e-11)
    assert fit.weights == pytest.approx(limit.weights, abs=1e-6)
    assert fit.edf == 4
    assert "undetermined" in fit.notices[0]
    assert np.isnan(fit.unscaled_errors).any()


LAMBDAS = np.geomspace(1e-12, 1e4, 1500)


def log_evidence(features, y):
    """At each of LAMBDAS, from the normal equation and its determinant."""
    a, y = len(y) * LAMBDAS / 2, y - y.mean()
    normal = features.T @ features + a[:, None, None] * np.eye(features.shape[1])
    w = np.linalg.solve(normal, features.T @ y)
    misfit = np.sum((w @ features.T - y) ** 2, axis=1) + a * np.sum(w**2, axis=1)
    complexity = np.linalg.slogdet(normal / a[:, None, None])[1]
    return -(len(y) - 1) / 2 * np.log(misfit) - complexity / 2


@pytest.mark.parametrize("count", [7, 15, 60])
@pytest.mark.parametrize("basis", [Gaussian(12), Polynomial(9)], ids=family_name)
def test_automatic_lambda_is_the_posterior_median(basis, count):
    x, y = X[:count], Y[:count]
    features, freedom = scaled_features(basis, x), count - 1
    usual = gmean(np.linalg.svd(features, compute_uv=False)[:6] ** 2)
    noise = np.log10(count * LAMBDAS / 2 / usual)
    mass = softmax(log_evidence(features, y) + norm.logpdf(noise, -2.5, (freedom / 3) ** 0.5))
    median = np.interp(0.5, mass.cumsum() - mass / 2, LAMBDAS)
    assert ridge(basis, sample_of(x, y), None).lam == pytest.approx(median, rel=0.01)


@pytest.mark.parametrize("basis", [Gaussian(12), Polynomial(9)], ids=family_name)
def test_on_many_points_automatic_lambda_fits_as_the_greatest_evidence_does(basis):
    x, y = noisy_sine(2000)
    greatest = LAMBDAS[log_evidence(scaled_features(basis, x), y).argmax()]
    ours, expected = (ridge(basis, sample_of(x, y), lam) for lam in (None, greatest))
    standard_error = 0.2 * (expected.edf / 2000) ** 0.5
    assert np.std(ours.predict(x[None]) - expected.predict(x[None])) < standard_error / 20


FLEXIBLE = [Polynomial(9), Gaussian(), Sigmoid(), Spline(), Fourier()]


@pytest.mark.parametrize("basis", FLEXIBLE, ids=family_name)
def test_automatic_lambda_follows_points_as_they_are_added(basis):
    x = np.linspace(0, 9, 25)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.05, 25)
    # Powers need large weights for a wave, which the evidence doubts until about ten points.
    missed = 0.5 if isinstance(basis, Polynomial) else 0.1
    for order in (np.arange(25), np.arange(25) * 7 % 25):
        for count in range(2, 26):
            sample = sample_of(x[order[:count]], y[order[:count]])
            assert ridge(basis, sample, None).loss < missed * sample.centred_squares


@pytest.mark.parametrize("basis", FLEXIBLE, ids=family_name)
def test_automatic_lambda_finds_a_wave_in_ten_points_and_none_in_noise(basis):
    random, x = np.random.default_rng(0), np.linspace(0, 1, 10)
    wave = np.sin(2 * np.pi * x)
    for y in wave + random.normal(0, 0.25, (30, 10)):
        fitted = ridge(basis, sample_of(x, y), None).predict(x[None])
        assert np.mean((fitted - wave) ** 2) < wave.var() / 2
    noise = [sample_of(random.random(20), random.normal(size=20)) for _ in range(30)]
    line = max(basis.penalised_difference, 1)
    assert np.median([ridge(basis, sample, None).edf for sample in noise]) < line + 1


def test_automatic_lambda_finds_the_wave_of_the_book(reference_data):
    x, y = np.loadtxt(reference_data / "real" / "prml_sine.txt").T
    fitted = ridge(Polynomial(9), sample_of(x, y), None).predict(x[None])
    assert np.std(fitted - np.sin(2 * np.pi * x)) < 0.3  # the sd of its noise


def test_custom_terms_are_scaled_however_small():
    tiny, plain = (ridge(Custom(terms), SAMPLE, 0.1) for terms in ("1e-20 x, x^2", "x, x^2"))
    assert tiny.predict(X[None]) == pytest.approx(plain.predict(X[None]))


@pytest.mark.parametrize(("count", "freedom"), [(2, 0.008), (5, 0.125), (10, 1), (30, 1)])
def test_automatic_lambda_never_interpolates(count, freedom):
    sample = sample_of(X[:count], np.sin(X[:count]))
    assert ridge(Gaussian(80, 2.0), sample, None).edf <= count - freedom + 1e-8
    noisy = sample_of(X[:count], Y[:count])
    assert ridge(Gaussian(40, 0.5), noisy, None).edf <= count - freedom + 1e-9


def test_the_book_table_comes_out(reference_data):
    sample = sample_of(*np.loadtxt(reference_data / "real" / "prml_sine.txt").T)
    for printed in ([0.19], [0.82, -1.27], [0.31, 7.99, -25.43, 17.37]):
        assert ridge(Polynomial(len(printed) - 1), sample).weights.round(2).tolist() == printed
    ninth = [0.35, 232.37, -5321.83, 48568.31, -231639.30, 640042.26, -1061800.52, 1042400.18]
    ninth += [-557682.99, 125201.43]
    assert ridge(Polynomial(9), sample).weights == pytest.approx(ninth, rel=1e-5, abs=0.005)


def exact_least_squares(x, y, degree, lam=0):
    """Gaussian elimination on the normal equation, in fractions."""
    rows = np.array([[Fraction(v) ** k for k in range(degree + 1)] for v in x.tolist()])
    system = rows.T @ np.column_stack([rows, [Fraction(v) for v in y.tolist()]])
    for k in range(1, degree + 1):
        system[k, k] += Fraction(lam) * len(x) / 2
    for k in range(degree + 1):
        system[k] /= system[k, k]
        for other in set(range(degree + 1)) - {k}:
            system[other] -= system[other, k] * system[k]
    return system[:, -1].astype(float), (rows @ system[:, -1]).astype(float)


@pytest.mark.parametrize("seed", range(6))
def test_hard_polynomials_get_the_digits_of_exact_arithmetic(seed):
    random = np.random.default_rng(seed)
    degree, offset = [(5, 0), (10, -9), (4, 2000), (7, 30), (12, 0), (3, 1.7e9)][seed]
    x = offset + random.uniform(0, 20, 50)
    y = np.polyval(np.ones(degree + 1), x - offset) + random.normal(0, 10.0 ** (seed * 2 - 3), 50)
    sample = sample_of(x, y)
    fit = ridge(Polynomial(degree), sample)
    assert can_refine(fit, 50)
    assert refine(fit, sample).weights == pytest.approx(
        exact_least_squares(x, y, degree)[0], rel=1e-13
    )


@pytest.mark.parametrize(("offset", "degree"), [(2000, 10), (19_700, 8), (1.7e9, 3)])
def test_a_penalty_on_plain_powers_far_from_zero(offset, degree):
    x, y = offset + np.arange(30.0), np.sin(np.arange(30) / 4)
    weights, curve = exact_least_squares(x, y, degree, 1e-3)
    fit = ridge(Polynomial(degree), sample_of(x, y), 1e-3, scale=False)
    assert fit.predict(x[None]) == pytest.approx(curve, abs=1e-12)
    assert fit.weights == pytest.approx(weights, rel=1e-4, abs=0)


@pytest.mark.parametrize(
    "x", [np.geomspace(0.01, 1e4, 60), np.r_[0:59, 9999.0]], ids=["log", "far"]
)
@pytest.mark.parametrize("lam", [0.0, 1e-6])
@pytest.mark.parametrize("scale", [True, False])
def test_on_skewed_x_no_degree_fits_worse_than_a_line(x, lam, scale):
    sample = sample_of(x, np.sin(np.arange(60) / 8))
    fits = (ridge(Polynomial(degree), sample, lam, scale=scale) for degree in range(1, 31))
    line, *others = (sample.weighted_squares(fit.predict(x[None]) - sample.y) for fit in fits)
    assert max(others) < line
