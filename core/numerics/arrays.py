"""The array types used throughout."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

EPSILON = float(np.finfo(float).eps)


def triangular_factor(matrix: Floats) -> Floats:
    """R of the QR decomposition."""
    return cast(Floats, np.linalg.qr(matrix, mode="r"))
