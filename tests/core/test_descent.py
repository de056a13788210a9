import numpy as np
import pytest
from scipy.special import expit

from core.descent.landscape import Plane
from core.descent.linear import CrossEntropy
from core.descent.optimisers import OPTIMISERS, Batch, Stochastic
from core.descent.problem import DescentProblem, next_kept
from core.descent.run import Run
from core.functions.bases import Gaussian, Polynomial
from core.solvers.logistic import solve_logistic
from tests.support import (
    BUILT_IN,
    family_name,
    noisy_sine,
    penalty_matrix,
    sample_of,
    scaled_features,
    scaling_of,
    squared_error,
)

X, Y = noisy_sine()
LABELS = (np.random.default_rng(5).uniform(size=60) < expit(2 * np.sin(X))) * 1.0


def objective_of(basis, classes, lam=0.01, **options):
    if not classes:
        return squared_error(basis, sample_of(X, Y), lam, **options)
    sample = sample_of(X, LABELS)
    scaling = scaling_of(basis, sample, **options)
    return CrossEntropy(solve_logistic(scaling, sample, lam), lambda: sample, scaling)


def run_of(objective, method, rate=None, steps=10**6):
    problem = DescentProblem(objective, method, rate)
    run = Run.start(problem, problem.state())
    run.finish(steps)
    return run


@pytest.mark.parametrize("basis", BUILT_IN, ids=family_name)
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("scale", [True, False])
def test_cost_is_as_defined_and_gradients_match_finite_differences(basis, classes, scale):
    objective = objective_of(basis, classes, scale=scale)
    features = scaled_features(basis, X, scale=scale)
    weights = np.random.default_rng(1).normal(size=objective.size) / np.abs(features).max()
    scores = weights[0] + features @ weights[1:]
    loss = np.logaddexp(0, scores) - LABELS * scores if classes else (scores - Y) ** 2
    penalty = 0.005 * np.sum((penalty_matrix(basis, objective.size - 1) @ weights[1:]) ** 2)
    cost, gradient = objective.evaluate(weights)
    assert cost == pytest.approx(loss.mean() + penalty, rel=1e-10)
    nudges = 1e-5 / np.abs(features).max() * np.eye(objective.size)
    rises = [
        objective.evaluate(weights + n)[0] - objective.evaluate(weights - n)[0] for n in nudges
    ]
    assert gradient == pytest.approx(np.array(rises) / (2 * nudges[0, 0]), rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("name", OPTIMISERS)
@pytest.mark.parametrize("classes", [False, True])
def test_each_method_matches_a_textbook_loop(name, classes):
    method, objective, rate = OPTIMISERS[name](), objective_of(Gaussian(6), classes), 0.05
    design = np.column_stack([np.ones(60), scaled_features(Gaussian(6), X)])
    w, first, second = np.zeros((3, 7))
    for t in range(1, 41):
        rows = method.batch(objective, t - 1) if name == "stochastic" else np.arange(60)
        scores = design[rows] @ w
        errors = expit(scores) - LABELS[rows] if classes else 2 * (scores - Y[rows])
        g = design[rows].T @ errors / len(rows) + 0.01 * np.append(0, w[1:])
        if name == "momentum":
            g = first = 0.9 * first + g
        elif name == "adam":
            first, second = 0.9 * first + 0.1 * g, 0.999 * second + 0.001 * g**2
            g = first / (1 - 0.9**t) / (np.sqrt(second / (1 - 0.999**t)) + 1e-8)
        w = w - rate * g
    assert run_of(objective, method, rate, 40).last.state.weights == pytest.approx(w, abs=1e-9)


def test_an_epoch_sees_every_point_once():
    objective = objective_of(Gaussian(), False)
    seen = np.concatenate([Stochastic(10).batch(objective, step) for step in range(6, 12)])
    assert sorted(seen) == list(range(60))


@pytest.mark.parametrize("name", ["batch", "momentum", "adam"])
@pytest.mark.parametrize("basis", BUILT_IN, ids=family_name)
@pytest.mark.parametrize("classes", [False, True])
def test_descent_reaches_the_exact_answer(name, basis, classes):
    objective = objective_of(basis, classes)
    run = run_of(objective, OPTIMISERS[name]())
    assert run.stop == "converged"
    assert run.gap <= 1e-10 * objective.initial_gap
    curve = objective.fit.predictor.predict(X[None], run.last.coefficients)
    assert curve == pytest.approx(objective.fit.predict(X[None]), abs=1e-3)


@pytest.mark.parametrize("name", ["batch", "momentum"])
def test_divergence_begins_where_it_is_said_to(name):
    objective, method = objective_of(Polynomial(2), False), OPTIMISERS[name]()
    limit = method.stable_below(objective)
    assert run_of(objective, method, 0.99 * limit).stop == "converged"
    for rate in (1.01 * limit, 1e300):
        run = run_of(objective, method, rate)
        assert run.stop == "diverged"
        assert np.isfinite(run.costs).all()


def test_classes_that_swing_for_good_are_stopped():
    run = run_of(objective_of(Gaussian(), True, lam=1e-4), Batch(), 100.0)
    assert (run.stop, run.steps[-1] < 10_000) == ("diverged", True)


def test_only_noisy_descent_is_said_to_hover():
    objective = objective_of(Polynomial(3), False)
    assert run_of(objective, Stochastic(3), steps=5000).has_stalled()
    assert not run_of(objective, Batch(), 1e-5, steps=5000).has_stalled()


def test_a_run_resumed_from_its_history_repeats_itself():
    run = run_of(objective_of(Gaussian(), False), Stochastic(), steps=3000)
    end = run.last.state.weights
    run.rewind(run.index_at(1500))
    run.finish(3000)
    assert np.array_equal(run.last.state.weights, end)
    assert (np.diff(run.steps) > 0).all()


def test_a_change_of_scaling_carries_on_from_the_same_curve():
    run = run_of(objective_of(Polynomial(2), False), Batch(), 0.01, steps=5)
    before = run.last.coefficients
    run.switch(DescentProblem(objective_of(Polynomial(2), False, scale=False), Batch()))
    run.finish(5)
    assert run.steps[-1] == 5
    assert run.last.coefficients == pytest.approx(before)


@pytest.mark.parametrize("size", [26, 100, 201, 1001])
def test_ten_million_steps_keep_under_fifty_megabytes(size):
    step = kept = 0
    while step < 10**7:
        step, kept = next_kept(step, size), kept + 1
    arrays = 5  # Adam's weights, two memories, gradient and coefficients
    assert kept * (arrays * (8 * size + 112) + 400) < 50e6


@pytest.mark.parametrize("classes", [False, True])
def test_the_landscape_is_the_cost_on_a_plane_through_the_minimum(classes):
    objective = objective_of(Gaussian(5), classes)
    plane = Plane.of_path(objective, run_of(objective, Batch(), steps=50).weights(objective))
    across, up = plane.minimum[:, None] + np.array([-0.5, 0, 1])
    expected = [
        [objective.evaluate(plane.weights(np.array([a, u])))[0] for a in across] for u in up
    ]
    assert plane.heights(across, up) == pytest.approx(
        np.array(expected) - objective.minimum, abs=1e-9
    )


def test_scaling_and_lambda_round_the_bowl():
    def condition(**options):
        return objective_of(Polynomial(2), False, **options).condition

    design = np.column_stack([np.ones(60), X, X**2])
    assert condition(lam=0.0, scale=False) == pytest.approx(np.linalg.cond(design.T @ design))
    assert (
        condition(lam=0.0) < 2 < condition(lam=0.1, scale=False) < condition(lam=0.0, scale=False)
    )
