import pytest
from scipy import stats

from core.numerics.student import two_sided_quantile


@pytest.mark.parametrize("dof", [0.1, 0.7, 1, 2, 3.3, 10, 89.4, 700, 1999, 2001, 1e6])
@pytest.mark.parametrize("level", [0.01, 0.5, 0.6827, 0.95, 0.999, 0.999999])
def test_quantiles_equal_scipys(level, dof):
    expected = stats.t.isf((1 - level) / 2, dof)
    assert two_sided_quantile(level, dof) == pytest.approx(expected, rel=1e-9)


def test_with_almost_no_freedom_there_is_no_finite_interval():
    assert two_sided_quantile(0.95, 1e-4) == float("inf")
