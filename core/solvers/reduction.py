"""Reduce a least-squares problem to a small matrix, after which no step depends on its rows."""

from dataclasses import dataclass

import numpy as np

from core.data.points import Sample
from core.errors import FitError
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import Floats, Mask, triangular_factor
from core.numerics.progress import blocks

_RANK_TOLERANCE = 1e-13  # not tied to the number of rows, so that every route finds the same rank


@dataclass(frozen=True, eq=False)
class Reduction:
    """With the best bias, the RSS of coefficients c is ‖factor·c − target‖² + floor."""

    predictor: LinearPredictor
    count: int
    mass: float  # the summed weight
    means: Floats  # of the features; zeros without a bias
    mean_y: float
    singular: Floats  # of the centred features, down to their rank
    least: float  # a singular value up to this counts as zero
    seen: Floats  # orthonormal columns: the directions that the data determine
    unseen: Floats  # and the rest
    target: Floats
    floor: float
    constant: Mask  # features that only rounding moves

    @property
    def design_means(self) -> Floats:
        """The means, after that of the bias's constant feature."""
        return np.append(1.0, self.means)

    @property
    def factor(self) -> Floats:
        return self.singular[:, None] * self.seen.T


def reduce_problem(predictor: LinearPredictor, sample: Sample) -> Reduction:
    bias, size = int(predictor.bias), predictor.size - predictor.bias
    triangle, shifts = _triangle(predictor, sample)
    if not np.isfinite(triangle).all():
        raise FitError("The features overflow on these data. Try a lower count.")
    mass = float(sample.weight.sum())
    means = shifts + triangle[0, 1:] / triangle[0, 0] if bias else shifts
    factor, target = triangle[bias:, bias:-1], triangle[bias:, -1]

    noise = np.broadcast_to(predictor.basis.rounding(predictor.domain), size) * mass**0.5
    constant = np.linalg.norm(factor, axis=0) <= noise
    left, singular, right = np.linalg.svd(factor * ~constant)
    least = max(_RANK_TOLERANCE * singular.max(initial=0), noise[~constant].max(initial=0))
    rank = int((singular > least).sum())
    target = left.T @ target
    floor = float(target[rank:] @ target[rank:]) + sample.unexplained
    return Reduction(
        predictor,
        sample.count,
        mass,
        means[:-1],
        float(means[-1]),
        singular[:rank],
        float(least),
        right[:rank].T * ~constant[:, None],
        right[rank:].T,
        target[:rank],
        floor,
        constant,
    )


def _triangle(predictor: LinearPredictor, sample: Sample) -> tuple[Floats, Floats]:
    """R of the weighted [1, features, y], a block of rows at a time.

    With a bias, features and y are first shifted to about their means, which keeps large offsets
    from costing digits; the shifts are returned too.
    """
    bias, width = int(predictor.bias), predictor.size + 1
    triangle: Floats = np.zeros((0, width))
    shifts = np.zeros(width - bias)
    for rows in blocks(len(sample.y), width):
        y, weight, done = sample.y[rows], sample.weight[rows], len(triangle)
        stack = np.empty((width, done + len(y)))
        stack[:, :done] = triangle.T
        block = stack[:, done:]
        block[bias:-1] = predictor.basis.values(sample.x[:, rows], predictor.domain)
        block[-1] = y
        if bias:
            if not done:
                first = block[1:, :1]
                shifts = first[:, 0] + (block[1:] - first) @ weight / weight.sum()
            block[0] = 1.0
            block[1:] -= shifts[:, None]
        block *= np.sqrt(weight)
        triangle = triangular_factor(stack.T)
    return np.vstack([triangle, np.zeros((width - len(triangle), width))]), shifts
