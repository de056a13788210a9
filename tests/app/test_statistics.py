"""The figures that the command line prints, against NIST and statsmodels."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

from app.document.generated import generated
from app.document.model_spec import ModelSpec
from app.pipeline import analyse, analyse_in_stages
from core.functions.bases import Gaussian, Polynomial, Spline
from tests.support import monomials, noisy_sine, plain_features, scaled_features

X, Y = noisy_sine()
SIGMA = np.random.default_rng(3).uniform(0.1, 0.6, 60)
AT = np.array([2.0, 7.5])
NIST = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
NIST += [f"Wampler{n}" for n in range(1, 6)]


def flags(basis):
    return ["--basis", basis.name, *(f"--{k}={v}" for k, v in vars(basis).items())]


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_values(reference_data, fit, name):
    path = reference_data / "nist-linear" / f"{name}.dat"
    values, errors = np.array(re.findall(r"B\d+ +(\S+) +(\S+) *$", path.read_text(), re.M), float).T
    model = {
        "Longley": ["--count", 1, *(f"--x=x{n}" for n in range(1, 7))],
        "NoInt1": ["--count", 1, "--no-bias"],
        "NoInt2": ["--count", 1, "--no-bias"],
    }.get(name, ["--count", len(values) - 1])
    record = fit(path, "--basis", "polynomial", *model)
    assert record["values"] == pytest.approx(values, rel=1e-13, abs=0)
    assert record["errors"] == pytest.approx(errors, rel=1e-12, abs=0)


@pytest.mark.parametrize("basis", [Polynomial(3), Gaussian(6, 0.8)], ids=str)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("bias", [True, False])
def test_figures_errors_and_bands_equal_statsmodels(table, fit, basis, weighted, bias):
    def design(x):
        return np.column_stack([np.ones(len(x))] * bias + [plain_features(basis, x, X)])

    weights = SIGMA**-2 / np.mean(SIGMA**-2) if weighted else np.ones(60)
    expected = sm.WLS(Y, design(X), weights).fit()
    options = [
        "--lambda=0",
        "--level=90",
        "--noise=equal",
        *["--sigma=s"] * weighted,
        *["--no-bias"] * (not bias),
    ]
    record = fit(table(x=X, y=Y, s=SIGMA), *flags(basis), *options, *(f"--at={x}" for x in AT))
    assert record["values"] == pytest.approx(expected.params, rel=1e-9)
    assert record["errors"] == pytest.approx(expected.bse, rel=1e-9)
    intervals = [row["interval"] for row in record["coefficients"]]
    assert np.array(intervals) == pytest.approx(expected.conf_int(0.1), rel=1e-8)
    small_sample = 2 * len(expected.params) * (len(expected.params) + 1) / (expected.df_resid - 1)
    wanted = {
        "rss": expected.ssr,
        "r_squared": expected.rsquared,
        "noise_sd": expected.scale**0.5,
        "beta": 60 / expected.ssr,
        "log_likelihood": expected.llf,
        "effective_parameters": len(expected.params),
        "aicc": expected.aic + small_sample,
        "bic": expected.bic,
    }
    assert {name: record[name] for name in wanted} == pytest.approx(wanted, rel=1e-9)
    between = np.interp(AT, np.sort(X), weights[np.argsort(X)] ** -0.5)
    bands = expected.get_prediction(design(AT), weights=between**-2)
    for name, observed in (("confidence", False), ("prediction", True)):
        found = np.array([row[name] for row in record["predictions"]])
        assert found == pytest.approx(bands.conf_int(obs=observed, alpha=0.1), rel=1e-8)


def test_absolute_error_bars(table, fit):
    expected = sm.WLS(Y, sm.add_constant(X), SIGMA**-2).fit(cov_type="fixed scale")
    record = fit(table(x=X, y=Y, s=SIGMA), "--count=1", "--sigma=s", "--absolute-sigma")
    assert record["errors"] == pytest.approx(expected.bse)
    assert record["chi_squared_per_dof"] == pytest.approx(expected.ssr / 58)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("count", [60, 5000])
def test_robust_fits_equal_statsmodels(table, fit, weighted, count):
    x, y = noisy_sine(count)
    y[::9] += 5
    sigma = np.resize(SIGMA, count) if weighted else np.ones(count)
    root = 1 / sigma / np.sqrt(np.mean(sigma**-2))
    design = sm.add_constant(monomials(x, 3)) * root[:, None]
    expected = sm.RLM(y * root, design).fit(conv="coefs", tol=1e-13, maxiter=500)
    record = fit(table(x=x, y=y, s=sigma), "--count=3", "--robust", *["--sigma=s"] * weighted)
    assert record["values"] == pytest.approx(expected.params, rel=1e-7)
    assert record["errors"] == pytest.approx(expected.bse, rel=1e-7)
    assert record["noise_sd"] == pytest.approx(expected.scale, rel=1e-7)


def test_a_robust_fit_ignores_one_outlier_on_an_exact_line(table, fit):
    y = 2 * np.arange(12.0) + 1
    y[4] = 100
    assert fit(table(x=np.arange(12), y=y), "--count=1", "--robust")["values"] == pytest.approx(
        [1, 2]
    )


@pytest.mark.parametrize("basis", [Polynomial(5), Gaussian(8, 0.8)], ids=str)
@pytest.mark.parametrize("lam", [0.0, 1e-3])
def test_leave_one_out_equals_refitting(table, fit, basis, lam):
    features, misses = scaled_features(basis, X), []
    for row in range(60):
        rest = np.arange(60) != row
        refitted = Ridge(alpha=30 * lam, solver="svd").fit(features[rest], Y[rest])
        misses.append(Y[row] - refitted.predict(features[[row]])[0])
    record = fit(table(x=X, y=Y), *flags(basis), "--lambda", lam)
    assert record["loo_rmse"] == pytest.approx(np.sqrt(np.mean(np.square(misses))), rel=1e-9)


def test_penalised_errors_follow_their_definition(table, fit):
    design = sm.add_constant(plain_features(Gaussian(), X, X))
    inverse = np.linalg.inv(design.T @ design + 0.3 * np.diag([0] + [1] * 9))
    edf = np.trace(design @ inverse @ design.T)
    noise = np.sum((Y - design @ inverse @ design.T @ Y) ** 2) / (60 - edf)
    record = fit(table(x=X, y=Y), "--basis=gaussian", "--lambda=0.01", "--at=99")
    assert record["effective_parameters"] == pytest.approx(edf)
    assert record["errors"] == pytest.approx(np.sqrt(noise * np.diag(inverse)))
    assert record["predictions"][0]["extrapolated"]
    assert record["predictions"][0]["confidence"] is None


def test_with_no_freedom_left_figures_are_null(table, fit):
    record = fit(table(x=[0, 1, 3], y=[1, 0, 7]), "--count=2", "--at=2")
    assert record["errors"] == [None] * 3
    assert [record[name] for name in ("noise_sd", "beta", "loo_rmse", "aicc")] == [None] * 4
    assert record["predictions"][0]["prediction"] is None


def test_the_bands_cover_what_they_say():
    random, x, at = np.random.default_rng(0), np.linspace(0, 1, 8), np.array([[0.9]])
    covered = []
    for _ in range(1200):
        columns = {"x": x, "y": x**2 + random.normal(0, 0.3, 8)}
        predicted = analyse(
            generated("", "", columns, spec=ModelSpec(Polynomial(2)))
        ).predict_intervals(at.T)
        targets = ((predicted.confidence, 0.81), (predicted.prediction, random.normal(0.81, 0.3)))
        covered.append([band[0, 0] <= y <= band[1, 0] for band, y in targets])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.016)  # 2.5 sd


def test_large_data_give_previews_and_then_the_figures_of_every_point():
    x, y = noisy_sine(20_000)
    project = generated("", "", {"x": x, "y": y}, spec=ModelSpec(Spline(14)))
    *previews, final = analyse_in_stages(project, None, lambda: None)
    assert [stage.final for stage in (*previews, final)] == [False, False, True]
    expected = sm.OLS(y, plain_features(Spline(14), x, x)).fit()
    assert previews[-1].metrics.rss == pytest.approx(expected.ssr, rel=1e-10)
    press = expected.get_influence().resid_press
    assert final.metrics.loo_rmse == pytest.approx(np.sqrt(np.mean(press**2)), rel=1e-10)
