"""The search among laws: the whole table on a few bins, then sums, then the finalists on all."""

from collections.abc import Sequence

import numpy as np

from core.data.binning import binned, coarsest
from core.data.domain import Domain
from core.data.points import Sample
from core.functions.laws import LAWS
from core.functions.laws.law import NO_BASELINE
from core.functions.laws.sums import JUMPS
from core.selection import bases
from core.selection.law_fits import FINE, LawFit, LawFitter, LawTrial
from core.selection.noises import equal_noise, with_correlations
from core.selection.placing import Placement
from core.selection.ranking import Entry
from core.selection.scoring import Scorer
from core.selection.sums import Leader, grow_sums
from core.solvers.nonlinear.growth import shorter, with_jumps_placed

_TABLE_ROWS = 64
_MOST_FINALISTS, _FEWEST_FINALISTS = 10, 4
_OUT_OF_REACH = 25.0  # in log evidence
_STEPS = 25
_WAVES = [law for law in LAWS.values() if any(r.role == "frequency" for r in law.ranges.values())]


def find_laws(
    sample: Sample, placement: Placement, domain: Domain, kinds: set[str], absolute: bool
) -> list[LawFit]:
    """The finalists under this sample's weights. `kinds` are the noises that are allowed."""

    def scorer_of(rows: Sample) -> Scorer:
        return Scorer(rows, with_correlations([equal_noise(rows)], rows, kinds), absolute)

    coarse = coarsest(sample)
    few, fitter, scorer = (
        binned(coarse, _TABLE_ROWS),
        LawFitter(coarse, placement),
        scorer_of(coarse),
    )
    if few is coarse:
        fits = fitter.fit_table(LAWS.values())
    else:  # so few bins would hide a wave
        fits = LawFitter(few, placement).fit_table(n for n in LAWS.values() if n not in _WAVES)
        fits = refit(finalists(fits, scorer_of(few)), coarse, placement) + fitter.fit_table(_WAVES)
    fits = finalists(fits, scorer)
    white = Scorer(coarse, [equal_noise(coarse)], absolute)
    rivals = bases.polynomials(white, domain, fitter.distinct) + scored(fits, white)
    for family in bases.families(coarse.x, domain, fitter.distinct, None):
        rivals.append(family.climb(white, domain, rivals[-1].curve.size, [0]))
    evidence, _, curve = max(rivals, key=lambda entry: entry.evidence)
    smooth = curve.predict(coarse.x)
    leader = Leader(evidence, curve.size, fitter.rss(coarse.y - smooth))
    best = finalists(fits + grow_sums(fitter, scorer, smooth, leader), scorer)
    if coarse is not sample:
        fitter, scorer = LawFitter(sample, placement), scorer_of(sample)
        best = [_pruned(fit, fitter, scorer) for fit in _refitted(best, fitter)]
    without_constant = [  # a sum was grown on a constant, which it may not need
        LawTrial(fit.law, fit.trial._replace(baseline=0), fit.terms)
        for fit in best
        if fit.degree == 0 and NO_BASELINE in fit.law.degrees and fit.terms
    ]
    return refit([*best, *without_constant], sample, placement)


def refit(trials: Sequence[LawTrial], sample: Sample, placement: Placement) -> list[LawFit]:
    """Those that are still sound on this sample."""
    return [fit for fit in _refitted(trials, LawFitter(sample, placement)) if fit.is_sound]


def fits_of(nominees: Sequence[LawFit], sample: Sample, placement: Placement) -> list[LawFit]:
    """Other samples' laws on this one, sound or not, from their fits and from fresh starts."""
    fitter, wanted = LawFitter(sample, placement), {(fit.law, fit.degree) for fit in nominees}
    table = dict.fromkeys(fit.law for fit in nominees if LAWS.get(fit.law.name) is fit.law)
    starts = [each for each in fitter.starts(table) if (each.law, each.degree) in wanted]
    starts += [each for each in nominees if each.size <= fitter.most_parameters]
    starts.sort(key=lambda each: each.law.name)
    return _refitted(starts, fitter)


def _refitted(trials: Sequence[LawTrial], fitter: LawFitter) -> list[LawFit]:
    starts = [
        LawTrial.of_sum(JUMPS, with_jumps_placed(fitter.target, each.trial))
        if each.has_jumps
        else each
        for each in trials
    ]
    return fitter.fit(starts, _STEPS, FINE)


def _pruned(fit: LawFit, fitter: LawFitter, scorer: Scorer) -> LawFit:
    """Without the terms that only made up for the blur of bins, which is worst at a corner."""
    while fit.terms and fit.terms.has_corners and fit.trial.model.sizes[0] > 1:
        fewer = _refitted([LawTrial.of_sum(fit.terms, shorter(fitter.target, fit.trial))], fitter)
        if not fewer or (
            fit.is_sound and fewer[0].evidence(scorer).max() < fit.evidence(scorer).max()
        ):
            break
        fit = fewer[0]
    return fit


def scored(fits: list[LawFit], scorer: Scorer) -> list[Entry]:
    return [entry for fit in fits for entry in fit.entries(scorer)]


def finalists(fits: list[LawFit], scorer: Scorer) -> list[LawFit]:
    """The best fit of each law on each baseline, for the best of those."""
    evidence = np.array([fit.evidence(scorer).max() for fit in fits])
    best: dict[object, LawFit] = {}
    for index in np.argsort(-evidence, kind="stable").tolist():
        in_reach = evidence[index] > evidence.max() - _OUT_OF_REACH
        if len(best) < (_MOST_FINALISTS if in_reach else _FEWEST_FINALISTS):
            best.setdefault((fits[index].law, fits[index].degree), fits[index])
    return list(best.values())


def strongest_period(sample: Sample, placement: Placement) -> float | None:
    fits = LawFitter(sample, placement).fit_table([LAWS["Sine wave"]])
    return 1 / float(fits[0].values["f"]) if fits else None
