"""Groups, apart and with shared parameters, against SciPy and statsmodels."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from core import FitError, FitResult, Gaussian, Polynomial, Spline, fit
from core.data.dataset import Dataset
from core.data.points import Points
from core.fitting import FitProblem
from core.functions.equation import Equation, Parameter
from core.groups import GroupsProblem
from core.models import Model, Ridge
from core.numerics.progress import watched_by
from core.numerics.student import f_upper_tail

DECAY, LINE = "a*exp(-x/tau) + c", "a + b*x"
DOSE = "bottom + (top - bottom)/(1 + (x/EC50)^h)"
TIGHT = {"xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15, "jac": "3-point"}


def decays(groups=3, seed=0):
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), 9 + 5 * (np.arange(groups) % 3))
    x = random.uniform(0, 8, len(group))
    y = (4 + group % 3) * np.exp(-x / 2) + 1 + random.normal(0, 0.15, len(x))
    return x, y, group


def lines(seed=0, count=30):
    random = np.random.default_rng(seed)
    group, x = np.repeat(np.arange(3), count), np.tile(np.linspace(1, 10, count), 3)
    return x, 2 + 3 * group + 1.5 * x, group, np.c_[np.eye(3)[group], x], random


def plate(wells, seed):
    random = np.random.default_rng(seed)
    x = np.repeat(np.geomspace(1e-3, 100, 8), 3)
    ec50, h = 10 ** random.uniform(-2.5, 1.5, (wells, 1)), random.uniform(0.5, 3, (wells, 1))
    y = 20 + 80 / (1 + (x / ec50) ** h) + random.normal(0, 4, (wells, len(x)))
    y[0] = random.normal(100, 4, len(x))
    return np.tile(x, wells), y.ravel(), np.arange(wells).repeat(len(x))


class Reference:
    """SciPy's joint fit of DECAY. `places` has the position of each group's parameters."""

    def __init__(self, x, y, group, shared, sigma=1.0):
        count = group.max() + 1
        keys = [(n, 0 if n in shared else g) for g in range(count) for n in range(3)]
        order = list(dict.fromkeys(keys))
        self.places = np.array([order.index(key) for key in keys]).reshape(count, 3)

        def residuals(values):
            a, tau, c = values[self.places][group].T
            return (a * np.exp(-x / tau) + c - y) / sigma

        start = [(5.0, 2.0, 1.0)[n] for n, _ in order]
        self.residuals, self.found = residuals, optimize.least_squares(residuals, start, **TIGHT)
        self.rss, self.dof = 2 * self.found.cost, len(x) - len(order)
        self.covariance = np.linalg.inv(self.found.jac.T @ self.found.jac) * self.rss / self.dof

    def root_at(self, complete, place):
        """The root of the rise in RSS, over that at an end, with one value set by the others."""
        start = np.delete(self.found.x, place)
        cost = optimize.least_squares(lambda v: self.residuals(complete(v)), start, **TIGHT).cost
        return np.sqrt((2 * cost / self.rss - 1) * self.dof) / stats.t.ppf(0.975, self.dof)


@pytest.mark.parametrize("shared", [[1], [2], [0, 1], [0, 1, 2]])
@pytest.mark.parametrize("has_bars", [False, True])
def test_a_joint_fit_equals_scipys(shared, has_bars):
    x, y, group = decays()
    sigma = 0.1 * (1 + group) + 0.02 * x if has_bars else None
    share = [("a", "tau", "c")[n] for n in shared]
    result = fit(x, y, DECAY, group=group, share=share, sigma=sigma, noise="equal")
    wanted = Reference(x, y, group, shared, sigma if has_bars else 1.0)
    assert result.shared == tuple(share)
    assert result.weights == pytest.approx(wanted.found.x[wanted.places], rel=1e-6)
    errors = np.sqrt(wanted.covariance.diagonal())[wanted.places]
    assert result.std_errors == pytest.approx(errors, rel=1e-5)

    own, (a, tau, _) = result[1], result.weights[1]
    slopes = np.array([np.exp(-3 / tau), 3 * a / tau**2 * np.exp(-3 / tau), 1])
    variance = slopes @ wanted.covariance[np.ix_(*[wanted.places[1]] * 2)] @ slopes
    reach = np.ptp(own.predict_intervals([3.0]).confidence) / 2
    assert reach == pytest.approx(stats.t.ppf(0.975, wanted.dof) * variance**0.5, rel=1e-5)
    assert sum(result[name].metrics.edf for name in result) == pytest.approx(len(x) - wanted.dof)


@pytest.mark.parametrize(("groups", "tolerance"), [(3, 1e-5), (14, 3e-3)])
def test_profile_intervals_are_over_the_joint_fit(groups, tolerance):
    x, y, group = decays(groups)
    result = fit(x, y, DECAY, group=group, share=["tau"], noise="equal")
    wanted = Reference(x, y, group, [1])
    for place, ends in zip(wanted.places[1], result.intervals[1], strict=True):
        for end in ends:
            root = wanted.root_at(lambda v, p=place, e=end: np.insert(v, p, e), place)
            assert root == pytest.approx(1, abs=tolerance)
    place, tau = wanted.places[1, :2]
    for end in result[1].derive("a*tau").interval:
        root = wanted.root_at(lambda v, e=end: np.insert(v, place, e / v[tau]), place)
        assert root == pytest.approx(1, abs=tolerance)


def test_differences_equal_scipys_whatever_is_shared():
    x, y, group = decays(4)
    apart = Reference(x, y, group, [])
    for share in ([], ["c"]):
        found = fit(x, y, DECAY, group=group, share=share).differences
        assert [each.term for each in found] == ["a", "tau", "c"]
        for index, (_, f, p) in enumerate(found):
            wanted = (Reference(x, y, group, [index]).rss / apart.rss - 1) * apart.dof / 3
            assert (f, p) == pytest.approx((wanted, stats.f.sf(wanted, 3, apart.dof)), rel=1e-5)


def test_the_f_distribution():
    for case in [(1.7, 1, 19), (0.2, 5, 3), (1.1, 383, 7680), (40, 2, 900_000), (0, 2, 5)]:
        assert f_upper_tail(*case) == pytest.approx(stats.f.sf(*case), rel=1e-8)


def test_the_slopes_of_lines_are_tested_as_by_ancova():
    x, y, group, common, random = lines()
    sigma = random.uniform(0.5, 1, len(x)) * (1 + group)
    y = y + 0.2 * group * x + random.normal(0, sigma)
    full = sm.WLS(y, np.c_[common[:, :3], common[:, :3] * x[:, None]], sigma**-2).fit()
    wanted = full.compare_f_test(sm.WLS(y, common, sigma**-2).fit())[:2]
    for model in (Polynomial(1), LINE):
        found = fit(x, y, model, group=group, sigma=sigma).differences[1]
        assert found[1:] == pytest.approx(wanted, rel=1e-7)
    assert fit(x, y, Gaussian(4), group=group, lam=0).differences == []
    assert fit(x, y, Polynomial(1), group=group, lam=0.1).differences == []


def assert_same(result, reference, tolerance):
    places = [[0, 3], [1, 3], [2, 3]]
    assert result.weights == pytest.approx(reference.params[places], rel=tolerance)
    assert result.std_errors == pytest.approx(reference.bse[places], rel=tolerance)
    assert np.isfinite(result.intervals).all()


@pytest.mark.filterwarnings("ignore:The Identity link")
@pytest.mark.parametrize("noise", ["proportional", "counts"])
def test_a_joint_fit_with_noise_that_grows_equals_a_glm(noise):
    x, y, group, design, random = lines()
    y = y * random.normal(1, 0.1, len(x))
    family = (sm.families.Gamma if noise == "proportional" else sm.families.Poisson)(
        sm.families.links.Identity()
    )
    reference = sm.GLM(y, design, family).fit(scale="X2", tol=1e-13)
    result = fit(x, y, LINE, group=group, share="b", noise=noise)
    assert_same(result, reference, 1e-5)
    at = np.array([5.0])
    for name in result:
        mean = result[name].predict(at)
        sd = np.sqrt(reference.scale * family.variance(mean))
        assert result[name].uncertainty.noise_at(at[None], mean) == pytest.approx(sd, rel=1e-5)


def test_a_robust_joint_fit_equals_hubers():
    x, y, group, design, random = lines()
    y = y + random.normal(0, 0.3, len(x))
    y[[4, 50]] += 9
    result = fit(x, y, LINE, group=group, share="b", robust=True)
    assert_same(result, sm.RLM(y, design).fit(conv="coefs", tol=1e-12), 1e-5)
    assert 4 in result[0].outliers


def test_a_joint_fit_in_correlated_noise_equals_gls_and_auto_allows_for_it():
    x, y, group, design, random = lines(count=80)

    def covariance(length):
        return np.exp(-np.abs(x - x[:, None]) / length) * (group == group[:, None])

    y = y + np.linalg.cholesky(covariance(0.4)) @ random.normal(0, 0.5, len(x))
    result = fit(x, y, LINE, group=group, share="b", noise="correlated")
    length = result[0].solution.correlation_length
    assert length == pytest.approx(0.4, rel=0.5)
    assert_same(result, sm.GLS(y, design, covariance(length)).fit(), 1e-6)

    auto, inverse = fit(x, y, LINE, group=group, share="b"), np.linalg.pinv(design)
    assert_same(auto, sm.OLS(y, design).fit(), 1e-7)
    assert auto[2].noise == "correlated"
    share = auto[2].uncertainty.dof / (len(x) - 4)  # which is (1 − ρ) / (1 + ρ)
    length = (x[1] - x[0]) / np.log((1 + share) / (1 - share))
    noisy = auto[2].uncertainty.noise ** 2 * covariance(length)
    errors = np.sqrt((inverse @ noisy @ inverse.T).diagonal()[2:])
    reach = np.ptp(auto.intervals[2], axis=1) / 2 / auto[2].uncertainty.quantile(0.95)
    assert reach == pytest.approx(errors, rel=1e-6)


def test_a_joint_fit_in_varying_noise_is_weighted_by_one_function():
    x, y, group, design, random = lines(count=60)
    y = y + random.normal(0, 0.05 * np.exp(x / 3))
    result = fit(x, y, LINE, group=group, share="b", noise="varying")
    sd = result[1].uncertainty.noise_at(x[None], y)
    assert sd == pytest.approx(0.05 * np.exp(x / 3), rel=0.4)
    assert_same(result, sm.WLS(y, design, sd**-2).fit(), 1e-6)


def test_a_joint_fit_with_errors_in_x_equals_scipys():
    x, y, group = decays()

    def residuals(values):
        shifts = values[7:]
        curve = values[group] * np.exp(-(x + shifts) / values[6]) + values[3 + group]
        return np.append((curve - y) / 0.1, shifts / 0.05)

    start = np.r_[5, 5, 5, 1, 1, 1, 2, 0 * x]
    wanted = optimize.least_squares(residuals, start, **TIGHT).x[[1, 6, 4]]
    result = fit(x, y, DECAY, group=group, share="tau", sigma=0.1, sigma_x=0.05)
    assert result.weights[1] == pytest.approx(wanted, rel=1e-5)


def test_locks_bounds_and_descent_in_a_joint_fit():
    x, y, group = decays()
    options = {"group": group, "share": ["tau"], "fix": {"c": 1.0}, "noise": "equal"}
    result = fit(x, y, DECAY, bound={"tau": (0, 1.5)}, **options)
    held = fit(x, y, DECAY, group=group, fix={"c": 1.0, "tau": 1.5})
    assert result.weights == pytest.approx(held.weights)
    assert np.isnan(result.std_errors[:, 1]).all()
    assert result[0].uncertainty.dof == len(x) - 3

    exact, descended = (fit(x, y, DECAY, solver=s, **options) for s in ("exact", "adam"))
    assert exact[0].objective.names == ["a"]
    assert (descended.weights[:, 1] == exact.weights[:, 1]).all()
    assert descended.weights == pytest.approx(exact.weights, rel=1e-3)


def test_a_group_that_fails_leaves_the_others_alone():
    x, y, group = decays()
    more = np.r_[x, 1, 4, 2], np.r_[y, 4, 1.7, np.nan]
    labels = [*group, "short", "short", "empty"]
    apart = fit(*more, DECAY, group=labels)
    assert apart.weights[:3] == pytest.approx(fit(x, y, DECAY, group=group).weights)
    assert [str(each) for each in apart.results[3:]] == [
        "Its 2 points are too few for 3 parameters.",
        "There are no points to fit.",
    ]
    with pytest.raises(FitError, match="“short” has no fit"):
        apart["short"]
    joint = fit(*more, DECAY, group=labels, share="tau")
    assert joint["short"].predict([1, 4]) == pytest.approx([4, 1.7])
    assert np.isfinite(joint.std_errors[:4]).all()
    assert np.isnan(joint.weights[4]).all()
    with pytest.raises(FitError, match="No group has a fit"):
        fit([1, 2], [1, 2], DECAY, group=["a", "b"])


def test_sharing_fits_groups_none_of_which_could_be_fitted_alone():
    group = np.arange(10).repeat(2)
    x = np.random.default_rng(1).uniform(0, 6, 20)
    y = (3 + group) * np.exp(-x / 2) + 1
    result = fit(x, y, DECAY, group=group, share=["tau", "c"])
    assert result.weights[7] == pytest.approx([10, 2, 1])


def test_a_shared_parameter_that_the_own_ones_absorb_has_no_error():
    x, y, group = decays()
    result = fit(x, y, "a*k*exp(-x/tau) + c", group=group, share="k")
    assert np.isnan(result.std_errors[:, :2]).all()
    assert np.isfinite(result.std_errors[:, 2:]).all()


@pytest.mark.parametrize(
    "options", [{}, {"bound": {"bottom": (20, 50)}, "start": {"h": -1}}, {"robust": True}]
)
def test_many_groups_have_the_figures_of_fitting_each_alone(options):
    x, y, well = plate(12, seed=5)
    y[30] = np.nan
    result = fit(x, y, DOSE, group=well, **options)
    for name, intervals in zip(result, result.intervals, strict=True):
        own = well == int(name)
        alone = fit(x[own], y[own], DOSE, **options)
        assert result[name].weights == pytest.approx(alone.weights, rel=1e-5)
        assert result[name].std_errors == pytest.approx(alone.std_errors, rel=1e-4, nan_ok=True)
        assert intervals == pytest.approx(alone.intervals, rel=1e-4, nan_ok=True)
        assert (result[name].noise, result[name].fit.notices) == (alone.noise, alone.fit.notices)


def test_like_terms_come_in_one_order():
    random, x = np.random.default_rng(2), np.linspace(-8, 8, 80)
    places = [(-3, 2), (-2, 3), (-4, 1)]
    y = np.hstack([np.exp(-((x - a) ** 2)) + 2 * np.exp(-((x - b) ** 2)) for a, b in places])
    y += random.normal(0, 0.02, len(y))
    text = "a1*exp(-(x - m1)^2) + a2*exp(-(x - m2)^2)"
    result = fit(np.tile(x, 3), y, text, group=np.arange(3).repeat(80))
    assert result.weights[:, [1, 3]] == pytest.approx(np.array(places), abs=0.05)

    x = np.linspace(0, 12, 30)
    y = np.hstack([5 * (np.exp(-0.1 * x) - np.exp(-k * x)) for k in (0.8, 1.5, 2.5, 3)])
    y += random.normal(0, 0.05, len(y))
    result = fit(np.tile(x, 4), y, "a*(exp(-ke*x) - exp(-ka*x))", group=np.arange(4).repeat(30))
    assert result.weights[:, :2] == pytest.approx(np.tile([5, 0.1], (4, 1)), rel=0.1)


def problem_of(function, x, y, group, lam=0.0):
    data = Dataset.of(Points(x[None], y, group=group.astype(float)))
    names = tuple(map(str, np.unique(group)))
    return GroupsProblem(FitProblem(Model(function, penalty=Ridge(lam)), data, ("x",)), names)


def test_one_groups_minimum_does_not_trap_the_others():
    x, group = np.tile(np.linspace(0, 10, 50), 2), np.arange(2).repeat(50)
    y = np.exp(-((x - np.where(group, 8, 2)) ** 2) * 4)
    equation = Equation("a*exp(-(x - m)^2*k)", found=(("a", 1), ("m", 2), ("k", 4)))
    assert problem_of(equation, x, y, group).solve().weights[:, 1] == pytest.approx([2, 8])


def test_an_edit_refits_only_its_own_group():
    problem = problem_of(Equation(DECAY), *decays())
    edited = replace(problem.whole, data=problem.whole.data.excluding(np.array([12])))
    before, after = problem.solve(), replace(problem, whole=edited).solve()
    assert [a is b for a, b in zip(before.results, after.results, strict=True)] == [1, 0, 1]


def test_a_drag_holds_the_domain_of_its_own_group():
    problem = problem_of(Gaussian(4), *decays())
    before, data = problem.solve(), problem.whole.data
    moved = data.moved(12, Points(np.array([[20.0]]), np.ones(1)))
    dragged = replace(problem, whole=replace(problem.whole, data=moved))
    *_, during = dragged.stages(lambda: None, is_dragging=True)
    assert [each.final for each in during.results] == [True, False, True]
    assert during[1].fit.predictor.domain is before[1].fit.predictor.domain
    assert dragged.solve()[1].fit.predictor.domain.high == [20]


@pytest.mark.parametrize(
    "function", [Spline(12), Equation(DECAY), Equation(DECAY, (Parameter("tau", shared=True),))]
)
def test_large_groups_give_previews_before_the_pause(function):
    random = np.random.default_rng(0)
    x, group = random.uniform(0, 8, 10_020), np.repeat([0, 1, 2], [5000, 5000, 20])
    y = (4 + group) * np.exp(-x / 2) + random.normal(0, 0.1, len(x))
    events, fractions = [], []
    with watched_by(fractions.append):
        for result in problem_of(function, x, y, group).stages(lambda: events.append("pause")):
            assert all(isinstance(each, FitResult) for each in result.results)
            events.append(all(each.final for each in result.results))
    assert events[0] is False
    assert events[-2:] == ["pause", True]
    assert any(fractions)


def test_one_model_is_found_for_all_groups():
    x, y, well = plate(20, seed=9)
    assert fit(x, y, group=well)[3].law == "Dose–response"
    assert isinstance(fit(x, y, Spline, group=well)[3].model.function, Spline)
    x, _, group, _, random = lines(count=60)
    labels = random.logistic(size=len(x)) < x - 4 - group
    assert fit(x, labels, group=group, classify=True)[0].model.function == Polynomial(1)


def test_wrong_calls_are_refused():
    x, y, group = decays()
    for model, options, cause in [
        (DECAY, {"share": ["tau"]}, "share needs group"),
        (DECAY, {"group": group, "share": ["k"]}, "not a parameter"),
        (Polynomial(1), {"group": group, "share": ["x"]}, "need an equation"),
        (DECAY, {"group": group[1:]}, "group must have the shape"),
    ]:
        with pytest.raises(FitError, match=cause):
            fit(x, y, model, **options)
