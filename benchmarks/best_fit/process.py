"""The peer: scikit-learn's Gaussian process."""

import warnings
from collections.abc import Callable

from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from core.numerics.arrays import Floats

Process = Callable[[Floats, Floats, Floats], Floats]


def gaussian_process(x: Floats, y: Floats, at: Floats) -> Floats:
    """Standardised x and one good start, so that it is both accurate and as quick as it can be."""
    kernel = ConstantKernel() * RBF(0.3) + WhiteKernel(0.1)
    inputs, targets = ((values[:, None] - x.mean()) / x.std() for values in (x, at))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(inputs, y).predict(targets)
