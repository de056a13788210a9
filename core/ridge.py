"""The exact least-squares solution, with a penalty that leaves the bias alone."""

import numpy as np

from core.arrays import Floats, Mask
from core.evidence import automatic_lambda, spectrum
from core.model import Fit
from core.scaling import Scaling


def solve_ridge(scaling: Scaling, lam: float | None) -> Fit:
    """The minimum of J; `lam` None chooses λ by evidence."""
    if lam is None:
        lam = automatic_lambda(spectrum(scaling))
    return _penalised(scaling, lam) if lam > 0 else _unpenalised(scaling)


def _penalised(scaling: Scaling, lam: float) -> Fit:
    """Solved for the scaled weights, where the penalty is well conditioned."""
    reduction, factor = scaling.reduction, scaling.factor
    rank, free = len(factor), scaling.unpenalised[1]
    penalty = (reduction.count * lam / 2) ** 0.5 * scaling.penalty
    orthogonal, triangle = np.linalg.qr(np.vstack([factor, penalty, free.T]))
    inverse = np.linalg.inv(triangle)
    weights = inverse @ (reduction.target @ orthogonal[:rank])
    inverse -= free @ (free.T @ inverse)
    bias = int(reduction.model.bias)
    centres = np.append(1.0, reduction.means) @ scaling.to_solve[:, 1:] if bias else np.empty(0)
    solution = _with_bias(scaling, np.column_stack([weights, inverse]), centres)

    rss = reduction.floor + _squares(factor @ weights - reduction.target)
    coefficients, plain = scaling.to_solve @ solution, _to_plain(scaling.to_plain, solution)
    undetermined = np.zeros(len(solution), dtype=bool)
    undetermined[:] = free.shape[1] > bias
    return Fit(
        reduction.model,
        coefficients[:, 0],
        coefficients[:, 1:],
        plain[:, 0],
        weight_spread(plain[:, 1:], undetermined),
        lam,
        (rss + _squares(penalty @ weights)) / reduction.count,
        rss,
        bias + _squares(orthogonal[:rank]),
        notices(scaling, undetermined),
    )


def _unpenalised(scaling: Scaling) -> Fit:
    """Solved in the basis's well-conditioned form, so scaling has no effect on it."""
    reduction, model = scaling.reduction, scaling.reduction.model
    whitened = determined_directions(scaling) / reduction.singular
    weights = whitened @ reduction.target
    solution = _with_bias(scaling, np.column_stack([weights, whitened]), reduction.means)
    plain = _to_plain(model.change("solve", "plain"), solution)
    undetermined = undetermined_weights(scaling)
    return Fit(
        model,
        solution[:, 0],
        solution[:, 1:],
        plain[:, 0],
        weight_spread(plain[:, 1:], undetermined),
        0.0,
        reduction.floor / reduction.count,
        reduction.floor,
        model.bias + len(reduction.singular),
        notices(scaling, undetermined),
    )


def determined_directions(scaling: Scaling) -> Floats:
    """The directions that the data see, each completed as a vanishing λ would, with scaling on."""
    reduction = scaling.reduction
    if not reduction.unseen.size:
        return reduction.seen
    scaled, bias = Scaling(reduction, on=True), int(reduction.model.bias)
    penalty = np.vstack([scaled.penalty, scaled.unpenalised[1].T]) @ scaled.from_solve[bias:, bias:]
    orthogonal, triangle = np.linalg.qr(penalty @ reduction.unseen)
    completion = np.linalg.solve(triangle, orthogonal.T @ penalty @ reduction.seen)
    return reduction.seen - reduction.unseen @ completion


def undetermined_weights(scaling: Scaling) -> Mask:
    """Which reported weights could change without changing the fit, at λ = 0."""
    reduction, model = scaling.reduction, scaling.reduction.model
    unseen = reduction.unseen
    if model.bias and model.basis.penalised_difference and unseen.size:
        # B-splines sum to one. Making their weights sum to zero settles that direction.
        unseen = unseen @ np.linalg.svd(unseen.sum(axis=0)[None])[2][1:].T
        unseen = unseen - np.median(unseen, axis=0)
    if not unseen.size:
        return np.zeros(model.size, dtype=bool)
    if model.bias:
        unseen = np.vstack([-reduction.means @ unseen, unseen])
    change = model.change("solve", "plain")
    moved = np.abs(_to_plain(change, unseen)).max(axis=1)
    return np.asarray(~(moved <= 1e-8 * np.abs(change).max(axis=1)))


def weight_spread(plain_spread: Floats, undetermined: Mask) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.where(undetermined, np.nan, np.hypot.reduce(plain_spread, axis=1, initial=0.0))


def notices(scaling: Scaling, undetermined: Mask) -> tuple[str, ...]:
    reduction, model = scaling.reduction, scaling.reduction.model
    names = model.terms[model.bias :]
    if names and model.bias and not len(reduction.singular) and reduction.model.span.is_a_point:
        return ("The points share one x, so the slope is undetermined and the fit is flat.",)
    found = []
    if reduction.constant.any() and not model.basis.penalised_difference:
        flat = [name for name, flat in zip(names, reduction.constant, strict=True) if flat]
        listed = ", ".join(flat[:3]) + (f" and {len(flat) - 3} more" if len(flat) > 3 else "")
        found.append(f"Constant on these points, and so given weight 0: {listed}.")
        undetermined = undetermined[model.bias :] & ~reduction.constant
    if undetermined.any():
        found.append(
            "The points leave some weights undetermined, so this is the fit that a vanishing λ "
            "tends to. Add points, lower the count or raise λ."
        )
    return tuple(found)


def _with_bias(scaling: Scaling, columns: Floats, centres: Floats) -> Floats:
    """Extend [weights, spread…] by the bias's row, and by the spread of the mean of y."""
    reduction = scaling.reduction
    if not reduction.model.bias:
        return columns
    extended = np.zeros((len(columns) + 1, columns.shape[1] + 1))
    extended[1:, :-1] = columns
    extended[0, :-1] = -centres @ columns
    extended[0, 0] += reduction.mean_y
    extended[0, -1] = reduction.mass**-0.5
    return extended


def _to_plain(change: Floats, columns: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):  # high powers of x may not fit a float
        return change @ columns


def _squares(values: Floats) -> float:
    return float(np.vdot(values, values))
