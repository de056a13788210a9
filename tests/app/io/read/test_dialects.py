"""Random tables in random dialects, and random bytes."""

import random
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
import pytest

from app.document.table import ReadError
from app.io.read import first_lines, read_table

NAMES = ["time", "Größe", "load", "signal", "T_out", "depth", "Preis", "level"]
DATE_FORMATS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%d-%b-%Y"]
SPACED_DATE_FORMATS = ["%Y/%m/%d %H:%M", "%m/%d/%Y %I:%M:%S %p", "%B %d, %Y", "%d %b %Y %H:%M"]
PREAMBLE = [
    "Bench 3 export",
    "Operator: A. N. Other",
    "Gain{0}2",
    "# firmware 1.2.3",
    "",
    "Rate = 5",
]
FOOTERS = ["End of data", "Total{0}12", "# done", "Exported 2025-03-04 by the logger"]


def number_cells(rng, count, mark, separator):
    form = rng.choice(["{:.0f}", "{:.2f}", "{:.5e}", "{!r}", "{:+.4f}", "{:,.2f}"])
    scale = 10 ** rng.randint(0, 6)
    texts = [form.format(rng.uniform(-scale, scale)) for _ in range(count)]
    values = [float(text.replace(",", "")) for text in texts]
    group = rng.choice(["'", "." if mark == "," else ",", "\xa0"])
    sign = rng.choice(["{}"] * 5 + ["{}%", "€{}"])
    texts = [sign.format(t.translate({ord(","): group, ord("."): mark})) for t in texts]
    for row in rng.sample(range(count), rng.choice([0, 0, 1, 2])):
        texts[row] = rng.choice(["NA", "nan", "#N/A", "***", "n/a"] + [""] * (separator != " "))
        values[row] = np.nan
    return texts, values


def date_cells(rng, count, separator):
    form = rng.choice(DATE_FORMATS + SPACED_DATE_FORMATS * (separator != " "))
    start = datetime(rng.randint(1995, 2030), rng.randint(1, 12), 13)
    texts = [(start + timedelta(hours=31 * row)).strftime(form) for row in range(count)]
    elapsed = (datetime.strptime(text, form) - datetime(1970, 1, 1) for text in texts)
    return texts, [time / timedelta(days=1) for time in elapsed]


def random_file(rng):
    """The file, and the names, units and columns that it holds."""
    separator, mark = rng.choice(",;\t| "), rng.choice(".,")
    count, width = rng.randint(8, 40), rng.randint(2, 5)
    columns = [number_cells(rng, count, mark, separator) for _ in range(width)]
    columns[0] = rng.choice(
        [
            date_cells(rng, count, separator),
            ([f"{k}{mark}5" for k in range(count)], np.arange(count) + 0.5),
        ]
    )
    quote_all, padded = rng.random() < 0.2, rng.random() < 0.3

    def line(cells):
        cells = [f'"{c}"' if quote_all or separator in c else c for c in cells]
        return separator.join(f"{cell:>26}" if padded else cell for cell in cells)

    names = rng.sample(NAMES, width) if rng.random() < 0.8 else []
    units = (
        rng.choices(["s", "°C", "[kg]", "(µV)", "m/s"], k=width)
        if names and rng.random() < 0.3
        else []
    )
    lines = [line(row) for row in zip(*(texts for texts, _ in columns), strict=True)]
    for extra in rng.sample(["", "# checked", line(names)], rng.randint(0, 2)):
        lines.insert(rng.randint(1, len(lines)), extra)
    above = [
        text.format(separator) for text in rng.sample(PREAMBLE, rng.randint(0, 4) if names else 0)
    ]
    below = [text.format(separator) for text in rng.sample(FOOTERS, rng.randint(0, 2))]
    lines = [*above, *(line(row) for row in (names, units) if row), *lines, *below]
    text = rng.choice(["\n", "\r\n", "\r"]).join(lines) + rng.choice(["", "\n"])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    return text.encode(encoding), names, [values for _, values in columns]


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_in_a_random_dialect_reads_back(seed, either_route):
    data, names, columns = random_file(random.Random(seed))
    table = read_table(data)
    expected_names = names or [f"column {k + 1}" for k in range(len(columns))]
    assert [column.name for column in table.columns] == expected_names
    for column, values in zip(table.columns, columns, strict=True):
        np.testing.assert_allclose(column.values, values, rtol=4e-16 * (column.kind == "date"))
    again = read_table(data, table.read_as)
    np.testing.assert_array_equal(
        [c.values for c in again.columns], [c.values for c in table.columns]
    )


def damaged_file(rng):
    if rng.random() < 0.2:
        return rng.choice([b"", b"PK\x03\x04", b"PAR1\x15", b"\xff\xfe"]) + rng.randbytes(
            rng.randint(0, 300)
        )
    if rng.random() < 0.5:
        return bytes(rng.choices(b'0123456789019,,;\t  \n\n\n..-+e:/"#%(a|', k=rng.randint(1, 120)))
    data = bytearray(random_file(rng)[0])
    for _ in range(rng.randint(1, 20)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.randint(0, 9)] = rng.choice([b"", b"\n", b'"', b",", rng.randbytes(1)])
    return bytes(data)


def test_random_bytes_give_a_table_or_a_sentence(either_route):
    rng, read = random.Random(0), 0
    for _ in range(300):
        data = damaged_file(rng)
        with suppress(ReadError):
            first_lines(data)
            table = read_table(data)
            assert {len(column.values) for column in table.columns} == {len(table.lines)}
            read += 1
    assert 50 < read < 300
