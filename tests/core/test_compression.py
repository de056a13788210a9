import numpy as np
import pytest

from core.data.compression import compress
from core.data.dataset import Dataset, whole_sample
from core.data.domain import Domain
from core.data.points import Points
from core.functions.bases import Fourier, Gaussian, Polynomial, Sigmoid, Spline
from tests.support import ridge

COUNT = 30_000
SPREADS = {
    "uniform": lambda r: r.uniform(0, 10, COUNT),
    "sorted": lambda r: np.linspace(0, 10, COUNT),
    "log-spaced": lambda r: 10 ** r.uniform(-6, 1, COUNT),
    "clustered": lambda r: (
        r.choice([0, 2.5, 6, 10], COUNT) + r.normal(0, r.choice([1e-7, 0.4], COUNT))
    ),
    "repeated": lambda r: r.integers(0, 300, COUNT) / 30,
    "timestamps": lambda r: 1.7e12 + r.uniform(0, 1e9, COUNT),
}
BASES = [
    Polynomial(5),
    Polynomial(20),
    Gaussian(25),
    Gaussian(25, 0.05),
    Sigmoid(25, 0.1),
    Spline(25),
    Spline(25, 0),
    Fourier(12),
]


def dataset(spread, noise=0.1, error_bars=False):
    random = np.random.default_rng(0)
    x = SPREADS[spread](random)
    y = np.sin(10 * (x - x.min()) / np.ptp(x)) + random.normal(0, noise, COUNT)
    return Dataset.of(Points(x[None], y, random.uniform(0.1, 3, COUNT) if error_bars else None))


def both_routes(data, basis, lam=1e-6):
    compression = compress(data.base_rows)
    domain = Domain.of(compression.sample(data), extent=compression.extent)
    short = compression.refined_for(basis.panel_limits(domain)).sample(data)
    return ridge(basis, short, lam, domain=domain), ridge(basis, whole_sample(data), lam)


def assert_same(quick, whole):
    domain = whole.predictor.domain
    x = np.linspace(domain.low, domain.high, 400).T
    assert quick.predict(x) == pytest.approx(whole.predict(x), abs=1e-9)
    assert (quick.loss, quick.edf, quick.lam) == pytest.approx(
        (whole.loss, whole.edf, whole.lam), rel=1e-9
    )


@pytest.mark.parametrize("spread", SPREADS)
@pytest.mark.parametrize("basis", BASES, ids=str)
def test_the_routes_agree(spread, basis):
    assert_same(*both_routes(dataset(spread), basis))


@pytest.mark.parametrize("basis", [Gaussian(), Spline(), Polynomial(7)], ids=str)
def test_they_agree_after_edits_with_error_bars_and_automatic_lambda(basis):
    data = dataset("uniform", error_bars=True)
    least = int(data.base.points.x.argmin())
    data = data.removed(np.array([least])).excluding(np.arange(100, 4000))
    data = data.moved(7, Points(np.array([[3.0]]), np.array([50.0]), np.array([0.2])))
    data = data.added(np.array([[1.0, 11.0]]), np.array([2.0, 0.0]))
    for edited in (data, data.limited_to((2.0, 7.5))):
        assert_same(*both_routes(edited, basis, None))
        short, whole = compress(edited.base_rows).sample(edited), whole_sample(edited)
        assert (short.count, short.log_weight) == pytest.approx((whole.count, whole.log_weight))


def test_a_nearly_perfect_fit_keeps_its_small_error():
    quick, whole = both_routes(dataset("uniform", noise=1e-8), Polynomial(25), 0.0)
    assert quick.loss == pytest.approx(whole.loss, rel=1e-6)


def test_its_size_does_not_depend_on_the_count():
    x = np.random.default_rng(1).uniform(size=(1, 400_000))
    data = Dataset.of(Points(x, x[0]))
    assert len(compress(data.base_rows).sample(data).y) <= 2048


def test_one_x_shrinks_to_one_row():
    data = Dataset.of(Points(np.full((1, 5000), 2.0), np.arange(5000.0)))
    sample = compress(data.base_rows).sample(data)
    assert sample.mean(sample.y) == pytest.approx(2499.5)
    assert sample.centred_squares == pytest.approx(np.arange(5000.0).var() * 5000)
