from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import make_circles, make_moons

from core.data.compression import compress
from core.data.dataset import Dataset
from core.data.domain import Domain
from core.data.points import Points
from core.errors import FitError
from core.functions.bases import FAMILIES, Fourier, Gaussian, Polynomial, Sigmoid, Spline
from core.functions.predictor import LinearPredictor
from core.numerics.progress import Cancelled, watched_by
from core.selection.scoring import CurveScorer
from core.selection.search import rank_models
from core.solvers.logistic import solve_logistic
from core.solvers.reduction import reduce_problem
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling


def sample_of(x, y, sigma=None):
    return Points(np.atleast_2d(np.asarray(x, float)), np.asarray(y, float), sigma).sample()


def ranked(x, y, sigma=None, bias=True, **options):
    sample = sample_of(x, y, sigma)
    return rank_models(sample, Domain.of(sample, bias), **options)


def winner(x, y, **options):
    return ranked(x, y, **options)[0].basis


def fitted(x, y, classes=False):
    sample, best = sample_of(x, y), ranked(x, y, classes=classes)[0]
    scaling = Scaling(
        reduce_problem(LinearPredictor(best.basis, Domain.of(sample)), sample), on=True
    )
    return solve_logistic(scaling, sample, best.lam) if classes else solve_ridge(scaling, best.lam)


def noisy(shape, size=200, noise=0.05, seed=0):
    random = np.random.default_rng(seed)
    x = random.random(size)
    return x, shape(x) + random.normal(0, noise, size)


def peaks(x):
    return np.exp(-(((x - 0.3) / 0.07) ** 2)) + np.exp(-(((x - 0.7) / 0.15) ** 2)) / 2


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("basis", [Gaussian(9), Sigmoid(7), Fourier(4)], ids=str)
def test_evidence_is_the_marginal_likelihood(basis, bias):
    x, y = noisy(peaks, 40)
    sigma = np.linspace(1, 2, 40)
    sample = sample_of(x, y, sigma)
    domain = Domain.of(sample, bias)
    features = basis.values(sample.x, domain)

    def likelihood(ratio):
        """At the best noise level, with a vague prior on the bias whose width ignores it."""
        shape = np.diag(sigma**2) + ratio * features.T @ features + 1e6 * bias
        noise = y @ np.linalg.solve(shape, y) / (len(y) - bias)
        return multivariate_normal(cov=noise * shape).logpdf(y) + bias * np.log(noise) / 2

    expected = max(map(likelihood, np.logspace(-2, 6, 60))) - likelihood(0)
    scorer = CurveScorer(sample, domain)
    gain = scorer(basis, None).evidence - scorer.polynomials(0)[0]
    assert gain == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("basis", [Spline(20, 5), Spline(9, 0), Polynomial(8)], ids=str)
def test_the_scorer_finds_the_solvers_lambda(basis, bias):
    sample = sample_of(*noisy(peaks))
    domain = Domain.of(sample, bias)
    fit = solve_ridge(
        Scaling(reduce_problem(LinearPredictor(basis, domain), sample), on=True), None
    )
    assert CurveScorer(sample, domain)(basis, None).edf == pytest.approx(fit.edf, rel=0.05)


@pytest.mark.parametrize("size", [4, 7, 12, 30, 300])
def test_noisy_lines_get_a_line(size):
    found = [winner(*noisy(lambda x: 2 * x, size, seed=seed)) for seed in range(60)]
    assert found.count(Polynomial(1)) >= 54


@pytest.mark.parametrize("size", [8, 30, 500])
@pytest.mark.parametrize("start", [-1, 1000])
@pytest.mark.parametrize("degree", range(4))
def test_exact_polynomials_get_their_degree(degree, start, size):
    x = np.linspace(start, start + 3, size)
    best = ranked(x, 0.1 + x**degree)[0]
    assert (best.basis, best.lam) == (Polynomial(degree), 0.0)


@pytest.mark.parametrize(
    ("x", "y", "degree"),
    [
        ([2], [1], 0),
        ([1, 2], [3, 5], 1),
        ([1, 2], [3, 3], 0),
        ([2, 2, 2], [1, 2, 6], 0),
        ([1, 2, 3], [1, 2.4, 3], 1),
        ([1, 2, 3, 4, 5], [0, 3.1, 4, 2.9, 0.2], 2),
        ([2, 0, 1, 0, 2, 1], [5, 0, 2, 2, 3, 3], 1),
        (range(50), [0] * 50, 0),
    ],
)
def test_handfuls_and_flat_data_get_simple_models(x, y, degree):
    assert winner(x, y) == Polynomial(degree)


@pytest.mark.parametrize("size", range(3, 16))
def test_noise_is_not_interpolated(size):
    edfs = [fitted(*noisy(np.zeros_like, size, seed=seed)).edf for seed in range(20)]
    assert max(edfs) <= size - 1
    assert np.median(edfs) <= 2


@pytest.mark.parametrize("noise", [0, 0.2])
def test_a_sine_gets_its_period(noise):
    best = winner(*noisy(lambda x: np.sin(2 * np.pi * x / 0.073 + 1), noise=noise))
    assert (best.name, best.count) == ("fourier", 1)
    assert best.period == pytest.approx(0.073, rel=1e-7 + noise / 50)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (lambda x: x > 3 / 7, Spline(7, 0)),
        (lambda x: np.abs(x - 0.4), Spline(6, 1)),
        (lambda x: np.exp(-0.5 * ((x - 0.5) / 0.08) ** 2), Gaussian(1, 0.08)),
        (lambda x: 1 / (1 + np.exp(-(x - 0.5) / 0.04)), Sigmoid(1, 0.04)),
    ],
)
def test_a_shape_that_a_family_holds_gets_that_family(shape, expected):
    x = np.linspace(0, 1, 200)
    best = winner(x, shape(x) + np.random.default_rng(0).normal(0, 0.01, 200))
    assert best.name == expected.name
    assert vars(best) == pytest.approx(vars(expected), rel=0.03)


def test_the_winner_is_close_to_the_true_curve():
    x, y = noisy(peaks)
    assert np.std(fitted(x, y).predict(x[None]) - peaks(x)) < 0.02


def test_runners_up_are_ordered_and_varied():
    found = ranked(*noisy(peaks))
    evidence = [candidate.evidence for candidate in found]
    assert evidence == sorted(evidence, reverse=True)
    assert len({(candidate.basis, candidate.lam) for candidate in found}) == len(found) == 8
    assert len({candidate.basis.name for candidate in found}) >= 4


@pytest.mark.parametrize(("gain", "offset"), [(1e-100, 0), (1e100, 0), (86400, 1.7e9)])
def test_units_offsets_and_row_order_do_not_matter(gain, offset):
    x, y = noisy(peaks)
    moved = ranked(gain * x[::-1] + offset, offset - gain * y[::-1])
    for before, after in zip(ranked(x, y), moved, strict=True):
        assert (before.basis.name, before.basis.count) == (after.basis.name, after.basis.count)
        assert before.evidence == pytest.approx(after.evidence, abs=0.01)


def test_error_bars_discount_wild_points():
    x, y = noisy(lambda x: x)
    wild = x > 0.8
    assert winner(x, y + wild) != Polynomial(1)
    assert winner(x, y + wild, sigma=np.where(wild, 5.0, 0.05)) == Polynomial(1)


def test_without_a_bias_an_offset_needs_more_than_a_line():
    x, y = noisy(lambda x: 2 * x)
    assert winner(x, y, bias=False) == Polynomial(1)
    assert winner(x, y + 1, bias=False) != Polynomial(1)


@pytest.mark.parametrize("shape", [peaks, lambda x: x, lambda x: np.sin(90 * x)])
def test_compressed_data_rank_as_their_points_do(shape):
    x, y = noisy(shape, 20_000)
    data = Dataset.of(Points(x[None], y))
    compression = compress(data.base_rows)
    sample = compression.sample(data)
    quick = rank_models(sample, Domain.of(sample, extent=compression.extent))[0]
    full = ranked(x, y)[0]
    assert (quick.basis.name, quick.basis.count) == (full.basis.name, full.basis.count)
    assert quick.evidence == pytest.approx(full.evidence, abs=1)


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("size", [1, 5, 60])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_keeps_to_a_family(family, size, classes):
    x, y = noisy(peaks, size)
    found = ranked(x, y > 0.3 if classes else y, classes=classes, families=[family])
    assert {candidate.basis.name for candidate in found} == {family}
    assert np.isfinite([candidate.evidence for candidate in found]).all()


@pytest.mark.parametrize("family", ["gaussian", "sigmoid", "spline", "fourier"])
def test_a_lone_family_is_searched_in_full(family):
    assert winner(*noisy(peaks, 30), families=[family]).size(1) > 6


def test_a_new_family_gives_its_defaults(monkeypatch):
    @dataclass(frozen=True)
    class Novel(Sigmoid):
        name = "novel"

    data = noisy(peaks)
    before = ranked(*data)
    monkeypatch.setitem(FAMILIES, "novel", Novel)
    assert ranked(*data) == before
    assert winner(*data, families=["novel"]) == Novel()


def test_families_must_exist_and_take_the_inputs():
    x = np.random.default_rng(0).random((3, 50))
    assert {c.basis.name for c in ranked(x, x[0], families=FAMILIES)} == {"polynomial"}
    with pytest.raises(FitError, match="takes one input"):
        ranked(x, x[0], families=["spline"])
    with pytest.raises(FitError, match="some of these bases"):
        ranked(x, x[0], families=["wavelet"])


def test_several_inputs():
    random = np.random.default_rng(0)
    x, noise = random.random((4, 400)), random.normal(0, 0.02, 400)
    assert winner(x, x[0] * x[1] + x[2] + noise) == Polynomial(2)
    assert winner(x[[0, 0, 1]], x[0] - x[1] + noise) == Polynomial(1)
    assert winner(x[:2], peaks(x[0]) * peaks(x[1]) + noise).name == "gaussian"


def test_many_inputs_keep_to_the_feature_limit():
    x = np.random.default_rng(0).random((1001, 80))
    assert all(c.basis.size(60) <= 1000 for c in ranked(x[:60], x[0] ** 2))
    with pytest.raises(FitError, match="inputs at most"):
        ranked(x, x[0])


def test_class_boundaries():
    x, y = make_circles(200, noise=0.15, factor=0.4, random_state=0)
    assert winner(x.T, y, classes=True) == Polynomial(2)
    x, y = make_moons(2300, noise=0.2, random_state=0)
    scores = fitted(x[:300].T, y[:300], classes=True).predict(x[300:].T)
    assert np.mean((scores > 0) == y[300:]) > 0.95


@pytest.mark.parametrize("size", [2, 4, 8, 40])
def test_separable_classes_get_a_penalised_line(size):
    best = ranked(range(size), np.arange(size) >= size / 2, classes=True)[0]
    assert (best.basis, best.lam) == (Polynomial(1), None)


@pytest.mark.parametrize("classes", [False, True])
def test_the_search_can_be_cancelled(classes):
    def cancel(fraction):
        raise Cancelled

    x, y = noisy(peaks)
    with watched_by(cancel), pytest.raises(Cancelled):
        ranked(x, y > 0.3, classes=classes)


def test_textbook_data_get_textbook_models(reference_data):
    real = reference_data / "real"
    quartet = pd.read_csv(real / "anscombe.csv")
    assert [winner(quartet[f"x{i}"], quartet[f"y{i}"]).count for i in "1234"] == [1, 2, 1, 1]
    assert winner(*np.loadtxt(real / "prml_sine.txt").T) == Polynomial(3)
    chips = np.loadtxt(real / "microchips.txt", delimiter=",").T
    assert winner(chips[:2], chips[2], classes=True) == Polynomial(2)
    flights = pd.read_csv(real / "challenger_orings.csv").dropna()
    longley = np.loadtxt(reference_data / "nist-linear" / "Longley.dat", skiprows=60).T
    for best, *_ in (
        ranked(flights.Temperature, flights.Fail == "yes", classes=True),
        ranked(longley[1:], longley[0]),
    ):
        assert (best.basis, best.lam) == (Polynomial(1), 0.0)


def test_carbon_dioxide_is_followed_through_the_seasons(reference_data):
    table = pd.read_csv(reference_data / "real" / "co2_mm_mlo.csv", comment="#")
    seasons = np.std(table["average"] - table["deseasonalized"])
    fit = fitted(table["decimal date"], table["average"])
    assert (fit.loss / len(table)) ** 0.5 < seasons / 2
