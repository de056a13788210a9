from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares

import core
from app.report.descent import outcome
from benchmarks.equations import COMMON_EQUATIONS
from core.descent.landscape import Plane
from core.descent.optimisers import OPTIMISERS, Batch, Stochastic
from core.descent.problem import DescentProblem
from core.descent.run import Run
from core.formula import evaluate
from core.formula.parser import parse_formula
from core.result import DivergenceError

X = np.linspace(0.2, 10, 80)
NOISE = np.random.default_rng(0).normal(size=80)
DECAY, Y = "a*exp(-x/tau) + c", 5 * np.exp(-X / 2) + 1 + 0.05 * NOISE
WAVE = 2 * np.sin(3 * X) + 0.2 * NOISE
YEARS = np.linspace(1960, 2020, 720)
# The x and the true parameters of each law, in units of its own.
LAWS = {
    "Exponential decay": (X, {"a": 5, "tau": 2, "c": 1}),
    "Double exponential decay": (2 * X, {"a1": 5, "tau1": 0.8, "a2": 3, "tau2": 6, "c": 1}),
    "Growth to a plateau": (10 * X, {"a": 200, "tau": 40, "c": 10}),
    "Power law": (5 * X, {"a": 2, "b": 1.7}),
    "Logistic": (1900 + 10 * X, {"a": 300, "k": 0.08, "x0": 1960}),
    "Dose–response (four parameters)": (1e-9 * 3**X, {"d": 5, "a": 99, "ec50": 3e-7, "h": 1.2}),
    "Michaelis–Menten": (X / 10, {"Vmax": 200, "Km": 0.06}),
    "Gaussian peak": (400 + 30 * X, {"a": 3, "mu": 530, "sigma": 12, "c": 0.5}),
    "Lorentzian peak": (X, {"a": 3, "x0": 6, "gamma": 0.4, "c": 0.5}),
    "Damped sine": (X, {"a": 2, "tau": 4, "f": 0.7, "phi": 0.5, "c": 0.2}),
    "Arrhenius": (290 + 6 * X, {"A": 1e9, "Ea": 6e4}),
    "a*exp(k*x) + c": (YEARS, {"a": 1e-15, "k": 0.02, "c": 250}),
    "a + b*x + A*sin(2*pi*x + phi)": (YEARS, {"a": -2600, "b": 1.5, "A": 3, "phi": 1}),
}


def decay(p, x=X):
    return p[0] * np.exp(-x / p[1]) + p[2]


def law(name, **options):
    text, (x, values) = COMMON_EQUATIONS.get(name, name), LAWS[name]
    y = evaluate(parse_formula(text), {"x": x, **values})
    return core.fit(x, np.random.default_rng(1).normal(y, 0.02 * y.std()), text, **options)


def run_from(objective, coefficients=None, method=None, rate=None, steps=20_000):
    problem = DescentProblem(objective, method or Batch(), rate)
    weights = None if coefficients is None else objective.from_coefficients(np.array(coefficients))
    run = Run.start(problem, problem.state(weights))
    run.finish(steps)
    return run


@pytest.mark.parametrize("method", ["batch", "momentum", "adam"])
@pytest.mark.parametrize("name", LAWS)
def test_the_default_run_goes_from_a_wrong_curve_to_the_fit(name, method):
    exact = law(name)
    run = run_from(exact.objective, method=OPTIMISERS[method]())
    assert run.costs[0] > 20 * exact.fit.cost
    assert run.stop == "converged"
    assert (np.abs(run.last.coefficients - exact.weights) < 0.05 * exact.std_errors).all()


@pytest.mark.parametrize("name", LAWS)
def test_the_gradient_is_that_of_finite_differences(name):
    objective = law(name).objective
    start, step = objective.start, 1e-5 * objective.distance
    slopes = [
        (objective.evaluate(start + nudge)[0] - objective.evaluate(start - nudge)[0]) / (2 * step)
        for nudge in step * np.eye(objective.size)
    ]
    gradient = objective.evaluate(start)[1]
    assert gradient == pytest.approx(slopes, abs=1e-5 * np.abs(gradient).max())
    assert objective.from_coefficients(objective.to_coefficients(start)) == pytest.approx(start)


@pytest.mark.parametrize(
    "options",
    [
        *({"noise": noise} for noise in ("proportional", "varying", "correlated", "outliers")),
        {"sigma": 0.02 + X / 100},
        {"sigma": 0.05, "sigma_x": 0.05},
    ],
)
def test_descent_minimises_each_noises_own_cost(options):
    y = Y + 0.1 * np.sin(2 * X)
    exact = core.fit(X, y, DECAY, **options)
    objective = exact.objective
    sample, rows = objective.points(), np.arange(80)
    rho = np.zeros(80) if sample.correlation is None else sample.correlation
    correlation = np.array(
        [[rho[min(i, j) + 1 : max(i, j) + 1].prod() for i in rows] for j in rows]
    )
    misses = (
        decay(objective.to_coefficients(objective.start), sample.x[0]) - sample.y
    ) * sample.weight**0.5
    cost, gradient = objective.evaluate(objective.start)
    assert cost == pytest.approx(misses @ np.linalg.solve(correlation, misses) / 80)
    halves = [objective.batch_gradient(objective.start, half) for half in (rows[::2], rows[1::2])]
    assert np.mean(halves, axis=0) == pytest.approx(gradient)
    found = core.fit(X, y, DECAY, solver="adam", **options)
    assert found.run.stop == "converged"
    assert found.weights == pytest.approx(exact.weights, rel=1e-3)


@pytest.mark.parametrize("x", [X, X / 4 + 3])  # the second is decorrelated
@pytest.mark.parametrize("bound", [{"tau": (2.5, 9)}, {"a": (0, 4)}, {"a": (0, 50), "c": (1.1, 2)}])
def test_bounds_hold_at_every_step_and_the_end_is_scipys(x, bound):
    y = decay([5, 2, 1], x) + 0.002 * NOISE
    found = core.fit(x, y, DECAY, bound=bound, solver="momentum", steps=20_000)
    low, high = np.array([bound.get(name, (-np.inf, np.inf)) for name in found.terms]).T
    path = np.array([record.coefficients for record in found.run.records])
    assert ((low <= path) & (path <= high)).all()
    low[1] = max(low[1], 0.1)  # SciPy would try a tau that overflows
    expected = least_squares(
        lambda p: decay(p, x) - y, [3, 3, 1.5], bounds=(low, high), ftol=1e-15, gtol=1e-15
    )
    assert found.run.stop == "converged"
    assert found.weights == pytest.approx(expected.x, rel=2e-3)


def test_it_starts_at_the_given_values_and_leaves_locked_ones():
    found = core.fit(X, Y, DECAY, start={"a": 1, "tau": 9}, fix={"c": 1}, solver="batch")
    assert found.run.problem.objective.names == ["a", "tau"]
    assert found.run.records[0].coefficients == pytest.approx([1, 9, 1])
    assert (found.run.stop, found.weights[2]) == ("converged", 1)


def test_given_values_that_are_already_the_fit_are_passed_over():
    exact = core.fit(X, Y, DECAY)
    start = dict(zip(exact.terms, exact.weights.round(3), strict=True))
    assert core.fit(X, Y, DECAY, start=start, solver="batch").run.costs[0] > 20 * exact.fit.cost


@pytest.mark.parametrize("solver", OPTIMISERS)
def test_with_nothing_to_move_it_has_converged(solver):
    run = core.fit(X, Y, "a*x", fix={"a": 2}, solver=solver, random_start=True).run
    assert (run.stop, run.steps) == ("converged", [0])


@pytest.mark.parametrize(
    ("x", "y", "text"),
    [
        (X, 0 * X, DECAY),
        (X, 0 * X + 3, DECAY),
        (X, 1e-60 * Y, DECAY),
        (X, 1e9 + Y, DECAY),
        (X[:2], Y[:2], DECAY),
        (X, 2 * X, "a*b*x"),
        (X, (X > 4) + 0.01 * NOISE, "a*step(x - k) + c"),
        (np.column_stack([X, WAVE]), X**0.5 * WAVE, "a*x1^b*x2"),
    ],
)
def test_degenerate_problems_converge(x, y, text):
    found = core.fit(x, y, text, solver="batch", steps=20_000)
    assert found.run.stop == "converged"
    assert found.predict(x) == pytest.approx(
        core.fit(x, y, text).predict(x), abs=1e-2 * (y.std() or 1)
    )


def test_a_local_minimum_is_named_and_is_scipys():
    objective = core.fit(X, WAVE, "a*sin(w*x)").objective
    run = run_from(objective, [0.3, 3.75])
    expected = least_squares(lambda p: p[0] * np.sin(p[1] * X) - WAVE, [0.3, 3.75], ftol=1e-14)
    assert run.last.coefficients == pytest.approx(expected.x, rel=1e-3)
    assert outcome(run).startswith("Stuck in a local minimum")
    assert "local minimum" in outcome(run_from(objective, [0.3, 3.75], Stochastic(), steps=3000))
    assert run_from(objective, [-1, -3.1]).stop == "equivalent"


def test_a_peak_outside_the_data_is_on_a_plateau():
    assert run_from(law("Gaussian peak").objective, [3, 1000, 12, 0]).stop == "plateau"


def test_descent_says_when_it_beats_the_fit():
    objective = core.fit(X, WAVE, "a*sin(w*x)").objective
    local = run_from(objective, [0.3, 3.75]).last.coefficients
    missed = replace(objective, fit=replace(objective.fit, coefficients=local))
    assert run_from(missed, [2, 3.01]).stop == "lower"


def test_a_fixed_rate_can_diverge_where_the_automatic_one_backtracks():
    objective = core.fit(X, Y, DECAY).objective
    limit = Batch().stable_below(objective)
    near = objective.fit.coefficients * 1.01
    assert run_from(objective, near, rate=0.9 * limit).stop == "converged"
    assert run_from(objective, near, rate=1.1 * limit).stop == "diverged"
    with pytest.raises(DivergenceError):
        core.fit(X, Y, DECAY, solver="batch", learning_rate=30)
    steep = run_from(objective, [400, 2, 0], steps=300)
    assert (np.diff(steep.costs) <= 0).all()
    assert steep.costs[-1] < 1e-3 * steep.costs[0]


def test_the_landscape_is_the_cost_and_is_blank_where_there_is_none():
    y = 2 * np.log(X + 1) + 0.05 * NOISE
    objective = core.fit(X, y, "a*log(x + k)", bound={"a": (0, 5)}).objective
    (a, k), plane = np.array([[1, 3, 6], [-1, 0.5, 2]]), Plane.of_weights(objective, 0, 1)
    heights = plane.heights(*objective.from_coefficients(np.column_stack([a, k])).T)
    expected = np.full((3, 3), np.nan)
    expected[1:, :2] = [[np.mean((i * np.log(X + j) - y) ** 2) for i in a[:2]] for j in k[1:]]
    assert heights + objective.minimum == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("noise", ["equal", "correlated"])
def test_many_points_are_subsampled_with_the_same_minimum(noise):
    x = np.linspace(0, 10, 50_000)
    y = np.random.default_rng(0).normal(decay([5, 2, 1], x), 0.3)
    exact = core.fit(x, y, DECAY, noise=noise)
    assert not exact.objective.is_prepared
    run = run_from(exact.objective)
    first = np.mean((decay(run.records[0].coefficients, x) - y) ** 2)
    assert run.costs[0] == pytest.approx(first, rel=0.03)
    assert run.last.coefficients == pytest.approx(exact.weights, rel=1e-3)
