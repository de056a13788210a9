"""Generated data, each with settings that make one point."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from app.document.project import ModelSpec, Options, Project, generated
from core.descent.optimisers import Momentum, Stochastic
from core.descent.settings import DescentSettings
from core.functions.bases import Gaussian, Polynomial, Sigmoid, Spline
from core.functions.equation import Equation
from core.numerics.arrays import Floats
from core.solvers.logistic import sigmoid

Columns = dict[str, Floats]


@dataclass(frozen=True)
class Example:
    title: str
    hint: str
    columns: Callable[[np.random.Generator], Columns]
    spec: ModelSpec
    options: Options = field(default_factory=Options)
    descent: DescentSettings = field(default_factory=DescentSettings)
    tab: str = "Residuals"  # the plot that shows its point
    seed: int = 1
    controls: tuple[str, ...] = ()  # that Present keeps, by accessible name; () is the usual set

    def project(self) -> Project:
        columns = self.columns(np.random.default_rng(self.seed))
        settings: dict[str, Any] = {"options": self.options, "descent": self.descent}
        settings["controls"] = self.controls
        classes = "class" in columns
        return generated(self.title, self.hint, columns, classes, spec=self.spec, **settings)


def _curve(
    x: Floats, shape: Callable[[Floats], Floats], noise: float
) -> Callable[[np.random.Generator], Columns]:
    return lambda random: {"x": x, "y": shape(x) + random.normal(0, noise, len(x))}


def _two_groups(
    centres: Callable[[Floats, Floats], list[Floats]], noise: float, random: np.random.Generator
) -> Columns:
    """`centres` places a point from its label and a number from 0 to 1."""
    labels = np.arange(200) % 2.0
    x = np.array(centres(labels, random.uniform(size=200)))
    x += random.normal(0, noise, x.shape)
    return {"x1": x[0], "x2": x[1], "class": labels}


def _blob(label: Floats, along: Floats) -> list[Floats]:
    return [2.6 * label - 1.3, 1.8 * label - 0.9]


def _ring(label: Floats, along: Floats) -> list[Floats]:
    return [(2.4 - 1.5 * label) * wave(2 * np.pi * along) for wave in (np.cos, np.sin)]


def _corner(label: Floats, along: Floats) -> list[Floats]:
    side = np.where(along < 0.5, -1.4, 1.4)
    return [side, side * (2 * label - 1)]


def _moon(label: Floats, along: Floats) -> list[Floats]:
    side = 1 - 2 * label
    return [side * (2 * np.cos(np.pi * along) - 1), side * (2 * np.sin(np.pi * along) - 0.5)]


def _pass_or_fail(random: np.random.Generator) -> Columns:
    hours = random.uniform(0, 10, 60)
    return {"hours of study": hours, "class": (random.uniform(size=60) < sigmoid(hours - 5)) * 1.0}


def _hills(random: np.random.Generator) -> Columns:
    x1, x2 = random.uniform(-3, 3, (2, 300))
    return {"x1": x1, "x2": x2, "y": np.sin(x1) * np.cos(x2 / 1.2) + random.normal(0, 0.08, 300)}


def _peaks(x: Floats) -> Floats:
    return np.asarray(np.exp(-4 * (x - 3) ** 2) + 0.6 * np.exp(-1.5 * (x - 6.8) ** 2))


_sine = _curve(np.linspace(0, 4 * np.pi, 100), np.sin, 0.2)
_sparse = _curve(np.linspace(0, 1, 10), lambda x: np.sin(2 * np.pi * x), 0.25)
_line = _curve(np.linspace(0, 10, 30), lambda x: 0.6 * x + 2, 0.7)
_far_line = _curve(np.linspace(1, 9, 30), lambda x: 4 + 0.6 * x, 0.6)
_LINE = ModelSpec(Polynomial(1))
_UNSCALED = Options(scale=False)

SINE = Example(
    "Sine",
    "Click to add a point, drag to move one, or press Space to watch gradient descent.",
    _sine,
    ModelSpec(Gaussian(), None),
)

EXAMPLES: dict[str, list[Example]] = {
    "Curves": [
        SINE,
        Example(
            "Overfitting",
            "Degree 9 hits all ten points and swings between them. Raise Penalty λ to calm it.",
            _sparse,
            ModelSpec(Polynomial(9)),
            tab="Validation",
            seed=12,
        ),
        Example(
            "Overfitting, cured by λ",
            "The same degree 9 with a small penalty: it misses the noise and finds the wave.",
            _sparse,
            ModelSpec(Polynomial(9), 1e-3),
            tab="Validation",
            seed=12,
        ),
        Example(
            "A step",
            "Narrow sigmoids make a step easily. Switch Basis to Polynomial and watch it ripple.",
            _curve(np.linspace(0, 10, 120), lambda x: (x > 5) * 1.0, 0.06),
            ModelSpec(Sigmoid(9, 0.05), None),
        ),
        Example(
            "Peaks",
            "Sharp peaks need narrow functions. Lower Count, or raise Width, and they blur.",
            _curve(np.linspace(0, 10, 160), _peaks, 0.04),
            ModelSpec(Gaussian(24, 0.8), None),
        ),
        Example(
            "A gap in the data",
            "Where there are no points the band widens. Click in the gap to pin it down.",
            _curve(np.r_[np.linspace(0, 3.5, 35), np.linspace(6.5, 10, 35)], np.sin, 0.15),
            ModelSpec(Spline(16), None),
        ),
        Example(
            "Why scaling matters",
            "Unscaled, x² dwarfs x and descent crawls. Press Run, then tick Scale features.",
            _curve(np.linspace(0, 10, 40), lambda x: 0.2 * (x - 4) ** 2 + 3, 0.4),
            ModelSpec(Polynomial(2)),
            _UNSCALED,
        ),
        Example(
            "A decay, by its equation",
            "Type any equation: its parameters are found without starting values.",
            _curve(np.linspace(0, 12, 50), lambda x: 5 * np.exp(-x / 2.5) + 1, 0.15),
            ModelSpec(Equation("a*exp(-x/tau) + c")),
        ),
        Example(
            "A surface",
            "Two inputs: the points and the fitted surface share one colour scale.",
            _hills,
            ModelSpec(Gaussian(5, 0.8), None),
        ),
    ],
    "Classes": [
        Example(
            "Pass or fail",
            "The curve is the probability of class 1. Click near 0 or 1 to add a point.",
            _pass_or_fail,
            _LINE,
        ),
        Example(
            "Blobs",
            "A straight boundary is enough here. Press Space to watch it settle.",
            partial(_two_groups, _blob, 0.9),
            _LINE,
        ),
        Example(
            "Rings",
            "No line separates rings, but degree 2 draws a circle. Try Count 1.",
            partial(_two_groups, _ring, 0.36),
            ModelSpec(Polynomial(2), 1e-2),
        ),
        Example(
            "XOR",
            "One cross term, x₁x₂, does all the work: see its tile on the right.",
            partial(_two_groups, _corner, 0.65),
            ModelSpec(Polynomial(2), 1e-2),
        ),
        Example(
            "Moons",
            "A grid of bumps can follow any boundary. Press Space to watch it form.",
            partial(_two_groups, _moon, 0.33),
            ModelSpec(Gaussian(5, 0.8), 1e-3),
        ),
    ],
    "Gradient descent": [
        Example(
            "A rate too small",
            "Each step is tiny, so it takes hundreds of them. Press Run.",
            _line,
            _LINE,
            descent=DescentSettings(rate=0.005),
            tab="Landscape",
        ),
        Example(
            "A rate just right",
            "A few confident steps reach the bottom of the bowl. Press Run.",
            _line,
            _LINE,
            descent=DescentSettings(rate=0.3),
            tab="Landscape",
        ),
        Example(
            "A rate too large",
            "Each step overshoots by more than it gains, so the cost climbs. Press Run.",
            _line,
            _LINE,
            descent=DescentSettings(rate=1.08),
            tab="Landscape",
        ),
        Example(
            "The ravine",
            "Unscaled, the bowl is a ravine, and descent zigzags. Tick Scale features to round it.",
            _far_line,
            _LINE,
            _UNSCALED,
            DescentSettings(rate=0.03),
            tab="Landscape",
        ),
        Example(
            "Momentum",
            "Momentum gathers speed along the ravine. Run it, then race it against Batch.",
            _far_line,
            _LINE,
            _UNSCALED,
            DescentSettings(Momentum()),
            tab="Landscape",
        ),
        Example(
            "Stochastic noise",
            "Each step sees only the lit points, so it jitters and hovers near the minimum.",
            _line,
            _LINE,
            descent=DescentSettings(Stochastic(batch_size=2)),
            tab="Landscape",
        ),
        Example(
            "Stopping early",
            "Descent finds the wave first and the noise last. Run, then drag back along the cost.",
            _curve(np.linspace(0, 1, 15), lambda x: np.sin(2 * np.pi * x), 0.3),
            ModelSpec(Gaussian(12, 0.7)),
            seed=2,
        ),
    ],
}
