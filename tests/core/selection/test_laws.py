"""The table of laws: each is recognised, found from its own data, and says true things."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq, minimize_scalar

from benchmarks.best_fit import laws as benchmark
from core import fit
from core.formula import declared_result, evaluate, parse_formula
from core.functions.equation import Equation, bind_equation
from core.functions.laws import LAWS, law_of, offered_laws
from core.functions.laws.sums import every_sum
from core.functions.laws.units import dimensions

OFFERED = [named for group in offered_laws().values() for named in group]
CASES = {case.law.name: case for case in benchmark.cases("tuning") if case.law.name in LAWS}


def value_of(text, **values):
    return evaluate(parse_formula(text), values)


def test_there_are_forty_laws_with_names_of_their_own():
    assert len(LAWS) >= 40
    assert len({named.title for named in OFFERED}) == len(OFFERED)


@pytest.mark.parametrize("origin", [0.0, 1949.0, -2.5e-7])
def test_every_law_is_known_by_its_text(origin):
    for law in (*LAWS.values(), *every_sum()):
        for degree in (*law.degrees, 2):
            assert law_of(law.text(degree, origin)) == (law, degree), law.name
    assert law_of("Vmax * x/(Km+x)").title == "Michaelis–Menten"
    assert law_of("a*x/(b + x)") is None


@pytest.mark.parametrize("named", OFFERED, ids=lambda named: named.title)
def test_units_are_those_by_which_the_parameters_scale(named):
    text, powers = named.law.text(named.degree), dimensions(*named)
    names = bind_equation(Equation(text), ("x",)).parameters
    assert set(named.law.ranges) <= set(names)
    if np.isnan([powers[name] for name in names]).any():
        assert any(word in text for word in ("^b", "Ea"))  # a power, or a constant with units
        return
    values = dict(zip(names, np.linspace(0.3, 0.9, len(names)), strict=True))
    scaled = {n: v * 7.0 ** powers[n].y * 3.0 ** powers[n].x for n, v in values.items()}
    if named.title != "Logarithm":  # whose constant takes up the unit of x
        assert value_of(text, x=3.3, **scaled) == pytest.approx(7 * value_of(text, x=1.1, **values))
    for each in named.law.derived:
        y, x = powers[declared_result(each)]
        assert value_of(each, **scaled) == pytest.approx(value_of(each, **values) * 7**y * 3**x)


@pytest.mark.parametrize("law", [law for law in LAWS.values() if law.derived], ids=lambda n: n.name)
def test_derived_quantities_are_what_their_names_say(law):
    text = law.text(-1)
    names = bind_equation(Equation(text), ("x",)).parameters
    values = dict(zip(names, np.linspace(0.6, 0.9, len(names)), strict=True))
    values |= {"mu": 40.0, "ka": 2.0} | ({"x0": 5.0} if "k" in names else {})

    def curve(x):
        return float(value_of(text, x=x, **values))

    def slope(x):
        return (curve(x + 1e-5) - curve(x - 1e-5)) / 2e-5

    def top(function, low=1e-3, high=9):
        return minimize_scalar(
            lambda x: -function(x), bounds=(low, high), options={"xatol": 1e-9}
        ).x

    def halfway():
        return brentq(lambda x: curve(x) - (curve(0) + curve(1e9)) / 2, 0, 99)

    def area():
        ends = [-np.inf, 30, 50, np.inf] if "mu" in names else [0, 5, np.inf]
        return sum(quad(curve, *pair)[0] for pair in pairwise(ends))

    sign = -1 if law.name in ("Van Deemter", "Lennard-Jones") else 1
    meanings = {
        **dict.fromkeys(("half_life", "half_time", "median", "EC50"), halfway),
        **dict.fromkeys(
            ("optimum", "t_max", "peak", "most_probable", "r_min"),
            lambda: top(lambda x: sign * curve(x), 0.01, 3),
        ),
        "area": area,
        "FWHM": lambda: 2 * (brentq(lambda x: curve(x) - curve(40) / 2, 40, 50) - 40),
        "doubling_time": lambda: brentq(lambda x: curve(x) - 2 * curve(0), 0, 9),
        "steepest_slope": lambda: slope(top(slope)),
        "lag": lambda: top(slope) - curve(top(slope)) / slope(top(slope)),
        "stiffness": lambda: (slope(values["r0"] + 1e-4) - slope(values["r0"] - 1e-4)) / 2e-4,
        "sd": lambda: 2 * values["a"] / slope(values["x0"]) / np.sqrt(2 * np.pi),
    }
    if "ka" in names:  # the half-life of its tail
        meanings["half_life"] = lambda: np.log(2) / np.log(curve(20) / curve(21))
    for each in law.derived:
        name = declared_result(each)
        if name not in (
            "period",
            "Q",
            "alpha",
            "half_life1",
            "half_life2",
        ):  # these are definitions
            assert value_of(each, **values) == pytest.approx(meanings[name](), rel=1e-4), name


@pytest.mark.parametrize("name", CASES)
def test_a_law_is_found_in_its_data_and_its_text_gives_the_same_fit(name):
    case = CASES[name]
    result = fit(case.x, case.y)
    assert name in [candidate.name for candidate in result.candidates]
    assert sum(candidate.probability for candidate in result.candidates) == pytest.approx(1)
    assert any(candidate.function.is_linear for candidate in result.candidates)
    if result.law:
        again = fit(case.x, case.y, result.model.function.text, noise=result.model.likelihood.name)
        assert again.predict(case.x) == pytest.approx(
            result.predict(case.x), abs=np.ptp(case.y) / 1e5
        )


@pytest.mark.parametrize(
    ("call", "written"),
    [
        ("gauss(x, 1, 2)", lambda x: np.exp(-((x - 1) ** 2) / 8)),
        ("lorentz(x, 1, 2)", lambda x: 4 / (4 + (x - 1) ** 2)),
        ("voigt(x, 1, 2, 0.25)", lambda x: 1 / (4 + (x - 1) ** 2) + 0.75 / 2 ** ((x - 1) ** 2 / 4)),
    ],
)
def test_peak_shapes(call, written):
    x = np.linspace(-5, 5, 11)
    assert value_of(call, x=x) == pytest.approx(written(x))


def test_six_typed_gaussians_reach_the_best_minimum():
    text = " + ".join(f"a{n}*exp(-(x - m{n})^2/(2*s{n}^2))" for n in range(6))
    for seed in range(3):
        random, x = np.random.default_rng(seed), np.linspace(0, 220, 300)
        centres, sds = (
            15 + np.cumsum(random.uniform(18, 32, (6, 1)), 0),
            random.uniform(6, 11, (6, 1)),
        )
        truth = random.uniform(0.4, 1, 6) @ np.exp(-(((x - centres) / sds) ** 2) / 2)
        y = truth + random.normal(0, 0.01, 300)
        assert fit(x, y, text, noise="equal").fit.loss <= np.sum((y - truth) ** 2)
