import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from core.data.domain import Domain
from core.data.points import Points
from core.formula import FormulaError, evaluate, parse_formula
from core.functions.bases import Custom
from core.functions.predictor import LinearPredictor
from core.inference.uncertainty import curve_uncertainty
from core.solvers.reduction import reduce_problem
from core.solvers.ridge import solve_ridge
from core.solvers.scaling import Scaling

X = np.linspace(0.5, 9, 60)
Y = 2 / X + np.log(X) + np.random.default_rng(0).normal(0, 0.1, 60)
TERMS, COLUMNS = "1/x, ln(x), sin(2πx)", np.c_[1 / X, np.log(X), np.sin(2 * np.pi * X)]


def fitted(terms, x, y, lam=0.0, bias=True, names=()):
    sample = Points(np.atleast_2d(x), y).sample()
    predictor = LinearPredictor(Custom(terms), Domain.of(sample, bias, names))
    return solve_ridge(Scaling(reduce_problem(predictor, sample), True), lam), sample


@pytest.mark.parametrize("bias", [True, False])
def test_agrees_with_statsmodels(bias):
    fit, sample = fitted(TERMS, X, Y, bias=bias)
    reference = sm.OLS(Y, sm.add_constant(COLUMNS) if bias else COLUMNS).fit()
    assert fit.weights == pytest.approx(reference.params, rel=1e-11)
    assert curve_uncertainty(fit, sample).errors(fit) == pytest.approx(reference.bse, rel=1e-11)


def test_lambda_penalises_the_scaled_terms():
    scaled = StandardScaler().fit_transform(COLUMNS)
    reference = Ridge(alpha=60 * 0.3 / 2).fit(scaled, Y).predict(scaled)
    assert fitted(TERMS, X, Y, lam=0.3)[0].predict(X[None]) == pytest.approx(reference)


@pytest.mark.parametrize("first", [0, 2000])
@pytest.mark.parametrize("term", ["sin(2*pi*x)", "cos(2*pi*x)", "sin(pi*(x + 1e6))"])
def test_a_term_that_only_rounding_moves_gets_no_weight(first, term):
    fit, _ = fitted(f"x, {term}", first + np.arange(60.0), Y)
    assert fit.weights[1:] == pytest.approx([np.polyfit(np.arange(60), Y, 1)[0], 0], abs=1e-12)
    assert fit.notices == (f"Constant on these points, and so given weight 0: {term}.",)


def test_a_wave_that_the_probe_misses_is_still_fitted():
    x = 2000 + np.arange(2001) / 4
    fit, _ = fitted("x, sin(2*pi*x)", x, 0.5 * x + 3 * np.sin(2 * np.pi * x))
    assert fit.weights[1:] == pytest.approx([0.5, 3])


def test_terms_of_very_different_sizes():
    x = X * 1e9
    fit, _ = fitted("1/x, x^3", x, 1 + 2e9 / x + 3e-27 * x**3)
    assert fit.weights == pytest.approx([1, 2e9, 3e-27], rel=1e-9, abs=0)


def test_columns_by_name_are_written_as_x1_and_x2():
    x = np.array([X, np.cos(X)])
    fit, _ = fitted("time*x2, decimal_date + e", x, Y, names=("time (s)", "decimal date"))
    terms = fit.predictor.symbolic(fit.coefficients).terms
    total = sum(w * evaluate(parse_formula(term), {"x1": x[0], "x2": x[1]}) for w, term in terms)
    assert total == pytest.approx(fit.predict(x))
    assert fit.predictor.terms == ["bias", "time*x2", "decimal_date + e"]


def test_the_domain():
    x = np.array([[-1.0, 0, 1, 2]])
    assert Custom("log(x), 1/(x - 1)").defined(x, ("x",)).tolist() == [False, False, False, True]
    assert np.isnan(fitted(TERMS, X, Y)[0].predict(x)[:2]).all()


def test_bad_terms_are_marked():
    with pytest.raises(FormulaError, match="never closed"):
        Custom("x, sin(x")
    with pytest.raises(FormulaError, match="tau is not an input") as caught:
        Custom("x, exp(x/tau)").check_names(("time",))
    assert (caught.value.start, caught.value.end) == (9, 12)
