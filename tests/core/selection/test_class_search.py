import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles, make_moons

import core
from core.data.domain import Domain
from core.errors import FitError
from core.functions.bases import FAMILIES, Polynomial
from core.numerics.progress import Cancelled, watched_by
from core.selection.classes import rank_class_models
from core.solvers.logistic import cross_entropy, sigmoid, solve_logistic
from tests.support import sample_of, scaling_of


def ranked(x, y, family=None, bias=True):
    sample = sample_of(x, y)
    return rank_class_models(sample, Domain.of(sample, bias), family)


def fitted(x, y):
    sample, (basis, lam, _) = sample_of(x, y), ranked(x, y)[0]
    return solve_logistic(scaling_of(basis, sample), sample, lam)


def labelled(logit, count, inputs=1, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-1, 1, (inputs, count))
    return x, (random.random(count) < sigmoid(logit(x))) * 1.0


def band(x):
    return 3 - 12 * x[0] ** 2


def test_class_boundaries():
    x, y = make_circles(200, noise=0.15, factor=0.4, random_state=0)
    assert ranked(x.T, y)[0][0] == Polynomial(2)
    x, y = make_moons(2300, noise=0.2, random_state=0)
    assert np.mean((fitted(x[:300].T, y[:300]).predict(x[300:].T) > 0) == y[300:]) > 0.95


def test_a_quick_wave_is_found_though_small_models_see_nothing():
    x, y = labelled(lambda x: 5 * np.sin(25 * x[0]), 1000)
    assert np.mean((fitted(x, y).predict(x) > 0) == y) > 0.85


@pytest.mark.parametrize("size", [2, 4, 8, 40, 300, 1000])
def test_separable_classes_get_a_penalised_line(size):
    assert ranked(range(size), np.arange(size) >= size / 2)[0][:2] == (Polynomial(1), None)


@pytest.mark.parametrize("stray", [12, 13, 14, 15])
def test_one_stray_label_does_not_bend_the_boundary(stray):
    y = np.arange(25) >= 10
    y[stray] = False
    result = core.fit(np.arange(25.0), y, classify=True)
    assert result.model.function == Polynomial(1)
    assert result.metrics.loo_log_loss < 0.4


@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize(
    "logit", [lambda x: 0 * x[0], lambda x: 8 * x[0], band], ids=["noise", "line", "band"]
)
def test_few_points_predict_nearly_as_well_as_the_truth(logit, inputs):
    new, labels = labelled(logit, 2000, inputs, seed=99)
    fits = (fitted(*labelled(logit, 30, inputs, seed)) for seed in range(8))
    loss = np.mean([cross_entropy(fit.predict(new), labels).mean() for fit in fits])
    assert loss < cross_entropy(logit(new), labels).mean() + 0.2


@pytest.mark.parametrize("slope", [0, 1, 30])
def test_many_points_get_ordinary_logistic_regression(slope):
    assert ranked(*labelled(lambda x: slope * x[0], 600))[0][:2] == (Polynomial(1), 0.0)


def test_the_list_is_in_order_and_does_not_depend_on_units():
    x, y = labelled(band, 40, 2)
    found, moved = ranked(x, y), ranked(1e6 * x + 3e7, 1 - y)
    evidence = [each[2] for each in found]
    assert 1 < len(found) <= 8
    assert evidence == sorted(evidence, reverse=True)
    assert [each[:2] for each in moved] == [each[:2] for each in found]
    assert [each[2] for each in moved] == pytest.approx(evidence, abs=1e-4)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("size", [1, 2, 5, 60])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_keeps_to_a_family(family, size, bias):
    found = ranked(np.arange(1.0, size + 1), np.arange(size) % 7 > 0, family, bias)
    assert {basis.name for basis, _, _ in found} == {family}
    assert np.isfinite([evidence for _, _, evidence in found]).all()


def test_points_at_one_x_get_the_share_of_their_classes():
    assert sigmoid(fitted([2] * 4, [0, 1, 1, 1]).predict(np.array([[2.0]]))) == pytest.approx(0.75)


def test_a_family_must_exist_and_take_the_inputs():
    x, y = labelled(band, 50, 3)
    with pytest.raises(FitError, match="takes one input"):
        ranked(x, y, "spline")
    with pytest.raises(FitError, match="one of these bases"):
        ranked(x, y, "wavelet")


def test_the_search_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        ranked(*labelled(band, 200))


def test_textbook_data_get_textbook_models(reference_data):
    chips = np.loadtxt(reference_data / "real" / "microchips.txt", delimiter=",").T
    assert ranked(chips[:2], chips[2])[0][0] == Polynomial(2)
    flights = pd.read_csv(reference_data / "real" / "challenger_orings.csv").dropna()
    assert ranked(flights.Temperature, flights.Fail == "yes")[0][:2] == (Polynomial(1), 0.0)
