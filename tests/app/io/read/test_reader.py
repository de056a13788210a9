"""Options, refusals, limits and long files."""

import subprocess
import sys

import numpy as np
import pytest

from app.document.table import AmbiguousError, ReadError, ReadOptions
from app.io import limits
from app.io.read import fast_path, first_lines, read_table, sheet_names
from core.numerics.progress import Cancelled, watched_by


def contents(source, **options):
    table = read_table(source, ReadOptions(**options))
    return {column.title: column.values.tolist() for column in table.columns}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_usual_encodings(encoding):
    assert contents("t µs\tT °C\n1\t2\n".encode(encoding)) == {"t µs": [1], "T °C": [2]}


def test_overrides():
    assert contents("ток,y\n1,2\n".encode("cp1251"), encoding="cp1251") == {"ток": [1], "y": [2]}
    assert contents(b"x:y\n10:20\n", separator=":") == {"x": [10], "y": [20]}
    assert contents(b"1,5\n2,5\n", decimal=",") == {"column 1": [1.5, 2.5]}
    assert contents(b"7,8\n1,2\n", header_row=1) == {"7": [1], "8": [2]}
    assert contents(b"x,y\n1,2\n", header_row=0) == {"column 1": [1], "column 2": [2]}
    two_tables = b"a,b\n1,2\n3,4\n5,6\n\nc,d\ns,V\n7,8\n"
    assert contents(two_tables, header_row=6) == {"c (s)": [7], "d (V)": [8]}
    assert contents(b"a,b\n1,2\n\nc,d,e\n3,4,5\n6,7,8\n", header_row=1) == {"a": [1], "b": [2]}


@pytest.mark.parametrize("separator", "\t,;")
def test_an_empty_second_column_keeps_its_name(separator):
    found = contents("time|signal\n0.5|\n1.5|\n".replace("|", separator).encode())
    assert (list(found), found["time"]) == (["time", "signal"], [0.5, 1.5])


def test_a_comma_that_may_be_either_mark_is_asked_about():
    data = b"x\ty\n1\t1,250\n2\t2,500\n"
    with pytest.raises(
        AmbiguousError, match=r"“1,250” on line 2 could be 1250 or 1\.250"
    ) as caught:
        read_table(data)
    assert caught.value.option == "decimal"
    assert contents(data, decimal=",")["y"] == [1.25, 2.5]
    assert contents(data, decimal=".")["y"] == [1250, 2500]


@pytest.mark.parametrize("rows", [b"1,5,2,25\n2,5,3,75\n", b"1,1,234.5\n2,1,334.5\n"])
def test_commas_both_between_and_inside_numbers_are_asked_about(rows):
    with pytest.raises(AmbiguousError, match="more cells than the header has names"):
        read_table(b"x,y\n" + rows)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", {}, "empty"),
        (b" \r\n\n", {}, "empty"),
        (b"x,y\n", {}, "No table of numbers"),
        (b"Dear all,\nwe met 3 times.\n", {}, "No table of numbers"),
        (b'{\n "a": 1,\n "b": 2.5\n}', {}, "JSON"),
        (b"##TITLE=a\n##XYDATA=(X++(Y..Y))\n500 1 2 3\n503 4 5 6\n##END=", {}, "JCAMP-DX"),
        (b"##TITLE=a\n##BLOCKS=2\n##XYPOINTS=(XY..XY)\n1, 2\n3, 4\n##END=", {}, "JCAMP-DX"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not text"),
        (b"PK\x03\x04 1 2 3", {}, "damaged"),
        (b"PAR1\x15\x00PAR1", {}, "damaged"),
        (b"1,2", {"separator": "ab"}, "cannot be the separator"),
        (b"1,2", {"decimal": ";"}, "point or a comma"),
        (b"1,2", {"date_order": "ydm"}, "dmy, mdy or ymd"),
        (b"1,2", {"header_row": -1}, "line number"),
        (b"1,2", {"header_row": 10**12}, "nothing below the header row"),
        (b"1,2", {"encoding": "klingon"}, "no text encoding called"),
        (b"1,2", {"encoding": "hex"}, "no text encoding called"),
        (b"\xb0,2", {"encoding": "utf-8"}, "not text in the encoding utf-8"),
    ],
)
def test_refusals_name_their_cause(data, options, cause):
    with pytest.raises(ReadError, match=cause):
        read_table(data, ReadOptions(**options))


def test_paths(tmp_path):
    with pytest.raises(ReadError, match="folder"):
        read_table(tmp_path)
    path = tmp_path / "run[1].xlsx"
    with pytest.raises(ReadError, match="no such file"):
        read_table(path)
    path.write_text("x,y\n1,2\n")
    assert (read_table(path).name, sheet_names(path)) == ("run[1].xlsx", ())


def test_limits(tmp_path, monkeypatch):
    path = tmp_path / "sparse.csv"
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(ReadError, match="2 GB"):
        read_table(path)
    monkeypatch.setattr(limits, "MAX_ROWS", 10)
    assert len(read_table(b"x\n" + b"1\n" * 10).lines) == 10
    for rows in (11, 5000):
        with pytest.raises(ReadError, match="20 million"):
            read_table(b"1\n" * rows)


def test_the_preview_works_where_reading_fails():
    assert first_lines(b"a\r\n\xb0\r\nc", ReadOptions(encoding="utf-8"), 2) == ["a", "\ufffd"]


@pytest.fixture(scope="module")
def long_table():
    values = np.random.default_rng(0).normal(size=(70_000, 2)) * [1, 1e-200]
    return values, [f"{x!r},{y!r}" for x, y in values.tolist()]


@pytest.mark.parametrize(
    "flaw", [None, "", "# pause", "x,y", "NA,1", "1,NA", "1,oops", "1,2,3", "1"]
)
def test_the_short_cut_for_clean_files_changes_nothing(long_table, flaw, monkeypatch):
    values, lines = long_table
    lines = ["Title", "x,y", *lines[:30_000], *[flaw] * (flaw is not None), *lines[30_000:]]
    data = "\n".join(lines).encode()
    monkeypatch.setattr(fast_path, "_BLOCK_BYTES", 1_000_000)
    quick = read_table(data)
    monkeypatch.setattr(fast_path, "MIN_BYTES", len(data))
    usual = read_table(data)
    assert (quick.notes, quick.read_as) == (usual.notes, usual.read_as)
    np.testing.assert_array_equal(quick.lines, usual.lines)
    found = np.column_stack([column.values for column in quick.columns])
    np.testing.assert_array_equal(found.T, [column.values for column in usual.columns])
    np.testing.assert_array_equal(found[:30_000], values[:30_000])
    np.testing.assert_array_equal(found[-40_000:], values[-40_000:])


def test_a_long_file_keeps_its_implied_time_and_its_second_table(long_table):
    _, lines = long_table
    table = read_table("\n".join(["Start,0", "Step,2", "a,b", *(f"{n}," for n in lines)]).encode())
    np.testing.assert_array_equal(table.columns[-1].values, 2 * np.arange(len(lines)))
    table = read_table("\n".join(["a,b", *lines, "", "c,d", "1,2", "3,4"]).encode())
    assert [entry.rows for entry in table.tables] == [len(lines), 2]


def test_many_distinct_labels_are_sorted():
    names = [f"id{k * 7919 % 30_011:x}z" for k in range(30_000)]
    column = read_table("".join(f"{k},{name}\n" for k, name in enumerate(names)).encode()).columns[
        1
    ]
    assert list(column.labels) == sorted(names)
    assert [column.labels[int(place)] for place in column.values] == names


def test_a_long_read_reports_progress_and_can_be_cancelled(long_table):
    def cancel_part_way(fraction):
        if fraction:
            raise Cancelled

    with watched_by(cancel_part_way), pytest.raises(Cancelled):
        read_table("\n".join([*long_table[1], "The end"]).encode())


def test_libraries_are_imported_only_when_needed(request):
    script = """
import sys
from app.io.read import read_table
loaded = lambda: sorted({"chardet", "pyarrow", "python_calamine", "pandas"} & set(sys.modules))
print(loaded())
read_table(b"x;y\\n2025-03-04;1,5\\n")
print(loaded())
read_table(b"1.5,2.5\\n" * 70_000)
read_table(b"1,5;a;2025-03-04\\n" * 70_000 + b"end")
print(loaded())
"""
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, cwd=request.config.rootpath, text=True)
    assert output.splitlines() == ["[]", "['chardet']", "['chardet', 'pyarrow']"]
