import json
import re

import numpy as np
import pytest

from app.io.read import parse_date, read_table


def test_instrument_exports_read_as_their_answers_say(reference_data):
    answers = json.loads((reference_data / "wild" / "answers.json").read_text("utf-8"))
    assert answers
    for name, answer in answers.items():
        table = read_table(reference_data / "wild" / name)
        assert [column.name for column in table.columns] == answer["columns"]
        assert (table.name, len(table.lines)) == (name, answer["rows"])
        x, y = (table.columns[answer[key] - 1].values for key in ("x_column", "y_column"))
        for row, key in ((0, "first"), (-1, "last")):
            assert [x[row], y[row]] == [
                parse_date(v) if isinstance(v, str) else v for v in answer[key]
            ]


def test_nist_files_read_to_the_last_bit(reference_data, either_route):
    paths = sorted(reference_data.glob("nist-*/*.dat"))
    assert len(paths) == 38
    for path in paths:
        table = read_table(path)
        names = re.split(r"\s+", path.read_text().splitlines()[59].strip())[1:]
        assert [column.name for column in table.columns] == names
        found = np.column_stack([column.values for column in table.columns])
        np.testing.assert_array_equal(found, np.loadtxt(path, skiprows=60))


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("anscombe.csv", {}),
        ("challenger_orings.csv", {}),
        ("mcycle.csv", {}),
        ("co2_mm_mlo.csv", {"comment": "#"}),
        ("GLB.Ts+dSST.csv", {"skiprows": 1, "na_values": "***"}),
        ("microchips.txt", {"header": None}),
        ("prml_classes.txt", {"header": None, "sep": " "}),
        ("prml_sine.txt", {"header": None, "sep": " "}),
    ],
)
def test_real_files_agree_with_pandas_told_how_to_read_them(reference_data, name, told):
    import pandas as pd

    path = reference_data / "real" / name
    frame = pd.read_csv(path, **told)
    for column, (title, series) in zip(read_table(path).columns, frame.items(), strict=True):
        assert column.name == (f"column {title + 1}" if "header" in told else title)
        if column.kind == "text":
            series = series.map({label: place for place, label in enumerate(column.labels)})
        np.testing.assert_array_equal(column.values, series.to_numpy(float))
