"""Files with several tables, transposed tables, and the account of what was not read."""

import random

import numpy as np
import pytest

from app.document.table import ReadError, ReadOptions, omissions, summary_of
from app.io.read import read_table


def report(peaks, points):
    lines = ["[Peaks]", "Peak\tCentre\tArea\tHeight"]
    lines += [f"{k}\t{k / 4}\t900\t40" for k in range(1, peaks + 1)]
    lines += ["", "[Trace]", *["Step\t40", "# of points\t9", "To\t4.4"] * (peaks > 3)]
    lines += ["Time (min)\tSignal", *(f"{k / 10}\t{100 + 2 * k}" for k in range(points))]
    return "\n".join(lines).encode()


def contents(data, **options):
    return {c.name: c.values.tolist() for c in read_table(data, ReadOptions(**options)).columns}


@pytest.mark.parametrize(("peaks", "points"), [(161, 200), (3, 12)])
def test_unlike_tables_are_listed_and_the_longest_is_read(peaks, points, either_route):
    table = read_table(report(peaks, points))
    assert table.tables == (("Peaks", peaks, 4), ("Trace", points, 2))
    assert [column.name for column in table.columns] == ["Time (min)", "Signal"]
    assert table.columns[1].values.tolist() == [100 + 2 * k for k in range(points)]
    assert table.left_out.tolist() == list(range(3, 3 + peaks))
    assert summary_of(table).startswith(f"{peaks} rows of numbers left out (lines 3, 4, 5")


def test_a_table_is_chosen_by_name_number_or_header_row():
    data = report(3, 12)
    for options in ({"table": "Peaks"}, {"table": "1"}, {"header_row": 2}):
        assert contents(data, **options)["Peak"] == [1, 2, 3]
        assert len(read_table(data, ReadOptions(**options)).left_out) == 12
    with pytest.raises(ReadError, match=r"are 1\. Peaks \(3 × 4\); 2\. Trace \(12 × 2\)"):
        contents(data, table="3")


@pytest.mark.parametrize("header", ["x,y\n", ""])
def test_like_tables_are_joined_aloud_and_can_be_read_apart(header, either_route):
    data = f"# sample\n{header}1,1.0\n2,1.1\n3,1.2\n\n# dark\n{header}1,9.5\n2,8.5\n".encode()
    table = read_table(data)
    assert omissions(table) == [f"2 tables joined (line {table.lines[3]})"]
    assert [(entry.name, entry.rows) for entry in table.tables[1:]] == [("sample", 3), ("dark", 2)]
    dark = read_table(data, ReadOptions(table="dark"))
    assert dark.columns[1].values.tolist() == [9.5, 8.5]
    assert omissions(dark)[0].startswith("3 rows of numbers left out")


def test_transposing_can_be_forced_either_way():
    years = b"land,2019,2020,2021\nA,1,2,3\nB,4,5,6\n"
    assert contents(years) == {"Year": [2019, 2020, 2021], "A": [1, 2, 3], "B": [4, 5, 6]}
    assert contents(years, transpose=False)["2020"] == [2, 5]
    assert contents(b"nm,400,500\n1,5,6\n2,7,8\n", transpose=True) == {
        "nm": [400, 500],
        "1": [5, 6],
        "2": [7, 8],
    }
    assert contents(b"1,2\n3,4\n", transpose=True) == {"column 1": [1, 2], "column 2": [3, 4]}


def test_a_note_on_a_transposed_table_names_the_column_in_the_file():
    data = b"t,1,2,,3,4\nA,5,6,,oops,8\nB,5,6,,7,8\nC,1,2,,3,4\nD,1,2,,3,4\n"
    notes = read_table(data, ReadOptions(transpose=True)).notes
    assert "1 cell of A not understood (column 5)" in notes


def test_the_command_line_chooses_a_table_and_says_what_was_left_out(command, fit, tmp_path):
    path = tmp_path / "report.txt"
    path.write_bytes(report(5, 12))
    assert "Read with: 5 rows of numbers left out" in command(path).out
    assert fit(path)["notices"][0].startswith("5 rows of numbers left out")
    assert fit(path, "--table", "Peaks")["notices"][0].startswith("12 rows of numbers left out")
    path.write_text("x,1,2,3,4\ny,3,5,7,9.5\n")
    assert "4 points" in command(path, "--count", "1").out
    assert "2 points" in command(path, "--no-transpose", "--x", 2, "--y", 3, "--count", 1).out


def random_report(rng):
    """A file with some of the awkward traits; its columns by position; and the rows of the rest."""
    separator, count = rng.choice(",;\t"), rng.choice([12, 30, 170])
    beside, notes, durations, transposed, named = (rng.random() < 0.4 for _ in range(5))
    if transposed:
        beside, notes, named = False, False, True
    elif beside:
        named = False
    x = [5 * k for k in range(count)]
    series = [[round(rng.uniform(-9, 9), 2) for _ in x] for _ in range(rng.randint(1, 3))]
    rows = [[f"{t}:00:00" if durations else t, *ys] for t, *ys in zip(x, *series, strict=True)]
    if notes:
        for row in rng.sample(rows, 2):
            row.append(rng.choice(["checked", "lamp off", 900]))
    if beside:
        settings = [["Length", count], ["Source", "CH1"], ["", ""], ["Scale", 0.5], ["Unit", "V"]]
        rows = [[*s, "", *row] for s, row in zip(settings + [["", ""]] * count, rows, strict=False)]
    if named:
        rows.insert(0, ["Time", *(f"Well {k}" for k in "ABC"[: len(series)])])
    if transposed:
        rows = [list(row) for row in zip(*rows, strict=True)]
    tables, others = [[["[Data]"], *rows]], 0
    for title in rng.sample(["Peaks", "Calibration"], rng.randint(0, 2)):
        size, width = rng.randint(2, 9), rng.choice([2, 3, 6])
        numbers = [[k, *(rng.randint(1, 999) for _ in range(width - 1))] for k in range(size)]
        header = [f"{title} {letter}" for letter in "uvwxyz"[:width]]
        # Rows of numbers without names would rightly be taken as more of a table above them.
        tables.insert(
            rng.randint(0 if named else 1, len(tables)), [[f"[{title}]"], header, *numbers]
        )
        others += size
    lines = [row for table in tables for row in (*table, [])]
    width = max(map(len, lines)) if notes or rng.random() < 0.3 else 0  # as a spreadsheet pads
    text = "\n".join(separator.join(map(str, [*r, *[""] * (width - len(r))])) for r in lines)
    columns = [[3600 * t for t in x] if durations else x, *series]
    return text.encode(), dict(enumerate(columns, 3 * beside)), others


@pytest.mark.parametrize("seed", range(120))
def test_a_table_with_any_mix_of_awkward_traits_is_read_whole(seed, either_route):
    data, columns, others = random_report(random.Random(seed))
    table = read_table(data)
    for position, values in columns.items():
        np.testing.assert_array_equal(table.columns[position].values, values)
    assert len(table.left_out) == others
    assert summary_of(table).startswith(f"{others} rows of numbers") == bool(others)
    np.testing.assert_array_equal(read_table(data, table.read_as).lines, table.lines)
