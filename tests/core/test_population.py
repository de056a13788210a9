"""Known populations: test errors, bias and variance, and posterior curves."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import log_loss

from core import FitError, Gaussian, Polynomial, fit
from core.data.dataset import Dataset
from core.data.population import Clusters, NoisyCurve, Threshold
from core.fitting import FitProblem
from core.inference.posterior import posterior_scores
from core.models import Bernoulli, Model, Ridge
from core.selection.resampling import decompose_error, fresh_draws, refits
from core.selection.validation import bias_and_variance, validate

WAVE = NoisyCurve(formula="sin(2*pi*x)", low=0.0, high=1.0, count=25, noise=0.3, is_even=True)
MODEL = Model(Gaussian(12), penalty=Ridge(0.01))


def problem_of(population, model=MODEL):
    data = Dataset.of(population.draw())
    return FitProblem(model, data, ("x",) * data.inputs, population=population)


def fresh_points(population, count=100_000):
    random = np.random.default_rng(99)
    x = random.random(count)
    return x, np.sin(2 * np.pi * x) + random.normal(0, population.noise, count)


def test_the_test_error_is_that_on_fresh_points():
    result, (x, y) = problem_of(WAVE).solve(), fresh_points(WAVE)
    expected = np.sqrt(np.mean((result.predict(x) - y) ** 2))
    assert result.metrics.test_error == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    "population",
    [
        Threshold(formula="x - 5", low=0.0, high=10.0, count=60, noise=1.0),
        Clusters(layout="moons", count=200, noise=0.4),
    ],
    ids=["threshold", "moons"],
)
def test_and_for_classes_their_log_loss(population):
    result = problem_of(population, Model(Polynomial(1), Bernoulli())).solve()
    fresh = replace(population, count=100_000, seed=99).draw()
    expected = log_loss(fresh.y, result.predict(fresh.x.T))
    assert result.metrics.test_error == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("lam", [1e-5, 0.01, 1.0])
def test_bias_variance_and_noise_add_up_to_the_test_error(lam):
    fits = refits(MODEL.with_lambda(lam), fresh_draws(WAVE, True, ("x",), 200))
    bias, variance, _ = decompose_error(fits, WAVE)
    x, y = fresh_points(WAVE, 20_000)
    simulated = np.mean([np.mean((each.predict(x[None]) - y) ** 2) for each in fits])
    assert bias + variance + 0.3**2 == pytest.approx(simulated, rel=0.02)


def test_a_penalty_trades_variance_for_bias():
    curves = bias_and_variance(problem_of(WAVE), "lambda")
    bias, variance, total, test = curves.errors.values()
    assert total + 0.3**2 == pytest.approx(test)
    assert (np.diff(variance) < 1e-9).all() and bias[-1] > 50 * bias.min()
    assert 1e-4 < curves.values[test.argmin()] < 1


def test_validation_over_points_gives_each_sample_its_own_figures():
    curves = validate(problem_of(WAVE), "points")
    for index in (5, 12, -1):
        metrics = problem_of(replace(WAVE, count=int(curves.values[index]))).solve().metrics
        shown = [errors[index] for errors in curves.errors.values()]
        assert shown == pytest.approx([metrics.rmse, metrics.loo_rmse, metrics.test_error])


@pytest.mark.parametrize("count", [3, 10, 60])
@pytest.mark.parametrize("model", [Gaussian(9), "a*sin(w*x)"], ids=str)
def test_posterior_curves_have_the_spread_of_the_band(model, count):
    points, x = replace(WAVE, count=count + 2).draw(), np.array([0.1, 0.45, 0.8])
    result = fit(points.x[0], points.y, model, noise="equal")
    curves = posterior_scores(result.fit, result.uncertainty, x[None], 20_000)
    low, high = result.predict_intervals(x).confidence
    assert ((low < curves) & (curves < high)).mean(axis=0) == pytest.approx(0.95, abs=0.006)


@pytest.mark.parametrize("count", [3, 6, 10])
def test_a_close_penalised_fit_has_the_band_of_its_bayesian_model(count):
    points, lam, at = replace(WAVE, count=count).draw(), 1e-5, np.array([0.13, 0.6])
    result = fit(points.x[0], points.y, Gaussian(12), lam=lam, noise="equal")
    assert count - result.fit.edf < 2

    def kernel(a, b):
        left, right = (result.fit.predictor.design(v[None])[1:] for v in (a, b))
        return left.T @ right / (count * lam / 2)

    x, y = points.x[0], points.y
    inverse = np.linalg.inv(kernel(x, x) + np.eye(count))
    # Ordinary kriging: a flat prior on the bias.
    precision, left = inverse.sum(), 1 - (kernel(at, x) @ inverse).sum(axis=1)
    variance = np.diag(kernel(at, at) - kernel(at, x) @ inverse @ kernel(x, at))
    squares = y @ inverse @ y - (inverse @ y).sum() ** 2 / precision
    variance = (variance + left**2 / precision) * squares / (count - 1)
    reach = stats.t.ppf(0.975, count - 1) * np.sqrt(variance)
    assert np.ptp(result.predict_intervals(at).confidence, axis=0) / 2 == pytest.approx(
        reach, rel=1e-3
    )


def test_more_random_points_keep_the_earlier_ones_and_the_basis_stays_put():
    few = replace(WAVE, is_even=False, count=1)
    first, more = few.draw(), replace(few, count=4).draw()
    assert (first.x[0, 0], first.y[0]) == (more.x[0, 0], more.y[0])
    band = problem_of(few).solve().predict_intervals([0.0, first.x[0, 0], 1.0]).confidence
    widths = np.ptp(band, axis=0)
    assert widths[1] == pytest.approx(2 * 1.96 * 0.3, rel=1e-3) and widths[0] > 2 * widths[1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"formula": "a*x"}, "parameters such as a"),
        ({"formula": "log(x - 0.5)"}, "no value at x"),
        ({"count": 0}, "1 to 100,000"),
        ({"noise": -1.0}, "from 0"),
    ],
)
def test_a_population_that_cannot_be_is_refused(changes, cause):
    with pytest.raises(FitError, match=cause):
        replace(WAVE, **changes).check()
