import numpy as np
import pytest
import statsmodels.api as sm
from scipy.integrate import quad

from core.functions.bases import Polynomial, Spline
from core.inference.readoff import area, crossings, height, slope
from tests.support import BUILT_IN, family_name, noisy_sine, ridge, sample_of

X, Y = noisy_sine()
GRID = np.linspace(-2, 3, 11)


def test_slope_and_area_of_a_cubic_with_their_errors():
    fit = ridge(Polynomial(3), sample_of(X, Y))
    expected = sm.OLS(Y, np.vander(X, 4, increasing=True)).fit()
    for reading, contrast in (
        (slope(fit, 2.0), [0, 1, 4, 12]),
        (area(fit, 3.0, 1.0), [-2, -4, -26 / 3, -20]),
    ):
        tested = expected.t_test(contrast)
        assert reading.value == pytest.approx(tested.effect[0], rel=1e-8)
        assert reading.spread * expected.scale**0.5 == pytest.approx(tested.sd[0, 0], rel=1e-7)


@pytest.mark.parametrize("basis", [*BUILT_IN, Spline(7, 1)], ids=family_name)
def test_areas_equal_scipys(basis):
    fit = ridge(basis, sample_of(X, Y), 1e-4)
    kinks = np.linspace(X.min(), X.max(), 7)
    expected = quad(lambda x: height(fit, np.array([x]))[0], 0, 9, points=kinks)[0]
    assert area(fit, 0, 9).value == pytest.approx(expected, rel=1e-9)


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
    fit = ridge(Polynomial(len(roots)), sample_of(GRID, 5 + np.polyval(np.poly(roots), GRID)))
    assert crossings(fit, 5.0, -2, 3) == pytest.approx(expected, abs=1e-6)


def test_a_flat_curve_reaches_its_level_everywhere_and_no_other():
    fit = ridge(Polynomial(1), sample_of(GRID, np.full(11, 0.1)))
    assert crossings(fit, 0.1, -2, 3) is None
    assert len(crossings(fit, 0.2, -2, 3)) == 0
