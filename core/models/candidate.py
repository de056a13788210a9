"""The models that Find best fit lists, and their fits as rivals of the winner."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.errors import FitError
from core.functions.function import Function
from core.inference.uncertainty import Rival
from core.models.likelihood import Assessment
from core.models.model import Model
from core.solvers.nonlinear.subsampling import stratified_sample

_TEMPERING = 3.0  # no listed model is the truth, so the evidence between them is too sure
_LEAST_WEIGHT = 0.004  # beside the winner's
_LEAST_SMOOTH_WEIGHT = 0.0


@dataclass(frozen=True)
class Candidate:
    function: Function
    lam: float | None  # None is automatic
    noise: str | None = None  # what weights the fit, where the noise was left to Auto
    probability: float = 1.0  # among those that are listed

    @property
    def name(self) -> str:
        return self.function.title()


def rival_fits(
    model: Model, candidates: tuple[Candidate, ...], sample: Sample, found: Assessment
) -> tuple[Rival, ...]:
    """The plausible runners-up, fitted with the winner's weights; none unless `model` won."""
    fit = found.solution.fit
    if not candidates or not model.likelihood.is_least_squares:
        return ()
    if (model.function, model.penalty.lam) != (candidates[0].function, candidates[0].lam):
        return ()
    weights = np.array([each.probability for each in candidates]) ** (1 / _TEMPERING)
    plausible = np.flatnonzero(weights > _LEAST_WEIGHT * weights[0])
    if len(plausible) < 2:
        return ()
    sample, rivals = sample.reweighted(found.solution.factors + np.zeros(1)), []
    if sample.count > FEW_POINTS:  # where rivals differ from the winner needs no noise to show
        sample = stratified_sample(sample, FEW_POINTS, np.random.default_rng(0))
        sample = replace(sample, y=fit.predict(sample.x))
    for index in plausible[1:].tolist():
        rival = replace(model, function=candidates[index].function).with_lambda(
            candidates[index].lam
        )
        with suppress(FitError):
            solved = rival.solve(sample, fit.predictor.domain).fit
            rivals.append(Rival(float(weights[index] / weights[plausible].sum()), solved))
    return tuple(rivals)
