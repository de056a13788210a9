"""No option of the command line is ignored, and every refusal names its true cause."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import quad

from app.document.generated import generated
from app.io.project_file import save_project
from tests.conftest import ROOT
from tests.support import noisy_sine

X, Y = noisy_sine()
SAMPLES = {
    "x": "s", "y": "s", "sigma": "s", "absolute-sigma": "", "range": "2 6", "exclude": "3",
    "separator": ";", "decimal": ",", "encoding": "utf-16", "header-row": "0", "date-order": "dmy",
    "sheet": "A", "table": "2", "transpose": "",
    "basis": "sigmoid", "count": "5", "width": "2", "degree": "1", "period": "3",
    "terms": "x", "lambda": "0.5", "no-bias": "", "no-scale": "", "robust": "", "noise": "varying",
    "sigma-x": "s", "offset": "1", "derive": "2*w1", "best": "",
    "classify": "", "equation": "a*x", "variable": "q", "start": "q=1", "bound": "b=7:8",
    "fix": "b=7", "solver": "adam", "learning-rate": "0.01", "steps": "2", "batch-size": "3",
    "random-start": "", "at": "2", "reach": "1", "area": "2 3", "level": "80", "plot": "b.svg",
    "dpi": "50", "report": "r.pdf",
    "json": "", "penalty": "lasso", "positive": "1", "export": "c",
    "group": "step(x-5)", "together": "", "replicates": "", "share": "a",
}  # fmt: skip
CALLS = [
    "--basis polynomial --count 2 --lambda 0.1",
    "--equation a*sin(x)+b",
    "--basis polynomial --lambda 0.1 --solver batch --steps 9",
    "--basis polynomial --lambda 0.1 --export python",
    "--basis polynomial --lambda 0.1 --plot a.svg",
]


def test_the_samples_cover_every_option(command):
    # --no-transpose matters only for series along rows, and is tested with the reader.
    offered = set(re.findall(r"--([a-z-]+)", command("--help").out))
    assert offered == {"help", "no-transpose", *SAMPLES}


@pytest.mark.parametrize("call", CALLS)
def test_each_option_changes_the_output_or_is_refused(command, table, monkeypatch, qapp, call):
    path = table(x=X, y=Y, s=X / 9)
    monkeypatch.chdir(path.parent)

    def outputs(*extra):
        outcome = command(path, *call.split(), *extra)
        figures = {figure.name: figure.read_bytes() for figure in Path().glob("*.svg")}
        figures |= {report.name: b"" for report in Path().glob("*.pdf")}
        for name in figures:
            Path(name).unlink()
        return outcome.status, outcome.out, figures

    plain = outputs()
    assert plain[0] == 0
    ignored = [
        name for name, value in SAMPLES.items() if outputs(f"--{name}", *value.split()) == plain
    ]
    assert not ignored


def test_an_equation_takes_a_solver_of_descent(fit, table):
    call = table(x=X, y=3 * np.exp(-X / 4)), "--equation", "a*exp(-x/tau)"
    record = fit(*call, "--solver", "batch")
    assert record["descent"]["stop"] == "converged"
    assert record["values"] == pytest.approx([3, 4], rel=1e-3)


def test_a_percentage_is_a_percentage(fit, table):
    assert fit(table(x=X, y=Y), "--level", "0.5%")["level"] == 0.005


def test_a_saved_equation_takes_no_switch_of_a_basis(command, tmp_path):
    project = generated("", "", {"x": X, "y": Y}).with_family("equation")
    save_project(project, tmp_path / "a.basisfit")
    for option in ("--no-scale", "--no-bias", "--lambda=1", "--sheet=A"):
        assert command(tmp_path / "a.basisfit", option).status == 2


def test_a_project_opens_from_standard_input(fit, tmp_path, monkeypatch):
    save_project(generated("", "", {"x": X, "y": Y}), path := tmp_path / "a.basisfit")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert fit("-")["values"] == fit(path)["values"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no full device")
@pytest.mark.parametrize("output", [[], ["--json"], ["--export", "weights"]])
def test_a_full_disk_is_named(table, output):
    call = [sys.executable, "-m", "app.main", "fit", table(x=X, y=Y), "--count=1", *output]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(call, stdout=full, stderr=subprocess.PIPE, text=True, cwd=ROOT)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "No space left" in done.stderr


@pytest.mark.parametrize("tiny", [1e-160, 1e-300])
@pytest.mark.parametrize("column", ["x", "y", "s"])
def test_values_too_small_to_square_are_refused_by_the_limit(command, table, tiny, column):
    columns = {"x": X, "y": Y, "s": X / 9}
    outcome = command(table(**columns | {column: columns[column] * tiny}), "--sigma=s")
    assert (outcome.status, "1e-140" in outcome.err) == (1, True)


def test_small_values_within_the_limit_give_the_same_fit(fit, table):
    usual, small = (fit(table(x=X, y=Y * unit), "--count=4") for unit in (1, 1e-130))
    assert small["r_squared"] == pytest.approx(usual["r_squared"], rel=1e-12)
    assert np.array(small["errors"]) * 1e130 == pytest.approx(usual["errors"], rel=1e-9)


@pytest.mark.parametrize(
    ("equation", "curve", "limits"),
    [
        ("a*exp(-(x-m)^2/2)", lambda x: np.exp(-((x - 4) ** 2) / 2), (-10000, 10000)),
        ("a*exp(-(x-m)^2/2)", lambda x: np.exp(-((x - 4) ** 2) / 2), (-np.inf, np.inf)),
        ("a/(1+(x-m)^2)", lambda x: 1 / (1 + (x - 4) ** 2), (-np.inf, np.inf)),
        ("a*exp(-x/t)", lambda x: np.exp(-x / 3), (np.inf, 0)),
        ("a/sqrt(x)", lambda x: x**-0.5, (0, 4)),
    ],
)
def test_an_area_over_any_range_is_scipys(fit, table, equation, curve, limits):
    area = fit(table(x=X, y=curve(X)), "--equation", equation, "--area", *limits)["area"]
    near = [np.copysign(np.inf, end) if abs(end) == 10000 else end for end in limits]
    assert area["value"] == pytest.approx(quad(curve, *near)[0], rel=1e-7)


@pytest.mark.parametrize(
    ("limits", "cause"), [((0, 20), "pole at x = 10"), ((11, "inf"), "diverges")]
)
def test_an_area_that_does_not_exist_says_why(command, table, limits, cause):
    outcome = command(table(x=X, y=1 / (X - 10)), "--equation", "a/(x-c)", "--area", *limits)
    assert (outcome.status, cause in outcome.err) == (1, True)


def test_a_basis_that_levels_off_has_no_error_beyond_the_data(fit, table):
    inside, beyond = (
        fit(table(x=X, y=Y), "--basis=gaussian", "--area", 2, end, "--at", end) for end in (6, 100)
    )
    assert inside["area"]["std_error"] > 0
    assert beyond["area"]["std_error"] is beyond["predictions"][0]["slope"]["std_error"] is None


@pytest.mark.parametrize("output", [[], ["--json"], ["--export", "weights"]])
def test_a_projects_malformed_quantity_does_not_stop_its_fit(command, tmp_path, output):
    project = generated("", "", {"x": X, "y": Y}).with_options(quantities=("?", "twice = 2*w1"))
    save_project(project, path := tmp_path / "a.basisfit")
    done = command(path, *output)
    assert done.status == 0 and "twice" in done.out
