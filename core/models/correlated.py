"""Normal noise in which neighbours in x correlate: generalised least squares."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.data.points import Sample
from core.data.sampling import FEW_POINTS
from core.models.likelihood import Reweighting, Solution
from core.models.normal import Normal
lazy from core.noise.correlation import fit_length, gaps_between, neighbour_correlations
lazy from core.noise.linearised import Linearised

_MOST_ROUNDS = 8
_EXACT, _ROUGH = 1e-5, 0.1  # in ln ℓ


@dataclass(frozen=True)
class Correlated(Normal):
    """The correlation is exp(−distance / ℓ) along the first input, with ℓ by REML."""

    name = "correlated"
    reweights = True

    def reweight(self, start: Reweighting) -> Solution:
        sample, last, problem = start.sample, start.plain, start.linearised()
        if problem is None:
            return last
        runs = problem.sample
        ordered = sample.in_order()
        run_gaps = gaps_between(runs.x[0], mean_spacing(sample))
        length = fit_length(problem, run_gaps, _EXACT if start.is_exact else _ROUGH / 2).length
        for _ in range(_MOST_ROUNDS):
            working = with_correlation_length(ordered, length)
            earlier, last = last.fit, start.refit(working, start.lam, last)
            # Only a new Jacobian, or a smoother curve, can change the estimate.
            relinearised = start.is_exact and not start.is_linear
            smoothed = abs(last.fit.edf - earlier.edf) > 1
            if not (relinearised or smoothed) or sample.count > FEW_POINTS:
                break
            again = fit_length(Linearised.of(last.fit, runs), run_gaps, _ROUGH / 10).length
            if abs(math.log(again / length)) < _ROUGH:
                break
            length = again
        return replace(last, working=working, correlation_length=length)


def mean_spacing(sample: Sample) -> float:
    return float(np.ptp(sample.x[0])) / max(sample.count - 1, 1) or 1.0


def with_correlation_length(ordered: Sample, length: float) -> Sample:
    gaps = gaps_between(ordered.x[0], mean_spacing(ordered))
    return ordered.with_correlation(neighbour_correlations(gaps, length))
