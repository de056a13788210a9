"""`core.fit` gives the command line's numbers, and checks what it is given."""

import gc
import re
import runpy
import subprocess
import sys
import weakref

import numpy as np
import pandas as pd
import pytest

import core
from core import FitError, Gaussian, Polynomial, Spline
from tests.conftest import ROOT
from tests.support import noisy_sine

X, Y = noisy_sine()
SIGMA = 0.1 + X / 20
LABELS = np.where(Y + np.sin(40 * X) > 1.3, "yes", "no")


@pytest.mark.parametrize(
    ("model", "options", "call"),
    [
        (None, {}, ""),
        (Spline, {"robust": True}, "--best --basis spline --robust"),
        (Gaussian(count=9), {"lam": "auto", "level": 80}, "--basis gaussian --level 80"),
        (Polynomial(4), {"lam": 0.1, "scale": False}, "--count 4 --lambda 0.1 --no-scale"),
        (Polynomial(2), {"bias": False, "range": (2, 7)}, "--count 2 --no-bias --range 2 7"),
        (
            Spline(),
            {"sigma": SIGMA, "absolute_sigma": True},
            "--basis spline --sigma s --absolute-sigma",
        ),
        (
            "a*sin(w*t)+b*t",
            {"fix": {"w": 1}, "bound": {"b": (0, 0.2)}},
            "--equation a*sin(w*t)+b*t --fix w=1 --bound b=0:0.2",
        ),
        (
            Polynomial(2),
            {"solver": "adam", "steps": 40, "random_start": True},
            "--count 2 --solver adam --steps 40 --random-start",
        ),
        (
            Polynomial(1),
            {"solver": "stochastic", "steps": 9, "batch_size": 3, "learning_rate": 0.1},
            "--count 1 --solver stochastic --steps 9 --batch-size 3 --learning-rate 0.1",
        ),
        (None, {"classify": True}, "--classify --x x --y label"),
    ],
)
def test_it_gives_the_command_lines_numbers(fit, table, model, options, call):
    result = core.fit(X, LABELS if "classify" in options else Y, model, **options)
    record = fit(table(x=X, y=Y, s=SIGMA, label=LABELS), *call.split(), "--at", 3)
    assert result.weights.tolist() == record["values"]
    np.testing.assert_array_equal(result.std_errors, np.array(record["errors"], float))
    assert result.predict(3) == pytest.approx(record["predictions"][0]["y"], rel=1e-13)
    ends = [row["interval"] or [None, None] for row in record["coefficients"]]
    np.testing.assert_array_equal(result.intervals, np.array(ends, float))


def test_lists_frames_and_columns_give_the_same_fit():
    expected = core.fit(X, Y, Polynomial(2)).weights
    for x, y in ((list(X), tuple(Y)), (X[:, None], Y[:, None]), (pd.DataFrame(X), pd.Series(Y))):
        assert np.array_equal(core.fit(x, y, Polynomial(2)).weights, expected)


def test_several_inputs_are_columns():
    x = np.random.default_rng(0).normal(size=(30, 2))
    result = core.fit(x, 1 + x @ [2, 3], Polynomial(1))
    assert result.weights == pytest.approx([1, 2, 3])
    assert result.predict([1, 1]) == pytest.approx([6])
    with pytest.raises(FitError, match=r"\(points, 2\)"):
        result.predict([1, 2, 3])


@pytest.mark.parametrize(
    "y", [[0, None, 4, 6], [0, np.nan, 4, 6], np.ma.masked_equal([0, 9, 4, 6], 9)]
)
def test_a_missing_value_is_left_out_and_named(y):
    result = core.fit([0, 1, 2, 3], y, Polynomial(1))
    assert result.weights == pytest.approx([0, 2])
    assert re.match(r"Skipped 1 of 4 rows.*: 1\.", result.notices[0])


def test_dates_count_as_days():
    days = np.array(["2024-01-01", "2024-01-03"], dtype="M8[ns]")
    assert core.fit(days, [1, 5], Polynomial(1)).predict(
        np.datetime64("2024-01-02")
    ) == pytest.approx(3)


def test_a_result_is_not_changed_by_a_later_change_of_its_arrays():
    x, y = X.copy(), Y.copy()
    result = core.fit(x, y, Polynomial(1))
    x[:] = y[:] = 0
    assert np.array_equal(result.residuals.against, X)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((X, Y[:5]), {}, r"shape \(60,\)"),
        ((np.zeros((2, 2, 2)), Y), {}, "shape"),
        ((["a", "b"], [1, 2]), {}, "real numbers"),
        (([[1, 2], [3]], [1, 2]), {}, "real numbers"),
        ((X, Y * 1j), {}, "complex"),
        (([], []), {}, "no points"),
        ((X, Y * np.nan), {}, "Skipped 60"),
        ((X, Y, 3), {}, "no model"),
        ((X, Y), {"classify": True}, "two labels"),
        ((X, Y), {"lam": -1}, "lam"),
        ((X, Y), {"lam": "best"}, "lam"),
        ((X, Y), {"steps": 5}, "solver"),
        ((X, Y), {"solver": "newton"}, "solver"),
        ((X, Y), {"start": {"a": 1}}, "equation"),
        ((X, Y, "a*x"), {"lam": 1}, "equation"),
        ((X, Y, "a*x"), {"start": {"b": 1}}, "not a parameter"),
        ((X, Y, Polynomial(1)), {"solver": "batch", "learning_rate": 9}, "diverged"),
    ],
)
def test_wrong_input_is_refused_with_its_cause(arguments, options, cause):
    with pytest.raises(FitError, match=cause):
        core.fit(*arguments, **options)


def test_a_setting_must_be_of_its_kind():
    with pytest.raises(FitError, match="whole number"):
        Gaussian(count=2.5)


def test_a_discarded_result_frees_its_data_at_once():
    gc.disable()
    try:
        result = core.fit(*noisy_sine(20_000), Spline())
        base = weakref.ref(result.data.base)
        del result
        assert base() is None
    finally:
        gc.enable()


def test_the_manuals_examples_run(tmp_path):
    code = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.S
    )
    (tmp_path / "examples.py").write_text("\n".join(code), encoding="utf-8")
    names = runpy.run_path(str(tmp_path / "examples.py"))
    assert names["decay"].weights == pytest.approx([5, 2.5], abs=0.1)
    assert names["classes"].classes == ("high", "low")


def test_core_loads_nothing_but_numpy():
    script = "import sys, core; print({'app', 'PySide6', 'pyarrow', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"set()"
