"""`--penalty` and `--positive`, and their places in scripts, reports and projects."""

import runpy

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import core
from app.document.default_columns import class_roles, first_roles
from app.document.model_spec import ModelSpec
from app.document.project import Project
from app.document.table import ReadOptions
from app.io.opening import read_source
from app.io.project_file import save_project

RANDOM = np.random.default_rng(5)
X = np.linspace(1, 9, 60)
Y = 5 * np.exp(-X / 3) + RANDOM.normal(0, 0.1, 60)
KIND = np.array(["Ash", "birch", "cedar"])[np.arange(60) % 3]
A, B = RANDOM.normal(size=(2, 60)) + np.array([KIND == "birch", KIND == "Ash"])
LINE = "--count", 1, "--lambda", 0.01


@pytest.mark.parametrize("named", [True, False])
def test_the_command_gives_a_scripts_numbers(fit, table, named):
    record = fit(table(x=X, y=Y), "--penalty=lasso", *["--count=7"] * named)
    result = core.fit(X, Y, core.Polynomial(7) if named else None, penalty="lasso")
    assert (record["penalty"], record["law"], record["removed"]) == ("lasso", None, result.removed)
    assert record["lambda"] == result.lam > 0
    assert record["values"] == pytest.approx(result.weights)
    assert set(record["errors"]) == {None}


def test_the_report_names_the_penalty_and_what_it_removed(command, table):
    call = table(x=X, y=Y), "--basis=gaussian", "--lambda=0.2"
    report = command(*call, "--penalty=lasso", "--at=3", "--reach=2", "--area", 2, 4).out
    assert "lasso λ = 0.2" in report and "Removed: φ" in report and "nan" not in report
    assert report.count("no standard errors") == 1
    assert "ridge λ = 0.2" in command(*call).out


@pytest.mark.parametrize("basis", ["polynomial", "gaussian", "spline", "fourier"])
def test_exported_code_has_only_the_terms_that_remain(command, fit, table, tmp_path, basis):
    call = table(x=X, y=Y), "--basis", basis, "--count=8", "--penalty=lasso", "--lambda=0.1"
    code, record = command(*call, "--export=python").out, fit(*call, "--at=4.2")
    (tmp_path / "model.py").write_text(code, encoding="utf-8")
    names = runpy.run_path(str(tmp_path / "model.py"))
    assert "lasso lambda = 0.1" in code
    assert names["predict"](4.2) == pytest.approx(record["predictions"][0]["y"], rel=1e-11)
    terms = code.count("y += ") + code.count("y -= ")
    terms -= 2 if basis == "spline" else 0  # its straight ends
    assert terms == len(record["values"]) - len(record["removed"]) < len(record["values"])


def test_an_equation_takes_no_penalty(command, table):
    assert command(table(x=X, y=Y), "--equation=a*x", "--penalty=lasso").status == 2


@pytest.mark.parametrize("typed", ["birch", " BIRCH "])
def test_one_label_is_fitted_against_the_rest(fit, table, typed):
    record = fit(table(a=A, b=B, kind=KIND), "--positive", typed, *LINE)
    x = np.column_stack([A, B])
    peer = LogisticRegression(alpha=0.6, tol=1e-12).fit(x / x.std(axis=0), KIND == "birch")
    assert record["classes"] == ["the rest", "birch"]
    assert record["values"][1:] == pytest.approx(peer.coef_[0] / x.std(axis=0), rel=1e-5)
    result = core.fit(x, KIND, core.Polynomial(1), positive=typed, lam=0.01)
    assert result.classes == ("the rest", "birch")
    assert result.weights == pytest.approx(record["values"])


def test_labels_may_be_numbers(fit, table):
    path = table(a=A, b=B, kind=np.arange(60) % 3)
    record = fit(path, "--positive", "1.0", *LINE)
    assert record["classes"] == ["the rest", "1"]
    assert record["values"] == fit(table(a=A, b=B, kind=KIND), "--positive=birch", *LINE)["values"]


def test_of_two_labels_either_may_be_class_one(fit, table):
    path = table(a=A, kind=np.where(KIND == "birch", "yes", "no"))
    usual, turned = fit(path, "--classify", *LINE), fit(path, "--positive=no", *LINE)
    assert turned["classes"] == ["yes", "no"]
    assert turned["values"] == pytest.approx(-np.array(usual["values"]))


def test_an_unknown_or_missing_label_is_refused(command, table):
    path = table(a=A, b=B, kind=KIND)
    unknown, missing = command(path, "--positive=oak"), command(path, "--classify")
    assert (unknown.status, "Ash, birch, cedar" in unknown.err) == (1, True)
    assert (missing.status, "--positive" in missing.err) == (1, True)
    with pytest.raises(core.FitError, match="Ash, birch, cedar"):
        core.fit(A, KIND, positive="oak")


def test_a_project_keeps_both(fit, table, tmp_path):
    path = table(a=A, b=B, kind=KIND)
    source = read_source(path, ReadOptions())
    project = Project.of(source, class_roles(source.table), spec=ModelSpec(core.Polynomial(2), 0.1))
    save_project(project.with_penalty("lasso"), saved := tmp_path / "a.basisfit")
    call = "--count=2", "--penalty=lasso", "--lambda=0.1"
    assert fit(saved)["values"] == fit(path, "--positive=ash", *call)["values"]
    assert fit(saved, "--positive=cedar")["classes"] == ["the rest", "cedar"]


@pytest.mark.parametrize(("name", "classes"), [("Species", True), ("site", False)])
def test_only_a_column_named_as_classes_opens_as_them(table, name, classes):
    source = read_source(table(a=A, b=B, c=Y, **{name: KIND}), ReadOptions())
    assert first_roles(source.table).classes == classes
