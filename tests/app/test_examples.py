import numpy as np
import pytest

from app.document.examples import EXAMPLES
from app.document.generated import blank
from app.pipeline import analyse
from core.descent.optimisers import OPTIMISERS
from core.descent.settings import DescentSettings

EVERY = {example.title: example for group in EXAMPLES.values() for example in group}
DESCENDING = [title for title, example in EVERY.items() if example.spec.basis]


def descended(analysis, settings, steps):
    run = settings.start(settings.problem(analysis.objective))
    run.finish(steps)
    return run


@pytest.mark.parametrize("title", DESCENDING)
@pytest.mark.parametrize("method", OPTIMISERS)
def test_every_automatic_rate_heads_for_the_minimum(title, method):
    run = descended(analyse(EVERY[title].project()), DescentSettings(OPTIMISERS[method]()), 2000)
    assert run.stop != "diverged"
    assert run.gap < 0.2 * run.problem.objective.initial_gap


@pytest.mark.parametrize(
    "title", [title for title in DESCENDING if EVERY[title].spec != EVERY["Overfitting"].spec]
)
@pytest.mark.parametrize("method", ["momentum", "adam"])
def test_and_arrives_unless_the_condition_number_is_in_the_millions(title, method):
    analysis = analyse(EVERY[title].project())
    assert descended(analysis, DescentSettings(OPTIMISERS[method]()), 100_000).stop == "converged"
    is_lasso = analysis.project.options.penalty == "lasso"
    assert analysis.notices == (("Lasso gives no standard errors or bands.",) if is_lasso else ())


def test_the_three_rates_do_what_their_titles_say():
    runs = {}
    for name in ("too small", "just right", "too large"):
        project = EVERY[f"A rate {name}"].project()
        runs[name] = descended(analyse(project), project.descent, 5000)
    assert runs["too small"].steps[-1] > 30 * runs["just right"].steps[-1]
    assert [run.stop for run in runs.values()] == ["converged", "converged", "diverged"]


def test_the_lessons_show_what_they_say():
    def test_error(title):
        return analyse(EVERY[title].project()).metrics.test_error

    assert test_error("Overfitting") > 4 * 0.25
    assert test_error("Overfitting, cured by λ") < 1.15 * 0.25
    assert test_error("Overfitting, cured by more data") < 1.1 * 0.25
    assert test_error("Too many inputs") > 3 * 0.4
    project = EVERY["Stopping early"].project()
    analysis, population = analyse(project), project.source.population
    early = descended(analysis, project.descent, 10).last.coefficients
    scores = analysis.fit.predictor.predict(population.test_points.x, early)
    assert population.test_error(scores) < 0.8 * analysis.metrics.test_error
    project = EVERY["A local minimum"].project()
    assert descended(analyse(project), project.descent, 1000).stop == "local"


@pytest.mark.parametrize("noise", [0.1, 0.4, 1.0])
def test_the_curve_does_not_jump_about_as_points_are_clicked(noise):
    """A hand sketches a wave from left to right. No click shifts the earlier part by much."""
    shifts = np.zeros((30, 23))
    for seed in range(30):
        random, project, before = np.random.default_rng(seed), blank(), None
        x = np.linspace(0.5, 9.5, 22) + random.normal(0, 0.1, 22)
        y = np.sin(x + seed) + random.normal(0, noise, 22)
        for count in range(1, 23):
            last = slice(count - 1, count)
            project = project.with_data(project.data.added(x[None, last], y[last]))
            fit = analyse(project).fit
            if count > 3:
                earlier = np.linspace(x[0], x[count - 3], 50)[None]
                shifts[seed, count] = np.abs(fit.predict(earlier) - before.predict(earlier)).max()
            before = fit
    typical = np.median(shifts, axis=0)
    assert typical.max() < 0.05 + 0.5 * noise  # well within the hand's own scatter
    assert typical[10] < 1.5 * typical[9]  # where the evidence begins to have a say
