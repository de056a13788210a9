"""Groups on the command line: from a column, from several y columns, and from several files."""

import csv
import io
import json

import numpy as np
import pytest

from core.data.dataset import Dataset, used_rows
from core.data.groups import split
from core.data.points import Points

RANDOM = np.random.default_rng(2)
X = np.linspace(1, 9, 14)
A, B = (slope * X + 1 + RANDOM.normal(0, 0.2, 14) for slope in (2, 3))
LONG = {"x": np.repeat(X, 2), "y": np.c_[B, A].ravel(), "arm": ["treated", "control"] * 14}
MODELS = [
    "--count 2",
    "--basis spline --count 5 --lambda auto",
    "--basis gaussian --penalty lasso --lambda 0.01",
    "--equation a*x^b --noise proportional",
    "--count 1 --noise outliers",
    "--count 1 --solver batch --steps 3",
]


@pytest.fixture
def groups(command):
    def run(*arguments):
        outcome = command(*arguments, "--json")
        assert outcome.status == 0, outcome.err
        return {each["name"]: each for each in json.loads(outcome.out)["groups"]}

    return run


def values(group):
    return [row["value"] for row in group["coefficients"]]


@pytest.mark.parametrize("model", MODELS)
def test_each_way_of_grouping_gives_each_groups_own_fit(groups, fit, table, model):
    call = *model.split(), "--at=4"
    files = table("b.csv", x=X, y=B), table("a.csv", x=X, y=A)
    alone = [fit(path, *call) for path in files]
    ways = (
        ((table(**LONG), "--group=arm"), ["treated", "control"]),
        ((table("wide.csv", x=X, a=A, b=B), "--y=b", "--y=a"), ["b", "a"]),
        ((*files, "--together"), ["b.csv", "a.csv"]),
    )
    for arguments, names in ways:
        found = groups(*arguments, *call)
        assert list(found) == names
        for group, wanted in zip(found.values(), alone, strict=True):
            assert values(group) == pytest.approx(wanted["values"], rel=1e-6, abs=1e-9)
            assert group["predictions"][0]["y"] == pytest.approx(wanted["predictions"][0]["y"])


def test_replicates_are_pooled_and_a_gap_is_named_by_its_line(fit, table):
    path = table(x=X, a=A, b=[*B[:-1], ""])
    record = fit(path, "--y=a", "--y=b", "--replicates", "--count=1")
    assert record["values"] == pytest.approx(np.polyfit([*X, *X[:-1]], [*A, *B[:-1]], 1)[::-1])
    assert "line 15 (no number for b)" in record["notices"][0]


def test_a_group_that_fails_leaves_the_others_alone(groups, table):
    found = groups(table(x=X, a=A, b=[""] * 14, c=B), "--y=2", "--y=3", "--y=4", "--count=1")
    assert "no points" in found["b"]["error"] and not found["b"]["coefficients"]
    assert values(found["c"]) == pytest.approx(np.polyfit(X, B, 1)[::-1])


def test_exclusions_and_outliers_go_by_the_lines_of_the_file(groups, table):
    path = table(**LONG | {"y": LONG["y"] + 30 * (np.arange(28) == 9)})
    assert groups(path, "--group=arm", "--count=1")["control"]["outliers"] == [11]
    found = groups(path, "--group=arm", "--count=1", "--exclude=11")
    assert [each["rows_used"] for each in found.values()] == [14, 13]


def test_many_files_export_as_one_table(command, table, tmp_path):
    files = table("=b.csv", x=X, y=B), table("a.csv", y=A, x=X), tmp_path / "absent.csv"
    outcome = command(*files, "--equation=m*x + c", "--export=weights")
    rows = list(csv.DictReader(io.StringIO(outcome.out.lstrip("\ufeff"))))
    assert [row["group"] for row in rows] == ["'=b.csv", "a.csv"]
    assert float(rows[1]["m"]) == pytest.approx(np.polyfit(X, A, 1)[0])
    assert outcome.status == 1 and "absent.csv" in outcome.err


def test_columns_in_another_unit_are_not_joined(groups, table):
    units = (table(f"{u}.csv", **{f"t ({u})": X, f"run {u}": A}) for u in ("s", "ms"))
    renamed = table("next.csv", **{"t (s)": X, "other": B})
    found = groups(*units, renamed, "--together", "--count=1")
    assert [each["rows_used"] for each in found.values()] == [14, 0, 14]


@pytest.mark.parametrize(
    "call", ["--share=a --equation=a*x", "--replicates", "--group=arm --export=c"]
)
def test_what_needs_groups_or_one_curve_is_refused(command, table, call):
    assert command(table(**LONG), *call.split()).status == 2


def test_an_edit_makes_a_new_dataset_only_for_its_group():
    data = Dataset.of(Points(LONG["x"][None], LONG["y"], group=np.arange(28) % 2.0))
    before = split(data, 2)
    edited = data.excluding(np.array([3])).added(np.array([[5.0]]), np.array([1.0]), 1)
    after = split(edited.moved(5, Points(np.array([[2.0]]), np.array([2.0]))), 2)
    assert after[0] is before[0]
    assert sorted(used_rows(after[1])) == [1, 5, *range(7, 28, 2), 28]
