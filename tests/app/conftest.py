import json
from typing import NamedTuple

import numpy as np
import pytest

from app.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def table(tmp_path):
    """Writes columns as a CSV file, at full precision."""

    def write(name="data.csv", **columns):
        rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
        lines = [",".join(columns), *(",".join(map(str, row)) for row in rows)]
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def command(capsys):
    """Runs `basisfit fit`."""

    def run(*arguments):
        try:
            status = main(["fit", *map(str, arguments)])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def fit(command):
    """The JSON record, with the coefficients' `values` and `errors` as lists."""

    def run(*arguments):
        outcome = command(*arguments, "--json")
        assert outcome.status == 0, outcome.err
        record = json.loads(outcome.out)
        record["values"] = [row["value"] for row in record["coefficients"]]
        record["errors"] = [row["std_error"] for row in record["coefficients"]]
        return record

    return run
