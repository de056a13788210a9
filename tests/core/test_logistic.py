import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import beta, logistic
from sklearn.linear_model import LogisticRegression

from core.errors import FitError
from core.functions.bases import Gaussian, Polynomial, Spline
from core.inference.metrics import class_metrics
from core.solvers.logistic import cross_entropy, sigmoid, solve_logistic
from tests.support import monomials, sample_of, scaled_features, scaling_of


def classify(basis, x, y, lam, **options):
    sample = sample_of(x, y)
    return solve_logistic(scaling_of(basis, sample, **options), sample, lam)


def reference(features, y, lam):
    return LogisticRegression(alpha=len(y) * lam, solver="newton-cholesky", tol=1e-13).fit(
        features, y
    )


def rings(count, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(2, count))
    return x, (random.uniform(size=count) < sigmoid(3 - 2 * (x**2).sum(axis=0))) * 1.0


@pytest.fixture(scope="module")
def tables(reference_data):
    real = reference_data / "real"
    flights = np.genfromtxt(real / "challenger_orings.csv", str, delimiter=",", skip_header=1)
    flights = flights[flights[:, 4] != ""]
    chips, book = (
        np.loadtxt(real / "microchips.txt", delimiter=",").T,
        np.loadtxt(real / "prml_classes.txt").T,
    )
    return {
        "microchips": (chips[:2], chips[2]),
        "book": (book[:2], book[2]),
        "challenger": (flights[None, :, 2].astype(float), (flights[:, 4] == "yes") * 1.0),
    }


@pytest.mark.parametrize(
    ("name", "degree", "lam"),
    [
        *(("microchips", 6, lam) for lam in (1e-5, 1e-3, 1 / 118, 1.0)),
        ("book", 3, 0.0),
        ("book", 3, 0.01),
        ("challenger", 1, 0.0),
        ("challenger", 2, 0.1),
    ],
)
@pytest.mark.parametrize("scale", [True, False])
def test_probabilities_equal_scikit_learns(tables, name, degree, lam, scale):
    x, y = tables[name]
    features = scaled_features(Polynomial(degree), x, scale=scale)
    fit = classify(Polynomial(degree), x, y, lam, scale=scale)
    expected = reference(features, y, lam).predict_proba(features)[:, 1]
    assert sigmoid(fit.predict(x)) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("name", "degree"), [("microchips", 2), ("microchips", 4), ("book", 3), ("challenger", 1)]
)
def test_errors_equal_statsmodels(tables, name, degree):
    x, y = tables[name]
    expected = sm.Logit(y, sm.add_constant(monomials(x, degree))).fit(disp=False, tol=1e-12)
    fit = classify(Polynomial(degree), x, y, 0.0)
    assert fit.weights == pytest.approx(expected.params, rel=1e-7)
    assert fit.unscaled_errors == pytest.approx(expected.bse, rel=1e-6)
    assert -fit.loss == pytest.approx(expected.llf)


@pytest.mark.parametrize("lam", [1e-4, 1e-2])
def test_penalised_errors_are_the_inverse_hessian(tables, lam):
    x, y = tables["microchips"]
    fit = classify(Polynomial(6), x, y, lam, scale=False)
    hessian = -sm.Logit(y, sm.add_constant(monomials(x, 6))).hessian(fit.weights)
    hessian += 118 * lam * np.diag([0] + [1] * 27)
    assert fit.unscaled_errors == pytest.approx(np.sqrt(np.diag(np.linalg.inv(hessian))), rel=1e-6)


def test_many_points_reach_the_same_answer():
    x, y = rings(20_000)
    features = scaled_features(Polynomial(3), x)
    expected = reference(features, y, 1e-4).predict_proba(features)[:, 1]
    assert sigmoid(classify(Polynomial(3), x, y, 1e-4).predict(x)) == pytest.approx(
        expected, abs=1e-8
    )


@pytest.mark.parametrize("count", [8, 30, 200])
def test_automatic_lambda_is_the_mode_of_the_laplace_posterior(count):
    x, y = rings(count)
    features = scaled_features(Polynomial(3), x)
    design = sm.add_constant(features)

    def posterior(lam):
        fitted = reference(features, y, lam)
        weights, predictor = np.append(fitted.intercept_, fitted.coef_), sm.Logit(y, design)
        hessian = count * lam * np.diag([0] + [1] * 9) - predictor.hessian(weights)
        prior = 9 / 2 * np.log(count * lam) - count * lam / 2 * np.sum(fitted.coef_**2)
        share = 1 / (1 + logistic.var() * count * lam / 9)
        prior += beta.logpdf(share, 0.25, 0.5 + 50 / (50 + count)) + np.log(share * (1 - share))
        return predictor.loglike(weights) + prior - np.linalg.slogdet(hessian)[1] / 2

    chosen = classify(Polynomial(3), x, y, None).lam
    assert posterior(chosen) >= max(map(posterior, np.geomspace(1e-5, 100, 56))) - 1e-3


@pytest.mark.parametrize("basis", [Polynomial(6), Gaussian(14), Spline(22)], ids=str)
def test_automatic_lambda_is_not_sure_of_noise_that_it_could_separate(basis):
    random, grid = np.random.default_rng(0), np.linspace(0, 1, 50)[None]
    for _ in range(20):
        fit = classify(basis, np.linspace(0, 1, 12), random.permutation(12) % 2, None)
        assert fit.separated or np.median(np.abs(fit.predict(grid))) < 3


def test_leave_one_out_is_close_to_refitting():
    x, y = rings(150)
    features = scaled_features(Polynomial(2), x)
    scores = []
    for row in range(150):
        rest = np.arange(150) != row
        scores.append(
            reference(features[rest], y[rest], 0.01 * 150 / 149).decision_function(features[[row]])[
                0
            ]
        )
    fit = classify(Polynomial(2), x, y, 0.01)
    metrics = class_metrics(fit, sample_of(x, y), *fit.predict_with_variance(x))
    assert metrics.loo_log_loss == pytest.approx(
        cross_entropy(np.array(scores), y).mean(), rel=0.01
    )
    assert sum(map(sum, metrics.confusion)) == 150


@pytest.mark.parametrize(
    ("x", "y", "boundary"),
    [([1, 2, 3, 4], [0, 0, 1, 1], 2.5), ([1, 2, 3, 3, 4, 9], [0, 0, 0, 1, 1, 1], 3.0)],
    ids=["complete", "with a tie"],
)
def test_separation_is_named_and_has_no_errors(x, y, boundary):
    fit = classify(Polynomial(1), x, y, 0.0)
    assert -fit.weights[0] / fit.weights[1] == pytest.approx(boundary, abs=1e-5)
    assert "separation" in fit.notices[0].lower()
    assert np.isnan(fit.unscaled_errors).all()


@pytest.mark.parametrize("basis", [Spline(), Gaussian()], ids=str)
@pytest.mark.parametrize("lam", [None, 0.0, 1e-12, 1e6])
def test_a_few_points_fit_with_any_penalty(basis, lam):
    x, y = np.arange(12.0), np.array([0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1, 1.0])
    fit = classify(basis, x, y, lam)
    assert np.isfinite(fit.weights).all()
    assert sigmoid(fit.predict(x[None])).mean() == pytest.approx(y.mean(), abs=1e-4)


def test_the_loss_is_exact_at_extreme_scores():
    scores, labels = np.array([-1e4, 1e4, 50.0]), np.array([1.0, 1.0, 1.0])
    assert cross_entropy(scores, labels) == pytest.approx([1e4, 0, np.exp(-50)], rel=1e-12, abs=0)


def test_one_class_is_refused():
    with pytest.raises(FitError, match="one class"):
        classify(Polynomial(1), [1, 2], [1, 1], 0.0)


def test_a_spline_cannot_penalise_a_threshold_and_says_so():
    fit = classify(Spline(), np.arange(12.0), np.arange(12) > 5, 0.01)
    assert "separation" in fit.notices[0]
    assert np.isnan(fit.unscaled_errors).all()
