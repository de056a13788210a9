"""Points that share an x."""

import numpy as np

from core.numerics.arrays import Floats


def replicate_means(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Each distinct x, with the mean and the sample sd of its y; a lone point's sd is 0."""
    levels, places, counts = np.unique(x, return_inverse=True, return_counts=True)
    means = np.bincount(places, y) / counts
    squares = np.bincount(places, (y - means[places]) ** 2)
    return levels, means, np.sqrt(squares / np.maximum(counts - 1, 1))
