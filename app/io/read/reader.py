"""Open a file or bytes, and dispatch to the reader for its format."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from app.document.table import ReadError, ReadOptions, Table
from app.io.limits import MAX_BYTES, check_bytes
from app.io.read.dates import ORDER_NAMES
from app.io.read.delimited import EMPTY, read_text
from app.io.read.fast_path import read_numeric
from app.io.read.text import decode, head
from app.io.read.workbook import SIGNATURES, Workbook
from core.numerics.progress import checkpoint
lazy from app.io.read.parquet import parquet_lines, read_parquet

_DEFAULTS = ReadOptions()
_PREVIEW_BYTES = 4_000_000
_SIGNATURE_BYTES = 8


def read_table(source: Path | bytes, options: ReadOptions = _DEFAULTS, name: str = "") -> Table:
    """Read a file, or the bytes of pasted cells or standard input."""
    _check_options(options)
    name = name or (source.name if isinstance(source, Path) else "")
    try:
        with _opened(source) as (file, size):
            checkpoint(0)
            if table := read_numeric(file, size, options, name):
                return table
            file.seek(0)
            data = file.read(size)
            if _format(data) == "workbook":
                return Workbook(data).read(options, name)
            if _format(data) == "parquet":
                return read_parquet(data, options, name)
            return read_text(data, options, name)
    finally:
        if "pyarrow" in sys.modules:  # its pool would keep freed memory the size of the table
            sys.modules["pyarrow"].default_memory_pool().release_unused()


def first_lines(
    source: Path | bytes, options: ReadOptions = _DEFAULTS, count: int = 60
) -> list[str]:
    """Return the first lines unparsed, for a preview. A sheet's cells are joined by tabs."""
    data = _preview_bytes(source)
    if _format(data) == "workbook":
        book = Workbook(data)
        return head(next(filter(None, map(book.text, book.candidates(options))), b""), count)
    if _format(data) == "parquet":
        return parquet_lines(data, count)
    return head(decode(data, options.encoding, errors="replace")[0], count)


def sheet_names(source: Path | bytes) -> tuple[str, ...]:
    """Return a workbook's sheet names, including hidden ones, or () for other formats."""
    data = _preview_bytes(source)
    return Workbook(data).sheets if _format(data) == "workbook" else ()


def table_format(source: Path | bytes) -> str:
    """Return "workbook", "parquet" or "text", according to the file signature."""
    with _opened(source) as (file, _):
        return _format(file.read(_SIGNATURE_BYTES))


def _format(data: bytes) -> str:
    if data.startswith(b"PAR1") and data[4:5] < b" " and data[4:5] not in b"\t\r\n":
        return "parquet"
    return "workbook" if data.startswith(SIGNATURES) else "text"


@contextmanager
def _opened(source: Path | bytes) -> Iterator[tuple[BinaryIO, int]]:
    """Yield the source as a seekable file, with its size. Turn OS errors into ReadError."""
    try:
        if isinstance(source, Path) and source.is_dir():
            raise ReadError("This is a folder, not a file.")
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as given:
            file = given if given.seekable() else io.BytesIO(given.read(MAX_BYTES + 1))
            size = file.seek(0, io.SEEK_END)
            check_bytes(size)
            if not size:
                raise ReadError(EMPTY)
            file.seek(0)
            yield file, size
    except FileNotFoundError:
        raise ReadError("There is no such file.") from None
    except OSError as error:
        raise ReadError(f"The file cannot be read: {str(error.strerror).lower()}.") from None
    except MemoryError:
        raise ReadError("There is not enough memory to read the file.") from None


def _preview_bytes(source: Path | bytes) -> bytes:
    """Read all of a workbook or Parquet file, or the start of a text file."""
    with _opened(source) as (file, _):
        data = file.read(_PREVIEW_BYTES)
        return data if _format(data) == "text" else data + file.read()


def _check_options(options: ReadOptions) -> None:
    separator = options.separator
    if separator is not None and (
        len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0.0123456789'
    ):
        raise ReadError(f"“{separator}” cannot be the separator: use one character, such as ;")
    if options.decimal not in (None, ".", ","):
        raise ReadError(f"The decimal mark must be a point or a comma, not “{options.decimal}”.")
    if options.date_order not in (None, *ORDER_NAMES):
        raise ReadError(f"The date order must be dmy, mdy or ymd, not “{options.date_order}”.")
    if options.header_row is not None and options.header_row < 0:
        raise ReadError("The header row is a line number from 1, or 0 for no header.")
