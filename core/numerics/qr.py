"""QR decomposition of tall weighted matrices, in bounded memory."""

from collections.abc import Callable

import numpy as np

from core.numerics.arrays import Floats, triangular_factor
from core.numerics.progress import blocks
lazy from core.numerics.autoregression import whiten

COLLINEAR = 1e-12  # a column with a smaller independent fraction is collinear
_SAFE_SQUARES = 1e250  # beyond this, or below its reciprocal, a column is scaled first


def blocked_qr(
    triangle: Floats,
    weight: Floats,
    fill: Callable[[Floats, slice], None],
    correlation: Floats | None = None,
    factorise: Callable[[Floats], Floats] = triangular_factor,
) -> Floats:
    """R of `triangle`, (..., any, columns), stacked on √weight·A; leading axes are a batch.

    `fill(block, rows)` writes those rows of A, transposed, into `block`, (..., columns, rows).
    With the `correlation` of each row with the one before it, the rows are whitened.
    It and `weight` may have the axes of the batch too.
    """
    before: Floats | float = 0.0
    for rows in blocks(weight.shape[-1], triangle.shape[-1]):
        *batch, height, width = triangle.shape
        root = np.sqrt(weight[..., None, rows])
        stack = np.empty((*batch, width, height + root.shape[-1]))
        stack[..., :height] = triangle.mT
        fill(stack[..., height:], rows)
        stack[..., height:] *= root
        if correlation is not None:
            block = stack[..., height:]
            rho = correlation[..., None, rows]
            before, block[:] = block[..., -1:].copy(), whiten(block, rho, before)
        triangle = factorise(stack.mT)
    return triangle


def gram_schmidt(matrices: Floats) -> Floats:
    """R of each of (batch, rows, columns), which it overwrites, by modified Gram–Schmidt.

    For many small matrices it is quicker than LAPACK. A collinear column gets an empty row.
    """
    columns = matrices.mT
    count, width, _ = columns.shape
    squares, scales = np.vecdot(columns, columns), np.ones((count, width))
    extreme = (squares > _SAFE_SQUARES) | (squares < 1 / _SAFE_SQUARES)
    if extreme.any():
        largest = np.abs(columns[extreme]).max(axis=1)
        scales[extreme] = np.where(largest > 0, largest, 1.0)
        columns[extreme] /= scales[extreme][:, None]
        squares = np.vecdot(columns, columns)
    least, triangle = COLLINEAR**2 * squares, np.zeros((count, width, width))
    least[:, -1] = 0.0  # the last column is a residual, which counts however small it is
    for index in range(width):
        column, later = columns[:, index], columns[:, index + 1 :]
        products = np.vecdot(columns[:, index:], column[:, None])
        square = np.where(products[:, 0] <= least[:, index], np.inf, products[:, 0])[:, None]
        triangle[:, index, index:] = products / np.sqrt(square)
        later -= (products[:, 1:] / square)[:, :, None] * column[:, None]
    return triangle * scales[:, None]
