"""The scores are marginal likelihoods, on one scale."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.linalg import toeplitz
from scipy.optimize import curve_fit
from scipy.stats import multivariate_normal

from core.data.domain import Domain
from core.functions.bases import Fourier, Gaussian, Sigmoid
from core.selection.noises import Noise, equal_noise
from core.selection.scoring import Scorer
from tests.support import sample_of

X = np.linspace(0, 1, 40)
NORMAL = np.random.default_rng(0).normal(size=40)
ONES = np.ones((1, 40))


@pytest.mark.parametrize("rho", [0, 0.2])
@pytest.mark.parametrize("basis", [Gaussian(9), Sigmoid(7), Fourier(4)], ids=str)
def test_a_penalised_basis_has_its_marginal_likelihood(basis, rho):
    sigma, y = np.linspace(1, 2, 40), np.sin(7 * X) + 0.1 * NORMAL
    sample = sample_of(X, y, sigma)
    domain = Domain.of(sample, bias=False)
    features = basis.values(sample.x, domain)

    def likelihood(ratio, rho):
        shape = np.outer(sigma, sigma) * toeplitz(rho ** np.arange(40))
        shape = shape + ratio * features.T @ features
        return multivariate_normal(cov=y @ np.linalg.solve(shape, y) / 40 * shape).logpdf(y)

    expected = max(likelihood(ratio, rho) for ratio in np.logspace(-2, 6, 90)) - likelihood(0, 0)
    scorer = Scorer(sample, [equal_noise(sample), Noise("equal", np.ones(40), 0.0, rho)])
    nothing = scorer.nested(ONES[:0], [0], 0)[0, 0]
    assert scorer.penalised(basis, domain, 1).evidence - nothing == pytest.approx(expected, abs=0.2)


def test_a_nonlinear_parameter_is_integrated_over_its_range():
    y = np.exp(-3 * X) + 0.02 * NORMAL
    scorer = Scorer(sample_of(X, y), [equal_noise(sample_of(X, y))])

    def held(k):
        return scorer.nested(np.exp(-k * X)[None], [1], 0)[0, 0]

    (a, k), _ = curve_fit(lambda x, a, k: a * np.exp(-k * x), X, y)
    column = np.exp(-k * X)
    expected = held(k) + np.log(quad(lambda at: np.exp(held(at) - held(k)) / 10, 2, 4)[0])
    found = scorer.parametric(column[None], -10 * a * X * column[None], y - a * column)
    assert found[0] == pytest.approx(expected, abs=0.1)


def test_linear_columns_score_alike_by_either_route():
    y, columns = 2 + X**2 + 0.1 * NORMAL, np.vander(X, 3, True).T
    sample = sample_of(X, y)
    scorer = Scorer(sample, [equal_noise(sample), Noise("varying", 1 + X, 2.0)])
    expected = scorer.nested(columns, [3], 0)[0]
    assert scorer.parametric(columns, columns[:0], y) == pytest.approx(expected)
