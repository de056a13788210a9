import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from core.descent.optimisers import OPTIMISERS
from tests.conftest import ROOT
from tests.support import noisy_sine

X, Y = noisy_sine()
PROMISED = (
    "rows_used rows_skipped basis count width lambda cost rss r_squared noise_sd beta "
    "log_likelihood effective_parameters loo_rmse accuracy notices coefficients predictions"
)


def test_the_record_has_every_promised_key(table, fit):
    assert set(PROMISED.split()) <= fit(table(x=X, y=Y)).keys()


@pytest.mark.parametrize(
    ("columns", "options", "used"),
    [
        (["Y", "a", "X"], [], ("X", "Y")),
        (["a", "b", "c"], [], ("a", "b")),
        (["n", "a", "b"], [], ("a", "b")),
        (["t", "a", "b"], [], ("t", "a")),
        (["n", "a"], [], ("n", "a")),
        (["n", "a", "s"], ["--sigma=s"], ("n", "a")),
        (["a", "b", "c"], ["--y=1"], ("b", "a")),
        (["a", "b", "c"], ["--x=C", "--y=2"], ("c", "b")),
    ],
)
def test_which_columns_are_used(table, fit, columns, options, used):
    values = {name: np.arange(60) + 1 if name in "nt" else X + i for i, name in enumerate(columns)}
    record = fit(table(**values), "--count=1", *options)
    assert (*record["x"], record["y"]) == used


def test_the_report_says_which_columns_of_how_many(table, command):
    assert "x = a; y = b (2 of 3 columns)" in command(table(a=X, b=Y, c=Y)).out


def test_with_no_model_named_a_line_gets_a_line(table, fit):
    record = fit(table(x=X, y=3 * X + np.random.default_rng(2).normal(size=60)))
    assert (record["basis"], record["count"], record["lambda"]) == ("polynomial", 1, 0)


def test_a_setting_alone_names_its_family(table, fit):
    path = table(x=X, y=Y)
    named = {"--width=2": "gaussian", "--period=6": "fourier", "--degree=2": "polynomial"}
    assert {flag: fit(path, flag)["basis"] for flag in named} == named
    assert fit(path, "--best", "--basis=sigmoid")["basis"] == "sigmoid"


@pytest.mark.parametrize("solver", OPTIMISERS)
def test_each_solver_runs(table, fit, solver):
    path = table(x=X, y=Y)
    exact, record = (
        fit(path, "--count=2"),
        fit(path, "--count=2", "--solver", solver, "--steps=3000"),
    )
    assert record["cost"] == pytest.approx(
        exact["cost"], rel=0.3 if solver == "stochastic" else 1e-8
    )
    assert record["descent"]["stop"] == ("steps" if solver == "stochastic" else "converged")
    assert ("hovers" in "".join(record["notices"])) == (solver == "stochastic")


def test_an_unfinished_descent_reports_its_own_figures(table, fit):
    record = fit(
        table(x=X, y=Y), "--count=1", "--solver=batch", "--learning-rate=0.01", "--steps=3"
    )
    rss = np.sum((np.polyval(record["values"][::-1], X) - Y) ** 2)
    assert (record["rss"], record["cost"]) == pytest.approx((rss, rss / 60))
    assert (record["descent"]["steps"], record["errors"]) == (3, [None, None])


def test_classes_by_name(table, fit, command):
    labels = np.where(Y + np.cos(9 * X) > 1.3, "pass", "fail")
    record = fit(table(hours=X, result=labels), "--classify", "--count=1", "--at=1", "--at=8")
    assert record["classes"] == ["fail", "pass"]
    assert 0 < record["predictions"][0]["y"] < record["predictions"][1]["y"] < 1
    three = command(table(x=X, y=np.resize(["a", "b", "c"], 60)), "--classify")
    assert (three.status, "has 3 different values" in three.err) == (1, True)


def test_two_inputs_and_a_negative_place(table, fit):
    record = fit(table(a=X, b=Y, c=X * Y), "--x=a", "--x=b", "--y=c", "--count=2", "--at", "-1.5,2")
    assert record["predictions"][0]["y"] == pytest.approx(-3)


def test_dates_count_as_days(table, fit):
    path = table(day=["2024-01-01", "2024-01-03", "2024-01-07"], y=[0, 4, 12])
    prediction = fit(path, "--count=1", "--at", "2024-01-11")["predictions"][0]
    assert (prediction["x"], prediction["y"]) == pytest.approx((19733, 20))


def test_an_ambiguous_date_names_the_option_that_settles_it(table, command, fit):
    path = table(day=["03/04/2025", "04/04/2025", "06/04/2025"], y=[0, 1, 3])
    assert "--date-order" in command(path).err
    assert fit(path, "--count=1", "--date-order=dmy")["values"][1] == pytest.approx(1)


def test_a_range_and_excluded_lines(table, fit):
    path = table(x=[-3, -2, -1, 0, 1, 2], y=[50, -4, 99, 0, 2, 70])
    record = fit(path, "--count=1", "--range", "-2.5", "1", "--exclude=4", "--area", "-1", "0")
    assert (record["values"], record["rows_used"]) == ([0, 2], 3)
    assert record["area"]["value"] == pytest.approx(-1)


def test_an_equation_with_a_bound_and_a_lock(table, fit):
    path = table(t=X, y=4 * np.exp(-X / 2) + 1 + 0.01 * np.sin(50 * X))
    assert fit(path, "--equation", "a*exp(-t/tau)+c")["values"] == pytest.approx(
        [4, 2, 1], rel=0.02
    )
    record = fit(path, "--equation=a*exp(-t/tau)+c", "--fix=c=1", "--bound=tau=2.5:inf")
    assert (record["values"][1:], record["errors"][1:]) == ([2.5, 1], [None, None])
    assert "bound" in "".join(record["notices"])


def test_points_outside_a_formulas_domain_are_named(table, fit):
    record = fit(table(x=[-1, 0, 1, 2, 4], y=[9, 9, 0, 1, 2]), "--terms=log(x)")
    assert record["values"] == pytest.approx([0, 1 / np.log(2)])
    assert (record["rows_skipped"], "x = -1; 0" in record["notices"][0]) == (2, True)


def test_it_carries_on_past_a_bad_file(table, command, tmp_path):
    good = table(x=X, y=Y)
    outcome = command(good, tmp_path / "absent.csv", good, "--json")
    assert [json.loads(line)["rows_used"] for line in outcome.out.splitlines()] == [60, 60]
    assert (outcome.status, outcome.err.count("\n"), "absent.csv" in outcome.err) == (1, 1, True)


def test_standard_input(fit, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 2\n2 4\n3 6\n")))
    assert fit("-", "--count=1")["values"] == [0, 2]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--count=31"], 2, "30"),
        (["--basis=gaussian", "--count=201"], 2, "200"),
        (["--basis=fourier", "--width=1"], 2, "takes no --width"),
        (["--lambda", "-1"], 2, "from 0"),
        (["--learning-rate=nan"], 2, "above 0"),
        (["--at=soon"], 2, "not a number"),
        (["--at=1,2"], 2, "2 values"),
        (["--terms=x+"], 2, "error"),
        (["--equation=a*x", "--count=2"], 2, "whole model"),
        (["--equation=a*x", "--bound=a=3"], 2, "a=0:inf"),
        (["--equation=a*x", "--fix=b=3"], 2, "They are: a"),
        (["--equation=a*x", "--bound=a=4:3"], 2, "lower bound"),
        (["--steps=5"], 2, "needs a --solver"),
        (["--equation=a*epx(x)"], 2, "Did you mean exp?"),
        (["--equation=A e^(-kt)"], 2, "Write k*t"),
        (["--plot=figure.bmp"], 2, ".png"),
        (["--json", "--export=c"], 2, "not allowed"),
        (["--x=speed"], 1, "The columns are: x, y"),
        (["--range", "100", "200"], 1, "no points"),
    ],
)
def test_trouble_has_a_cause_and_a_status(table, command, options, status, cause):
    outcome = command(table(x=X, y=Y), *options)
    assert (outcome.status, outcome.out) == (status, "")
    assert cause in outcome.err
    assert "Unexpected" not in outcome.err


@pytest.mark.parametrize("seed", range(60))
def test_odd_data_with_odd_settings_never_give_an_unexpected_error(table, command, seed):
    random = np.random.default_rng(seed)
    count = random.choice([1, 2, 3, 11, 40])
    pool = [0.0, 1.0, 1.0, -2.5, 1e-300, 1e30, 1e200, 1.7e12, *random.normal(size=seed % 9)]
    path = table(**{name: random.choice(pool, count) for name in ("x", "y", "s")})
    models = ["--best", "--count=30", "--count=0", "--width=0.01", "--period=1", "--terms=1/x,x"]
    models += ["--basis=spline", "--basis=sigmoid", "--equation=a*x^b"]
    switches = [
        "--no-bias",
        "--no-scale",
        "--robust",
        "--sigma=s",
        "--lambda=auto",
        "--solver=adam",
    ]
    options = [random.choice(models), *random.choice(switches, seed % 3)]
    options += ["--steps=50"] if "--solver=adam" in options else []
    for output in (["--json", "--at=3"], ["--at=3"], ["--export=python"]):
        outcome = command(path, *options, *output)
        assert "Unexpected" not in outcome.err
        assert not {"nan", "NaN", "inf"} & set(outcome.out.replace(",", " ").split())


def process(*arguments, **environment):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    kept = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, cwd=ROOT, env=kept | environment, text=True)


def test_fitting_does_not_load_qt(table):
    outcome = process("-X", "importtime", "-m", "app.main", "fit", table(x=X, y=Y))
    assert outcome.returncode == 0
    assert "PySide6" not in outcome.stderr


def test_a_figure_needs_no_display(table, tmp_path):
    outcome = process("-m", "app.main", "fit", table(x=X, y=Y), "--plot", tmp_path / "f.png")
    assert (outcome.returncode, outcome.stderr) == (0, "")
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("environment", [{}, {"QT_QPA_PLATFORM": "xcb"}])
def test_with_no_display_the_window_says_so_in_a_sentence(environment):
    outcome = process("-m", "app.main", **environment)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (1, 1)
    assert "display" in outcome.stderr
