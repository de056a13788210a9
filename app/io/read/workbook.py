"""Read tables from xlsx, xls and ods workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from app.document.table import ReadError, ReadOptions, Table
from app.io.limits import check_bytes, check_rows
from app.io.read.block import classify_row
from app.io.read.cells import build_grid
from app.io.read.columns import NO_NUMBERS, assemble
from app.io.read.layout import layout_of_rows
from core.numerics.progress import blocks

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_SAMPLE_ROWS = 2000
_BYTES_PER_CELL = 32
_FILLED_CELL_BEYOND_Z = re.compile(rb' r="([A-Z]{2,3})\d+"[^/>]*>')
_CELL_ROW = re.compile(rb'<c [^>]*?r="[A-Z]+(\d+)"')


class Workbook:
    def __init__(self, data: bytes) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        with _as_read_errors():
            if data.startswith(SIGNATURES[0]):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    unpacked = sum(member.file_size for member in archive.infolist())
                    check_bytes(unpacked, "Unpacked, the workbook")
                    for member in archive.namelist():
                        if "worksheets/" in member and member.endswith(".xml"):
                            _check_extent(archive.read(member))
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(sheet.name for sheet in sheets)
        self._visible = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def candidates(self, options: ReadOptions) -> list[str]:
        if options.sheet is None:
            return self._visible
        if options.sheet not in self.sheets:
            known = ", ".join(self.sheets)
            raise ReadError(f"There is no sheet called “{options.sheet}”; the sheets are {known}.")
        return [options.sheet]

    def rows(self, sheet: str, mark: str = ".", count: int | None = None) -> list[list[str]]:
        """Return the cells as text, so that a sheet is parsed by the same rules as a text file."""
        with _as_read_errors():
            found = self._book.get_sheet_by_name(sheet, load_merged_cells=False)
            check_rows(found.height)
            cells = found.to_python(skip_empty_area=False, nrows=count)
        return [
            [_format_cell(cell, mark) for cell in row]
            for block in blocks(len(cells), 1)
            for row in cells[block]
        ]

    def read(self, options: ReadOptions, name: str) -> Table:
        """Read the first candidate sheet with at least 2×2 data cells, or else the longest."""
        tables = []
        for sheet in self.candidates(options):
            if table := self._read_sheet(sheet, options, name):
                if len(table.lines) > 1 and len(table.columns) > 1:
                    return table
                tables.append(table)
        if not tables:
            raise ReadError(NO_NUMBERS)
        return max(tables, key=lambda table: len(table.lines))

    def _read_sheet(self, sheet: str, options: ReadOptions, name: str) -> Table | None:
        rows = self.rows(sheet, options.decimal or ".")
        sample = [classify_row(row) for row in rows[: _SAMPLE_ROWS + (options.header_row or 0)]]
        layout = layout_of_rows(sample, None, options.header_row)
        if layout is None:
            return None
        grid = build_grid(rows[layout.header.start :], layout.width, layout.header.start + 1)
        settled = replace(options, sheet=sheet, separator=None, encoding=None)
        try:
            table = assemble(name, grid, layout, settled)
        except ReadError as error:
            if str(error) != NO_NUMBERS:
                raise
            return None
        return replace(table, notes=(f"sheet {sheet}", *table.notes), sheets=self.sheets)


def _check_extent(sheet: bytes) -> None:
    """Reject a huge sparse sheet: calamine stores empty cells, and aborts if memory runs out."""
    wide = set(_FILLED_CELL_BEYOND_Z.findall(sheet))
    last = _CELL_ROW.match(sheet, max(0, sheet.rfind(b"<c ", 0, sheet.rfind(b"</c>"))))
    if wide and last:
        column = max(wide, key=lambda letters: (len(letters), letters)).decode()
        width = sum((ord(letter) - ord("@")) * 26**at for at, letter in enumerate(column[::-1]))
        what = f"Unpacked, a sheet that reaches {column}{int(last[1])}"
        check_bytes(width * int(last[1]) * _BYTES_PER_CELL, what)


@contextmanager
def _as_read_errors() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise ReadError("The workbook is protected by a password.") from None
    except BaseException as error:
        # A panic in calamine's Rust is a BaseException whose class cannot be imported.
        panic = type(error).__name__ == "PanicException"
        if panic or isinstance(error, (CalamineError, *_DAMAGE_ERRORS)):
            raise ReadError("The file is damaged, or is an archive but not a workbook.") from None
        raise


def _format_cell(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal stops the point in 1.234 being read as a thousands separator.
        return (text + "0" if text[-4:-3] == "." else text).replace(".", mark)
    if isinstance(cell, timedelta):
        return _format_cell(cell.total_seconds(), mark) + " s"
    return str(cell)
