"""Grow a sum of like terms one at a time: add the term that helps most, or split one in two."""

from dataclasses import replace

import numpy as np

from core.numerics.arrays import TINY, Floats
from core.solvers.nonlinear.separable import Sum, Target, Trial

_SPLIT = 0.35  # each half of a split term differs from it by this share of its size
_WIDEST_SPLIT = 0.1  # of a parameter's range
_COLLINEAR = 1e-6  # a new term must have this share of its squares outside the old ones


def longer(target: Target, trial: Trial, pool: Floats, sign: float = 0.0) -> list[Trial]:
    """Starts with one more term: the best of `pool`, (guesses, parameters), and the best split.

    The weight of a term from the pool must not be against `sign`.
    """
    model = trial.model
    assert isinstance(model, Sum)
    terms = trial.position.reshape(model.count, len(model.names))
    grown, old = replace(model, count=model.count + 1), target.baseline[: trial.baseline]
    if model.count:
        old = np.vstack([old, model.columns(trial.position[None], target.x)[0]])
    axes = np.linalg.qr((old * target.root).T)[0]
    y = target.y * target.root
    residuals = y - axes @ (y @ axes)

    new = model.columns(pool, target.x)[:, 0] * target.root
    squares, pulls = np.einsum("ij,ij->i", new, new), new @ residuals
    outside = squares - np.square(new @ axes).sum(axis=1)
    gains = np.where(outside > _COLLINEAR * squares + TINY, pulls**2 / outside, 0.0)
    gains[pulls * sign < 0] = 0.0
    starts = [np.append(terms, pool[np.nan_to_num(gains).argmax()])]
    if model.count:
        splits = _splits(target, model, terms)
        rss = target.screen(grown.columns(splits, target.x), trial.baseline)[1]
        starts.append(splits[rss.argmin()])
    return [Trial(grown, start, trial.baseline) for start in starts]


def shorter(target: Target, trial: Trial) -> Trial:
    """A start without the term that is missed least."""
    model = trial.model
    assert isinstance(model, Sum)
    terms, fewer = trial.position.reshape(model.count, -1), replace(model, count=model.count - 1)
    starts = np.array([np.delete(terms, term, axis=0).ravel() for term in range(model.count)])
    rss = target.screen(fewer.columns(starts, target.x), trial.baseline)[1]
    return Trial(fewer, starts[rss.argmin()], trial.baseline)


def _splits(target: Target, model: Sum, terms: Floats) -> Floats:
    """Each term in turn as two, moved apart along each of its parameters in turn."""
    columns, find_slopes = model.linearise(terms.reshape(1, -1), target.x)
    slopes = np.linalg.norm(find_slopes(np.ones((1, model.count)))[0], axis=1).reshape(terms.shape)
    steps = np.fmin(_SPLIT * np.linalg.norm(columns[0], axis=1)[:, None] / slopes, _WIDEST_SPLIT)
    splits = np.tile(np.vstack([terms, terms[:1]]), (terms.size, 1, 1))
    for split, (term, axis) in zip(splits, np.ndindex(terms.shape), strict=True):
        split[-1] = terms[term]
        split[[term, -1], axis] += steps[term, axis] * np.array([-1, 1])
    return np.asarray(splits.reshape(terms.size, -1).clip(0, 1))


def with_jumps_placed(target: Target, trial: Trial, added: int = 0) -> Trial:
    """A sum of steps with `added` more, and then each in turn moved to its best gap.

    A step has no slope to follow, but running sums give its effect in every gap at once.
    """
    model, x, root = trial.model, target.x, target.root
    assert isinstance(model, Sum)
    places = model.cube.values(trial.position[:, None])[:, 0].tolist()
    for move in range(2 * added + len(places)):
        if move >= added:
            places.pop(0)
        others = np.vstack([target.baseline[: trial.baseline], x >= np.c_[places]]) * root
        axes = np.linalg.qr(others.T)[0].T
        residuals = target.y * root - axes @ (target.y * root) @ axes
        after = np.cumsum((np.vstack([root, residuals, axes]) * root)[:, :0:-1], axis=1)[:, ::-1]
        outside = after[0] - np.square(after[2:]).sum(axis=0)
        is_free = (np.diff(x) > 0) & (outside > _COLLINEAR * after[0])
        gap = int(np.where(is_free, after[1] ** 2 / outside, -1.0).argmax())
        places.append((x[gap] + x[gap + 1]) / 2)
    position = model.cube.position(np.array(places), 0)
    return Trial(replace(model, count=len(places)), position, trial.baseline)
