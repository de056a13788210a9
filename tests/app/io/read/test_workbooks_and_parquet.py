import io
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal
from string import ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.document.table import ReadError, ReadOptions
from app.io import limits
from app.io.read import first_lines, read_table, sheet_names

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = (  # general, [h]:mm:ss and h:mm:ss
    '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="46"/><xf numFmtId="21"/></cellXfs>'
    "</styleSheet>"
)
SHEETS = {
    "Hidden": [["a", "b"], [1, 2], [3, 4]],
    "Cover": [["Report"], ["Version", 3]],
    "Data": [[], ["Trial"], [None, "x", "y"], [None, 1.234, "2,5"], [None, 0.1 + 0.2, 7]],
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def xlsx(sheets, last_row="", merges=()):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        if isinstance(value, tuple):  # days, and the position of a style in STYLES
            return f'<c r="{place}" s="{value[1]}"><v>{value[0]!r}</v></c>'
        return "" if value is None else f'<c r="{place}"><v>{value!r}</v></c>'

    files, listed, related = {"xl/styles.xml": STYLES}, "", ""
    merged = "".join(f'<mergeCell ref="{cells}"/>' for cells in merges)
    for k, (name, rows) in enumerate(sheets.items(), 1):
        state = "hidden" if name == "Hidden" else "visible"
        listed += f'<sheet name="{name}" sheetId="{k}" state="{state}" r:id="s{k}"/>'
        related += (
            f'<Relationship Id="s{k}" Type="{OFFICE}/worksheet" Target="worksheets/{k}.xml"/>'
        )
        body = ""
        for r, row in enumerate(rows, 1):
            cells = (cell(f"{c}{r}", value) for c, value in zip(ascii_uppercase, row, strict=False))
            body += f'<row r="{r}">{"".join(cells)}</row>'
        files[f"xl/worksheets/{k}.xml"] = (
            f"<worksheet><sheetData>{body}{last_row}</sheetData>"
            f"<mergeCells>{merged}</mergeCells></worksheet>"
        )
    files["xl/workbook.xml"] = f'<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>'
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{related}</Relationships>"
    main = f'<Relationship Id="w" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
    files["_rels/.rels"] = f"<Relationships>{main}</Relationships>"
    return zipped(files)


def ods(sheets):
    def cell(value):
        if isinstance(value, bytes):  # the attributes themselves
            return f"<table:table-cell {value.decode()}/>"
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        number = "" if value is None else f' office:value-type="float" office:value="{value!r}"'
        return f"<table:table-cell{number}/>"

    content = (
        '<style:style style:name="Hidden" style:family="table">'
        '<style:table-properties table:display="false"/></style:style>'
    )
    for name, rows in sheets.items():
        body = "".join(
            f"<table:table-row>{''.join(map(cell, row or [None]))}</table:table-row>"
            for row in rows
        )
        content += (
            f'<table:table table:name="{name}" table:style-name="{name}">{body}</table:table>'
        )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content {spaces}>{content}</office:document-content>",
        }
    )


@pytest.mark.parametrize("write", [xlsx, ods])
def test_the_first_visible_sheet_with_a_table_is_read(write):
    table = read_table(write(SHEETS))
    assert (table.read_as.sheet, table.sheets) == ("Data", tuple(SHEETS))
    found = {column.name: column.values.tolist() for column in table.columns[1:]}
    assert found == {"x": [1.234, 0.1 + 0.2], "y": [2.5, 7]}
    assert table.lines.tolist() == [4, 5]


@pytest.mark.parametrize("write", [xlsx, ods])
def test_choosing_a_sheet(write):
    data, hidden = write(SHEETS), ReadOptions(sheet="Hidden")
    assert sheet_names(data) == tuple(SHEETS)
    assert read_table(data, hidden).columns[1].values.tolist() == [2, 4]
    assert first_lines(data, hidden, 2) == ["a\tb", "1\t2"]
    with pytest.raises(ReadError, match="the sheets are Hidden, Cover, Data"):
        read_table(data, ReadOptions(sheet="Other"))


def test_the_limit_applies_to_the_unpacked_workbook(monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 100_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(ReadError, match="Unpacked, the workbook is larger"):
        read_table(buffer.getvalue())


def values_of(data, **options):
    return {c.title: c.values.tolist() for c in read_table(data, ReadOptions(**options)).columns}


@pytest.mark.parametrize("place", ["XFD1048576", "XFD3", "A1048576"])
def test_a_stray_cell_far_from_the_table_is_skipped_and_counted(place):
    stray = f'<row r="{place.lstrip(ascii_uppercase)}"><c r="{place}"><v>1</v></c></row>'
    data = xlsx({"Data": [["x", "y"], [1, 2], [3, 4]]}, stray)
    assert values_of(data) == {"x": [1, 3], "y": [2, 4]}
    assert "1 cell far from the rest skipped" in read_table(data).notes


def test_a_sheet_too_large_to_unpack_is_refused():
    cells = (f'<row r="{r}"><c r="ZZ{r}"><v>1</v></c></row>' for r in range(500, 10**6, 500))
    with pytest.raises(ReadError, match="Unpacked, a sheet is larger"):
        read_table(xlsx({"Data": [[1, 2]]}, "".join(cells)))


def test_a_merged_cell_stands_for_each_of_its_rows():
    def rows(dose):
        return {"Data": [["y", "dose"], [1, dose], [2, None], [3, None], [4, 8]]}

    spanning = b'table:number-rows-spanned="3" office:value-type="float" office:value="7"'
    for data in (xlsx(rows(7), merges=["B2:B4"]), ods(rows(spanning))):
        assert values_of(data) == {"y": [1, 2, 3, 4], "dose": [7, 7, 7, 8]}


@pytest.mark.parametrize(
    ("write", "cell"),
    [
        (xlsx, lambda hours: (hours / 24, 1)),
        (xlsx, lambda hours: (hours / 24, 2)),
        (xlsx, lambda hours: (hours / 24, 1 + (hours < 24))),
        (ods, lambda hours: b'office:value-type="time" office:time-value="PT%02dH00M00S"' % hours),
    ],
)
def test_times_carry_on_past_24_hours(write, cell):
    hours = range(0, 60, 6)
    data = write({"Data": [["t", "y"], *([cell(h), h] for h in hours)]})
    assert values_of(data) == {"t (s)": [3600 * h for h in hours], "y": list(hours)}


def test_series_along_the_rows_of_a_sheet():
    rows = [["Started", "05/21/2020 09:00:00"], [], ["Cycle", 1, 2, 3], ["Time", 0, 60, 120]]
    data = xlsx({"Data": [*rows, ["A1", 0.5, 0.25, 2]]})
    assert values_of(data) == {"Cycle": [1, 2, 3], "Time": [0, 60, 120], "A1": [0.5, 0.25, 2]}


def test_the_tables_of_all_visible_sheets_are_listed():
    short, long = [["a", "b"], [1, 2], [3, 4]], [["c", "d"], [5, 6], [7, 8], [9, 0]]
    data = xlsx({"One": short, "Two": [["Before"], *short, [], ["After"], *long]})
    table = read_table(data)
    assert table.tables == (("One", 2, 2), ("Two: Before", 2, 2), ("Two: After", 3, 2))
    assert "5 rows of numbers left out (other sheets included)" in table.notes
    assert (
        values_of(data, table="3")
        == values_of(data, sheet="Two")
        == {"c": [5, 7, 9], "d": [6, 8, 0]}
    )


def parquet(table):
    pq.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_named_pandas_index_comes_first():
    import pandas as pd

    for index in (pd.Index([400.0, 402.0], name="nm"), pd.RangeIndex(400, 404, 2, name="nm")):
        data = parquet(pa.Table.from_pandas(pd.DataFrame({"y": [1, 2]}, index)))
        assert list(values_of(data).items()) == [("nm", [400, 402]), ("y", [1, 2])]
    assert list(values_of(parquet(pa.Table.from_pandas(pd.DataFrame({"y": [1, 2]}))))) == ["y"]


@pytest.mark.parametrize("zone", [None, "Nowhere/In_the_database"])
def test_parquet_times_need_neither_pandas_nor_time_zones(zone):
    data = parquet(pa.table({"at": pa.array([86_400 * 10**9 + 1], pa.timestamp("ns", zone))}))
    assert first_lines(data) == ["at", "1970-01-02 00:00:00.000000001"]
    assert values_of(data) == {"at": [pytest.approx(1)]}


def test_parquet_columns_keep_their_types():
    buffer = io.BytesIO()
    given = {
        "n": [1, None],
        "f": [0.1, np.inf],
        "day": [date(1970, 1, 3), None],
        "at": [datetime(1970, 1, 2, 12), datetime(1969, 12, 31)],
        "took": [timedelta(seconds=1.5), None],
        "price": [Decimal("1.250"), None],
        "ok": [True, False],
        "kind": pa.array(["b", None]).dictionary_encode(),
        "nested": [[1], [2]],
    }
    pq.write_table(pa.table(given), buffer)
    table = read_table(buffer.getvalue())
    nan = np.nan
    np.testing.assert_equal(
        {column.title: (column.kind, column.values, column.labels) for column in table.columns},
        {
            "n": ("number", [1, nan], ()),
            "f": ("number", [0.1, np.inf], ()),
            "day": ("date", [2, nan], ()),
            "at": ("date", [1.5, -1], ()),
            "took (s)": ("number", [1.5, nan], ()),
            "price": ("number", [1.25, nan], ()),
            "ok": ("text", [1, 0], ("false", "true")),
            "kind": ("text", [0, nan], ("b",)),
        },
    )
    assert table.notes == ("Parquet", "column nested skipped")
    assert first_lines(buffer.getvalue())[1].startswith("1\t0.1\t1970-01-03")
