"""Ridge regression in closed form, with an unpenalised bias."""

from dataclasses import dataclass

import numpy as np

from core.functions.predictor import Fit
from core.numerics.arrays import Floats, Mask
from core.solvers.evidence import FEWEST_POINTS, automatic_lambda, spectrum
from core.solvers.scaling import Scaling

_LONGEST_NULL_STEP = 1e8  # the null space is null only to rounding, so more spoils the fit
_NULL_TOLERANCE = 1e-8  # relative; a weight with a larger null-space part is undetermined


@dataclass(frozen=True, eq=False)
class Whitening:
    """Columns F with FᵀAF = I for the normal matrix A; with a bias, the last moves only that."""

    solve: Floats  # F in solver coefficients
    plain: Floats  # F in reported weights
    fitted: Floats  # Reduction.factor·F
    penalised: Floats  # D·F, for the penalty matrix D
    undetermined: Mask
    notices: tuple[str, ...]

    def unscaled_errors(self, covariance_factor: Floats | None = None) -> Floats:
        """Standard errors at unit noise. The factor is in whitened coordinates; None is I."""
        plain = self.plain if covariance_factor is None else _product(self.plain, covariance_factor)
        lengths = np.hypot.reduce(plain, axis=1, initial=0.0)
        return np.where(self.undetermined, np.nan, lengths)

    def weights(self, position: Floats) -> Floats:
        return _product(self.plain, position)


def solve_ridge(scaling: Scaling, lam: float | None) -> Fit:
    """The minimum of J; `lam` None is automatic."""
    if lam is None:
        lam = automatic_lambda(spectrum(scaling))
    reduction, axes = scaling.reduction, whitening(scaling, lam)
    position = reduction.target @ axes.fitted
    if reduction.predictor.bias:
        position[-1] = reduction.mean_y * reduction.total_weight**0.5
    rss = reduction.floor + _squares(axes.fitted @ position - reduction.target)
    return Fit(
        reduction.predictor,
        axes.solve @ position,
        axes.solve,
        axes.weights(position),
        axes.unscaled_errors(),
        lam,
        rss / reduction.count + lam / 2 * _squares(axes.penalised @ position),
        rss,
        reduction.predictor.bias + _squares(axes.fitted),
        axes.notices,
    )


def whitening(scaling: Scaling, lam: float) -> Whitening:
    return _penalised(scaling, lam) if lam > 0 else _unpenalised(scaling)


def _penalised(scaling: Scaling, lam: float) -> Whitening:
    """Whiten by QR of the data's factor stacked on the penalty, in solver coefficients."""
    reduction, predictor = scaling.reduction, scaling.reduction.predictor
    bias, rank = int(predictor.bias), len(reduction.singular)
    root, free = (reduction.count * lam / 2) ** 0.5, scaling.unpenalised[1]
    # Directions in the null space of both the data and the penalty keep weight 0.
    others = np.linalg.qr(free, mode="complete")[0][:, free.shape[1] :] if free.size else None
    penalty = root * scaling.penalty @ scaling.from_solve[bias:, bias:]
    # The null space is null only to rounding, so very long steps in it are penalised too.
    stack = np.vstack(
        [reduction.factor, penalty, reduction.rank_threshold * reduction.null_space.T]
    )
    # Far from zero the penalty's rows differ vastly in size. QR copes if it meets the largest
    # rows first, and the highest powers first.
    order = np.argsort(-np.abs(stack).max(axis=1, initial=0), kind="stable")
    orthogonal, triangle = np.linalg.qr((stack if others is None else stack @ others)[order, ::-1])
    orthogonal = np.pad(orthogonal[np.argsort(order)], [(0, 0), (0, bias)])
    inverse = np.linalg.inv(triangle)[::-1]
    inverse = inverse if others is None else others @ inverse
    solve = _with_bias(inverse, reduction.means if bias else None, reduction.total_weight)
    penalised = orthogonal[rank : rank + len(penalty)] / root
    plain = _product(predictor.change("solve", "plain"), solve)
    if not scaling.on and not predictor.basis.penalised_difference:
        plain[bias:] = penalised  # the same weights, without the cancellation
    undetermined = np.full(predictor.size, free.shape[1] > bias)
    notices = _notices(scaling, undetermined)
    return Whitening(solve, plain, orthogonal[:rank], penalised, undetermined, notices)


def _unpenalised(scaling: Scaling) -> Whitening:
    """Whiten by SVD in solver coefficients, so feature scaling has no effect."""
    reduction, predictor = scaling.reduction, scaling.reduction.predictor
    whitened = _determined_directions(scaling) / reduction.singular
    solve = _with_bias(
        whitened, reduction.means if predictor.bias else None, reduction.total_weight
    )
    undetermined = _undetermined_weights(scaling)
    return Whitening(
        solve,
        _product(predictor.change("solve", "plain"), solve),
        np.eye(len(reduction.singular), solve.shape[1]),
        np.zeros((0, solve.shape[1])),
        undetermined,
        _notices(scaling, undetermined),
    )


def _determined_directions(scaling: Scaling) -> Floats:
    """The row space, plus the null-space components that minimise the scaled penalty (λ → 0)."""
    reduction = scaling.reduction
    if not reduction.null_space.size:
        return reduction.row_space
    scaled, bias = Scaling(reduction, on=True), int(reduction.predictor.bias)
    penalty = np.vstack([scaled.penalty, scaled.unpenalised[1].T]) @ scaled.from_solve[bias:, bias:]
    orthogonal, triangle = np.linalg.qr(penalty @ reduction.null_space)
    completion = np.linalg.solve(triangle, orthogonal.T @ penalty @ reduction.row_space)
    largest = reduction.singular.max(initial=0)
    if np.abs(completion / reduction.singular).max(initial=0) * largest < _LONGEST_NULL_STEP:
        return np.asarray(reduction.row_space - reduction.null_space @ completion)
    return reduction.row_space


def _undetermined_weights(scaling: Scaling) -> Mask:
    """Which reported weights could change without changing the fit, at λ = 0."""
    reduction, predictor = scaling.reduction, scaling.reduction.predictor
    unseen = reduction.null_space
    if predictor.bias and predictor.basis.penalised_difference and unseen.size:
        # B-splines sum to one. Making their weights sum to zero settles that direction.
        unseen = unseen @ np.linalg.svd(unseen.sum(axis=0)[None])[2][1:].T
        unseen = unseen - np.median(unseen, axis=0)
    if not unseen.size:
        return np.zeros(predictor.size, dtype=bool)
    if predictor.bias:
        unseen = np.vstack([-reduction.means @ unseen, unseen])
    change = predictor.change("solve", "plain")
    moved = np.abs(_product(change, unseen)).max(axis=1)
    return np.asarray(~(moved <= _NULL_TOLERANCE * np.abs(change).max(axis=1)))


def _notices(scaling: Scaling, undetermined: Mask) -> tuple[str, ...]:
    reduction, predictor = scaling.reduction, scaling.reduction.predictor
    names = predictor.terms[predictor.bias :]
    if names and predictor.bias and not len(reduction.singular) and predictor.domain.is_a_point:
        return ("The points share one x, so the slope is undetermined and the fit is flat.",)
    found = []
    basis = predictor.basis
    has_own_weights = basis.shown_form == "plain" and not basis.penalised_difference
    # With few points, symmetry alone can make a local feature constant.
    by_symmetry = predictor.levels_off and reduction.count < FEWEST_POINTS
    if reduction.constant.any() and has_own_weights and not by_symmetry:
        flat = [name for name, flat in zip(names, reduction.constant, strict=True) if flat]
        listed = ", ".join(flat[:3]) + (f" and {len(flat) - 3} more" if len(flat) > 3 else "")
        found.append(f"Constant on these points, and so given weight 0: {listed}.")
        undetermined = undetermined[predictor.bias :] & ~reduction.constant
    if undetermined.any():
        found.append(
            "The points leave some weights undetermined; of the fits that are equally close, this "
            "one has small weights. Add points, lower the count or raise λ."
        )
    return tuple(found)


def _with_bias(columns: Floats, centres: Floats | None, mass: float) -> Floats:
    """Add a bias row that keeps each column's mean prediction 0, and a column for the bias."""
    if centres is None:
        return columns
    extended = np.zeros((len(columns) + 1, columns.shape[1] + 1))
    extended[1:, :-1] = columns
    extended[0] = np.append(-centres @ columns, mass**-0.5)
    return extended


def _product(left: Floats, right: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
        return np.asarray(left @ right)


def _squares(values: Floats) -> float:
    return float(np.vdot(values, values))
