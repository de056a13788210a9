import errno
import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from app.document.columns import Roles
from app.document.model_spec import ModelSpec
from app.document.project import Project
from app.document.table import ReadError, ReadOptions
from app.io.atomic import WriteError
from app.io.opening import read_source
from app.io.project_file import load_project, save_project, state_members, table_members
from app.io.recovery import holds_work, keep, recover
from app.pipeline import analyse
from core.data.points import Points
from core.descent.optimisers import Stochastic
from core.functions.bases import Custom, Fourier, Spline
from core.functions.equation import Equation, Parameter

VERSION_1 = Path(__file__).with_name("version-1.basisfit")


def worked_project():
    """It uses everything that the format holds."""
    rows = (
        f"2024-01-{k + 1:02};{k};{np.sin(k / 3):.17f};0.{k % 3 + 1};{'ab'[k % 2]}"
        for k in range(20)
    )
    text = "day;t;<b>y;err;kind\n" + "\n".join(rows) + "\n2024-02-01;20;;0.1;a\n"
    project = Project.of(read_source(text.encode(), ReadOptions(separator=";")), Roles((1,), 2, 3))
    project = project.with_options(noise="equal")
    data = project.data.added(np.array([[0.1 + 0.2]]), np.array([1 / 3])).removed(np.array([4]))
    data = data.moved(2, Points(np.array([[2.5]]), np.array([0.7]), np.array([0.3])))
    project = project.with_data(data).with_spec(ModelSpec(Fourier(2, 18.8), 1e-5)).pinned()
    bounded = Parameter("a", 1.0, low=0.0), Parameter("c", 0.0, locked=True)
    project = project.with_spec(ModelSpec(Equation("a*sin(u/b)+c", bounded, "u"))).pinned()
    project = project.with_spec(ModelSpec(Custom("x, x^2"))).with_spec(
        ModelSpec(Spline(7, 2), None)
    )
    project = project.with_data(data.excluding(np.array([7, 21])).limited_to((0.2, 17.5)))
    project = project.with_options(noise="outliers", level=0.9, absolute_sigma=True)
    return project.with_descent(method=Stochastic(4), rate=0.01, random_start=True)


def assert_same(one, other):
    def members(project):
        found = state_members(project) | table_members(project.source.table)
        return {k: (v.dtype, v.tobytes()) if k.endswith(".npy") else v for k, v in found.items()}

    assert members(one) == members(other)
    for a, b in zip((one, *one.pins), (other, *other.pins), strict=True):
        assert (a.roles, a.spec, a.options, a.descent, a.other_specs) == (
            b.roles,
            b.spec,
            b.options,
            b.descent,
            b.other_specs,
        )
        assert np.array_equal(analyse(a).fit.weights, analyse(b).fit.weights)


@pytest.fixture
def saved(tmp_path):
    save_project(worked_project(), tmp_path / "work.basisfit")
    return tmp_path / "work.basisfit"


def test_a_project_comes_back_bit_for_bit(saved):
    assert_same(load_project(saved), worked_project())


def test_errors_in_x_noise_and_quantities_come_back(tmp_path):
    project = worked_project().with_roles(Roles((1,), 2, 3, sigma_x=3))
    project = project.with_options(noise="auto", quantities=("q = 2*w1",))
    save_project(project, tmp_path / "new.basisfit")
    assert_same(load_project(tmp_path / "new.basisfit"), project)
    assert len(project.data.edited.sigma_x) == 2


def test_a_version_1_file_opens_whole():
    project, expected = load_project(VERSION_1), worked_project()
    assert project.edits == "edited: 1 added, 1 moved, 1 removed, 2 excluded"
    assert [column.kind for column in project.source.table.columns] == [
        "date",
        *["number"] * 3,
        "text",
    ]
    for found, wanted in zip((project, *project.pins), (expected, *expected.pins), strict=True):
        assert (found.spec, found.options, found.descent) == (
            wanted.spec,
            wanted.options,
            wanted.descent,
        )
        assert analyse(found).fit.weights == pytest.approx(analyse(wanted).fit.weights)


def test_the_command_line_fits_a_project_as_it_was_saved(saved, fit):
    assert fit(saved)["values"] == analyse(worked_project()).fit.weights.tolist()
    assert fit(saved, "--count=1")["basis"] == "polynomial"


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    state = json.loads(members["project.json"])
    change(state)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"project.json": json.dumps(state)}).items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda state: state.update(version=3), "newer BasisFit"),
        (lambda state: state.pop("fits"), "damaged"),
        (lambda state: state["figure"].update(width=1e9), "size"),
        (lambda state: state["figure"]["x"].update(low="0"), "damaged"),
        (lambda state: state["fits"][0]["roles"].update(y=99), "damaged"),
        (lambda state: state["fits"][0]["options"].update(level="high"), "damaged"),
        (lambda state: state["fits"][0]["options"].update(level=7.0), "damaged"),
        (lambda state: state["fits"][0]["options"].update(noise="pink"), "damaged"),
        (lambda state: state["fits"][0]["models"][0]["settings"].update(count=10**9), "200"),
    ],
)
def test_a_newer_or_malformed_file_gets_a_clear_message(saved, change, cause):
    with pytest.raises(ReadError, match=cause):
        load_project(rewritten(saved, change))


def test_damage_is_either_noticed_or_harmless(saved):
    whole, random, noticed = saved.read_bytes(), np.random.default_rng(0), 0
    for trial in range(120):
        place = random.integers(len(whole))
        flipped = whole[:place] + bytes([whole[place] ^ 1 << trial % 8]) + whole[place + 1 :]
        saved.write_bytes(whole[:place] if trial % 10 == 0 else flipped)
        try:
            project = load_project(saved)
        except ReadError:
            noticed += 1
        else:
            assert_same(project, worked_project())
    assert noticed > 60


def test_a_full_disk_leaves_the_old_file_whole(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WriteError, match="No space left"):
        save_project(worked_project().pinned(), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_the_data_file_itself_is_never_written(saved):
    project = worked_project()
    with pytest.raises(WriteError, match="the data themselves"):
        save_project(replace(project, source=replace(project.source, path=saved)), saved)


def test_recovery_writes_the_table_once(tmp_path):
    project = worked_project()
    assert not holds_work(tmp_path)
    keep(project.with_lambda(1.0), tmp_path)
    symbolic = (tmp_path / "table.zip").stat().st_ino
    keep(project, tmp_path)
    assert (tmp_path / "table.zip").stat().st_ino == symbolic
    assert_same(recover(tmp_path), project)
