"""Fit laws to some rows, and judge whether each fit is sound."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.data.points import Sample
from core.functions.equation import Equation
from core.functions.laws import Law
from core.functions.laws.sums import JUMPS, Terms
from core.numerics.arrays import Floats
from core.selection import priors
from core.selection.determinacy import is_determined
from core.selection.placing import Placement, unit_of
from core.selection.ranking import Entry
from core.selection.scoring import Scorer
from core.solvers.nonlinear.separable import Solved, Target, Trial

FEWEST_DOF = 2
ROUGH, FINE = 1e-3, 1e-5  # tolerances, relative to the RSS
_HOPELESS = 10.0  # times the least RSS


@dataclass(frozen=True, eq=False)
class LawTrial:
    law: Law
    trial: Trial
    terms: Terms | None  # of which it is a sum

    @staticmethod
    def of_sum(terms: Terms, trial: Trial) -> LawTrial:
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
    is_sound: bool  # it deserves its name, and the data determine it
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
        return np.asarray(
            self.weights @ np.vstack([model.columns(position[None], x[0])[0], powers])
        )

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
        trials = self.target.refine([start.trial for start in starts], steps, tolerance, hopeless)
        solved, first = self.target.solve(trials), max(trial.baseline for trial in trials)
        fits = []
        for row in np.flatnonzero(np.isfinite(solved.residuals).all(axis=1)).tolist():
            trial, (linear, nonlinear) = trials[row], trials[row].model.sizes
            own = [*range(first, first + linear), *range(trial.baseline)]
            slopes = solved.slopes[row, :nonlinear], solved.projected[row, :nonlinear]
            one = Solved(
                solved.columns[row, own], solved.weights[row, own], *slopes, solved.residuals[row]
            )
            fits.append(self._fit(replace(starts[row], trial=trial), one))
        return fits

    def _fit(self, found: LawTrial, solved: Solved) -> LawFit:
        law, trial, root = found.law, found.trial, self.target.root
        weights, count = solved.weights * self.unit, trial.model.sizes[0]
        if found.terms:  # in order of their first parameter
            terms = trial.position.reshape(count, -1)
            order = np.argsort(terms[:, 0])
            trial, weights[:count] = trial._replace(position=terms[order].ravel()), weights[order]
        values = self.placement.parameters(law, trial.model, trial.position, weights)
        prior = priors.of_law(
            law,
            found.degree,
            count if found.terms else 1,
            self.placement.x_name,
            self.placement.is_dilution,
        )
        if found.has_jumps:  # the evidence sees no slope by a jump's place, which may be any gap
            prior -= count * math.log(self.distinct)
        is_sound = self.placement.deserves_name(law, values) and is_determined(
            found.law, found.trial, solved, self.target
        )
        arrays = (
            solved.columns / root,
            solved.slopes * (self.unit / root),
            solved.residuals * (self.unit / root),
        )
        return LawFit(
            law, trial, found.terms, values, weights, *arrays, prior, bool(is_sound), self.placement
        )

    def rss(self, residuals: Floats) -> float:
        return float(np.square(residuals / self.unit) @ self.sample.weight)
