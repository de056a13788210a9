"""Generated data, each with settings that make one point."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from app.document.generated import sampled
from app.document.model_spec import ModelSpec, Options
from app.document.project import Project
from core.data.population import Clusters, NoisyCurve, Population, Threshold
from core.descent.optimisers import Momentum, Stochastic
from core.descent.settings import DescentSettings
from core.functions.bases import Gaussian, Polynomial, Sigmoid, Spline
from core.functions.equation import Equation


@dataclass(frozen=True)
class Example:
    title: str
    hint: str  # it must stay true whatever is changed
    population: Population
    spec: ModelSpec
    options: Options = field(default_factory=Options)
    descent: DescentSettings = field(default_factory=DescentSettings)
    tab: str = "Residuals"  # the plot that shows its point; Cost is always in view
    varies: str = "count"  # in the validation plot
    uncertainty: Literal["bands", "posterior", "refits"] = "bands"
    x_name: str = ""
    controls: tuple[str, ...] = ()  # that Present keeps, by accessible name; () is the usual set

    def project(self) -> Project:
        settings: dict[str, Any] = {"options": self.options, "descent": self.descent}
        project = sampled(
            self.title, self.hint, self.population, self.x_name, spec=self.spec, **settings
        )
        return replace(project, source=replace(project.source, controls=self.controls))


def _even(formula: str, high: float, count: int, noise: float, **more: Any) -> NoisyCurve:
    more.setdefault("low", 0.0)
    return NoisyCurve(formula=formula, high=high, count=count, noise=noise, is_even=True, **more)


_WAVE = "sin(2*pi*x)"
_sparse = _even(_WAVE, 1.0, 10, 0.25, seed=19)
_line = _even("0.6*x + 2", 10.0, 30, 0.7)
_far_line = _even("0.6*x + 4", 9.0, 30, 0.6, low=1.0)
_LINE = ModelSpec(Polynomial(1))
_UNSCALED = Options(scale=False)
_SIZE_AND_PENALTY = ("Count", "Penalty λ")
_DESCENT = ("Scale features", "Method", "Learning rate", "Run")
SINE = Example(
    "Sine",
    "The fit is a weighted sum of functions. Press Space to watch descent find the weights.",
    _even("sin(x)", 12.566370614359172, 100, 0.2),
    ModelSpec(Gaussian(), None),
)

_LESSONS = [
    Example(
        "Overfitting",
        "More functions always lower the training error; the test error shows when they fit noise.",
        _sparse,
        ModelSpec(Polynomial(9)),
        tab="Validation",
        controls=("Count",),
    ),
    Example(
        "Overfitting, cured by λ",
        "Too small a penalty follows the noise, and too large a one loses the wave.",
        _sparse,
        ModelSpec(Polynomial(9), 0.01),
        tab="Validation",
        varies="lambda",
        controls=_SIZE_AND_PENALTY,
    ),
    Example(
        "Overfitting, cured by more data",
        "The more points there are, the less of their noise the same model can follow.",
        replace(_sparse, count=100),
        ModelSpec(Polynomial(9)),
        tab="Validation",
        varies="points",
        controls=_SIZE_AND_PENALTY,
    ),
    Example(
        "Bias and variance",
        "Bias is how far the mean of many refits is from the truth; variance is how they scatter.",
        _even(_WAVE, 1.0, 25, 0.3),
        ModelSpec(Gaussian(24), 0.03),
        tab="Validation",
        varies="lambda",
        uncertainty="refits",
        controls=_SIZE_AND_PENALTY,
    ),
    Example(
        "Lasso picks few",
        "As λ grows, lasso sets weights to exactly zero, where ridge only shrinks them.",
        _even("gauss(x, 3, 0.5) - 0.7*gauss(x, 7, 0.5)", 10.0, 60, 0.08),
        ModelSpec(Gaussian(21), 0.02),
        Options(penalty="lasso"),
        tab="Validation",
        varies="paths",
        controls=_SIZE_AND_PENALTY,
    ),
    Example(
        "Learning point by point",
        "Each faint curve could be the truth. Every point that you click rules some of them out.",
        NoisyCurve(formula=_WAVE, low=0.0, high=1.0, count=2, noise=0.2, seed=1),
        ModelSpec(Gaussian(9), 0.05),
        uncertainty="posterior",
        controls=("Basis", *_SIZE_AND_PENALTY),
    ),
    Example(
        "Stopping early",
        "Descent finds the wave first and the noise last, so the test error falls and then rises.",
        _even(_WAVE, 1.0, 13, 0.4, seed=9),
        ModelSpec(Gaussian(11, 0.7)),
        tab="Cost",
        controls=("Count", "Run"),
    ),
    Example(
        "A local minimum",
        "Descent only goes downhill, so where it ends depends on its start: click the landscape.",
        _even("sin(2*x)", 10.0, 60, 0.2),
        ModelSpec(Equation("a*sin(w*x)")),
        descent=DescentSettings(random_start=True, seed=3),
        tab="Landscape",
        controls=("Learning rate", "Run"),
    ),
    Example(
        "Too many inputs",
        "With few points for each input, useless inputs fit the noise, as the test error shows.",
        NoisyCurve(formula="2*x1 - x2", low=-1.0, high=1.0, inputs=18, count=20, noise=0.4),
        _LINE,
        tab="Validation",
        varies="points",
        controls=_SIZE_AND_PENALTY,
    ),
]

EXAMPLES: dict[str, list[Example]] = {
    "Lessons": [SINE, *_LESSONS],
    "Curves": [
        Example(
            "A step",
            "Narrow sigmoids make a step easily, where a polynomial ripples.",
            _even("step(x - 5)", 10.0, 120, 0.06),
            ModelSpec(Sigmoid(9, 0.05), None),
        ),
        Example(
            "Peaks",
            "Sharp peaks need narrow functions: too low a Count, or too great a Width, blurs them.",
            _even("exp(-4*(x - 3)^2) + 0.6*exp(-1.5*(x - 6.8)^2)", 10.0, 160, 0.04),
            ModelSpec(Gaussian(24, 0.8), None),
        ),
        Example(
            "A gap in the data",
            "Where there are no points the curve is less certain. A click in a gap pins it down.",
            _even("sin(x)", 10.0, 70, 0.15, gap=0.3),
            ModelSpec(Spline(16), None),
        ),
        Example(
            "Why scaling matters",
            "Unscaled, x² dwarfs x and descent crawls. Run it with and without Scale features.",
            _even("0.2*(x - 4)^2 + 3", 10.0, 40, 0.4),
            ModelSpec(Polynomial(2)),
            _UNSCALED,
            controls=_DESCENT,
        ),
        Example(
            "A decay, by its equation",
            "Type any equation: its parameters are found without starting values.",
            _even("5*exp(-x/2.5) + 1", 12.0, 50, 0.15),
            ModelSpec(Equation("a*exp(-x/tau) + c")),
        ),
        Example(
            "A surface",
            "Two inputs: the points and the fitted surface share one colour scale.",
            NoisyCurve(
                formula="sin(x1)*cos(x2/1.2)", low=-3.0, high=3.0, inputs=2, count=300, noise=0.08
            ),
            ModelSpec(Gaussian(5, 0.8), None),
        ),
    ],
    "Classes": [
        Example(
            "Pass or fail",
            "The curve is the probability of class 1. Click near 0 or 1 to add a point.",
            Threshold(formula="x - 5", low=0.0, high=10.0, count=60, noise=1.0),
            _LINE,
            x_name="hours of study",
        ),
        Example(
            "Blobs",
            "A straight boundary is enough for two blobs. Press Space to watch it settle.",
            Clusters(layout="blobs", count=200, noise=0.9),
            _LINE,
        ),
        Example(
            "Rings",
            "No line separates rings, but degree 2 can draw a circle.",
            Clusters(layout="rings", count=200, noise=0.36),
            ModelSpec(Polynomial(2), 1e-2),
        ),
        Example(
            "XOR",
            "Opposite corners need a cross term, such as the x₁x₂ of degree 2.",
            Clusters(layout="corners", count=200, noise=0.65),
            ModelSpec(Polynomial(2), 1e-2),
        ),
        Example(
            "Moons",
            "A grid of bumps can follow any boundary. Press Space to watch it form.",
            Clusters(layout="moons", count=200, noise=0.33),
            ModelSpec(Gaussian(5, 0.8), 1e-3),
        ),
    ],
    "Gradient descent": [
        Example(
            "A rate too small",
            "The smaller the rate, the more steps it takes to reach the bottom. Press Run.",
            _line,
            _LINE,
            descent=DescentSettings(rate=0.005),
            tab="Landscape",
            controls=_DESCENT,
        ),
        Example(
            "A rate just right",
            "At a good rate, a few steps reach the bottom of the bowl. Press Run.",
            _line,
            _LINE,
            descent=DescentSettings(rate=0.3),
            tab="Landscape",
            controls=_DESCENT,
        ),
        Example(
            "A rate too large",
            "At a rate in the red, each step overshoots by more than it gains. Press Run.",
            _line,
            _LINE,
            descent=DescentSettings(rate=1.08),
            tab="Landscape",
            controls=_DESCENT,
        ),
        Example(
            "The ravine",
            "Unscaled, the bowl is a ravine and descent zigzags; Scale features rounds it.",
            _far_line,
            _LINE,
            _UNSCALED,
            DescentSettings(rate=0.03),
            tab="Landscape",
            controls=_DESCENT,
        ),
        Example(
            "Momentum",
            "Momentum gathers speed along a ravine. Run it, then race it against Batch.",
            _far_line,
            _LINE,
            _UNSCALED,
            DescentSettings(Momentum()),
            tab="Landscape",
            controls=_DESCENT,
        ),
        Example(
            "Stochastic noise",
            "A stochastic step sees only the lit points, so it jitters about the minimum.",
            _line,
            _LINE,
            descent=DescentSettings(Stochastic(batch_size=2)),
            tab="Landscape",
            controls=_DESCENT,
        ),
    ],
}
