"""Compress panels of points to a few weighted rows that give the same least-squares fit.

Each panel becomes the Gauss quadrature rule of its own points, carrying the values of its local
least-squares polynomial. For any curve that is a polynomial of degree 7 on the panel, the weighted
squared error over those 8 rows, plus a constant, equals the error over the points.
"""

from typing import NamedTuple

import numpy as np

from core.numerics.arrays import Floats, Indices, Mask

NODES = 8
_HANKEL = np.add.outer(np.arange(NODES), np.arange(NODES))
_WORST_CONDITION = 1e8  # evenly spread points give 5e4


class Rules(NamedTuple):
    nodes: Floats  # (panels, 3, NODES): x, y and weight; unused nodes have weight 0
    unexplained: Floats  # (panels,): the RSS about each panel's polynomial
    well_conditioned: Mask  # False where points cluster too tightly for the rule to be trusted


def gauss_rules(x: Floats, y: Floats, weight: Floats, sizes: Indices) -> Rules:
    """Gauss rules (Golub–Welsch) of consecutive panels of these sizes, each sorted by x."""
    starts = np.cumsum(sizes) - sizes
    low, high = x[starts], x[starts + sizes - 1]
    middle = (low + high) / 2
    half = np.where(high > low, (high - low) / 2, 1.0)
    t = (x - np.repeat(middle, sizes)) * np.repeat(1 / half, sizes)
    y_start = y[starts]
    residual = y - np.repeat(y_start, sizes)

    moments = _moments(weight.copy(), t, starts, 2 * NODES)
    eigenvalues, vectors = np.linalg.eigh(moments[:, _HANKEL])
    kept = eigenvalues > eigenvalues[:, -1:] / _WORST_CONDITION
    whiten = vectors * (kept / np.sqrt(np.where(kept, eigenvalues, 1.0)))[:, None, :]
    products = _moments(weight * residual, t, starts, NODES)
    local = (whiten @ (whiten.mT @ products[..., None]))[..., 0]

    roots, rotation = np.linalg.eigh(whiten.mT @ moments[:, _HANKEL + 1] @ whiten)
    node_weight = (moments[:, None, :NODES] @ whiten @ rotation)[:, 0] ** 2
    node_x = np.clip(middle[:, None] + half[:, None] * roots, low[:, None], high[:, None])
    # Far from zero the nodes are rounded, so y is evaluated at the rounded positions.
    node_t = ((node_x - middle[:, None]) / half[:, None]).ravel()
    node_y = y_start[:, None] + _horner(local, node_t, NODES).reshape(-1, NODES)
    nodes = np.stack([node_x, node_y, node_weight], axis=1)

    residual -= _horner(local, t, sizes)
    unexplained = np.add.reduceat(weight * residual * residual, starts)

    small = sizes <= NODES
    rows = starts[small, None] + np.minimum(np.arange(NODES), sizes[small, None] - 1)
    real = np.arange(NODES) < sizes[small, None]
    nodes[small] = np.stack([x[rows], y[rows], weight[rows] * real], axis=1)
    unexplained[small] = 0.0
    return Rules(nodes, unexplained, small | kept[:, 0] | (high == low))


def _moments(term: Floats, t: Floats, starts: Indices, count: int) -> Floats:
    """Each panel's Σ term·tᵏ for k below `count`; overwrites `term`."""
    moments = np.empty((len(starts), count))
    for power in range(count):
        moments[:, power] = np.add.reduceat(term, starts)
        term *= t
    return moments


def _horner(polynomials: Floats, t: Floats, sizes: Indices | int) -> Floats:
    values = np.repeat(polynomials[:, -1], sizes)
    for power in range(NODES - 2, -1, -1):
        values *= t
        values += np.repeat(polynomials[:, power], sizes)
    return values
