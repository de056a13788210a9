"""Find best fit for groups: one model for all, by the evidence summed over them.

A few groups are searched in full, and nominate their best models. Each nominee is then fitted to
each of a larger sample of the groups. A model's prior counts in every group: no listed model is
the truth, and a slight misfit that all the groups repeat would otherwise outweigh any prior.
"""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from core.data.binning import searched_rows
from core.data.sampling import logarithmic_axes
from core.errors import FitError
from core.fitting import FitProblem
from core.functions.laws.ranges import Extent
from core.models import Normal
from core.models.candidate import Candidate
from core.numerics.progress import checkpoint, part_of_work
from core.selection.best import best_models, check_search, class_sample, with_probabilities
from core.selection.curves import CurveSearch, Score
from core.selection.placing import Placement
from core.selection.ranking import MOST_LISTED, Entry, listed
lazy from core.selection.classes import class_evidence, class_prior

_NOMINATING, _SCORED = 4, 12  # groups
_QUICK_NOMINATING, _QUICK_SCORED = 1, 3
_MOST_ROWS = 4000  # that are scored, in all; fewer groups are taken if they are large
_FULL_ENOUGH = 0.5  # of the median size; a smaller group could not take every model
_PARAMETER = 0.5  # in log evidence, once for all groups, so that a near tie goes to the simpler
_MISSING = 5.0  # in log evidence: how far behind a group's worst is a model that it cannot fit


def best_models_of_groups(
    parts: list[FitProblem], family: str | None = None, laws: bool = True, quick: bool = False
) -> tuple[Candidate, ...]:
    """As `best_models`. With `quick` fewer groups are heard."""
    if not parts:
        raise FitError("There are no points to fit.")
    sizes = [part.data.count for part in parts if part.data.count]
    least = _FULL_ENOUGH * float(np.median(sizes)) if sizes else 0
    parts = [part for part in parts if part.data.count >= least]
    parts = _spread(parts, _QUICK_SCORED if quick else _SCORED)
    if len(parts) == 1 or not sizes:
        return _for_any_group(best_models(parts[0], family, laws))
    check_search(parts[0], family)
    nominating = _QUICK_NOMINATING if quick else _NOMINATING
    if not parts[0].model.likelihood.is_least_squares:
        return _of_classes(parts, family, nominating)
    with np.errstate(all="ignore"):  # wild trials overflow, and are dropped for it
        ranked = _of_curves(parts, family, laws and not family and parts[0].model.bias, nominating)
    return _for_any_group(with_probabilities(ranked) or best_models(parts[0], family, False))


def _of_curves(
    parts: list[FitProblem], family: str | None, laws: bool, nominating: int
) -> list[tuple[Candidate, float]]:
    rows = searched_rows(parts[0].data).sample.count
    parts = _spread(parts, max(_MOST_ROWS // rows, _QUICK_SCORED))
    x = np.sort(np.hstack([searched_rows(part.data).sample.x[0] for part in parts]))
    placement = None
    if laws and np.count_nonzero(np.diff(x)) > 1:
        placement = Placement(Extent.of(x), parts[0].names[0], logarithmic_axes(x, x)[0])
    searches = [CurveSearch(part, family, laws, placement) for part in parts]
    # A group in which nothing happens would nominate only a constant.
    by_signal = sorted(searches, key=lambda search: -search.signal)
    nominators = _spread(by_signal[: max(len(searches) // 2, nominating)], nominating)
    steps, shortlists = len(nominators) + len(searches), []
    for step, search in enumerate(nominators):
        with part_of_work(step, steps):
            shortlists.append(search.shortlist())
    nominees = [entry.curve for each in shortlists for entry in each]
    kinds = {each[0].noise.kind for each in shortlists if each}
    scores = []
    for step, search in enumerate(searches if nominees else (), len(nominators)):
        with part_of_work(step, steps):
            scores.append(search.scores(nominees, kinds))
    totals = [
        entry
        for kind in sorted({kind for each in scores for kind in each})
        for entry in _summed([each.get(kind) or each[Normal.name] for each in scores], kind)
    ]
    totals.sort(key=lambda entry: -entry.evidence)
    return nominators[0].candidates(
        listed(lambda is_wanted: (entry for entry in totals if is_wanted(entry.curve))),
        shortlists[0][0] if shortlists[0] else None,
    )


def _summed(groups: list[dict[Hashable, Score]], kind: str) -> list[Entry]:
    """Of each model under one kind of noise. A law must be sound in at least half of the groups."""
    groups, totals = [group for group in groups if group], []
    floors = [min(s.entry.evidence for s in each.values()) - _MISSING for each in groups]
    for model in dict.fromkeys(model for group in groups for model in group):
        own = [group[model] for group in groups if model in group]
        sound = [score.entry for score in own if score.is_sound]
        if 2 * len(sound) < len(groups):
            continue
        total = sum(score.entry.evidence for score in own)
        total += sum(low for low, group in zip(floors, groups, strict=True) if model not in group)
        total -= _PARAMETER * sound[0].curve.size
        entry = next((each for each in sound if each.noise.kind == kind), sound[0])
        totals.append(entry._replace(evidence=total))
    return totals


def _of_classes(
    parts: list[FitProblem], family: str | None, nominating: int
) -> tuple[Candidate, ...]:
    samples = [class_sample(part) for part in parts]
    mixed = [index for index, (sample, _) in enumerate(samples) if np.ptp(sample.y)]
    if not mixed:
        return best_models(parts[0], family)
    found = [c for n in _spread(mixed, nominating) for c in best_models(parts[n], family)]
    ranked = []
    for function in dict.fromkeys(each.function for each in found):
        checkpoint()
        is_plain = all(each.lam == 0 for each in found if each.function == function)
        try:
            total = sum(class_evidence(function, *samples[index]) for index in mixed)
        except FitError:
            continue
        candidate = Candidate(function, 0.0 if is_plain else None)
        ranked.append((candidate, total + len(mixed) * class_prior(function)))
    ranked.sort(key=lambda each: -each[1])
    return with_probabilities(ranked[:MOST_LISTED]) or tuple(found[:1])


def _spread[Item](items: list[Item], most: int) -> list[Item]:
    """At most so many, from first to last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places.tolist()]


def _for_any_group(candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
    return tuple(replace(each, function=each.function.for_other_data()) for each in candidates)
