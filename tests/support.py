"""Short ways to fit, and the features of the manual written out plainly, to test against."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.interpolate import BSpline

from core.data.domain import Domain
from core.data.points import Points
from core.descent.linear import SquaredError
from core.functions.bases import Fourier, Gaussian, Polynomial, Sigmoid, Spline
from core.functions.predictor import LinearPredictor
from core.solvers.reduction import reduce_problem
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling

BUILT_IN = [Polynomial(4), Gaussian(7, 0.8), Sigmoid(6, 0.4), Spline(9), Fourier(3)]


def family_name(value):
    return getattr(value, "name", None)


def sample_of(x, y, sigma=None):
    as_floats = None if sigma is None else np.asarray(sigma, float)
    return Points(np.atleast_2d(np.asarray(x, float)), np.asarray(y, float), as_floats).sample()


def noisy_sine(count=60, seed=0, noise=0.2):
    random = np.random.default_rng(seed)
    x = random.uniform(1, 8, count)
    return x, np.sin(x) + 0.3 * x + random.normal(0, noise, count)


def scaling_of(basis, sample, bias=True, scale=True, domain=None):
    predictor = LinearPredictor(basis, domain or Domain.of(sample, bias))
    return Scaling(reduce_problem(predictor, sample), scale)


def ridge(basis, sample, lam=0.0, **options):
    return solve_ridge(scaling_of(basis, sample, **options), lam)


def squared_error(basis, sample, lam=0.0, **options):
    scaling = scaling_of(basis, sample, **options)
    return SquaredError(solve_ridge(scaling, lam), lambda: sample, scaling)


def monomials(x, degree):
    x = np.atleast_2d(x)
    chosen = (c for d in range(degree) for c in combinations_with_replacement(x, d + 1))
    return np.column_stack([np.prod(factors, axis=0) for factors in chosen])


def plain_features(basis, x, data):
    """One column a feature, for a basis placed on `data`."""
    low, high = np.min(data), np.max(data)
    if isinstance(basis, Polynomial):
        return monomials(x, basis.count)
    if isinstance(basis, Fourier):
        angle = 2 * np.pi * x / (basis.period or 2 * (high - low))
        return np.column_stack(
            [f(j * angle) for j in 1 + np.arange(basis.count) for f in (np.sin, np.cos)]
        )
    if isinstance(basis, Spline):
        step = (high - low) / (basis.count - basis.degree)
        knots = low + step * np.arange(-basis.degree, basis.count + 1)
        return BSpline.design_matrix(x, knots, basis.degree, extrapolate=True).toarray()
    s = basis.width * (high - low) / (basis.count - 1)
    u = (x[:, None] - np.linspace(low, high, basis.count)) / s
    return np.exp(-(u**2) / 2) if isinstance(basis, Gaussian) else 1 / (1 + np.exp(-u))


def scaled_features(basis, x, bias=True, scale=True):
    """The features that λ and descent see, at the data themselves."""

    def centred(values):
        return values - values.mean(axis=0) * bias

    def standardised(values):
        return centred(values) / np.sqrt((centred(values) ** 2).mean(axis=0))

    if not scale:
        return plain_features(basis, x, x)
    if isinstance(basis, Polynomial):
        return standardised(monomials(standardised(np.transpose(x)).T, basis.count))
    return centred(plain_features(basis, x, x))


def penalty_matrix(basis, size):
    return np.diff(np.eye(size), 2 if isinstance(basis, Spline) else 0, axis=0)
