"""Noise, outliers, profile intervals and derived quantities on the command line."""

import json
import re

import numpy as np
import pytest

X = np.linspace(0.5, 10, 40)
NORMAL = np.random.default_rng(0).normal(size=40)


def test_auto_is_the_default_and_keeps_the_ordinary_values(table, fit):
    path = table(x=X, y=5 * X * (1 + 0.1 * NORMAL))
    auto, equal = fit(path, "--count=1"), fit(path, "--count=1", "--noise=equal")
    assert (auto["noise"], equal["noise"]) == ("proportional", "equal")
    assert (auto["values"], auto["errors"]) == (equal["values"], equal["errors"])
    assert auto["coefficients"][1]["interval"] != equal["coefficients"][1]["interval"]
    assert "--noise proportional" in auto["notices"][0]
    assert fit(path, "--count=1", "--robust") == fit(path, "--count=1", "--noise=outliers")


def test_auto_gives_two_exponentials_limits(reference_data, fit):
    equation = "--equation=A*exp(-a*x)+B*exp(-b*x)"
    record = fit(reference_data / "lab" / "Indometh.csv", "--x=time", "--y=conc", equation)
    assert record["noise"] == "proportional"
    assert all(abs(end) < 20 for row in record["coefficients"] for end in row["interval"])


def test_an_outlier_is_named_by_its_line(table, fit):
    path = table(x=X, y=np.where(np.arange(40) == 7, -999, X + 0.1 * NORMAL))
    assert fit(path, "--count=1")["outliers"] == [9]
    assert fit(path, "--count=1", "--exclude=9")["outliers"] == []


def test_an_end_that_is_never_reached_is_null(table, fit, command):
    call = (
        table(x=X, y=10 * X / (200 + X) + 0.03 * (-1) ** np.arange(40)),
        "--equation=V*x/(K+x)",
        "--derive=e = V/K",
    )
    record = fit(*call)
    assert [row["interval"][1] for row in record["coefficients"]] == [None, None]
    (derived,) = record["derived"]
    assert (derived["name"], derived["value"]) == ("e", pytest.approx(0.05, rel=0.1))
    assert derived["interval"][0] < derived["value"] < derived["interval"][1]
    assert "no upper limit" in command(*call).out
    assert command(*call, "--export=weights").out.splitlines()[-1].startswith('"e",0.0')


def test_the_report_gives_the_chi_squared_test(table, command):
    path = table(x=np.arange(10), y=np.arange(10) + 2.0 * (-1) ** np.arange(10), s=np.ones(10))
    report = command(path, "--count=1", "--sigma=s").out
    assert "χ² = 38.8 on 8 degrees of freedom, p = 5e-6" in report
    assert "Weighted R²" in report


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--sigma=s --noise=counts", "Error bars set the weights"),
        ("--sigma-x=s", "needs --sigma"),
        ("--sigma=s --sigma-x=s --robust", "error bars in x"),
        ("--robust --noise=equal", "no other noise"),
        ("--derive=2*tau", "“tau” is not a parameter"),
        ("--classify --noise=equal", "not classes"),
    ],
)
def test_options_that_conflict_are_refused(table, command, options, cause):
    outcome = command(table(x=X, y=X + NORMAL, s=X), "--count=1", *options.split())
    assert (outcome.status, cause in outcome.err) == (2, True)


def test_the_rms_error_of_a_weighted_fit_is_that_of_its_residuals(command, table):
    x = np.linspace(1, 50, 60)
    y = x**2 * (1 + np.random.default_rng(0).normal(0, 0.1, 60))
    call = table(x=x, y=y), "--equation", "a*x^2", "--noise", "proportional"
    record = json.loads(command(*call, "--json").out)
    plain = np.sqrt(np.mean((y - record["coefficients"][0]["value"] * x**2) ** 2))
    assert record["plain_rmse"] == pytest.approx(plain) and record["rmse"] < plain / 5
    assert re.search(rf"^RMS error +{plain:.3g}$", command(*call).out, re.M)


def test_the_interval_of_a_width_stops_at_zero(command, table):
    x = np.repeat(np.arange(5.0, 10), 6)
    y = np.repeat([23, 29, 59, 60, 31], 6) + np.random.default_rng(0).normal(0, 12, 30)
    call = table(x=x, y=y), "--equation", "a*lorentz(x, mu, gamma) + c", "--noise", "equal"
    width = json.loads(command(*call, "--json").out)["coefficients"][2]
    assert width["term"] == "gamma" and width["interval"][0] == 0
