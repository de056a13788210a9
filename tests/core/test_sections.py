"""Many local functions are worked out a section at a time, which must change no result."""

import numpy as np
import pytest

from core import Gaussian, LogSpline, Spline, fit
from core.data.dataset import Dataset, whole_sample
from core.data.domain import Domain
from core.data.points import Points
from core.data.sampling import order_by_x
from core.functions import predictor
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import distinct, median

BASES = [Gaussian(120), Gaussian(60, 0.2), Spline(90), Spline(50, 0), Spline(70, 5), LogSpline(60)]
RANDOM = np.random.default_rng(0)
SPREADS = {
    "uniform": RANDOM.uniform(1, 11, 2500),
    "on knots": np.tile(np.linspace(1, 11, 88), 20),
    "with a gap": np.append(RANDOM.uniform(1, 2, 900), RANDOM.uniform(9, 11, 900)),
    "far from zero": 1e9 + RANDOM.uniform(0, 10, 2000),
}


@pytest.mark.parametrize("basis", BASES, ids=str)
@pytest.mark.parametrize("spread", SPREADS)
def test_sections_hold_every_value_that_is_not_zero(basis, spread):
    x = SPREADS[spread][None]
    whole = LinearPredictor(basis, Domain.of(Points(x, x[0]).sample()))
    x = np.append(x, [x.min() - 0.5, x.max() + 300])[None]
    sections, joined = whole.sections(x), np.full((whole.size, x.size), np.nan)
    assert len(sections) > 1
    for rows, columns, part in sections:
        joined[:, rows] = 0.0
        joined[np.ix_(columns, rows)] = part.design(x[:, rows])
    assert joined == pytest.approx(whole.design(x), rel=1e-13, abs=1e-15)


@pytest.mark.parametrize("basis", BASES, ids=str)
@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("bias", [True, False])
def test_sections_give_the_fit_of_the_whole_design(basis, spread, bias, monkeypatch):
    x, random = SPREADS[spread], np.random.default_rng(1)
    sigma = random.uniform(0.1, 0.5, len(x))
    y = 50 * bias + np.sin(x - x.min()) + random.normal(0, sigma)

    def figures():
        result = fit(x, y, basis, lam=1e-4, sigma=sigma, bias=bias)
        band = result.predict_intervals(x).confidence
        return np.concatenate([*band, [result.fit.edf, result.metrics.loo_rmse]])

    found = figures()
    monkeypatch.setattr(predictor, "split_by_support", lambda *_: [])
    assert found == pytest.approx(figures(), rel=1e-9, abs=1e-10)


def test_the_order_of_edited_data_is_the_stable_one():
    x = np.random.default_rng(2).integers(0, 30, 200) * 1.0
    x[5] = np.nan
    data = Dataset.of(Points(x[None], x))
    edited = data.excluding(np.arange(0, 200, 7)).added(np.array([[7.0, -1, 7]]), np.zeros(3))
    for each in (data, edited):
        assert (order_by_x(each) == np.argsort(whole_sample(each).x[0], kind="stable")).all()


@pytest.mark.parametrize("count", [1, 2, 7, 100])
def test_median_and_distinct_are_numpys(count):
    values = np.random.default_rng(count).integers(0, 40, count)
    assert median(values * 0.1) == np.median(values * 0.1)
    assert distinct(values, values[:3] + 1).tolist() == np.union1d(values, values[:3] + 1).tolist()
