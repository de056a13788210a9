"""Fit laws to some rows, and judge whether each fit is sound."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.functions.equation import Equation
from core.functions.laws import Law
from core.functions.laws.sums import JUMPS, Terms
from core.numerics.arrays import Floats
from core.selection import priors
from core.selection.placing import Placement, unit_of
from core.selection.ranking import Entry
from core.selection.scoring import Scorer
from core.solvers.nonlinear.separable import Sum, Target, Trial

FEWEST_DOF = 2
ROUGH, FINE = 1e-3, 1e-5  # tolerances, relative to the RSS
_EDGE = 1e-3  # a parameter this near the end of its range has not been found
_MOST_CANCELLING = 30.0  # the greatest size of one term, over that of y
_LEAST_SIGNAL = 6.0  # the norm of each term of a sum, in sds of the noise
_SHOWS, _FEWEST_SHOWN = 0.02, 3  # a share of its height, and a number of x
_HOPELESS = 10.0  # times the least RSS


@dataclass(frozen=True, eq=False)
class LawTrial:
    law: Law
    trial: Trial
    terms: Terms | None  # of which it is a sum

    @staticmethod
    def of_sum(terms: Terms, trial: Trial) -> "LawTrial":
        return LawTrial(terms.law(trial.model.sizes[0]), trial, terms)

    @property
    def degree(self) -> int:
        return self.trial.baseline - 1

    @property
    def has_jumps(self) -> bool:
        return self.terms is JUMPS


@dataclass(frozen=True, eq=False)
class LawFit(LawTrial):
    """Its arrays are in the units of y, and not weighted."""

    values: dict[str, Floats]
    weights: Floats  # of the columns
    columns: Floats
    slopes: Floats
    residuals: Floats
    prior: float
    is_sound: bool  # parameters in range and of the right sign; no term is faint or cancels
    placement: Placement

    lam = 0.0

    @property
    def kind(self) -> str:
        return self.law.name

    @property
    def size(self) -> int:
        return self.trial.size

    @cached_property
    def function(self) -> Equation:
        return self.placement.equation(self.law, self.degree, self.values)

    def predict(self, x: Floats) -> Floats:
        model, position, baseline = self.trial
        powers = self.placement.powers(x[0])[:baseline]
        return self.weights @ np.vstack([model.columns(position[None], x[0])[0], powers])

    def entries(self, scorer: Scorer) -> list[Entry]:
        return scorer.entries(self.evidence(scorer), lambda _: self)

    def evidence(self, scorer: Scorer) -> Floats:
        return scorer.parametric(self.columns, self.slopes, self.residuals) + self.prior


class LawFitter:
    """Fits laws to one sample, with its weights."""

    def __init__(self, sample: Sample, placement: Placement) -> None:
        self.sample, self.placement = sample, placement
        self.target: Target = placement.target(sample)
        self.distinct = 1 + int(np.count_nonzero(np.diff(sample.x[0])))
        self.unit = unit_of(sample)
        self.most_parameters = min(len(sample.y) - FEWEST_DOF, self.distinct - 1)

    def starts(self, laws: Iterable[Law]) -> Iterator[LawTrial]:
        """The best few of a lattice, for each law with and without a constant."""
        target, deviations = self.target, self.target.y - np.median(self.target.y)
        for law in laws:
            model = self.placement.formula(law)
            if not model.cube.exists:
                continue
            starts = self.placement.starts(law, target, deviations)
            columns = model.columns(starts, target.x)
            for baseline in (degree + 1 for degree in law.degrees):
                if sum(model.sizes) + baseline <= self.most_parameters:
                    weights, rss = target.screen(columns, baseline)
                    values = self.placement.parameters(law, model, starts, weights)
                    rss = np.where(self.placement.deserves_name(law, values), rss, np.inf)
                    for row in np.argsort(rss)[: max(len(law.ranges), 1)]:
                        if rss[row] < np.inf:
                            yield LawTrial(law, Trial(model, starts[row], baseline), None)

    def fit_table(self, laws: Iterable[Law]) -> list[LawFit]:
        """The closest sound fit of each law, with and without a constant."""
        fits = self.fit(list(self.starts(laws)), 20, ROUGH, _HOPELESS)
        fits.sort(key=lambda fit: -self.rss(fit.residuals))
        return list({(fit.law, fit.degree): fit for fit in fits if fit.is_sound}.values())

    def fit(
        self, starts: list[LawTrial], steps: int, tolerance: float, hopeless: float = math.inf
    ) -> list[LawFit]:
        """Those that have a value at every row."""
        if not starts:
            return []
        target, unit = self.target, self.unit
        trials = target.refine([start.trial for start in starts], steps, tolerance, hopeless)
        solved, first = target.solve(trials), max(trial.baseline for trial in trials)
        sizes = np.abs(solved.weights) * np.linalg.norm(solved.columns, axis=2)
        cancels = sizes.max(axis=1) > _MOST_CANCELLING * np.linalg.norm(target.y * target.root)
        fits = []
        for row in np.flatnonzero(np.isfinite(solved.residuals).all(axis=1)).tolist():
            law, trial = starts[row].law, trials[row]
            linear, nonlinear = trial.model.sizes
            own = [*range(first, first + linear), *range(trial.baseline)]
            weights = solved.weights[row, own] * unit
            stands_out = self._is_resolved(law, solved.columns[row, own[:linear]] / target.root)
            if isinstance(trial.model, Sum):
                noise = np.linalg.norm(solved.residuals[row]) / len(target.y) ** 0.5
                stands_out &= linear == 1 or sizes[row, own[:linear]].min() > _LEAST_SIGNAL * noise
                terms = trial.position.reshape(linear, -1)
                order = np.argsort(terms[:, 0])  # by their first parameter
                trial, weights[:linear] = (
                    trial._replace(position=terms[order].ravel()),
                    weights[order],
                )
            values = self.placement.parameters(law, trial.model, trial.position, weights)
            is_inside = np.abs(trial.position - 0.5).max(initial=0) < 0.5 - _EDGE
            fits.append(
                LawFit(
                    law,
                    trial,
                    starts[row].terms,
                    values,
                    weights,
                    solved.columns[row, own] / target.root,
                    solved.slopes[row, :nonlinear] * (unit / target.root),
                    solved.residuals[row] * (unit / target.root),
                    self._prior(starts[row]),
                    bool(
                        is_inside
                        and stands_out
                        and not cancels[row]
                        and self.placement.deserves_name(law, values)
                    ),
                    self.placement,
                )
            )
        return fits

    def rss(self, residuals: Floats) -> float:
        return float(np.square(residuals / self.unit) @ self.sample.weight)

    def _is_resolved(self, law: Law, columns: Floats) -> bool:
        """Whether each term that has a place shows at several x, and is not one point's alone."""
        if not any(each.role == "place" for each in law.ranges.values()):
            return True
        sizes = np.abs(columns[:, np.append(True, np.diff(self.target.x) > 0)])
        shown = (sizes > _SHOWS * sizes.max(axis=1, keepdims=True)).sum(axis=1)
        return bool(shown.min() >= _FEWEST_SHOWN)

    def _prior(self, start: LawTrial) -> float:
        model = start.trial.model
        count = model.count if isinstance(model, Sum) else 1
        prior = priors.of_law(start.law, start.degree, count, self.placement.x_name)
        # The evidence sees no slope by a jump's place, which may be any gap.
        return prior - count * math.log(self.distinct) if start.has_jumps else prior
