"""Laws placed on the data: as models for the batched fitter, with starts, and back as equations."""

import math
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from core.data.points import Sample
from core.formula import Program, derivative, names_in, parse_formula
from core.functions.equation import Equation
from core.functions.laws.law import BASELINE_NAMES, MOST_DEGREE, Law
from core.functions.laws.ranges import Extent
from core.functions.laws.sums import Terms
from core.numerics.arrays import Floats, Mask
from core.numerics.periodogram import OVERSAMPLING, periodogram
from core.solvers.nonlinear.separable import Cube, Formula, Separable, Sum, Target

_STARTS = (1, 16, 64, 128, 192)  # by the number of nonlinear parameters
_FREQUENCIES = 3  # peaks of the periodogram that are tried


@dataclass(frozen=True, eq=False)
class Placement:
    extent: Extent
    x_name: str
    is_dilution: bool  # x has the spacing of one
    _models: dict[Law, Formula] = field(default_factory=dict)

    def target(self, sample: Sample) -> Target:
        """With y scaled to at most 1."""
        x = sample.x[0]
        return Target(x, sample.y / unit_of(sample), np.sqrt(sample.weight), self.powers(x))

    def powers(self, x: Floats) -> Floats:
        """The columns of the baseline."""
        return np.vander((x - self.origin) / self.extent.length, MOST_DEGREE + 1, True).T

    @cached_property
    def origin(self) -> float:
        return self.extent.origin

    def formula(self, law: Law) -> Formula:
        if law not in self._models:
            origin = law.origin(self.extent, self.x_name)
            extent = self.extent.measured_from(origin) if law.in_kelvin and origin else self.extent
            cube = Cube([each.span(extent) for each in law.ranges.values()])
            inputs = partial(_inputs, origin)
            self._models[law] = Formula(_columns(law), tuple(law.ranges), cube, inputs)
        return self._models[law]

    def empty_sum(self, terms: Terms) -> Sum:
        single = self.formula(terms.single)
        return Sum(single.program, single.names, single.cube, single.inputs, 0)

    def starts(self, law: Law, target: Target, unexplained: Floats) -> Floats:
        """A lattice on the unit cube, with places and frequencies moved to where the data point."""
        cube, starts = self.formula(law).cube, _lattice(len(law.ranges)).copy()
        for axis, each in enumerate(law.ranges.values()):
            if each.role == "place":
                shares = np.cumsum(np.square(unexplained * target.root) ** 2)
                rows = np.searchsorted(shares[:-1], starts[::2, axis] * shares[-1])
                starts[::2, axis] = cube.position(target.x[rows], axis)
            elif each.role == "frequency":
                values = self._frequencies(target, unexplained) ** -each.x_power
                starts[:, axis] = np.resize(cube.position(values, axis), len(starts))
            elif each.role == "phase":  # so that it can move either way
                starts[:, axis] = 0.25 + starts[:, axis] / 2
        return starts

    def parameters(
        self, law: Law, model: Separable, position: Floats, weights: Floats
    ) -> dict[str, Floats]:
        """By name, along the last axis. `weights` has the law's own, then the baseline's."""
        batch = position.shape[:-1]
        by_term = position.reshape(*batch, -1, len(model.names)) if model.names else position
        nonlinear = model.cube.values(by_term).reshape(*batch, -1)
        values = dict(zip(law.ranges, nonlinear.T, strict=True))
        own = _linear_names(law)
        values |= zip([*own, *BASELINE_NAMES], weights.T, strict=False)
        for power, name in enumerate(BASELINE_NAMES[: len(weights.T) - len(own)]):
            values[name] = values[name] / self.extent.length**power
        return values

    def equation(self, law: Law, degree: int, values: dict[str, Floats]) -> Equation:
        found = tuple((name, float(value)) for name, value in values.items())
        return Equation(law.text(degree, law.origin(self.extent, self.x_name)), found=found)

    def deserves_name(self, law: Law, values: dict[str, Floats]) -> Mask:
        """Whether all that must be positive is."""
        holds = np.ones((), dtype=bool)
        for value in _conditions(law)(self.extent._asdict() | values):
            holds = holds & (value > 0)
        return holds

    def _frequencies(self, target: Target, y: Floats) -> Floats:
        """Of the highest peaks of the periodogram."""
        extent, weight = self.extent, target.root**2 / (target.root @ target.root)
        most = min(0.5 * extent.length / extent.gap, len(y))
        bins = 2 ** math.ceil(math.log2(12 * most))
        u = (target.x - extent.least) / extent.length
        power = periodogram(u, y - weight @ y, bins, OVERSAMPLING * bins, most, weight)
        power[: OVERSAMPLING // 2] = 0.0
        is_peak = (power >= np.roll(power, 1)) & (power >= np.roll(power, -1))
        peaks = np.argsort(-power * is_peak)[:_FREQUENCIES]
        return np.asarray(np.maximum(peaks, 1) / OVERSAMPLING / extent.length)


def _inputs(origin: float, x: Floats) -> dict[str, Floats]:
    return {"x": x, "t": x - origin}


def unit_of(sample: Sample) -> float:
    return float(np.abs(sample.y).max()) or 1.0


@cache
def _conditions(law: Law) -> Program:
    return Program([_parsed(text) for text in law.positive])


_parsed = cache(parse_formula)


@cache
def _linear_names(law: Law) -> list[str]:
    return [name for name in names_in(_parsed(law.formula)) if name not in (*law.ranges, "x", "t")]


@cache
def _columns(law: Law) -> Program:
    return Program([derivative(_parsed(law.formula), name) for name in _linear_names(law)])


@cache
def _lattice(size: int) -> Floats:
    """Points that fill the unit cube evenly: multiples of the generalised golden ratio's powers."""
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (size + 1))
    return np.asarray((0.5 + np.c_[: _STARTS[size]] * ratio ** -np.arange(1.0, size + 1)) % 1)
