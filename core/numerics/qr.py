"""QR decomposition of tall weighted matrices, in bounded memory."""

from collections.abc import Callable

import numpy as np

from core.numerics.arrays import Floats, triangular_factor
from core.numerics.autoregression import whiten
from core.numerics.progress import blocks


def blocked_qr(
    triangle: Floats,
    weight: Floats,
    fill: Callable[[Floats, slice], None],
    correlation: Floats | None = None,
) -> Floats:
    """R of `triangle`, (..., any, columns), stacked on √weight·A; leading axes are a batch.

    `fill(block, rows)` writes those rows of A, transposed, into `block`, (..., columns, rows).
    With the `correlation` of each row with the one before it, the rows are whitened.
    """
    before: Floats | float = 0.0
    for rows in blocks(len(weight), triangle.shape[-1]):
        *batch, height, width = triangle.shape
        root = np.sqrt(weight[rows])
        stack = np.empty((*batch, width, height + len(root)))
        stack[..., :height] = triangle.mT
        fill(stack[..., height:], rows)
        stack[..., height:] *= root
        if correlation is not None:
            block = stack[..., height:]
            before, block[:] = block[..., -1:].copy(), whiten(block, correlation[rows], before)
        triangle = triangular_factor(stack.mT)
    return triangle
