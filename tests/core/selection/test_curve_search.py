import numpy as np
import pytest

from core import FitError, Fourier, Gaussian, Polynomial, Sigmoid, Spline, fit
from core.data.sampling import logarithmic_axes
from core.functions.bases import FAMILIES
from core.numerics.progress import Cancelled, watched_by


def noisy(shape, size=200, noise=0.05, seed=0):
    random = np.random.default_rng(seed)
    x = random.random(size)
    return x, shape(x) + random.normal(0, noise, size)


def winner(*data, **options):
    return fit(*data, **options).candidates[0].name


def bump(x, centre, width):
    return np.exp(-(((x - centre) / width) ** 2) / 2)


def peaks(x):
    return bump(x, 0.3, 0.05) + bump(x, 0.7, 0.1) / 2


def error(result, shape, x):
    return np.sqrt(np.mean((result.predict(x) - shape(x)) ** 2))


@pytest.mark.parametrize(
    ("size", "intercept"), [(4, 0), (7, 0), (12, 0), (12, 1), (30, -1), (300, 1)]
)
def test_noisy_lines_get_a_line(size, intercept):
    found = [winner(*noisy(np.poly1d([2, intercept]), size, seed=seed)) for seed in range(20)]
    assert found.count("Straight line") >= 18


def test_noise_gets_a_constant():
    found = [winner(*noisy(np.ones_like, 20 + 5 * seed, seed=seed)) for seed in range(20)]
    assert found.count("Constant") >= 19


@pytest.mark.parametrize("size", [8, 30, 500])
@pytest.mark.parametrize("start", [-1, 1000])
@pytest.mark.parametrize("degree", range(4))
def test_exact_polynomials_get_their_degree(degree, start, size):
    x = np.linspace(start, start + 3, size)
    result = fit(x, 0.1 + x + x**degree if degree else np.full(size, 0.1))
    assert (result.model.function, result.lam) == (Polynomial(degree), 0.0)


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
    assert fit(x, y).model.function == Polynomial(degree)


@pytest.mark.parametrize("size", [3, 5, 8, 12])
def test_noise_is_not_interpolated(size):
    edfs = [fit(*noisy(np.zeros_like, size, seed=seed)).fit.edf for seed in range(12)]
    assert max(edfs) <= size - 1
    assert np.median(edfs) <= 2


@pytest.mark.parametrize("size", [200, 30_000])
@pytest.mark.parametrize(
    ("shape", "name"),
    [
        (peaks, "Two Gaussian peaks"),
        (lambda x: x / 2 - 1 / (1 + ((x - 0.4) / 0.02) ** 2), "Lorentzian peak on a slope"),
        (lambda x: 1.0 * (x > 0.31) - 2.0 * (x > 0.74), "Two steps"),
        (lambda x: 3 * np.abs(x - 0.4), "One break in a line"),
        (lambda x: 3 * np.exp(-30 * x) + 2 * np.exp(-3 * x), "Double exponential decay"),
        (lambda x: np.sin(2 * np.pi * x / 0.073 + 1), "Sine wave"),
        (lambda x: 3 * x**2 + np.sin(60 * x) + np.cos(120 * x) / 2, "Trend with seasons"),
    ],
)
def test_sums_of_like_terms_are_named(shape, name, size):
    x, y = noisy(shape, size, 0.02)
    result = fit(x, y)
    assert result.law == name
    assert error(result, shape, x) < 0.012


@pytest.mark.parametrize("size", [40, 50_000])
def test_exact_data_get_their_law(size):
    x = np.linspace(0, 5, size)
    result = fit(x, 3 * np.exp(-x / 0.7) + 1)
    assert (result.weights, result.noise) == (pytest.approx([3, 0.7, 1]), "equal")
    assert result.derive(*result.quantities).value == pytest.approx(0.7 * np.log(2))


def test_where_no_law_holds_a_smooth_curve_does():
    def chirp(x):
        return np.sin(20 * x**2)

    x, y = noisy(chirp)
    result = fit(x, y)
    assert result.law is None
    assert error(result, chirp, x) < 0.025


def test_a_dilution_series_with_a_zero_dose():
    x = np.repeat([0, *10 ** np.arange(-2, 1.6, 0.5)], 3)
    for seed in range(4):
        y = 1 / (1 + x / 0.6) + np.random.default_rng(seed).normal(0, 0.04, len(x))
        for model in (None, FAMILIES["log-spline"]):
            assert error(fit(x, y, model), lambda x: 1 / (1 + x / 0.6), np.linspace(0, 30)) < 0.03
    assert logarithmic_axes(x, y) == (True, False)


def test_a_clean_peak_on_seven_points():
    x, random = np.arange(7.0), np.random.default_rng(0)
    for _ in range(10):
        y = bump(x, random.uniform(2.5, 3.5), random.uniform(0.7, 1.1))
        assert fit(x, y + random.normal(0, 0.02, 7)).predict(x) == pytest.approx(y, abs=0.08)


@pytest.mark.parametrize("size", [100, 20_000])
def test_a_code_for_missing_does_not_flatten_the_fit(size):
    x, y = noisy(lambda x: bump(x, 0.5, 0.1), size)
    y[[17, 60]] = -999
    result = fit(x, y)
    assert (result.law, result.noise) == ("Gaussian peak", "outliers")
    assert result.outliers.tolist() == [17, 60]
    assert error(result, lambda x: bump(x, 0.5, 0.1), x) < 0.025


def test_correlated_noise_is_not_chased_and_the_band_allows_for_it():
    x, covered = np.arange(200.0), []
    for seed in range(10):
        noise = np.random.default_rng(seed).normal(size=200)
        for n in range(1, 200):
            noise[n] += 0.8 * noise[n - 1]
        result = fit(x, x / 20 + noise)
        assert result.noise == "correlated" and result.fit.edf < 6
        low, high = result.predict_intervals(x).confidence
        covered.append((low < x / 20) & (x / 20 < high))
    assert np.mean(covered) > 0.88


def test_the_fit_is_weighted_by_the_noise_that_was_chosen():
    x = np.geomspace(0.01, 100, 60)
    y = 3 * x**1.5 * (1 + np.random.default_rng(0).normal(0, 0.05, 60))
    result = fit(x, y)
    assert (result.law, result.noise) == ("Power law", "proportional")
    assert result.weights == pytest.approx(fit(x, y, "a*x^b", noise="proportional").weights)
    assert logarithmic_axes(x, y) == (True, True)
    assert fit(x, y, noise="equal").noise == "equal"


def test_error_bars_weight_the_search_and_absolute_ones_are_evidence():
    x, y = noisy(lambda x: x)
    wild = x > 0.8
    assert winner(x, y + wild) != "Straight line"
    assert winner(x, y + wild, sigma=np.where(wild, 5.0, 0.05)) == "Straight line"
    x = np.linspace(-1, 1, 20)
    y = 5 * x + 0.2 * x**2 + np.random.default_rng(0).normal(0, 0.003, 20)
    assert winner(x, y, sigma=1.0) == "Parabola"
    assert winner(x, y, sigma=1.0, absolute_sigma=True) == "Straight line"


def test_the_bands_allow_for_rivals_and_the_curve_is_the_winners():
    x = np.r_[np.linspace(0, 0.3, 12), np.linspace(0.7, 1, 12)]
    y = 1 / (1 + np.exp(-20 * (x - 0.5))) + np.random.default_rng(0).normal(0, 0.05, 24)
    best = fit(x, y)
    named = fit(x, y, best.model.function, lam=best.model.penalty.lam or None)
    ours, alone = (each.predict_intervals(np.linspace(0, 1, 21)) for each in (best, named))
    assert ours.y == pytest.approx(alone.y)
    widths = np.ptp(ours.confidence, axis=0) / np.ptp(alone.confidence, axis=0)
    assert widths.min() > 0.999 and widths.max() > 1.2


def test_no_winner_swings_far_outside_the_data():
    for seed in range(15):
        random = np.random.default_rng(seed)
        x, y = np.sort(random.lognormal(0, 1.5, 9)), random.normal(size=9).cumsum()
        curve = fit(x, y).predict(np.linspace(x[0], x[-1], 3000))
        assert np.abs(curve - (y.min() + y.max()) / 2).max() < 0.9 * np.ptp(y)


@pytest.mark.parametrize(("gain", "offset"), [(1e-100, 0), (1e100, 0), (86400, 1.7e9)])
def test_units_offsets_and_row_order_do_not_matter(gain, offset):
    x, y = noisy(peaks)
    before, after = fit(x, y), fit(gain * x[::-1] + offset, offset + gain * y[::-1])
    assert before.law == after.law
    assert (after.predict(gain * x + offset) - offset) / gain == pytest.approx(
        before.predict(x), abs=1e-3
    )


def test_a_decay_in_years_is_written_from_their_start():
    x = np.arange(1990.0, 2030)
    result = fit(x, 5 * np.exp(-(x - 1990) / 6) + 1 + np.random.default_rng(0).normal(0, 0.05, 40))
    assert result.model.function.text == "a*exp(-(x - 1990)/tau) + c"


@pytest.mark.parametrize("options", [{"bias": False}, {"lam": 0.1}, {"scale": False}])
def test_the_settings_of_a_basis_keep_the_search_to_bases(options):
    assert fit(*noisy(peaks), **options).model.function.is_linear


def test_without_a_bias_an_offset_needs_more_than_a_line():
    x, y = noisy(lambda x: 2 * x)
    assert winner(x, y, bias=False) == "Straight line" != winner(x, y + 1, bias=False)


@pytest.mark.parametrize("size", [1, 5, 200])
@pytest.mark.parametrize("family", FAMILIES.values())
def test_the_search_keeps_to_a_family(family, size):
    x, y = noisy(peaks, size)
    result = fit(x, y, family)
    assert {type(candidate.function) for candidate in result.candidates} == {family}
    if size == 200 and family in (Gaussian, Sigmoid, Spline, Fourier):
        assert error(result, peaks, x) < 0.05


def test_a_fourier_series_gets_the_period():
    best = fit(*noisy(lambda x: np.sin(2 * np.pi * x / 0.073 + 1), noise=0.2), Fourier)
    assert best.model.function.period == pytest.approx(0.073, rel=0.004)


def test_several_inputs():
    random = np.random.default_rng(0)
    x, noise = random.random((400, 4)), random.normal(0, 0.02, 400)
    a, b, c, _ = x.T
    assert fit(x, a * b + c + noise).model.function == Polynomial(2)
    assert fit(x[:, [0, 0, 1]], a - b + noise).model.function == Polynomial(1)
    assert isinstance(fit(x[:, :2], peaks(a) * peaks(b) + noise).model.function, Gaussian)
    with pytest.raises(FitError, match="takes one input"):
        fit(x, a, Spline)


def test_many_inputs_keep_to_the_feature_limit():
    x = np.random.default_rng(0).random((80, 1001))
    assert all(c.function.size(60) <= 1000 for c in fit(x[:, :60], x[:, 0] ** 2).candidates)
    with pytest.raises(FitError, match="inputs at most"):
        fit(x, x[:, 0])


def test_the_search_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        fit(*noisy(peaks))


def test_a_jump_is_not_taken_for_correlated_noise():
    x = np.r_[np.arange(0, 24, 2.0), np.arange(24.1, 26, 0.2), np.arange(27, 50, 3.0)]
    y = 7 + np.arcsinh((x - 25) / 1e-4) / np.log(10) + np.random.default_rng(0).normal(0, 0.05, 30)
    result = fit(x, y)
    assert (result.law, result.weights[1]) == ("Titration", pytest.approx(25, abs=0.02))
