"""Which columns a table opens on, and columns that are formulas."""

import numpy as np
import pytest

from app.document.columns import Roles
from app.document.default_columns import first_roles
from app.document.project import Project
from app.document.table import ReadOptions
from app.io.opening import read_source
from app.io.project_file import save_project

RANDOM = np.random.default_rng(3)
N = np.arange(1, 21)
MEASURED = 5 + np.sin(N / 4) + RANDOM.normal(0, 0.1, 20)
OTHER, BARS = RANDOM.normal(9, 1, 20), RANDOM.uniform(0.05, 0.2, 20)
LINE = "--count", 1


def chosen(path):
    source = read_source(path, ReadOptions())
    project = Project.of(source, first_roles(source.table))
    columns = *project.x_columns, project.y_column, *project.error_bar_columns
    return " | ".join(column.name for column in columns)


@pytest.mark.parametrize(
    ("file", "wanted"),
    [
        ("real/co2_mm_mlo.csv", "decimal date | average"),
        ("lab/DNase.csv", "conc | density"),
        ("lab/Indometh.csv", "time | conc"),
        ("lab/Theoph.csv", "Time | conc"),
        ("lab/ryegrass.csv", "conc | rootl"),
        ("lab/pearson_york.csv", "x | y | sy"),
        ("nist-linear/Longley.dat", "x1 | y"),
    ],
)
def test_real_tables(reference_data, file, wanted):
    assert chosen(reference_data / file) == wanted


@pytest.mark.parametrize(
    ("columns", "wanted"),
    [
        ({"dose": N, "response": MEASURED, "sd": BARS}, "dose | response | sd"),
        ({"a": N, "b": MEASURED, "Std. error": BARS}, "a | b | Std. error"),
        ({"t": N, "v": MEASURED, "w": OTHER, "dv": BARS}, "t | v | dv"),
        ({"t": N, "v_sem": BARS, "v": MEASURED}, "t | v | v_sem"),
        ({"t": N, "v": MEASURED, "sd": BARS * (N > 1)}, "t | v"),
        ({"t": N, "v (V)": MEASURED, "error (%)": BARS}, "t | v (V)"),
        ({"epoch": N, "train error": BARS, "test error": OTHER}, "epoch | train error"),
        ({"epoch": N, "error": BARS}, "epoch | error"),
        ({"Segment": N * 0, "E": N * 0, "Frequency": N * 10, "Z": 520 - 20 * N}, "Frequency | Z"),
        ({"No": 10 * N - 9, "Time [s]": N / 10, "Force": MEASURED}, "Time [s] | Force"),
        ({"Cycle": N, "Time [s]": N * 600, "A1": MEASURED}, "Time [s] | A1"),
        ({"Cycle": N, "a": OTHER, "b": MEASURED}, "Cycle | a"),
        ({"i": N, "a": OTHER, "b": MEASURED}, "a | b"),
        ({"i": N, "b": MEASURED}, "i | b"),
        ({"t": N, "b": N * 0}, "t | b"),
        ({"Time (s)": N * 60, "Time (min)": N, "b": MEASURED}, "Time (s) | b"),
        ({"conc": 2.0**N, "logconc": N * np.log10(2), "b": MEASURED}, "conc | b"),
        ({"a": MEASURED, "b": (N - 1) // 4 * 2.5}, "b | a"),
        ({"Temperature": N * 5, "Time": 100 / N}, "Temperature | Time"),
        ({"id": N, "hours": N * 2, "cell number": N**2}, "hours | cell number"),
        ({"Year": 2000 + N // 12, "Month": N % 12 + 1, "b": MEASURED}, "date | b"),
    ],
)
def test_columns_go_by_name_and_layout(table, columns, wanted):
    assert chosen(table(**columns)) == wanted


def test_the_choice_does_not_depend_on_which_pair_fits(table):
    assert chosen(table(t=N, a=OTHER, b=np.sin(N))) == chosen(table(t=N, a=np.sin(N), b=OTHER))


def test_default_error_bars_can_be_turned_off(fit, table):
    path = table(dose=N, response=MEASURED, sd=BARS)
    assert fit(path, *LINE)["values"] == fit(path, *LINE, "--y=2", "--sigma=sd")["values"]
    for option in ("--sigma=none", "--y=response", "--noise=counts"):
        assert fit(path, *LINE, option)["sigma"] is None


def test_an_export_states_a_choice_among_spare_columns(command, table):
    path = table(No=N, t=N / 2, v=MEASURED)
    assert "x = t; y = v" in command(path, *LINE, "--export=python").err
    assert not command(path, *LINE, "--x=t", "--y=v", "--export=python").err


def test_formulas_make_an_arrhenius_plot(fit, table):
    heat = 280.0 + 5 * N
    path = table(**{"T (K)": heat, "k.obs": 1e6 * np.exp(-5000 / heat)})
    record = fit(path, "--x=1/T", "--y=log(k.obs)", "--sigma=0.1 + 0*row", *LINE)
    assert (record["x"], record["y"]) == (["1/T"], "log(k.obs)")
    assert record["values"] == pytest.approx([np.log(1e6), -5000])


def test_the_row_number_counts_from_one(fit, table):
    assert fit(table(v=3 * N), "--x=row/2", *LINE)["values"] == pytest.approx([0, 6], abs=1e-12)


def test_parts_make_a_date_and_an_impossible_one_is_skipped(fit, table):
    path = table(Year=[2024] * 4, Month=[2, 2, 2, 3], Day=[28, 29, 30, 1], v=[1, 2, 9, 3])
    record = fit(path, *LINE, "--at=2024-03-02")
    assert (record["rows_skipped"], record["predictions"][0]["y"]) == (1, pytest.approx(4))


def test_a_row_outside_a_formulas_domain_is_named(fit, table):
    record = fit(table(x=N, y=N - 1.0), "--y=log(y)", *LINE)
    assert record["rows_skipped"] == 1 and "line 2 (log(y) is infinite)" in record["notices"][0]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("1/T", "no column “T”"),
        ("my column", "no column “my column”"),
        ("7", "no column “7”"),
        ("log(t", "nor a formula"),
        ("2*kind", "holds text"),
        ("date(t)", "a year and a month"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(command, table, formula, cause):
    outcome = command(table(t=N, v=MEASURED, kind=["a", "b"] * 10), "--x", formula)
    assert outcome.status == 1 and cause in outcome.err


def test_a_project_keeps_its_formulas(fit, table, tmp_path):
    source = read_source(table(t=N, v=MEASURED), ReadOptions())
    project = Project.of(source, Roles(("1/t",), "v^2", "v/10"))
    save_project(project, tmp_path / "a.basisfit")
    record = fit(tmp_path / "a.basisfit", *LINE)
    assert (record["x"], record["y"], record["sigma"]) == (["1/t"], "v^2", "v/10")
    assert record["values"] == pytest.approx(
        np.polyfit(1 / N, MEASURED**2, 1, w=1 / MEASURED)[::-1]
    )
