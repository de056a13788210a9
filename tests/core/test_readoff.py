import numpy as np
import pytest
import statsmodels.api as sm
from scipy.integrate import quad

import core
from core.errors import FitError
from core.functions.bases import Polynomial, Spline
from core.functions.bases.local import Gaussian
from core.numerics.integration import integration_rule
from tests.support import BUILT_IN, family_name, noisy_sine

X, Y = noisy_sine()
GRID = np.linspace(-2, 3, 11)


def test_slope_and_area_of_a_cubic_with_their_errors():
    fit = core.fit(X, Y, Polynomial(3))
    expected = sm.OLS(Y, np.vander(X, 4, increasing=True)).fit()
    for reading, contrast in (
        (fit.slope(2.0), [0, 1, 4, 12]),
        (fit.area(3.0, 1.0), [-2, -4, -26 / 3, -20]),
    ):
        tested = expected.t_test(contrast)
        assert reading.value == pytest.approx(tested.effect[0], rel=1e-8)
        assert reading.std_error == pytest.approx(tested.sd[0, 0], rel=1e-7)


@pytest.mark.parametrize("basis", [*BUILT_IN, Spline(7, 1)], ids=family_name)
def test_areas_equal_scipys(basis):
    fit = core.fit(X, Y, basis, lam=1e-4)
    kinks = np.linspace(X.min(), X.max(), 7)
    expected = quad(fit.predict, 0, 9, points=kinks)[0]
    assert fit.area(0, 9).value == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("roots", "expected"),
    [
        ([-1, 0.3, 2], [-1, 0.3, 2]),
        ([0.7, 0.7], [0.7]),
        ([1, 1.0001], [1, 1.0001]),
        ([-2, 9], [-2]),
    ],
    ids=["three", "a touch", "a close pair", "at the end"],
)
def test_every_crossing_is_found(roots, expected):
    fit = core.fit(GRID, 5 + np.polyval(np.poly(roots), GRID), Polynomial(len(roots)))
    assert fit.reaches(5.0) == pytest.approx(expected, abs=1e-6)


def test_a_flat_curve_reaches_its_level_everywhere_and_no_other():
    fit = core.fit(GRID, np.full(11, 0.1), Polynomial(1))
    assert fit.reaches(0.1) is None
    assert len(fit.reaches(0.2)) == 0


def integral(curve, low, high):
    x, weights = integration_rule(curve, low, high, np.linspace(1, 8, 257))
    with np.errstate(all="ignore"):
        return curve(x) @ weights


def peak(x):
    return np.exp(-(x**2) / 2)


@pytest.mark.parametrize("reach", [40, 1e4, 1e12, 1e308, np.inf])
def test_no_range_is_too_wide_for_a_peak(reach):
    assert integral(peak, -reach, reach) == pytest.approx((2 * np.pi) ** 0.5, rel=1e-12)


@pytest.mark.parametrize(
    ("curve", "low", "high"),
    [
        (lambda x: 1 / (1 + x**2), -np.inf, np.inf),
        (lambda x: x**-1.1, 1, np.inf),
        (lambda x: x**-2.0, -np.inf, -1000),
        (lambda x: np.exp(-x / 50) * np.sin(x), 0, np.inf),
        (lambda x: x**3 * np.exp(-x), 0, np.inf),
        (lambda x: x**-0.9, 0, 2),
        (lambda x: np.log(x), 0, 3),
        (lambda x: np.sin(x) / x, 0, 300),
        (lambda x: np.abs(x - np.e), 0, 5),
        (lambda x: np.exp(x), 0, 700),
    ],
)
def test_hard_integrals_equal_scipys(curve, low, high):
    expected = quad(curve, low, high, limit=2000, epsabs=1e-10, epsrel=1e-10)[0]
    assert integral(curve, low, high) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("curve", "low", "high", "expected"),
    [
        (lambda x: (x - 2) ** -0.5, 2, 6, 4),
        (lambda x: 1.0 * (x > np.pi), 0, 5, 5 - np.pi),
        (lambda x: np.exp(x) / (1 + np.exp(x)) ** 2, -np.inf, np.inf, 1),
        (lambda x: np.sin(x), 0, 1e4, 1 - np.cos(1e4)),
        (lambda x: 0 * x, -np.inf, np.inf, 0),
    ],
)
def test_singularities_steps_and_overflow_far_out(curve, low, high, expected):
    assert integral(curve, low, high) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("curve", "low", "high", "cause"),
    [
        (lambda x: 1 / (x - 2.345), 0, 5, "pole at x = 2.345,"),
        (lambda x: 1 / (x - 4.5), 1, 8, "pole at x = 4.5,"),
        (lambda x: x**2 + 1 / (x - 3.3), -1000, 1000, "pole at x = 3.3,"),
        (lambda x: 1 / (x + 77.7) ** 2, -np.inf, 0, "pole at x = -77.7,"),
        (lambda x: 1 / x, -1, 1, "pole at x = 0,"),
        (lambda x: x**-3.0, 0, 1, "pole at x = 0,"),
        (np.tan, 0, 3, "pole at x = 1.570796327,"),
        (lambda x: 1 / x, 1, np.inf, "diverges"),
        (lambda x: 1 / (x * np.log(x)), 2, np.inf, "diverges"),
        (lambda x: x**3 / (1 + x**4), 0, np.inf, "diverges"),
        (lambda x: peak(x) + 1e-12, -np.inf, 0, "diverges.* -inf"),
        (np.exp, 0, np.inf, "diverges"),
        (np.sin, 0, np.inf, "diverges"),
        (np.sin, 0, 1e9, "oscillates"),
        (np.sqrt, -1, 1, "no finite value"),
        (np.square, 0, 1e150, "too large"),
    ],
)
def test_an_area_that_cannot_be_given_has_its_cause_named(curve, low, high, cause):
    with pytest.raises(FitError, match=cause):
        integral(curve, low, high)


@pytest.mark.parametrize("width", [0.001, 1])
def test_the_whole_area_of_gaussians_of_any_width(width):
    basis = Gaussian(40, width)
    x = np.linspace(1, 8, 40)
    fit = core.fit(x, 2 + np.sin(x), basis, lam=1e-4, bias=False)
    expected = fit.weights.sum() * basis.scale(fit.fit.predictor.domain) * (2 * np.pi) ** 0.5
    assert fit.area(np.inf, -np.inf).value == pytest.approx(-expected, rel=1e-10)


def test_a_basis_that_levels_off_has_no_error_outside_the_data():
    fit = core.fit(X, Y, Gaussian(), lam=1e-4)
    assert np.isfinite([fit.slope(X.max()).std_error, fit.area(X.min(), X.max()).std_error]).all()
    assert np.isnan([fit.slope(9).std_error, fit.area(2, 100).std_error]).all()
