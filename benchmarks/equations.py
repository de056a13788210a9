"""Equations: NIST's nonlinear problems beside SciPy's curve_fit, and the time that a fit takes."""

import os
import re
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from benchmarks.common import milliseconds
from core.data.domain import Domain
from core.data.points import Points
from core.formula import evaluate, names_in, parse_formula
from core.formula.inputs import symbols
from core.functions.equation import Equation, Parameter
from core.functions.predictor import Fit
from core.numerics.arrays import Floats
from core.solvers.nonlinear.fitting import fit_equation
from core.solvers.nonlinear.search import STARTS_ABANDONED

CERTIFIED_DIGITS = 11

# For each equation: the range of x, and its parameters in order of appearance.
COMMON_EQUATIONS = {
    "Exponential decay": "a*exp(-x/tau) + c",
    "Double exponential decay": "a1*exp(-x/tau1) + a2*exp(-x/tau2) + c",
    "Growth to a plateau": "a*(1 - exp(-x/tau)) + c",
    "Power law": "a*x^b",
    "Logistic": "a/(1 + exp(-k*(x - x0)))",
    "Dose–response (four parameters)": "d + (a - d)/(1 + (x/ec50)^h)",
    "Michaelis–Menten": "Vmax*x/(Km + x)",
    "Gaussian peak": "a*exp(-(x - mu)^2/(2*sigma^2)) + c",
    "Lorentzian peak": "a/(1 + ((x - x0)/gamma)^2) + c",
    "Damped sine": "a*exp(-x/tau)*sin(2*pi*f*x + phi) + c",
    "Arrhenius": "A*exp(-Ea/(8.314462618*x))",
}
# For each: the range of x, and the true parameters.
COMMON_CASES: dict[str, tuple[float, float, list[float]]] = {
    "Exponential decay": (0, 10, [5, 2, 1]),
    "Double exponential decay": (0, 20, [4, 0.6, 3, 5, 1]),
    "Growth to a plateau": (0, 10, [5, 2, 1]),
    "Power law": (0.1, 10, [2, 1.7]),
    "Logistic": (0, 10, [5, 1.5, 6]),
    "Dose–response (four parameters)": (0, 20, [1, 6, 4, 2.5]),
    "Michaelis–Menten": (0, 10, [5, 1.2]),
    "Gaussian peak": (0, 10, [5, 6.5, 0.4, 1]),
    "Lorentzian peak": (0, 10, [5, 3.5, 0.3, 1]),
    "Damped sine": (0, 10, [5, 4, 1.3, 0.7, 1]),
    "Arrhenius": (280, 400, [2e7, 5e4]),
}


@dataclass(frozen=True)
class Problem:
    """One of NIST's problems, read from its file."""

    name: str
    text: str
    points: Points
    starts: Floats
    values: Floats
    errors: Floats
    rss: float

    @staticmethod
    def read(path: Path) -> Problem:
        content = path.read_text()
        model = re.search(r"^ +(y|log\[y\]) += (.*?)\+ +e *$", content, re.MULTILINE | re.DOTALL)
        rss = re.search(r"Residual Sum of Squares: +(\S+)", content)
        assert model and rss
        table = np.loadtxt(re.findall(r"^ +b\d+ += (.*)", content, re.MULTILINE)).T
        y, *x = np.loadtxt(content.splitlines()[60:]).T
        points = Points(np.array(x), y if model[1] == "y" else np.log(y))
        return Problem(path.stem, model[2], points, table[:2], table[2], table[3], float(rss[1]))

    @property
    def names(self) -> list[str]:
        return [f"b{j + 1}" for j in range(len(self.values))]

    def fit(self, start: Floats | None = None) -> Fit:
        given = (
            () if start is None else tuple(map(Parameter, self.names, start.tolist(), strict=True))
        )
        return fitted(Equation(self.text, given), self.points)

    def digits(self, fit: Fit) -> tuple[float, float]:
        """Of the worst parameter and of the worst standard error."""
        order = [fit.predictor.terms.index(name) for name in self.names]
        errors = fit.unscaled_errors * (fit.loss / (len(self.points) - fit.edf)) ** 0.5
        return _digits(fit.weights[order], self.values), _digits(errors[order], self.errors)

    def reached(self, rss: float) -> bool:
        """Lanczos1's residuals are rounding, so any that small will do."""
        return rss <= self.rss * (1 + 1e-6) + 1e-24 * float(self.points.y @ self.points.y)

    def scipy(self, start: Floats) -> tuple[float, float]:
        """The digits and the RSS that curve_fit gives at its defaults."""
        tree, points = parse_formula(self.text), self.points

        def curve(x: Floats, *values: float) -> Floats:
            return evaluate(
                tree, dict(zip([*symbols(len(x)), *self.names], [*x, *values], strict=True))
            )

        with warnings.catch_warnings(action="ignore"):
            try:
                values = curve_fit(curve, points.x, points.y, start)[0]
            except RuntimeError:
                return 0.0, np.inf
            rss = float(np.sum((curve(points.x, *values) - points.y) ** 2))
        return _digits(values, self.values), rss


def fitted(equation: Equation, points: Points, warm: Fit | None = None) -> Fit:
    sample = points.sample()
    return fit_equation(equation, sample, Domain.of(sample), warm)


def noisy_points(text: str, x: Floats, values: list[float], seed: int = 0) -> Points:
    """The equation's curve, with noise of 1% of its range."""
    tree = parse_formula(text)
    names = [name for name in names_in(tree) if name != "x"]
    y = evaluate(tree, {"x": x, **dict(zip(names, values, strict=True))})
    return Points(x[None], y + np.random.default_rng(seed).normal(0, 0.01 * np.ptp(y), len(x)))


def _digits(values: Floats, certified: Floats) -> float:
    worst = float(np.max(np.abs(values / certified - 1)))
    return -float(np.log10(max(worst, 10.0**-CERTIFIED_DIGITS))) if worst < 1 else 0.0


def _nist_table(problems: list[Problem]) -> list[str]:
    lines = [
        "Correct digits in the worst parameter, from NIST's two starts; and whether the certified "
        "residual sum of squares is reached with no start. † marks a start that led to no minimum, "
        "so that the fit came from the unaided search. Lanczos1's residuals are rounding, and so "
        "are its errors.",
        "",
        "| problem | start 1 | start 2 | standard errors | unaided "
        "| curve_fit, start 1 | curve_fit, start 2 | curve_fit, unaided |",
        "|---" * 8 + "|",
    ]
    passed = np.zeros(7, int)
    for problem in problems:
        fits = [problem.fit(start) for start in problem.starts]
        (first, errors), (second, more) = map(problem.digits, fits)
        theirs = [problem.scipy(start)[0] for start in problem.starts]
        unaided = [problem.fit().loss, problem.scipy(np.ones(len(problem.values)))[1]]
        ours_reached, theirs_reached = map(problem.reached, unaided)
        row = [first, second, min(errors, more), ours_reached, *theirs, theirs_reached]
        passed += np.array(row) >= [6, 6, 4, 1, 6, 6, 1]
        cells = [("no", "yes")[c] if isinstance(c, bool) else f"{c:.1f}" for c in row]
        for place, fit in enumerate(fits):
            cells[place] += " †" * (STARTS_ABANDONED in fit.notices)
        lines.append(f"| {problem.name} | {' | '.join(cells)} |")
    totals = " | ".join(f"**{count}**" for count in passed)
    return [*lines, f"| **passed, of {len(problems)}** (6 digits; errors, 4) | {totals} |"]


def _timing_table() -> list[str]:
    lines = [
        "Median times.",
        "",
        "| equation | first fit, 1,000 points | after a drag | first fit, a million points |",
        "|---|---|---|---|",
    ]
    for label, text in COMMON_EQUATIONS.items():
        low, high, values = COMMON_CASES[label]
        few, many = (noisy_points(text, np.linspace(low, high, n), values) for n in (1000, 10**6))
        fit = partial(fitted, Equation(text))
        dragged = replace(few, y=few.y + 0.3 * np.ptp(few.y) * (np.arange(1000) == 300))
        first = milliseconds(partial(fit, few), 3)
        warm = milliseconds(partial(fit, dragged, fit(few)), 21)
        large = milliseconds(partial(fit, many), 1)
        lines.append(f"| {label} | {first:.0f} ms | {warm:.1f} ms | {large:,.0f} ms |")
    return lines


def run() -> str:
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("BASISFIT_REFERENCE_DATA", default)) / "nist-nonlinear"
    problems = [Problem.read(path) for path in sorted(folder.glob("*.dat"))]
    missing = ["NIST's problems were not found; set BASISFIT_REFERENCE_DATA."]
    return "\n".join([*(_nist_table(problems) if problems else missing), "", *_timing_table()])


if __name__ == "__main__":
    print(run())
