from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from core.functions.bases import Custom, Gaussian, Polynomial, Spline
from core.solvers.evidence import FEW_POINTS_LAMBDA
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


@pytest.mark.parametrize("basis", [Gaussian(12), Polynomial(9)], ids=family_name)
def test_automatic_lambda_has_the_greatest_evidence(basis):
    features, y = scaled_features(basis, X), Y - Y.mean()
    squares = np.linalg.svd(features, compute_uv=False) ** 2

    def evidence(lam):
        a = 30 * lam
        w = np.linalg.solve(features.T @ features + a * np.eye(len(squares)), features.T @ y)
        misfit = np.sum((features @ w - y) ** 2) + a * w @ w
        return -59 / 2 * np.log(misfit) - np.log(1 + squares / a).sum() / 2

    chosen = ridge(basis, SAMPLE, None).lam
    assert evidence(chosen) >= max(map(evidence, np.geomspace(1e-10, 100, 400))) - 1e-5


def test_custom_terms_are_scaled_however_small():
    tiny, plain = (ridge(Custom(terms), SAMPLE, 0.1) for terms in ("1e-20 x, x^2", "x, x^2"))
    assert tiny.predict(X[None]) == pytest.approx(plain.predict(X[None]))


def test_automatic_lambda_is_fixed_on_a_handful_and_never_interpolates():
    assert ridge(Gaussian(), sample_of(X[:9], Y[:9]), None).lam == FEW_POINTS_LAMBDA
    assert ridge(Gaussian(40, 0.5), sample_of(X[:10], Y[:10]), None).edf <= 9 + 1e-9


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
