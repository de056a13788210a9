"""Reduce a least-squares problem by QR and SVD to a size independent of the number of points."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.errors import FitError
from core.functions.predictor import LinearPredictor
from core.numerics.arrays import Floats, Mask, triangular_factor
from core.numerics.progress import part_of_work
from core.numerics.qr import blocked_qr

_RANK_TOLERANCE = 1e-13  # independent of the row count, so compressed data get the same rank


@dataclass(frozen=True, eq=False)
class Reduction:
    """With the best bias, the RSS of coefficients c is ‖factor·c − target‖² + floor."""

    predictor: LinearPredictor
    count: int
    total_weight: float  # the summed weight
    means: Floats  # of the features; zeros without a bias
    mean_y: float
    singular: Floats  # of the centred features, down to their rank
    rank_threshold: float  # a singular value up to this counts as zero
    row_space: Floats  # orthonormal columns that span the row space
    null_space: Floats  # and the null space
    target: Floats
    floor: float
    constant: Mask  # features that are constant to within rounding

    @property
    def design_means(self) -> Floats:
        """The feature means, preceded by the 1 of the bias."""
        return np.append(1.0, self.means)

    @property
    def design_target(self) -> Floats:
        """`target`, preceded by the entry for the bias if there is one."""
        if not self.predictor.bias:
            return self.target
        return np.append(self.mean_y * self.total_weight**0.5, self.target)

    @cached_property
    def factor(self) -> Floats:
        return self.singular[:, None] * self.row_space.T

    def feature_moments(self) -> tuple[Floats, Floats]:
        """The plain features' means and standard deviations; without a bias, 0 and the RMS."""
        bias = int(self.predictor.bias)
        with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
            features = self.predictor.change("plain", "solve")[:, bias:]
            sizes = np.hypot.reduce(self.factor @ features[bias:], axis=0, initial=0)
            return (
                self.design_means @ features if bias else self.means,
                sizes / self.total_weight**0.5,
            )


def reduce_problem(predictor: LinearPredictor, sample: Sample) -> Reduction:
    bias, size = int(predictor.bias), predictor.size - predictor.bias
    triangle, shifts = _triangle(predictor, sample)
    if not np.isfinite(triangle).all():
        raise FitError("The features overflow on these data. Try a lower count.")
    is_whitened = bias and sample.correlation is not None
    mass = float(triangle[0, 0] ** 2 if is_whitened else sample.weight.sum())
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
    """As `_shifted_qr`, from that of each section."""
    sections = predictor.sections(sample.x) if sample.correlation is None else []
    if len(sections) < 2:
        return _shifted_qr(predictor, sample)
    bias, width = int(predictor.bias), predictor.size + 1
    parts, shifts = [], np.zeros((len(sections), width))
    for index, (rows, columns, part) in enumerate(sections):
        assert isinstance(part, LinearPredictor) and not isinstance(columns, slice)
        own = replace(sample, x=sample.x[:, rows], y=sample.y[rows], weight=sample.weight[rows])
        columns = np.append(columns, width - 1)
        with part_of_work(index, len(sections)):
            triangle, shifts[index, columns[bias:]] = _shifted_qr(part, own)
        parts.append(np.zeros((len(triangle), width)))
        parts[-1][:, columns] = triangle
    # Bring them to one shift. That adds a multiple of the bias's column, which has only one row.
    masses = np.square([part[0, 0] for part in parts]) if bias else np.ones(len(parts))
    common = shifts[0] + masses @ (shifts - shifts[0]) / masses.sum()
    for stacked, own_shifts in zip(parts, shifts, strict=True):
        stacked[0] += stacked[0, 0] * (own_shifts - common)
    return triangular_factor(np.vstack(parts)), common[bias:]


def _shifted_qr(predictor: LinearPredictor, sample: Sample) -> tuple[Floats, Floats]:
    """R of the weighted [1, features, y], and the shifts that roughly centre them for accuracy."""
    bias, width = int(predictor.bias), predictor.size + 1
    shifts = np.zeros(width - bias)

    def fill(block: Floats, rows: slice) -> None:
        block[bias:-1] = predictor.values(sample.x[:, rows])
        block[-1] = sample.y[rows]
        if bias:
            if rows.start == 0:
                first, weight = block[1:, :1], sample.weight[rows]
                shifts[:] = first[:, 0] + (block[1:] - first) @ weight / weight.sum()
            block[0] = 1.0
            block[1:] -= shifts[:, None]

    return blocked_qr(np.zeros((0, width)), sample.weight, fill, sample.correlation), shifts
