"""Time to load a million rows, beside pandas.read_csv given the right options."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from app.io.read import read_table

ROWS = 1_000_000
REPEATS = 5


def _files() -> Iterator[tuple[str, bytes, dict[str, Any]]]:
    """A description, the file, and what pandas must be told."""
    random = np.random.default_rng(0)
    x = np.sort(random.uniform(0, 5000, ROWS))
    y = np.sin(x / 500) + random.normal(0, 0.1, ROWS)
    points = list(zip(x.tolist(), y.tolist(), strict=True))

    def table(header: str, row: str) -> str:
        return header + "\n" + "".join(row.format(*point) + "\n" for point in points)

    yield "clean, 17 digits", table("x,y", "{!r},{!r}").encode(), {}
    yield "clean, 6 decimals", table("x,y", "{:.6f},{:.6f}").encode(), {}
    aligned = table("           x           y", "{:12.4f}{:12.6f}")
    yield "aligned columns", aligned.encode(), {"sep": r"\s+"}

    lines = table("Zeit;Temperatur\ns;°C", "{:.4f};{:.6f}").replace(".", ",").split("\n")
    lines[1000::1000] = [line.partition(";")[0] + ";n/a" for line in lines[1000::1000]]
    untidy = "\r\n".join(["Messung 7", "", *lines, "Ende der Messung"]).encode("cp1252")
    hints = {"sep": ";", "decimal": ",", "encoding": "cp1252", "skiprows": [0, 1, 3], "nrows": ROWS}
    yield ("title, units, decimal commas, gaps, footer, cp1252", untidy, hints)

    grouped = table("x\ty", "{:,.3f}\t{:.5f}")
    yield "thousands separators", grouped.encode(), {"sep": "\t", "thousands": ","}

    stamps = np.datetime_as_string(np.arange(1_700_000_000, 1_700_000_000 + ROWS).astype("M8[s]"))
    points = list(zip(stamps.tolist(), y.tolist(), strict=True))
    dated = table("time,y", '"{}",{:.6f}')
    yield "quoted timestamps", dated.encode(), {"parse_dates": ["time"]}


def _best_times(*readers: Callable[[], object]) -> list[float]:
    """The readers take turns, so that a busy spell slows them alike."""
    times = np.empty((REPEATS, len(readers)))
    for repeat, which in np.ndindex(times.shape):
        start = time.perf_counter()
        readers[which]()
        times[repeat, which] = time.perf_counter() - start
    return list(times.min(axis=0))


def run() -> str:
    lines = ["| a million rows | BasisFit | `pandas.read_csv` | ratio |", "|---|---:|---:|---:|"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for description, data, hints in _files():
            path.write_bytes(data)
            found = [column.values for column in read_table(path).columns]
            np.testing.assert_allclose(found[1], pd.read_csv(path, **hints).iloc[:, 1], atol=1e-15)
            ours, theirs = _best_times(
                partial(read_table, path), partial(pd.read_csv, path, **hints)
            )
            lines.append(
                f"| {description} | {1000 * ours:.0f} ms | {1000 * theirs:.0f} ms "
                f"| {ours / theirs:.2f} |"
            )
    return "\n".join(lines)


if __name__ == "__main__":
    print(run())
