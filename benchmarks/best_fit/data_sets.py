"""Real data with one input: the reference folder's, and what statsmodels and scikit-learn ship."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, load_linnerud, load_wine
from statsmodels import datasets

from benchmarks.best_fit.halves import HALVES, half_of
from core.numerics.arrays import Floats

# Misra1b to Misra1d repeat Misra1a's data, and Chwirut2 is a part of Chwirut1.
NIST = ["Bennett5", "BoxBOD", "Chwirut1", "DanWood", "ENSO", "Eckerle4", "Hahn1", "Kirby2"]
NIST += ["Misra1a", "Rat42", "Rat43", "Roszman1", "Thurber"]
Source = dict[str, pd.DataFrame]  # by name, columns x and y; a source stays in one half


class DataSet(NamedTuple):
    name: str
    x: Floats
    y: Floats
    half: str


def reference_folder() -> Path:
    default = Path(__file__).resolve().parents[3] / "shared" / "data"
    return Path(os.environ.get("BASISFIT_REFERENCE_DATA", default))


def _source(name: str, frame: pd.DataFrame, x: str, y: str, by: str | None = None) -> Source:
    """With `by`, its first three groups."""
    if by is None:
        return {f"{name}, {y} against {x}": frame[[x, y]]}
    return {f"{name}, {by} {key}": rows[[x, y]] for key, rows in list(frame.groupby(by))[:3]}


def _file(path: str, x: str, y: str, by: str | None = None, skip: int = 0) -> Source:
    frame = pd.read_csv(reference_folder() / path, comment="#", skiprows=skip, na_values="***")
    return _source(Path(path).stem, frame, x, y, by)


def _numbers(path: str, columns: list[int], skip: int = 0) -> Source:
    values = np.loadtxt(reference_folder() / path, skiprows=skip, usecols=columns)
    return {Path(path).stem: pd.DataFrame(values)}


def _studied() -> list[Source]:
    """The search was designed with these in view, so none is held out."""
    return [
        _file("lab/ryegrass.csv", "conc", "rootl"),
        _file("lab/Theoph.csv", "Time", "conc", "Subject"),
        _file("lab/Puromycin.csv", "conc", "rate", "state"),
        _file("lab/DNase.csv", "conc", "density", "Run"),
        _file("lab/Indometh.csv", "time", "conc", "Subject"),
        _file("lab/BOD.csv", "Time", "demand"),
        _file("lab/mammals.csv", "body", "brain"),
        _file("lab/LakeHuron.csv", "time", "value"),
        _file("lab/iris.csv", "Sepal.Length", "Sepal.Width"),
        _file("lab/AirPassengers.csv", "time", "value"),
        _file("lab/pearson_york.csv", "x", "y"),
        _file("real/co2_mm_mlo.csv", "decimal date", "average"),
        _file("real/mcycle.csv", "times", "accel"),
        _numbers("real/prml_sine.txt", [0, 1]),
    ]


def _other_files() -> list[Source]:
    quartet = (_file("real/anscombe.csv", f"x{n}", f"y{n}") for n in (1, 2, 3))
    return [
        _file("lab/pressure.csv", "temperature", "pressure"),
        _file("lab/S.alba.csv", "Dose", "DryMatter", "Herbicide"),
        _file("real/challenger_orings.csv", "Temperature", "Damage"),
        _file("real/GLB.Ts+dSST.csv", "Year", "J-D", skip=1),
        {name: frame for source in quartet for name, frame in source.items()},
        *(_numbers(f"nist-nonlinear/{name}.dat", [1, 0], skip=60) for name in NIST),
    ]


def _shipped() -> Iterator[Source]:
    def load(name: str) -> pd.DataFrame:
        return getattr(datasets, name).load_pandas().data

    macro = load("macrodata").eval("date = year + (quarter - 1) / 4")
    yield _source("macrodata", macro, "date", "realgdp") | _source(
        "macrodata", macro, "date", "unemp"
    )
    sea = load("elnino").iloc[:15, 1:].to_numpy().ravel()
    yield {"elnino, by month": pd.DataFrame({"x": 1950 + np.arange(len(sea)) / 12, "y": sea})}
    days = np.sort(load("strikes")["duration"])
    yield {"strikes, number lasting": pd.DataFrame({"x": days, "y": np.arange(len(days), 0, -1)})}
    yield _source("grunfeld", load("grunfeld").query("firm == 'IBM'"), "year", "invest")
    for name, x, y in [
        ("engel", "income", "foodexp"),
        ("cancer", "population", "cancer"),
        ("nile", "year", "volume"),
        ("sunspots", "YEAR", "SUNACTIVITY"),
        ("stackloss", "AIRFLOW", "STACKLOSS"),
        ("statecrime", "poverty", "murder"),
        ("copper", "TIME", "WORLDCONSUMPTION"),
        ("longley", "YEAR", "ARMED"),
        ("ccard", "INCOME", "AVGEXP"),
        ("committee", "STAFF", "BILLS104"),
    ]:
        yield _source(name, load(name), x, y)
    yield _source("diabetes", load_diabetes(as_frame=True, scaled=False).frame, "bmi", "target")
    yield _source("wine", load_wine(as_frame=True).frame, "flavanoids", "color_intensity")
    yield _source("linnerud", load_linnerud(as_frame=True).frame, "Waist", "Situps")


def data_sets(half: str) -> list[DataSet]:
    """Without the reference folder, only those that the libraries ship."""
    sources = half_of(_shipped(), half)
    if reference_folder().is_dir():
        studied = _studied() if half == HALVES[0] else []
        sources = studied + half_of(_other_files(), half) + sources
    return [
        DataSet(name, *frame.dropna().to_numpy(float).T.copy(), half)
        for source in sources
        for name, frame in source.items()
    ]
