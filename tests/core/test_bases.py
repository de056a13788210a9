"""What every family in the table must do, and the shapes of the built-in ones."""

import numpy as np
import pytest

from core.data.domain import Domain
from core.errors import FitError
from core.formula import evaluate, parse_formula
from core.functions.bases import FAMILIES, Fourier, Gaussian, Polynomial, Spline
from core.functions.predictor import LinearPredictor
from tests.support import BUILT_IN, family_name, noisy_sine, plain_features, ridge, sample_of

SAMPLE = sample_of(*noisy_sine())
EVERY = [family() for family in FAMILIES.values()]


@pytest.mark.parametrize("basis", EVERY, ids=family_name)
@pytest.mark.parametrize("bias", [True, False])
def test_a_family_agrees_with_itself(basis, bias):
    predictor = LinearPredictor(basis, Domain.of(SAMPLE, bias))
    assert predictor.design(SAMPLE.x).shape == (predictor.size, 60)
    assert len(set(predictor.terms)) == predictor.size
    for form in ("centred", "plain"):
        round_trip = predictor.change(form, "solve") @ predictor.change("solve", form)
        assert round_trip == pytest.approx(np.eye(predictor.size), abs=1e-10)


@pytest.mark.parametrize("basis", [*EVERY, *(Spline(9, d) for d in range(6))], ids=str)
def test_the_written_formula_is_the_curve_even_beyond_the_data(basis):
    fit = ridge(basis, SAMPLE, 1e-4)
    x = np.linspace(-3, 12, 212)
    definitions, terms, _ = fit.predictor.symbolic(fit.coefficients)
    values = {"x": x}
    for name, text in definitions:
        values[name] = evaluate(parse_formula(text), values)
    total = sum(weight * evaluate(parse_formula(text), values) for weight, text in terms)
    assert total == pytest.approx(fit.predict(x[None]), rel=1e-10, abs=1e-10, nan_ok=True)


@pytest.mark.parametrize("basis", [*BUILT_IN, *(Spline(9, d) for d in range(6))], ids=str)
def test_weights_belong_to_the_plain_features(basis):
    x = SAMPLE.x[0]
    fit = ridge(basis, SAMPLE, 1e-3)
    plain = fit.weights[0] + plain_features(basis, x, x) @ fit.weights[1:]
    assert plain == pytest.approx(fit.predict(SAMPLE.x), abs=1e-10)


@pytest.mark.parametrize(
    "basis", [f(0) for f in FAMILIES.values() if f.settings()], ids=family_name
)
def test_count_zero_is_a_constant(basis):
    assert ridge(basis, SAMPLE, None).weights == pytest.approx([SAMPLE.y.mean()])


def test_one_centre_is_the_midpoint_with_the_range_as_its_spacing():
    values = Gaussian(1, 0.5).values(np.array([[5.0, 10.0]]), Domain.of(sample_of([0, 10], [0, 0])))
    assert values[0] == pytest.approx([1, np.exp(-0.5)])


def test_a_penalised_spline_continues_a_line():
    x = np.linspace(0, 5, 30)
    fit = ridge(Spline(), sample_of(x, 2 * x + 1), 10.0)
    assert fit.predict(np.array([[-20.0, 40.0]])) == pytest.approx([-39, 81])
    assert not fit.notices


def test_two_inputs_have_every_monomial_in_order():
    domain = Domain.of(sample_of([[0, 1], [0, 1]], [0, 1]))
    assert Polynomial(3).term_names(domain)[:7] == [
        "x₁",
        "x₂",
        "x₁²",
        "x₁x₂",
        "x₂²",
        "x₁³",
        "x₁²x₂",
    ]
    assert Gaussian(4).values(np.zeros((2, 3)), domain).shape == (16, 3)


def test_a_wave_that_only_rounding_moves_gets_weight_zero():
    x = np.arange(2000.0, 2030)
    fit = ridge(Fourier(1, period=2), sample_of(x, np.cos(np.pi * x) + np.sin(x)))
    assert fit.weights[1] == 0
    assert "sin 1" in fit.notices[0]


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: Polynomial(31), "30"),
        (lambda: Gaussian(201), "200"),
        (lambda: Gaussian(5, 0.0), "width"),
        (lambda: Spline(3, 3), "above 3"),
        (lambda: Gaussian(40).check_names(("a", "b")), "1,000"),
        (lambda: Spline().check_names(("a", "b")), "one input"),
    ],
)
def test_limits_are_named(make, limit):
    with pytest.raises(FitError, match=limit):
        make()
