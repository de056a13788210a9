"""Read tables from xlsx, xls and ods workbooks."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

lazy from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from app.document.table import ReadError, ReadOptions, Table
from app.io.limits import check_bytes, check_rows
from app.io.read.tables import read_tables
from app.io.read.text import Lines, decode
from core.numerics.progress import blocks
lazy from app.io.read.notes import pluralise
lazy from app.io.read.sheet_xml import ods_merges, without_far_cells

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)
_DAY_ZERO = datetime(1899, 12, 31)  # from which Excel counts a time that has passed 24 hours


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._far_cells, self._ods = 0, None
        with _as_read_errors():
            if data.startswith(SIGNATURES[0]):
                with zipfile.ZipFile(io.BytesIO(data)) as archive:
                    unpacked = sum(member.file_size for member in archive.infolist())
                    check_bytes(unpacked, "Unpacked, the workbook")
                    if "content.xml" in archive.namelist():
                        self._ods = ods_merges(archive.read("content.xml"))
                    data, self._far_cells = without_far_cells(archive) or (data, 0)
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

    def text(self, sheet: str, mark: str = ".") -> bytes:
        """Return the sheet as tab-separated text, so that it is read by the same rules."""
        with _as_read_errors():
            found = self._book.get_sheet_by_name(sheet, load_merged_cells=self._ods is None)
            check_rows(found.height)
            rows: list[list[Any]] = found.to_python(skip_empty_area=False)
            merges = found.merged_cell_ranges if self._ods is None else self._ods.get(sheet, [])
        for (top, left), (bottom, _) in merges:  # a merged cell stands for each of its rows
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        timed = [time in map(type, column) for column in zip(*rows, strict=True)]
        text = io.StringIO()
        for block in blocks(len(rows), 1):
            cells = (
                map(_format_cell, row, timed, mark * len(row), strict=True) for row in rows[block]
            )
            csv.writer(text, delimiter="\t", lineterminator="\n").writerows(cells)
        return decode(text.getvalue().encode(), "utf-8")[0]

    def read(self, options: ReadOptions, name: str) -> Table:
        texts = {s: Lines(self.text(s, options.decimal or ".")) for s in self.candidates(options)}
        table = read_tables(texts, replace(options, separator="\t", encoding=None), name)
        notes = [f"sheet {table.read_as.sheet}", *table.notes]
        if self._far_cells:
            notes.append(f"{pluralise(self._far_cells, 'cell')} far from the rest skipped")
        read_as = replace(table.read_as, separator=None)
        return replace(table, read_as=read_as, notes=tuple(notes), sheets=self.sheets)


@contextmanager
def _as_read_errors() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise ReadError("The workbook is protected by a password.") from None
    except BaseException as error:
        # A panic in calamine's Rust is a BaseException whose class cannot be imported.
        panic = type(error).__name__ == "PanicException"
        if panic or isinstance(error, (CalamineError, SyntaxError, *_DAMAGE_ERRORS)):
            raise ReadError("The file is damaged, or is an archive but not a workbook.") from None
        raise


def _format_cell(cell: object, among_times: bool, mark: str) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal stops the point in 1.234 being read as a thousands separator.
        return (text + "0" if text[-4:-3] == "." else text).replace(".", mark)
    if among_times and isinstance(cell, date) and cell.year <= _DAY_ZERO.year + 1:
        cell = datetime.fromisoformat(cell.isoformat()) - _DAY_ZERO
    if isinstance(cell, timedelta):
        return f"-{-cell}" if cell.days < 0 else str(cell)
    return re.sub(r"[\r\n]", " ", str(cell))
