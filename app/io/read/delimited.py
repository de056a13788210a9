"""Read tables from delimited or whitespace-aligned text."""

import re
from dataclasses import replace

from app.document.table import ReadError, ReadOptions, Table
from app.io import limits
from app.io.read.cell_kinds import Kind, kind_of
from app.io.read.tables import read_tables
from app.io.read.text import Lines, decode, head, join_multiline_cells

EMPTY = "The file is empty."
_SPARE_LINES = 1000  # allowance for header and footer lines above the row limit
_OTHER_FORMATS = {
    "JSON, XML or a web page": rb'\s*(?:\[\s*)?(?:\{\s*"[^"]*"\s*:|<(?:\?xml|!doctype|html))',
    "JCAMP-DX": rb"\s*##\s*(?:title|jcamp-?dx)\s*=",
}
_QUOTED_ROW = re.compile(r'"[^",;\t]*([,;\t][^",;\t]*)+"')
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "blanks"}


def read_text(data: bytes, options: ReadOptions, name: str) -> Table:
    text, encoding = decode(data, options.encoding)
    if not text or text.isspace():
        raise ReadError(EMPTY)
    if len(text) > 2 * limits.MAX_ROWS:
        limits.check_rows(text.count(b"\n") - _SPARE_LINES)
    for other, start in _OTHER_FORMATS.items():
        if re.match(start, text, re.I):
            raise ReadError(f"The file is {other}, not a table. Export it as CSV.")
    lines = Lines(_unquote_rows(join_multiline_cells(text)))
    table = read_tables({"": lines}, replace(options, encoding=encoding), name)
    found = table.read_as.separator
    notes = [_SEPARATOR_NAMES.get(found, f"separator {found}") if found else "one column"]
    if not encoding.startswith(("ascii", "utf-8")):
        notes.append("Windows text" if encoding == "cp1252" else encoding.upper())
    return replace(table, notes=(*notes, *table.notes))


def _unquote_rows(text: bytes) -> bytes:
    """Remove the quotes if each whole row is quoted, as when a spreadsheet saves it as one cell."""
    lines = head(text, 5) if text.startswith(b'"') else [""]
    wrapped = all(
        _QUOTED_ROW.fullmatch(line) and kind_of(line[1:-1]) == Kind.TEXT for line in lines
    )
    return text.replace(b'"', b"") if wrapped else text
