"""First-order autoregression along the last axis, at a cost linear in its length.

`rho` is each value's correlation with the one before it, and is 0 for the first.
"""

import numpy as np

from core.numerics.arrays import Floats

_NEGLIGIBLE = 1e-9  # a correlation


def whiten(values: Floats, rho: Floats, before: Floats | float = 0.0) -> Floats:
    """The innovations, which are independent. `before` precedes the first value."""
    innovations = np.empty(values.shape)
    innovations[..., :1] = before
    innovations[..., 1:] = values[..., :-1]
    innovations *= -rho
    innovations += values
    innovations /= np.sqrt(1 - rho * rho)
    return innovations


def correlated_gram(values: Floats, rho: Floats) -> Floats:
    """Z R Zᵀ, for Z of shape (columns, rows) and the correlation matrix R, by a prefix scan."""
    sums, decay, lag = values.copy(), rho.copy(), 1
    while lag < len(rho) and decay.max() > _NEGLIGIBLE:
        sums[:, lag:] += decay[lag:] * sums[:, :-lag]
        decay[lag:] = decay[lag:] * decay[:-lag]
        lag *= 2
    half = values @ (sums - values / 2).T
    return np.asarray(half + half.T)
