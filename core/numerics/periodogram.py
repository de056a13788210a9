"""The periodogram of unevenly spaced points, by binning and the FFT."""

import numpy as np

from core.numerics.arrays import Floats

OVERSAMPLING = 8  # frequencies tried within the width of a peak
_RIDGE = 1e-6  # keeps the power finite where the sine or cosine is constant on the points


def periodogram(
    u: Floats, y: Floats, bins: int, size: int, most: float, weight: Floats | None = None
) -> Floats:
    """Relative power of y at each multiple of bins/size cycles over 0 ≤ u ≤ 1, up to `most`.

    Without `weight` it is the classical |Σ y·exp(−iωu)|². With weights that sum to 1, and y
    centred, it is the generalised Lomb–Scargle power: the fit of a constant, a sine and a cosine.
    """
    index, count = np.rint(u * bins).astype(int), int(most * size / bins) + 1
    if weight is None:
        return np.abs(np.fft.rfft(np.bincount(index, y), size)[:count]) ** 2
    window, signal = np.fft.rfft([np.bincount(index, w) for w in (weight, weight * y)], size)
    signal, mean = signal[:count], window[:count]
    variance, pseudovariance = 1 - abs(mean) ** 2, window[: 2 * count : 2] - mean**2
    explained = variance * abs(signal) ** 2 - (pseudovariance.conj() * signal**2).real
    return np.asarray(explained / (variance**2 - abs(pseudovariance) ** 2 + _RIDGE))
