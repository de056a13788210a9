"""Inputs of the kinds that break other curve fitters."""

import re

import numpy as np
import pytest

LINE = ("--basis", "polynomial", "--count", 1)
QUADRATIC = ("--basis", "polynomial", "--count", 2)


def heights(record):
    return [prediction["y"] for prediction in record["predictions"]]


def test_timestamps_as_x(table, fit):
    x = 1.7e12 + 1000 * np.arange(5)
    record = fit(table(x=x, y=np.arange(5) ** 2), *QUADRATIC, *(f"--at={value}" for value in x))
    assert heights(record) == pytest.approx([0, 1, 4, 9, 16], abs=1e-13)
    assert record["rss"] == 0
    assert record["beta"] is None


def test_far_from_zero_the_shown_equation_is_centred(table, command):
    x = np.arange(2020, 2025)
    report = command(table(x=x, y=(x - 2020) ** 2 / 3), *QUADRATIC).out
    assert "y = 1.333 + 1.886 z + 0.6667 z²\nz = (x − 2022) / 1.41421" in report


def test_missing_and_infinite_cells(table, fit):
    record = fit(table(x=[0, 1, "NaN", 3, 4], y=[1, 3, 5, 7, "inf"]), *LINE)
    assert record["values"] == pytest.approx([1, 2])
    assert (record["rows_used"], record["rows_skipped"]) == (3, 2)
    assert re.search("line 4.*line 6", record["notices"][0])


@pytest.mark.parametrize("basis", ["polynomial", "gaussian", "sigmoid", "spline", "fourier"])
@pytest.mark.parametrize(("y", "level"), [([1], 1), ([1, 2, 6], 3)])
def test_the_first_click(table, fit, basis, y, level):
    record = fit(table(x=[2] * len(y), y=y), "--basis", basis, "--at", -5, "--at", 2.2)
    assert heights(record) == pytest.approx([level, level])
    assert "slope is undetermined" in record["notices"][0]


@pytest.mark.parametrize("model", [LINE, ("--basis", "gaussian"), ("--basis", "spline"), ()])
def test_constant_y(table, fit, model):
    record = fit(table(x=[1, 2, 3], y=[0.1] * 3), *model, "--at", 1.5)
    assert heights(record) == pytest.approx([0.1], abs=1e-16)
    assert record["r_squared"] is None


@pytest.mark.parametrize("seed", range(3))
def test_unsorted_and_repeated_x(table, fit, seed):
    x, y = np.random.default_rng(seed).permutation([[2, 0, 1, 0, 2, 1], [5, 0, 2, 2, 3, 3]], axis=1)
    assert fit(table(x=x, y=y), *LINE)["values"] == [1, 1.5]


def test_separable_classes(table, fit):
    record = fit(table(x=[1, 2, 3, 4], y=[0, 0, 1, 1]), "--classify", *LINE, "--reach", 0.5)
    assert record["reaches"][0]["x"] == pytest.approx([2.5])
    assert re.search("separation.*λ > 0", record["notices"][0])
    assert record["errors"] == [None, None]


def test_byte_order_mark_and_decimal_commas(tmp_path, fit):
    (tmp_path / "a.csv").write_text("\ufeffx;y\n1;0,125\n2;1,250\n", encoding="utf-8")
    record = fit(tmp_path / "a.csv", *LINE, "--at", 1, "--at", 2)
    assert (record["x"], record["y"], heights(record)) == (["x"], "y", pytest.approx([0.125, 1.25]))


def test_error_bars(table, fit):
    points = {"x": [0, 1, 2], "y": [1, 3, 4]}
    assert fit(table(**points, s=[1, 1, 2]), "--sigma", "s", *LINE)["values"][1] == pytest.approx(
        5 / 3
    )
    record = fit(table(**points, s=[0, 1, 2]), "--sigma", "s", *LINE)
    assert record["values"] == pytest.approx([2, 1])
    assert "line 2 (σ is not positive)" in record["notices"][0]


def test_divergence_names_a_rate_that_is_stable(table, command, fit):
    call = (table(x=[1, 2, 3, 40], y=[2, 4, 6, 80]), *LINE, "--no-scale", "--solver", "batch")
    outcome = command(*call, "--learning-rate", 0.1)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    rate = re.search(r"diverged.*A rate of (\S+) is stable", outcome.err)[1]
    assert fit(*call, "--learning-rate", rate)["descent"]["stop"] == "converged"


def test_descent_reports_weights_in_the_datas_units(table, fit):
    record = fit(table(x=[10, 20, 30], y=[25, 45, 65]), *LINE, "--solver", "batch")
    assert record["values"] == pytest.approx([5, 2])


@pytest.mark.parametrize("unit", [1e-100, 1e-9, 1e30, 1e100])
@pytest.mark.parametrize("basis", ["polynomial", "gaussian", "spline", "fourier"])
def test_the_units_do_not_matter(table, fit, unit, basis):
    x = np.linspace(1, 5, 30)
    y = np.sin(x) + 0.1 * np.sin(37 * x**2)
    plain = fit(table(x=x, y=y), "--basis", basis, "--at", 2)
    scaled = fit(table(x=x * unit, y=y * unit), "--basis", basis, "--at", 2 * unit)
    assert heights(scaled)[0] / unit == pytest.approx(heights(plain)[0], rel=1e-9)
    assert scaled["r_squared"] == pytest.approx(plain["r_squared"])


@pytest.mark.parametrize("model", ["--best", "--basis=gaussian", "--basis=spline"])
@pytest.mark.parametrize(("count", "outlier"), [(20, 10), (50, 100), (200, 9999), (5000, 1e6)])
def test_one_wild_point_does_not_flatten_an_automatic_robust_fit(table, fit, model, count, outlier):
    x = np.linspace(0, 6, count)
    y = np.sin(x) + 0.05 * np.sin(np.arange(count) ** 2)
    y[count // 3] = outlier
    record = fit(table(x=x, y=y), model, "--robust", "--at=1.571", "--at=4.712")
    assert heights(record) == pytest.approx([1, -1], abs=0.12)


def test_a_large_offset_in_y_does_not_end_descent_early(table, fit):
    x = np.linspace(0, 1, 100)
    path = table(x=x, y=101_325 + np.sin(5 * x))
    exact, descended = fit(path, "--count=3"), fit(path, "--count=3", "--solver=batch")
    assert descended["r_squared"] == pytest.approx(exact["r_squared"], abs=1e-6)


def test_slow_divergence_is_divergence(table, command):
    options = "--solver=batch", "--learning-rate=1.001", "--steps=500"
    outcome = command(table(x=[1, 2, 3], y=[2, 4, 7]), *LINE, *options)
    assert (outcome.status, "0.5 is stable" in outcome.err) == (1, True)


def test_the_report_keeps_the_digits_of_large_values(table, command):
    x = 1.7e12 + 1000 * np.arange(9)
    path = table(x=x, y=101_325 + 0.01 * np.arange(9) + 1e-3 * np.sin(np.arange(9) ** 2))
    assert re.search(
        r"1700000001100 +101325\.011\d", command(path, *LINE, "--at=1700000001100").out
    )


def test_only_the_fitted_values_count_as_too_small(table, command, fit):
    x = np.linspace(-37, 37, 149)
    path = table(x=x, y=np.exp(-(x**2) / 2))
    assert fit(path, "--equation=a*exp(-x^2/b)")["values"] == pytest.approx([1, 2])
    assert "limit of 1e-140" in command(path, *LINE, "--range", 30, 37).err


@pytest.mark.parametrize("model", [LINE, ("--basis=spline",), ("--equation=a*exp(-x/b)",)])
@pytest.mark.parametrize("unit", [1e-139, 1e139])
def test_y_just_within_the_limits_gives_the_same_fit(table, fit, unit, model):
    x = np.linspace(1, 5, 30)
    y = np.exp(-x / 2) + 0.01 * np.sin(37 * x**2)
    plain, scaled = (fit(table(x=x, y=y * factor), *model) for factor in (1, unit))
    assert scaled["r_squared"] == pytest.approx(plain["r_squared"])
    assert scaled["errors"][0] / unit == pytest.approx(plain["errors"][0], rel=1e-5)
