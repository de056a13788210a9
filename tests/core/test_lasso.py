"""The lasso against scikit-learn, and against its own conditions for a minimum."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from core import Custom, FitError, Fourier, Gaussian, LogSpline, Polynomial, Sigmoid, Spline, fit
from core.descent.landscape import Plane
from core.fitting import FitProblem
from core.models import LAMBDA, NOISES, Ridge
from core.selection.paths import weight_paths
from core.selection.validation import validate

RANDOM = np.random.default_rng(3)
X = np.sort(RANDOM.uniform(1, 9, 80))
Y = 3 + np.sin(X) + RANDOM.normal(0, 0.2, 80)
LABELS = (np.sin(X) + RANDOM.normal(0, 0.6, 80) > 0).astype(float)
BASES = [
    Polynomial(5), Gaussian(9), Sigmoid(7), Spline(11), LogSpline(9), Fourier(3),
    Custom("x, sin(x), log(x)"),
]  # fmt: skip


def lasso(x, y, basis, lam, **options):
    return fit(x, y, basis, lam=lam, penalty="lasso", **options)


def scaled(result, x=X):
    """The scaled features, as (points, features), and their weights."""
    scaling, bias = result.solution.scaling, int(result.model.bias)
    design = scaling.to_solve.T @ result.fit.predictor.design(np.atleast_2d(x.T))
    return design[bias:].T, result.objective.solution[bias:]


def assert_is_minimum(result, x, y, tolerance=1e-6):
    features, weights = scaled(result, x)
    slopes = (1 if result.classes else 2) * (result.predict(x) - y) @ features / len(y)
    ratios = slopes / (result.lam / 2)
    assert ratios[weights != 0] == pytest.approx(-np.sign(weights[weights != 0]), abs=tolerance)
    assert (np.abs(ratios) <= 1 + tolerance).all()


def problem_of(result):
    return FitProblem(result.model, result.data, ("x",))


@pytest.mark.parametrize("basis", BASES, ids=lambda basis: basis.name)
@pytest.mark.parametrize("bias", [True, False])
def test_a_curve_is_scikit_learns(basis, bias):
    result = lasso(X, Y, basis, 0.03, bias=bias)
    features, weights = scaled(result)
    peer = linear_model.Lasso(0.03 / 4, fit_intercept=bias, tol=1e-13, max_iter=10**6)
    peer.fit(features, Y)
    assert weights == pytest.approx(peer.coef_, abs=1e-7)
    assert ((weights == 0) == (peer.coef_ == 0)).all()
    assert result.predict(X) == pytest.approx(peer.predict(features), abs=1e-7)
    cost = np.mean((peer.predict(features) - Y) ** 2) + 0.015 * np.abs(peer.coef_).sum()
    assert result.metrics.cost == pytest.approx(cost, rel=1e-9)


@pytest.mark.parametrize("basis", [Polynomial(3), Gaussian(7), Spline(7)], ids=lambda b: b.name)
@pytest.mark.parametrize("bias", [True, False])
def test_classes_are_scikit_learns(basis, bias):
    result = lasso(X, LABELS, basis, 0.02, classify=True, bias=bias)
    features, weights = scaled(result)
    peer = linear_model.LogisticRegression(
        alpha=80 * 0.02 / 2,
        l1_ratio=1,
        solver="saga",
        tol=1e-11,
        max_iter=10**6,
        fit_intercept=bias,
    ).fit(features, LABELS)
    assert weights == pytest.approx(peer.coef_[0], abs=1e-6)
    assert ((weights == 0) == (peer.coef_[0] == 0)).all()
    assert result.predict(X) == pytest.approx(peer.predict_proba(features)[:, 1], abs=1e-6)


def test_error_bars_weight_it():
    result = lasso(X, Y, Gaussian(9), 0.03, sigma=X)
    features, weights = scaled(result)
    peer = linear_model.Lasso(0.03 / 4, tol=1e-13, max_iter=10**6).fit(features, Y, X**-2)
    assert weights == pytest.approx(peer.coef_, abs=1e-7)


@pytest.mark.parametrize(
    "basis", [Polynomial(25), Gaussian(200), Spline(120), Fourier(20)], ids=str
)
@pytest.mark.parametrize("lam", [1e-2, 1e-4, 1e-6])
@pytest.mark.parametrize("y", [Y, LABELS], ids=["curve", "classes"])
def test_collinear_or_too_many_features_reach_the_minimum(basis, lam, y):
    assert_is_minimum(lasso(X, y, basis, lam, classify=y is LABELS), X, y, 1e-3)


@pytest.mark.parametrize("classify", [False, True])
def test_many_points_reach_the_minimum_of_them_all(classify):
    random = np.random.default_rng(0)
    x = random.uniform(0, 9, 30_000)
    y = np.sin(x) + random.normal(0, 0.5, len(x))
    y = (y > 0).astype(float) if classify else y
    assert_is_minimum(lasso(x, y, Gaussian(15), 1e-3, classify=classify), x, y, 1e-4)
    chosen = lasso(x, y, Gaussian(15), "auto", classify=classify)
    assert (
        np.abs(chosen.predict(x) - fit(x, y, Gaussian(15), classify=classify).predict(x)).max()
        < 0.05
    )


def test_removed_weights_are_exactly_zero_and_nothing_has_an_error():
    result = lasso(X, Y, Gaussian(15), 0.05)
    assert 0 < len(result.removed) == (result.weights == 0).sum() < 15
    assert result.metrics.edf == np.count_nonzero(result.weights)
    bands = result.predict_intervals(X)
    missing = result.std_errors, result.intervals, bands.confidence, bands.prediction
    assert all(np.isnan(each).all() for each in missing)
    assert np.isnan([result.slope(4).std_error, result.area(2, 5).std_error]).all()
    assert result.notices == ("Lasso gives no standard errors or bands.",)


def test_a_scaled_polynomial_loses_powers_of_z():
    result = lasso(X, (X - X.mean()) ** 3, Polynomial(5), 0.5)
    assert {"z²", "z⁴"} <= set(result.removed)
    assert result.estimates("centred")[0][[2, 4]].tolist() == [0, 0]


def test_few_points_are_left_out_by_refitting():
    x, y = X[::8], Y[::8]
    result = lasso(x, y, Polynomial(9), 0.02)
    peer = linear_model.LassoLars(0.02 / 4 * 10 / 9)  # the same penalty beside a sum of 9 squares
    misses = cross_val_predict(peer, scaled(result, x)[0], y, cv=10) - y
    assert result.metrics.loo_rmse == pytest.approx(np.sqrt(np.mean(misses**2)))


def test_at_zero_it_is_the_ordinary_fit():
    result, plain = lasso(X, Y, Polynomial(3), 0), fit(X, Y, Polynomial(3))
    assert (result.weights == plain.weights).all()
    assert (result.std_errors == plain.std_errors).all()


def test_automatic_lambda_is_scikit_learns_on_the_same_folds():
    result = lasso(X, Y, Gaussian(12), None)
    folds, alphas = PredefinedSplit(np.arange(80) % 5), 10 ** (np.arange(-20, 3) / 5) / 4
    peer = linear_model.LassoCV(alphas=alphas, cv=folds, tol=1e-10, max_iter=10**6)
    assert result.lam == pytest.approx(4 * peer.fit(scaled(result)[0], Y).alpha_)


@pytest.mark.parametrize("classify", [False, True])
def test_automatic_lambda_keeps_the_inputs_that_matter(classify):
    random = np.random.default_rng(1)
    x = random.normal(size=(200, 20))
    y = 2 * x[:, 0] - 2 * x[:, 5] + random.normal(size=200)
    result = lasso(x, y > 0 if classify else y, Polynomial(1), "auto", classify=classify)
    assert result.weights[1] > 1 and result.weights[6] < -1
    assert len(result.removed) >= 6


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("lam", [0.01, "auto"])
def test_every_noise_takes_it(noise, lam):
    result = lasso(X, Y, Gaussian(20), lam, noise=noise)
    assert np.std(result.predict(X) - 3 - np.sin(X)) < 0.15
    assert result.removed and np.isnan(result.std_errors).all()


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("bias", [True, False])
def test_a_large_lambda_removes_everything(noise, bias):
    result = lasso(X, Y, Gaussian(5), 1e100, noise=noise, bias=bias)
    assert result.weights[int(bias) :].tolist() == [0] * 5


@pytest.mark.parametrize("basis", [Polynomial(0), Polynomial(4), Spline(6)], ids=str)
@pytest.mark.parametrize(
    ("x", "y"), [([1], [2]), ([1, 2], [0, 1]), ([1, 1, 1], [0, 1, 1]), ([1, 2, 3], [5, 5, 5])]
)
def test_next_to_no_data_give_a_fit_within_them(basis, x, y):
    for classify in {False, len(set(y)) == 2}:
        fitted = lasso(x, y, basis, "auto", classify=classify).predict(x)
        assert min(y) - 1e-9 <= fitted.min() <= fitted.max() <= max(y) + 1e-9


@pytest.mark.parametrize("solver", ["batch", "momentum", "adam"])
@pytest.mark.parametrize("y", [Y, LABELS], ids=["curve", "classes"])
def test_descent_ends_at_the_same_zeros(solver, y):
    options = {"basis": Gaussian(9), "lam": 0.04, "classify": y is LABELS}
    exact, descended = lasso(X, y, **options), lasso(X, y, **options, solver=solver, steps=50_000)
    assert descended.run.stop == "converged"
    assert descended.weights == pytest.approx(exact.weights, abs=2e-3)
    assert descended.removed == exact.removed != []
    assert ((descended.weights == 0) == (exact.weights == 0)).all()


def test_stochastic_descent_hovers_at_the_lassos_minimum():
    run = lasso(X, Y, Gaussian(9), 0.04, solver="stochastic", learning_rate=0.02, steps=9000).run
    assert run.gap < 0.01 * run.problem.objective.minimum


@pytest.mark.parametrize("y", [Y, LABELS], ids=["curve", "classes"])
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
@pytest.mark.parametrize("basis", [Gaussian(6), Spline(6)], ids=str)
def test_the_landscape_is_the_cost_and_the_outline_is_level(y, penalty, basis):
    objective = fit(X, y, basis, lam=0.02, penalty=penalty, classify=y is LABELS).objective
    plane, grid = Plane.of_weights(objective, 2, 3), np.linspace(-2, 2, 5)
    costs = [[objective.evaluate(plane.weights(np.array([a, b])))[0] for a in grid] for b in grid]
    assert plane.heights(grid, grid) + objective.minimum == pytest.approx(np.array(costs))
    levels = [objective.penalty_cost(plane.weights(at)) for at in plane.penalty_outline.T]
    assert levels == pytest.approx([objective.penalty_cost(objective.solution)] * len(levels))
    assert Plane.of_weights(objective, 0, 1).penalty_outline is None


@pytest.mark.parametrize("y", [Y, LABELS], ids=["curve", "classes"])
def test_paths_run_from_the_free_weights_to_none(y):
    result = lasso(X, y, Gaussian(6), 0.01, classify=y is LABELS)
    problem = problem_of(result)
    values, paths = weight_paths(problem)
    assert paths.shape == (6, len(values)) and paths[:, 0].all() and not paths[:, -1].any()
    middle = lasso(X, y, Gaussian(6), values[40], classify=y is LABELS)
    assert paths[:, 40] == pytest.approx(scaled(middle)[1])
    _, paths = weight_paths(replace(problem, model=replace(result.model, penalty=Ridge())))
    assert 0 < np.abs(paths[:, -1]).max() < 0.02 * np.abs(paths[:, 0]).max()


@pytest.mark.parametrize("y", [Y, LABELS], ids=["curve", "classes"])
@pytest.mark.parametrize("setting", [LAMBDA, "count"])
def test_validation_curves_have_their_least_error_inside(y, setting):
    found = validate(problem_of(lasso(X, y, Polynomial(9), 1e-4, classify=y is LABELS)), setting)
    assert np.isfinite(found.errors["training"]).all()
    assert (
        np.nanmin(found.errors["left out"])
        < 0.9 * found.errors["left out"][-1 if setting == LAMBDA else 0]
    )


def test_with_no_model_it_takes_the_best_basis():
    result = fit(X, 5 * np.exp(-X / 2) + (Y - 3 - np.sin(X)) / 9, penalty="lasso")
    assert result.model.function.is_linear and result.lam > 0 and not result.uncertainty.rivals


@pytest.mark.parametrize(("model", "penalty"), [("a*x", "lasso"), (Polynomial(2), "elastic")])
def test_a_wrong_penalty_is_refused(model, penalty):
    with pytest.raises(FitError, match="penalty"):
        fit(X, Y, model, penalty=penalty)
