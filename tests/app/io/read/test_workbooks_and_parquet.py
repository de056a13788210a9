import io
import zipfile
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from app.document.table import ReadError, ReadOptions
from app.io import limits
from app.io.read import first_lines, read_table, sheet_names

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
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


def xlsx(sheets, last_row=""):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value!r}</v></c>'

    files, listed, related = {}, "", ""
    for k, (name, rows) in enumerate(sheets.items(), 1):
        state = "hidden" if name == "Hidden" else "visible"
        listed += f'<sheet name="{name}" sheetId="{k}" state="{state}" r:id="s{k}"/>'
        related += (
            f'<Relationship Id="s{k}" Type="{OFFICE}/worksheet" Target="worksheets/{k}.xml"/>'
        )
        body = ""
        for r, row in enumerate(rows, 1):
            cells = (cell(f"{c}{r}", value) for c, value in zip("ABC", row, strict=False))
            body += f'<row r="{r}">{"".join(cells)}</row>'
        files[f"xl/worksheets/{k}.xml"] = (
            f"<worksheet><sheetData>{body}{last_row}</sheetData></worksheet>"
        )
    files["xl/workbook.xml"] = f'<workbook xmlns:r="{OFFICE}"><sheets>{listed}</sheets></workbook>'
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{related}</Relationships>"
    main = f'<Relationship Id="w" Type="{OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
    files["_rels/.rels"] = f"<Relationships>{main}</Relationships>"
    return zipped(files)


def ods(sheets):
    def cell(value):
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
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{content}</office:document-content>",
        }
    )


@pytest.mark.parametrize("write", [xlsx, ods])
def test_the_first_visible_sheet_with_a_table_is_read(write):
    table = read_table(write(SHEETS))
    assert (table.read_as.sheet, table.sheets) == ("Data", tuple(SHEETS))
    found = {column.name: column.values.tolist() for column in table.columns}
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


def test_a_stray_cell_in_the_far_corner_is_refused():
    corner = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    with pytest.raises(ReadError, match="XFD1048576"):
        read_table(xlsx({"Data": [[1, 2]]}, corner))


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
