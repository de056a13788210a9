"""`core` beside its peers, features included. Peers may use every core; BasisFit uses one."""

import time
from functools import partial
from itertools import product

import numpy as np
from scipy.interpolate import BSpline, make_lsq_spline
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.common import SIZES, SPREADS, milliseconds, noisy_curve, noisy_rings, table
from core.data.compression import compress
from core.data.dataset import Dataset
from core.data.domain import Domain
from core.data.points import Points
from core.descent.linear import SquaredError
from core.descent.optimisers import Batch
from core.descent.problem import DescentProblem
from core.fitting import FitProblem
from core.functions.bases import Fourier, Gaussian, Polynomial, Sigmoid, Spline
from core.functions.predictor import LinearPredictor
from core.models import Auto, Model, penalties
from core.solvers.logistic import sigmoid, solve_logistic
from core.solvers.reduction import reduce_problem
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling

MILLION = 1_000_000
BASES = [Polynomial(25), Gaussian(25), Sigmoid(25), Spline(25), Fourier(12)]


def summarised(data, basis):
    compression = compress(data.base_rows)
    domain = Domain.of(compression.sample(data), extent=compression.extent)
    sample = compression.refined_for(basis.panel_limits(domain)).sample(data)
    return Scaling(reduce_problem(LinearPredictor(basis, domain), sample), on=True)


def ours(work, repeats=5):
    with threadpool_limits(1):
        return milliseconds(work, repeats)


def in_turn(own, *peers):
    """Their medians. They take turns, so that a busy moment hits them all."""
    rounds = [[ours(own, 1), *(milliseconds(peer, 1) for peer in peers)] for _ in range(5)]
    return np.median(rounds, axis=0).tolist()


def knots_for(x):
    return x.min() + np.ptp(x) * (1 + 1e-12) / 22 * np.arange(-3, 26)


def features(basis, x):
    low, length = x.min(), np.ptp(x)
    if isinstance(basis, Polynomial):
        return np.polynomial.chebyshev.chebvander(2 * (x - low) / length - 1, 25)[:, 1:]
    if isinstance(basis, Spline):
        return BSpline.design_matrix(x, knots_for(x), 3, extrapolate=True)
    if isinstance(basis, Fourier):
        angles = np.outer(np.pi * x / length, np.arange(1, 13))
        return np.hstack([np.sin(angles), np.cos(angles)])
    u = (x[:, None] - np.linspace(low, low + length, 25)) / (basis.width * length / 24)
    return np.exp(-0.5 * u * u) if isinstance(basis, Gaussian) else 1 / (1 + np.exp(-u))


def peers_of(basis, x, y):
    def scipy_spline():
        order = np.argsort(x)
        return make_lsq_spline(x[order], y[order], knots_for(x), 3, method="qr")

    peers = {"Ridge": lambda: Ridge(1.0).fit(features(basis, x), y)}
    if isinstance(basis, Spline):
        peers["make_lsq_spline"] = scipy_spline
    else:
        peers["lstsq"] = lambda: np.linalg.lstsq(features(basis, x), y)
    if isinstance(basis, Polynomial):
        peers["Polynomial.fit"] = lambda: np.polynomial.Polynomial.fit(x, y, 25, full=True)
    return peers


def curves():
    for spread in SPREADS:
        x, y = noisy_curve(MILLION, spread)
        data = Dataset.of(Points(x[None], y))
        for basis in BASES:

            def fit(data, basis=basis):
                return solve_ridge(summarised(data, basis), 2e-6)

            peers = peers_of(basis, x, y)
            first, *times = in_turn(lambda: fit(Dataset.of(data.base.points)), *peers.values())  # noqa: B023
            peer, name = min(zip(times, peers, strict=True))
            refit = ours(partial(fit, data), 21)
            yield [
                f"{basis.label}, {spread}",
                f"{peer:.0f} ({name})",
                f"{first:.0f}",
                f"{peer / first:.1f}×",
                f"{refit:.2f}",
                f"{peer / refit:.0f}×",
            ]


def for_the_window(basis, data):
    """As far as the first result with metrics, which is what a gesture waits for, and its bands."""
    problem = FitProblem(Model(basis, Auto(), penalties.Ridge(None)), data, ("x",))
    result = next(each for each in problem.stages(lambda: None) if each.metrics)
    result.predict_intervals(np.linspace(0, 10, 1000))


def new_counts():
    """Each count is new to the data, so that no compression for it is cached."""
    for size in SIZES:
        times = {(family, most): [] for family in (Gaussian, Spline) for most in (25, 200)}
        for seed, spread in enumerate(SPREADS * 2):
            x, y = noisy_curve(size, spread, seed)
            data = Dataset.of(Points(x[None], y))
            for_the_window(Gaussian(9), data)
            for less, (family, most) in product(range(3), times):
                work = partial(for_the_window, family(most - less), data)
                times[family, most].append(ours(work, 1))
        yield [f"{size:,}", *(f"{np.median(each):.1f}" for each in times.values())]


def descent_steps():
    for count in (100, MILLION):
        x, y = noisy_curve(count)
        scaling = summarised(Dataset.of(Points(x[None], y)), Gaussian(25))
        problem = DescentProblem(
            SquaredError(solve_ridge(scaling, 1e-6), lambda: None, scaling), Batch()
        )
        start, began = problem.state(), time.perf_counter()
        steps = problem.advance(start, 50_000).last.step
        step = (time.perf_counter() - began) / steps * 1e6
        design, weights = np.column_stack([np.ones(count), features(Gaussian(25), x)]), np.zeros(26)
        plain = 1000 * milliseconds(lambda: design.T @ (design @ weights - y), 9)  # noqa: B023
        yield [f"{count:,}", f"{step:.1f}", f"{plain:,.1f}", f"{plain / step:,.0f}×"]


def classes():
    """Each of scikit-learn's solvers gets the loosest tolerance that comes within 1e-6."""
    x, y = noisy_rings(100_000)
    lam = 1e-4

    def fit():
        sample = Points(x, y).sample()
        reduction = reduce_problem(LinearPredictor(Polynomial(6), Domain.of(sample)), sample)
        return solve_logistic(Scaling(reduction, on=True), sample, lam)

    exact = sigmoid(fit().predict(x))
    for solver in ("newton-cholesky", "newton-cg", "lbfgs"):
        for tolerance in 10.0 ** -np.arange(4, 13):
            regression = LogisticRegression(
                alpha=len(y) * lam, solver=solver, tol=tolerance, max_iter=9999
            )
            steps = StandardScaler(), PolynomialFeatures(6, include_bias=False), StandardScaler()
            peer = make_pipeline(*steps, regression)
            if np.abs(peer.fit(x.T, y).predict_proba(x.T)[:, 1] - exact).max() < 1e-6:
                own, taken = in_turn(fit, partial(peer.fit, x.T, y))
                yield [solver, f"{taken:.0f}", f"{own:.0f}", f"{taken / own:.1f}×"]
                break
        else:
            yield [solver, "never within 1e-6", "", ""]


def run() -> str:
    header = ["family, x", "fastest peer", "first fit", "faster", "refit", "faster"]
    return "\n\n".join(
        [
            "A million unsorted points, 25 functions, in ms.",
            table(header, curves()),
            "A new count, with automatic λ and noise, metrics and bands, in ms.",
            table(["points", "25 Gaussians", "200", "25 splines", "200"], new_counts()),
            "One batch step with 25 features, in µs.",
            table(["points", "BasisFit", "numpy on the design matrix", "faster"], descent_steps()),
            "Two classes, 100,000 points, degree 6, in ms.",
            table(["solver", "its time", "BasisFit", "faster"], classes()),
        ]
    )


if __name__ == "__main__":
    print(run())
