"""What real data open on."""

import numpy as np
import pandas as pd
import pytest

from app.document.default_columns import first_roles
from app.document.project import Project
from app.document.table import ReadOptions
from app.io.opening import load_project, read_source
from app.io.project_file import save_project
from app.pipeline import analyse, with_best
from tests.conftest import ROOT

DECAY = ROOT / "resources" / "examples" / "decay.csv"
SATURATIONS = {"Michaelis–Menten", "Hill", "Growth to a plateau", "Rising dose–response"}


@pytest.fixture
def best(reference_data, fit):
    def run(name, x, y, *more):
        return fit(reference_data / f"{name}.csv", "--x", x, "--y", y, *more)

    return run


def heights(record):
    return np.array([row["y"] for row in record["predictions"]])


def test_a_law_is_reported_with_units_quantities_and_rivals(fit, command):
    record = fit(DECAY)
    assert (record["law"], record["basis"]) == ("Exponential decay", "equation")
    assert record["candidates"][0]["model"] == record["law"]
    assert [row["unit"] for row in record["coefficients"][:2]] == ["V", "s"]
    (half_life,) = record["derived"]
    assert half_life["value"] == pytest.approx(record["values"][1] * np.log(2))
    typed = fit(DECAY, "--equation", record["equation"], "--noise", record["noise"])
    assert typed["values"] == pytest.approx(record["values"], rel=1e-6)
    assert (typed["candidates"], typed["derived"]) == ([], [])
    assert (
        "half_life (s)" in command(DECAY).out
        and "Best fit: Exponential decay" in command(DECAY).out
    )


def test_a_saved_search_opens_with_its_rivals_and_bands(tmp_path):
    source = read_source(DECAY, ReadOptions())
    project = with_best(Project.of(source, first_roles(source.table)))
    save_project(project, tmp_path / "a.basisfit")
    opened = load_project(tmp_path / "a.basisfit")
    assert (opened.spec, opened.candidates) == (project.spec, project.candidates)
    before, after = (analyse(each).predict_intervals([1, 20]) for each in (project, opened))
    assert (before.confidence == after.confidence).all()


def test_a_herbicide_gets_its_dose_response(best):
    record = best("lab/ryegrass", "conc", "rootl")
    assert record["law"] == "Dose–response"
    assert record["values"][2] == pytest.approx(3.06, abs=0.06)


@pytest.mark.parametrize(
    ("name", "x", "y"),
    [("Puromycin", "conc", "rate"), ("DNase", "conc", "density"), ("BOD", "Time", "demand")],
)
def test_saturations(best, name, x, y):
    assert best(f"lab/{name}", x, y)["law"] in SATURATIONS


def test_a_drug_falls(best):
    record = best("lab/Indometh", "time", "conc", *(f"--at={t}" for t in np.arange(0.25, 8, 0.25)))
    assert record["law"] and record["noise"] == "proportional"
    assert (np.diff(heights(record)) < 0).all()


def test_a_drug_rises_and_falls_in_every_subject(reference_data, table, fit):
    for _, rows in pd.read_csv(reference_data / "lab" / "Theoph.csv").groupby("Subject"):
        record = fit(table(Time=rows.Time, conc=rows.conc), "--at=0", "--at=2.5", "--at=24")
        start, top, end = heights(record)
        assert top > 2 * max(start, end)


def test_power_laws(best, table, fit):
    assert best("lab/mammals", "body", "brain")["law"] == "Power law"
    distance = [0.387, 0.723, 1, 1.524, 5.203, 9.537, 19.19, 30.07]
    period = [0.241, 0.615, 1, 1.881, 11.86, 29.46, 84.01, 164.8]
    record = fit(table(distance=distance, period=period))
    assert (record["law"], record["values"][1]) == ("Power law", pytest.approx(1.5, abs=0.003))


def test_drift_and_scatter_are_not_followed(best):
    lake = best("lab/LakeHuron", "time", "value")
    assert (lake["count"], lake["noise"]) == (1, "correlated")
    assert best("lab/iris", "Sepal.Length", "Sepal.Width")["count"] in (0, 1)


@pytest.mark.parametrize(
    ("name", "x", "y", "year"),
    [
        ("real/co2_mm_mlo", "decimal date", "average", 2030),
        ("lab/AirPassengers", "time", "value", 1963),
    ],
)
def test_trend_and_season_carry_on(best, name, x, y, year):
    record = best(name, x, y, *(f"--at={year + month / 12}" for month in range(24)))
    first, second = heights(record).reshape(2, 12)
    assert record["law"].endswith("with seasons")
    assert (second > first).all() and np.corrcoef(first, second)[0, 1] > 0.99
    assert 3 <= first.argmax() <= 7


def test_a_band_follows_the_scatter(best):
    quiet, impact = best("real/mcycle", "times", "accel", "--at=6", "--at=28")["predictions"]
    assert np.ptp(impact["prediction"]) > 5 * np.ptp(quiet["prediction"])


def test_the_quartet(best):
    records = [best("real/anscombe", f"x{n}", f"y{n}") for n in "1234"]
    assert [record["count"] for record in records] == [1, 2, 1, 1]
    assert records[2]["outliers"] == [4]


def test_arrhenius_takes_degrees_celsius_from_the_title(table, fit):
    celsius = np.arange(0.0, 200, 10)
    rate = 1e7 * np.exp(-52_000 / 8.314462618 / (celsius + 273.15))
    rate *= 1 + np.random.default_rng(0).normal(0, 0.01, 20)
    record = fit(table(**{"T (°C)": celsius, "k": rate}))
    assert (record["law"], record["coefficients"][1]["unit"]) == ("Arrhenius", "J/mol")
    assert record["values"][1] == pytest.approx(52_000, rel=0.01)
